"""Publications as Python objects, for the sources that come a record at a time: exports, pages and search services.

`mr/clean/publications.py` makes rows of them. This module imports neither NumPy nor Arrow, so that a crawl's workers
start sooner.
"""

from __future__ import annotations

import datetime
import hashlib
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from mr.clean.names import Name


@dataclass
class Author:
    name: str  # `Given Family`; a Chinese name as written
    role: str = "author"
    orcid: str | None = None
    affiliation: str | None = None
    family: str | None = None  # only as the source states it; an organisation has no `given`
    given: str | None = None
    author_id: str | None = None

    @classmethod
    def named(cls, name: Name, role: str = "author", **more: str | None) -> Author:
        return cls(name.text, role, family=name.family, given=name.given, **more)


class Affiliation(NamedTuple):
    position: int | None  # of the author
    institution: str | None
    country: str | None = None
    ror: str | None = None


class Citation(NamedTuple):
    cited_id: str | None = None
    doi: str | None = None
    text: str | None = None


@dataclass
class Publication:
    """One publication. `to_batch` tidies the white space, the year and the DOI, and gives it an id if it has none."""

    source: str
    id: str | None = None
    type: str = "article"
    subtype: str | None = None
    title: str | None = None
    year: int | str | None = None
    venue: str | None = None
    venue_key: str | None = None
    volume: str | None = None
    number: str | None = None
    pages: str | None = None
    doi: str | None = None
    url: str | None = None
    abstract: str | None = None
    modified: datetime.date | None = None
    cited_by: int | None = None
    authors: list[Author] = field(default_factory=list)
    keywords: list[tuple[str, str]] = field(default_factory=list)  # keyword, scheme
    affiliations: list[Affiliation] = field(default_factory=list)  # if none, they are read from the authors' own
    addresses: list[str] = field(default_factory=list)  # affiliations as written, of no author in particular
    citations: list[Citation] = field(default_factory=list)
    extras: list[tuple[str, str]] = field(default_factory=list)  # name, value
    deleted: bool = False
    abridged: bool = False  # see `RECORDS`


_SPACES = bytes.maketrans(b"\t\n\v\f\r", b"     ")


def content_id(publication: Publication) -> str:
    """A hash of all that a record says, white space aside."""
    *columns, authors, keywords, affiliations, addresses, citations, extras, _, _ = vars(publication).values()
    tables = ([addresses], [vars(author).values() for author in authors], keywords, affiliations, citations, extras)
    values = chain(columns, map(len, tables), *chain(*tables))
    text = "\0".join(["" if value is None else f"{value}".strip() for value in values])
    data = text.encode("utf-8", "surrogatepass").translate(_SPACES)
    while len(shorter := data.replace(b"  ", b" ")) < len(data):  # several times as fast as splitting into words
        data = shorter
    return "hash:" + hashlib.sha256(data).hexdigest()[:24]
