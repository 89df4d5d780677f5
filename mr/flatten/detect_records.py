"""Finds, from the start of some files, which elements are their records.

From the root it steps into the largest child for as long as the element around that is only a wrapper, and stops at
a list. An element that has fields of its own is a record, however long a list it holds. The rules look at names and
at kinds of children, and count items only as a last resort, so that one record, one file and a folder give one choice.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from lxml import etree

from mr.flatten.names import is_plural
from mr.xmlscan.layout import Layout, local

Element: TypeAlias = etree._Element
Sample: TypeAlias = Callable[[int], tuple[str, bool]]  # a file's first so many bytes, and whether that is all of it

_SHORT_SAMPLE, _LONG_SAMPLE = 512 << 10, 8 << 20  # bytes
_LONG_RECORD = 64 << 20  # bytes. A longer document is never taken for one record
# Formats whose envelope has fields of its own: by the root's name, the path of the records.
_ENVELOPES = {
    "OAI-PMH": "*/{*}record",
    "rss": "*/{*}item",
    "RDF": "{*}item",
    "feed": "{*}entry",
    "mediawiki": "{*}page",
    "mysqldump": "*/*/{*}row",
}
# The next four match the last word of a name.
_COLLECTION = re.compile(
    "all|archive|batch|catalog(ue)?|channel|collection|data(base|set)?|db|dump|envelope|export|extract|feed|index"
    "|inventory|library|list|message|output|reply|response|results?|root|set|table"
)
_HEADER = re.compile(
    "head(er)?|hdr|meta(data)?|info|trailer|footer|copyright|licen[cs]e|disclaimer|generat(ed|or)|exported|timestamp"
    "|version|status|count|total|found|offset|start|page|part|token|date|time|created|updated"
)
_IDENTIFIER = re.compile("id|identifier|[gu]uid|key|n|no|nr|num|number")
_RECORD = re.compile(
    "article|book|customer|entry|event|html|invoice|item|order|patent|person|product|record|row|study|user"
)
_BODY = re.compile("body|content|div|p|sec|section|text")  # parts of a text, which are no records without its head
_FEW_FIELDS, _MANY_FIELDS = 3, 8  # kinds of child beside a list
_RICH = 4  # kinds of part that make a list's items more than the lines of their parent
_FEW_ITEMS, _LONG_LIST, _DUMP, _BULK = 5, 20, 1000, 0.9  # items in a document, and their share of it
_PROLOGS = re.compile(r"<\?xml\s[^<>]*+>|<!DOCTYPE[^\[<>]*+(?:\[.*?(?:\]\s*>|\Z)|>)|\ufeff", re.DOTALL)


def detect_records(files: Sequence[Sample], familiar: Collection[str] = ()) -> Layout:
    """The layout of files that have one root tag.

    A `familiar` name, one that the database has as a record, wins wherever the choice is open.
    """
    roots, is_cut = _sample(files, _SHORT_SAMPLE)
    names = frozenset(map(_name, roots))
    for root in roots:
        if (path := _ENVELOPES.get(_name(root))) and root.find(path) is not None and not names & {*familiar}:
            return Layout(frozenset([path.rpartition("}")[2]]), inherits=_name(root) == "mysqldump")
    levels = list(_levels(roots))
    if is_cut and not (levels and levels[0].is_plain):  # the list may be part of a long record, or one of several
        roots, is_cut = _sample(files[:2], _LONG_SAMPLE)
        levels, names = list(_levels(roots)), frozenset(map(_name, roots))
    has_content = any(len(root) or _attributes(root) or _has_text(root) for root in roots)
    as_roots = Layout(names if has_content else frozenset(), parent="")
    if len(names) != 1:
        return as_roots
    best = _of_records(levels)
    if is_cut and _is_too_long(best, levels, files):
        best = levels[-1]
    chosen = None if names & {*familiar} else next((level for level in levels if level.main in familiar), best)
    layout = chosen.layout(familiar) if chosen else as_roots
    return layout if chosen is best else replace(layout, overruled=best.main if best else min(names))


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
    is_root: bool

    @cached_property
    def name(self) -> str:
        return _name(self.parents[0])

    @cached_property
    def main(self) -> str:
        """The kind of child that the parent is named after, else the largest that is no header."""
        if len(self.kinds) == 1:
            return next(iter(self.kinds))

        def rank(name: str) -> tuple:
            return is_plural(self.name, name), self._repeats(name) or not _is(_HEADER, name), _weight(self.kinds[name])

        return max(self.kinds, key=rank)

    @property
    def items(self) -> list[Element]:
        return self.kinds[self.main]

    @cached_property
    def beside(self) -> list[str]:
        """The kinds of child that are neither like the main one, nor other records, nor lists of those."""
        lists = {name for name, some in self.kinds.items() if all(map(_item_name, some))}
        has_only_lists = self.is_root and all(name in lists or _is(_HEADER, name) for name in self.kinds)
        return [
            name
            for name, some in self.kinds.items()
            if name != self.main
            and not _resemble(some, self.items)
            and not (self._repeats(name) and not any(map(_has_text, some)))
            and not (name in lists and (self.is_generic or has_only_lists))
        ]

    @cached_property
    def fields(self) -> list[str]:
        """The names of what the parents say of themselves. A root's attributes are mostly about the file."""
        attributes = {local(name.rpartition("}")[2]) for parent in self.parents for name in _attributes(parent)}
        own = [name for name in attributes if not self.is_root or _is(_IDENTIFIER, name)]
        return [name for name in (*own, *self.beside) if not _is(_HEADER, name)]

    @property
    def is_generic(self) -> bool:
        """Whether the parent's name says that it holds things, as `catalog` or `ProductFeed` do."""
        return _is(_COLLECTION, self.name) or bool(re.search("[^siu]s$", self.name))

    @property
    def is_list(self) -> bool:
        """A short excerpt may have each of several kinds of record once."""
        others = (elements for name, elements in self.kinds.items() if name != self.main)
        is_excerpt = len(self.parents) == 1 < len(self.kinds) and all(_resemble(some, self.items) for some in others)
        return is_excerpt or self._repeats(self.main)

    @property
    def is_named_list(self) -> bool:
        """As in `<labels><label>`."""
        return is_plural(self.name, self.main)

    @property
    def is_plain(self) -> bool:
        """Whether the items are the records, whatever may follow in the file."""
        return self.is_list and (self.is_named_list or not (self.beside or self.fields))

    @property
    def is_wrapper(self) -> bool:
        """Whether the parent has no more to say than a header, so that it is not a record itself."""
        if _is(_RECORD, self.name):
            return False
        if not self.is_generic or any(map(_has_text, self.items)) or not any(map(_has_parts, self.items)):
            has_other_lists = len(self.kinds) > len(self.beside) + 1 and not all(map(_item_name, self.items))
            return not self.fields and len(self.beside) <= _FEW_FIELDS and (self.is_list or not has_other_lists)
        if self.is_root and self.is_list:
            return len(self.fields) <= _MANY_FIELDS
        own = self.beside if self.is_root else self.fields
        is_smaller = self.is_list or len(self.fields) < max(len(_parts(self.items)), 1)
        return len(self.fields) <= _FEW_FIELDS and is_smaller and not any(_is(_IDENTIFIER, name) for name in own)

    @property
    def holds_records(self) -> bool:
        """Whether the items of this list are records, and not the lines or the fields of their parent."""
        count = len(self.items) / len(self.parents)
        if any(map(_has_text, self.items)):
            is_prose = any(len(item) and _has_text(item) for item in self.items)
            has_more = len(self.kinds) > len(self.beside) + 1 or any(map(_attributes, (*self.parents, *self.items)))
            return not (self.fields or is_prose or (has_more and not self.is_generic)) and self.is_wrapper
        if self.is_wrapper:
            return True
        others = [element for name in self.beside for element in self.kinds[name]]
        is_bulk = _weight(others) <= (1 - _BULK) * _weight(self.items)
        if len(self.beside) > _MANY_FIELDS:
            return False
        if is_bulk and count >= _DUMP:
            return True
        if _is(_RECORD, self.name):
            return False
        if any(_is(_IDENTIFIER, name) for name in self.fields):
            return self.is_root and len(self.fields) == 1 and len(_parts(self.items)) >= _RICH and not others
        if is_bulk and count >= _LONG_LIST:
            return True
        has_only_a_title = self.is_root and len(self.fields) < _FEW_FIELDS and len(self.kinds) == len(self.beside) + 1
        # Files that each have a title of their own over a few items are more likely records than lists.
        titles = {element.text for name in self.fields for element in self.kinds.get(name, ())}
        return has_only_a_title and (count >= _FEW_ITEMS or len(titles) <= len(self.fields))

    def layout(self, familiar: Collection[str]) -> Layout:
        """Any child but a sure header is a record, since it may be the first of its kind. So are other lists' items."""
        headers = {n for n in self.beside if _is(_HEADER, n) or any(_has_text(e) or not len(e) for e in self.kinds[n])}
        headers -= {*familiar}
        passed = Counter(_name(element) for element in self.passed if len(element))
        others = {*filter(None, map(_item_name, self.passed)), *(n for n in passed if passed[n] > len(self.parents))}
        return Layout(frozenset({*self.kinds, *others} - headers), self.name, frozenset(headers))

    def _repeats(self, name: str) -> bool:
        return len(self.kinds[name]) > len({element.getparent() for element in self.kinds[name]})


def _levels(roots: list[Element]) -> Iterator[_Level]:
    """From the roots' children down to the first list, prose or text."""
    parents, passed = roots, list[Element]()
    while any(map(len, parents)) and not any(len(parent) and _has_text(parent) for parent in parents):
        level = _Level(parents, {}, passed, parents is roots)
        for child in (child for parent in parents for child in parent):
            level.kinds.setdefault(_name(child), []).append(child)
        yield level
        if level.is_list:
            return
        parents = level.items
        passed = [*passed, *(e for name, elements in level.kinds.items() if name != level.main for e in elements)]


def _of_records(levels: list[_Level]) -> _Level | None:
    """The level whose items are the records; None if the roots are."""
    found = None
    for level in levels:
        if level.is_named_list and len(level.fields) <= (_MANY_FIELDS if level.is_root else _FEW_FIELDS):
            return level
        if not (level.holds_records if level.is_list else level.is_wrapper and any(map(_has_parts, level.items))):
            break
        if not level.is_list and any(map(_has_text, level.items)):
            break
        found = level
    return None if found and _BODY.fullmatch(found.main) and (found.passed or found.beside) else found


def _is_too_long(chosen: _Level | None, levels: list[_Level], files: Sequence[Sample]) -> bool:
    """Whether an element that outlasts the sample is too long, so that the items of its list are the records."""
    if not levels or not levels[-1].is_list or chosen is levels[-1]:
        return False
    has_many_fields = levels[levels.index(chosen) + 1 if chosen else 0].beside[_FEW_FIELDS:]
    return not (has_many_fields and all(file(_LONG_RECORD)[1] for file in files[:2]))


def _sample(files: Sequence[Sample], size: int) -> tuple[list[Element], bool]:
    """The root elements at the start of some files, and whether one of them is cut off."""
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


def _is(words: re.Pattern[str], name: str) -> bool:
    """Whether a name's last word is one of some: `ProductFeed`, `product-feed` and `feed` all end in `feed`."""
    return any(words.fullmatch(word.lower()) for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)[-1:])


def _item_name(element: Element) -> str | None:
    """The name of an element's children, if it is nothing but a list of them."""
    names = set(map(_name, element))
    if len(names) != 1 or _attributes(element) or not all(map(len, element)):
        return None
    return name if is_plural(_name(element), name := names.pop()) or len(element) > 1 else None


def _parts(elements: Sequence[Element]) -> set[str]:
    return {str(part) for element in elements[:20] for part in (*element.attrib, *map(_name, element))}


def _resemble(some: list[Element], others: list[Element]) -> bool:
    mine = _parts(some)
    return 2 * len(mine & _parts(others)) >= max(len(mine), 3)


def _attributes(element: Element) -> list[str]:
    return [name for name in map(str, element.attrib) if "XMLSchema-instance" not in name]


def _has_parts(element: Element) -> bool:
    return bool(len(element) or element.attrib)


def _has_text(element: Element) -> bool:
    return any(text and text.strip() for text in (element.text, *(child.tail for child in element)))


def _weight(elements: Iterable[Element]) -> int:
    return sum(len(etree.tostring(element)) for element in elements)


def _name(element: Element) -> str:
    return local(str(element.tag).rpartition("}")[2])
