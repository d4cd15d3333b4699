"""Holds a Parquet file that Sinter wrote against the table's schema and its own manifest entry."""

from collections.abc import Iterator

import exact_values
import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg import conversions, transforms
from pyiceberg import types as ice
from pyiceberg.schema import Schema

STORED_AS = {
    "boolean": pa.bool_(),
    "int": pa.int32(),
    "long": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "date": pa.date32(),
    "time": pa.time64("us"),
    "timestamp": pa.timestamp("us"),
    "timestamptz": pa.timestamp("us", "UTC"),
    "timestamp_ns": pa.timestamp("ns"),
    "timestamptz_ns": pa.timestamp("ns", "UTC"),
    "string": pa.string(),
    "binary": pa.binary(),
    "uuid": pa.uuid(),
}


def faults(schema_json: str, entries: list[dict]) -> list[str]:
    """The columns that are not of the table's type, or whose metrics would hide a row."""
    schema = Schema.model_validate_json(schema_json)
    found = []
    for entry in entries:
        table = pq.ParquetFile(entry["path"]).read(use_threads=False)
        for field in schema.fields:
            found += _type_faults(field, table.schema.field(field.name))
            found += _metric_faults(field, table[field.name].combine_chunks(), entry)
    return found


def partitions(path: str, column: str, type_name: str, transform_name: str) -> list[str]:
    """The partitions that PyIceberg gives the file's rows, as hexadecimal single values."""
    kind = ice.IcebergType.model_validate(type_name)
    transform = transforms.parse_transform(transform_name)
    stored = _internal(pq.ParquetFile(path).read()[column].combine_chunks())
    results = set(map(transform.transform(kind), stored))
    result_type = transform.result_type(kind)
    return [
        "null" if result is None else conversions.to_bytes(result_type, result).hex()
        for result in results
    ]


def _type_faults(field: ice.NestedField, stored: pa.Field) -> Iterator[str]:
    kind = field.field_type
    if int(stored.metadata[b"PARQUET:field_id"]) != field.field_id:
        yield f"{field} has the id of {stored.metadata}"
    if stored.nullable == field.required:
        yield f"{field} is stored as {stored}"
    match kind:
        case ice.StructType():
            for child in kind.fields:
                yield from _type_faults(child, stored.type.field(child.name))
        case ice.ListType():
            yield from _type_faults(kind.element_field, stored.type.value_field)
        case ice.MapType():
            yield from _type_faults(kind.key_field, stored.type.key_field)
            yield from _type_faults(kind.value_field, stored.type.item_field)
        case _ if stored.type != _stored_as(kind):
            yield f"{field} is stored as {stored}"


def _stored_as(kind: ice.PrimitiveType) -> pa.DataType:
    match kind:
        case ice.DecimalType():
            return pa.decimal128(kind.precision, kind.scale)
        case ice.FixedType():
            return pa.binary(len(kind))
    return STORED_AS[str(kind)]


def _metric_faults(field: ice.NestedField, array: pa.Array, entry: dict) -> Iterator[str]:
    kind, key = field.field_type, str(field.field_id)
    if isinstance(kind, ice.StructType):
        children = dict(zip(array.type.names, array.flatten(), strict=True))
        for child in kind.fields:
            yield from _metric_faults(child, children[child.name], entry)
    elif kind.is_primitive:
        if entry["nulls"].get(key, array.null_count) != array.null_count:
            yield f"{field} has {array.null_count} nulls, not {entry['nulls'][key]}"
        ordered = [value for value in _internal(array) if value is not None and value == value]
        for side, extreme in {"lower": min, "upper": max}.items():
            if ordered and key in entry[side]:
                bound = conversions.from_bytes(kind, bytes.fromhex(entry[side][key]))
                if extreme(bound, *ordered) != bound:
                    yield f"{field} holds {extreme(ordered)!r}, beyond its {side} bound {bound!r}"


def _internal(array: pa.Array) -> list[object]:
    """Values as PyIceberg's transforms and bounds have them."""
    if pa.types.is_temporal(array.type):
        return exact_values.ticks(array)
    return (array.storage if array.type == pa.uuid() else array).to_pylist()
