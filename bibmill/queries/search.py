"""The works whose title, abstract or keywords match a search, the most relevant first."""

from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bibmill.queries import papers
from bibmill.queries.reader import columns_of
from bibmill.queries.search_sources import Index, Scan, Source
from bibmill.queries.search_syntax import Joined, Not, Query, Term, parse, terms
from bibmill.queries.selection import Selection
from loaders.index.postings import POSTING, unpacked
from mr.errors import UsageError

SCHEMA = pa.schema(
    {"id": pa.string(), "year": pa.int32(), "title": pa.string(), "venue": pa.string(), "type": pa.string()}
)
_WHOLE, _START = 4, 3  # the weight of a word that is the term's, and of one that only starts so


def search(selection: Selection, words: str, limit: int | None = 20, page: int = 1) -> pa.Table:
    """One page of the hits. The schema's metadata has the number of all `hits`."""
    if page < 1:
        raise UsageError("The first page has the number 1.")
    hits = Hits(selection, words)
    size = limit or len(hits)
    return hits.table((page - 1) * size, page * size).replace_schema_metadata({"hits": str(len(hits))})


class Hits:
    """A term counts where it weighs most in a work (see `postings.py`), and the more, the fewer hits have it. Among
    works with equal scores the newest comes first, and then the lowest id."""

    def __init__(self, selection: Selection, words: str) -> None:
        self._reader, query = selection.reader, parse(words)
        self._reader.require_publications()
        self.source = Index(selection) if self._reader.has_index else Scan(selection, query)
        found = {term: _find(self.source, term) for term, _ in terms(query)}

        # From here on, arrays have a place for each work that has any of the terms.
        seen = np.zeros(max(int(works.max(initial=0)) for works, _, _ in found.values()) + 1, bool)
        for works, _, _ in found.values():
            seen[works] = True
        numbers = np.flatnonzero(seen)
        place = np.empty(len(seen), np.int32)
        place[numbers] = np.arange(len(numbers))
        years, weights = np.empty(len(numbers), int), {}
        for term, (works, its_weights, its_years) in found.items():
            years[place[works]] = its_years
            weights[term] = np.zeros(len(numbers), its_weights.dtype)
            np.maximum.at(weights[term], place[works], its_weights)

        is_hit = _matches(query, weights)
        self.works, self._years = numbers[is_hit], years[is_hit]
        self._scores = np.zeros(len(self))
        for term in dict.fromkeys(term for term, wanted in terms(query) if wanted):
            weight = weights[term][is_hit]
            self._scores += weight * np.log1p(len(self) / (np.count_nonzero(weight) or 1))

    def __len__(self) -> int:
        return len(self.works)

    def table(self, start: int, stop: int) -> pa.Table:
        """The hits from one rank up to another."""
        ranked = self._best(stop)[start:]
        details = papers.details(self._reader, [id for id, _ in ranked])
        lists = papers.author_lists(self.source.credits([work for _, work in ranked]))
        hits = pa.table(columns_of([details[id] for id, _ in ranked], len(SCHEMA)), schema=SCHEMA)
        return hits.add_column(3, "authors", pa.array([lists[id] for id, _ in ranked], pa.list_(pa.string())))

    def _best(self, count: int) -> list[tuple[str, int]]:
        """The id and number of the first hits. Only those that can be among them are looked up."""
        chosen = np.ones(len(self), bool)
        if 0 < count < len(self):
            last = np.partition(self._scores, -count)[-count]
            chosen, tied = self._scores > last, self._scores == last
            left = count - np.count_nonzero(chosen)
            chosen |= tied & (self._years >= np.partition(self._years[tied], -left)[-left])
        works = self.works[chosen].tolist()
        keys = (-self._scores[chosen]).tolist(), (-self._years[chosen]).tolist(), self.source.ids(works), works
        return [(id, work) for _, _, id, work in sorted(zip(*keys, strict=True))[:count]]


def _find(source: Source, term: Term) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The work, weight and year of each place where a term occurs in the selection."""
    rows = source.rows(term[-1], or_longer=True)
    is_whole = pc.equal(rows["word"], term[-1])
    whole, longer = (_postings(rows.filter(mask)) for mask in (is_whole, pc.invert(is_whole)))
    found = np.concatenate([whole, longer])
    weights = found["weight"] * np.repeat(np.array([_WHOLE, _START], np.uint16), [len(whole), len(longer)])
    for distance, word in enumerate(reversed(term[:-1]), 1):
        follows = np.isin(_places(found, 0), _places(_postings(source.rows(word, or_longer=False)), distance))
        found, weights = found[follows], weights[follows]
    works = source.works(found["work"])
    return works[works >= 0], weights[works >= 0], found["year"][works >= 0]


def _postings(rows: pa.Table) -> np.ndarray:
    return unpacked(rows["postings"].to_pylist(), POSTING)


def _places(postings: np.ndarray, distance: int) -> np.ndarray:
    """A number for the place that is some words after each posting."""
    return postings["work"].astype(np.int64) << 16 | (postings["position"].astype(np.int64) + distance) & 0xFFFF


def _matches(query: Query, weights: dict[Term, np.ndarray]) -> np.ndarray:
    if isinstance(query, Joined):
        join = np.logical_and if query.operator == "AND" else np.logical_or
        return reduce(join, (_matches(part, weights) for part in query.parts))
    return ~_matches(query.part, weights) if isinstance(query, Not) else weights[query] > 0
