"""Draws the Arrow type in which a file stores a primitive column, and values of that type."""

import math
import struct
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from random import Random

import numpy as np
import pyarrow as pa
import type_limits
from exact_values import DAY, NANOS
from pyiceberg import types as ice
from type_limits import Steps

INTEGERS = [pa.type_for_alias(f"{u}int{bits}") for u in ["", "u"] for bits in [8, 16, 32, 64]]
STRINGS = [pa.string(), pa.large_string()]
BINARIES = [pa.binary(), pa.large_binary()]
FLOATS = [0.0, -0.0, math.nan, math.inf, -math.inf, 1.0, 65504.0]
# The years 1 to 9999, in nanoseconds. Beyond them, writers overflow when they change a unit.
CALENDAR = (-719_162 * DAY, 2_932_897 * DAY - 1)


def convertible(draw: Random, kind: ice.PrimitiveType) -> pa.DataType:
    """A type that converts to `kind`, though not every value of it may fit."""
    match kind:
        case ice.DecimalType():
            same = pa.decimal128(kind.precision, kind.scale)
            others = [pa.decimal32(9, 2), pa.decimal64(18, 5), pa.decimal128(38, 10)]
            others += [pa.decimal128(4, 0), pa.decimal256(50, 3)]
            return draw.choice([same] * 3 + others + (INTEGERS if kind.scale == 0 else []))
        case ice.FixedType():
            return pa.binary(len(kind))
    return draw.choice(
        {
            "boolean": [pa.bool_()],
            "int": INTEGERS,
            "long": [*INTEGERS, pa.duration("ms")],
            "float": [pa.float16(), pa.float32()],
            "double": [pa.float16(), pa.float32(), pa.float64()],
            "date": [pa.date32(), pa.date64()],
            "time": [pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")],
            "timestamp": [pa.date32(), *(pa.timestamp(unit) for unit in NANOS)],
            "timestamptz": [pa.timestamp(unit, "UTC") for unit in NANOS],
            "string": [*STRINGS, *BINARIES, pa.json_()],
            "binary": [*BINARIES, *STRINGS, pa.binary(4), pa.uuid()],
            "uuid": [pa.uuid(), pa.binary(16)],
        }[str(kind).removesuffix("_ns")]
    )


def pyiceberg_imports(stored: pa.DataType, kind: ice.PrimitiveType) -> bool:
    """Of the convertible types. It need not be exact: other files are imported another way."""
    match kind:
        case ice.DecimalType():
            return stored == pa.decimal128(kind.precision, kind.scale)
        case ice.IntegerType():
            return stored.bit_width <= 32
        case ice.TimeType() | ice.TimestampType() | ice.TimestamptzType():
            return getattr(stored, "unit", None) == "us"
        case ice.BinaryType():
            return stored in BINARIES + STRINGS
    return stored not in (pa.float16(), pa.duration("ms"), pa.date64(), pa.json_())


def inconvertible(draw: Random, kind: ice.PrimitiveType) -> pa.DataType:
    if str(kind) in ("string", "binary"):
        return draw.choice([pa.int64(), pa.date32(), pa.float64()])
    if str(kind) in ("int", "long") or isinstance(kind, ice.DecimalType):
        return draw.choice([pa.string(), pa.float64(), pa.date32(), pa.bool_()])
    return draw.choice([pa.string(), pa.int32(), pa.int64()])


def values(
    draw: Random, stored: pa.DataType, kind: ice.PrimitiveType | None
) -> Callable[[], object]:
    """Makes values for `pa.array`, which also fit `kind` unless that is None."""
    if pa.types.is_boolean(stored):
        return lambda: draw.random() < 0.5
    if pa.types.is_floating(stored):
        return lambda: _float(draw, stored.bit_width)
    if own := _steps(stored):
        return _counted(draw, stored, own, (kind and type_limits.steps(kind)) or own)
    if stored == pa.json_():
        return lambda: f'{{"n": {draw.randrange(99)}}}'
    if stored == pa.uuid() or pa.types.is_fixed_size_binary(stored):
        return lambda: draw.randbytes(stored.byte_width)
    if stored in STRINGS or isinstance(kind, ice.StringType):
        return lambda: "".join(draw.choices("ab\0é世🙂\U0010ffff", k=_length(draw))).encode()
    return lambda: bytes(draw.choices([0, 1, 0x7F, 0x80, 0xFF], k=_length(draw)))


def near_twins(stored: pa.DataType) -> list[object]:
    """Values that a careless comparison takes for the same, if the type has any."""
    if pa.types.is_floating(stored):
        return [np.float16(zero) if stored == pa.float16() else zero for zero in (0.0, -0.0)]
    return [b"a", b"a\0"] if stored in (pa.string(), pa.binary()) else []


def _length(draw: Random) -> int:
    return draw.choice([0, 1, 2, 5, 20, 20, 150])


def _float(draw: Random, bits: int) -> object:
    code = {16: "e", 32: "f", 64: "d"}[bits]
    anything = struct.unpack(code, draw.randbytes(bits // 8))[0]
    value = draw.choice(FLOATS) if draw.random() < 0.3 else anything
    return np.float16(value) if bits == 16 else value


def _steps(stored: pa.DataType) -> Steps | None:
    if pa.types.is_decimal(stored):
        return type_limits.decimal(stored.precision, stored.scale)
    if pa.types.is_unsigned_integer(stored):
        return Steps(0, 2**stored.bit_width - 1)
    if pa.types.is_integer(stored) or pa.types.is_duration(stored):
        return type_limits.signed(stored.bit_width)
    if pa.types.is_time(stored):
        return Steps(0, DAY // NANOS[stored.unit] - 1, NANOS[stored.unit])
    if pa.types.is_temporal(stored):
        step = DAY if pa.types.is_date(stored) else NANOS[stored.unit]
        # DuckDB takes the outermost values for infinities.
        return Steps(max(CALENDAR[0] // step, 2 - 2**63), min(CALENDAR[1] // step, 2**63 - 2), step)
    return None


def _counted(draw: Random, stored: pa.DataType, own: Steps, other: Steps) -> Callable[[], object]:
    step = Fraction(max(own.step, other.step))
    least = math.ceil(max(own.least * own.step, other.least * other.step) / step)
    most = math.floor(min(own.most * own.step, other.most * other.step) / step)

    def make() -> object:
        near_zero = max(least, min(most, draw.randint(-300, 300)))
        count = draw.choice([least, most, near_zero, near_zero, draw.randint(least, most)])
        ticks = int(count * step / own.step)
        if pa.types.is_decimal(stored):
            return Decimal(f"{ticks}e-{stored.scale}")
        return ticks * DAY // NANOS["ms"] if pa.types.is_date64(stored) else ticks

    return make
