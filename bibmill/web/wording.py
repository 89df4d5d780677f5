"""How values are written on the pages."""

import re
from collections.abc import Callable
from pathlib import PurePath
from urllib.parse import quote, urlencode

from bibmill.progress import some

FAULT = "This is a fault in bibmill. The terminal in which it runs has the details."


def file_name(input: str) -> str:
    """An input without its folders. An address, or a harvest's command with one, stays whole."""
    return input if "://" in input else PurePath(input).name


def phrase(text: str) -> str:
    """A search for a text's words in their order."""
    return '"{}"'.format(re.sub('["“”„]', " ", text))


def doi_address(doi: str) -> str:
    return f"https://doi.org/{quote(doi)}"


def is_web_address(text: str | None) -> bool:
    """Only these stored addresses become links: a `javascript:` one would run."""
    return bool(text and re.match("https?://", text, re.I))


FILTERS: dict[str, Callable] = {
    "number": "{:,}".format,
    "some": some,
    "file_name": file_name,
    "doi": doi_address,
    "phrase": phrase,
    "query": lambda parameters: urlencode(parameters, doseq=True),
    "values": lambda row, *names: [row[name] for name in names],
}
