"""A DuckDB that fetches and loads no extension."""

import duckdb


def connect() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "threads": 1,
        }
    )


def copy(source: str, target: str, options: str) -> None:
    """Writes the rows of a Parquet file anew, with the options of DuckDB's COPY."""
    with connect() as connection:
        connection.execute(f"COPY (FROM read_parquet('{source}')) TO '{target}' ({options})")
