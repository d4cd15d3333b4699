"""Reads the rows of data files, each as a line of text that is equal for equal values."""

from collections import defaultdict
from pathlib import Path

import exact_values
import offline_duckdb
import pyarrow.parquet as pq
from pyroaring import BitMap64

LINEAGE = {"_row_id", "_last_updated_sequence_number"}


def by_pyarrow(files: list[str], position_deletes: list[dict]) -> list[str]:
    deleted = _positions(position_deletes)
    return sorted(
        _line(row)
        for file in files
        for position, row in enumerate(exact_values.read(file))
        if position not in deleted[file]
    )


def by_duckdb(files: list[str]) -> list[str]:
    with offline_duckdb.connect() as duckdb:
        table = duckdb.read_parquet(files).to_arrow_table()
    return sorted(map(_line, exact_values.rows(table)))


def _line(row: exact_values.Row) -> str:
    return exact_values.text({name: row[name] for name in row.keys() - LINEAGE})


def _positions(deletes: list[dict]) -> dict[str, set[int]]:
    positions = defaultdict(set)
    for delete in deletes:
        if "offset" in delete:
            blob = Path(delete["path"]).read_bytes()[delete["offset"] :][: delete["length"]]
            # A length and a magic number come before the bitmap, and a checksum after it.
            positions[delete["data"]].update(BitMap64.deserialize(blob[8:-4]))
        else:
            for row in pq.ParquetFile(delete["path"]).read().to_pylist():
                positions[row["file_path"]].add(row["pos"])
    return positions
