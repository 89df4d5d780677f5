"""How alike two places of publication are: venue, volume, pages and DOI. None means that it cannot be told."""

import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Indel

from mr.match.works.text import fold, words

_SMALL_WORDS = frozenset(
    words("a an and the of for in on to de del della di du des la le les et y e und der fur d l s")
)
_PUBLISHERS = frozenset(words("acm ieee"))
# What follows a name: its translation, its town, or a subtitle. `Circulation: Heart Failure` has none of these.
_VENUE_PARTS = re.compile(r"[=/(\[]| -+ | : |:(?=.*(?:journal|official|(?: \w+){4}|^ ?\w+$))|\. conference\b")
_COUNTRY = re.compile(r" (?:united states of america|u\.? ?s\.? ?a)\.?$")
_MEETING_WORDS = frozenset(words("conf conference symp symposium workshop congress meeting"))
_NUMBER = re.compile(r"[1-9]\d*")
_PAGES = re.compile(r"\D*(\d+)(?:[a-z]?\s*[-–]+\s*[a-z]*(\d+))?")
_MONTHS = words("jan feb mar apr may jun jul aug sep oct nov dec")
_MONTH = re.compile("|".join(_MONTHS))
_PLACEHOLDER = re.compile(r"nnnn|xxxx|/0+(?:\.0+)?$|^10\.1145/1122445\.1122456$|^10\.475/123_4$")  # from templates
_PREPRINT_VENUE = re.compile(r"rxiv|^corr$|ssrn|research square|preprint")
_PREPRINT_DOI = re.compile(r"10\.(?:48550|21203|20944|2139|3123[45]|31219|26434|36227)/|10\.1101/\d")
_SUPPLEMENT = re.compile(r"suppl|abstr|\. conference")


def is_preprint(venue: str | None, doi: str | None) -> bool:
    return bool((venue and _PREPRINT_VENUE.search(venue.lower())) or (doi and _PREPRINT_DOI.match(doi)))


def is_supplement(text: str | None) -> bool:
    return bool(text and _SUPPLEMENT.search(text.lower()))


@lru_cache(100_000)
def compare_venues(a: str, b: str, are_meetings: bool) -> str | None:
    """`same` if one can be the other abbreviated, `similar` if one has more words, else `different`."""
    names_a, names_b = _names(a), _names(b)
    if not names_a or not names_b:
        return None
    # Two venues may well share an addition, such as `(London)`.
    for ours, theirs in ((names_a[:2], names_b), (names_b[:2], names_a)):
        if any(_abbreviates(x, y) or _abbreviates(y, x) for x in ours for y in theirs):
            return "same"
    short, long = sorted((names_a[1], names_b[1]), key=lambda name: (len(name), name))
    if are_meetings:
        short, long = ([word for word in name if word not in _MEETING_WORDS] for name in (short, long))
        if _is_within(short, long) or len(short) == 1 < len(long):
            return None  # `SIGMOD` is the `International Conference on Management of Data`
    elif short[0].isascii() != long[0].isascii():
        return None
    is_misspelt = Indel.normalized_similarity(" ".join(short), " ".join(long)) > 0.9
    return "similar" if is_misspelt or _is_within(short, long) else "different"


@lru_cache(100_000)
def is_meeting(venue: str) -> bool:
    return any(not _MEETING_WORDS.isdisjoint(name) for name in _names(venue)[1:2])


@lru_cache(100_000)
def _names(venue: str) -> list[list[str]]:
    """The words of the whole name, and then of each of its parts."""
    folded = _COUNTRY.sub("", fold(venue[:400]))
    names = (
        [word for word in words(part) if word not in _SMALL_WORDS and word not in _PUBLISHERS and word[0] > "9"]
        for part in (folded, *_VENUE_PARTS.split(folded))
    )
    found = [name for name in names if name]
    return found if len(found) > 1 else []


def _abbreviates(short: list[str], long: list[str]) -> bool:
    if len(short) == 1 < len(long):
        return short[0] in ("".join(word[0] for word in long), "".join(long))
    return len(short) == len(long) and all(map(_is_one_word, short, long))


def _is_within(short: list[str], long: list[str]) -> bool:
    rest = iter(long)
    return all(any(_is_one_word(word, other) for other in rest) for word in short)


def _is_one_word(a: str, b: str) -> bool:
    """`natl` is `national`: an abbreviation keeps the first letter, and some others in their order."""
    return a[0] == b[0] and Indel.distance(a, b) == abs(len(a) - len(b))


@lru_cache(10_000)
def read_volume(text: str | None, year: int | None) -> str | None:
    """`59` of `59 Suppl 1`. Ovid leaves `1)` of `(Suppl. 1)` here, and some databases the year."""
    found = _NUMBER.search(text) if text and not (text.endswith(")") and "(" not in text) else None
    return (
        found[0] if found and found[0] != str(year) and "suppl" not in found.string[: found.start()].lower() else None
    )


def read_issue(text: str | None) -> str | None:
    """Only a plain number: databases number supplements and double issues in too many ways."""
    return text.lstrip("0") if text and text.isdigit() else None


class Pages(NamedTuple):
    first: int
    last: int


def read_pages(text: str | None) -> Pages | None:
    """Also from the date that a spreadsheet made of them.

    >>> read_pages("S181-5"), read_pages("e1002"), read_pages("01-Aug")
    (Pages(first=181, last=185), Pages(first=1002, last=1002), Pages(first=1, last=8))
    """
    if not text:
        return None
    found = _PAGES.match(_MONTH.sub(_month_number, text[:100].lower()))
    if not found or not int(found[1]):
        return None
    first, last = found[1], found[2] or found[1]
    return Pages(int(first), int(first[: -len(last)] + last))


def _month_number(found: re.Match[str]) -> str:
    return str(_MONTHS.index(found[0]) + 1)


def compare_pages(a: Pages | None, b: Pages | None) -> str | None:
    """`same` for several pages or an article's number, `similar` for a page that short items may share."""
    if not a or not b:
        return None
    if a.first == b.first:
        return "same" if a.last == b.last and (a.last > a.first + 1 or a.first > 99_999) else "similar"
    if max(a.first, b.first) < min(a.last, b.last):
        return None
    # Ahead of print, and where articles have numbers, some databases count the pages from 1.
    return None if any(pages.first == 1 < pages.last for pages in (a, b)) else "different"


def compare_dois(a: str | None, b: str | None) -> str | None:
    """`same`, `different`, or `other` for a slip or another registrant's: archives such as JSTOR add a DOI."""
    if not a or not b or _PLACEHOLDER.search(a) or (a != b and _PLACEHOLDER.search(b)):
        return None
    if a == b or words(a) == words(b):
        return "same"
    short, long = sorted((a, b), key=len)
    if long.startswith(short) and long[len(short)] in "_-/(<":  # a chapter's and its book's, or one was cut off
        return None
    # Neighbours in a journal differ in a digit. A letter for a digit is a slip.
    is_slip = len(a) == len(b) and [x.isdigit() != y.isdigit() for x, y in zip(a, b, strict=True) if x != y] == [True]
    return "different" if a.partition("/")[0] == b.partition("/")[0] and not is_slip else "other"
