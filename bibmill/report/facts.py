"""The figures of a report, from the database."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations
from pathlib import PureWindowsPath
from typing import Any

from bibmill.queries import ranking
from bibmill.queries.reader import Sql
from bibmill.queries.selection import Selection

LEADERS = 30  # authors in the network; the other charts take the first of them
LISTED = 15
_FIELDS = {"title": "Title", "year": "Year", "venue": "Venue", "pages": "Pages", "doi": "DOI", "url": "Link"}
_FIELDS["abstract"] = "Abstract"

_PER_YEAR = "SELECT year, type, source, COUNT(*), {filled} FROM {works} p WHERE {where} GROUP BY year, type, source"
_VENUES = """
SELECT venue, COUNT(*) AS papers FROM {works} p WHERE {where} AND venue IS NOT NULL
GROUP BY venue ORDER BY papers DESC, venue
"""
# The rows of `credits`, without the cost of naming their authors.
_POSITIONS = """
SELECT p.year, a.position, COUNT(*) FROM {authorships} a JOIN {works} p ON p.id = a.publication_id
WHERE {where} AND a.role = 'author' GROUP BY p.year, a.position
"""


@dataclass
class Facts:
    per_year: Counter[tuple[int | None, str]]  # publications by year and type
    sources: Counter[str]
    teams: dict[int | None, Counter[int]]  # by year and n, the publications that have an n-th author
    author_count: int
    leaders: list[dict[str, Any]]  # the rows of `top`
    leader_years: Counter[tuple[str, int | None]]
    links: Counter[tuple[str, str]]  # the papers that two leaders share
    venue_count: int
    venues: list[tuple[str, int]]
    missing: dict[str, int]  # publications without a field
    duplicates: int  # this and the rejects are of the whole database
    reject_count: int
    rejects: list[tuple[str, int, str]]  # the first few: file, offset, reason

    @property
    def publication_count(self) -> int:
        return self.sources.total()


def gather(selection: Selection) -> Facts:
    reader, where = selection.reader, selection.where
    per_year: Counter[tuple[int | None, str]] = Counter()
    sources: Counter[str] = Counter()
    missing = dict.fromkeys(_FIELDS.values(), 0)
    filled = Sql(", ".join(f"COUNT({field})" for field in _FIELDS))
    for year, type, source, count, *counts in reader.rows(_PER_YEAR, filled=filled, where=where):
        per_year[year, type or "other"] += count
        sources[source] += count
        for label, present in zip(_FIELDS.values(), counts, strict=True):
            missing[label] += count - present

    teams: dict[int | None, Counter[int]] = defaultdict(Counter)
    for year, position, count in reader.rows(_POSITIONS, where=where):
        teams[year][position] = count

    leaders = ranking.top(selection, limit=LEADERS).to_pylist()
    leader_years, links = _together(selection, [leader["author"] for leader in leaders])
    venues = reader.rows(_VENUES, where=where)
    authors = selection.author_year if selection.by_years_alone else selection.credits()
    one = Sql("author" if reader.dialect.plans.hashes_text else "UNHEX(SHA2(author, 256))")
    rejects = reader.rows("SELECT r.input, r.offset, r.reason FROM {rejects} r ORDER BY 1, 2 LIMIT 5")
    return Facts(
        per_year=per_year,
        sources=sources,
        teams=dict(teams),
        author_count=reader.column("SELECT COUNT(DISTINCT {one}) FROM {authors} a", one=one, authors=authors)[0],
        leaders=leaders,
        leader_years=leader_years,
        links=links,
        venue_count=len(venues),
        venues=venues[:LISTED],
        missing={"Authors": sources.total() - sum(team[1] for team in teams.values()), **missing},
        duplicates=reader.column("SELECT COUNT(duplicate_of) FROM {publications}")[0],
        reject_count=reader.column("SELECT COUNT(*) FROM {rejects}")[0],
        # A report is passed around, so it names no folder. A Windows path parts at either kind of slash.
        rejects=[(PureWindowsPath(path.partition("?")[0]).name, *rest) for path, *rest in rejects],  # type: ignore[misc]
    )


def _together(selection: Selection, names: list[str]) -> tuple[Counter, Counter]:
    """Some authors' papers by author and year, and by pair of authors."""
    reader = selection.reader
    theirs = selection.credits_of(names, "year")
    rows = reader.rows(
        "SELECT publication_id, author, year FROM {it} c WHERE author IN {names}", it=theirs, names=names
    )
    teams = defaultdict(set)
    for id, author, _ in rows:
        teams[id].add(author)
    return (
        Counter((author, year) for _, author, year in rows),
        Counter(pair for team in teams.values() for pair in combinations(sorted(team), 2)),
    )
