"""The node table: a block of records as arrays, with no Python object for any element.

For `<a k="1">x<b>y</b></a>` the tags are numbered 0 to 3, and `pieces` cuts the bytes at each of them:

    pieces    <a k="1">  x  <b>  y  </b>  (empty)  </a>  (empty)       tag t is piece 2t, the text after it 2t + 1
    elements  a: first_tag 0, last_tag 3, parent -1      b: first_tag 1, last_tag 2, parent 0

Element 0 is the block's own root, its children stand for the runs, and their children are the records.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa

from mr.model.arrays import Index, arrow, bytes_of, cut, spans, starts_group
from mr.xmlscan.entities import MAX_DEPTH, TOO_DEEP, Doctype, Malformed
from mr.xmlscan.layout import Run, local
from mr.xmlscan.normalise import Expanded, NotNormalised, check, expanded, rewritten, without_comments, wrapped

RECORD_DEPTH = 2


@dataclass
class Nodes:
    pieces: pa.Array
    names: list[str]  # of elements and attributes, as written; `name` and `attribute_name` point into it
    # A place in each of these for every element, in document order:
    name: Index
    depth: Index
    parent: Index
    first_tag: Index
    last_tag: Index  # the same as the first for `<empty/>`
    # and in each of these for every attribute:
    attribute_owner: Index
    attribute_name: Index
    attribute_value: pa.Array

    @cached_property
    def records(self) -> Index:
        return np.flatnonzero(self.depth == RECORD_DEPTH)

    @cached_property
    def children(self) -> tuple[Index, Index, Index]:
        """The elements with siblings together; and for each element, where its children start there and how many."""
        by_depth = self.depth.argsort(kind="stable")
        firsts = np.flatnonzero(starts_group(parents := self.parent.take(by_depth)))[1:]
        starts, counts = np.zeros((2, len(by_depth)), np.int32)
        starts[parents.take(firsts)], counts[parents.take(firsts)] = firsts, np.diff(firsts, append=len(by_depth))
        return by_depth, starts, counts

    @cached_property
    def attribute_bounds(self) -> Index:
        """Where each element's attributes start, and where the last one's end."""
        return np.bincount(self.attribute_owner + 1, minlength=len(self.name) + 1).cumsum()

    @cached_property
    def codes(self) -> dict[str, list[int]]:
        """The places in `names` of each name, as written or local."""
        codes = defaultdict(list)
        for code, name in enumerate(self.names):
            for spelling in {name} if name.startswith("xmlns:") else {name, local(name)}:
                codes[spelling].append(code)
        return dict(codes)

    def records_by_run(self) -> Index:
        return np.diff(self.records.searchsorted(np.flatnonzero(self.depth == 1)), append=len(self.records))

    def text_between_records(self) -> bool:
        tags = np.concatenate((self.first_tag[self.depth == 1], self.last_tag[self.records]))
        return bool(bytes_of(self.pieces.take(arrow(2 * tags + 1))).max(initial=0) > ord(" "))


def parse_runs(runs: Sequence[Run]) -> Nodes:
    """The node table of runs that share a DOCTYPE. Raises Malformed."""
    try:
        return _index(expanded(wrapped(runs), runs[0].context.doctype), checked=False)
    except NotNormalised:
        return _index(expanded(rewritten(runs), Doctype()), checked=True)


def _index(xml: Expanded, checked: bool) -> Nodes:
    data = xml.data
    marks = np.flatnonzero((data | 2) == ord(">"))  # `<` and `>` differ in that one bit
    opens = data.take(marks) == ord("<")
    is_regular = len(marks) % 2 == 0 and opens[0::2].all() and not opens[1::2].any()
    starts = marks[0::2].copy() if is_regular else marks[opens]
    second = data[1:].take(starts)
    comments = starts[(second == ord("!")) | (second == ord("?"))]
    if (data.take(comments + 2) == ord("[")).any():
        raise NotNormalised
    if not checked:
        check(data)
    if len(comments):
        return _index(without_comments(xml, comments), checked=True)
    if not is_regular:
        marks = marks[opens | np.roll(opens, 1)]  # a `>` that follows no `<` is text
    ends = marks[1::2].copy()

    closes = second == ord("/")
    first_tag = np.flatnonzero(~closes)
    heads = starts.take(first_tag) + 1  # each begin tag from its name to its `>`, or to its first value
    tails = ends.take(first_tag)
    empty = data.take(tails - 1) == ord("/")
    depth, parent, last_tag = _tree(first_tag, empty)

    # The quotes inside begin tags, which come in pairs, bound the attributes' values.
    quotes = np.flatnonzero(data == ord('"'))
    owners = heads.searchsorted(quotes) - 1
    inside = quotes < tails.take(owners)
    if not inside.all():
        quotes, owners = quotes[inside], owners[inside]
    if len(quotes) % 2 or (owners[0::2] != owners[1::2]).any():
        raise NotNormalised
    owners, opening, closing = owners[0::2], quotes[0::2], quotes[1::2]
    # Entities were replaced before libxml2 saw them, so it could not refuse one that stood in a tag's markup.
    in_values = marks.searchsorted(xml.places) % 2 == 1
    if (quotes.searchsorted(xml.places[in_values]) % 2 == 0).any():
        raise NotNormalised

    # Only the few distinct spellings of `name`, `name first=` and ` next=` are looked at in Python.
    leads = starts_group(owners)
    is_last = np.roll(leads, -1)
    rests = _distinct(data, closing + 1, np.where(is_last, tails.take(owners), np.roll(opening, -1)))
    tails[owners[leads]] = opening[leads]
    fronts = _distinct(data, heads, tails)
    names: dict[str, int] = {}
    name, first_attribute = _codes(fronts, names)
    _, next_attribute = _codes(rests, names)
    attribute_name = np.where(leads, first_attribute.take(fronts[0].take(owners)), np.roll(next_attribute[rests[0]], 1))

    attribute_value = spans(data, opening + 1, closing)
    if bytes_of(attribute_value).min(initial=32) < 32:  # a parser turns tabs and line ends in a value into spaces
        raise NotNormalised
    if (masked := xml.specials > 0).any():
        data[xml.places[masked]] = xml.specials[masked]
        if (masked & in_values).any():
            attribute_value = spans(data, opening + 1, closing)

    bounds = np.empty(len(marks) + 1, np.int32)
    bounds[:-1:2], bounds[1::2], bounds[-1] = starts, ends + 1, len(data)
    return Nodes(
        cut(data, bounds),
        list(names),
        name.take(fronts[0]),
        depth,
        parent,
        first_tag,
        last_tag,
        owners,
        attribute_name,
        attribute_value,
    )


def _tree(first_tag: Index, empty: np.ndarray) -> tuple[Index, Index, Index]:
    """Each element's depth, parent and last tag.

    Element i has i begin tags before it, so the rest of the tags before it are end tags, which gives its depth.
    Sorted by depth, siblings stand together behind a first child, whose parent is the element just before it, and
    elements with children stand in the order of their end tags.
    """
    places = np.arange(len(first_tag))
    depth = 2 * places - first_tag
    if empty.any():
        depth[1:] -= np.cumsum(empty[:-1])
    if depth.max() > MAX_DEPTH + RECORD_DEPTH:
        raise Malformed(TOO_DEEP)
    depth = depth.astype(np.uint8)
    by_depth = depth.argsort(kind="stable")
    is_first = np.append(True, depth[1:] > depth[:-1])
    firsts = np.flatnonzero(is_first.take(by_depth))
    parent = np.empty_like(places)
    counts = np.diff(firsts, append=len(places))
    parent[by_depth] = np.repeat(by_depth.take(firsts) - 1, counts)

    last_tag = first_tag + ~empty
    branches, last_children = by_depth.take(firsts[1:]) - 1, by_depth.take(firsts[1:] + counts[1:] - 1)
    levels = np.flatnonzero(starts_group(depth.take(branches)))
    for start, end in zip(levels[::-1], np.append(levels[1:], len(branches))[::-1], strict=True):
        last_tag[branches[start:end]] = last_tag.take(last_children[start:end]) + 1
    return depth, parent, last_tag


def _distinct(data: np.ndarray, starts: Index, ends: Index) -> tuple[Index, list[bytes]]:
    """Spans of bytes as numbers in a list of the distinct ones."""
    coded = spans(data, starts, ends).view(pa.binary()).dictionary_encode()
    return coded.indices.to_numpy(), coded.dictionary.to_pylist()


def _codes(distinct: tuple[Index, list[bytes]], names: dict[str, int]) -> tuple[Index, Index]:
    """For each distinct span, the numbers in `names` of the element and the attribute that it names."""
    pairs = [[names.setdefault(name, len(names)) for name in _names_in(span)] for span in distinct[1]]
    codes = np.array(pairs, np.int32).reshape(-1, 2)
    return codes[:, 0], codes[:, 1]


@lru_cache(maxsize=10_000)
def _names_in(span: bytes) -> tuple[str, str]:
    found = re.fullmatch(rb"([^\s=/']*)(?:\s+([^\s=/']+)\s*=)?\s*/?", span)
    if found is None:  # an attribute in single quotes
        raise NotNormalised
    return found[1].decode(), (found[2] or b"").decode()
