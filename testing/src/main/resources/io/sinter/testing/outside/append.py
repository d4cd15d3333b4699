"""Appends one row a commit, and prints "landed ID" or "failed ID: REASON" for each."""

import sys

import pyarrow as pa
from pyiceberg.catalog import load_catalog
from pyiceberg.exceptions import CommitFailedException


def main(uri: str, name: str, first: int, count: int) -> None:
    table = load_catalog("lake", type="rest", uri=uri).load_table(name)
    schema = table.schema().as_arrow()
    for row in range(first, first + count):
        table.refresh()
        try:
            table.append(pa.Table.from_pylist([{"id": row, "part": 0, "amount": 0}], schema))
            print("landed", row)
        except CommitFailedException as refusal:
            print(f"failed {row}: {refusal!r}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
