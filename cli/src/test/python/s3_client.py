"""PyIceberg's part in S3IT: appends one id to a table on S3, and prints all of its ids."""

import sys

import pyarrow as pa
from pyiceberg.catalog import load_catalog


def main(uri: str, name: str, new_id: int, properties: dict[str, str]) -> None:
    table = load_catalog("lake", type="rest", uri=uri, **properties).load_table(name)
    table.append(pa.Table.from_pylist([{"id": new_id}], table.schema().as_arrow()))
    print(sorted(table.scan().to_arrow()["id"].to_pylist()))


main(sys.argv[1], sys.argv[2], int(sys.argv[3]), dict(pair.split("=", 1) for pair in sys.argv[4:]))
