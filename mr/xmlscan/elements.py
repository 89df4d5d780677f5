"""Selections from a node table: how profiles and mappings get their columns without a loop over records."""

import json
from functools import cached_property, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.values import squeezed
from mr.model.arrays import Index, arrow, coded, counted_within, flags, picked, ranges, spread, starts_group
from mr.xmlscan.layout import local
from mr.xmlscan.nodes import Nodes
from mr.xmlscan.paths import LAST, PARENT, Step, Test, parse_path


class Elements:
    """Some elements of a node table, in document order.

    `owners` has, for each, the place of the element it was found from, in that selection:

        authors = records.find("AuthorList/Author")     # authors.owners: the record of each author
        authors.value("LastName")                       # a text or NULL for each author

    A path has steps between slashes. A step is a local name, `a|b` or `*`, perhaps with tests (`[@lang]`,
    `[@tag='245']`, `[type!='old']`, `[2]`, `[last()]`); `.` is the element itself, `..` its parent, `//` goes to any
    depth, and a last step `@name` is an attribute. Texts have their white space squeezed, and an empty one is NULL.
    """

    def __init__(self, nodes: Nodes, index: Index | None = None, owners: Index | None = None) -> None:
        self.nodes = nodes
        self.index = nodes.records if index is None else index
        self.owners = np.arange(len(self.index)) if owners is None else owners

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, which: np.ndarray) -> "Elements":
        """Some of these, by a mask or by rising places. They keep their owners."""
        which = np.flatnonzero(which) if which.dtype == bool else which
        return Elements(self.nodes, self.index.take(which), self.owners.take(which))

    def find(self, path: str) -> "Elements":
        """The elements at a path from each of these."""
        return self._along(parse_path(path).steps)

    def firsts(self) -> "Elements":
        """The first of each owner."""
        starts = starts_group(self.owners)
        return self if starts.all() else self[starts]

    def named(self, *names: str) -> np.ndarray:
        """Which of these have one of these local names."""
        codes = np.flatnonzero(self._among(names)).tolist()
        if len(codes) > 4:
            return self._among(names).take(self._names)
        return reduce(np.logical_or, (self._names == code for code in codes), np.zeros(len(self), bool))

    def has(self, path: str) -> np.ndarray:
        """Which of these have an element at a path."""
        found = np.zeros(len(self), bool)
        found[self.find(path).owners] = True
        return found

    def values(self, path: str) -> tuple[Index, pa.Array]:
        """All the texts at a path that are not empty, and for each the place of its element in this selection."""
        found, attribute = self.find(path), parse_path(path).attribute
        texts = found.attribute(attribute) if attribute else found.text()
        if not texts.null_count:
            return found.owners, texts
        return found.owners[flags(texts.is_valid())], texts.drop_null()

    def value(self, *paths: str) -> pa.Array:
        """For each of these, the first text at the first of the paths that has one."""
        columns = []
        for path in paths:
            owners, texts = self.values(path)
            starts = starts_group(owners)
            if not starts.all():
                owners, texts = owners[starts], texts.filter(arrow(starts))
            columns.append(spread(texts, owners, len(self)))
        return columns[0] if len(columns) == 1 else pc.coalesce(*columns)

    def joined(self, path: str, separator: str) -> pa.Array:
        """For each of these, all the texts at a path, joined."""
        return joined(*self.values(path), len(self), separator)

    def tags(self) -> pa.Array:
        """The local names."""
        return self.coded_tags().dictionary_decode()

    def coded_tags(self) -> pa.Array:
        """The local names, dictionary-encoded."""
        return coded(self._names, pa.array([local(name) for name in self.nodes.names]))

    def text(self) -> pa.Array:
        """All the text of each, that of inline markup too."""
        return squeezed(self.raw_text())

    def raw_text(self) -> pa.Array:
        """All the text of each, with its white space as written."""
        first = self.nodes.first_tag.take(self.index)
        counts = self.nodes.last_tag.take(self.index) - first
        if (counts == 1).all():
            return picked(self.nodes.pieces, 2 * first + 1)
        tags, owners = _owned(first, counts)
        return spread(picked(self.nodes.pieces, 2 * tags + 1), owners, len(self))

    def attribute(self, name: str) -> pa.Array:
        """An attribute of each, by its local name."""
        rows, owners = self.attribute_rows(name)
        return spread(squeezed(picked(self.nodes.attribute_value, rows)), owners, len(self))

    def attribute_rows(self, name: str) -> tuple[Index, Index]:
        """The places of an attribute in the node table, and of the elements that have it in this selection."""
        rows, owners = self._attributes
        names = self.nodes.attribute_name.take(rows)
        wanted = np.flatnonzero(self._among((name,)).take(names))
        if not (starts := starts_group(owners.take(wanted))).all():  # `id` beside `xml:id`: the exact name wins
            inexact = np.array([written != name for written in self.nodes.names]).take(names.take(wanted))
            wanted = wanted.take((2 * owners.take(wanted) + inexact).argsort(kind="stable"))[starts]
        return rows.take(wanted), owners.take(wanted)

    def attribute_objects(self, *leaving: str) -> pa.Array:
        """The attributes of each as a JSON object, or NULL if it has none beside those that are left out."""
        rows, owners = self._attributes
        wanted = ~self._among(leaving).take(self.nodes.attribute_name.take(rows))
        rows, owners = rows[wanted], owners[wanted]
        values = self.nodes.attribute_value.take(arrow(rows)).dictionary_encode()
        pairs = pc.binary_join_element_wise(
            _json(self.nodes.names).take(arrow(self.nodes.attribute_name.take(rows))),
            _json(values.dictionary.to_pylist()).take(values.indices),
            ": ",
        )
        having = owners[starts_group(owners)]
        objects = pc.binary_join_element_wise(
            "{", joined(having.searchsorted(owners), pairs, len(having), ", "), "}", ""
        )
        return spread(objects, having, len(self))

    def _along(self, steps: tuple[Step, ...]) -> "Elements":
        found, owners = self, None
        for number, step in enumerate(steps):
            found = found._from_parents(steps[number + 1 :]) if step == PARENT else found._step(step)
            owners = found.owners = found.owners if owners is None else owners.take(found.owners)
            if step == PARENT:
                break
        return found if owners is not None else Elements(self.nodes, self.index)

    def _from_parents(self, steps: tuple[Step, ...]) -> "Elements":
        """Searches once from each parent: a search from each of many siblings would take quadratic time."""
        parents, parent_of = np.unique(self.nodes.parent.take(self.index), return_inverse=True)
        found = Elements(self.nodes, parents)._along(steps)
        bounds = found.owners.searchsorted(np.arange(len(parents) + 1))
        places, owners = _owned(bounds.take(parent_of), np.diff(bounds).take(parent_of))
        return Elements(self.nodes, found.index.take(places), owners)

    def _step(self, step: Step) -> "Elements":
        nodes = self.nodes
        if step.names == (".",):
            found, step = Elements(nodes, self.index), step._replace(names=())
        elif step.deep:
            counts = nodes.first_tag.searchsorted(nodes.last_tag.take(self.index), "right") - self.index - 1
            found = Elements(nodes, *_owned(self.index + 1, counts))
        else:
            found = self._children
        found = found[found.named(*step.names)] if step.names else Elements(nodes, found.index, found.owners)
        for test in step.tests:
            found = found[found._pass(test)]
        return found

    def _pass(self, test: Test | int) -> np.ndarray:
        if isinstance(test, int):
            return np.roll(starts_group(self.owners), -1) if test == LAST else counted_within(self.owners) == test
        steps, attribute = parse_path(test.path)
        if not attribute and test.value is None:
            return self.has(test.path)
        found = self.find(test.path) if steps else self
        texts = found.attribute(attribute) if attribute else found.text()
        passes = flags(texts.is_valid() if test.value is None else pc.equal(texts, test.value))
        if steps:
            passes = np.bincount(found.owners[passes], minlength=len(self)) > 0
        return passes != test.negated

    @cached_property
    def _names(self) -> Index:
        return self.nodes.name.take(self.index)

    @cached_property
    def _children(self) -> "Elements":
        elements, starts, counts = self.nodes.children
        places, owners = _owned(starts.take(self.index), counts.take(self.index))
        return Elements(self.nodes, elements.take(places), owners)

    @cached_property
    def _attributes(self) -> tuple[Index, Index]:
        starts, ends = self.nodes.attribute_bounds.take(self.index), self.nodes.attribute_bounds[1:].take(self.index)
        return _owned(starts, ends - starts)

    def _among(self, names: tuple[str, ...]) -> np.ndarray:
        found = np.zeros(len(self.nodes.names), bool)
        found[[code for name in names for code in self.nodes.codes.get(name, ())]] = True
        return found


def _owned(starts: Index, counts: Index) -> tuple[Index, Index]:
    """The places in some ranges, and the number of each one's range."""
    return ranges(starts, counts), np.repeat(np.arange(len(counts)), counts)


def joined(owners: Index, texts: pa.Array, length: int, separator: str) -> pa.Array:
    """For each of `length` owners its texts joined, or NULL if it has none."""
    offsets = owners.searchsorted(np.arange(length + 1)).astype(np.int32)
    lists = pa.ListArray.from_arrays(arrow(offsets), texts, mask=arrow(offsets[1:] == offsets[:-1]))
    return pc.binary_join(lists, separator)


def _json(texts: list[str]) -> pa.Array:
    return pa.array(list(map(json.JSONEncoder(ensure_ascii=False).encode, texts)), pa.string())
