"""What a crawl's worker processes run. It imports nothing of the harvester, so that they start quickly."""

import gc
from collections.abc import Sequence
from typing import NamedTuple

from bibmill.pages import Link, Site, read_page
from mr.mappers.processes import end_with_parent
from mr.model.publication import Publication

_settings: tuple[Sequence[Site], bool] = ((), False)


class ParsedPage(NamedTuple):
    kind: str
    publication: Publication | None
    links: list[Link]
    flaw: str | None
    refresh: str | None


def start(parent: int, sites: Sequence[Site], links_of_papers: bool) -> None:
    global _settings
    _settings = (sites, links_of_papers)
    end_with_parent(parent)
    gc.set_threshold(700)  # the default: a page's layers hold its whole tree in a cycle
    gc.freeze()


def parse(pages: Sequence[tuple[bytes, str, str | None]]) -> list[ParsedPage]:
    return [_parsed(*page) for page in pages]


def _parsed(content: bytes, url: str, charset: str | None) -> ParsedPage:
    sites, links_of_papers = _settings
    page = read_page(content, url, charset, sites)
    links = page.links() if links_of_papers or page.kind != "paper" else []
    return ParsedPage(page.kind, page.publication, links, page.flaw, page.refresh())
