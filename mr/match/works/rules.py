"""Whether two records are one work: conflicts forbid it, and otherwise the evidence of all fields is added up."""

import re
from functools import cached_property
from typing import Any, NamedTuple

import pyarrow as pa
from rapidfuzz import fuzz

from mr.match.works.fields import compare_authors, compare_pages, compare_venues, number_in, read_pages
from mr.match.works.text import fold, words
from mr.match.works.titles import Title, compare_titles

SURE, DOUBTFUL = 9, 6  # points

# The points for how each field compares. A field that either record lacks has none.
POINTS: dict[str, dict[str, float]] = {
    "title": {"same": 6, "short": 4.5, "generic": 1, "extended": 4, "similar": 2, "related": -1, "different": -4},
    "authors": {"same": 3, "similar": 1, "different": -6},
    "year": {"same": 1, "similar": 0, "adjacent": -2.5, "different": -5},
    "venue": {"same": 1, "similar": 0, "different": -3},
    "volume": {"same": 1, "different": -4},
    "issue": {"same": 0.25, "different": -0.5},
    "pages": {"same": 4, "similar": 2, "different": -4.5},
    "DOI": {"same": 4, "different": -7},
    "identifier": {"same": 5},
    "abstract": {"same": 2, "different": -1},
    "type": {"different": -2.5},
}
_MOST = sum(max(0, *points.values()) for points in POINTS.values())
_WORDS = {"short": "same short", "generic": "same common"}
_PREPRINT_VENUE = re.compile(r"(?i)rxiv|^corr$|ssrn|research square|preprint")
_PREPRINT_DOI = re.compile(r"10\.(?:48550|21203|20944|2139|3123[45]|31219|26434|36227)/|10\.1101/\d")


class Record:
    """A row of `DESCRIPTION`, with its fields read."""

    def __init__(self, row: dict[str, Any]) -> None:
        self.id, self.source, self.type, self.subtype = row["id"], row["source"], row["type"], row["subtype"]
        self.year, self.venue, self.doi = row["year"], row["venue"], row["doi"]
        self.authors, self.abstract = row["authors"], row["abstract"]
        self.title = Title(row["title"] or "")
        self.volume, self.issue = number_in(row["volume"]), number_in(row["number"])
        self.pages = read_pages(row["pages"])
        self.identifiers = {line.partition(":")[::2] for line in row["identifiers"].split()}
        self.notice = self.subtype if self.subtype in ("erratum", "retraction") else self.title.notice

    @cached_property
    def is_preprint(self) -> bool:
        return bool(
            self.subtype == "informal"
            or self.source == "arxiv"
            or _PREPRINT_VENUE.search(self.venue or "")
            or _PREPRINT_DOI.match(self.doi or "")
        )


def read_records(descriptions: pa.Table) -> list[Record]:
    return [Record(row) for row in descriptions.to_pylist()]


class Comparison(NamedTuple):
    points: float
    reason: str

    @property
    def score(self) -> float:
        """From 0 to 1, and 0.5 where a match begins to be sure."""
        return round(0.5 + (self.points - SURE) / (_MOST - SURE) / 2, 3)


def compare_records(a: Record, b: Record) -> Comparison | None:
    """None if they cannot be one work."""
    found = _evidence(a, b)
    if _conflict(a, b, found):
        return None
    points = sum(POINTS[field][level] for field, level in found.items())
    if points < 0:
        return None
    by_level: dict[str, list[str]] = {}
    for field, level in found.items():
        by_level.setdefault(_WORDS.get(level, level), []).append(field)
    return Comparison(points, "; ".join(f"{level} {', '.join(fields)}" for level, fields in by_level.items()))


def _evidence(a: Record, b: Record) -> dict[str, str]:
    found = {
        "title": _titles(a.title, b.title),
        "authors": compare_authors(a.authors, b.authors),
        "year": _years(a, b),
        "venue": a.venue and b.venue and compare_venues(a.venue, b.venue),
        "volume": _equal(a.volume, b.volume),
        "issue": _equal(a.issue, b.issue),
        "pages": compare_pages(a.pages, b.pages),
        "DOI": _dois(a.doi, b.doi),
        "identifier": {value for _, value in a.identifiers} & {value for _, value in b.identifiers} and "same",
        "abstract": _abstracts(a.abstract, b.abstract),
        "type": (a.type != b.type or (a.subtype == "abstract") != (b.subtype == "abstract")) and "different",
    }
    return {field: level for field, level in found.items() if level}


def _conflict(a: Record, b: Record, found: dict[str, str]) -> bool:
    if found.get("title") == "numbered" or a.notice != b.notice:
        return True
    if a.is_preprint != b.is_preprint:
        published = b if a.is_preprint else a
        if published.venue and found.get("venue") != "same":
            return True
    for scheme in ("pmid", "arxiv", "patent"):
        ours, theirs = ({value for name, value in each.identifiers if name == scheme} for each in (a, b))
        if ours and theirs and not ours & theirs:
            return True
    return found.get("title") in ("generic", "short") and found.get("issue") == "different"


def _equal(a: str | None, b: str | None) -> str | None:
    return None if not a or not b else "same" if a == b else "different"


def _titles(a: Title, b: Title) -> str | None:
    if not a.letters or not b.letters:
        return None
    level = compare_titles(a, b)
    if level == "same":
        return "generic" if a.is_generic or b.is_generic else "short" if a.is_short or b.is_short else level
    return level


def _years(a: Record, b: Record) -> str | None:
    if not a.year or not b.year:
        return None
    gap = abs(a.year - b.year)
    if not gap:
        return "same"
    # Online in one year and in print later: the earlier record has no volume yet, or was given the same.
    early, late = (a, b) if a.year < b.year else (b, a)
    if gap <= 2 and ((late.volume and early.volume in (None, late.volume)) or (a.doi and a.doi == b.doi)):
        return "similar"
    return "adjacent" if gap == 1 else "different"


def _dois(a: str | None, b: str | None) -> str | None:
    return _equal(a, b)


def _abstracts(a: str | None, b: str | None) -> str | None:
    if not a or not b or min(len(a), len(b)) < 100:
        return None
    likeness = 100 if a == b else fuzz.ratio(*("".join(words(fold(text))) for text in (a, b)))
    return "same" if likeness > 85 else "different" if likeness < 60 else None
