"""From matched pairs and the user's decisions to works."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from mr.match.works.rules import Record, compare_records
from mr.match.works.schema import DESCRIPTION, EXPORTS, table_of
from mr.model.derived import DOUBTFUL, DUPLICATES, WORK_FIELDS
from mr.model.tuples import rows_of

# The record of the first of these counts. dblp tells namesakes apart, and the last three are the least tidy.
PRECEDENCE = ("dblp", "pubmed", "crossref", "openalex", "semanticscholar", "arxiv", "oai", "file", "web")
_SAMPLE = 12  # records of a group that are compared with another's, so that a thousand copies do not cost their square
_DECIDED = "joined by a decision"


class _Match(NamedTuple):
    id_a: str
    id_b: str
    score: float
    reason: str
    sure: bool


class _Sets:
    """Disjoint sets of ids. Each id gives the list of its set, and is alone until it is united."""

    def __init__(self) -> None:
        self.lists: dict[str, list[str]] = {}

    def __getitem__(self, id: str) -> list[str]:
        return self.lists.get(id) or self.lists.setdefault(id, [id])

    def unite(self, a: str, b: str) -> None:
        small, large = sorted((self[a], self[b]), key=len)
        if small is not large:
            large += small
            self.lists.update(dict.fromkeys(small, large))


class _Works:
    def __init__(self, descriptions: pa.Table, matches: list[_Match]) -> None:
        ids, sources = descriptions["id"].to_pylist(), descriptions["source"].to_pylist()
        self.rows = {id: row for row, id in enumerate(ids)}
        self.works = _Sets()
        self.reasons: dict[str, str] = {}
        # Matches alone make these sets, so a join against a conflict does not part a record from its own duplicates.
        self._matched = _Sets()
        # By the first id of each work, what it may not share with another: a catalogue, or the number of a split.
        self._marks: dict[str, set[str | int]] = defaultdict(set)
        self._marks.update((id, {source}) for id, source in zip(ids, sources, strict=True) if source not in EXPORTS)
        self._paired = {(match.id_a, match.id_b) for match in matches if match.sure}
        self._record = cache(lambda id: Record(*rows_of(descriptions.slice(self.rows[id], 1))))

    def split(self, a: str, b: str, number: int) -> None:
        if self.works[a] is not self.works[b]:
            self._marks[self.works[a][0]].add(number)
            self._marks[self.works[b][0]].add(number)

    def join(self, a: str, b: str, reason: str) -> None:
        if self.may_join(a, b):
            marks = self._marks.pop(self.works[a][0]) | self._marks.pop(self.works[b][0])
            self.works.unite(a, b)
            self._marks[self.works[a][0]] = marks
            self.reasons.setdefault(a, reason)
            self.reasons.setdefault(b, reason)

    def match(self, a: str, b: str, reason: str) -> None:
        if self._matched[a] is not self._matched[b] and not self.groups_conflict(a, b):
            self.join(a, b, reason)
            if self.works[a] is self.works[b]:
                self._matched.unite(a, b)

    def may_join(self, a: str, b: str) -> bool:
        one, other = self.works[a][0], self.works[b][0]
        return one != other and self._marks[one].isdisjoint(self._marks[other])

    def groups_conflict(self, a: str, b: str) -> bool:
        return any(self.conflict(x, y) for x in self._matched[a][:_SAMPLE] for y in self._matched[b][:_SAMPLE])

    def conflict(self, a: str, b: str) -> bool:
        a, b = sorted((a, b))
        return (a, b) not in self._paired and compare_records(self._record(a), self._record(b)).differs

    def are_rivals(self, a: str, b: str) -> bool:
        """Two works. A catalogue's two records are, unless a DOI or pages show that it lists one publication twice."""
        x, y = self._record(a), self._record(b)
        is_listed_twice = (x.doi and x.doi == y.doi) or (x.pages and x.pages == y.pages)
        return self.conflict(a, b) or (x.source == y.source and x.source not in EXPORTS and not is_listed_twice)


def group(descriptions: pa.Table, matches: pa.Table, decisions: pa.Table) -> tuple[pa.Table, pa.Table]:
    """The rows of DUPLICATES and DOUBTFUL. Decisions come first, the latest first; then sure matches, the best first,
    each unless it would put two conflicting records into one work."""
    distinct = matches.group_by(list(_Match._fields), use_threads=False).aggregate([])
    distinct = distinct.sort_by([("score", "descending"), ("id_a", "ascending"), ("id_b", "ascending")])
    pairs = list(map(_Match._make, rows_of(distinct)))
    found = _Works(descriptions.select(DESCRIPTION.names), pairs)
    for decision in decisions.sort_by([("number", "descending")]).to_pylist():
        a, b = decision["id_a"], decision["id_b"]
        if decision["subject"] == "work" and a in found.rows and b in found.rows:
            if decision["same"]:
                found.join(a, b, _DECIDED)
            else:
                found.split(a, b, decision["number"])
    sure = [pair for pair in pairs if pair.sure]
    ambiguous = set(_ambiguous(found, sure))
    for pair in sure:
        if pair not in ambiguous:
            found.match(pair.id_a, pair.id_b, pair.reason)
    return _duplicates(descriptions, found), _doubtful(found, pairs)


def _ambiguous(found: _Works, sure: list[_Match]) -> Iterator[_Match]:
    """The matches of a record that fits two different works equally well, as a bare citation fits two editions."""
    partners: dict[str, dict[str, _Match]] = defaultdict(dict)
    for pair in sure:
        partners[pair.id_a][pair.id_b] = partners[pair.id_b][pair.id_a] = pair
    for pairs in partners.values():
        if len(pairs) > 1:
            top = next(iter(pairs.values())).score
            best = [id for id, pair in pairs.items() if pair.score == top][:_SAMPLE]
            if any(found.are_rivals(a, b) for a, b in combinations(best, 2)):
                yield from pairs.values()


def _duplicates(descriptions: pa.Table, found: _Works) -> pa.Table:
    fullness = pa.table(
        {
            "source": pc.index_in(descriptions["source"], pa.array(PRECEDENCE)),
            "team": pc.negate(descriptions["team"]),
            "names": pc.negate(pc.utf8_length(descriptions["authors"])),
            "doi": descriptions["doi"].is_null(),
            "pages": descriptions["pages"].is_null(),
            "id": descriptions["id"],
        }
    )
    best_first = fullness.sort_by([(name, "ascending") for name in fullness.column_names])["id"].to_pylist()
    works: dict[str, list[str]] = defaultdict(list)
    for id in best_first:
        works[found.works[id][0]].append(id)
    rows = [(id, ids[0], found.reasons[id], rank) for ids in works.values() for rank, id in enumerate(ids[1:], 2)]
    return table_of(rows, DUPLICATES.schema)


def _doubtful(found: _Works, pairs: list[_Match]) -> pa.Table:
    listed: dict[frozenset[str], tuple] = {}
    for pair in pairs:
        a, b = pair.id_a, pair.id_b
        if found.may_join(a, b):
            listed.setdefault(frozenset((found.works[a][0], found.works[b][0])), pair[:4])
    return table_of(listed.values(), DOUBTFUL.schema)


def filled(publications: pa.Table, duplicates: pa.Table) -> pa.Table:
    """The rows of WORK_FIELDS: what each work lacks, from the best of its duplicates that has it."""
    names = WORK_FIELDS.names[1:]
    duplicates = duplicates.sort_by("rank")
    theirs = publications.select(names).take(pc.index_in(duplicates["id"], publications["id"]))
    theirs = theirs.append_column("id", duplicates["duplicate_of"])
    theirs = theirs.append_column("retracted", pc.equal(theirs["subtype"], "retracted"))
    best = theirs.group_by("id", use_threads=False).aggregate([*((n, "first") for n in names), ("retracted", "any")])
    own = publications.select(names).take(pc.index_in(best["id"], publications["id"]))
    fields = {name: pc.if_else(own[name].is_null(), best[f"{name}_first"], None) for name in names}
    is_retracted = pc.and_(
        best["retracted_any"].fill_null(False), pc.not_equal(own["subtype"].fill_null(""), "retracted")
    )
    fields["subtype"] = pc.if_else(is_retracted, "retracted", fields["subtype"])
    has_any = pa.repeat(False, len(best))
    for column in fields.values():
        has_any = pc.or_(has_any, column.is_valid())
    return pa.table({"id": best["id"], **fields}, schema=WORK_FIELDS.schema).filter(has_any)
