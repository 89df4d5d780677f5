"""What the nested XML sources share: a profile takes the fields it has a place for, and the rest become `extras`."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.affiliations import distinct_rows, read_affiliations
from mr.clean.fields import listed, matched, years
from mr.clean.values import read_years, squeezed
from mr.model.arrays import Index, arrow, filled, flags, picked, ranges, spread, starts_group
from mr.model.batch import ORDER, Batch, Rows
from mr.model.tables import AFFILIATIONS, AUTHORSHIPS, CITATIONS, EXTRAS, KEYWORDS, RECORDS
from mr.xmlscan.elements import Elements, joined
from mr.xmlscan.layout import local

Read = Callable[[pa.Array], pa.Array]  # from texts to texts, NULL for one that is not of the wanted kind


class Texts(NamedTuple):
    """Elements with a text each. An element can stand several times, once for each item of a list in it."""

    elements: Elements
    texts: pa.Array

    def where(self, wanted: np.ndarray) -> "Texts":
        return self if wanted.all() else Texts(self.elements[wanted], self.texts.filter(arrow(wanted)))

    def read(self, read: Read) -> "Texts":
        """Other texts in the place of these, less the elements for which there is none."""
        texts = read(self.texts)
        return Texts(self.elements, texts).where(flags(texts.is_valid()))

    def split(self, separator: str) -> "Texts":
        """The items between the matches of a regular expression."""
        lists = pc.split_pattern_regex(self.texts, separator)
        return Texts(self.elements[lists.value_parent_indices().to_numpy()], lists.flatten()).read(squeezed)


_Named = tuple[Texts, pa.Array]  # with a name or scheme for each text


def texts_of(elements: Elements, texts: pa.Array | None = None) -> Texts:
    """The elements that have a text: their own, or the one given."""
    return Texts(elements, elements.text() if texts is None else texts).read(lambda texts: texts)


class _Affiliations(NamedTuple):
    records: Index
    people: Index  # places among the authorships; -1 where the source does not say whose it is
    texts: pa.Array
    rors: pa.Array


class Fields:
    """The fields of the records that are not deletions. Paths start at a record, and owners count these records.

    A path may start with `own_name`, which then stands for the record itself.
    """

    def __init__(self, records: Elements, own_name: str | None = None) -> None:
        self._own_name = own_name
        self.nodes = records.nodes
        self.records = Elements(self.nodes, records.index)
        self._found = {"": self.records}
        self._taken = [np.empty(0, np.int64)]
        self._keywords: list[_Named] = []
        self._extras: list[_Named] = []
        self._affiliations: _Affiliations | None = None
        self._citations: tuple[Index, dict[str, pa.Array]] | None = None

    def find(self, path: str) -> Elements:
        """As `Elements.find`, but the steps that paths share are made once."""
        if "/" not in path and self._own_name in path.split("|"):
            return self.records
        if path not in self._found:
            start, _, step = path.rpartition("/")
            parents = self.find(start.removesuffix("/"))
            found = parents.find(f"//{step}" if start.endswith("/") else step) if len(parents) else parents
            self._found[path] = Elements(self.nodes, found.index, parents.owners.take(found.owners))
        return self._found[path]

    def texts(self, path: str) -> Texts:
        return texts_of(self.find(path))

    def having(self, elements: Elements) -> np.ndarray:
        """Which records own one of some elements."""
        return np.bincount(elements.owners, minlength=len(self.records)) > 0

    def column(self, *paths: str, read: Read | None = None, take: bool = True) -> pa.Array:
        """For each record, the first text at the first of the paths that has one. Only that field is taken."""
        column = pa.nulls(len(self.records), pa.string())
        for path in paths:
            if column.null_count and len(self.find(path)):
                found = self.texts(path).read(read) if read else self.texts(path)
                owners = found.elements.owners
                found = found.where(starts_group(owners) & flags(column.is_null()).take(owners))
                column = pc.coalesce(column, spread(found.texts, found.elements.owners, len(column)))
                if take:
                    self.take(found.elements)
        return column

    def first(self, found: Texts) -> pa.Array:
        """For each record, the first of some texts that were found from the records."""
        found = found.where(starts_group(found.elements.owners))
        return spread(found.texts, found.elements.owners, len(self.records))

    def earliest_year(self, path: str) -> pa.Array:
        """For each record, of the dates at a path. They are not taken."""
        found, never = self.texts(path).read(years), 10_000
        earliest = np.full(len(self.records), never, np.int32)
        np.minimum.at(earliest, found.elements.owners, read_years(found.texts).to_numpy())
        return arrow(earliest, valid=earliest < never)

    def merged(self, *selections: Elements) -> Elements:
        """Elements that were found from anywhere, in document order and with their records as owners."""
        index = np.sort(np.concatenate([elements.index for elements in selections]), kind="stable")
        return Elements(self.nodes, index, self.records.index.searchsorted(index) - 1)

    def take(self, *selections: Elements) -> None:
        """These have their place, with all that is in them."""
        self._taken += [elements.index for elements in selections]

    def take_extras(self, found: Texts, name: str | pa.Array) -> None:
        """Take some elements as extras with a name and values of the profile's making."""
        self.take(found.elements)
        self._extras.append((found, filled(name, pa.string(), len(found.texts))))

    def take_keywords(self, found: Texts, scheme: str | pa.Array) -> None:
        self.take(found.elements)
        self._keywords.append((found, filled(scheme, pa.string(), len(found.texts))))

    def take_authorships(self, people: Texts, is_editor: np.ndarray | None = None, **columns: pa.Array) -> None:
        self.take(people.elements)
        is_editor = np.zeros(len(people.elements), bool) if is_editor is None else is_editor
        self._authorships = (people.elements.owners, is_editor, {"name": people.texts, **columns})

    def set_affiliations(self, records: Index, people: Index, texts: pa.Array, rors: pa.Array) -> None:
        """Single affiliations with their ROR ids, to be read in the place of the authorships' joined ones."""
        self._affiliations = _Affiliations(records, people, texts, matched(rors, r"(?P<it>0[0-9a-z]{8})/?$"))

    def set_citations(self, references: Elements, **columns: pa.Array) -> None:
        self._citations = (references.owners, columns)

    def batch(
        self, rows: Rows, publications: dict[str, Any], groups: Sequence[str] = (), inline: Sequence[str] = ()
    ) -> Batch:
        """All the tables. Each element not taken that has text or attributes is an extra, placed by its number.

        The children of `groups` are named `Grant/Agency`. An element is one field, with all that is in it, if it has
        text of its own or a child that is `inline` markup.
        """
        places = np.flatnonzero(~flags(rows.batch[RECORDS.name]["deleted"]))
        rows.add_publications(places, **publications)
        owners, is_editor, columns = self._authorships
        rows.add_authorships(places.take(owners), is_editor, **columns)
        self._add_affiliations(rows, places)
        if self._citations:
            rows.add(CITATIONS, places.take(self._citations[0]), **self._citations[1])
        elements, keywords, schemes = self._in_order(self._keywords)
        rows.add(KEYWORDS, places.take(elements.owners), keyword=keywords, scheme=schemes)

        left = self._left(inline)
        elements, values, names = self._in_order([(left, self._names(left.elements, groups)), *self._extras])
        markup = (name for name in self.nodes.names if name.startswith("xmlns") or name.endswith(":schemaLocation"))
        columns = {"name": names, "value": values, "attributes": elements.attribute_objects(*markup)}
        wanted = np.flatnonzero(flags(values.is_valid()) | flags(columns["attributes"].is_valid()))
        if len(wanted) < len(elements):
            elements, columns = elements[wanted], {name: texts.take(arrow(wanted)) for name, texts in columns.items()}
        position = (elements.index - self.records.index.take(elements.owners)).astype(np.int32)
        rows.add(EXTRAS, places.take(elements.owners), position=position, **columns)
        return rows.batch

    def _add_affiliations(self, rows: Rows, places: Index) -> None:
        owners, is_editor, _ = self._authorships
        authorships = rows.batch[AUTHORSHIPS.name]
        records, people, texts, rors = self._affiliations or _Affiliations(
            owners, np.arange(len(owners)), authorships["affiliation"], pa.nulls(len(owners), pa.string())
        )
        positions = np.append(np.where(is_editor, -1, authorships["position"].to_numpy()), 0).take(people)
        found = read_affiliations(pc.if_else(arrow(positions < 0), None, texts))
        is_single = np.bincount(found.owners).take(found.owners) == 1  # else the id could be of any of the text's
        columns = {
            "institution": found.institutions,
            "country": found.countries,
            "ror": rors.take(arrow(found.owners, valid=is_single)),
        }
        records, positions = records.take(found.owners), positions.take(found.owners)
        keys = records.astype(np.int64) << 32 | positions
        kept = distinct_rows(keys, *columns.values())
        kept = kept.take(keys.take(kept).argsort(kind="stable"))
        rows.add(
            AFFILIATIONS,
            places.take(records.take(kept)),
            position=arrow(positions.take(kept), valid=positions.take(kept) > 0),
            **{name: column.take(arrow(kept)) for name, column in columns.items()},
        )

    def _left(self, inline: Sequence[str]) -> Texts:
        """The fields not taken, and without a text the elements around them that have attributes."""
        nodes = self.nodes
        left = self.records.find("//*")
        left = left[~self._within(np.concatenate(self._taken), 0).take(left.index)]
        parents, first, last = (array.take(left.index) for array in (nodes.parent, nodes.first_tag, nodes.last_tag))
        is_field = np.zeros(len(nodes.name), bool)
        is_field[left.index[self._text_follows(first) & (last > first)]] = True
        is_field[parents[self._text_follows(last) | left.named(*inline)]] = True
        is_field[self.records.index] = False
        left = left[~self._within(np.flatnonzero(is_field), 1).take(left.index)]
        described = np.zeros(len(nodes.name), bool)
        described[nodes.attribute_owner] = True
        left = left[(is_field | described).take(left.index)]
        fields = np.flatnonzero(is_field.take(left.index))
        return Texts(left, spread(left[fields].text(), fields, len(left)))

    def _in_order(self, parts: Sequence[_Named]) -> tuple[Elements, pa.Array, pa.Array]:
        """The elements, texts and names of several parts, in document order."""
        selections = [found.elements for found, _ in parts]
        order = arrow(np.concatenate([elements.index for elements in selections]).argsort(kind="stable"))
        texts, names = pa.concat_arrays([found.texts for found, _ in parts]), pa.concat_arrays([n for _, n in parts])
        return self.merged(*selections), texts.take(order), names.take(order)

    def _within(self, index: Index, skip: int) -> np.ndarray:
        """Which nodes lie in one of some elements. With a `skip` of 1, an element does not lie in itself."""
        ends = self.nodes.first_tag.searchsorted(self.nodes.last_tag.take(index), "right")
        within = np.zeros(len(self.nodes.name), bool)
        within[ranges(index + skip, ends - index - skip)] = True
        return within

    def _text_follows(self, tags: Index) -> np.ndarray:
        texts = picked(self.nodes.pieces, 2 * tags + 1)
        return (pc.binary_length(texts).to_numpy() > 0) & ~flags(pc.ascii_is_space(texts))

    def _names(self, elements: Elements, groups: Sequence[str]) -> pa.Array:
        names, count = [local(name) for name in self.nodes.names], len(self.nodes.names)
        parents = self.nodes.name.take(self.nodes.parent.take(elements.index)).astype(np.int64)
        pairs = arrow(parents * count + self.nodes.name.take(elements.index)).dictionary_encode()
        distinct = ((names[pair // count], names[pair % count]) for pair in pairs.dictionary.to_pylist())
        written = [f"{parent}/{name}" if parent in groups else name for parent, name in distinct]
        return pa.array(written, pa.string()).take(pairs.indices)


def dates(elements: Elements, year: str, month: str, day: str) -> pa.Array:
    """`2020-01-31`, or as much of it as there is, from the children with these names."""
    parts = (pc.ascii_lpad(elements.value(name), 2, "0") for name in (month, day))
    return listed(elements.value(year), *parts, by="-")


def with_content_ids(batch: Batch) -> Batch:
    """A batch in which each record's id is a hash of all its rows."""
    orders = batch[RECORDS.name][ORDER].to_numpy()
    owners = {name: orders.searchsorted(rows[ORDER].to_numpy()) for name, rows in batch.items()}
    tables = []
    for name, rows in sorted(batch.items()):
        columns = (rows[column].cast(pa.string()) for column in rows.schema.names[1:] if not column.startswith("_"))
        lines = pc.binary_join_element_wise(*columns, "\0", null_handling="replace")
        tables.append(joined(owners[name], lines, len(orders), "\1"))
    texts = pc.binary_join_element_wise(*tables, "\2", null_handling="replace").cast(pa.binary())
    ids = pa.array(["hash:" + hashlib.sha256(text).hexdigest()[:24] for text in texts.to_pylist()], pa.string())
    return {
        name: rows.set_column(0, rows.field(0), filled(ids.take(arrow(owners[name])), rows.field(0).type, len(rows)))
        for name, rows in batch.items()
    }
