"""Regions, the parts of a page that labels or class names point to: whether one is this paper's, and its texts."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from bibmill.pages.bylines import byline_names
from bibmill.pages.text import BLOCKS, HEADINGS, LINE_BREAK, Element, css_names, lines, start_of, weight
from bibmill.pages.values import Texts

Part = Element | str

MOST_TRIED = 12  # regions for one field, so that a page with thousands costs no more

_ASIDE_MARK = re.compile(
    r"(?i)(?<![a-z])(?:references?|refs?|ref-?list|bibliograph(?:y|ies)|related|recommend\w*|similar|cited-?by|citing"
    r"|most-?(?:read|cited)|comments?|(?:tag|keyword|word)?cloud|navbar|(?:main|top)-?menu|graphical|teaser|modal)(?![a-z])"
)
_ASIDE_HEADING = re.compile(
    r"(?i)[\W\d]*(?:references?|bibliography|literature cited|works cited|cited by|(?:related|similar|recommended) \w+"
    r"|参考文献|引证文献|相[似关](?:文献|文章|论文))[\W\d]*"
)
_AFTER_ABSTRACT = re.compile(
    r"(?i)[【\[]?(?:key ?words?|index terms|关键[词字]|中图分类号|references$|(?:1\.? )?introduction$|download |JEL |©"
    r"|received:? \d|doi ?:)"
)
_HEADING_ONLY = re.compile(r"(?i)\W*+(?:abstract|summary|key ?words?|摘\s*要|关键[词字])\W*")
_SEARCH = re.compile(r"(?i)\b(?:do)?search|keyword|[?&](?:q|query|term)=|/tags?/")


def is_menu(element: Element) -> bool:
    """Whether an element is the site's own navigation, header or footer, not a paper's or an entry's."""
    is_frame = (
        element.tag in ("header", "footer")
        and next(element.iterancestors("article", "li", "main", "section"), None) is None
    )
    return element.tag == "nav" or is_frame


def is_aside(element: Element) -> bool:
    """Whether an element is in the site's menus, or among the references or the other papers that the page names."""
    for depth, above in enumerate((element, *islice(element.iterancestors(), 8))):
        if above.tag in ("body", "main") or above.find("h1") is not None:
            break
        if (above.tag != "header" and is_menu(above)) or (
            _ASIDE_MARK.search(css_names(above)) and above.find(".//h1") is None
        ):
            return True
        if depth < 5 and above.tag not in HEADINGS and _ASIDE_HEADING.fullmatch(_heading_before(above)):
            return True
    return False


def _heading_before(element: Element) -> str:
    """The nearest heading among an element's preceding siblings. Older pages make one of a short bold paragraph."""
    for sibling in islice(element.itersiblings(preceding=True), 300):
        is_bold = len(sibling) == 1 and sibling[0].tag in ("b", "strong") and not (sibling[0].tail or "").strip()
        if sibling.tag in HEADINGS or (is_bold and sibling.tag == "p"):
            return start_of(sibling)[:60]
    return ""


def siblings_after(element: Element) -> Iterator[Part]:
    yield element.tail or ""
    for sibling in element.itersiblings():
        yield from (sibling, sibling.tail or "")


def parts_after(element: Element) -> Iterator[Part]:
    """All that follows an element on the page."""
    for above in (element, *element.iterancestors()):
        if above.tag in BLOCKS:
            yield LINE_BREAK
        yield from siblings_after(above)


def region_texts(field: str, parts: list[Part]) -> Texts:
    """What a region offers for a field; nothing when it has not that field's shape."""
    if field in ("authors", "people"):
        return byline_names(parts)
    if field in ("keywords", "terms"):
        return _keywords(parts)
    if field in ("abstract", "summary"):
        return _abstract(parts)
    found = lines(parts)
    return [" ".join(found[:4])[:600]] if field in ("citation", "cite") else found[:1]


def _abstract(parts: list[Part]) -> Texts:
    found = lines(parts)
    heading = next((place for place, line in enumerate(found[:3]) if _HEADING_ONLY.fullmatch(line)), -1)
    found = list(takewhile(lambda line: not _AFTER_ABSTRACT.match(line), found[heading + 1 :]))
    # Short lines after the last sentence are the captions of whatever comes next.
    prose = [place for place, line in enumerate(found, 1) if weight(line) >= 100 or line.endswith((".", "。", "…"))]
    text = " ".join(found[: max(prose, default=0)])
    linked = sum(len(start_of(link).strip()) for link in _links(parts))
    is_prose = weight(text) >= 100 or (weight(text) >= 20 and text.endswith((".", "。", "…")))
    return [text] if is_prose and weight(text) <= 15_000 and linked * 2 < len(text) else []


def _keywords(parts: list[Part]) -> Texts:
    links = _links(parts)
    # Where keywords are links to a search, the other links beside them are the journal's sections.
    searches = [link for link in links if _SEARCH.search(link.get("href", ""))]
    if 2 <= len(searches) < len(links):
        found = [" ".join(lines([link])) for link in searches]
    else:
        found = [line for line in lines(parts, items=True) if not _HEADING_ONLY.fullmatch(line)]
    words = [line for line in found if len(line) > 1]
    has_menus = len(set(words)) * 3 < len(words) * 2  # the same few commands under each term
    return found if not has_menus and len(found) <= 60 and 3 <= weight("".join(found)) <= 1000 else []


def _links(parts: list[Part]) -> list[Element]:
    return [link for part in parts if not isinstance(part, str) for link in part.iter("a")]
