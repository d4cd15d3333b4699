"""PyIceberg's part in RepairIT: write, read or append, each with URI TABLE."""

import sys
import time
from pathlib import Path

import pyarrow as pa
from pyiceberg.catalog import load_catalog
from pyiceberg.io.pyarrow import _dataframe_to_data_files

action, uri, name = sys.argv[1:4]
catalog = load_catalog("sinter", type="rest", uri=uri)


def rows(first: int) -> pa.Table:
    ids = range(first, first + 10)
    return pa.table({"id": list(ids), "tags": [[f"tag {n}", None] for n in ids]})


def write() -> None:
    """Five files of ten rows, whose locations it prints. The last two are listed wrongly."""
    catalog.create_namespace(name.split(".")[0])
    table = catalog.create_table(name, rows(0).schema)
    for first in range(0, 50, 10):
        (file,) = _dataframe_to_data_files(table.metadata, rows(first), table.io)
        if first == 30:
            file[file._data.index(file.file_size_in_bytes)] += 11
        if first == 40:
            file[file._data.index(file.record_count)] = 4
        with table.transaction() as change, change.update_snapshot().fast_append() as append:
            append.append_data_file(file)
        print(file.file_path)


def read() -> None:
    """The count that PyIceberg takes from the manifests, and the ids that it reads."""
    scan = catalog.load_table(name).scan()
    print(scan.count(), sorted(scan.to_arrow()["id"].to_pylist()))


def append(stop: Path) -> None:
    """Appends from id 50 on, and never retries. Prints the id after the last."""
    table = catalog.load_table(name)
    first = 50
    while first == 50 or not stop.exists():
        table.append(rows(first))
        first += 10
        time.sleep(0.05)
    print(first)


if action == "append":
    append(Path(sys.argv[4]))
else:
    {"write": write, "read": read}[action]()
