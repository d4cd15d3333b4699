"""Runs each line of standard input in one DuckDB, and prints its number and its first row."""

import sys

import duckdb


def main() -> None:
    database = duckdb.connect(
        config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    )
    database.execute("SET enable_progress_bar = false")
    for number, statement in enumerate(sys.stdin, start=1):
        row = database.execute(statement).fetchone() or ()
        print(f"done {number}:", *row, ";", flush=True)


main()
