"""Draws a table for RandomImportsIT: its schema, its properties and a column to sort by."""

import itertools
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
    # PyIceberg's add_files takes no version 3 table, and few files where fields are required.
    importable = draw.random() < 0.35
    version = 2 if importable else draw.choice([2, 3])
    primitives = IN_EVERY_VERSION + (IN_VERSION_3 * 2 if version == 3 else [])
    source = _Fields(draw, primitives, required_share=0 if importable else 0.25)
    fields = [ice.NestedField(1, "id", ice.LongType(), required=not importable)]
    fields += [source.field(f"col{n}", depth=3) for n in range(draw.randint(2, 8))]
    properties = {key: draw.choice(some) for key, some in PROPERTIES.items() if draw.random() < 0.3}
    return {
        "schema": Schema(*fields).model_dump_json(),
        "version": version,
        "importable": importable,
        "properties": properties,
        "sort": draw.choice([field.name for field in fields if field.field_type.is_primitive]),
    }


class _Fields:
    def __init__(self, draw: Random, primitives: list[str], required_share: float) -> None:
        self.draw = draw
        self.primitives = primitives
        self.required_share = required_share
        self.ids = itertools.count(2)

    def field(self, name: str, depth: int) -> ice.NestedField:
        required = self.draw.random() < self.required_share
        return ice.NestedField(next(self.ids), name, self._type(depth), required=required)

    def _type(self, depth: int) -> ice.IcebergType:
        draw = self.draw
        match draw.choice(self.primitives + ["struct", "list", "map"] * depth):
            case "struct":
                names = [f"field{n}" for n in range(draw.randint(1, 3))]
                return ice.StructType(*(self.field(name, depth - 1) for name in names))
            case "list":
                element = self.field("element", depth - 1)
                return ice.ListType(element.field_id, element.field_type, element.required)
            case "map":
                key, value = self.field("key", 0), self.field("value", depth - 1)
                return ice.MapType(
                    key.field_id, key.field_type, value.field_id, value.field_type, value.required
                )
            case "fixed":
                return ice.FixedType(draw.choice([1, 5, 16]))
            case "decimal":
                precision = draw.choice([3, 9, 10, 18, 19, 20, 38])
                return ice.DecimalType(precision, draw.choice([0, 0, 2, precision]))
            case name:
                return ice.IcebergType.model_validate(name)
