"""People's names in the one spelling that all sources share: `Given Family`, and Chinese names as written."""

import re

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
ORGANISATION = re.compile(
    r"\b(?:Universi[td]\w+|Institut\w*|Depart[ae]?ment\w*|Committee|Commission|Consortium|Collaborat\w+|Council"
    r"|Association|Society|Organi[sz]ation|Foundation|Agency|Academy|Ministry|Laborator\w+|Cent(?:er|re)s?|Group|Team"
    r"|Network|Office|Bureau|School|College|Hospital|Investigators|Task Force|Corporation|Company|Division|Initiative"
    r"|Administration|Inc|Ltd|LLC|GmbH|Corp|of|for)\b"
)
_PARTICLES = frozenset({"da", "das", "de", "del", "della", "den", "der", "di", "dos", "du", "la", "le", "van", "von"})
_INITIAL = re.compile(r"(?:[^\W\d]\.-?)+|[A-Z]{1,3}")
_INITIALS_LAST = re.compile(r"([^,.]+[a-z\u00df-\u024f]) ((?:[A-Z]\.[ -]?)+|[A-Z]|[B-DF-HJ-NP-TV-XZ]{2,3}(?<!NG))")
_AND = re.compile(r"(?:^|,? )(?:and|AND|&) ")
_OTHERS = re.compile(r"(?:[,，;；]? ?\b(?:et al\.?|and others)|[,，;； ]等\.?)$")


def person_name(text: str) -> str:
    """One name as `Given Family Suffix`. An organisation, and a name without a comma, stay as they are.

    >>> [person_name(text) for text in ("King, Jr., Martin Luther", "Beethoven, Ludwig van", "Acme, Inc.", "王小明")]
    ['Martin Luther King Jr.', 'Ludwig van Beethoven', 'Acme, Inc.', '王小明']
    """
    text = " ".join(text.split()).strip(",;，； ")
    if _UNSPACED.match(text):
        parted = _FAMILY_THEN_GIVEN.fullmatch(text)
        return "".join(parted.groups()) if parted else text
    # In `Center, David` the word that tells of an organisation is a family name.
    if ("," not in text and "，" not in text) or is_organisation(re.sub(r"^\w+,(?=[^,]*$)", "", text)):
        return text
    family, *rest = _comma_parts(_LIFETIME.sub("", text)) or [""]
    are_initials = len(rest) == 1 and rest[0] in ("II", "IV") and _is_one_word(family)
    suffixes = [part for part in rest if SUFFIX.fullmatch(part) and not are_initials]
    given = [part for part in rest if part not in suffixes]
    if len(given) == 2 and re.fullmatch(r"[A-Z]\.?", given[1]):  # RefWorks: `Dijk, Joris,D.`
        given = [" ".join(given)]
    if len(given) > 1:
        return text
    words = given[0].split() if given else []
    if len(words) > 1 and SUFFIX.fullmatch(words[-1]):
        suffixes.insert(0, words.pop())
    first = " ".join(words)
    joint = "" if first.endswith(("d'", "d’")) else " "
    return " ".join([first + joint + family, *suffixes]).strip()


def given_first(name: str) -> str:
    """Scopus and PubMed write `Smith J.A.` and `Smith JB`. `Wei LI` and `Andrew NG` are names with capitals."""
    found = _INITIALS_LAST.fullmatch(name)
    return f"{found[2].strip()} {found[1]}" if found and not is_organisation(name) else name


def is_organisation(text: str) -> bool:
    return bool(ORGANISATION.search(text))


def split_names(text: str) -> list[str]:
    """The names in a list as people write one, each spelled by `person_name`.

    >>> split_names("Lovelace, A., Babbage, C. & Menabrea, L. F."), split_names("张三，李四、王五")
    (['A. Lovelace', 'C. Babbage', 'L. F. Menabrea'], ['张三', '李四', '王五'])
    """
    text = _OTHERS.sub("", " ".join(text.split()))
    groups = [group for group in (piece.strip(" ,") for piece in re.split(r"[;；|、]| [·•] ", text)) if group]
    if len(groups) > 1:
        # Semicolons part the names, so a comma is inside one, and only the last joint can be a word.
        names = [*groups[:-1], *_split_at_and(groups[-1])]
        names = [name for each in names for name in (_split_unspaced(each) if _UNSPACED.match(each) else [each])]
    else:
        names = [name for group in groups for piece in _split_at_and(group) for name in _split_at_commas(piece)]
    return [name for name in map(person_name, names) if name]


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
    for part in _comma_parts(_LIFETIME.sub("", text)):
        if parts and (SUFFIX.fullmatch(part) or part.rstrip(".") in ("Inc", "Ltd", "LLC")):
            parts[-1] += f", {part}"
        else:
            parts.append(part)
    if len(parts) == 2 and is_organisation(parts[0]):
        return [text]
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
