"""Whether two records are one work: the evidence of all fields is added up, unless a conflict forbids the match."""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

from rapidfuzz.distance import Indel

from mr.match.works import places
from mr.match.works.authors import compare_authors
from mr.match.works.text import fold, words
from mr.match.works.titles import Title, compare_titles

Evidence: TypeAlias = dict[str, str]  # how each field compares, of those that both records have

# Points: for a sure match; for a doubtful one; and for a doubtful one in which a field has CONTRARY points or fewer.
SURE, DOUBTFUL, DOUBTFUL_DESPITE, CONTRARY = 9, 4, 6, -3
POINTS: dict[str, dict[str, float]] = {
    "title": {
        "same": 6,
        "short": 5,  # the same, in a few words
        "recurring": 2.5,  # those may name a journal's column
        "generic": 1,  # those are such as `Editorial`
        "similar": 5,
        "reworded": 2,
        "related": 0,
        "numbered": -3,
        "different": -4,
    },
    "authors": {"same": 3, "no": 1, "similar": 0.5, "different": -6},
    "year": {"same": 1, "no": 1, "similar": 0, "adjacent": -3.5, "different": -6},
    "venue": {"same": 1, "similar": -1.5, "different": -3},
    "volume": {"same": 1, "different": -4},
    "edition": {"same": 0, "different": -8.5},
    "issue": {"same": 0.5, "other": -0.5, "different": -2},
    "pages": {"same": 4, "similar": 2, "different": -5},
    "DOI": {"same": 5, "other": -5.5, "different": -8.5},
    "identifier": {"same": 5},
    "abstract": {"same": 1, "different": -1},
    "type": {"different": -2.5, "abstract": -4, "notice": -4},
}
_MOST = sum(max(0, *points.values()) for points in POINTS.values())
_ONE_THESIS = ({"thesis", "phdthesis"}, {"thesis", "mastersthesis"})  # only one record states the degree
_PHRASES = {
    "short": "same but short",
    "recurring": "same but short",
    "generic": "same but common",
    "numbered": "differently numbered",
    "other": "different",
    "abstract": "different",
    "notice": "different",
}


class Record:
    """A row of `DESCRIPTION`, with its fields read."""

    def __init__(self, row: tuple) -> None:
        self.id, self.source, self.type, self.subtype, title, self.year, self.venue, volume, issue, pages, *rest = row
        self.doi, self.abstract, self.authors, self.team, identifiers, edition = rest
        self.title = Title(title or "")
        self.volume, self.issue = places.read_volume(volume, self.year), places.read_issue(issue)
        self.edition = edition if self.type == "book" else None  # of an article, EndNote has a date there
        self.pages = places.read_pages(pages)
        self.identifiers = [line.partition(":")[::2] for line in identifiers.split()]
        self.is_placed = bool(self.volume or self.pages or self.subtype == "abstract")
        self.is_long = bool(self.pages and self.pages.last > self.pages.first + 2)
        self.is_meeting = self.type == "inproceedings" or places.is_meeting(self.venue or "")
        self.is_preprint = (
            self.subtype == "informal" or self.source == "arxiv" or places.is_preprint(self.venue, self.doi)
        )
        self.stated_notice = self.subtype if self.subtype in ("erratum", "retraction") else None
        # Few databases mark a conference abstract, but it is a short item in a supplement.
        self.is_abstract = self.subtype == "abstract" or (
            not self.is_long and any(map(places.is_supplement, (self.venue, volume, issue)))
        )


class Comparison(NamedTuple):
    score: float  # from 0 to 1, and at least 0.5 for a sure match
    reason: str
    is_match: bool  # sure or doubtful
    is_sure: bool
    differs: bool  # they say different things, so no chain of other matches may join them


_CONFLICT = Comparison(0, "", is_match=False, is_sure=False, differs=True)


def compare_records(a: Record, b: Record) -> Comparison:
    found = _evidence(a, b)
    return _CONFLICT if _conflict(a, b, found) else _weighed(tuple(found.items()))


@lru_cache(100_000)
def _weighed(evidence: tuple[tuple[str, str], ...]) -> Comparison:
    found = dict(evidence)
    each = [POINTS[field][level] for field, level in evidence]
    points = min(sum(each), SURE - 0.5) if _needs_review(found) else sum(each)
    is_contrary = min(each, default=0) <= CONTRARY
    by_phrase: dict[str, list[str]] = {}
    for field, level in evidence:
        by_phrase.setdefault(_PHRASES.get(level, level), []).append(field)
    return Comparison(
        score=round(0.5 + (points - SURE) / (_MOST - SURE if points > SURE else SURE) / 2, 3),
        reason="; ".join(f"{phrase} {', '.join(fields)}" for phrase, fields in by_phrase.items()),
        is_match=points >= (DOUBTFUL_DESPITE if is_contrary else DOUBTFUL),
        is_sure=points >= SURE,
        differs=points < SURE and is_contrary,
    )


def _needs_review(found: Evidence) -> bool:
    """Abstracts and letters share their page and often their DOI, so neither makes up for another title or author."""
    if found.get("identifier") == "same":
        return False
    if found.get("type") == "notice":
        return True
    if found.get("authors") == "different":
        return found.get("abstract") != "same"
    title = found.get("title")
    if title == "similar":
        return found.get("abstract") == "different" and found.get("pages") != "same"
    is_unlike = title in (None, "reworded", "related", "numbered", "different")
    has_no_title = title is None and found.get("DOI") == "same"
    return is_unlike and not has_no_title and "same" not in (found.get("pages"), found.get("abstract"))


def _conflict(a: Record, b: Record, found: Evidence) -> bool:
    if a.identifiers and b.identifiers:
        for scheme in ("pmid", "arxiv", "patent"):
            ours, theirs = ({value for name, value in each.identifiers if name == scheme} for each in (a, b))
            if ours and theirs and not ours & theirs:
                return True
    if a.is_preprint != b.is_preprint and found.get("venue") != "same":
        published = b if a.is_preprint else a
        if published.venue or published.doi:
            return True
    if "identifier" in found:
        return False
    if found.get("type") == "notice" and found.get("DOI") != "same":
        return True
    if found.get("title") == "generic" and a.venue == b.venue and not (a.is_placed or b.is_placed or "DOI" in found):
        return True  # two editorials of one database, which would list one editorial once
    recurs = found.get("title") == "generic" or (found.get("title") == "recurring" and found.get("pages") != "same")
    return recurs and found.get("issue") in ("other", "different")


def _evidence(a: Record, b: Record) -> Evidence:
    doi = places.compare_dois(a.doi, b.doi)
    venue = a.venue and b.venue and places.compare_venues(a.venue, b.venue, a.is_meeting and b.is_meeting)
    if venue == "similar" and a.type == b.type == "book":
        venue = "same"  # a publisher, with or without its towns
    abstract = _abstracts(a.abstract, b.abstract)
    pages, issue = places.compare_pages(a.pages, b.pages), _equal(a.issue, b.issue)
    found = {
        "title": _titles(a, b, is_singled_out="same" in (doi, abstract)),
        "authors": compare_authors(a.authors, b.authors),
        "year": _years(a, b, doi),
        "venue": venue,
        "volume": _equal(a.volume, b.volume),
        "edition": _equal(a.edition, b.edition),
        "issue": "other" if pages and issue == "different" else issue,  # pages mostly run through a whole volume
        "pages": pages,
        "DOI": doi,
        "identifier": _identifiers(a, b),
        "abstract": abstract,
        "type": _types(a, b, doi, is_one_place="same" in (venue, pages)),
    }
    evidence = {field: level for field, level in found.items() if level}
    return (
        evidence | {"title": "short"} if found["title"] == "recurring" and _is_no_column(a, b, evidence) else evidence
    )


def _is_no_column(a: Record, b: Record, found: Evidence) -> bool:
    """Whether nothing hints at two issues of a journal. A guest beside the columnist does; and so do journal and
    author in the very same letters, since a database lists a paper once."""
    if a.venue and b.venue and (a.team != b.team or (a.source, a.venue, a.authors) == (b.source, b.venue, b.authors)):
        return False
    is_unopposed = all(POINTS[field][level] >= 0 for field, level in found.items())
    return is_unopposed and found.get("authors") == "same" and a.year == b.year


def _equal(a: str | None, b: str | None) -> str | None:
    return None if not a or not b else "same" if a == b else "different"


def _titles(a: Record, b: Record, is_singled_out: bool) -> str | None:
    if not a.title.letters or not b.title.letters:
        return None
    level = compare_titles(a.title, b.title)
    is_translation = is_singled_out and a.title.is_translated != b.title.is_translated
    if level == "different" and (is_translation or a.title.is_latin != b.title.is_latin):
        return None  # in two languages
    if level != "same":
        return level
    if a.title.is_generic:
        return "generic"
    if not a.title.is_short:
        return level
    # A journal's column has a short title and one author, issue after issue.
    in_journals = all(each.type == "article" and not each.is_meeting for each in (a, b))
    may_be_columns = in_journals and min(a.team, b.team) <= 1
    return "recurring" if may_be_columns and not is_singled_out else "short"


def _years(a: Record, b: Record, doi: str | None) -> str | None:
    if not a.year or not b.year:
        return None if a.year or b.year else "no"
    gap = abs(a.year - b.year)
    if not gap:
        return "same"
    # Online in one year and in print later: the earlier record has no place yet, or has been given the same.
    early, late = (a, b) if a.year < b.year else (b, a)
    is_presented = early.is_meeting or (early.is_abstract and not late.is_abstract)
    is_ahead = not is_presented and not early.volume and (not early.pages or early.pages.first == 1)
    if gap <= 2 and (doi == "same" or (late.volume and (is_ahead or early.volume == late.volume))):
        return "similar"
    return "adjacent" if gap == 1 else "different"


def _identifiers(a: Record, b: Record) -> str | None:
    """Whatever the scheme, since an accession number is often the PMID."""
    return "same" if any(x == y for _, x in a.identifiers for _, y in b.identifiers) else None


def _abstracts(a: str | None, b: str | None) -> str | None:
    if not a or not b or (length := min(len(a), len(b))) < 150:
        return None
    likeness = a == b or Indel.normalized_similarity(*("".join(words(fold(text[:length]))) for text in (a, b)))
    return "same" if likeness > 0.8 else "different" if likeness < 0.55 else None


def _types(a: Record, b: Record, doi: str | None, is_one_place: bool) -> str | None:
    """Databases disagree on types, and few mark abstracts, so a type counts only where the place leaves room."""
    notices = {each.title.notice or (None if doi == "same" else each.stated_notice) for each in (a, b)}
    if len(notices) > 1:
        return "notice"
    if a.is_abstract != b.is_abstract:
        abstract, other = (a, b) if a.is_abstract else (b, a)
        if other.is_long or (abstract.is_placed and not other.is_placed and not other.is_meeting):
            return "abstract"
    is_agreed = is_one_place or (a.is_meeting and b.is_meeting) or {a.type, b.type} in _ONE_THESIS
    return "different" if a.type != b.type and not is_agreed else None
