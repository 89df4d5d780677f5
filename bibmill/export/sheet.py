"""A row per paper, for spreadsheets."""

from collections.abc import Iterator
from operator import attrgetter

from bibmill.export.names import Name, family_first
from bibmill.export.papers import papers
from bibmill.queries.selection import Selection

# The columns, with their widths in characters.
COLUMNS = {
    "id": 28,
    "title": 70,
    "authors": 45,
    "year": 7,
    "venue": 28,
    "volume": 9,
    "number": 9,
    "pages": 11,
    "type": 14,
    "subtype": 11,
    "doi": 28,
    "url": 28,
    "editors": 20,
    "keywords": 28,
    "abstract": 40,
    "source": 9,
    "publisher": 20,
    "pmid": 11,
    "accession_numbers": 28,
    "inputs": 40,
}


def rows(selection: Selection) -> Iterator[list[str | int | None]]:
    values = attrgetter(*COLUMNS)
    for paper in papers(selection, with_inputs=True):
        yield ["; ".join(map(_text, value)) if isinstance(value, list) else value for value in values(paper)]


def _text(item: str | Name) -> str:
    """A name is turned round only where its source stated the parts."""
    if isinstance(item, str):
        return item
    return family_first(item) if item.is_stated and " " in item.written else item.written
