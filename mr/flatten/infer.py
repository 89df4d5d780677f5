"""The mapper of flattened XML: takes the shape of a block, for all its paths at once."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.flatten.block import Block
from mr.flatten.content import Content
from mr.flatten.forms import MAY_HAVE_FORM, SMALL_INTEGER, SMALL_INTEGER_FORMS, forms_of
from mr.flatten.paths import Paths, is_attribute
from mr.flatten.shape import EXAMPLE, Facts, Shape, by_input, check_size, note_of, noted
from mr.model.arrays import Index, arrow, flags, offsets_of, picked, ranges, starts_group
from mr.model.batch import NODES, ORDER, SHAPE, Batch
from mr.xmlscan.elements import Elements
from mr.xmlscan.nodes import RECORD_DEPTH, Nodes


def map_block(records: Elements, orders: Index, root: str = "") -> Batch:
    """A block's shape, and the block itself, from which the reducer will cut the rows. See `Paths` for `root`."""
    content = Content(_with_parents_attributes(records.nodes))
    numbered = Paths(content, root=root)
    check_size(numbered.paths)
    statistics = _Statistics(content, numbered)
    block, shape = Block(content, numbered.paths, statistics.groups, orders), statistics.shape(orders)
    inputs = {path: by_input(block.orders(path)) for path in shape if "/" not in path}
    note = note_of(shape | block.named_fields(shape)) | {"inputs": inputs}
    return {SHAPE: noted(note, orders), NODES: block.packed().append_column(ORDER, arrow(orders[:1]))}


def _with_parents_attributes(nodes: Nodes) -> Nodes:
    """Where the layout `inherits`, each record gets the attributes of the element around it, as `parent.NAME`."""
    if not (in_runs := nodes.depth.take(nodes.attribute_owner) < RECORD_DEPTH).any():
        return nodes
    is_own = np.array([not name.startswith(("xmlns", "xml:space")) for name in nodes.names])
    if not len(rows := np.flatnonzero(in_runs & is_own.take(nodes.attribute_name))):
        return nodes
    runs = nodes.parent.take(nodes.records)
    starts, ends = (nodes.attribute_owner.take(rows).searchsorted(runs, side) for side in ("left", "right"))
    copied = rows.take(ranges(starts, ends - starts))
    owners = np.concatenate((nodes.attribute_owner, np.repeat(nodes.records, ends - starts)))
    order = owners.argsort(kind="stable")
    codes = np.concatenate((nodes.attribute_name, nodes.attribute_name.take(copied) + len(nodes.names)))
    return replace(
        nodes,
        names=[*nodes.names, *(f"parent.{name.replace(':', '.')}" for name in nodes.names)],
        attribute_owner=owners.take(order),
        attribute_name=codes.take(order),
        attribute_value=picked(nodes.attribute_value, np.append(np.arange(len(in_runs)), copied).take(order)),
    )


class _Statistics:
    """Its arrays have a place for each of the groups' members: the elements path by path, then the attributes.

    For `<r k="1"><a>x</a><a/></r>` the members are r, a, a and k; `path` is [0, 1, 1, 2] and `has_value` [0, 1, 0, 1].
    """

    def __init__(self, content: Content, numbered: Paths) -> None:
        self._content, self._nodes, self._numbered = content, content.nodes, numbered
        self.groups = numbered.groups()
        self._path = np.repeat(np.arange(len(numbered.paths)), np.diff(self.groups.bounds))
        split = self.groups.bounds[sum(not is_attribute(path) for path in numbered.paths)]
        self._elements, attributes = np.split(self.groups.members, [split])
        self._owners = self._nodes.attribute_owner.take(attributes)
        lengths = np.diff(offsets_of(self._nodes.attribute_value)).take(attributes)
        self._has_value = np.concatenate((content.has_value.take(self._elements), lengths > 0))

    def shape(self, orders: Index) -> Shape:
        numbered, shape = self._numbered, {}
        values = _values(self._path, self._has_value, self._read)
        for number, (first, (count, parents, filled)) in enumerate(
            zip(self._firsts(orders), self._counts(), strict=True)
        ):
            prose = number in numbered.prose
            forms, example = ([], self._opening(number)) if prose else values.get(number, (None, None))
            facts = Facts(first, numbered.written[number], count, parents, forms, prose, filled, example)
            shape[numbered.paths[number]] = facts
        return shape

    def _firsts(self, orders: Index) -> list[list[int]]:
        nodes, starts = self._nodes, self.groups.bounds[:-1]
        element = np.concatenate((self._elements, self._owners)).take(starts)
        record = nodes.records.searchsorted(element, "right") - 1
        rank = self.groups.members.take(starts) - nodes.attribute_owner.searchsorted(element) + 1
        rank *= starts >= len(self._elements)
        return np.column_stack((orders.take(record), element - nodes.records.take(record), rank)).tolist()

    def _counts(self) -> list[list[int]]:
        """`count`, `parents` and `filled`. A record counts as its own parent."""
        nodes, elements, path = self._nodes, self._elements, self._path
        parents = np.where(nodes.depth.take(elements) == RECORD_DEPTH, elements, nodes.parent.take(elements))
        is_first = starts_group(np.concatenate((parents, self._owners))) | starts_group(path)
        has_parts = self._content.has_children.copy()
        has_parts[self._owners] = True
        is_filled = self._has_value.copy()
        is_filled[: len(elements)] |= has_parts.take(elements)
        counted = (path, path[is_first], path[is_filled][starts_group(is_first.cumsum()[is_filled])])
        numbers = np.arange(len(self._numbered.paths) + 1)
        return np.column_stack([np.diff(paths.searchsorted(numbers)) for paths in counted]).tolist()

    def _read(self, places: Index) -> pa.Array:
        elements, attributes = np.split(self.groups.members.take(places), [places.searchsorted(len(self._elements))])
        return pa.concat_arrays([self._content.leaf_texts(elements), picked(self._nodes.attribute_value, attributes)])

    def _opening(self, number: int) -> str:
        found = self.groups.at(number)
        first = Elements(self._nodes, found[self._content.is_prose.take(found)][:1])
        return first.raw_text()[0].as_py().strip()[:EXAMPLE]


def _values(path: Index, has_value: np.ndarray, read: Callable[[Index], pa.Array]) -> dict[int, tuple[list[str], str]]:
    """For each path that has values, their forms and the first of them. If that is a text, no other is read."""
    places = np.flatnonzero(has_value)
    path = path.take(places)
    firsts = np.flatnonzero(starts_group(path))
    examples = read(places.take(firsts))
    forms: list[list[str]] = [[]] * len(firsts)
    if len(likely := np.flatnonzero(flags(pc.match_substring_regex(examples, MAY_HAVE_FORM)))):
        sizes = np.diff(firsts, append=len(path)).take(likely)
        texts, starts = read(places.take(ranges(firsts.take(likely), sizes))), sizes.cumsum() - sizes
        are_small = np.logical_and.reduceat(flags(pc.match_substring_regex(texts, SMALL_INTEGER)), starts)
        for number, start, size, is_small in zip(likely, starts, sizes, are_small, strict=True):
            forms[number] = SMALL_INTEGER_FORMS if is_small else forms_of(texts.slice(start, size))
    examples = pc.utf8_slice_codeunits(examples, 0, EXAMPLE).to_pylist()
    return dict(zip(path.take(firsts).tolist(), zip(forms, examples, strict=True), strict=True))
