"""DOIs in the one form in which they are stored: lower case, percent-decoded, without a resolver or a label.

Arrow is imported where it is used: a crawl's page workers do not need it, and start sooner without.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING
from urllib.parse import unquote

if TYPE_CHECKING:
    import pyarrow as pa

_LONGEST = 480  # so that it fits an id, with a prefix
_LABELS = r"(?:(?:https?://|info:|urn:)?(?:[\w.-]+[.-])?doi(?:[.-]org(?:\.[^/\s]+)?)?[/: ]+){0,2}"  # proxies too
_WHOLE = re.compile(rf"(?i){_LABELS}(10\.\d[\d.]*(?:/|%2F)\S+)(?: \[doi\])?")
# Only a DOI with one slash, since some publishers put a number of their own after a further one.
_PUBLISHER_PAGE = re.compile(
    r"https?://[^/]+/doi/(?:(?:abs|full|e?pdf)/)?(10\.\d{4,9}/[^\s/?#]+?)(?:\.pdf)?(?:[?#]\S*)?"
)
IN_TEXT = re.compile(r"(?<![\d.])10\.\d{4,9}/[!#-~]+")
_VIEW = re.compile(r"(?:/(?:abstract|full|meta|html|e?pdf|summary)|\.(?:full|abstract|short))?/?$")
_USUAL_RESOLVER = "https://doi.org/"
_BARE = r"^10\.\d[\d.]*/[!-$&-~]*[0-9A-Za-z]$"  # needs only lower case


def doi_of(text: str | None) -> str | None:
    """The DOI that a text is, perhaps behind `doi:`, a resolver, a library's proxy or a publisher's `/doi/` path."""
    text = (text or "").strip()
    found = _WHOLE.fullmatch(text) or _PUBLISHER_PAGE.fullmatch(text)
    return _stored(found[1].rstrip(".,;")) if found and len(found[1]) <= _LONGEST else None


def find_doi(text: str) -> str | None:
    """The first DOI anywhere in running text, such as a reference, or in the path of any address."""
    is_address = text.startswith("http")
    found = IN_TEXT.search(unquote(re.split(r"[?#&]", text)[0] if is_address else text))
    if not found:
        return None
    doi = found[0].rstrip(".,;")
    if is_address and "doi.org/" not in text:
        doi = _VIEW.sub("", doi)
    closes_text = doi[-1] in ")]" and doi.count("(") + doi.count("[") < doi.count(")") + doi.count("]")
    return doi_of(doi[:-1] if closes_text else doi)


def dois(texts: pa.Array) -> pa.Array:
    """`doi_of` for a column. Only the texts that are more than a DOI in plain ASCII pass through Python."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if pc.any(pc.starts_with(texts, _USUAL_RESOLVER)).as_py():
        texts = pc.replace_substring(texts, _USUAL_RESOLVER, "", max_replacements=1)
    is_bare = pc.and_(pc.match_substring_regex(texts, _BARE), pc.less_equal(pc.binary_length(texts), _LONGEST))
    others = pc.invert(is_bare).fill_null(False)
    cleaned = pa.array(map(doi_of, texts.filter(others).to_pylist()), pa.string())
    return pc.replace_with_mask(pc.ascii_lower(texts), others, cleaned) if len(cleaned) else pc.ascii_lower(texts)


def known_dois(texts: pa.Array) -> pa.Array:
    """The stored form of texts that are known to be bare DOIs. It checks nothing, for speed."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.compute as pc

    from mr.clean.values import squeezed
    from mr.model.arrays import arrow, bytes_of, offsets_of

    data, offsets = bytes_of(texts), offsets_of(texts)
    odd = np.flatnonzero((data == ord("%")) | (data > 127))
    rows = np.zeros(len(texts), bool)
    rows[offsets.searchsorted(odd[odd >= offsets[0]], "right") - 1] = True
    texts = pc.ascii_lower(texts)
    if rows.any():
        decoded = [text and _stored(text) for text in texts.filter(arrow(rows)).to_pylist()]
        texts = pc.replace_with_mask(texts, arrow(rows), pa.array(decoded, pa.string()))
    return squeezed(texts)


def _stored(doi: str) -> str:
    return unquote(doi).lower()
