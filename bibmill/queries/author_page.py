"""What `bibmill author` prints for people: the namesakes, and for each the years, co-authors, venues and papers."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from operator import attrgetter
from typing import Any

import pyarrow as pa

from bibmill.progress import some
from bibmill.queries import authors, formats
from bibmill.queries.authors import Author
from bibmill.queries.namesakes import Identity, identities, spellings
from bibmill.queries.papers import Paper, counted, papers, topics
from bibmill.queries.reader import Reader, columns_of
from bibmill.queries.terminal import harmless

_MAIN = 10  # co-authors, venues and keywords
_FEW = 5  # with more namesakes than this, only the closest is shown in full


def page(reader: Reader, name: str) -> Iterator[str]:
    found = authors.find(reader, name)
    namesakes = shown = found.namesakes
    if len(shown) > _FEW:
        shown = found.closest if len(found.closest) <= _FEW else []
    known = identities(reader, [author.name for author in namesakes])
    if len(namesakes) > 1:
        yield f"{len(namesakes)} authors have the name {harmless(found.name)}\n\n"
        rows = [(author.name, author.papers, _span(author), known[author.name].note) for author in namesakes]
        yield from _table(["author", "papers", "years", "note"], rows)
    if labels := [author.name for author in shown]:
        theirs, written = papers(reader, labels), spellings(reader, labels)
        for author in shown:
            yield "\n\n" * (len(namesakes) > 1)
            own = [paper for paper in theirs if paper.author == author.name]
            yield from _person(
                author, known[author.name], written[author.name], own, topics(reader, [it.id for it in own])
            )
    if hidden := [author for author in namesakes if author not in shown]:
        yield f"\nFor one of the namesakes: bibmill author {harmless(shlex.quote(hidden[0].name))}\n"


def _person(
    author: Author, identity: Identity, written: dict[str, str], papers: list[Paper], keywords: Counter[str]
) -> Iterator[str]:
    about = ", ".join(filter(None, [some(len(papers), "paper"), _span(author)]))
    yield (
        "".join(harmless(line) + "\n" for line in [f"{author.name}: {about}", *identity, citation_line(papers)] if line)
        + "\n"
    )
    if written:
        yield from _table(["also written", "joined by"], list(written.items()))
        yield "\n"

    years = Counter(paper.year for paper in papers)
    scale = min(1, 40 / max(years.values(), default=1))
    yield from _table(["year", "papers", ""], [(year, n, "#" * round(n * scale)) for year, n in years.items()])
    coauthors = Counter(name for paper in papers for name in set(paper.authors) - {author.name, None})
    venues = counted([(paper.id, paper.venue) for paper in papers if paper.venue])
    for heading, counts in (("co-author", coauthors), ("venue", venues), ("keyword", keywords)):
        if counts:
            yield "\n"
            yield from _table([heading, "papers"], nsmallest(_MAIN, counts.items(), key=lambda it: (-it[1], it[0])))
    yield "\n"
    columns = ["year", "title", "venue", "id"]
    yield from _table(columns, list(map(attrgetter(*columns), papers)))


def citation_line(papers: list[Paper]) -> str | None:
    counts = sorted((paper.cited_by for paper in papers if paper.cited_by is not None), reverse=True)
    h_index = sum(count >= rank for rank, count in enumerate(counts, 1))
    return f"Citations as the sources count them: {sum(counts):,}, h-index {h_index}" if counts else None


def _span(author: Author) -> str:
    return "-".join(str(year) for year in dict.fromkeys([author.first_year, author.last_year]) if year is not None)


def _table(names: list[str], rows: Sequence[Sequence[Any]]) -> Iterator[str]:
    return formats.table(pa.table(columns_of(rows, len(names)), names=names))
