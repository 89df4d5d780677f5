"""The figures of a report, from the database."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from bibmill.queries import coauthors, ranking, subjects
from bibmill.queries.selection import Selection
from loaders.index.definitions import PROFILE_SQL, REPORTED
from loaders.index.tables import EVERYTHING

LEADERS = 30  # authors in the network; the other charts take the first of them
LISTED = 15
_FIELDS = [{"doi": "DOI", "url": "Link"}.get(name, name.title()) for name in REPORTED]

_PROFILES = f"""
SELECT year, type, source, team, present, COUNT(*) FROM ({PROFILE_SQL}) w GROUP BY year, type, source, team, present
"""
_VENUES = "SELECT venue, COUNT(*) FROM {works} p WHERE {where} AND venue IS NOT NULL GROUP BY venue"
# The index has these for the whole database.
_STORED_PROFILES = "SELECT year, type, source, team, present, works FROM {bibmill_index_profiles}"
_STORED_VENUES = "SELECT venue, works FROM {bibmill_index_venues}"
_STORED_AUTHORS = f"SELECT COUNT(*) FROM {{bibmill_index_totals}} WHERE facet = {EVERYTHING}"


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
    is_stored = reader.has_index and not selection.labels
    per_year: Counter[tuple[int | None, str]] = Counter()
    sources: Counter[str] = Counter()
    missing = dict.fromkeys(["Authors", *_FIELDS], 0)
    at_least: dict[int | None, Counter[int]] = defaultdict(Counter)
    for year, type, source, team, present, count in reader.rows(
        _STORED_PROFILES if is_stored else _PROFILES, where=where
    ):
        per_year[year, type or "other"] += count
        sources[source] += count
        missing["Authors"] += count * (not team)
        for bit, label in enumerate(_FIELDS):
            missing[label] += count * (not present >> bit & 1)
        for position in range(1, team + 1):
            at_least[year][position] += count

    leaders = ranking.top(selection, limit=LEADERS).to_pylist()
    names = [leader["author"] for leader in leaders]
    venues = subjects.merged_venues(reader, reader.rows(_STORED_VENUES if is_stored else _VENUES, where=where))
    rejects = reader.rows("SELECT r.input, r.offset, r.reason FROM {rejects} r ORDER BY 1, 2 LIMIT 5")
    return Facts(
        per_year=per_year,
        sources=Counter(dict(sorted(sources.items()))),
        teams=dict(at_least),
        author_count=reader.column(_STORED_AUTHORS)[0] if is_stored else _author_count(selection),
        leaders=leaders,
        leader_years=coauthors.works_by_year(selection, names),
        links=coauthors.shared_works(selection, names),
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


def _author_count(selection: Selection) -> int:
    authors = selection.author_year if selection.labels.keys() <= {"years"} else selection.credits()
    return selection.reader.column("SELECT COUNT(DISTINCT author) FROM {authors} a", authors=authors)[0]
