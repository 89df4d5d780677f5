"""A page's links, with what a crawler needs to choose among them."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import urljoin

from bibmill.pages.regions import is_aside, is_menu
from bibmill.pages.sites import Site
from bibmill.pages.text import HAN, HEADINGS, Element, css_names, squeeze, start_of


class Link(NamedTuple):
    url: str  # absolute, http or https, without a fragment
    pagination: bool  # leads to another page of the same list
    entry: bool  # looks like a paper's entry in a list
    nofollow: bool


_NEXT_OR_PREVIOUS = re.compile(
    r"(?i)\W*(?:(?:go to )?(?:the )?(?:next|prev(?:ious)?|older|newer)(?: (?:page|results?|entries|\d+(?: results)?))?"
    r"|(?:first|last) page|(?:more|load more|show more) results"
    r"|[上下后前]一?[页頁]|[末尾]页|次へ|weiter|suivant|siguiente|próxim[ao])\W*"
)
_ARROW_OR_NUMBER = re.compile(r"(?i)\W*(?:(?:page |第)?\d{1,5}(?:\s*[-–]\s*\d+)?页?|first|last|more)\W*|[<>‹›«»←→|\s]+")
_PAGER = re.compile(r"(?i)pagina|pager|paging|page-?(?:nav|bar|num|link|list|item)|(?<![a-z])pages(?![a-z])")
_PAGE_IN_ADDRESS = re.compile(
    r"(?i)[?&;](?:\w{0,12}page\w{0,12}|p|pn|pg|start\w*|offset|skip|from)=\d|\b(?:page|list|index)[/_-]?\d+(?:\.\w+|/)?(?:$|\?)"
)
_PAPER_ADDRESS = re.compile(
    r"(?i)/10\.\d{4,9}(?:/|%2f)|/(?:abs|articles?|papers?|documents?|records?|handle|items|eprint|pii|stable|chapter)/"
    r"(?:[\w.-]+/){0,5}[^/?]{0,200}\d|abstract(?:/|[_-]|(?:\.\w+)?\?[^/]{0,60})?\d|detail(?:\.\w+)?[?/].{0,200}\d|forum\?id=|abstract_?id=|/content/(?:early/)?\d+/\d|/Y\d{4}/V\d+/I\d+/\d"
)
_OTHER_ADDRESS = re.compile(
    r"(?i)^https?://[^/]*/?$|(?<![a-z])(?:log-?(?:in|out)|sign-?(?:in|up|out)|register|cart|download\w*|export\w*|save-citation|e?pdf|bibtex|rss)(?:[/?.]|$)"
    r"|/(?:authors?|profile|people|keywords?|organ|about|help|privacy|terms)(?:[/?.]|$)"
    r"|\.(?:pdf|caj|zip|gz|docx?|pptx?|xlsx?|csv|ris|bib|enw|xml|jpe?g|png|gif|svg|mp[34])(?:$|\?)"
)
_TO_ABSTRACT = re.compile(r"(?i)\W*(?:abs|(?:view |show )?(?:abstract|details?|article|record)|摘\s*要|详情)[\W\d]*")
_PDF = re.compile(r"(?i)\.pdf(?:$|[?#])|/e?pdf(?:/|$|\?)|[?&]\w*type=pdf")
_TO_PDF = re.compile(r"(?i)^(?!\s*http).{0,200}?(?:pdf|download|full.?text|paper|全文|下载)|^\s*$", re.DOTALL)
_FIGURE = re.compile(r"(?i)(?<![a-z])fig(?:ure)?s?(?![a-z])|^图\s*\d")
_REFRESH = re.compile(
    r"""(?is)(?P<seconds>[0-9]++)[0-9.]*+(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(?P<quote>['"]?)(?P<address>.*)"""
)
LONGEST_REFRESH = 30


def absolute(base: str, address: str | None) -> str | None:
    """An address as the browser would ask for it; none for a script, a mailbox or a place on this page."""
    address = (address or "").partition("#")[0].strip()
    try:
        address = address and urljoin(base, address)
    except ValueError:
        return None
    return address if address[:8].lower().startswith(("http://", "https://")) else None


def refresh_address(base: str, instruction: str) -> str | None:
    """Where `5; url=ADDRESS` sends a browser. After a longer wait it is the end of a session, not a redirect."""
    found = _REFRESH.fullmatch(instruction.strip())
    if not found or float(found["seconds"]) > LONGEST_REFRESH:
        return None
    address = found["address"].partition(found["quote"])[0] if found["quote"] else found["address"]
    target = absolute(base, address)
    return target if target != base else None


def page_links(root: Element, base: str, site: Site | None, nofollow: bool) -> list[Link]:
    """Each address once, in the page's order, with the best that any link to it says."""
    entries, next_links = (_chosen(root, site, field) for field in ("entries", "next"))
    menus = {link for menu in root.iter("nav", "footer", "header") if is_menu(menu) for link in menu.iter("a")}
    links: dict[str, Link] = {}
    long_texts = set()
    for element in root.iter("a", "area", "link"):
        rel = element.get("rel", "").lower().split()
        if (element.tag == "link" and "next" not in rel) or not (url := absolute(base, element.get("href"))):
            continue
        text = squeeze(start_of(element))
        pagination = element in next_links if next_links else "next" in rel or _is_pagination(element, text, url)
        may_be_entry = not (entries or pagination or element in menus or _OTHER_ADDRESS.search(url))
        entry = element in entries or (may_be_entry and _is_entry(element, text, url))
        if may_be_entry and (text.count(" ") >= 3 or len(HAN.findall(text)) >= 8) and not _names_an_author(element):
            long_texts.add(url)
        link = Link(url, pagination, entry, nofollow or "nofollow" in rel)
        if seen := links.get(url):
            link = Link(url, seen.pagination or pagination, seen.entry or entry, seen.nofollow and link.nofollow)
        links[url] = link._replace(entry=False) if link.pagination else link
    # A long text may be a title, or the name of a journal or a subject: it counts unless addresses tell the papers.
    if sum(link.entry and bool(_PAPER_ADDRESS.search(url)) for url, link in links.items()) < max(
        3, len(long_texts) / 3
    ):
        links |= {url: links[url]._replace(entry=True) for url in long_texts if not links[url].pagination}
    return list(links.values())


def _chosen(root: Element, site: Site | None, field: str) -> set[Element]:
    found = next(site.select(root, field), []) if site else []
    return {link for each in found if not isinstance(each, str) for link in each.iter("a", "link")}


def _is_pagination(link: Element, text: str, url: str) -> bool:
    if any(_NEXT_OR_PREVIOUS.fullmatch(said or "") for said in (text, link.get("aria-label"), link.get("title"))):
        return True
    if text and not _ARROW_OR_NUMBER.fullmatch(text):
        return False
    if text.isdigit() and re.search(rf"(?i)(?:per_?page|size|rows|limit|show)={text}(?!\d)", url):
        return False  # the same list in pages of another length
    in_pager = any(_PAGER.search(css_names(each)) for each in (link, *islice(link.iterancestors(), 3)))
    return in_pager or bool(_PAGE_IN_ADDRESS.search(url))


def _is_entry(link: Element, text: str, url: str) -> bool:
    if _PAPER_ADDRESS.search(url) or _TO_ABSTRACT.fullmatch(text):
        return True
    near = (link, *islice(link.iterancestors(), 1))
    is_heading = any(each.tag in HEADINGS[1:] or "title" in css_names(each).lower() for each in near)
    return bool(text) and is_heading and not _names_an_author(link)


def _names_an_author(link: Element) -> bool:
    return any("author" in css_names(each).lower() for each in (link, *islice(link.iterancestors(), 1)))


def pdf_addresses(root: Element) -> Iterator[str]:
    """For a page that names no PDF in its tags: the first link to one that is not among the references."""
    links = (link for link in root.iter("a") if _PDF.search(link.get("href", "")) and _TO_PDF.search(start_of(link)))
    return islice((link.get("href", "") for link in islice(links, 12) if not is_aside(link)), 1)


def figure_addresses(root: Element) -> Iterator[str]:
    for image in root.iter("img"):
        near = (image, *islice(image.iterancestors(), 3))
        if _FIGURE.match(image.get("alt", "")) or any(
            each.tag == "figure" or _FIGURE.search(each.get("class", "")) for each in near
        ):
            yield address_of(image)


def address_of(element: Element | str) -> str:
    if isinstance(element, str):
        return element
    return element.get("href") or element.get("data-src") or element.get("src") or ""
