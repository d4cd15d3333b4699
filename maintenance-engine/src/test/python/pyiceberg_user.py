"""What a user of PyIceberg does to a table of a REST catalog."""

from functools import cache

import pyarrow.parquet as pq
from pyiceberg.catalog.rest import RestCatalog


@cache
def _catalog(uri: str) -> RestCatalog:
    return RestCatalog("test", uri=uri)


def add_files(uri: str, name: str, paths: list[str]) -> list[str]:
    """Imports in one commit the files that PyIceberg takes, and gives the others."""
    table = _catalog(uri).load_table(name)
    rejected = []
    with table.transaction() as transaction:
        for path in paths:
            try:
                transaction.add_files([path], check_duplicate_files=False)
            except Exception:
                # It rejects a type or a statistic with whatever error its conversion meets.
                rejected.append(path)
    return rejected


def append(uri: str, name: str, path: str) -> None:
    """Writes the rows of a Parquet file anew, with the table's settings."""
    _catalog(uri).load_table(name).append(pq.read_table(path))


def ids_where(uri: str, name: str, condition: str) -> list[int]:
    rows = _catalog(uri).load_table(name).scan(row_filter=condition).to_arrow()
    return sorted(rows["id"].to_pylist())
