"""What a file holds, as PyArrow reads it, in a form that does not depend on the stored type.

The uint8 7 and the decimal 7.00 are one value, and so are a date and its midnight, and a string
and its bytes. Nothing is rounded.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq

NANOS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
DAY = 86_400 * 10**9


@dataclass(frozen=True)
class Instant:
    nanos: int


@dataclass(frozen=True)
class TimeOfDay:
    nanos: int


@dataclass(frozen=True)
class Entry:
    key: "Value"
    value: "Value"


type Row = dict[str, Value]
type Value = None | bool | Fraction | float | bytes | Instant | TimeOfDay | Entry | list | Row


def read(path: str) -> list[Row]:
    if path.endswith(".orc"):
        return rows(orc.read_table(path))
    fine = _read_parquet(path, "ns")
    if any(column.physical_type == "INT96" for column in pq.ParquetFile(path).schema):
        return _unwrapped(fine, _read_parquet(path, "ms"))
    return fine


def rows(table: pa.Table) -> list[Row]:
    return [row for batch in table.to_batches() for row in values(batch.to_struct_array())]


def values(array: pa.Array) -> list[Value]:
    if isinstance(array.type, pa.BaseExtensionType):
        return values(array.storage)
    if pa.types.is_dictionary(array.type):
        return values(array.dictionary_decode())
    if not pa.types.is_nested(array.type):
        return _primitives(array)
    valid = array.is_valid().to_pylist()
    return [value if ok else None for value, ok in zip(_nested(array), valid, strict=True)]


def ticks(array: pa.Array) -> list[int | None]:
    """The numbers behind dates, times, timestamps and durations."""
    return array.view(pa.int32() if array.type.bit_width == 32 else pa.int64()).to_pylist()


def text(value: Value) -> str:
    """Equal for equal values. It tells -0.0 from 0.0, and keeps a map's order and repeated keys."""
    match value:
        case dict():
            # A file may lack a column, which is then null.
            present = sorted(name for name in value if value[name] is not None)
            return "{" + ", ".join(f"{name}: {text(value[name])}" for name in present) + "}"
        case list():
            return "[" + ", ".join(map(text, value)) + "]"
        case Entry(key, None):
            # PyArrow reads a map that has no value field as a list of its keys.
            return text(key)
        case Entry(key, item):
            return f"{text(key)} -> {text(item)}"
        case Fraction():
            return str(value)
    return repr(value)


def _read_parquet(path: str, int96_unit: str) -> list[Row]:
    file = pq.ParquetFile(
        path, coerce_int96_timestamp_unit=int96_unit, page_checksum_verification=True
    )
    groups = (file.read_row_group(i, use_threads=False) for i in range(file.num_row_groups))
    return [row for group in groups for row in rows(group)]


def _unwrapped(fine: Value, coarse: Value) -> Value:
    """An INT96 outside 1677 to 2262 wraps in 64 bits of nanoseconds, but not in milliseconds."""
    match fine:
        case Instant(nanos):
            return Instant(coarse.nanos + (nanos - coarse.nanos) % 2**64)
        case Entry(key, value):
            return Entry(_unwrapped(key, coarse.key), _unwrapped(value, coarse.value))
        case list():
            return [_unwrapped(*pair) for pair in zip(fine, coarse, strict=True)]
        case dict():
            return {name: _unwrapped(fine[name], coarse[name]) for name in fine}
    return fine


def _nested(array: pa.Array) -> list[Value]:
    if pa.types.is_struct(array.type):
        children = zip(*map(values, array.flatten()), strict=True)
        return [dict(zip(array.type.names, row, strict=True)) for row in children]
    if pa.types.is_map(array.type):
        items = list(map(Entry, *map(values, array.values.flatten())))
    else:
        items = values(array.values)
    return [items[start:end] for start, end in pairwise(array.offsets.to_pylist())]


def _primitives(array: pa.Array) -> list[Value]:
    kind = array.type
    if pa.types.is_null(kind) or pa.types.is_boolean(kind):
        return array.to_pylist()
    if pa.types.is_floating(kind):
        return array.cast(pa.float64()).to_pylist()
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        return [None if n is None else Fraction(n) for n in array.to_pylist()]
    if pa.types.is_duration(kind):
        # Parquet has no such type, and holds a plain integer.
        return [None if n is None else Fraction(n) for n in ticks(array)]
    if pa.types.is_temporal(kind):
        if pa.types.is_date(kind):
            unit = DAY if pa.types.is_date32(kind) else NANOS["ms"]
        else:
            unit = NANOS[kind.unit]
        make = TimeOfDay if pa.types.is_time(kind) else Instant
        return [None if n is None else make(n * unit) for n in ticks(array)]
    return array.cast(pa.large_binary()).to_pylist()
