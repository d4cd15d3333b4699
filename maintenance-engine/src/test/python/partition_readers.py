"""PyIceberg's part in PartitionReadersIT: write CATALOG TABLE..., or read METADATA_FILE..."""

import datetime as dt
import json
import math
import sys
import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.expressions import BooleanExpression, EqualTo, IsNaN, IsNull
from pyiceberg.expressions.visitors import manifest_evaluator
from pyiceberg.manifest import ManifestFile
from pyiceberg.table import StaticTable

VALUES = {
    "day": [dt.date(1969, 12, 31), dt.date(2999, 1, 1)],
    "part": ["\uffee", "\U0001f600"],
    "price": [Decimal("-1.29"), Decimal("1.28")],
    "code": [b"\x02a", b"\x02b"],
}


def write(uri: str, names: list[str]) -> None:
    """Appends the ids 0 to 5 to each table, in three commits and two partitions."""
    catalog = RestCatalog("test", uri=uri)
    for name in names:
        table = catalog.load_table(name)
        for first in range(0, 6, 2):
            columns = {"id": [first, first + 1], **VALUES}
            table.append(pa.table(columns, schema=table.schema().as_arrow()))


def matching(value: object) -> BooleanExpression:
    if value is None:
        return IsNull("part")
    if isinstance(value, float) and math.isnan(value):
        return IsNaN("part")
    return EqualTo("part", value.bytes if isinstance(value, uuid.UUID) else value)


def finds(table: StaticTable, manifest: ManifestFile, path: str, value: object) -> bool:
    scan = table.scan(row_filter=matching(value))
    spec = table.specs()[manifest.partition_spec_id]
    if isinstance(value, uuid.UUID) and not spec.is_unpartitioned():
        # The step after this one compares a UUID with bytes, and so never matches any file.
        partitions = scan.partition_filters[spec.spec_id]
        return manifest_evaluator(spec, table.schema(), partitions)(manifest)
    return path in (task.file.file_path for task in scan.plan_files())


def pruned(table: StaticTable) -> list[str]:
    """The values of the column "part" for which a filter skips a file that holds them."""
    if "part" not in table.schema().column_names:
        return []
    return [
        repr(value)
        for manifest in table.current_snapshot().manifests(table.io)
        for entry in manifest.fetch_manifest_entry(table.io)
        for value in pq.ParquetFile(entry.data_file.file_path).read(["part"])["part"].to_pylist()
        if not finds(table, manifest, entry.data_file.file_path, value)
    ]


def read(location: str) -> dict[str, object]:
    try:
        table = StaticTable.from_metadata(location)
        ids = table.scan(selected_fields=("id",)).to_arrow()["id"].to_pylist()
        return {"ids": sorted(ids), "pruned": pruned(table)}
    except Exception as error:
        return {"error": repr(error)}


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(sys.argv[2], sys.argv[3:])
    else:
        print(json.dumps([read(location) for location in sys.argv[2:]]))
