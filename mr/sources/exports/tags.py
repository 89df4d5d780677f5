"""What a format declares, which is the tags or columns for each meaning, and a record's fields by those meanings."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

from mr.clean.names import Name
from mr.sources.exports.names import names_in_fields

TagValues: TypeAlias = list[tuple[str, str]]
_FOUND = "\0"  # before a meaning: the tag of the values that `Tags.within` finds


class PerAuthor(NamedTuple):
    """How to find the authors' values in a field: each match has a `value`, and perhaps the `names` that it is of."""

    pattern: str = r"(?P<value>.+)"
    in_order: bool = False  # there is a match for each author
    families: bool = False  # the names may be only family names, between commas


@dataclass(frozen=True, eq=False)
class Tags:
    """The tags for each meaning, with bars between them. Where one value is wanted, the first tag is best."""

    type: str = ""
    genre: str = ""  # finer than the type, such as `Master's thesis` or `Conference Abstract`
    title: str = ""
    authors: str = ""
    short_authors: str = ""  # a list such as `Vell A, Tarn B`, for records that have no full names
    group_authors: str = ""
    editors: str = ""
    secondary_authors: str = ""  # the editors of a book or proceedings, but the supervisor of a thesis
    year: str = ""
    date: str = ""
    venue: str = ""
    proceedings: str = ""  # the venue of a conference paper that has no other
    publisher: str = ""
    volume: str = ""
    number: str = ""
    pages: str = ""
    last_page: str = ""
    doi: str = ""
    url: str = ""
    key: str = ""  # the writer's name for the record; Springer has the DOI only there
    abstract: str = ""
    keywords: str = ""
    index_terms: str = ""
    mixed_terms: str = ""  # index terms, but for those that are also among the keywords
    mesh: str = ""
    cited_by: str = ""
    retracted: str = ""  # true or false
    references: str = ""
    addresses: str = ""  # of no author in particular
    author_addresses: str = ""
    institutions: str = ""
    countries: str = ""
    author_ids: str = ""
    orcids: str = ""
    pmid: str = ""
    pmcid: str = ""
    arxiv: str = ""
    accession: str = ""
    issn: str = ""
    isbn: str = ""

    read_names: Callable[[Sequence[str]], list[Name]] = names_in_fields
    split_references: Callable[[str], list[str]] = str.splitlines
    per_author: Mapping[str, PerAuthor] = field(default_factory=dict)  # by meaning
    comma_lists: bool | None = None  # whether commas separate keywords that no semicolon does; None if it varies
    # By tag, a pattern whose groups are named for meanings. A field that it matches whole is no extra.
    within: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def by_meaning(self) -> dict[str, tuple[str, ...]]:
        found = {meaning for pattern in self.patterns.values() for meaning in pattern.groupindex}
        return {
            meaning: (*filter(None, getattr(self, meaning).split("|")), *[_FOUND + meaning] * (meaning in found))
            for meaning in MEANINGS
        }

    @cached_property
    def patterns(self) -> dict[str, re.Pattern[str]]:
        return {tag: re.compile(pattern) for tag, pattern in self.within.items()}

    @cached_property
    def known(self) -> frozenset[str]:
        return frozenset(tag for tags in self.by_meaning.values() for tag in tags if tag[0] != _FOUND).union(
            self.within
        )


MEANINGS = tuple(name for name, kind in Tags.__annotations__.items() if kind is str)


class Fields:
    """A record's values. Those that are never taken are its extras."""

    def __init__(self, fields: TagValues, tags: Tags) -> None:
        self.tags, self._by_meaning = tags, tags.by_meaning
        self._values: dict[str, list[str]] = {}
        values = self._values
        for tag, written in fields:
            if not (text := written.strip()):
                continue
            if tag in values:
                values[tag].append(text)
            else:
                values[tag] = [text]
        for tag, pattern in tags.patterns.items():
            if tag in values:
                values[tag] = [text for text in values[tag] if not self._look_within(text, pattern)]

    def _look_within(self, text: str, pattern: re.Pattern[str]) -> bool:
        matched = 0
        for found in pattern.finditer(text):
            matched += len(found[0]) if found.lastgroup else 0
            for meaning, value in found.groupdict().items():
                if value:
                    self._values.setdefault(_FOUND + meaning, []).append(value)
        return matched == len(text)

    def first(self, meaning: str, read: Callable[[str], str | None] = str, take: bool = True) -> str | None:
        """The first value that can be read."""
        for tag in self._by_meaning[meaning]:
            for text in self._values.get(tag, ()):
                if value := read(text):
                    if take:
                        self._values[tag].remove(text)
                    return value
        return None

    def all(self, meaning: str, take: bool = True) -> list[str]:
        texts: list[str] = []
        for tag in self._by_meaning[meaning]:
            if tag in self._values:
                texts += self._values.pop(tag) if take else self._values[tag]
        return texts

    def extras(self) -> TagValues:
        return [(tag, text) for tag, texts in self._values.items() if tag[0] != _FOUND for text in texts]
