"""People's names in the one spelling that all sources share: `Given Family`, and Chinese names as written."""

import re
import unicodedata
from typing import NamedTuple

from mr.clean.given_names import GIVEN_NAMES

_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_UNSPACED = re.compile(f"[{_HAN}\u3040-\u30ff\uac00-\ud7af]")  # scripts that put the family name first, with no space
_FAMILY_THEN_GIVEN = re.compile(
    f"([{_HAN}\uac00-\ud7af]|欧阳|司马|上官|诸葛|司徒|皇甫|夏侯) ?[,，] ?([^\\W\\d]{{1,2}})"
)
_COMMON_FAMILIES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢"
    "姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严莫孔向常"
)
SUFFIX = re.compile(r"(?:[JS]n?r\.?|II|III|IV|2nd|3rd|[4-9]th)")
_DEGREE = re.compile(r"Ph\.? ?D\.?|D\.?Phil\.?|M\.?Sc\.?|B\.?Sc\.?|MPH|MBBS|MBA|PharmD|FRC[PS]\w*|MD|RN")
_LIFETIME = re.compile(r",? \(?(?:b\. )?\d{4}\??[-–](?:\d{4})?\)?\.?$")  # as library catalogues add
# After a name: a role, a footnote's mark, an author id or an e-mail address.
_NOTE = re.compile(
    r"(?:(?:,|(?<=[-\d])) (?:author|editor|translator|compiler|illustrator)\.?"
    r"|,? \((?:[Ee]ds?\.?|[Ee]ditor|[Aa]uthor|Hrsg\.|\d{5,})\)| ?[*†‡]{1,3}| <[^\s@]+@\S+>){1,3}$"
)
ORGANISATION = re.compile(
    r"\b(?:Universi[td]\w+|Institut\w*|Depart[ae]?ment\w*|Committee|Commission|Consortium|Collaborat\w+|Council"
    r"|Association|Society|Organi[sz]ation|Foundation|Agency|Academy|Ministry|Laborator\w+|Cent(?:er|re)s?|Group|Team"
    r"|Network|Office|Bureau|School|College|Hospital|Investigators|Task Force|Corporation|Company|Division|Initiative"
    r"|Administration|Inc|Ltd|LLC|GmbH|Corp|of|for)\b"
)
_PARTICLES = frozenset({"da", "das", "de", "del", "della", "den", "der", "di", "dos", "du", "la", "le", "van", "von"})
_INITIAL = re.compile(r"(?:[^\W\d]\.-?)+|[A-Z]{1,3}")
_CAPITAL = "[A-ZÀ-ÖØ-ÞĆČĐİĽŁŘŚŞŠŹŻŽΑ-ΩА-Я]"
_DOTTED = rf"(?![JS]r){_CAPITAL}[a-z]?\."  # `J.`, `Yu.`
_INITIALS = rf"(?:{_DOTTED}[ -]?|{_CAPITAL}-){{0,6}}(?:{_DOTTED}|{_CAPITAL})|{_CAPITAL}{{2,4}}"
_INITIALS_LAST = re.compile(
    rf"(?P<family>(?:St\. ?)?[^,.]*?[^,. ]) (?P<initials>{_INITIALS})(?:,? (?P<suffix>{SUFFIX.pattern}))?"
)
# What may as well be a short family name in capitals, or a suffix.
_WORD_IN_CAPITALS = re.compile(
    r"NG|II|IV|[BFGHLQSWXYZ]U|[LNQXY]I|[GHKLY]E|[DHJKL]O|[HMO]A|AN|OH|(?=\w{3,4}$).*[AEIOUY].*"
)
_INITIAL_THEN_WORD = re.compile(rf"(?<!\w){_CAPITAL}\. ?\w\w")
_AND = re.compile(r"(?:^|,? )(?:and|AND|&) ")
OTHERS = re.compile(r"(?:[,，;；]? ?\b(?:et al\.?|and others)|[,，;； ]等\.?)$")


class Name(NamedTuple):
    """A name with its parts, where the source states them. An organisation has `family` and no `given`."""

    text: str  # `Given Family Suffix`
    family: str | None = None
    given: str | None = None


def stated_name(family: str | None, given: str | None, suffix: str | None = None) -> Name:
    """The name of a person whose source has a field for each part.

    >>> stated_name("Alembert", "Jean d'").text, stated_name("王", "小明").text
    ("Jean d'Alembert", '王小明')
    """
    family, given = (family or "").strip(), (given or "").strip()
    if _UNSPACED.match(family) and _UNSPACED.match(given):
        text = family + given
    else:
        text = given + ("" if given.endswith(("d'", "d’")) else " ") + family
    return Name(f"{text} {suffix or ''}".strip(), family or None, (given or None) if family else None)


def organisation(text: str) -> Name:
    """The name of what the source marks as an organisation."""
    return Name(text := " ".join(text.split()), text)


def read_name(text: str) -> Name:
    """One name as written. `Family, Given` states its parts; `Given Family` does not, and stays as it is.

    >>> read_name("King, Jr., Martin Luther"), read_name("Acme, Inc.").family, read_name("Ada Lovelace").family
    (Name(text='Martin Luther King Jr.', family='King', given='Martin Luther'), 'Acme, Inc.', None)
    """
    text = _without_notes(" ".join(text.split()).strip(",;，； "))
    if _UNSPACED.match(text):
        parted = _FAMILY_THEN_GIVEN.fullmatch(text)
        return Name("".join(parted.groups()), *parted.groups()) if parted else Name(text)
    # In `Center, David` the word that tells of an organisation is a family name.
    if is_organisation(re.sub(r"^\w+,(?=[^,]*$)", "", text)):
        return organisation(text)
    if "," not in text and "，" not in text:
        return Name(text)
    family, *rest = _comma_parts(_LIFETIME.sub("", text)) or [""]
    are_initials = len(rest) == 1 and rest[0] in ("II", "IV") and _is_one_word(family)
    suffixes = [part for part in rest if SUFFIX.fullmatch(part) and not are_initials]
    given = [part for part in rest if part not in suffixes]
    if len(given) == 2 and re.fullmatch(r"[A-Z]\.?", given[1]):  # RefWorks: `Dijk, Joris,D.`
        given = [" ".join(given)]
    if len(given) > 1:
        return Name(text)
    if not given:
        return Name(" ".join([family, *suffixes]))
    parts = [family, given[0]]
    for place, part in enumerate(parts):
        start, _, last = part.rpartition(" ")
        if start and SUFFIX.fullmatch(last):
            parts[place], suffixes = start, [last, *suffixes]
    return stated_name(parts[0], parts[1], " ".join(suffixes))


def person_name(text: str) -> str:
    """One name as `Given Family Suffix`. An organisation, and a name without a comma, stay as they are."""
    return read_name(text).text


def read_initials_last(text: str) -> Name:
    """One name of a source that writes all as `Smith JA` or `Reed W.F. Jr`. Any other form is read by `read_name`."""
    found = _INITIALS_LAST.fullmatch(" ".join(text.split()))
    if found and not is_organisation(text):
        return stated_name(found["family"], found["initials"], found["suffix"])
    return read_name(text)


def has_initials_last(text: str) -> bool:
    """Whether a name ends in what can only be initials."""
    found = _INITIALS_LAST.fullmatch(text)
    return bool(found and found["family"][-1].islower() and not _WORD_IN_CAPITALS.fullmatch(found["initials"]))


def is_organisation(text: str) -> bool:
    return bool(ORGANISATION.search(text))


def split_names(text: str) -> list[str]:
    """The names in a list as people write one, each spelled by `person_name`.

    >>> split_names("Lovelace, A., Babbage, C. & Menabrea, L. F."), split_names("张三，李四、王五")
    (['A. Lovelace', 'C. Babbage', 'L. F. Menabrea'], ['张三', '李四', '王五'])
    """
    return [name for name in map(person_name, split_list(text)) if name]


def split_list(text: str) -> list[str]:
    """The names in a list, each as it is written."""
    text = OTHERS.sub("", " ".join(text.split()))
    groups = [group for group in (piece.strip(" ,") for piece in re.split(r"[;；|、]| [·•] ", text)) if group]
    if len(groups) > 1:
        # Semicolons separate names, so a comma is inside one, and only the last joint can be a word.
        names = [*groups[:-1], *_split_at_and(groups[-1])]
        return [name for each in names for name in (_split_at_commas(each) if is_list(each) else [each])]
    return [name for group in groups for piece in _split_at_and(group) for name in _split_at_commas(piece)]


def is_list(text: str, is_alone: bool = False) -> bool:
    """Whether text that should be one name is surely several. `García Márquez, Gabriel José` is one.

    `Ann Vell, Bo Tarn` is two only if it `is_alone`, with no other name beside it.
    """
    text = _without_notes(text)
    if _UNSPACED.match(text) or ";" in text or "；" in text:
        return True
    if len(joined := _AND.split(text)) > 1 and all(" " in name for name in joined) and not is_organisation(text):
        return True
    first, _, second = text.partition(",")
    if " " in first and " " in second.strip():  # a family name has no initial
        before_name = _INITIAL_THEN_WORD.search(first) and not _INITIAL.fullmatch(second.split()[-1])
        has_initials = first.endswith(".") or has_initials_last(second.partition(",")[0].strip())
        is_two = is_alone and _is_given_name(first.split()[0]) and not _ends_like_given_names(second)
        if before_name or is_two or (has_initials and has_initials_last(first)):
            return not is_organisation(first)
    name = read_name(text)
    return "," in name.text and name.family is None


def _without_notes(text: str) -> str:
    return _NOTE.sub("", text) if text.endswith((")", ">", "*", "†", "‡", "or", "or.", "er", "er.")) else text


def _is_given_name(word: str) -> bool:
    return unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode().lower() in GIVEN_NAMES


def _ends_like_given_names(text: str) -> bool:
    """`Ana María`, `Mario J.` and `Luis de` do."""
    last = text.split()[-1]
    return (
        _is_given_name(last) or last.lower() in _PARTICLES or bool(_INITIAL.fullmatch(last) or SUFFIX.fullmatch(last))
    )


def _split_at_and(text: str) -> list[str]:
    """`Food and Drug Council` is one name: a joint counts only after what can be a person."""
    first, *rest = _AND.split(text)
    names = [first]
    for piece in rest:
        last = names[-1].rpartition(", ")[2]
        begins_one = last and " " not in names[-1] and not _UNSPACED.match(last) and is_organisation(piece)
        goes_on = re.search(" (?:of|for|on) ", last) and is_organisation(last) and "," not in piece
        if (begins_one or goes_on) and not piece.lower().startswith("the "):
            joint = " & " if f" & {piece}" in text else " and "
            names[-1] += joint + piece
        else:
            names.append(piece)
    return names


def _split_at_commas(text: str) -> list[str]:
    if _UNSPACED.match(text):
        return _split_unspaced(text)
    parts: list[str] = []
    for part in _comma_parts(_LIFETIME.sub("", _without_notes(text))):
        if parts and (SUFFIX.fullmatch(part) or part.rstrip(".") in ("Inc", "Ltd", "LLC")):
            parts[-1] += f", {part}"
        else:
            parts.append(part)
    if len(parts) == 2 and is_organisation(parts[0]):
        return [text]
    if 2 * sum(bool(_INITIALS_LAST.fullmatch(part)) for part in parts) > len(parts):
        return parts
    pairs = list(zip(parts[::2], parts[1::2], strict=False))
    if len(parts) % 2 == 0 and all(_is_one_person(*pair) for pair in pairs):
        return [", ".join(pair) for pair in pairs]
    # In `Lovelace, Ada, Charles Babbage` only the first name is turned round.
    return [", ".join(parts[:2]), *parts[2:]] if len(parts) > 2 and _is_one_word(parts[0]) else parts


def _split_unspaced(text: str) -> list[str]:
    if _FAMILY_THEN_GIVEN.fullmatch(text):
        return [text]
    parts, words = re.split("[,，]", text), text.split()
    # A space may be inside a name (`王 伟`, `山田 太郎`), unless the words are long or each starts a Chinese name.
    spaced = all(_UNSPACED.match(word) and len(word) > 1 for word in words)
    spaced = spaced and (len("".join(words)) > 5 or all(word[0] in _COMMON_FAMILIES for word in words))
    return words if len(parts) == 1 and spaced else parts


def _comma_parts(text: str) -> list[str]:
    """What stands between commas, less any degrees. After a lone family name `MD` is a pair of initials."""
    parts: list[str] = []
    for part in filter(None, map(str.strip, re.split("[,，]", text))):
        if not (parts and _DEGREE.fullmatch(part) and (len(parts) > 1 or not _is_one_word(parts[0]))):
            parts.append(part)
    return parts


def _telling_words(part: str) -> list[str]:
    words = part.replace(",", " ").split()
    return [word for word in words if word.lower() not in _PARTICLES and not SUFFIX.fullmatch(word)]


def _is_one_word(part: str) -> bool:
    return len(_telling_words(part)) <= 1


def _is_one_person(family: str, given: str) -> bool:
    """Whether two neighbours in a list with commas are `Family, Given` and not two whole names."""
    if _is_one_word(family) or _is_one_word(given):
        return True
    # `Ramón y Cajal, S. F.` is one person; in `Darwin C., Wallace A.` both parts end in an initial.
    return bool(_INITIAL.fullmatch(_telling_words(given)[-1])) and not _INITIAL.fullmatch(_telling_words(family)[-1])
