"""Writes small Parquet and ORC files with PyArrow, whose types and values a test spells out."""

import re
import uuid
from decimal import Decimal
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq

NAMED = {"uuid": pa.uuid(), "json": pa.json_(), "int96": pa.timestamp("ns")}


def write(path: str, first_id: int, columns: list[dict], options: dict) -> None:
    """Writes a row for each value, with an `id` that counts up."""
    count = len(columns[0]["values"])
    fields = [pa.field("id", pa.int64(), nullable=False)]
    arrays = [pa.array(range(first_id, first_id + count), pa.int64())]
    for column in columns:
        arrays.append(_placed(_array(column["form"], column["values"]), column["place"]))
        fields.append(pa.field(column["name"], arrays[-1].type))
        if column["form"].startswith("int96"):
            options["use_deprecated_int96_timestamps"] = True
        if column["form"].endswith(" as integer"):
            options["store_decimal_as_integer"] = True
    if options.pop("field_ids", False):
        fields = [f.with_metadata({"PARQUET:field_id": str(n)}) for n, f in enumerate(fields, 1)]
    table = pa.table(arrays, schema=pa.schema(fields))
    (orc if path.endswith(".orc") else pq).write_table(table, path, **options)


def _type(form: str) -> pa.DataType:
    if match := re.match(r"decimal\((\d+), ?(\d+)\)", form):
        precision, scale = map(int, match.groups())
        return (pa.decimal128 if precision <= 38 else pa.decimal256)(precision, scale)
    if match := re.fullmatch(r"fixed\[(\d+)]", form):
        return pa.binary(int(match[1]))
    if match := re.fullmatch(r"(timestamptz|int96)\[(\w+)]", form):
        return pa.timestamp(match[2], "UTC" if match[1] == "timestamptz" else None)
    return NAMED[form] if form in NAMED else pa.type_for_alias(form)


def _array(form: str, texts: list[str]) -> pa.Array:
    kind = _type(form)
    storage = getattr(kind, "storage_type", kind)
    parsed = [None if text == "null" else _parse(kind, text) for text in texts]
    array = pa.array(parsed, storage)
    return array if storage == kind else pa.ExtensionArray.from_storage(kind, array)


def _parse(kind: pa.DataType, text: str) -> object:
    if kind == pa.uuid():
        return uuid.UUID(text).bytes
    if pa.types.is_boolean(kind):
        return text == "true"
    if pa.types.is_integer(kind):
        return int(text)
    if pa.types.is_floating(kind):
        return float(text)
    if pa.types.is_decimal(kind):
        return Decimal(text)
    if pa.types.is_temporal(kind):
        moment = f"1970-01-01T{text}" if pa.types.is_time(kind) else text
        return int(np.datetime64(moment, getattr(kind, "unit", "D")).astype("int64"))
    return bytes.fromhex(text[2:]) if text.startswith("0x") else text.encode()


def _placed(array: pa.Array, place: str) -> pa.Array:
    offsets = list(range(len(array) + 1))
    names = pa.array(["k"] * len(array))
    match place:
        case "IN_STRUCT":
            return pa.StructArray.from_arrays([array], ["inner"])
        case "IN_LIST":
            return pa.ListArray.from_arrays(offsets, array)
        case "MAP_VALUE":
            return pa.MapArray.from_arrays(offsets, names, array)
        case "MAP_KEY":
            keys = array.drop_null()
            ends = accumulate(array.is_valid().to_pylist(), initial=0)
            return pa.MapArray.from_arrays(list(map(int, ends)), keys, names[: len(keys)])
    return array
