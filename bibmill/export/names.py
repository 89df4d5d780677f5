"""Names as reference managers want them: the family name first."""

import re
from functools import lru_cache
from typing import NamedTuple

from mr.clean.names import ORGANISATION, SUFFIX


class Name(NamedTuple):
    """An author or editor. What has no `given` is written whole, and marked so that no program splits it."""

    written: str
    family: str
    given: str = ""
    suffix: str = ""
    is_stated: bool = False  # by the source, and not guessed


@lru_cache(100_000)
def name_of(written: str, family: str | None = None, given: str | None = None) -> Name:
    """The parts that the source stated. Without them, a guess that leaves out dblp's number.

    >>> [name_of(text)[1:4] for text in ("Ludwig van Beethoven", "Wei Wang 0001", "Guy L. Steele Jr.", "王小明")]
    [('van Beethoven', 'Ludwig', ''), ('Wang', 'Wei', ''), ('Steele', 'Guy L.', 'Jr.'), ('王小明', '', '')]
    """
    if family:
        suffix = written.rpartition(family)[2].strip(", ")
        return Name(written, family, given or "", suffix if given and SUFFIX.fullmatch(suffix) else "", True)
    name = re.sub(r" 0[0-9]{3}$", "", written)
    words = name.split()
    suffix = words.pop() if len(words) > 2 and SUFFIX.fullmatch(words[-1]) else ""
    if len(words) < 2 or re.search(r"(?i),|\band\b|^[\u3040-\ud7af]", name) or ORGANISATION.search(name):
        return Name(written, name, is_stated=bool(ORGANISATION.search(name)))
    start = next((place for place, word in enumerate(words) if place and word[0].islower()), len(words) - 1)
    return Name(written, " ".join(words[start:]), " ".join(words[:start]), suffix)


def family_first(name: Name) -> str:
    return ", ".join(filter(None, (name.family, name.given, name.suffix)))
