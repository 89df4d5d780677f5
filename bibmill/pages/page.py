"""From a page's bytes to its kind, its paper and its links."""

import email
import re
from collections.abc import Sequence
from functools import cached_property
from typing import cast

from lxml import etree
from w3lib.encoding import html_to_unicode

from bibmill.pages.kinds import Kind, is_paper, kind_of
from bibmill.pages.layers import Layers
from bibmill.pages.links import Link, absolute, page_links, refresh_address
from bibmill.pages.paper import Paper
from bibmill.pages.sites import BUILT_IN, Site
from bibmill.pages.text import squeeze
from mr.model.publication import Publication

_PROLOGUE = re.compile(r"(?s)(?:\s|<\?.*?>|<!--.*?-->)*+")
_HTML = re.compile(r"(?i)<(?:(?:!doctype\s+html|html|script)[\s>]|meta\s|head>\s*<(?:meta|title))")
_SINGLE_FILE = re.compile(rb"(?im)\A[\w-]+: (?:.+\n){1,20}?Content-Type: multipart/related")  # MHTML
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+)")
_SAVED_OFFLINE = "https://saved.invalid/"  # lets a saved page's relative links be judged, though not followed


class Page:
    """A web page. `publication` is its paper if `kind` is "paper", and None otherwise."""

    flaw: str | None = None  # why the text of `publication` is not to be trusted

    def __init__(self, source: str, url: str | None, sites: Sequence[Site]) -> None:
        # Without `huge_tree`, unclosed tags end the parse at a depth of 256.
        parser = etree.HTMLParser(
            encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False, huge_tree=True
        )
        root = etree.fromstring(source.encode(), parser)
        self._root = root = etree.Element("html") if root is None else root
        root.extend(list(root.itersiblings()))  # what follows `</html>`, which browsers show too
        self._source = source
        self.title = squeeze(next((title.text or "" for title in root.iter("title")), ""))

        canonical = [link.get("href", "") for link in root.iter("link") if link.get("rel", "").lower() == "canonical"]
        addresses = [each for each in (url, *canonical, *_SAVED_FROM.findall(source[:2000])) if each]
        self._site = next((site for site in sites if site.claims(addresses, source)), None)
        layers = Layers(root, self.title, self._site)
        self._tags = layers.tags
        addresses += [address for texts in self._tags.sure("url") for address in texts]
        base = next((each for each in addresses if absolute("", each)), "")
        self._base = next((absolute(base, tag.get("href")) for tag in root.iter("base")), None) or base

        paper = Paper(layers, addresses)
        self.publication: Publication | None = paper.publication(self._base) if is_paper(layers, paper) else None

    @property
    def work(self) -> Publication | None:
        """The name that `publication` had in 0.1."""
        return self.publication

    @cached_property
    def kind(self) -> Kind:
        return "paper" if self.publication else kind_of(self._root, self._source, self.title, self._links)

    def links(self) -> list[Link]:
        """The page's http and https links, each once."""
        return [link for link in self._links if not link.url.startswith(_SAVED_OFFLINE)]

    def refresh(self) -> str | None:
        """The address to which a meta tag sends the browser on. One in `<noscript>` only asks for JavaScript."""
        for tag in self._root.iter("meta"):
            if tag.get("http-equiv", "").strip().lower() == "refresh" and not list(tag.iterancestors("noscript")):
                return refresh_address(self._base, tag.get("content", ""))
        return None

    @cached_property
    def _links(self) -> list[Link]:
        nofollow = bool(re.search(r"(?i)\b(?:nofollow|none)\b(?<!:none)", " ".join(self._tags["robots"])))
        return page_links(self._root, self._base or _SAVED_OFFLINE, self._site, nofollow)


def read_page(
    content: bytes, url: str | None = None, charset: str | None = None, sites: Sequence[Site] = BUILT_IN
) -> Page:
    """Read a page in its own encoding, as a browser finds it. `charset` is the HTTP header's, if there was one."""
    if _SINGLE_FILE.match(content):
        parts = email.message_from_bytes(content).walk()
        if part := next((part for part in parts if part.get_content_type() == "text/html"), None):
            content = cast("bytes", part.get_payload(decode=True))
            url, charset = url or part["Content-Location"], charset or part.get_content_charset()
    encoding, source = html_to_unicode(charset and f"text/html; charset={charset}", content)
    page = Page(source, url, sites)
    if page.publication and _is_garbled(page.publication, content, encoding):
        page.flaw = f"its text is not {encoding}"
    return page


def _is_garbled(paper: Publication, content: bytes, encoding: str) -> bool:
    """An editor that saves a page in another encoding leaves the declaration as it was. A stray byte outside the
    paper's own text does no harm, and is common."""
    names = (author.name for author in paper.authors)
    text = " ".join(filter(None, (paper.title, paper.venue, paper.abstract, *names)))
    if text.isascii() or content.isascii():
        return False
    is_utf8 = content.decode("utf-8", "ignore").encode() == content
    return encoding != "utf-8" if is_utf8 else "\ufffd" in text


def is_page(head: bytes) -> bool:
    """Whether a file that starts with these bytes is HTML, or a page that a browser saved as a single file."""
    text = html_to_unicode(None, head)[1]
    prologue = _PROLOGUE.match(text)
    return bool(_SINGLE_FILE.match(head) or (prologue and _HTML.match(text, prologue.end())))
