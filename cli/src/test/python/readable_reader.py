"""Reads tables again and again until its input ends or has a line, and prints each read as JSON."""

import json
import sys
import threading
import time

from pyiceberg.catalog import Catalog, load_catalog


def read(catalog: Catalog, name: str) -> dict[str, object]:
    result: dict[str, object] = {"table": name, "started": int(time.time() * 1000)}
    try:
        rows = catalog.load_table(name).scan().to_arrow().sort_by("id").to_pylist()
        result["rows"] = [[row["id"], row["n"]] for row in rows]
    except Exception as failure:  # noqa: BLE001 The test is told of every kind of failure.
        result["failure"] = repr(failure)
    return result


def main(uri: str, names: list[str]) -> None:
    catalog = load_catalog("readable", type="rest", uri=uri)
    stop = threading.Event()
    threading.Thread(target=lambda: (sys.stdin.readline(), stop.set()), daemon=True).start()
    while not stop.wait(0.5):
        for name in names:
            print(json.dumps(read(catalog, name)))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
