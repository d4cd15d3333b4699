"""Writes a table of an awkward shape, or checks with PyArrow that it still holds its rows.

Usage: shapes.py write|check CATALOG_URI NAMESPACE.TABLE SHAPE
"""

import random
import sys
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.orc as orc
import pyarrow.parquet as pq
from pyiceberg.avro.file import AvroOutputFile
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.table import Table
from pyiceberg.typedef import Record

MB = 1 << 20


def ids(file: int, rows: int) -> pa.Array:
    return pa.array(range(file * rows, (file + 1) * rows), pa.int64())


def noise(seed: int, rows: int, length: int) -> pa.Array:
    """Strings of random hexadecimal digits, which compress to a half."""
    digits = random.Random(seed).randbytes(rows * length // 2).hex().encode()
    fixed = pa.Array.from_buffers(pa.binary(length), rows, [None, pa.py_buffer(digits)])
    return fixed.cast(pa.binary()).cast(pa.string())


def wide(columns: int, rows: int, length: int = 16) -> Callable[[int], pa.Table]:
    """Each column has its own stretch of one series of distinct strings."""

    def rows_of(file: int) -> pa.Table:
        numbers = ids(file, rows + columns).cast(pa.string())
        texts = pc.utf8_lpad(numbers, length, "v")
        named = {f"c{column}": texts.slice(column, rows) for column in range(columns)}
        return pa.table({"id": ids(file, rows), **named})

    return rows_of


def long_values(rows: int, length: int) -> Callable[[int], pa.Table]:
    return lambda file: pa.table({"id": ids(file, rows), "text": noise(file, rows, length)})


def repetitive(rows: int, length: int) -> Callable[[int], pa.Table]:
    def rows_of(file: int) -> pa.Table:
        texts = pc.utf8_rpad(ids(file, rows).cast(pa.string()), length, "x")
        return pa.table({"id": ids(file, rows), "text": texts})

    return rows_of


def giant_collections(file: int) -> pa.Table:
    """The middle row has a list of ten million numbers, and a map of two million entries."""
    numbers = pc.cumulative_sum(pa.repeat(pa.scalar(file + 1, pa.int64()), 10_000_002))
    keys = numbers.slice(0, 2_000_002)
    return pa.table(
        {
            "id": ids(file, 3),
            "list": pa.ListArray.from_arrays([0, 1, 10_000_001, 10_000_002], numbers),
            "map": pa.MapArray.from_arrays(
                [0, 1, 2_000_001, 2_000_002], keys.cast(pa.string()), keys
            ),
        }
    )


def repeated_entries(file: int) -> pa.Table:
    """Two thousand neighbours among 200,000 rows share three entries of 300 KB."""
    entries = pa.concat_arrays([noise(0, 3, 300_000), pa.array(["short"])])
    picks = [row % 3 if 50_000 <= row < 52_000 else 3 for row in range(200_000)]
    texts = pa.DictionaryArray.from_arrays(pa.array(picks, pa.int32()), entries)
    return pa.table({"id": ids(file, len(picks)), "text": texts})


def plain(rows: pa.Table) -> pa.Table:
    """Iceberg has no dictionary type."""
    fields = [
        field.with_type(pa.string()) if pa.types.is_dictionary(field.type) else field
        for field in rows.schema
    ]
    return rows.cast(pa.schema(fields))


def by_pyiceberg(table: Table, rows: pa.Table) -> None:
    table.append(rows)


def by_library(
    kind: FileFormat, write: Callable[[Table, pa.Table, str], None]
) -> Callable[[Table, pa.Table], None]:
    def add(table: Table, rows: pa.Table) -> None:
        path = local(table.location()) / "data" / f"{uuid.uuid4()}.{kind.name.lower()}"
        path.parent.mkdir(parents=True, exist_ok=True)
        write(table, rows, str(path))
        file = DataFile.from_args(
            content=DataFileContent.DATA,
            file_path=f"{table.location()}/data/{path.name}",
            file_format=kind,
            partition=Record(),
            record_count=rows.num_rows,
            file_size_in_bytes=path.stat().st_size,
        )
        with table.transaction() as change:
            mapping = table.schema().name_mapping.model_dump_json()
            change.set_properties({"schema.name-mapping.default": mapping})
            with change.update_snapshot().fast_append() as append:
                append.append_data_file(file)

    return add


def by_pyarrow(**options: object) -> Callable[[Table, pa.Table], None]:
    return by_library(
        FileFormat.PARQUET,
        lambda _, rows, path: pq.write_table(rows, path, store_schema=False, **options),
    )


def write_orc(_: Table, rows: pa.Table, path: str) -> None:
    orc.write_table(rows, path, compression="zstd", compression_block_size=256 << 10)


def write_avro(table: Table, rows: pa.Table, path: str) -> None:
    records = [Record(*row.values()) for row in rows.to_pylist()]
    with AvroOutputFile(table.io.new_output(path), table.schema(), "row") as file:
        file.write_block(records)


def local(location: str) -> Path:
    return Path(location.removeprefix("file:"))


@dataclass
class Shape:
    files: int
    rows_of: Callable[[int], pa.Table]
    add: Callable[[Table, pa.Table], None] = by_pyiceberg


SHAPES = {
    # Lite merges two files only if they have the same size.
    "wide": Shape(2, lambda _: wide(1700, 10_000)(0)),
    "long-strings": Shape(4, long_values(2, 50 * MB)),
    "huge-page": Shape(1, long_values(100, 5 * MB)),
    "huge-snappy-page": Shape(1, long_values(100, 5 * MB), by_pyarrow(use_dictionary=False)),
    "large-dictionaries": Shape(2, wide(3000, 500, 400)),
    "giant-collections": Shape(2, giant_collections),
    "compressible": Shape(2, repetitive(20_000, 20_000)),
    "repeated-entries": Shape(2, repeated_entries, by_pyarrow()),
    "huge-footer": Shape(1, wide(1000, 1200), by_pyarrow(row_group_size=4)),
    "wide-orc": Shape(2, wide(1700, 2000), by_library(FileFormat.ORC, write_orc)),
    "wide-avro": Shape(2, wide(1700, 200), by_library(FileFormat.AVRO, write_avro)),
    "too-long": Shape(1, repetitive(1, 200 * MB)),
    "small-huge-page": Shape(1, repetitive(60, 5 * MB)),
}


def write(catalog: RestCatalog, name: str, shape: Shape) -> None:
    for file in range(shape.files):
        rows = shape.rows_of(file)
        table = catalog.create_table_if_not_exists(name, plain(rows.slice(0, 0)).schema)
        shape.add(table, rows)


def check(catalog: RestCatalog, name: str, shape: Shape) -> None:
    """Each row is compared with the one of its id. It prints the ids' order."""
    expected = pa.concat_tables(shape.rows_of(file) for file in range(shape.files))
    seen = []
    for task in catalog.load_table(name).scan().plan_files():
        file = pq.ParquetFile(local(task.file.file_path), page_checksum_verification=True)
        for group in range(file.num_row_groups):
            rows = file.read_row_group(group)
            order = rows["id"].to_pylist()
            if order == list(range(order[0], order[0] + len(order))):
                wanted = expected.slice(order[0], len(order))
            else:
                wanted = expected.take(rows["id"])
            for column in expected.column_names:
                same = rows[column].equals(wanted[column].cast(rows[column].type))
                assert same, f"{task.file.file_path} has other values in {column}"
            seen.append(order)
    assert sorted(row for group in seen for row in group) == sorted(expected["id"].to_pylist())
    descending = all(group == sorted(group, reverse=True) for group in seen)
    print("descending" if descending else "not descending")


if __name__ == "__main__":
    command, uri, table_name, shape_name = sys.argv[1:]
    action = {"write": write, "check": check}[command]
    action(RestCatalog("shapes", uri=uri), table_name, SHAPES[shape_name])
