"""The mapper of flattened XML: takes the shape of a block, for all its paths at once."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.values import read_dates
from mr.flatten.block import packed
from mr.flatten.content import Content
from mr.flatten.paths import Paths, is_attribute
from mr.flatten.shape import Facts, Shape, check_size, noted
from mr.model.arrays import Index, arrow, flags, offsets_of, picked, ranges, starts_group
from mr.model.batch import NODES, ORDER, SHAPE, Batch
from mr.model.tables import Kind
from mr.xmlscan.elements import Elements
from mr.xmlscan.nodes import RECORD_DEPTH

# Exactly the texts that come back unchanged from a column of the kind, and their greatest length.
_SURVIVORS = {
    Kind.BIGINT: (r"^(0|-?[1-9][0-9]{0,17})$", 19),
    Kind.DOUBLE: (r"^(0\.0|-?[1-9][0-9]*\.(0|[0-9]*[1-9])|-?0\.0{0,3}([1-9]|[1-9][0-9]*[1-9]))$", 16),
    Kind.DATE: (r"^[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}$", 10),
}
_EXAMPLE = 60


def map_block(records: Elements, orders: Index) -> Batch:
    """A block's shape, and the block itself, from which the reducer will cut the rows."""
    content = Content(records.nodes)
    outline = Paths(content)
    check_size(outline.paths)
    census = _Census(content, outline)
    note = {"paths": {path: list(vars(facts).values()) for path, facts in census.shape(orders).items()}}
    block = packed(records.nodes, outline.paths, census.groups)
    return {SHAPE: noted(note, orders), NODES: block.append_column(ORDER, arrow(orders[:1]))}


class _Census:
    """Its arrays have a place for each of the groups' members: the elements path by path, then the attributes.

    For `<r k="1"><a>x</a><a/></r>` the members are r, a, a and k; `path` is [0, 1, 1, 2] and `has_value` [0, 1, 0, 1].
    """

    def __init__(self, content: Content, outline: Paths) -> None:
        self._content, self._nodes, self._outline = content, content.nodes, outline
        self.groups = outline.groups()
        self._path = np.repeat(np.arange(len(outline.paths)), np.diff(self.groups.bounds))
        split = self.groups.bounds[sum(not is_attribute(path) for path in outline.paths)]
        self._elements, attributes = np.split(self.groups.members, [split])
        self._owners = self._nodes.attribute_owner.take(attributes)
        lengths = np.diff(offsets_of(self._nodes.attribute_value)).take(attributes)
        self._has_value = np.concatenate((content.has_value.take(self._elements), lengths > 0))

    def shape(self, orders: Index) -> Shape:
        outline, shape = self._outline, {}
        values = _values(self._path, self._has_value, self._read)
        for number, (first, (count, parents, filled)) in enumerate(
            zip(self._firsts(orders), self._counts(), strict=True)
        ):
            prose = number in outline.prose
            kind, example = (Kind.TEXT.value, self._opening(number)) if prose else values.get(number, (None, None))
            facts = Facts(first, outline.written[number], count, parents, filled, kind, example, prose)
            shape[outline.paths[number]] = facts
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
        tallies = (path, path[is_first], path[is_filled][starts_group(is_first.cumsum()[is_filled])])
        numbers = np.arange(len(self._outline.paths) + 1)
        return np.column_stack([np.diff(tally.searchsorted(numbers)) for tally in tallies]).tolist()

    def _read(self, places: Index) -> pa.Array:
        elements, attributes = np.split(self.groups.members.take(places), [places.searchsorted(len(self._elements))])
        return pa.concat_arrays([self._content.leaf_texts(elements), picked(self._nodes.attribute_value, attributes)])

    def _opening(self, number: int) -> str:
        found = self.groups.at(number)
        first = Elements(self._nodes, found[self._content.is_prose.take(found)][:1])
        return first.raw_text()[0].as_py().strip()[:_EXAMPLE]


def _values(path: Index, has_value: np.ndarray, read: Callable[[Index], pa.Array]) -> dict[int, tuple[str, str]]:
    """For each path that has values, the kind that they fit and the first. If that is a text, no other is read."""
    places = np.flatnonzero(has_value)
    path = path.take(places)
    firsts = np.flatnonzero(starts_group(path))
    examples = read(places.take(firsts))
    kinds = np.full(len(firsts), Kind.TEXT.value, object)
    for kind in _SURVIVORS:
        if len(likely := np.flatnonzero(_survive(examples, kind))):
            sizes = np.diff(firsts, append=len(path)).take(likely)
            fits = _survive(read(places.take(ranges(firsts.take(likely), sizes))), kind)
            kinds[likely[np.logical_and.reduceat(fits, sizes.cumsum() - sizes)]] = kind.value
    examples = pc.utf8_slice_codeunits(examples, 0, _EXAMPLE).to_pylist()
    return dict(zip(path.take(firsts).tolist(), zip(kinds.tolist(), examples, strict=True), strict=True))


def _survive(texts: pa.Array, kind: Kind) -> np.ndarray:
    pattern, longest = _SURVIVORS[kind]
    fits = flags(pc.match_substring_regex(texts, pattern)) & (np.diff(offsets_of(texts)) <= longest)
    if kind == Kind.DATE and fits.any():
        fits[fits] = flags(read_dates(texts.filter(arrow(fits))).is_valid())
    return fits
