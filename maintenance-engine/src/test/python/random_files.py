"""Writes the files of a table for RandomImportsIT, and says which of them Sinter may refuse."""

import shutil
from pathlib import Path
from random import Random

import exact_values
import pyarrow as pa
import random_writers
import type_limits
from pyiceberg import types as ice
from pyiceberg.schema import Schema, index_by_id
from random_columns import Columns, Flaw


def write(seed: int, schema_json: str, importable: bool, folder: str) -> dict:
    draw = Random(f"files {seed}")
    schema = Schema.model_validate_json(schema_json)
    field_ids = draw.random() < 0.5
    Path(folder).mkdir()
    files = []
    # At least two files that fit, so that every run has something to publish.
    while len(files) < 4 or sum(not file["unfitColumns"] for file in files) < 2:
        try:
            files.append(_file(draw, schema, field_ids, importable, f"{folder}/{len(files)}"))
        except OSError as error:
            # PyArrow cannot read a delta page of DuckDB's that has only nulls. CodecsIT has one.
            if "Unexpected end of stream: Init" not in str(error):
                raise
    # Lite leaves a file that is larger than all smaller ones together, unless it has a twin.
    fitting = [file for file in files if not file["unfitColumns"]]
    largest = max(fitting, key=lambda file: Path(file["path"]).stat().st_size)
    twin = shutil.copy(largest["path"], Path(largest["path"]).with_stem("twin"))
    files.append(largest | {"path": str(twin)})
    return {"fieldIds": field_ids, "files": files}


def _file(draw: Random, schema: Schema, field_ids: bool, importable: bool, stem: str) -> dict:
    fields = [field for _, field in sorted(index_by_id(schema).items()) if field.name != "id"]
    flaws = {}
    if draw.random() < 0.35:
        flaw = draw.choice([*Flaw, Flaw.RANGE])
        # Most fields have no value that is out of range, so that flaw is given to several.
        flawed = draw.sample(fields, (len(fields) + 1) // 2 if flaw == Flaw.RANGE else 1)
        flaws = {field.field_id: flaw for field in flawed}
    writer = _writer(draw, fields, orc=not field_ids and not importable)
    path = f"{stem}.{writer.extension}"
    columns = Columns(draw, writer, field_ids, importable, flaws)
    # The largest fills more than one of DuckDB's row groups, and of ORC's batches.
    large = writer != random_writers.PYARROW and len(fields) < 8
    count = draw.choice([1, 9, 70, 150, 150, 2500 if large else 40])
    table = pa.Table.from_struct_array(columns.struct(schema.fields, [False] * count))
    how = writer.write(draw, table, path)
    deleted = draw.sample(range(count), draw.choice([0, 0, count // 20, count // 2]))
    mistyped = [_column_of(schema, field_id) for field_id in flaws] if columns.mistyped else []
    return {
        "path": path,
        "written": f"{how}, {table.schema.to_string(False, False, False)}",
        "rows": count,
        "deleted": sorted(deleted),
    } | _verdict(schema, exact_values.read(path), set(deleted), mistyped)


def _writer(draw: Random, fields: list[ice.NestedField], orc: bool) -> random_writers.Writer:
    writers = [random_writers.PYARROW] * 3 + [random_writers.DUCKDB] * 2
    if orc:
        writers += [random_writers.ORC] * 2
    types = {str(field.field_type).split("[")[0] for field in fields}
    return draw.choice([writer for writer in writers if types.isdisjoint(writer.lacks)])


def _column_of(schema: Schema, field_id: int) -> str:
    return schema.find_column_name(field_id).split(".")[0]


def _verdict(
    schema: Schema, rows: list[exact_values.Row], deleted: set[int], mistyped: list[str]
) -> dict:
    """Goes by what was stored. An unfit value in a deleted row allows a refusal, but needs none."""
    unfit = [
        (field.name, position)
        for field in schema.fields
        if field.name not in mistyped
        for position, row in enumerate(rows)
        if not type_limits.holds(field, row.get(field.name))
    ]
    return {
        "unfitColumns": sorted({name for name, _ in unfit}.union(mistyped)),
        "mustBeRefused": bool(mistyped) or any(position not in deleted for _, position in unfit),
    }
