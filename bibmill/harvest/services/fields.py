"""Tidying the values that services give."""

import re

from bibmill.pages.text import unescaped, untagged

_HEADING = re.compile(r"^\s*<(?:jats:)?title>\s*(?:abstract|summary|摘要)[:.：]?\s*</(?:jats:)?title>", re.IGNORECASE)


def plain_text(marked: str | None) -> str | None:
    """A title or abstract without the JATS and HTML tags that publishers deposit, escaped or not.

    >>> plain_text("<jats:title>Abstract</jats:title><jats:p>H&lt;sub&gt;2&lt;/sub&gt;O &amp; p < 0.05</jats:p>")
    'H2O & p < 0.05'
    """
    return untagged(_HEADING.sub("", unescaped(marked))).strip() if marked else None


def bare_orcid(address: str | None) -> str | None:
    return address.rpartition("/")[2] if address else None


def present(**fields: object) -> list[tuple[str, str]]:
    """Extras: a name and a value for each field that has one, and for each item of a list."""
    lists = {name: value if isinstance(value, list) else [value] for name, value in fields.items()}
    return [(name, str(value)) for name, values in lists.items() for value in values if value not in (None, "")]
