"""Selecting from nested columns of JSON, and building the tables that all JSON sources fill in the same way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.markup import strip_markup, unescape
from mr.clean.names import read_name
from mr.clean.values import each_distinct, squeezed
from mr.mappers.json_columns import ODD
from mr.model.arrays import Index, arrow, coded, counted_within, flags, having, matching
from mr.model.batch import Rows
from mr.model.tables import EXTRAS, KEYWORDS


@dataclass(frozen=True)
class Items:
    """Values of one type, each with the number of its owner. The owners never fall."""

    values: pa.Array
    owners: Index

    @staticmethod
    def of(values: pa.Array) -> "Items":
        """Each is its own owner."""
        return Items(values, np.arange(len(values)))

    def __getitem__(self, path: str) -> pa.Array:
        """A field of each, such as `biblio.volume`. Of a list on the way, the first item. Text is tidied."""
        values = self.values
        for name in filter(None, path.split(".")):
            values = pc.struct_field(_first(values), name)
        values = _first(values)
        return squeezed(values) if values.type == pa.string() else values

    def each(self, path: str) -> "Items":
        """All that lies at a path, through any lists, but for nulls."""
        items = self
        for name in path.split("."):
            items = Items(pc.struct_field(items.values, name), items.owners)
            if pa.types.is_list(items.values.type):
                lengths = pc.list_value_length(items.values).fill_null(0).to_numpy()
                items = Items(items.values.flatten(), items.owners.repeat(lengths))
        return items.present()

    def present(self) -> "Items":
        items = Items(self[""], self.owners) if self.values.type == pa.string() else self
        return items.where(items.values.is_valid()) if items.values.null_count else items

    def having(self, values: pa.Array) -> "Items":
        """Other values for the same owners, but for nulls."""
        return Items(values, self.owners).present()

    def where(self, wanted: pa.Array | np.ndarray) -> "Items":
        wanted = wanted if isinstance(wanted, np.ndarray) else flags(wanted)
        return Items(self.values.filter(arrow(wanted)), self.owners[wanted])

    def distinct(self) -> "Items":
        """Without the texts that their owner had before."""
        codes = self.values.dictionary_encode().indices.to_numpy()
        first = np.zeros(len(codes), bool)
        first[np.unique(self.owners << 32 | codes, return_index=True)[1]] = True
        return self.where(first)

    def any(self, owners: int) -> pa.Array:
        """For each of so many owners, whether it has one."""
        return arrow(np.bincount(self.owners, minlength=owners) > 0)

    def joined(self, owners: int, by: str) -> pa.Array:
        """For each of so many owners its texts, or NULL."""
        offsets = self.owners.searchsorted(np.arange(owners + 1)).astype(np.int32)
        return squeezed(pc.binary_join(pa.ListArray.from_arrays(arrow(offsets), self.values), by))

    @property
    def positions(self) -> Index:
        return counted_within(self.owners)


def _first(values: pa.Array) -> pa.Array:
    while pa.types.is_list(values.type):
        is_filled = flags(pc.greater(pc.list_value_length(values), 0))
        values = values.values.take(arrow(values.offsets.to_numpy()[:-1], valid=is_filled))
    return values


def merged(*parts: Items) -> tuple[Items, Index]:
    """By owner and then in the order given, with the number of the part that each came from."""
    owners = np.concatenate([part.owners for part in parts])
    order = owners.argsort(kind="stable")
    values = pa.concat_arrays([part.values for part in parts]).take(arrow(order))
    return Items(values, owners[order]), np.arange(len(parts)).repeat([len(part.owners) for part in parts])[order]


def add_keywords(rows: Rows, **schemes: Items) -> None:
    words, parts = merged(*schemes.values())
    rows.add(KEYWORDS, words.owners, keyword=words.values, scheme=coded(parts, pa.array(list(schemes))))


def add_extras(rows: Rows, records: Items, fields: dict[str, Items | pa.Array]) -> None:
    """A column stands for one value of each record. A value of an unexpected type is added as JSON, under its path."""
    odd = records.each(ODD)
    parts = [field if isinstance(field, Items) else records.having(field) for field in fields.values()]
    extras, numbers = merged(*parts, Items(odd["json"], odd.owners))
    numbers[numbers == len(parts)] += np.arange(len(odd.owners))
    names = pa.concat_arrays([pa.array(list(fields), pa.string()), odd["path"]])
    rows.add(EXTRAS, extras.owners, name=names.take(arrow(numbers)), value=extras.values)


def translated(texts: pa.Array, meanings: dict[str, str], default: str | None = None) -> pa.Array:
    found = pa.array(meanings.values()).take(pc.index_in(texts, pa.array(meanings.keys())))
    return found.fill_null(default) if default else found


def is_one_of(texts: pa.Array, *choices: str) -> pa.Array:
    return pc.is_in(texts, pa.array(choices))


def counts(numbers: pa.Array, most: int = 2**31 - 1) -> pa.Array:
    """As an INTEGER column has them: NULL outside 0 to `most`."""
    return pc.if_else(pc.and_(pc.greater_equal(numbers, 0), pc.less_equal(numbers, most)), numbers, None)


def without(texts: pa.Array, prefix: str, instead: str = "") -> pa.Array:
    return pc.replace_substring(texts, prefix, instead, max_replacements=1)


def changed(texts: pa.Array, wanted: pa.Array, change: Callable[[str], Any]) -> pa.Array:
    """A Python function over the few texts that need it."""
    wanted = wanted.fill_null(False)
    if not wanted.true_count:
        return texts
    return squeezed(pc.replace_with_mask(texts, wanted, each_distinct(texts.filter(wanted), change, pa.string())))


def plain(texts: pa.Array) -> pa.Array:
    """Without markup, which publishers may have escaped twice."""
    has_markup = matching(texts, r"<|&#?\w+;", having(texts, b"<&"))
    return changed(texts, arrow(has_markup), lambda text: strip_markup(unescape(text)))


def bylines(names: pa.Array) -> dict[str, pa.Array]:
    """The columns for names as written. Only `Family, Given` states its parts."""
    wanted = arrow(matching(names, r"\pL.*[,，]", having(names, b",\xef")))  # the first byte of each comma
    read: Sequence = [read_name(name) for name in names.filter(wanted).to_pylist()]
    nulls = pa.nulls(len(names), pa.string())
    columns = {"name": names, "family": nulls, "given": nulls}
    for place, (column, values) in enumerate(columns.items() if read else ()):
        columns[column] = pc.replace_with_mask(values, wanted, pa.array([name[place] for name in read], pa.string()))
    return columns
