"""What `bibmill author` prints for people: the namesakes, and for each the years, co-authors, venues and papers."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from operator import attrgetter
from typing import Any

import pyarrow as pa

from bibmill.queries import formats
from bibmill.queries.authors import Author, Found
from bibmill.queries.papers import Paper, papers
from bibmill.queries.reader import Reader, columns_of
from bibmill.queries.terminal import harmless

_MAIN = 10  # co-authors and venues
_FEW = 5  # with more namesakes than this, only the closest is shown in full
_SHARED = "Not one person: dblp has yet to tell these authors apart"
_PERSONS = "SELECT id, name, subtype FROM {persons} WHERE name IN {names}"
_AFFILIATIONS = """
SELECT record_id, value FROM {extras}
WHERE record_id IN {ids} AND name = 'note' AND attributes LIKE {affiliation} ORDER BY position
"""


def portraits(reader: Reader, found: Found) -> Iterator[str]:
    namesakes = shown = found.namesakes
    if len(shown) > _FEW:
        shown = found.closest if len(found.closest) <= _FEW else []
    notes = _notes(reader, namesakes)
    if len(namesakes) > 1:
        yield f"{len(namesakes)} authors have the name {harmless(found.name)}\n\n"
        rows = [(author.name, author.papers, _span(author), notes.get(author.name)) for author in namesakes]
        yield from _table(["author", "papers", "years", "note"], rows)
    theirs = papers(reader, shown) if shown else []
    for author in shown:
        yield "\n\n" * (len(namesakes) > 1)
        yield from _portrait(author, notes.get(author.name), [paper for paper in theirs if paper.author == author.name])
    if hidden := [author for author in namesakes if author not in shown]:
        yield f"\nFor one of the namesakes: bibmill author {harmless(shlex.quote(hidden[0].name))}\n"


def _portrait(author: Author, note: str | None, papers: list[Paper]) -> Iterator[str]:
    about = ", ".join(filter(None, [f"{len(papers):,} paper{'s' * (len(papers) != 1)}", _span(author)]))
    aliases = ", ".join(author.aliases)
    lines = [f"{author.name}: {about}", aliases and f"Also known as {aliases}", note]
    yield "".join(harmless(line) + "\n" for line in lines if line) + "\n"

    years = Counter(paper.year for paper in papers)
    scale = min(1, 40 / max(years.values(), default=1))
    yield from _table(["year", "papers", ""], [(year, n, "#" * round(n * scale)) for year, n in years.items()])
    coauthors = Counter(name for paper in papers for name in set(paper.authors) - {author.name})
    venues = Counter(paper.venue for paper in papers if paper.venue)
    for heading, counts in (("co-author", coauthors), ("venue", venues)):
        if counts:
            yield "\n"
            yield from _table([heading, "papers"], nsmallest(_MAIN, counts.items(), key=lambda it: (-it[1], it[0])))
    yield "\n"
    columns = ["year", "title", "venue", "id"]
    yield from _table(columns, list(map(attrgetter(*columns), papers)))


def _notes(reader: Reader, namesakes: list[Author]) -> dict[str, str]:
    """What tells namesakes apart."""
    persons = reader.rows(_PERSONS, names=[author.name for author in namesakes])
    names, notes = {id: name for id, name, _ in persons}, {}
    if len(namesakes) > 1:
        affiliations = reader.rows(_AFFILIATIONS, ids=list(names), affiliation='%"affiliation"%')
        notes = {names[id]: affiliation for id, affiliation in reversed(affiliations)}
    return notes | {name: _SHARED for _, name, subtype in persons if subtype == "disambiguation"}


def _span(author: Author) -> str:
    return "-".join(str(year) for year in dict.fromkeys([author.first_year, author.last_year]) if year is not None)


def _table(names: list[str], rows: Sequence[Sequence[Any]]) -> Iterator[str]:
    return formats.table(pa.table(columns_of(rows, len(names)), names=names))
