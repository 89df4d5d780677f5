"""`Publication` objects as a batch of rows, with the rules for values applied."""

from collections.abc import Iterable, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa

from mr.clean.affiliations import read_affiliations
from mr.clean.dois import dois
from mr.clean.values import read_years, squeezed
from mr.model.arrays import Index
from mr.model.batch import Batch, Rows
from mr.model.publication import Author, Citation, Publication, content_id
from mr.model.tables import AFFILIATIONS, CITATIONS, EXTRAS, KEYWORDS

_TEXTS = ("type", "subtype", "title", "venue", "venue_key", "volume", "number", "pages", "url", "abstract")


def to_batch(publications: Sequence[Publication], orders: int | Index = 0) -> Batch:
    """The rows of some publications, given the order of each or of the first."""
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
    try:
        return squeezed(pa.array(values, pa.string()))
    except UnicodeEncodeError:  # JSON can hold half of a surrogate pair
        return _texts([text and text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for text in values])
