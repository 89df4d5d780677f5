"""Names as reference managers want them: the family name first."""

import re
from functools import lru_cache

from mr.clean.names import ORGANISATION, SUFFIX


@lru_cache(100_000)
def family_first(name: str) -> tuple[str, ...]:
    """The family name, the given names and any suffix, without dblp's number. What cannot be parted stays whole.

    >>> [family_first(name) for name in ("Ludwig van Beethoven", "Wei Wang 0001", "Guy L. Steele Jr.", "王小明")]
    [('van Beethoven', 'Ludwig'), ('Wang', 'Wei'), ('Steele', 'Guy L.', 'Jr.'), ('王小明',)]
    """
    name = re.sub(r" 0[0-9]{3}$", "", name)
    words = name.split()
    suffix = [words.pop()] if len(words) > 2 and SUFFIX.fullmatch(words[-1]) else []
    if len(words) < 2 or re.search(r"(?i),|\band\b|^[\u3040-\ud7af]", name) or ORGANISATION.search(name):
        return (name,)
    family = next((place for place, word in enumerate(words) if place and word[0].islower()), len(words) - 1)
    return " ".join(words[family:]), " ".join(words[:family]), *suffix
