"""Finds, from the start of some files, which elements are their records.

From the root it follows the largest child down to the first list. The items of that list are the records if what
lies around them looks like a header. If it might be data, the whole document is the record, which loses nothing.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from lxml import etree

from mr.xmlscan.layout import Layout, local

Element: TypeAlias = etree._Element

_GLANCE, _LOOK = 512 << 10, 8 << 20  # bytes. A document longer than the second is never taken for one record
# Envelopes that can hold a single record, or more header than records.
_ENVELOPES = {"OAI-PMH": "*/{*}record", "rss": "*/{*}item", "feed": "{*}entry", "mediawiki": "{*}page"}
_HEADER = re.compile(r"(?i)head(er)?$|^meta$|info$")
_MAX_HEADERS, _MAX_HEADER_PARTS = 3, 16  # kinds of element beside a short list, and in those
_LONG_LIST, _BULK = 20, 0.9  # so many items with such a share of a document are its records, whatever the header
_DUMP = 1000  # and so many, even where each file has a header of its own
_PROLOGS = re.compile(r"<\?xml\s[^<>]*+>|<!DOCTYPE[^\[<>]*+(?:\[.*?(?:\]\s*>|\Z)|>)|\ufeff", re.DOTALL)


def detect_records(files: Sequence[Callable[[int], tuple[str, bool]]], familiar: Collection[str] = ()) -> Layout:
    """The layout of files that have one root tag. Each gives its first so many bytes, and if that is all of it.

    A `familiar` name, one that the database has as a record, wins wherever the choice is open.
    """
    roots, is_cut = _sample(files, _GLANCE)
    for root in roots:
        if (path := _ENVELOPES.get(_name(root))) and root.find(path) is not None:
            return Layout(frozenset([path.rpartition("}")[2]]))
    levels = list(_levels(roots))
    if is_cut and not (levels and levels[0].is_plain):  # the list may be part of a long record, or one of several
        roots, is_cut = _sample(files[:2], _LOOK)
        levels = list(_levels(roots))
    names = frozenset(map(_name, roots))
    if len(names) == 1 and not names & {*familiar} and (level := _of_records(levels, is_cut, familiar)):
        return level.layout
    has_content = any(len(root) or _attributes(root) or _has_text(root) for root in roots)
    return Layout(names if has_content else frozenset(), parent="")


def likely_records(text: str) -> list[str]:
    """The names of the elements that have parts and stand side by side most often, the outermost first."""
    level = roots = _documents(text)
    names: list[str] = []
    while level and len(names) < 5:
        counts = Counter(_name(element) for element in level if _has_parts(element))
        names += [name for name, count in counts.most_common(3) if count > 1 and name not in names]
        level = [child for element in level for child in element]
    return names[:5] or [*dict.fromkeys(_name(e) for root in roots[:1] for e in root.iter() if _has_parts(e))][:5]


@dataclass
class _Level:
    """The children of some elements, one of each document."""

    parents: list[Element]
    kinds: dict[str, list[Element]]  # the children by name
    passed: list[Element]  # the elements that stand beside the parents, and beside their ancestors

    @cached_property
    def main(self) -> str:
        if len(self.kinds) == 1:
            return next(iter(self.kinds))
        return max(self.kinds, key=lambda n: (self._repeats(n) or not _HEADER.search(n), _weight(self.kinds[n])))

    @property
    def items(self) -> list[Element]:
        return self.kinds[self.main]

    @cached_property
    def strangers(self) -> list[str]:
        """The children that come once and are unlike the main ones."""
        others = (name for name in self.kinds if name != self.main and not self._repeats(name))
        return [name for name in others if not _resemble(self.kinds[name], self.items)]

    @cached_property
    def beside(self) -> list[Element]:
        """All that is no part of a list."""
        strangers = (element for name in self.strangers for element in self.kinds[name])
        return [*(element for element in self.passed if not _item_name(element)), *strangers]

    @property
    def is_list(self) -> bool:
        """A short excerpt may have each of several kinds of record once."""
        others = (elements for name, elements in self.kinds.items() if name != self.main)
        is_excerpt = len(self.parents) == 1 < len(self.kinds) and all(_resemble(some, self.items) for some in others)
        return is_excerpt or self._repeats(self.main)

    @property
    def is_named_list(self) -> bool:
        """As in `<labels><label>`."""
        return _is_plural(_name(self.parents[0]), self.main)

    @property
    def is_plain(self) -> bool:
        """Whether these are the root's children and the records, whatever may follow."""
        return self.is_list and (self.is_named_list or not (self.beside or _attributes(self.parents[0])))

    @property
    def layout(self) -> Layout:
        """Any child but a sure header is a record, since it may be the first of its kind. So are other lists' items."""
        before = [name for name in list(self.kinds)[: list(self.kinds).index(self.main)] if name in self.strangers]
        headers = {name for name in before if _HEADER.search(name) or not any(map(_has_parts, self.kinds[name]))}
        passed = Counter(_name(element) for element in self.passed if len(element))
        others = {*filter(None, map(_item_name, self.passed)), *(n for n in passed if passed[n] > len(self.parents))}
        tags = {*self.kinds, *others} - headers
        return Layout(frozenset(tags), _name(self.parents[0]), frozenset(headers))

    @property
    def varies(self) -> bool:
        """Whether several documents differ in what lies outside the items, which is then their own data."""
        seen = Counter[object]((e.tag, *_attributes(e)) for p in self.parents for e in _lineage(p))
        seen.update(etree.tostring(element, with_tail=False) for element in self.beside)
        return any(count < len(self.parents) for count in seen.values())

    @property
    def fields(self) -> int:
        """How many single values lie around the items in one document. The root's attributes do not count."""
        wrappers = _lineage(self.parents[0])[:-1]
        return len({e.tag for e in self.beside if not len(e)}) + sum(len(_attributes(e)) for e in wrappers)

    def _repeats(self, name: str) -> bool:
        return len(self.kinds[name]) > len({element.getparent() for element in self.kinds[name]})


def _levels(roots: list[Element]) -> Iterator[_Level]:
    """From the roots' children down to the first list, prose or text."""
    parents, passed = roots, list[Element]()
    while any(map(len, parents)) and not any(len(parent) and _has_text(parent) for parent in parents):
        level = _Level(parents, {}, passed)
        for child in (child for parent in parents for child in parent):
            level.kinds.setdefault(_name(child), []).append(child)
        yield level
        if level.is_list:
            return
        parents = level.items
        passed = [*passed, *(e for name, elements in level.kinds.items() if name != level.main for e in elements)]


def _of_records(levels: list[_Level], is_cut: bool, familiar: Collection[str]) -> _Level | None:
    for level in levels:
        if level.main in familiar:
            return level
    if not levels:
        return None
    top, last = levels[0], levels[-1]
    if top.is_named_list and (top.is_list or not is_cut):
        return top
    if last.is_list and (is_cut or _has_only_a_header(last)):
        return last
    # A file with one record, in wrappers that hold nothing else.
    bare = (level for level in levels if not (level.passed or level.beside or level.fields or level.varies))
    return next((level for level in reversed([*bare]) if not level.is_list and _has_parts(level.items[0])), None)


def _has_only_a_header(level: _Level) -> bool:
    items, documents = level.items, len(level.parents)
    are_values = any(_has_text(item) and (len(item) or documents > 1 or not item.attrib) for item in items)
    is_bulk = not are_values and _weight(level.beside) <= (1 - _BULK) * _weight(items)
    if is_bulk and len(items) >= _DUMP * documents:
        return True
    if level.varies or (are_values and documents > 1):
        return False
    if not level.beside and not level.fields:
        return True
    if are_values:  # such as paragraphs under a title
        return False
    if is_bulk and len(items) >= _LONG_LIST * documents:
        return True
    return (
        len({element.tag for element in level.beside}) <= _MAX_HEADERS
        and len({part.tag for element in level.beside for part in element.iter()}) <= _MAX_HEADER_PARTS
        and len(items) > documents * level.fields * len(_lineage(level.parents[0]))  # deep down, fields are a record's
    )


def _sample(files: Sequence[Callable[[int], tuple[str, bool]]], size: int) -> tuple[list[Element], bool]:
    """The root elements at the start of some files, and whether one of them goes on."""
    roots, is_cut = [], False
    for text, is_all in (file(size) for file in files):
        found = _documents(text)
        roots += found if is_all else found[:-1] or found
        is_cut |= not is_all and len(found) < 2
    return roots, is_cut


def _documents(text: str) -> list[Element]:
    """The root elements in a text that may be cut off or hold many documents."""
    parser = etree.XMLParser(recover=True, huge_tree=True, remove_comments=True, remove_pis=True)
    text = _PROLOGS.sub("", text).replace("&", "&amp;")  # entities do not matter here
    top = etree.fromstring(f"<top>{text}</top>".encode(), parser)
    return [] if top is None else list(top)


def _item_name(element: Element) -> str | None:
    """The name of an element's children, if it is nothing but a list of them."""
    names = set(map(_name, element))
    if len(names) != 1 or _attributes(element) or not all(map(len, element)):
        return None
    return name if _is_plural(_name(element), name := names.pop()) or len(element) > 1 else None


def _is_plural(name: str, of: str) -> bool:
    name, of = (re.sub("[-_.]", "", text).lower() for text in (name, of))
    return name in (f"{of}s", f"{of}es", f"{of[:-1]}ies", f"{of}set", f"{of}list")


def _resemble(some: list[Element], others: list[Element]) -> bool:
    mine, theirs = ({str(p) for e in group[:20] for p in (*e.attrib, *map(_name, e))} for group in (some, others))
    return 2 * len(mine & theirs) >= max(len(mine), 3)


def _lineage(element: Element) -> list[Element]:
    """An element and its ancestors, up to its document's root."""
    return [element, *element.iterancestors()][:-1]


def _attributes(element: Element) -> list[tuple]:
    return [(name, value) for name, value in element.items() if "XMLSchema-instance" not in str(name)]


def _has_parts(element: Element) -> bool:
    return bool(len(element) or element.attrib)


def _has_text(element: Element) -> bool:
    return any(text and text.strip() for text in (element.text, *(child.tail for child in element)))


def _weight(elements: Sequence[Element]) -> int:
    return sum(len(etree.tostring(element)) for element in elements)


def _name(element: Element) -> str:
    return local(str(element.tag).rpartition("}")[2])
