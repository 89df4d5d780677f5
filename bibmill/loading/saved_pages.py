"""Saved web pages as an input of `bibmill load`."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from mr.errors import BibmillError
from mr.inputs.files import Input
from mr.model.publication import Publication
from mr.sources.source import Format, Head, Unreadable

MAX_PAGE = 64 << 20


def _claims(head: Head) -> bool:
    """Most XML is told by its root alone, which matters with thousands of files."""
    prolog = head.data[: len(head.data) - len(head.body)]
    return _is_page(f"<{head.root}>".encode() if head.root and b"html" not in prolog.lower() else head.data)


@lru_cache(maxsize=16)
def _is_page(start: bytes) -> bool:
    from bibmill.pages import is_page  # slow to import, and a load of a known source never gets here

    return is_page(start)


def page_format(site_files: Sequence[Path], say: Callable[[str], None]) -> Format:
    sites = None

    def works(input: Input, encoding: str | None) -> Iterator[Publication | Unreadable]:
        from bibmill.pages import load_sites, read_page

        nonlocal sites
        sites = sites or load_sites(site_files)
        content = input.head(MAX_PAGE + 1)
        if len(content) > MAX_PAGE:
            raise BibmillError(f"{input.name} is larger than {MAX_PAGE >> 20} MB, the limit for a page.")
        page = read_page(content, charset=encoding, sites=sites)
        reason = "no paper was found in the page" if page.kind == "other" else f"it is a {page.kind} page, not a paper"
        if page.flaw:
            yield Unreadable(0, f"{page.flaw}. Name its encoding, such as --encoding utf-8 or --encoding gb18030", "")
        elif page.work:
            yield page.work
        elif input.named:
            yield Unreadable(0, reason, "")
        else:
            say(f"Passed over {input.name}: {reason}.")

    return Format("page", "web", _claims, works)
