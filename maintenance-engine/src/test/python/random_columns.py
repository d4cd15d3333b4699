"""Draws how one file stores the columns of a table, and their values."""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import accumulate
from random import Random

import pyarrow as pa
import random_leaves
from pyiceberg import types as ice
from random_writers import Writer


class Flaw(Enum):
    """What is wrong with a field. All but TYPE can turn out harmless, by the values drawn."""

    TYPE = auto()
    RANGE = auto()
    NULL = auto()


@dataclass
class Columns:
    """`importable` keeps to the types that PyIceberg takes. `flaws` goes by field id."""

    draw: Random
    writer: Writer
    field_ids: bool
    importable: bool
    flaws: dict[int, Flaw]
    mistyped: bool = False

    def column(self, field: ice.NestedField, count: int) -> tuple[pa.Field, pa.Array]:
        flaw = self.flaws.get(field.field_id)
        is_key = field.name == "key"
        may_be_null = not field.required or (flaw == Flaw.NULL and not is_key)
        share = self.draw.choice([0, 0.05, 0.3, 0.3, 0.9, 1]) if may_be_null else 0
        nulls = [self.draw.random() < share for _ in range(count)]
        if field.field_type.is_primitive:
            array = self._leaf(field, flaw, nulls)
        else:
            array = self._nested(field.field_type, nulls)
        nullable = not is_key and (share > 0 or self.draw.random() < 0.6)
        metadata = {"PARQUET:field_id": str(field.field_id)} if self.field_ids else None
        return pa.field(
            field.name, array.type, nullable or array.type == pa.null(), metadata
        ), array

    def struct(self, fields: tuple[ice.NestedField, ...], nulls: list[bool]) -> pa.StructArray:
        """It has the fields in any order, and may lack optional ones."""
        shuffled = self.draw.sample(fields, len(fields))
        stored = shuffled[:1] + [f for f in shuffled[1:] if f.required or self.draw.random() < 0.9]
        described, arrays = zip(*(self.column(f, len(nulls)) for f in stored), strict=True)
        return pa.StructArray.from_arrays(arrays, fields=described, mask=_mask(nulls))

    def _nested(self, kind: ice.IcebergType, nulls: list[bool]) -> pa.Array:
        if isinstance(kind, ice.StructType):
            return self.struct(kind.fields, nulls)
        lengths = [0 if null else self.draw.choice([0, 1, 1, 2, 4]) for null in nulls]
        if isinstance(kind, ice.MapType):
            return self._map(kind, lengths, nulls)
        element, elements = self.column(kind.element_field, sum(lengths))
        make, of = self.draw.choice([(pa.ListArray, pa.list_), (pa.LargeListArray, pa.large_list)])
        return make.from_arrays(_offsets(lengths), elements, of(element), mask=_mask(nulls))

    def _map(self, kind: ice.MapType, lengths: list[int], nulls: list[bool]) -> pa.Array:
        if not self.writer.repeated_keys:
            lengths = [min(1, length) for length in lengths]
        key, keys = self.column(kind.key_field, sum(lengths))
        value, items = self.column(kind.value_field, sum(lengths))
        offsets = _offsets(lengths)
        return pa.MapArray.from_arrays(offsets, keys, items, pa.map_(key, value), mask=_mask(nulls))

    def _leaf(self, field: ice.NestedField, flaw: Flaw | None, nulls: list[bool]) -> pa.Array:
        draw, kind = self.draw, field.field_type
        untyped = flaw is None and not field.required and all(nulls) and not self.importable
        if untyped and self.writer.takes(pa.null()):
            return pa.nulls(len(nulls))
        stored = self._stored_type(kind, flaw)
        self.mistyped |= flaw == Flaw.TYPE
        make = random_leaves.values(draw, stored, None if flaw in (Flaw.TYPE, Flaw.RANGE) else kind)
        pool = [make() for _ in range(draw.choice([1, 3, 20, len(nulls) + 1]))]
        if draw.random() < 0.2:
            pool = random_leaves.near_twins(stored) or pool
        storage = getattr(stored, "storage_type", stored)
        array = pa.array([None if null else draw.choice(pool) for null in nulls], storage)
        if storage != stored:
            return pa.ExtensionArray.from_storage(stored, array)
        if stored == pa.string() and self.writer.takes(pa.dictionary(pa.int32(), stored)):
            return draw.choice([array, array.dictionary_encode()])
        return array

    def _stored_type(self, kind: ice.PrimitiveType, flaw: Flaw | None) -> pa.DataType:
        pick = random_leaves.inconvertible if flaw == Flaw.TYPE else random_leaves.convertible
        picky = self.importable and flaw != Flaw.TYPE
        while True:
            stored = pick(self.draw, kind)
            if self.writer.takes(stored) and (
                not picky or random_leaves.pyiceberg_imports(stored, kind)
            ):
                return stored


def _offsets(lengths: list[int]) -> list[int]:
    return list(accumulate(lengths, initial=0))


def _mask(nulls: list[bool]) -> pa.Array | None:
    return pa.array(nulls, pa.bool_()) if any(nulls) else None
