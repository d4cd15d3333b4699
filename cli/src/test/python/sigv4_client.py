"""PyIceberg's part in SignedPyIcebergIT: appends to a table that is compacted behind its back."""

import os
import sys

import pyarrow as pa
from pyiceberg.catalog import load_catalog
from pyiceberg.exceptions import ForbiddenError


def main(uri: str, name: str, properties: dict[str, str]) -> None:
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    try:
        load_catalog(
            "lake", type="rest", uri=uri, **(properties | {"client.secret-access-key": "wrong"})
        )
    except ForbiddenError as refusal:
        print(refusal)
    catalog = load_catalog("lake", type="rest", uri=uri, **properties)
    print([".".join(table) for table in catalog.list_tables("sales")])
    table = catalog.load_table(name)
    print("loaded")
    input()
    table.append(pa.Table.from_pylist([{"id": 4}], table.schema().as_arrow()))
    print(sorted(table.scan().to_arrow()["id"].to_pylist()))


main(sys.argv[1], sys.argv[2], dict(pair.split("=", 1) for pair in sys.argv[3:]))
