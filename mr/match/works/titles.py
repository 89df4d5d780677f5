"""How alike two titles are, and what a title says about the kind of publication."""

import re
from functools import cached_property

from rapidfuzz.distance import OSA, Indel

from mr.match.works.text import fold, words

# What databases add to a title. These two patterns serve both `re` and RE2.
NOTES = (
    r"^(?:retracted(?: article)?|withdrawn) ?: ?"
    r"|(?:[ .]+\[[^\[\]]*\]?|[ .]*\((?:review|(?:structured|provisional) abstract|article in [a-z]+)\))+[ .]*$"
)
SUBTITLE = r"[:?]|[.;] | -+ | \("

_NOTES, _SUBTITLE = re.compile(NOTES), re.compile(SUBTITLE)
_NOTICES = re.compile(
    r"(?P<erratum>^(?:\w+ )?(?:errat(?:um|a)|corrigend(?:um|a)|addendum)\b"
    r"|^(?:author |publisher )?corrections?(?: to\b| ?[:.(]|$)"
    r"|[\[(:.] ?(?:erratum|corrigendum|correction)[\]).]*$|\(vol\.? \d+, p)"
    r"|(?P<retraction>^(?:retraction|notice of retraction|expression of concern)(?: note| notice)?"
    r"(?: to\b| of\b| ?[:.])"
    r"|\(retraction of )"
    r"|(?P<reply>^(?:(?:the )?authors?\W?s?\W? |in )?(?:reply|rejoinder)\b|^authors?\W?s?\W? response"
    r"|^response(?: ?:| to (?:letter|comment|[\"']))"
    r"|[\[(:.-] ?(?:(?:the )?authors?\W?s?\W? |in |a )?(?:reply|response)[\]).]*$| reply\.?$)"
    r"|(?P<comment>^(?:re ?:|(?:invited |editorial )?comment(?:s|ary)?(?: on\b| to\b| ?:)|letter (?:by|regarding)\b))"
)
_NOTICE_WORDS = re.compile(r"errat|corr[ie]|addend|\(vol|retract|concern|reply|rejoin|respons|re ?:|comment|letter")
_GENERIC = re.compile(
    r"\b(?:editor(?:s|ial)?|preface|foreword|chairs?|presidents?|message|columns?|news|letters?|reply|abstracts|notes"
    r"|book reviews?|index|contents|announcements?|calendar|obituary|highlights|issue|report|corner|untitled|available)\b"
)
_NUMERALS = {
    word: str(number)
    for series in ("i ii iii iv v vi vii viii ix x", "one two three four five six seven eight nine ten")
    for number, word in enumerate(series.split(), 1)
} | {word: str(number) for number, word in enumerate(["first", "second", "third", "fourth", "fifth", "sixth"], 1)}
_DIGITS = re.compile(r"\d+")
_PART = re.compile(
    r"\b(?:part|pt|vol|volume|chapter|teil|partie|parte) (\d+|[a-d])\b"
    r"|\b(\d+)(?: ?[a-z]{2})? ed(?:ition|n)?\b"
)
_BRITISH = re.compile(r"[ao](?=e)|(?<=o)u|(?<=l)l")
_FILLERS = frozenset({"a", "an", "and", "the", "of", "s"})


class Title:
    def __init__(self, text: str) -> None:
        self._written = fold(text)
        self._bare = _NOTES.sub("", self._written) if "[" in text or "(" in text or ":" in text[:19] else self._written
        self._words = words(self._bare)
        self.letters = "".join(self._words)

    @cached_property
    def notice(self) -> str | None:
        """`erratum`, `retraction`, `reply` or `comment`. `[Erratum appears in …]` marks the article itself."""
        found = _NOTICE_WORDS.search(self._written) and _NOTICES.search(self._written)
        return found.lastgroup if found else None

    @property
    def is_short(self) -> bool:
        return len(self._words) < 4 and len(self.letters.encode()) < 24

    @property
    def is_generic(self) -> bool:
        """Whether a journal may use it again in each issue."""
        return len(self._words) <= 6 and bool(_GENERIC.search(" ".join(self._words)))

    @cached_property
    def terms(self) -> list[str]:
        """The words that matter, in American spelling and with numerals as digits."""
        american = _BRITISH.sub("", " ".join(_NUMERALS.get(w, w) for w in self._words if w not in _FILLERS))
        return american.replace("z", "s").split()

    @cached_property
    def part(self) -> list[tuple[str, str]]:
        return _PART.findall(" ".join(_NUMERALS.get(word, word) for word in words(self._written)))

    @property
    def translation(self) -> str:
        """Embase and Scopus put the title in the other language in brackets."""
        return "".join(words(self._written.partition(" [")[2]))


def compare_titles(a: Title, b: Title) -> str:
    """`same`, `extended` (by a subtitle, or one is cut off), `similar`, `related`, `numbered` (alike but for a
    number) or `different`."""
    if a.letters == b.letters:
        return "same"
    likeness = Indel.normalized_similarity(a.letters, b.letters)
    short, long = sorted((a, b), key=lambda title: (len(title.letters), title.letters))
    if len(short.letters) > 20 and Indel.normalized_similarity(short.letters, long.translation) > 0.95:
        return "same"
    one, other = "".join(short.terms), "".join(long.terms)
    if one == other:
        return "same"
    if a.part and b.part and a.part != b.part:
        return "numbered"
    only_short, only_long = ([t for t in x.terms if t not in y.terms] for x, y in ((short, long), (long, short)))
    if likeness > 0.8:
        numbers = ["".join(_DIGITS.findall(text)) for text in (one, other)]
        if Indel.distance(*numbers) > abs(len(numbers[0]) - len(numbers[1])):
            return "numbered"
        if numbers[0] == numbers[1] and _are_slips(only_short, only_long, one, other):
            return "same"
    if one and (other.startswith(one) or other.endswith(one)):
        return "extended" if a.part == b.part else "similar"
    if likeness > 0.88 or (len(short.terms) > 4 and not only_short):
        return "similar"
    return "related" if len(only_short) <= len(short.terms) / 2 else "different"


def _are_slips(only_a: list[str], only_b: list[str], a: str, b: str) -> bool:
    """Whether the words that differ are long and a letter apart, as `vitamin D` and `vitamin E` are not."""
    if len(only_a) != len(only_b) or not only_a:
        return False
    pairs = zip(only_a, only_b, strict=True)
    return OSA.distance(a, b) <= len(only_a) and all(len(x + y) > 8 and OSA.distance(x, y) == 1 for x, y in pairs)
