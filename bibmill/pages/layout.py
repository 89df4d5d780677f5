"""The fourth layer: what class names and the order of a page say, as the heading and the byline beneath it."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from bibmill.pages.bylines import byline_names
from bibmill.pages.regions import MOST_TRIED, Part, is_aside, parts_after, region_texts
from bibmill.pages.text import (
    BLOCKS,
    HEADINGS,
    LINE_BREAK,
    Element,
    css_names,
    letters,
    lines,
    plain_text,
    text_of,
    weight,
)
from bibmill.pages.values import Texts, is_cut_short

_MARKS = {
    "abstract": r"abstract|zhaiyao|(?<![a-z])abs(?:tr)?(?![a-z])"
    r"|(?:paper|article|item|record)[-_]*(?:description|summary)",
    "keywords": r"keyword|(?<![a-z])kwd",
    "authors": r"author(?!i[tz])|byline|creator|contrib",
    "title": r"title|headline|biaoti",
    "date": r"(?:pub\w{0,9}|cover|issue)[-_]*(?:date|year)|date[-_]*pub|(?<![a-z])(?:date(?:line)?|year)(?![a-z])",
    "citation": r"(?:journal|periodical|magazine|publication|conference|source)[-_]*(?:name|title|info)|venue"
    r"|(?<!\S)journal(?!\S)",
    "pages": r"page-?range",
}
_MARK = {field: re.compile(pattern) for field, pattern in _MARKS.items()}
_ANY_MARK = re.compile(
    "abs|zhai|descr|summ|keyw|kwd|auth|byl|crea|contr|title|headl|biao|date|year|name|info|ven|jour|ran"
)
_NOT_CONTENT = frozenset({"html", "body", "meta", "link", "input", "form", "img", "main", "label"})
_TITLE_JOINT = re.compile(r"\s[|–—·:>-]\s|\s?[|_\[\]]\s?|--|(?<=[\u3400-\u9fff])-(?=[\u3400-\u9fff《【])")
_VENUE_WORD = re.compile(
    r"\b(?:Journal|Proceedings|Transactions|Magazine|Conference|Symposium|Annals|Bulletin|Letters|Quarterly|Revista)\b"
    r"|(?:学报|杂志|学刊|通报)(?:[(（].{0,20}[)）])?$"
)
# The word starts or ends a journal's name, or comes before `of` or `on`.
_VENUE_NAME = re.compile(rf"^(?:{_VENUE_WORD.pattern})|(?:{_VENUE_WORD.pattern})(?:$|\W*\d| (?:of|on|for|de|[A-E])\b)")
_ISSUE_LINE = re.compile(
    r"(?i)(?:19|20)\d\d\s*(?:年\s*第?\s*\w{1,3}\s*[期卷]|[,，]\s*\d+\s*[(（]\d+[)）]|\W+vol)|\bvol(?:ume|\.) ?\d"
)
_DATE_LINE = re.compile(
    r"(?i)\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?,? (?:\d\d?,? )?\d{4}"
    r"|\d{4}[-/年]\d\d?|, \d{4}\.?$"
)
_BODY_BEGINS = re.compile(r"(?i)[\d. ]*(?:introduction|background|results|references|引\s*言|参考文献)\W*")
_ONLY_A_DOI = re.compile(r"https?://(?:dx\.)?doi\.org/\S+")
_BESIDE_OWN_DOI = re.compile(r"(?i)\W*+(?:doi)?\W*|.*\bpp?(?:ages|\.) ?\d+\W\d+\W*")


class Layout:
    """Fields by position. `head_titles` are the page's `<title>` and the like; `title` is the paper's, once known."""

    def __init__(self, root: Element, head_titles: list[str]) -> None:
        self._root, self._head_titles = root, head_titles
        self.title = ""

    def __call__(self, field: str) -> Iterator[Texts]:
        if field == "title":
            yield from ([title] for title in self._titles())
            return
        yield from (texts for _, texts in self.regions(field))
        if field == "doi":
            yield from self._doi_links()
            yield from ([line] for line in self._above + self._beneath[:8] if _ONLY_A_DOI.fullmatch(line))
        elif field == "venue":
            yield from ([line] for line in self._above[::-1] if self._names_a_venue(line))
        elif field in ("citation", "date"):
            pattern = _ISSUE_LINE if field == "citation" else _DATE_LINE
            near = [" ".join(self.beside_title), *self._above, *self._beneath[:12]]
            yield from ([line] for line in near if len(line) < 160 and pattern.search(line))

    def regions(self, field: str) -> Iterator[tuple[Element, Texts]]:
        marked = self._marked.get(field, [])
        if field == "authors" and marked and self.heading is not None:
            # What comes well before the title is the site's pages for authors.
            places = {element: place for place, element in enumerate(self._root.iter())}
            marked = [element for element in marked if places[element] > places[self.heading] - 20]
        for element in islice(marked, MOST_TRIED):
            if not is_aside(element) and element.find(".//h1") is None:
                yield (
                    element,
                    region_texts(field, [element] if field == "abstract" else _with_similar_siblings(element)),
                )

    def byline(self, _: str) -> Iterator[Texts]:
        """A layer: the names in the blocks, or the line, just beneath the heading."""
        if self.heading is not None:
            following = (part for part in islice(parts_after(self.heading), 12) if lines([part]))
            for part in islice(following, 2):
                is_block = not isinstance(part, str) and part.tag in BLOCKS
                if weight(" ".join(lines([part]))) < 1500:
                    yield byline_names([part] if is_block else self._beneath[:1])

    def venues(self, _: str) -> Iterator[Texts]:
        """A layer: a journal's name beside the paper's in the window's title."""
        return ([text] for text in self.beside_title if self._names_a_venue(text) and not _ISSUE_LINE.search(text))

    def paragraphs(self) -> list[str]:
        """The first passage of prose beneath the heading, if there is one before the paper's body."""
        front = takewhile(lambda line: not _BODY_BEGINS.fullmatch(line), self._beneath)
        return [line for line in front if weight(line) >= 250 and line.endswith((".", "。", "?", ")"))][:1]

    def passage_from(self, start: str) -> str | None:
        """The whole of a text that a teaser begins, be it shown or kept in a hidden field until a reader unfolds it."""
        wanted = letters(start)[:30]
        for element in self._root.iter("p", "div", "textarea", "input") if len(wanted) >= 20 else ():
            held = element.get("value") or element.text or ""
            if len(held) >= 20 and letters(held[:200]).startswith(wanted):
                text = plain_text(held) if element.tag in ("textarea", "input") else text_of(element)
                if not is_cut_short(text):
                    return text
        return None

    def is_near(self, text: str) -> bool:
        """Whether a text stands in the lines around the heading."""
        return any(text in line for line in self._above + self._beneath)

    @cached_property
    def beside_title(self) -> list[str]:
        heads = [head.replace(self.title, "|") for head in self._head_titles if self.title and self.title in head]
        return list(
            dict.fromkeys(part.strip(" -") for head in heads for part in _TITLE_JOINT.split(head) if letters(part))
        )

    @cached_property
    def heading(self) -> Element | None:
        """The element that shows the title."""
        title = letters(self.title)
        return next((element for element, text in self._headings if title and letters(text).startswith(title)), None)

    @cached_property
    def _marked(self) -> dict[str, list[Element]]:
        found: dict[str, list[Element]] = {}
        by_names: dict[str, list[str]] = {}  # a page uses the same names over and over
        for element in self._root.iter():
            names = css_names(element)
            if names not in by_names:
                by_names[names] = _fields_named(names.lower())
            for field in by_names[names]:
                if element.tag not in _NOT_CONTENT and (element.tag != "a" or field != "abstract"):
                    found.setdefault(field, []).append(element)
        return found

    @cached_property
    def _headings(self) -> list[tuple[Element, str]]:
        elements = [each for tag in HEADINGS[:4] for each in islice(self._root.iter(tag), 15)]
        elements += [*self._marked.get("title", [])[:30], *islice(self._root.iter("b", "strong", "font"), 15)]
        return [(element, found[0]) for element in elements if (found := lines([element]))]

    def _titles(self) -> Iterator[str]:
        """The longest heading that the window's title repeats, without its badges; else the page's main heading."""
        head = letters(" ".join(self._head_titles))
        parts = [part.strip() for text in self._head_titles for part in _TITLE_JOINT.split(text)][:20]
        repeated = [text for _, text in self._headings if letters(text) in head]
        repeated += [part for part in parts for _, text in self._headings if text.startswith(part)]
        mains = [
            text for element, text in self._headings if re.search(r"(?i)(?:article|paper)\W?title", css_names(element))
        ]
        mains += [text for element, text in self._headings if element.tag == "h1"]
        others = sorted(self._headings_before_abstract(), key=weight, reverse=True)
        # When the window's title is only the site's name, the longer heading is the paper's.
        if repeated and mains and weight(longest := max(repeated, key=weight)) < 30 and longest not in mains[0]:
            repeated.append(mains[0])
        repeated.sort(key=weight, reverse=True)
        parts.sort(key=weight, reverse=True)
        for texts in (repeated, mains, [part for part in parts if weight(part) >= 40], others, parts):
            yield from (text for text in texts if weight(text) >= 12 and not self._is_venue(text))
        yield from mains

    def _is_venue(self, text: str) -> bool:
        """A title can sound like a journal, as `Transactions on Flash` does, but no journal's name has a byline."""
        if not _VENUE_NAME.search(text) or len(text.split()) > 7:
            return False
        for heading in (element for element, shown in self._headings if shown == text):
            part = next((part for part in islice(parts_after(heading), 12) if lines([part])), "")
            is_title = not isinstance(part, str) and any(each in (part, *islice(part, 1)) for each, _ in self._headings)
            if not is_title and byline_names([part]):
                return False
        return True

    def _headings_before_abstract(self) -> list[str]:
        abstracts = set(self._marked.get("abstract", ()))
        before = set(takewhile(lambda element: element not in abstracts, self._root.iter()))
        found = [
            (each, text) for each, text in self._headings if each.tag in HEADINGS or "title" in css_names(each).lower()
        ]
        return [text for each, text in found if each in before] if abstracts else [text for _, text in found[:3]]

    @cached_property
    def _above(self) -> list[str]:
        """The few lines just above the heading, where a journal prints its name and issue."""
        above: list[Part] = []
        for element in [self.heading, *islice(self.heading.iterancestors(), 3)] if self.heading is not None else []:
            above[:0] = [each for each in islice(element.itersiblings(preceding=True), 4) if each.tag != "nav"][::-1]
        return lines(above)[-6:]

    @cached_property
    def _beneath(self) -> list[str]:
        return lines(islice(parts_after(self.heading), 60), most=3000)[:80] if self.heading is not None else []

    def _names_a_venue(self, text: str) -> bool:
        is_bare_word = text.isalpha() and text.isascii()
        is_name = weight(text) < 150 and not is_bare_word and letters(text) not in letters(self.title)
        return is_name and bool(_VENUE_WORD.search(text))

    def _doi_links(self) -> Iterator[Texts]:
        """A link to a DOI is the paper's own in a citation that has its title, or on a line by itself beneath it."""
        links = (link for link in self._root.iter("a") if "doi.org/10." in link.get("href", ""))
        for link in islice(links, MOST_TRIED):
            block, text = next((each for each in link.iterancestors() if each.tag in BLOCKS), link), text_of(link)
            line = next((line for line in lines([block]) if text in line), "")
            stands_alone = "doi" in css_names(link).lower() or _BESIDE_OWN_DOI.fullmatch(line.replace(text, "")[:300])

            if letters(self.title) in letters(line) or (stands_alone and self.is_near(text) and not is_aside(link)):
                yield [link.get("href", "")]


def _fields_named(names: str) -> list[str]:
    may_match = _ANY_MARK.search(names) and "search" not in names.replace("research", "")
    return [field for field, mark in _MARK.items() if mark.search(names)] if may_match else []


def _with_similar_siblings(element: Element) -> list[Part]:
    """An element and the siblings that continue its list."""
    kind = element.tag, element.get("class", "").split()[:1]
    like = [each for each in element.itersiblings() if (each.tag, each.get("class", "").split()[:1]) == kind]
    return [element, *(part for each in like if kind[1] for part in (LINE_BREAK, each))]
