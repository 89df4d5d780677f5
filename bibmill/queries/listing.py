"""The works that a search or a selection finds: a page of them, and their counts by year, type and venue."""

from collections import Counter, defaultdict
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bibmill.queries import papers
from bibmill.queries.credits import INDEXED_CREDITS
from bibmill.queries.indexed_works import IndexedWorks
from bibmill.queries.reader import MOST_KEYS, Reader, Sql
from bibmill.queries.search import Hits
from bibmill.queries.selection import Selection
from loaders.index import postings
from loaders.index.folding import folded
from loaders.views import CHOSEN_CREDITS_SQL
from mr.errors import BibmillError
from mr.model.tuples import rows_of

SAMPLE = 20_000  # works that are looked up in the index, one by one, for the counts

_SELECTED = "SELECT id, year, type, venue FROM {works} p WHERE {where}"
_INDEXED = "SELECT work, id, year, type, venue FROM {bibmill_index_works} WHERE work IN {keys}"
_YEARS = "SELECT facet FROM {bibmill_index_facets} WHERE field = 'year' ORDER BY facet DESC"
_TOTALS = (
    "SELECT year, SUM(works) FROM {bibmill_index_profiles} GROUP BY year",
    "SELECT type, SUM(works) FROM {bibmill_index_profiles} GROUP BY type",
    "SELECT venue, works FROM {bibmill_index_venues}",
)


class Counts(NamedTuple):
    years: Counter[int]
    types: Counter[str]
    venues: Counter[str]  # spellings that fold alike are counted under the commonest
    is_estimate: bool  # from a random sample of the works


class Listing:
    """With words the most relevant work comes first, and without them the newest."""

    def __init__(self, selection: Selection, words: str = "") -> None:
        self._selection, self._reader = selection, selection.reader
        self._reader.require_publications()
        self._hits = Hits(selection, words) if words else None

    def __len__(self) -> int:
        if self._hits is not None:
            return len(self._hits)
        if self._is_stored:
            return self._reader.column("SELECT SUM(works) FROM {bibmill_index_profiles}")[0]
        return len(self._numbers if self._reader.has_index else self._rows)

    def page(self, start: int, stop: int) -> list[dict[str, Any]]:
        """The works from one rank up to another, as `described` gives them."""
        if start >= len(self):
            return []
        if self._hits is not None:
            return self._hits.table(start, stop).to_pylist()
        is_large = self._reader.has_index and len(self) > SAMPLE
        rows = self._reader.look_up(_INDEXED, self._newest(stop)) if is_large else self._rows
        order = [("year", "descending"), ("work" if self._reader.has_index else "id", "ascending")]
        rows = rows.take(pc.sort_indices(rows, order)[start:stop])
        return described(self._reader, rows["id"].to_pylist(), rows["work"] if self._reader.has_index else None)

    def counts(self) -> Counts:
        if self._is_stored:
            columns, scale = [self._reader.rows(query) for query in _TOTALS], 1.0
        else:
            groups = (self._rows.group_by(name).aggregate([([], "count_all")]) for name in ("year", "type", "venue"))
            columns, scale = list(map(rows_of, groups)), len(self) / (len(self._rows) or 1)
        years, types, venues = (
            Counter({value: round(count * scale) for value, count in rows if value is not None}) for rows in columns
        )
        return Counts(years, types, _folded(venues), scale > 1)

    @property
    def _is_stored(self) -> bool:
        """The index has the totals of the whole database."""
        return self._reader.has_index and self._hits is None and not self._selection.labels

    @cached_property
    def _index(self) -> IndexedWorks:
        return IndexedWorks(self._reader, self._selection.facets, self._selection.authors)

    @cached_property
    def _numbers(self) -> np.ndarray:
        """Of all the works, in the index."""
        return self._index.selected() if self._hits is None else self._hits.works

    @cached_property
    def _rows(self) -> pa.Table:
        """The id, year, type and venue of each work. With the index, of a sample if there are many."""
        if self._reader.has_index:
            # At random, since works that are loaded together can come in a pattern.
            sample = np.random.default_rng(0).choice(self._numbers, min(len(self), SAMPLE), replace=False)
            return self._reader.look_up(_INDEXED, np.sort(sample).tolist())
        if self._hits is None:
            return self._reader.table(_SELECTED, where=self._selection.where)
        return self._reader.look_up(_SELECTED.replace("{where}", "id IN {keys}"), _ids(self._hits))

    def _newest(self, count: int) -> list[int]:
        """Reads the postings of one year after another, until it has enough."""
        found: list[int] = []
        years = self._selection.facets[-1] if "years" in self._selection.labels else self._reader.column(_YEARS)
        for year in sorted(years, reverse=True):
            numbers = self._index.numbers([f"{postings.FACET}{year}"])
            found += np.sort(numbers[self._index.works(numbers) >= 0])[: count - len(found)].tolist()
            if len(found) == count:
                return found
        return found + np.setdiff1d(self._numbers, found)[: count - len(found)].tolist()  # those without a year


class Searched(Selection):
    """The hits of a search as a selection, so that they can be ranked, drawn and exported."""

    def __init__(self, selection: Selection, words: str) -> None:
        super().__init__(selection.reader)
        hits = Hits(selection, words)
        if len(hits) > MOST_KEYS:
            raise BibmillError(f"The search has {len(hits):,} hits. Narrow it to {MOST_KEYS:,} or fewer for this.")
        self.labels = {**selection.labels, "words": [words]}
        self.where: Sql = self.reader.sql("p.id IN {ids}", ids=_ids(hits))
        self.numbers: np.ndarray = hits.works

    @property
    def disjoint_facets(self) -> None:
        return None


def described(reader: Reader, ids: list[str], numbers: pa.ChunkedArray | None = None) -> list[dict[str, Any]]:
    """The `id`, `year`, `title`, `venue`, `type` and `authors` of some works, in the order of the ids. Their
    `numbers` in the index are looked up unless they are given."""
    if not ids:
        return []
    if reader.has_index:
        numbers = numbers or reader.look_up("SELECT work FROM {bibmill_index_works} WHERE id IN {keys}", ids)[0]
        rows = reader.look_up(INDEXED_CREDITS, numbers.to_pylist())
    else:
        rows = reader.look_up(CHOSEN_CREDITS_SQL.replace("{where}", "p.id IN {keys}"), ids, columns=Sql(""))
    details, authors = papers.details(reader, ids), papers.author_lists(rows_of(rows))
    names = ("id", "year", "title", "venue", "type")
    return [dict(zip(names, details[id], strict=False), authors=authors[id]) for id in ids]


def _ids(hits: Hits) -> list[str]:
    return hits.source.ids(hits.works.tolist())


def _folded(counts: Counter[str]) -> Counter[str]:
    names = sorted(counts, key=lambda name: (-counts[name], name))
    groups = defaultdict(list)
    for name, plain in zip(names, folded(pa.array(names, pa.string())).to_pylist(), strict=True):
        groups[plain].append(name)
    return Counter({group[0]: sum(map(counts.__getitem__, group)) for group in groups.values()})
