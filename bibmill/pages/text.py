"""The text of a page's elements as a reader sees it."""

import re
from collections.abc import Iterable
from itertools import islice

from lxml import etree

from mr.clean.markup import strip_markup

Element = etree._Element

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = frozenset(HEADINGS) | frozenset(
    "address article aside blockquote body br center dd details div dl dt fieldset figcaption figure footer form"  # noqa: SIM905
    " header hr li main nav ol p pre section summary table tbody td th tr ul".split()
)
LINE_BREAK = "\0"  # the parser leaves none in a page's text
HAN = re.compile("[\u3400-\u9fff]")

_HIDDEN = frozenset({"noscript", "textarea", "head"})
_HIDDEN_CLASS = re.compile(r"sr-only|visually-?hidden|screen-?reader|MJX_Assistive|MathJax_Preview|katex-html")
_CONTROL = re.compile(
    r"(?i)\W*(?:更多|还原|收起|展开|展开更多|查看全部|全部"
    r"|(?:show|read|view|see) (?:more|less|all)|more|less|expand|collapse)\W*"
    r"|\s*(?-i:en|fr|de|es|pt|zh)\s*"  # a switch between languages
)


def strip_invisible(root: Element) -> None:
    """Drop the elements whose content is never a page's text, so that no later walk pays for them."""
    etree.strip_elements(root, "script", "style", "svg", "select", "template", "annotation", with_tail=False)


def squeeze(text: str) -> str:
    return " ".join(text.split())


def plain_text(value: str) -> str:
    """A tag's or a script's value without the markup, often escaped twice, that is left in it."""
    return squeeze(strip_markup(value))


def letters(text: str) -> str:
    """Only the letters and digits, case-folded, so that two spellings of one title compare equal."""
    return re.sub(r"[\W_]+", "", text).casefold()


def weight(text: str) -> int:
    """A text's length in Latin letters: a Chinese character says as much as three."""
    return len(text) if text.isascii() else len(text) + 2 * len(HAN.findall(text))


def share_a_word(text: str, other: str) -> bool:
    """Whether two texts have the start of a longer word, or two Chinese characters in a row, in common."""
    text = text.casefold()
    words = re.findall(r"(?=([\u3400-\u9fff]{2}))|\b([^\W\d\u3400-\u9fff]{4,5})", other[:3000].casefold())
    return any(pair + start in text for pair, start in words if start not in ("with", "from", "that", "this", "their"))


def css_names(element: Element) -> str:
    """An element's `class`, `id` and `itemprop`, in one text."""
    return f"{element.get('class', '')} {element.get('id', '')} {element.get('itemprop', '')}"


def start_of(element: Element) -> str:
    """The start of an element's text, quickly: hidden parts and line breaks are not handled."""
    return "".join(map(str, islice(element.itertext(), 40))) if len(element) else element.text or ""


def text_of(element: Element) -> str:
    return " ".join(lines([element]))


def lines(parts: Iterable[Element | str], items: bool = False, notes: bool = True, most: int = 10**7) -> list[str]:
    """The lines that some elements and texts make on the screen.

    With `items`, similar links or spans that stand side by side get a line each. Without `notes`, superscripts are
    left out. After about `most` tags the rest is ignored.
    """
    pieces: list[str] = []
    for part in parts:
        if isinstance(part, str):
            pieces.append(part)
            continue
        walk = etree.iterwalk(part, events=("start", "end"))
        for event, element in islice(walk, max(0, most - len(pieces))):
            if element.tag in BLOCKS or (items and event == "start" and _follows_similar_sibling(element)):
                pieces.append(LINE_BREAK)
            if event == "end":
                pieces.append("" if element is part else element.tail or "")
            elif _is_hidden(element, element is part):
                walk.skip_subtree()
            elif element.tag == "sup" and not notes:
                pieces.append(LINE_BREAK)
                walk.skip_subtree()
            else:
                pieces.append(element.text or "")
    return [line for line in map(squeeze, "".join(pieces).split(LINE_BREAK)) if line]


def _is_hidden(element: Element, asked_for: bool) -> bool:
    if element.tag in _HIDDEN or _HIDDEN_CLASS.search(element.get("class", "")):
        return True
    if element.tag in ("a", "button") and _CONTROL.fullmatch(start_of(element)[:40]):
        return True
    # A hidden block is usually a folded part of the text; a hidden span is a badge or a copy.
    return not asked_for and element.tag not in BLOCKS and "display:none" in element.get("style", "").replace(" ", "")


def _follows_similar_sibling(element: Element) -> bool:
    before = element.getprevious()
    return (
        element.tag in ("a", "span", "button")
        and before is not None
        and (before.tag, before.get("class")) == (element.tag, element.get("class"))
        and not (before.tail or "").strip()
    )
