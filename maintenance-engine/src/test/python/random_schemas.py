"""Draws a table for RandomImportsIT: its schema, its properties and a column to sort by."""

import itertools
from collections.abc import Iterator
from random import Random

from pyiceberg import types as ice
from pyiceberg.schema import Schema

IN_EVERY_VERSION = [
    *["boolean", "int", "long", "float", "double", "date", "time", "timestamp", "timestamptz"],
    *["string", "binary", "uuid", "fixed", "decimal", "int", "long", "decimal"],
]
IN_VERSION_3 = ["timestamp_ns", "timestamptz_ns"]
PROPERTIES = {
    "write.parquet.compression-codec": ["zstd", "snappy", "gzip", "uncompressed", "brotli"],
    "write.parquet.page-version": ["v1", "v2"],
    "write.parquet.page-row-limit": ["50"],
    "write.parquet.row-group-size-bytes": ["4096"],
    "write.parquet.row-group-size-track-uncompressed": ["true"],
    "write.metadata.metrics.default": ["full", "counts", "truncate(2)"],
}


def table(seed: int) -> dict:
    draw = Random(seed)
    version = draw.choice([2, 2, 3])
    primitives = IN_EVERY_VERSION + (IN_VERSION_3 * 2 if version == 3 else [])
    ids = itertools.count(2)
    fields = [ice.NestedField(1, "id", ice.LongType(), required=True)]
    fields += [_field(draw, f"col{n}", 3, primitives, ids) for n in range(draw.randint(2, 8))]
    properties = {key: draw.choice(some) for key, some in PROPERTIES.items() if draw.random() < 0.3}
    return {
        "schema": Schema(*fields).model_dump_json(),
        "version": version,
        "properties": properties,
        "sort": draw.choice([field.name for field in fields if field.field_type.is_primitive]),
    }


def _field(
    draw: Random, name: str, depth: int, primitives: list[str], ids: Iterator[int]
) -> ice.NestedField:
    kind = _type(draw, depth, primitives, ids)
    return ice.NestedField(next(ids), name, kind, required=draw.random() < 0.2)


def _type(draw: Random, depth: int, primitives: list[str], ids: Iterator[int]) -> ice.IcebergType:
    def child(name: str) -> ice.NestedField:
        return _field(draw, name, depth - 1, primitives, ids)

    match draw.choice(primitives + ["struct", "list", "map"] * depth):
        case "struct":
            return ice.StructType(*(child(f"field{n}") for n in range(draw.randint(1, 3))))
        case "list":
            element = child("element")
            return ice.ListType(element.field_id, element.field_type, element.required)
        case "map":
            key, value = _type(draw, 0, primitives, ids), child("value")
            return ice.MapType(next(ids), key, value.field_id, value.field_type, value.required)
        case "fixed":
            return ice.FixedType(draw.choice([1, 5, 16]))
        case "decimal":
            precision = draw.choice([3, 9, 10, 18, 19, 20, 38])
            return ice.DecimalType(precision, draw.choice([0, 0, 2, precision]))
        case name:
            return ice.IcebergType.model_validate(name)
