"""The third layer: what stands after a visible label, such as `Abstract` or `关键词：`."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, tee
from typing import NamedTuple

from bibmill.pages.regions import MOST_TRIED, Part, is_aside, region_texts, siblings_after
from bibmill.pages.text import BLOCKS, HEADINGS, Element, lines
from bibmill.pages.values import Texts

_LABELS = {
    "abstract": "abstract|(?:中文|内容|文章|论文)?摘 *要|(?:内容)?提要|文摘"
    "|抄録|要旨|초록|resumo|resumen|résumé|zusammenfassung",
    "summary": "summary|synopsis|description|简介",
    "keywords": r"(?:authors?'?s? |uncontrolled |free |additional )?key[ -]?words?(?:\(s\)| and phrases)?|author tags"
    "|(?:中文)?关 *键 *[词字]|關鍵[詞字]|キーワード|palavras[ -]chaves?|palabras claves?"
    "|mots[ -]cl[ée]f?s|schlagw(?:örter|orte)",
    "terms": "index terms|(?:categories and )?tags",
    "title": "title|(?:中文|论文)?(?:题 *名|标题|题目)|篇名",
    "authors": r"authors?(?:\(s\))?|creators?|作 *者(?:姓名)?|著者|研究生",
    "year": "(?:first |date )?published(?: online| on)?|publication (?:date|year)"
    "|(?:date|year) of (?:first )?publication"
    r"(?: \(\w+\))?"
    "|issue date|date issued|year(?: of completion)?|(?:出版|发表|刊出)(?:日期|时间|年份?)"
    "|学位年度|(?:学位)?授予(?:年度|年份|时间)|年份|会议时间",
    "date": "date(?: written)?|posted|online|(?:发布|在线出版|网络首发|在线公开|网络出版)(?:日期|时间)|日期",
    "citation": "journal(?: title| name|[ -]ref(?:erence)?)?|published in|publication|source|conference(?: name)?|venue"
    "|appears in|刊 *名|期刊(?:名称?)?|来源(?:期刊)?|(?:文献)?出 *处|会议名称|母体文献|(?:学位)?授予单位"
    r"|年\W*卷\W*期\W?",
    "cite": "(?:recommended |suggested )?citation|cite as|how to cite|cite this \\w+|引用本文|引用格式",
    "degree": "degree|学位(?:级别|名称)?|授予学位",
    "volume": "volume|卷号?",
    "number": "issue|期号?",
    "pages": "pages|页 *码",
    "doi": "doi|digital object identifier",
}
_WORDS = "|".join(f"(?P<{field}>{pattern})" for field, pattern in _LABELS.items()).replace(" *", r"\s*")
_LABEL = re.compile(
    rf"""\s*+ [【\[]? \s*+ (?=\w) (?-x:{_WORDS})
    (?: \s*+ (?P<mark> [】\]]\s*[:：]? | [:：] )
      | \s*+ (?: $ | — )
      | (?(abstract) (?: \s*+[.–] | (?<=要)\s ) | (?!) )     # Abstract. We…
      | (?(keywords) (?: \s*+[.–] | (?<=词)\s ) | (?!) )
      | (?(year) \s (?= \w+\W+\w*\W*\d{{4}} ) | (?!) )       # Published 3 May 2020
    ) \s*""",
    re.IGNORECASE | re.VERBOSE,
)
# Words that also head menus, tabs and columns are labels only with a colon, in a definition list or in a table's row.
_NEED_A_MARK = frozenset({"title", "citation", "volume", "number", "pages", "date", "degree"})
_OTHER_LABEL = re.compile(r"【[^】]{1,12}】|[\u3400-\u9fff]{2,8}[:：]$|[A-Z][\w ()/-]{1,30}[:：]$")
_PROSE = ("abstract", "summary")
_LISTS = ("keywords", "terms", "authors", "people")
_SECTION = re.compile(
    r"(?i)\W*(?:background|objectives?|aims?|purpose|context|(?:materials and )?methods?|methodology|design|setting"
    r"|results?|findings|conclusions?|significance|interpretation|目的|方法|结果|结论|意义)\b"
)


class _Place(NamedTuple):
    field: str
    element: Element
    in_tail: bool  # the label follows the element and is not in it
    rest: str  # of the text in which the label stands


class Labels:
    """The page's labels, found in one pass that goes only as far down the page as a field needs."""

    def __init__(self, root: Element) -> None:
        self._places = _scan(root)

    def __call__(self, field: str) -> Iterator[Texts]:
        return (texts for _, texts in self.regions(field))

    def count(self, field: str) -> int:
        return sum(1 for _ in self._of(field))

    def regions(self, field: str) -> Iterator[tuple[Element, Texts]]:
        for _, element, in_tail, rest in self._of(field):
            if not is_aside(element):
                yield element, region_texts(field, _value(element, in_tail, rest, field))

    def _of(self, field: str) -> Iterator[_Place]:
        self._places, places = tee(self._places)
        return islice((place for place in places if place.field == field), MOST_TRIED)


def _scan(root: Element) -> Iterator[_Place]:
    for element in root.iter():
        for in_tail, text in ((False, element.text), (True, element.tail)):
            if not text or not (label := _LABEL.match(text)):
                continue
            if field := _field(label, element.getparent() if in_tail else element):
                yield _Place(field, element, in_tail, text[label.end() :])


def _field(label: re.Match[str], holder: Element | None) -> str | None:
    """The field that a label's word stands for where it is."""
    if holder is None or _is_control(holder):
        return None
    field = next(field for field in _LABELS if label[field])
    if label["mark"] or (holder.tail or "").lstrip()[:1] in (":", "：") or _heads_a_row(holder):
        return field
    # A bare `Authors` is as often a menu for them.
    return "people" if field == "authors" else None if field in _NEED_A_MARK else field


def _heads_a_row(element: Element) -> bool:
    cell = next((each for each in (element, *islice(element.iterancestors(), 2)) if each.tag in BLOCKS), element)
    is_first_of_two = cell.tag == "td" and cell.getprevious() is None and len(list(islice(cell.itersiblings(), 2))) == 1
    return cell.tag in ("dt", "th") or is_first_of_two or "label" in element.get("class", "")


def _is_control(element: Element) -> bool:
    """A link, a tab or a form's caption is no label, unless it is a heading that unfolds its section."""
    near = [element, *islice(element.iterancestors(), 2)]
    is_control = any(each.tag in ("title", "textarea") or each.get("href") or each.get("for") for each in near)
    return is_control and not any(each.tag in HEADINGS for each in near)


def _value(label: Element, in_tail: bool, rest: str, field: str) -> list[Part]:
    """What follows a label: the rest of its line if there is any, else the next block and its similar siblings."""
    rank = next((str(each.tag) for each in (label, *islice(label.iterancestors(), 2)) if each.tag in HEADINGS), None)
    inside = islice(siblings_after(label), 1, None) if in_tail else _content(label)
    parts, is_closed = _until_next_label(chain([rest], inside), rank, field)
    for _ in range(5):
        parent = label.getparent()
        if is_closed or parent is None or label.tag == "section" or (lines(parts) and (in_tail or label.tag in BLOCKS)):
            break
        if not in_tail:
            parts, is_closed = _until_next_label(chain(parts, siblings_after(label)), rank, field)
        if lines(parts):
            break
        label, in_tail, parts = parent, False, []
    return parts


def _content(element: Element) -> Iterator[Part]:
    for child in element:
        yield from (child, child.tail or "")


def _until_next_label(parts: Iterable[Part], rank: str | None, field: str) -> tuple[list[Part], bool]:
    """The parts that make one value, and whether something else begins after them. `rank` is the label's, as `h2`."""
    kept: list[Part] = []
    first: Part | None = None
    for part in islice(parts, 4000):
        if isinstance(part, str) and first is None:
            part = part.lstrip(" \n\t:：】]—")
        text = " ".join(lines([part], most=200))
        tag = "" if isinstance(part, str) else str(part.tag)
        is_section = field in _PROSE and (tag > rank if tag in HEADINGS and rank else _SECTION.match(text))
        if text and _starts_another(tag, text, field) and (not is_section or _LABEL.match(text)):
            return kept, True
        if tag in BLOCKS and not is_section and not _continues(first, part, field):
            return kept, True
        if text and first is None and tag not in HEADINGS:
            first = part
        kept.append(part)
    return kept, False


def _starts_another(tag: str, text: str, field: str) -> bool:
    if tag in (*HEADINGS, "dt", "th"):
        return True
    label = _LABEL.match(text)
    if label and not label[field.replace("people", "authors")] and not label["summary"]:
        return bool(label["mark"] or label["keywords"] or label["abstract"])
    # A structured abstract has labels of its own.
    return bool(_OTHER_LABEL.match(text)) and not (field in _PROSE and text.isascii())


def _continues(first: Part | None, block: Part, field: str) -> bool:
    """Whether a block belongs to the value that began with `first`."""
    if first is None or isinstance(block, str):
        return True
    if block.tag == "br":
        return field in (*_PROSE, "authors", "people")
    if isinstance(first, str) or first.tag != block.tag:
        return False
    if first.tag == "p":
        return field in (*_PROSE, "authors", "people")
    return field in (*_PROSE, *_LISTS) and first.get("class") == block.get("class")
