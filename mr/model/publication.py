"""Publications as Python objects, for the sources that come a record at a time: exports, pages and search services.

NumPy and Arrow are imported where they are used: a crawl's page readers only make works, and start sooner without.
"""

from __future__ import annotations

import datetime
import hashlib
import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa

    from mr.model.arrays import Index
    from mr.model.batch import Batch


@dataclass
class Author:
    name: str  # `Given Family`; a Chinese name as written
    role: str = "author"
    orcid: str | None = None
    affiliation: str | None = None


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
    authors: list[Author] = field(default_factory=list)
    keywords: list[tuple[str, str]] = field(default_factory=list)  # keyword, scheme
    extras: list[tuple[str, str]] = field(default_factory=list)  # name, value
    deleted: bool = False


_SIGNS = re.compile(r"""[\s.‐‑–—'‘’"“”`-]+""")  # that formats spell differently
_TEXTS = ("type", "subtype", "title", "venue", "venue_key", "volume", "number", "pages", "url", "abstract")


def work_ids(works: Sequence[Publication]) -> list[str]:
    """Each work's own id, else `doi:…`, else a hash of title, first author, year, venue and first page."""
    from mr.clean.values import clean_dois

    dois = clean_dois(_texts([work.doi for work in works])).to_pylist()
    return [work.id or (f"doi:{doi}" if doi else _hashed(work)) for work, doi in zip(works, dois, strict=True)]


def _hashed(work: Publication) -> str:
    first = next((author.name for author in work.authors if author.role == "author"), None)
    return hashed_id(work.title, first, work.year, work.venue, work.pages)


def hashed_id(
    title: str | None, author: str | None, year: int | str | None, venue: str | None, pages: str | None
) -> str:
    page = re.split(r"(?<=\d)\s*[-–+,]", pages or "")[0]  # the last has many spellings: `181-5`, `181-185+190`
    parts = (title, author, year, venue, page)
    letters = [_SIGNS.sub("", unicodedata.normalize("NFKC", str(part or ""))).casefold() for part in parts]
    return "hash:" + hashlib.sha256(json.dumps(letters).encode()).hexdigest()[:24]


def to_batch(works: Sequence[Publication], orders: int | Index = 0) -> Batch:
    """The rows of some works, given the order of each or of the first."""
    import numpy as np
    import pyarrow as pa

    from mr.clean.values import clean_dois, read_years
    from mr.model.batch import Rows
    from mr.model.tables import EXTRAS, KEYWORDS

    rows = Rows(
        pa.array(work_ids(works), pa.string()),
        orders + np.arange(len(works)) if isinstance(orders, int) else orders,
        source=[work.source for work in works],
        deleted=[work.deleted for work in works],
    )
    kept = {number: work for number, work in enumerate(works) if not work.deleted}
    written = _texts([None if work.year is None else str(work.year) for work in kept.values()])
    years = read_years(written)
    rows.add_publications(
        np.array(list(kept), int),
        year=years,
        doi=clean_dois(_texts([work.doi for work in kept.values()])),
        modified=[work.modified for work in kept.values()],
        **{name: _texts([getattr(work, name) for work in kept.values()]) for name in _TEXTS},
    )

    people = [(n, a.name, a.orcid, a.affiliation, a.role) for n, w in kept.items() for a in w.authors if a.name.strip()]
    owners, columns = _columns(people, "name", "orcid", "affiliation")
    rows.add_authorships(owners, np.array([row[-1] == "editor" for row in people], bool), **columns)

    keywords = [(number, *pair) for number, work in kept.items() for pair in work.keywords if pair[0].strip()]
    owners, columns = _columns(keywords, "keyword", "scheme")
    rows.add(KEYWORDS, owners, **columns)

    extras = []
    for (number, work), text, year in zip(kept.items(), written.to_pylist(), years.to_pylist(), strict=True):
        unread = [("year", text)] if text and year is None else []
        extras += [(number, *pair) for pair in work.extras + unread]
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
