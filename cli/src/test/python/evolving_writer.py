"""Evolves a table, waits for a line of input, and goes on with the table that it had loaded."""

import json
import sys

import pyarrow as pa
from pyiceberg.catalog import Catalog, load_catalog
from pyiceberg.table import Table
from pyiceberg.types import LongType


def append(table: Table, row: int) -> None:
    table.append(pa.Table.from_pylist([{"id": row, "part": row % 2}], table.schema().as_arrow()))


def write(catalog: Catalog, name: str) -> Table:
    """Leaves nine schemas with a snapshot each, and a first spec that no file has."""
    table = catalog.create_table(name, pa.schema([("id", pa.int64()), ("part", pa.int64())]))
    with table.update_spec() as spec:
        spec.add_identity("part")
    append(table, 0)
    for row in range(1, 9):
        with table.update_schema() as schema:
            schema.add_column(f"c{row}", LongType())
        append(table, row)
        if row == 3:
            table.manage_snapshots().create_tag(
                table.metadata.current_snapshot_id, "audit"
            ).commit()
    return table


def describe(table: Table) -> dict[str, object]:
    tagged = table.scan(snapshot_id=table.refs()["audit"].snapshot_id).to_arrow()
    return {
        "ids": sorted(table.scan().to_arrow()["id"].to_pylist()),
        "schemas": sorted(table.schemas()),
        "specs": sorted(table.specs()),
        "tagged": [tagged.num_rows, tagged.num_columns],
        "files": table.inspect.files().num_rows,
    }


def main(uri: str, name: str) -> None:
    catalog = load_catalog("lake", type="rest", uri=uri)
    catalog.create_namespace(name.split(".")[0])
    stale = write(catalog, name)
    print("written", json.dumps(describe(stale)))
    sys.stdin.readline()
    append(stale, 9)
    with stale.update_schema() as schema:
        schema.add_column("later", LongType())
    with stale.update_spec() as spec:
        spec.remove_field("part")
    append(stale, 10)
    print("evolved", json.dumps(describe(catalog.load_table(name))))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
