"""Which values an Iceberg type can hold exactly, by the specification."""

from dataclasses import dataclass
from fractions import Fraction

from exact_values import DAY, Instant, TimeOfDay, Value
from pyiceberg import types as ice


@dataclass(frozen=True)
class Steps:
    """The multiples of `step`, from `least` times it to `most` times it."""

    least: int
    most: int
    step: Fraction | int = 1

    def __contains__(self, number: Fraction | int) -> bool:
        return number % self.step == 0 and self.least <= number // self.step <= self.most


def signed(bits: int, step: int = 1) -> Steps:
    return Steps(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1, step)


def decimal(precision: int, scale: int) -> Steps:
    return Steps(1 - 10**precision, 10**precision - 1, Fraction(1, 10**scale))


def steps(kind: ice.IcebergType) -> Steps | None:
    """For the types that count something. Time is counted in nanoseconds."""
    if isinstance(kind, ice.DecimalType):
        return decimal(kind.precision, kind.scale)
    return {
        "int": signed(32),
        "long": signed(64),
        "date": signed(32, DAY),
        "time": Steps(0, DAY // 1000 - 1, 1000),
        "timestamp": signed(64, 1000),
        "timestamptz": signed(64, 1000),
        "timestamp_ns": signed(64),
        "timestamptz_ns": signed(64),
    }.get(str(kind))


def holds(field: ice.NestedField, value: Value) -> bool:
    """For a value whose stored type converts to the field's."""
    kind = field.field_type
    if value is None:
        return not field.required
    match kind:
        case ice.StructType():
            return all(holds(child, value.get(child.name)) for child in kind.fields)
        case ice.ListType():
            return all(holds(kind.element_field, element) for element in value)
        case ice.MapType():
            return all(
                holds(kind.key_field, entry.key) and holds(kind.value_field, entry.value)
                for entry in value
            )
        case ice.StringType():
            return value.decode(errors="ignore").encode() == value
    limits = steps(kind)
    number = value.nanos if isinstance(value, Instant | TimeOfDay) else value
    return limits is None or number in limits
