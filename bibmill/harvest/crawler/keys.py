"""When two pages of a crawl show one paper."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Sequence

import pyarrow as pa

from mr.clean.dois import dois
from mr.model.publication import Publication

_SIGNS = re.compile(r"""[\s.‐‑–—'‘’"“”`-]+""")  # that formats spell differently


def work_ids(works: Sequence[Publication]) -> list[str]:
    """Each work's own id, else `doi:…`, else a hash of title, first author, year, venue and first page."""
    cleaned = dois(pa.array([work.doi for work in works], pa.string())).to_pylist()
    return [work.id or (f"doi:{doi}" if doi else _hashed(work)) for work, doi in zip(works, cleaned, strict=True)]


def _hashed(work: Publication) -> str:
    first = next((author.name for author in work.authors if author.role == "author"), None)
    return hashed_id(work.title, first, work.year, work.venue, work.pages)


def hashed_id(
    title: str | None, author: str | None, year: int | str | None, venue: str | None, pages: str | None
) -> str:
    page = re.split(r"(?<=\d)\s*[-–+,]", pages or "")[0]  # the last has many spellings: `181-5`, `181-185+190`
    parts = (title, author, year, venue, page)
    letters = [_SIGNS.sub("", unicodedata.normalize("NFKC", str(part or ""))).casefold() for part in parts]
    return "hash:" + hashlib.sha256(json.dumps(letters).encode()).hexdigest()[:24]
