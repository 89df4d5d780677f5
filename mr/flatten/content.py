"""The texts of a node table as flattening sees them, and the attributes that reach down from an element."""

from bisect import bisect_left
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.model.arrays import Index, arrow, bytes_of, flags, offsets_of, picked
from mr.xmlscan.nodes import Nodes

_SPACE = ord(" ")


class Content:
    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes

    @cached_property
    def levels(self) -> list[Index]:
        """The elements of each depth."""
        return np.split(self.nodes.depth.argsort(kind="stable"), np.bincount(self.nodes.depth).cumsum()[:-1])

    @cached_property
    def declares_namespace(self) -> np.ndarray:
        """For each attribute."""
        return (self._declared_prefix >= 0).take(self.nodes.attribute_name)

    @cached_property
    def prefixes(self) -> list[str]:
        """Those that names have, the empty one first."""
        return sorted({"", *(name.rpartition(":")[0] for name in self.nodes.names)})

    @cached_property
    def prefix(self) -> Index:
        """For each name, the place of its prefix in `prefixes`."""
        return np.array([bisect_left(self.prefixes, name.rpartition(":")[0]) for name in self.nodes.names])

    def declarations(self, prefixes: Index, elements: Index) -> Index:
        """The attribute that declares each of some prefixes at an element, or -1.

        All climb at once, from one element with declarations to the next, since some writers number thousands.
        """
        nodes, base = self.nodes, len(self.prefixes) + 1
        found, rows = np.full(len(elements), -1), np.flatnonzero(self.declares_namespace)
        keys = nodes.attribute_owner.take(rows).astype(np.int64) * base
        keys += self._declared_prefix.take(nodes.attribute_name.take(rows))
        order = keys.argsort()
        waiting = np.arange(len(elements))
        while len(rows) and len(waiting):
            scopes = self._scopes.take(elements)
            wanted = scopes * base + prefixes.take(waiting)
            places = order.take(keys.searchsorted(wanted, sorter=order), mode="clip")
            is_there = keys.take(places) == wanted
            found[waiting[is_there]] = rows.take(places[is_there])
            climbs = ~is_there & (scopes > 0)
            waiting, elements = waiting[climbs], nodes.parent.take(scopes[climbs])
        return found

    @cached_property
    def _declared_prefix(self) -> Index:
        """For each name, the place in `prefixes` of what it declares: past their end if no name has that, else -1."""
        places = {prefix: place for place, prefix in enumerate(self.prefixes)}
        parts = (name.partition(":") for name in self.nodes.names)
        return np.array([places.get(prefix, len(places)) if start == "xmlns" else -1 for start, _, prefix in parts])

    @cached_property
    def _scopes(self) -> Index:
        """For each element, the nearest with a namespace declaration among itself and its ancestors, or -1."""
        owners = self.nodes.attribute_owner[self.declares_namespace]
        return self._inherited(owners, owners)

    def _inherited(self, elements: Index, values: Index) -> Index:
        """For each element, the value that is given for it or for its nearest ancestor, or -1."""
        found = np.full(len(self.nodes.name), -1)
        found[elements] = values
        for level in self.levels[1:]:
            own = found.take(level)
            found[level] = np.where(own >= 0, own, found.take(self.nodes.parent.take(level)))
        return found

    def texts_after(self, tags: Index, wanted: np.ndarray) -> pa.Array:
        """The text after each tag, or an empty one where it is not wanted."""
        return picked(self.nodes.pieces, wanted * 2 * tags + 1)  # piece 1 is always empty

    def trimmed(self, elements: Index, texts: pa.Array) -> pa.Array:
        """The texts of some elements without white space at their ends, unless `xml:space` preserves it."""
        data, offsets = bytes_of(texts), offsets_of(texts)
        if not len(data):
            return texts
        ends = np.minimum(data.take(offsets[:-1], mode="clip"), data.take(offsets[1:] - 1, mode="clip"))
        if ends.min() > _SPACE:
            return texts
        bare = pc.ascii_trim_whitespace(texts)
        return bare if self._preserved is None else pc.if_else(arrow(self._preserved.take(elements)), texts, bare)

    def leaf_texts(self, elements: Index) -> pa.Array:
        """The trimmed text of each; an empty one for an element that has children."""
        first = self.nodes.first_tag.take(elements)
        return self.trimmed(elements, self.texts_after(first, self.nodes.last_tag.take(elements) == first + 1))

    @cached_property
    def worded(self) -> np.ndarray:
        """For each tag, whether more than white space follows it. The first byte mostly tells."""
        offsets = offsets_of(self.nodes.pieces)
        starts, lengths = offsets[1::2], offsets[2::2] - offsets[1::2]
        worded = (bytes_of(self.nodes.pieces).take(starts, mode="clip") > _SPACE) & (lengths > 0)
        doubtful = np.flatnonzero(~worded & (lengths > 1))
        bare = pc.ascii_ltrim_whitespace(picked(self.nodes.pieces, 2 * doubtful + 1))
        worded[doubtful] = np.diff(offsets_of(bare)) > 0
        return worded

    @cached_property
    def has_children(self) -> np.ndarray:
        return self.nodes.last_tag > self.nodes.first_tag + 1

    @cached_property
    def has_value(self) -> np.ndarray:
        """For each element, whether its `leaf_texts` has anything."""
        first = self.nodes.first_tag
        worded = self.worded.take(first)
        if self._preserved is not None:
            worded |= self._preserved & (np.diff(offsets_of(self.nodes.pieces))[1::2].take(first) > 0)
        return worded & (self.nodes.last_tag == first + 1)

    @cached_property
    def is_prose(self) -> np.ndarray:
        """For each element, whether it has text before, between or after its children."""
        nodes = self.nodes
        prose = self.has_children & self.worded.take(nodes.first_tag)
        prose[nodes.parent[self.worded.take(nodes.last_tag)]] = True
        return prose

    @cached_property
    def _preserved(self) -> np.ndarray | None:
        nodes = self.nodes
        if "xml:space" not in nodes.names:
            return None
        rows = np.flatnonzero(nodes.attribute_name == nodes.names.index("xml:space"))
        preserves = flags(pc.equal(picked(nodes.attribute_value, rows), "preserve"))
        return self._inherited(nodes.attribute_owner.take(rows), preserves) > 0
