"""How alike two lists of authors are."""

from functools import lru_cache

from rapidfuzz.distance import Indel

from mr.match.works.text import fold, words

_NO_NAME = frozenset({"jr", "sr", "ii", "iii", "2nd", "3rd", "anonymous", "anon", "unknown", "et", "al"})


def compare_authors(a: str, b: str) -> str | None:
    """`same` if the shorter list is in the longer, in any order; `no` if both are empty; else `similar` or
    `different`. A name is a line."""
    if a == b and _names(a):
        return "same"
    few, many = sorted((_names(a), _names(b)), key=lambda names: (len(names), names))
    if not few:
        return None if many else "no"
    if all(map(_is_one_name, few, many)):
        return "same"
    found = sum(any(_is_one_name(name, other) for other in many) for name in few)
    if found >= 0.75 * len(few):
        # A reply's authors are often some of the article's, but a list that is cut short keeps its start.
        return "same" if len(few) > 1 else "similar"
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
    if _is_acronym(a, b) or _is_acronym(b, a):
        return True
    # A register of trials gives the trial's number as the author.
    return (
        a[0][0] == b[0][0]
        and a[-1].isalpha()
        and (
            Indel.normalized_similarity(a[-1], b[-1]) >= 0.8 or "".join(a).endswith(b[-1]) or "".join(b).endswith(a[-1])
        )
    )


def _is_acronym(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    return len(short) == 1 and len(long) > 2 and short[0] == "".join(word[0] for word in long if len(word) > 3)
