"""PyArrow's and DuckDB's part in OtherWritersIT: write FOLDER, or check COPIES FILE..."""

import datetime as dt
import random
import sys
from collections.abc import Callable
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 3000
SCHEMA = pa.schema(
    [
        pa.field("id", pa.int64(), nullable=False),
        ("small", pa.int32()),
        ("flag", pa.bool_()),
        ("ratio", pa.float32()),
        ("price", pa.decimal128(9, 2)),
        ("huge", pa.decimal128(30, 4)),
        ("day", pa.date32()),
        ("moment", pa.timestamp("us", "UTC")),
        ("text", pa.string()),
        ("blob", pa.binary()),
        ("tags", pa.list_(pa.string())),
        ("counts", pa.map_(pa.string(), pa.int32())),
        ("point", pa.struct([("x", pa.float64()), ("near", pa.list_(pa.int64()))])),
    ]
)
DELTAS = {
    "id": "DELTA_BINARY_PACKED",
    "small": "DELTA_BINARY_PACKED",
    "flag": "RLE",
    "text": "DELTA_BYTE_ARRAY",
    "blob": "DELTA_LENGTH_BYTE_ARRAY",
    "huge": "DELTA_BYTE_ARRAY",
}
STREAMS = dict.fromkeys(["id", "small", "ratio", "huge", "point.x"], "BYTE_STREAM_SPLIT")
PYARROW = [
    {},
    {"compression": "zstd", "data_page_version": "2.0", "write_page_checksum": True},
    {"compression": "lz4", "row_group_size": 700, "data_page_size": 512, "write_batch_size": 50},
    {"compression": "gzip", "dictionary_pagesize_limit": 300, "write_batch_size": 50},
    {"compression": "none", "use_dictionary": False, "column_encoding": DELTAS},
    {"use_dictionary": False, "column_encoding": STREAMS, "data_page_version": "2.0"},
    {"coerce_timestamps": "ms", "store_decimal_as_integer": True, "write_page_index": True},
    {"use_deprecated_int96_timestamps": True},
]
DUCKDB = [
    "COMPRESSION snappy",
    "COMPRESSION zstd, PARQUET_VERSION V2",
    "COMPRESSION lz4_raw, ROW_GROUP_SIZE 2048",
]


def row(number: int) -> dict[str, object]:
    draw = random.Random(number)

    def maybe(value: object) -> object:
        return None if draw.random() < 0.15 else value

    def some(make: Callable[[int], object]) -> object:
        return maybe([make(index) for index in range(draw.randrange(4))])

    epoch = dt.datetime(2020, 1, 1, tzinfo=dt.UTC)
    return {
        "id": number,
        "small": maybe(draw.choice([-(2**31), 2**31 - 1, draw.randrange(50)])),
        "flag": maybe(draw.random() < 0.5),
        "ratio": maybe(draw.randrange(-999, 999) / 8),
        "price": maybe(Decimal(draw.randrange(-(10**8), 10**8)) / 100),
        "huge": maybe(Decimal(draw.randrange(-(10**25), 10**25)) / 10**4),
        "day": maybe(epoch.date() + dt.timedelta(draw.randrange(-30000, 300))),
        "moment": maybe(epoch + dt.timedelta(milliseconds=draw.randrange(10**10))),
        "text": maybe(f"é世 {number}"),
        "blob": maybe(draw.randbytes(draw.randrange(9))),
        "tags": some(lambda _: maybe(draw.choice(["", "red", "green"]))),
        "counts": some(lambda index: (f"k{index}", maybe(draw.randrange(9)))),
        "point": maybe({"x": maybe(draw.random()), "near": some(lambda _: maybe(number))}),
    }


def part(index: int) -> pa.Table:
    return pa.Table.from_pylist([row(index * ROWS + n) for n in range(ROWS)], SCHEMA)


def write(folder: str) -> None:
    """Prints each file's path."""
    for index in range(len(PYARROW) + len(DUCKDB)):
        path = f"{folder}/{index}.parquet"
        if index < len(PYARROW):
            pq.write_table(part(index), path, **PYARROW[index])
        else:
            duckdb.register("part", part(index))
            duckdb.sql(f"COPY part TO '{path}' ({DUCKDB[index - len(PYARROW)]})")
        print(path)


def check(copies: int, paths: list[str]) -> None:
    """Fails unless the files hold each written row so many times. Prints how many they hold."""
    numbers = range(ROWS * (len(PYARROW) + len(DUCKDB)))
    expected = pa.Table.from_pylist([row(n) for n in numbers for _ in range(copies)], SCHEMA)
    by_arrow = pa.concat_tables(pq.read_table(p, page_checksum_verification=True) for p in paths)
    by_duckdb = duckdb.read_parquet(paths).to_arrow_table()
    for reader, table in {"PyArrow": by_arrow, "DuckDB": by_duckdb}.items():
        if not table.cast(SCHEMA).sort_by("id").equals(expected):
            sys.exit(f"{reader} reads other rows than were written")
    # These queries go by statistics and bloom filters.
    for number in numbers[::997]:
        for column in ["id", "text", "huge", "moment"]:
            if (value := row(number)[column]) is not None:
                query = f"SELECT id FROM read_parquet(?) WHERE {column} = ?"
                if duckdb.execute(query, [paths, value]).fetchall().count((number,)) != copies:
                    sys.exit(f"DuckDB misses row {number} by its {column}")
    print(expected.num_rows)


if sys.argv[1] == "write":
    write(sys.argv[2])
else:
    check(int(sys.argv[2]), sys.argv[3:])
