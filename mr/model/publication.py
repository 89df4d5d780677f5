"""Publications as Python objects, for the sources that come a record at a time: exports, pages and search services.

NumPy and Arrow are imported where they are used: a crawl's page readers need neither, and start sooner without.
"""

from __future__ import annotations

import datetime
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pyarrow as pa

    from mr.clean.names import Name
    from mr.model.arrays import Index
    from mr.model.batch import Batch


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
    affiliations: list[Affiliation] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    extras: list[tuple[str, str]] = field(default_factory=list)  # name, value
    deleted: bool = False
    abridged: bool = False  # see `RECORDS`


_TEXTS = ("type", "subtype", "title", "venue", "venue_key", "volume", "number", "pages", "url", "abstract")


def content_id(publication: Publication) -> str:
    """A hash of all that a record says, white space aside."""
    *columns, authors, keywords, affiliations, citations, extras, _deleted, _abridged = vars(publication).values()
    tables = ([columns], (vars(author).values() for author in authors), keywords, affiliations, citations, extras)
    text = "\2".join("\1".join("\0".join(map(_tidy, row)) for row in rows) for rows in tables)
    return "hash:" + hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:24]


def _tidy(value: object) -> str:
    return "" if value is None else " ".join(str(value).split())


def to_batch(publications: Sequence[Publication], orders: int | Index = 0) -> Batch:
    """The rows of some publications, given the order of each or of the first."""
    import numpy as np
    import pyarrow as pa

    from mr.clean.dois import dois
    from mr.clean.values import read_years
    from mr.model.batch import Rows
    from mr.model.tables import AFFILIATIONS, CITATIONS, EXTRAS, KEYWORDS

    rows = Rows(
        pa.array([each.id or content_id(each) for each in publications], pa.string()),
        orders + np.arange(len(publications)) if isinstance(orders, int) else orders,
        source=[each.source for each in publications],
        deleted=[each.deleted for each in publications],
        abridged=[each.abridged for each in publications],
    )
    kept = {number: each for number, each in enumerate(publications) if not each.deleted}
    written = _texts([None if each.year is None else str(each.year) for each in kept.values()])
    years = read_years(written)
    rows.add_publications(
        np.array(list(kept), int),
        year=years,
        doi=dois(_texts([each.doi for each in kept.values()])),
        modified=[each.modified for each in kept.values()],
        cited_by=[each.cited_by for each in kept.values()],
        **{name: _texts([getattr(each, name) for each in kept.values()]) for name in _TEXTS},
    )

    people = [(n, *vars(a).values()) for n, each in kept.items() for a in each.authors if a.name.strip()]
    owners, columns = _columns(people, *Author.__annotations__)
    rows.add_authorships(
        owners, np.array([role == "editor" for role in columns.pop("role").to_pylist()], bool), **columns
    )

    places = [(n, *place[1:], place.position) for n, each in kept.items() for place in each.affiliations]
    owners, columns = _columns(places, *Affiliation._fields[1:])
    rows.add(AFFILIATIONS, owners, position=[place[-1] for place in places], **columns)

    cited = [(number, *citation) for number, each in kept.items() for citation in each.citations]
    owners, columns = _columns(cited, *Citation._fields)
    rows.add(CITATIONS, owners, **columns | {"doi": dois(columns["doi"])})

    keywords = [(number, *pair) for number, each in kept.items() for pair in each.keywords if pair[0].strip()]
    owners, columns = _columns(keywords, "keyword", "scheme")
    rows.add(KEYWORDS, owners, **columns)

    extras = []
    for (number, each), text, year in zip(kept.items(), written.to_pylist(), years.to_pylist(), strict=True):
        unread = [("year", text)] if text and year is None else []
        extras += [(number, *pair) for pair in each.extras + unread]
    owners, columns = _columns(extras, "name", "value")
    rows.add(EXTRAS, owners, **columns)
    return rows.batch


def _texts(values: list[str | None]) -> pa.Array:
    import pyarrow as pa

    from mr.clean.values import squeezed

    try:
        return squeezed(pa.array(values, pa.string()))
    except UnicodeEncodeError:  # JSON can hold half of a surrogate pair
        return _texts([text and text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for text in values])


def _columns(rows: Sequence[tuple], *names: str) -> tuple[Index, dict]:
    """Rows that start with their record's number, as those numbers and named columns of text."""
    import numpy as np

    columns = {name: _texts([row[place] for row in rows]) for place, name in enumerate(names, 1)}
    return np.array([row[0] for row in rows], int), columns
