"""Saved web pages as an input of `bibmill load`."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from mr.errors import BibmillError
from mr.inputs.files import Input
from mr.sources.source import Format, Head, Item, PassedOver, Unreadable

MAX_PAGE = 64 << 20
_REPORT, _IS_REPORT = b"<footer>Made with bibmill", "it is a report that bibmill wrote, not a paper"


def _claims(head: Head) -> bool:
    """Most XML is told by its root alone, which matters with thousands of files."""
    prolog = head.data[: len(head.data) - len(head.body)]
    return _is_page(f"<{head.root}>".encode() if head.root and b"html" not in prolog.lower() else head.data)


@lru_cache(maxsize=16)
def _is_page(start: bytes) -> bool:
    from bibmill.pages import is_page  # slow to import, and a load of a known source never gets here

    return is_page(start)


def page_format(site_files: Sequence[Path]) -> Format:
    return Format("page", "web", _claims, partial(_read, tuple(site_files)), on_cluster=False, is_markup=True)


def _read(site_files: tuple[Path, ...], input: Input, encoding: str | None) -> Iterator[Item]:
    from bibmill.pages import read_page

    content = input.head(MAX_PAGE + 1)
    if len(content) > MAX_PAGE:
        raise BibmillError(f"{input.name} is larger than {MAX_PAGE >> 20} MB, the limit for a page.")
    if _REPORT in content:
        yield Unreadable(0, _IS_REPORT, "") if input.named else PassedOver(_IS_REPORT)
        return
    sites = _sites(site_files, tuple(Input(str(file), str(file)).digest for file in site_files))
    page = read_page(content, charset=encoding, sites=sites)
    reason = "no paper was found in the page" if page.kind == "other" else f"it is a {page.kind} page, not a paper"
    if page.flaw:
        yield Unreadable(0, f"{page.flaw}. Name its encoding, such as --encoding utf-8 or --encoding gb18030", "")
    elif page.publication:
        yield page.publication
    else:
        yield Unreadable(0, reason, "") if input.named else PassedOver(reason)


@lru_cache(maxsize=1)
def _sites(files: tuple[Path, ...], _digests: tuple[str, ...]) -> Any:
    from bibmill.pages import load_sites

    return load_sites(files)
