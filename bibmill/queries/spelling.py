"""Regular expressions that match text without regard to case or accents.

DuckDB (RE2), MariaDB (PCRE), MySQL (ICU) and Python each fold case and accents in their own way, or not at all.
Spelling every letter out as a class, `o` as `[oOòÒøØ…]`, makes them all find the same rows.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from itertools import chain

_MARKS = "\u0300-\u036f"  # accents stored as characters of their own
# What Unicode does not decompose.
_PLAIN = str.maketrans("øłđðħıŧ’‘‐–", "olddhit''--") | str.maketrans({"æ": "ae", "œ": "oe", "þ": "th"})
_MARK = re.compile(f"[{_MARKS}]")
_PAIRS = ("ss", "ae", "oe", "th", "ij", "fi", "fl")  # which ß, æ, œ, þ, ĳ, ﬁ and ﬂ stand for
_ALPHABETS = (range(0x21, 0x250), range(0x370, 0x530), range(0x1E00, 0x2020), (0xFB01, 0xFB02), range(0xFF01, 0xFF5F))
_LATIN = "0-9A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ"
_BETWEEN_NAMES = "[ .,'’\u00a0\u3000‐\\-]"


def folded(text: str) -> str:
    """`Müßig` gives `mussig`. Scripts without case, where a mark makes another letter, stay as they are."""
    return "".join(map(_folded, unicodedata.normalize("NFC", text)))


def _folded(character: str) -> str:
    if not any(ord(character) in alphabet for alphabet in _ALPHABETS):
        return character
    plain = _MARK.sub("", unicodedata.normalize("NFKD", character)).casefold().translate(_PLAIN)
    return plain if plain in _PAIRS or (len(plain) < 2 and plain != " ") else character


@cache
def _variants() -> dict[str, str]:
    variants: dict[str, str] = defaultdict(str)
    for character in map(chr, chain(*_ALPHABETS)):
        variants[_folded(character)] += character
    return variants


def spellings(letter: str) -> list[str]:
    """The characters that fold to a letter."""
    return sorted(c for c in {letter, letter.upper(), letter.lower(), *_variants().get(letter, "")} if len(c) == 1)


def _letter(letter: str) -> str:
    escaped = (f"\\{c}" if c.isascii() and c.isprintable() and not c.isalnum() else c for c in spellings(letter))
    return f"[{''.join(escaped)}]" + (f"[{_MARKS}]*" if letter.isalpha() and letter < "\u0530" else "")


def _word(word: str) -> str:
    return "".join(
        f"(?:{_letter(part[0])}{_letter(part[1])}|[{_variants()[part]}])" if part in _PAIRS else _letter(part)
        for part in re.findall("|".join([*_PAIRS, "."]), word)
    )


def containing(phrase: str) -> str:
    """Finds a phrase where a word starts: `graph` is in `Graphs` but not in `photograph`. Chinese is found anywhere."""
    phrase = folded(phrase)
    start = f"(?:^|[^{_LATIN}])" if re.match(f"[{_LATIN}]", phrase) else ""
    return start + f"(?: |{_letter('-')})".join(map(_word, re.split(r"[\s\-]+", phrase)))


def equal_to(text: str) -> str:
    return "^" + " ".join(map(_word, folded(text).split())) + "$"


def name_parts(name: str) -> list[str]:
    return re.findall(r"[^\s.,'\-]+", folded(name))


def named(name: str, numbered: bool = True) -> str:
    """Matches a name whatever its dots and hyphens and, if `numbered`, with a namesake's number (`0001`) after it."""
    parts = f"{_BETWEEN_NAMES}+".join(map(_word, name_parts(name)))
    return f"^{_BETWEEN_NAMES}*{parts}{_BETWEEN_NAMES}*" + ("(?: [0-9]{4})?$" if numbered else "$")
