"""Authors: from values that are known to be names, and from a byline, where names stand among much else."""

import re
from collections.abc import Sequence
from itertools import islice

from bibmill.pages.text import HAN, Element, css_names, lines, plain_text
from bibmill.pages.values import Texts
from mr.clean.names import Name, is_organisation, read_name, split_names
from mr.model.publication import Author


class Person(str):
    """A text that names one author, with what the page says of them."""

    orcid: str | None = None
    affiliation: str | None = None
    stated: Name | None = None  # where the page has a field for each part of the name


_ORCID = re.compile(r"(?:\d{4}-){3}\d{3}[\dX]")
_MARK = r"[\d*∗＊†‡§¶#△✉①-⑳¹²³]"
# The marks of footnotes after a name: `Ada Lovelace1,2*, Charles Babbage†`.
_NOTE_MARKS = re.compile(
    rf"(?:(?<=[^\W\d])|(?<=[.\s]))[\[(（]?{_MARK}{{1,3}}(?:[,，] ?{_MARK}{{1,3}}){{0,9}}[\])）]?"
    r"(?= ?(?:$|[,，;；、&\u3400-\u9fff]|and ))"
)
_NOT_A_NAME = re.compile(
    r"(?i)^the |\b(?:authors?|search|profile|google|pub ?med|orcid|e-?mail|download|articles?|info(?:rmation)?|submit"
    r"|guidelines?|log ?in|about|pdf|abstract|affiliations?|publications?|contact|access|instructions?|policy|journals?"
    r"|published|received|volume|issue|admin(?:istrat\w+)?|correspond\w+)\b|作者"
    r"|单位|大学|学院|公司|研究|中心|医院|更多|登录|投稿|下载|摘要|全文|期刊|须知|指南|查[稿看询]|首页|来源"
)
# Many of these are also family or given names, so a text is a button only if it has no other word.
_BUTTON = re.compile(
    r"(?i)(?:(?:view|show|hide|see|read|learn|load|find|sign|share|close|open|go|back|more|less|all|home|page|guide|full"
    r"|text|details?|list|menu|window|dialog|modal|this|the|to|on|in|up|out|semantic|scholar|twitter|facebook)\b ?)+"
)
_NAME_MARK = re.compile(r"(?i)(?:author|contrib\w*|creator|person|full)[-_]*name|(?:^|\s)name(?:\s|$)")
_WORD = r"[^\W\d_][^\W\d_'’.-]*(?:['’.-]+[^\W\d_]+)*\.?"
_LATIN_NAME = re.compile(rf"{_WORD}(?: {_WORD}){{1,5}}")
_HAN_NAME = re.compile(r"[\u3400-\u9fff] ?[\u3400-\u9fff]{1,3}|[\u3400-\u9fff]{1,7}[·•][\u3400-\u9fff·•]{1,9}")


def read_authors(texts: Texts) -> list[Author]:
    """One author for each text, unless there is one text and it is a list."""
    authors: list[Author] = []
    for text in texts:
        written = plain_text(text)
        written = written if is_organisation(written) else _NOTE_MARKS.sub(" ", written)
        one_of_many = len(texts) > 1 or (isinstance(text, Person) and not re.search(r" and |,.*,", written))
        is_list = not one_of_many or ";" in written or bool(HAN.match(written))
        names = _listed_names(written) if is_list else [read_name(written)]
        names = [name for name in names if any(map(str.isalpha, name.text)) and "://" not in name.text]
        if len(names) == 1 and isinstance(text, Person):
            orcid = _ORCID.search(text.orcid or "")
            name = text.stated._replace(text=names[0].text) if text.stated else names[0]
            _add(authors, Author.named(name, orcid=orcid and orcid[0], affiliation=text.affiliation))
        else:
            authors += map(Author.named, names)
    # Two authors can share a name, but a whole list that comes twice is the page's repetition.
    half = len(authors) // 2
    spelled = [author.name for author in authors]
    return authors[:half] if spelled[:half] == spelled[half:] else authors


def _listed_names(text: str) -> list[Name]:
    """Between semicolons, `Family, Given` states the parts of a name."""
    stated = {name.text: name for name in map(read_name, text.split(";"))}
    return [stated.get(name, Name(name)) for name in split_names(text)]


def _add(authors: list[Author], author: Author) -> None:
    """Some sites repeat an author's tag before each further affiliation."""
    last = authors[-1] if authors else Author("")
    has_other_place = last.affiliation and author.affiliation and author.affiliation not in last.affiliation.split("; ")
    if last.name == author.name and has_other_place and len({last.orcid, author.orcid} - {None}) < 2:
        last.affiliation, last.orcid = f"{last.affiliation}; {author.affiliation}", last.orcid or author.orcid
    else:
        authors.append(author)


def are_abbreviated(authors: Sequence[Author]) -> bool:
    """Whether the names have the form `Darwin CR`."""
    return all(re.fullmatch(r".*[a-z] [A-Z]{1,3}", author.name) for author in authors)


def byline_names(parts: Sequence[Element | str]) -> list[str]:
    """The names in a part of a page: those marked as names, else what looks like one in its text."""
    inside = [each for part in parts if not isinstance(part, str) for each in islice(part.iter(), 20_000)]
    marked = {each: None for each in inside if _NAME_MARK.search(css_names(each))}
    outermost = [each for each in marked if not any(above in marked for above in each.iterancestors())]
    names = [name for each in outermost for name in _names(lines([each], notes=False)[:1])]
    names = names or _names(lines(parts, items=True, notes=False))
    # A pop-up card repeats the name just before it.
    return [Person(name) for place, name in enumerate(names) if names[place - 1 : place] != [name]]


def _names(written: Texts) -> list[str]:
    names = []
    for line in written:
        line = re.sub(r"(?i)^by:? |\S+@\S+|[(（][^()（）]*[)）]", "", line[:20_000])
        line = _NOTE_MARKS.sub(", ", line).strip(" ,，")
        for piece in line.split(";"):
            # In `Name, Institute, Town` the names end where the affiliation begins.
            fields = piece.split(", ")
            end = next((place for place, field in enumerate(fields) if is_organisation(field)), len(fields))
            if 0 < end < len(fields) and " " in fields[0].strip():
                end = 1 if end <= 2 else end
            names += [name for name in split_names(", ".join(fields[:end])) if _is_name(name)]
    return names


def _is_name(text: str) -> bool:
    if len(text) > 50 or _NOT_A_NAME.search(text) or _BUTTON.fullmatch(text) or is_organisation(text):
        return False
    if HAN.match(text):
        return bool(_HAN_NAME.fullmatch(text))
    return bool(_LATIN_NAME.fullmatch(text)) and text[0].isupper() and not text.split()[-1].islower()
