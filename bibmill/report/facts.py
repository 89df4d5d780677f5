"""The figures of a report, from the database."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from bibmill.queries import coauthors, ranking, subjects
from bibmill.queries.reader import ALL, Sql
from bibmill.queries.selection import Selection
from loaders.index.definitions import PROFILE_SQL, REPORTED

LEADERS = 30  # authors in the network; the other charts take the first of them
LISTED = 15
_FIELDS = [{"doi": "DOI", "url": "Link"}.get(name, name.title()) for name in REPORTED]

_PROFILES = "SELECT year, type, source, team, present, {works} FROM {rows} p WHERE {where} GROUP BY 1, 2, 3, 4, 5"
_VENUES = "SELECT venue, COUNT(*) FROM {rows} p WHERE {where} AND venue IS NOT NULL GROUP BY venue"
_STORED_VENUES = "SELECT venue, works FROM {bibmill_index_venues}"
_STORED_AUTHORS = "SELECT COUNT({distinct} person) FROM {bibmill_index_totals} WHERE facet IN {facets}"
_INDEXED_AUTHORS = """
SELECT COUNT(DISTINCT c.person) FROM {bibmill_index_credits} c JOIN {bibmill_index_works} p ON p.work = c.work
WHERE {where}
"""


@dataclass
class Facts:
    per_year: Counter[tuple[int | None, str]]  # publications by year and type
    sources: Counter[str]
    teams: dict[int | None, Counter[int]]  # by year and n, the publications that have an n-th author
    author_count: int
    leaders: list[dict[str, Any]]  # the rows of `top`
    leader_years: Counter[tuple[str, int | None]]  # of the LISTED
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
    reader = selection.reader
    per_year: Counter[tuple[int | None, str]] = Counter()
    sources: Counter[str] = Counter()
    by_team: Counter[tuple[int | None, int]] = Counter()
    by_fields: Counter[int] = Counter()
    for year, type, source, team, present, count in _profiles(selection):
        per_year[year, type or "other"] += count
        sources[source] += count
        by_team[year, team] += count
        by_fields[present] += count
    missing = {"Authors": sum(count for (_, team), count in by_team.items() if not team)}
    for bit, label in enumerate(_FIELDS):
        missing[label] = sum(count for present, count in by_fields.items() if not present >> bit & 1)
    at_least: dict[int | None, Counter[int]] = defaultdict(Counter)
    for (year, team), count in by_team.items():
        for position in range(1, team + 1):
            at_least[year][position] += count

    leaders = ranking.top(selection, limit=LEADERS).to_pylist()
    venues = subjects.merged_venues(reader, _venues(selection))
    rejects = reader.rows("SELECT r.input, r.offset, r.reason FROM {rejects} r ORDER BY 1, 2 LIMIT 5")
    return Facts(
        per_year=per_year,
        sources=Counter(dict(sorted(sources.items()))),
        teams=dict(at_least),
        author_count=_author_count(selection),
        leaders=leaders,
        leader_years=coauthors.works_by_year(selection, [leader["author"] for leader in leaders[:LISTED]]),
        venue_count=len(venues),
        venues=venues[:LISTED],
        missing=missing,
        duplicates=reader.column("SELECT COUNT(*) FROM {bibmill_duplicates}")[0],
        reject_count=reader.column("SELECT COUNT(*) FROM {rejects}")[0],
        rejects=[(file_name(path), offset, reason) for path, offset, reason in rejects],
    )


def file_name(path: str) -> str:
    """A report is passed around, so it names no folder. A Windows path splits at either kind of slash."""
    return PureWindowsPath(path.partition("?")[0]).name


def _profiles(selection: Selection) -> list[tuple]:
    reader, works = selection.reader, "COUNT(*)"
    if not (where := selection.where_indexed):
        rows, where = reader.sql(f"({PROFILE_SQL})", where=selection.where), ALL
    elif selection.is_by_profile:
        rows, works = reader.sql("{bibmill_index_profiles}"), "SUM(works)"
    else:
        rows = reader.sql("{bibmill_index_works}")
    return reader.rows(_PROFILES, works=Sql(works), rows=rows, where=where)


def _venues(selection: Selection) -> list[tuple]:
    reader, indexed = selection.reader, selection.where_indexed
    if indexed and not selection.labels:
        return reader.rows(_STORED_VENUES)
    rows = reader.sql("{bibmill_index_works}" if indexed else "{works}")
    return reader.rows(_VENUES, rows=rows, where=indexed or selection.where)


def _author_count(selection: Selection) -> int:
    reader = selection.reader
    if (facets := selection.disjoint_facets) is not None:
        return reader.column(_STORED_AUTHORS, distinct=Sql("DISTINCT" * (len(facets) > 1)), facets=facets)[0]
    if where := selection.where_indexed:
        return reader.column(_INDEXED_AUTHORS, where=where)[0]
    authors = selection.author_year if selection.labels.keys() <= {"years"} else selection.credits()
    return reader.column("SELECT COUNT(DISTINCT author) FROM {authors} a", authors=authors)[0]
