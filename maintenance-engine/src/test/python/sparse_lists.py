"""Writes lists of structs, some null and some empty, which PyArrow leaves out of a null count."""

import pyarrow as pa
import pyarrow.parquet as pq


def write(path: str, options: dict) -> None:
    points = [[{"x": 1}, {"x": None}, None], None, [], [], [{"x": 2}, {"x": 3}]]
    kind = pa.list_(pa.struct([("x", pa.int32())]))
    table = pa.table({"id": range(len(points)), "points": pa.array(points, kind)})
    pq.write_table(table, path, **options)
