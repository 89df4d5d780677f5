"""How alike two records' authors, venues and pages are. None means that it cannot be told."""

import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from mr.match.works.text import fold, words

_NO_NAME = frozenset({"jr", "sr", "ii", "iii", "2nd", "3rd", "anonymous", "anon", "unknown", "et", "al"})
_SMALL_WORDS = frozenset(
    words("a an and the of for in on to de del della di du des la le les et y e und der fur d l s")
)
_VENUE_PARTS = re.compile(r" ?[:=/(\[] ?| -+ |\. conference\b")
_MEETING = re.compile(r"\b(?:conf|conference|symp|symposium|workshop|congress|meeting|proc|proceedings)\b")
_NUMBER = re.compile(r"\d+")
_PAGES = re.compile(r"\D*(\d+)(?:[a-z]?\s*[-–]+\s*[a-z]*(\d+))?", re.IGNORECASE)


def compare_authors(a: str, b: str) -> str | None:
    """`same` if the shorter list is in the longer, in any order; else `similar` or `different`. A name is a line."""
    if a == b:
        return "same" if _names(a) else None
    few, many = sorted((_names(a), _names(b)), key=lambda names: (len(names), names))
    if not few:
        return None
    found = sum(any(_is_one_name(name, other) for other in many) for name in few)
    if found >= 0.75 * len(few):
        # A reply's authors are often some of the article's, but a list that is cut short keeps its start.
        return "same" if len(few) > 1 or len(many) == 1 or _is_one_name(few[0], many[0]) else "similar"
    if found >= 0.4 * len(few) or _is_one_name(few[0], many[0]):
        return "similar"
    # `Ailian, Z.` for `Zhou, A.`: given and family name were swapped before one was cut to its initial.
    initials = [[sorted((name[0][0], name[-1][0])) for name in names[: len(few)]] for names in (few, many)]
    if len(few) > 1 and initials[0] == initials[1]:
        return "similar"
    is_comparable = few[0][-1].isascii() == many[0][-1].isascii() and len(few[0]) < 5 and len(many[0]) < 5
    return "different" if is_comparable else None  # not across scripts, or where one names only the study group


def _names(lines: str) -> list[tuple[str, ...]]:
    return [name for name in map(_name, lines.split("\n")) if name]


@lru_cache(100_000)
def _name(text: str) -> tuple[str, ...]:
    return tuple(word for word in words(fold(text).replace("'", "")) if word not in _NO_NAME and not word.isdigit())


def _is_one_name(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    if a[-1] == b[-1]:
        return len(a) == 1 or len(b) == 1 or any(x[0] in y for x in a[:-1] for y in b[:-1])
    if (len(a[-1]) > 1 and a[-1] in b) or (len(b[-1]) > 1 and b[-1] in a):  # swapped, or half of a compound name
        return True
    return a[0][0] == b[0][0] and (
        Indel.normalized_similarity(a[-1], b[-1]) >= 0.8 or "".join(a).endswith(b[-1]) or "".join(b).endswith(a[-1])
    )


@lru_cache(100_000)
def compare_venues(a: str, b: str) -> str | None:
    """`same` if one can be the other abbreviated, or without a subtitle or a place; else `similar` or `different`."""
    names_a, names_b = _venue_names(a), _venue_names(b)
    if not names_a or not names_b:
        return None
    pairs = [(x, y) for x in names_a for y in names_b]
    if any(_abbreviates(x, y) or _abbreviates(y, x) for x, y in pairs):
        return "same"
    meetings = [bool(_MEETING.search(fold(venue))) for venue in (a, b)]
    if all(meetings) or names_a[0][0].isascii() != names_b[0][0].isascii():
        return None  # a conference has many names, and a journal one in each script
    x, y = names_a[0], names_b[0]
    if _is_within(x, y) or _is_within(y, x) or fuzz.ratio(" ".join(x), " ".join(y)) > 90:
        return "similar"
    return "different"


def _venue_names(venue: str) -> list[list[str]]:
    """The whole name, the name without what follows it, and its other parts, such as a translation."""
    folded = fold(venue)
    first, *rest = (
        [word for word in words(part) if word not in _SMALL_WORDS and not word[0].isdigit()]
        for part in (folded, *_VENUE_PARTS.split(folded))
    )
    return [name for name in (first, *rest) if name]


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


def number_in(text: str | None) -> str | None:
    """The number of a volume or an issue: `59` of `59 Suppl 1`."""
    found = _NUMBER.search(text) if text else None
    return found[0].lstrip("0") or None if found else None


class Pages(NamedTuple):
    first: int
    last: int


def read_pages(text: str | None) -> Pages | None:
    """
    >>> read_pages("S181-5"), read_pages("e1002")
    (Pages(first=181, last=185), Pages(first=1002, last=1002))
    """
    found = _PAGES.match(text[:100]) if text else None
    if not found or not int(found[1]):
        return None
    first, last = found[1], found[2] or found[1]
    return Pages(int(first), int(first[: -len(last)] + last))


def compare_pages(a: Pages | None, b: Pages | None) -> str | None:
    """`same` for a range of several pages, `similar` for a page that short items may share, or `different`."""
    if not a or not b:
        return None
    if a.first == b.first:
        return "same" if a.last == b.last > a.first + 1 else "similar"
    if a.first <= b.last and b.first <= a.last:
        return None
    # Ahead of print, and where articles have numbers, some databases count the pages from 1.
    return None if any(pages.first == 1 < pages.last for pages in (a, b)) else "different"
