"""PyIceberg's part in LineitemIT: python lineitem.py write|enable|check URI FILE [APPENDS]."""

import sys

import pyarrow as pa
from pyarrow import csv
from pyiceberg.catalog import load_catalog

TABLE = "tpch.lineitem"
MONEY = pa.decimal128(15, 2)
SCHEMA = pa.schema(
    [
        ("l_orderkey", pa.int64()),
        ("l_partkey", pa.int64()),
        ("l_suppkey", pa.int64()),
        ("l_linenumber", pa.int32()),
        ("l_quantity", MONEY),
        ("l_extendedprice", MONEY),
        ("l_discount", MONEY),
        ("l_tax", MONEY),
        ("l_returnflag", pa.string()),
        ("l_linestatus", pa.string()),
        ("l_shipdate", pa.date32()),
        ("l_commitdate", pa.date32()),
        ("l_receiptdate", pa.date32()),
        ("l_shipinstruct", pa.string()),
        ("l_shipmode", pa.string()),
        ("l_comment", pa.string()),
    ]
)
KEY = [("l_orderkey", "ascending"), ("l_linenumber", "ascending")]


def source(path: str) -> pa.Table:
    # Each line ends in a delimiter, which makes one more column.
    return csv.read_csv(
        path,
        csv.ReadOptions(column_names=[*SCHEMA.names, "end"]),
        csv.ParseOptions(delimiter="|"),
        csv.ConvertOptions(column_types=SCHEMA, include_columns=SCHEMA.names),
    )


def main(action: str, uri: str, path: str, appends: str = "1") -> None:
    catalog = load_catalog("sinter", uri=uri)
    rows = source(path)
    if action == "write":
        catalog.create_namespace("tpch")
        table = catalog.create_table(TABLE, SCHEMA)
        step = -(-rows.num_rows // int(appends))
        for start in range(0, rows.num_rows, step):
            table.append(rows.slice(start, step))
    elif action == "enable":
        with catalog.load_table(TABLE).transaction() as transaction:
            transaction.set_properties({"sinter.enabled": "true"})
    else:
        scan = catalog.load_table(TABLE).scan()
        if not scan.to_arrow().cast(SCHEMA).sort_by(KEY).equals(rows.sort_by(KEY)):
            sys.exit("The table's rows are not those that were written.")
        print(f"{rows.num_rows} rows in {len(list(scan.plan_files()))} files")


if __name__ == "__main__":
    main(*sys.argv[1:])
