"""The names in an export's fields, which have one name each or a list."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from mr.clean.markup import unescape
from mr.clean.names import (
    OTHERS,
    Name,
    has_initials_last,
    is_list,
    is_organisation,
    organisation,
    read_initials_last,
    read_name,
    split_list,
    stated_name,
)

NOBODY = re.compile(
    r"(?i)\W*(?:(?:et\.? al|(?:and )?others|anon(?:ymous)?|unknown(?: author)?|n/a|佚名"
    r"|no authors?(?: name)?(?: available| listed)?|no authorship indicated)\W*)?"
)
_CJK = "\u3000"  # these scripts start here
_AFFILIATION_NUMBERS = re.compile(r"\[[0-9,，]+\]")  # as VIP leaves them
_LETTER_AFTER_NAME = re.compile(r"(?<=[\w.])(?<![A-Z])[^\W\da-z](?!(?<=\..)\.)")
_PREFIX = re.compile(r"(?<!\w)(?:Ma?c|Fitz|[Dd][aei]|[Ee]l|[Aa]l|La|Van)$")  # of a family name such as `McTarn`
_NOT_GIVEN_NAMES = re.compile(r",,|\band\b|&|\d|, [a-z]{4}")


def names_in_fields(texts: Sequence[str]) -> list[Name]:
    """Of a format that has a name to a field or to a line, though some sites put in a list."""
    names = []
    for text in texts:
        family, _, given = text.partition(", ")
        if family.isalpha() and family < _CJK and _is_given_name(given):
            names.append(Name(f"{given} {family}", family, given))
        else:
            names += _names_in_field(text, is_alone=len(texts) == 1)
    return with_initials_first(names)


@lru_cache(maxsize=20_000)
def _is_given_name(text: str) -> bool:
    """A family name of one word never changes how a field is read, and given names repeat far more than whole ones."""
    return _names_in_field(f"Family, {text}") == [Name(f"{text} Family", "Family", text)]


def names_in_lists(texts: Sequence[str]) -> list[Name]:
    """Of a format in which a field is a list in any style."""
    text = ";".join(line for each in texts for line in unescape(each).splitlines())
    return with_initials_first(somebody(map(read_name, split_list(text))))


def family_first(names: list[Name]) -> list[Name]:
    """Web of Science leaves the comma out of some Chinese names: `Wang Cuirong`."""
    return [
        stated_name(*words) if name.family is None and len(words := name.text.split()) == 2 else name for name in names
    ]


def names_between(separator: str, texts: Sequence[str]) -> list[Name]:
    """Of a format that has one separator."""
    return somebody(read_name(name) for text in texts for name in unescape(text).split(separator))


def names_run_together(texts: Sequence[str]) -> list[Name]:
    """Springer writes `Ann VellBo McTarnXueShang Feng`. A name has a space, and ends before the next capital."""
    text, names, start = " ".join(texts), [], 0
    if re.search("[,;] (?![JS]r)", text):
        return names_in_lists(texts)
    for place in (found.start() for found in _LETTER_AFTER_NAME.finditer(text)):
        name = text[start:place]
        is_joint = text[place].isupper() and not name[-1].isupper() and not _PREFIX.search(name)
        if is_joint and " " in name and " " in text[place:]:
            names.append(name)
            start = place
    return somebody(map(read_name, [*names, text[start:]]))


def somebody(names: Iterable[Name]) -> list[Name]:
    """Without placeholders such as `[Anonymous]` and `et al.`."""
    return [name for name in names if not NOBODY.fullmatch(name.text)]


def with_initials_first(names: list[Name]) -> list[Name]:
    """One `Marsh JB` shows that the `Smith MA` beside it has initials too, and is not written like `Jun MA`."""
    if any(has_initials_last(name.text) for name in names if name.family is None):
        return [name if name.family else read_initials_last(name.text) for name in names]
    return names


def _names_in_field(text: str, is_alone: bool = False) -> list[Name]:
    if "\n" in text:
        return [name for line in text.split("\n") for name in _names_in_field(line.strip())]
    text = _AFFILIATION_NUMBERS.sub("", unescape(text))
    if text.endswith(",") and _is_marked_organisation(text[:-1]):
        return somebody([organisation(text[:-1].replace(",,", ","))])
    return one_name_or_list(text, is_alone)


def one_name_or_list(text: str, is_alone: bool) -> list[Name]:
    if NOBODY.fullmatch(text):
        return []
    return somebody(map(read_name, split_list(text) if is_list(text, is_alone) else [OTHERS.sub("", text)]))


def _is_marked_organisation(text: str) -> bool:
    """Reference managers put a comma after an organisation, but some sites put one after `Vell, Ann` too."""
    if "," not in text:
        return not has_initials_last(text) and (";" not in text or is_organisation(text))
    return bool(_NOT_GIVEN_NAMES.search(text))
