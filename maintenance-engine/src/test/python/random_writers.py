"""Writes a table with PyArrow or DuckDB, and options drawn at random."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import offline_duckdb
import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq

PYARROW_OPTIONS = {
    "version": ["1.0", "2.4", "2.6"],
    "compression": ["none", "snappy", "gzip", "brotli", "lz4", "zstd"],
    "data_page_version": ["2.0"],
    "row_group_size": [7, 60],
    "data_page_size": [100, 400],
    "write_batch_size": [1, 9],
    "max_rows_per_page": [1, 13],
    "dictionary_pagesize_limit": [1, 100],
    "use_dictionary": [False],
    "write_statistics": [False],
    "write_page_index": [True],
    "write_page_checksum": [True],
    "use_deprecated_int96_timestamps": [True],
    "coerce_timestamps": ["ms", "us"],
    "store_decimal_as_integer": [True],
    "use_compliant_nested_type": [False],
    "store_schema": [False],
    "use_content_defined_chunking": [True],
}
ENCODINGS = {
    "BOOLEAN": ["RLE"],
    "INT32": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "INT64": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "INT96": ["PLAIN"],
    "FLOAT": ["BYTE_STREAM_SPLIT"],
    "DOUBLE": ["BYTE_STREAM_SPLIT"],
    "BYTE_ARRAY": ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"],
    "FIXED_LEN_BYTE_ARRAY": ["DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"],
}
DUCKDB_OPTIONS = {
    "PARQUET_VERSION": ["V1", "V2", "V2"],
    "COMPRESSION": ["uncompressed", "snappy", "gzip", "brotli", "lz4_raw", "zstd"],
    "ROW_GROUP_SIZE": [2048],
    "DICTIONARY_SIZE_LIMIT": [0, 5, 10_000],
    "WRITE_BLOOM_FILTER": [False],
}
ORC_OPTIONS = {
    "file_version": ["0.11", "0.12"],
    "compression": ["snappy", "zlib", "lz4", "zstd"],
    "batch_size": [7, 100],
    "stripe_size": [1024],
    "row_index_stride": [1000],
    "dictionary_key_size_threshold": [1.0],
}


@dataclass(frozen=True)
class Writer:
    """`write` gives the options that it drew. `takes` says which Arrow types keep their kind."""

    write: Callable[[Random, pa.Table, str], str]
    takes: Callable[[pa.DataType], bool]
    extension: str = "parquet"
    lacks: tuple[str, ...] = ()
    repeated_keys: bool = True


def _by_pyarrow(draw: Random, table: pa.Table, path: str) -> str:
    options = _some(draw, PYARROW_OPTIONS, 0.3) | {"allow_truncated_timestamps": True}
    if options.get("version", "2.6") != "2.6":
        # These versions have no nanoseconds, and cut them off only when told to.
        options.setdefault("coerce_timestamps", "us")
    if "use_content_defined_chunking" in options:
        # Together, these make PyArrow write empty pages that it cannot read.
        options.pop("data_page_size", None)
    if draw.random() < 0.4:
        trial = io.BytesIO()
        pq.write_table(table.slice(0, 0), trial, **options)
        # PyArrow cannot read these encodings into a column that was an Arrow dictionary.
        options |= {"use_dictionary": False, "store_schema": False}
        options["column_encoding"] = {
            column.path: draw.choice(ENCODINGS[column.physical_type])
            for column in pq.ParquetFile(trial).schema
        }
    pq.write_table(table, path, **options)
    return f"PyArrow {options}"


def _by_duckdb(draw: Random, table: pa.Table, path: str) -> str:
    options = _some(draw, DUCKDB_OPTIONS, 0.7) | {"FORMAT": "parquet"}
    if table.schema[0].metadata:
        options["FIELD_IDS"] = _field_ids(list(table.schema))
    clause = ", ".join(f"{name} {value}" for name, value in options.items())
    with offline_duckdb.connect() as duckdb:
        duckdb.register("drawn", table)
        duckdb.execute(f"COPY drawn TO '{path}' ({clause})")
    return f"DuckDB {clause}"


def _duckdb_takes(kind: pa.DataType) -> bool:
    others = [pa.null(), pa.float16(), pa.duration("ms"), pa.time64("ns")]
    others += [pa.timestamp("ns", "UTC"), pa.dictionary(pa.int32(), pa.string())]
    return not (
        kind in others or pa.types.is_decimal256(kind) or pa.types.is_fixed_size_binary(kind)
    )


def _as_orc(draw: Random, table: pa.Table, path: str) -> str:
    options = _some(draw, ORC_OPTIONS, 0.5)
    orc.write_table(table, path, **options)
    return f"PyArrow's ORC {options}"


def _orc_takes(kind: pa.DataType) -> bool:
    # PyArrow reads every timestamp back in nanoseconds, so only their range can be checked.
    kept = [pa.bool_(), pa.float32(), pa.float64(), pa.date32(), pa.string(), pa.binary()]
    kept += [pa.timestamp("ns"), pa.timestamp("ns", "UTC")]
    return kind in kept or pa.types.is_signed_integer(kind) or pa.types.is_decimal128(kind)


def _some(draw: Random, options: dict[str, list], share: float) -> dict[str, object]:
    return {name: draw.choice(some) for name, some in options.items() if draw.random() < share}


def _field_ids(fields: list[pa.Field]) -> dict[str, dict]:
    def children(kind: pa.DataType) -> list[pa.Field]:
        if pa.types.is_map(kind):
            return [kind.key_field, kind.item_field]
        return [kind.field(index) for index in range(kind.num_fields)]

    return {
        field.name: {"__duckdb_field_id": int(field.metadata[b"PARQUET:field_id"])}
        | _field_ids(children(field.type))
        for field in fields
    }


PYARROW = Writer(_by_pyarrow, lambda _: True)
DUCKDB = Writer(_by_duckdb, _duckdb_takes, lacks=("fixed",), repeated_keys=False)
ORC = Writer(_as_orc, _orc_takes, extension="orc", lacks=("fixed", "uuid", "time"))
