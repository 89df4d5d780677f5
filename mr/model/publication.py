"""Publications as Python objects, for the sources that come a record at a time: exports, pages and search services.

NumPy and Arrow are imported where they are used: a crawl's page readers need neither, and start sooner without.
"""

from __future__ import annotations

import datetime
import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import pyarrow as pa

    from mr.clean.names import Name
    from mr.model.arrays import Index
    from mr.model.batch import Batch, Rows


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


_TEXTS = ("type", "subtype", "title", "venue", "venue_key", "volume", "number", "pages", "url", "abstract")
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


def to_batch(publications: Sequence[Publication], orders: int | Index = 0) -> Batch:
    """The rows of some publications, given the order of each or of the first."""
    import numpy as np
    import pyarrow as pa

    from mr.clean.dois import dois
    from mr.clean.values import read_years
    from mr.model.batch import Rows
    from mr.model.tables import CITATIONS, EXTRAS, KEYWORDS

    rows = Rows(
        pa.array([each.id or content_id(each) for each in publications], pa.string()),
        orders + np.arange(len(publications)) if isinstance(orders, int) else orders,
        source=[each.source for each in publications],
        deleted=[each.deleted for each in publications],
        abridged=[each.abridged for each in publications],
    )
    kept = [each for each in publications if not each.deleted]
    numbers = np.flatnonzero([not each.deleted for each in publications])
    written = _texts([None if each.year is None else str(each.year) for each in kept])
    years = read_years(written)
    rows.add_publications(
        numbers,
        year=years,
        doi=dois(_texts([each.doi for each in kept])),
        modified=[each.modified for each in kept],
        cited_by=[each.cited_by for each in kept],
        **_attributes(kept, _TEXTS),
    )

    owners, people = _flat(numbers, [[author for author in each.authors if author.name.strip()] for each in kept])
    columns = _attributes(people, (name for name in Author.__annotations__ if name != "role"))
    rows.add_authorships(owners, np.array([each.role == "editor" for each in people], bool), **columns)
    _add_affiliations(rows, numbers, kept)

    owners, cited = _flat(numbers, [each.citations for each in kept])
    columns = _attributes(cited, Citation._fields)
    rows.add(CITATIONS, owners, **columns | {"doi": dois(columns["doi"])})

    owners, pairs = _flat(numbers, [[pair for pair in each.keywords if pair[0].strip()] for each in kept])
    rows.add(KEYWORDS, owners, **_columns(pairs, "keyword", "scheme"))

    unread = [
        [("year", text)] if text and year is None else []
        for text, year in zip(written.to_pylist(), years.to_pylist(), strict=True)
    ]
    owners, pairs = _flat(numbers, [each.extras + more for each, more in zip(kept, unread, strict=True)])
    rows.add(EXTRAS, owners, **_columns(pairs, "name", "value"))
    return rows.batch


def _add_affiliations(rows: Rows, numbers: Index, publications: Sequence[Publication]) -> None:
    """Those that the source states, and those that are read from text, in the order of their records."""
    import numpy as np
    import pyarrow as pa

    from mr.clean.affiliations import read_affiliations
    from mr.model.tables import AFFILIATIONS

    stating, stated = _flat(numbers, [each.affiliations for each in publications])
    writing, written = _flat(numbers, [_written_affiliations(each) for each in publications])
    read = read_affiliations(_texts([text for _, text in written]))
    owners = np.concatenate([stating, writing.take(read.owners)])
    positions = [each.position for each in stated] + [written[place][0] for place in read.owners.tolist()]
    more = {"institution": read.institutions, "country": read.countries, "ror": pa.nulls(len(read.owners), pa.string())}
    columns = {name: pa.concat_arrays([column, more[name]]) for name, column in _attributes(stated, more).items()}
    columns["position"] = pa.array(positions, pa.int32())
    order = np.argsort(owners, kind="stable")
    rows.add(AFFILIATIONS, owners.take(order), **{name: column.take(order) for name, column in columns.items()})


def _written_affiliations(publication: Publication) -> list[tuple[int | None, str]]:
    written: list[tuple[int | None, str]] = []
    if not publication.affiliations:
        authors = [each.affiliation for each in publication.authors if each.role == "author" and each.name.strip()]
        written = [(position, text) for position, text in enumerate(authors, 1) if text]
    return [*written, (None, "; ".join(publication.addresses))] if publication.addresses else written


def _flat(numbers: Index, lists: Sequence[Sequence[Any]]) -> tuple[Index, list[Any]]:
    """For each item of some records' lists the number of its record, and the items."""
    return numbers.repeat(list(map(len, lists))), list(chain.from_iterable(lists))


def _attributes(items: Sequence[Any], names: Iterable[str]) -> dict[str, pa.Array]:
    return {name: _texts(list(map(attrgetter(name), items))) for name in names}


def _columns(rows: Sequence[tuple[str, ...]], *names: str) -> dict[str, pa.Array]:
    return {name: _texts([row[place] for row in rows]) for place, name in enumerate(names)}


def _texts(values: list[str | None]) -> pa.Array:
    import pyarrow as pa

    from mr.clean.values import squeezed

    try:
        return squeezed(pa.array(values, pa.string()))
    except UnicodeEncodeError:  # JSON can hold half of a surrogate pair
        return _texts([text and text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for text in values])
