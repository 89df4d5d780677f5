"""How alike two titles are, and what a title says about the kind of publication."""

import re
from functools import cached_property

from rapidfuzz.distance import OSA, Indel

from mr.match.works.text import fold, words

# What databases add to a title: `[Chinese]`, `[Review] [45 refs]`, `(Structured abstract)`, the title in another
# language, an abstract's number. These two patterns serve both `re` and RE2.
NOTES = (
    r"^(?:retracted(?: article)?|withdrawn|abstract (?:no\.? )?[a-z]*\d+) ?: ?"
    r"|(?:[ .]+\[[^\[\]]*(?:\]|$)|[ .]+<original>.*"
    r"|[ .]*\((?:review|(?:structured |provisional |extended )?abstract|article in [a-z]+)\)"
    r"|[ .]*\((?:retracted article|panel|tutorial|keynote|invited)[^)]*\)"
    r')+[ ."]*$'
)
SUBTITLE = r"[:?]|[.;] | -+ | \("

_LONGEST = 600  # characters that are compared, since the cost is their square
_NOTES = re.compile(NOTES)
_NOTICES = {
    "erratum": r"^(?:\w+ )?(?:errat(?:um|a)|corrigend(?:um|a)|addendum)\b|^(?:author |publisher )?corrections?"
    r"(?: to\b| ?[:.(]|$)|[\[(:.] ?(?:erratum|corrigendum|correction)(?:[\]).]*$| to .*\(\d{4}\))"
    r"|\(vol\.? \d+, p",
    "retraction": r"^(?:retraction|notice of retraction|expression of concern)(?: note| notice)?"
    r"(?: to\b| ?[:.]| (?:of|for) ?[:\"'-])|\(retraction of ",
    "reply": r"\b(?:reply|rejoinder)(?: to\b| by\b| from\b| ?:|[\]).]*$)|\bauthors?\W?s?\W? respon[sd]"
    r"|^response(?: ?:| by\b| to ?(?:(?:the )?(?:letter|comment)|[:\"'-]))"
    r"|(?:[\[(:.?]| -) ?(?:in |a )?response[\]).]*$",
    "comment": r"^(?:re ?:|(?:invited |editorial )?comment(?:s|ary)?(?: on\b| to\b| ?:)|letter (?:by|regarding)\b)",
}
_NOTICE_WORDS = re.compile(r"errat|corr[ie]|addend|\(vol|re(?:tract|ply|join|spon| ?:)|concern|comment|letter")
_GENERIC = frozenset(
    words(
        "editor editors editorial guest preface foreword introduction chair chairs president message column news notes"
        " note letter letters reply authors author response comment commentary discussion abstracts book books review"
        " reviews index contents announcement announcements calendar obituary highlights this issue special report"
        " reports erratum errata correction corrigendum untitled not available front back matter conclusion conclusions"
        " call calls papers table board acknowledgment acknowledgments acknowledgement acknowledgements bibliography"
        " references appendix abstract summary correspondence afterword epilogue prologue welcome case quiz"
        " vorwort einleitung editoriale presentacion prefacio prologo introduccion introducao apresentacao"
    )
)
_ROMAN = [tens + ones for tens in ("", "x", "xx", "xxx", "xl") for ones in ("", *words("i ii iii iv v vi vii viii ix"))]
_NUMERALS = {
    word: str(number)
    for series in (_ROMAN[1:], words("one two three four five six seven eight nine ten"))
    for number, word in enumerate(series, 1)
} | {"first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th", "fifth": "5th", "versus": "vs"}
_VOWEL = re.compile("[aeiou]")
_IDEOGRAPHS = "\u2e80"  # and all scripts after them
_DIGITS = re.compile(r"\d+")
_PART_WORDS = frozenset(words("part pt vol volume chapter teil partie parte ed edn edition"))
_PART = re.compile(rf"\b(\d+)\w* ed(?:ition|n)?\b|\b(?:{'|'.join(sorted(_PART_WORDS))}) (\d+|[a-d])\b")
_BRITISH = re.compile(r"[ao](?=e)|(?<=o)u|(?<=l)l")
_FILLERS = frozenset(words("a an and the of s in on for to from"))
# A title with one of these more is another study, or another paper of the same study.
_DECISIVE = frozenset(
    words(
        _BRITISH.sub(
            "",
            "non not no without protocol rationale follow secondary subgroup hoc revisited update"
            " summary supplementary appendix dataset commentary reprint",
        )
    )
)
_ABOUT = frozenset(words("of to for on from about regarding"))  # before a quoted title: `Additional file 1 of …`
_UMLAUT = re.compile(r"(?<=[aou])e")


class Title:
    def __init__(self, text: str) -> None:
        self._written = fold(text[:_LONGEST])
        may_have_notes = "[" in text or "(" in text or "<" in text or ":" in text[:24]
        bare = _NOTES.sub("", self._written) if may_have_notes else self._written
        self.has_notes = bare != self._written
        self._words = words(bare)
        self.letters = "".join(self._words)
        self.notice = _notice(self._written)
        self.signs = bare.count("+") + bare.count("#")  # which tell `C++` from `C`, and `HER2+` from `HER2-`
        self.is_translated = text.startswith("[")  # as PubMed marks it

    @property
    def is_latin(self) -> bool:
        return len(self.letters.encode()) < 1.5 * len(self.letters)

    @property
    def is_short(self) -> bool:
        return len(self._words) < 5 and len(self.letters.encode()) < (36 if self.is_latin else 18)

    @property
    def is_generic(self) -> bool:
        """Whether a journal may use it again in each issue."""
        if len(self._words) > 8:
            return False
        telling = [word for word in self._words if word not in _FILLERS]
        return 2 * sum(word in _GENERIC for word in telling) > len(telling) or telling[:2] == ["no", "title"]

    def is_about(self, other: "Title") -> bool:
        """Whether it is the other title after words such as `Reprint of` or `Closure to`."""
        size, starts = len(other._words), (place + 1 for place, word in enumerate(self._words) if word in _ABOUT)
        return any(self._words[start : start + size] == other._words for start in starts)

    @cached_property
    def terms(self) -> list[str]:
        """The words that matter, in American spelling and with numerals as digits."""
        kept = " ".join([_NUMERALS.get(word, word) for word in self._words if word not in _FILLERS])
        return _BRITISH.sub("", kept).replace("z", "s").split()

    @cached_property
    def part(self) -> list[tuple[str, str]]:
        """The numbers of a part, a volume or an edition."""
        written = words(self._written)
        if _PART_WORDS.isdisjoint(written):
            return []
        return _PART.findall(" ".join([_NUMERALS.get(word, word) for word in written]))

    @cached_property
    def translation(self) -> str:
        """The title in another language, which Embase and Scopus put in brackets."""
        return "".join(words(self._written.partition(" [")[2]))


def _notice(folded: str) -> str | None:
    """`erratum`, `retraction`, `reply` or `comment`. `[Erratum appears in …]` marks the article itself."""
    if not _NOTICE_WORDS.search(folded):
        return None
    return next((kind for kind, pattern in _NOTICES.items() if re.search(pattern, folded)), None)


def compare_titles(a: Title, b: Title) -> str:
    """One of these, from the most alike to the least:

    same       but for spelling, small words and slips of a letter
    similar    one has more, such as a subtitle, or is cut off
    reworded   a few words are others, as in two translations, but also in two studies of one series
    related    most of the shorter one's words are in the other
    numbered   alike but for a number, such as a part's
    different
    """
    if a.letters == b.letters or _UMLAUT.sub("", a.letters) == _UMLAUT.sub("", b.letters):
        if (a.has_notes or b.has_notes) and _parts_differ(a, b):
            return "numbered"
        return "same" if bool(a.signs) == bool(b.signs) else "reworded"
    short, long = sorted((a, b), key=lambda title: (len(title.letters), title.letters))
    one, other = "".join(short.terms), "".join(long.terms)
    if _parts_differ(a, b):
        return "numbered"
    if one == other or any(_is_translation(x, y) for x, y in ((a, b), (b, a))):
        return "same"
    only_short, only_long = _unshared(short.terms, long.terms)
    likeness = Indel.normalized_similarity(one, other)
    numbers = ["".join(_DIGITS.findall(text)) for text in (one, other)]
    if likeness > 0.8 and Indel.distance(*numbers) > abs(len(numbers[0]) - len(numbers[1])):
        return "numbered"
    if not only_short and not only_long and numbers[0] == numbers[1] and OSA.distance(one, other) <= 3:
        return "same"
    is_within = one and (other.startswith(one) or other.endswith(one))
    if is_within or (not only_short and len(short.terms) > 2 and likeness > 0.6):
        is_sequel = a.part != b.part or other.removeprefix(one).isdigit() or _are_decisive(only_long)
        is_reordered = sorted(short.terms) == sorted(long.terms) and other not in one * 2  # but for a moved subtitle
        is_other = is_sequel or is_reordered or long.is_about(short)
        return "reworded" if is_other or short.is_generic or len(short.terms) < 3 else "similar"
    if likeness > 0.8:
        return "reworded"
    return "related" if len(only_short) < len(short.terms) / 2 and not short.is_generic else "different"


def _are_decisive(added: list[str]) -> bool:
    """A lone letter is, since `vitamin A` has lost its own as a small word."""
    return not _DECISIVE.isdisjoint(added) or (len(added) == 1 and "a" <= added[0] <= "z" and len(added[0]) == 1)


def _parts_differ(a: Title, b: Title) -> bool:
    return bool(a.part and b.part and a.part != b.part)


def _is_translation(a: Title, b: Title) -> bool:
    return len(a.letters) > 20 and Indel.normalized_similarity(a.letters, b.translation) > 0.97


def _unshared(a: list[str], b: list[str]) -> tuple[list[str], list[str]]:
    """Each list's words that the other lacks. A long word is the same with a slip of one letter, or cut in two."""
    only_a, only_b = [word for word in a if word not in b], [word for word in b if word not in a]

    def left(ours: list[str], theirs: list[str], whole: list[str]) -> list[str]:
        joined = {x + y for x, y in zip(whole, whole[1:], strict=False)}
        return [word for word in ours if word not in joined and not any(_is_slip(word, each) for each in theirs)]

    return left(only_a, only_b, b), left(only_b, only_a, a)


def _is_slip(a: str, b: str) -> bool:
    """Not where a letter tells much, as in `efferent`, `macrovascular`, `nitrite`, `IL17F` and Chinese."""
    if a[0] != b[0] or not (a + b).isalpha() or max(a) >= _IDEOGRAPHS:
        return False
    if len(a) == len(b) and sorted(a) != sorted(b) and _VOWEL.sub("a", a) == _VOWEL.sub("a", b):
        return False
    if len(a) > 2 < len(b) and (a in (b + "s", b + "es") or b in (a + "s", a + "es")):
        return True
    is_long = len(a + b) > 8 and (len(a) != len(b) or a[1] == b[1])
    return OSA.distance(a, b, score_cutoff=1) == 1 and (is_long or sorted(a) == sorted(b))
