"""Some authors' papers, each with all its authors."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pyarrow as pa

from bibmill.queries.credits import teams
from bibmill.queries.reader import Reader, columns_of
from loaders.index.folding import folded
from mr.model.tuples import rows_of

SCHEMA = pa.schema(
    {"author": pa.string(), "id": pa.string(), "year": pa.int32()}
    | dict.fromkeys(("title", "venue", "type"), pa.string())
    | {"position": pa.int32(), "authors": pa.list_(pa.string()), "cited_by": pa.int32()}
)


class Paper(NamedTuple):
    author: str
    id: str
    year: int | None
    title: str | None
    venue: str | None
    type: str | None
    position: int
    authors: list[str]
    cited_by: int | None


def table(reader: Reader, authors: list[str]) -> pa.Table:
    return pa.table(columns_of(papers(reader, authors), len(SCHEMA)), schema=SCHEMA)


def papers(reader: Reader, authors: list[str]) -> list[Paper]:
    """One for each author and work, the newest first. Of someone who is listed twice it has the first position."""
    credits = reader.rows("SELECT publication_id, position, author FROM {teams} c", teams=teams(reader, authors))
    lists, chosen = author_lists(credits), set(authors)
    about = details(reader, list(lists))
    found = {
        (author, id): Paper._make([author, *about[id][:-1], position, lists[id], about[id][-1]])
        for id, position, author in sorted(credits, key=lambda credit: -credit[1])
        if author in chosen
    }
    return sorted(found.values(), key=lambda paper: (paper.author, -(paper.year or 0), paper.id))


def author_lists(credits: Iterable[Sequence]) -> dict[str, list[str]]:
    """From rows that start with id, position and author."""
    lists = defaultdict(list)
    for id, _, author, *_ in sorted(credits, key=lambda credit: credit[1]):
        lists[id].append(author)
    return lists


def details(reader: Reader, ids: list[str]) -> dict[str, tuple]:
    """The id, year, title, venue, type and `cited_by` of some works."""
    rows = reader.look_up("SELECT id, year, title, venue, type, cited_by FROM {works} WHERE id IN {keys}", ids)
    return {row[0]: row for row in rows_of(rows)}


def topics(reader: Reader, ids: list[str]) -> Counter[str]:
    """How many of some works have each keyword, in any of their records."""
    duplicates = reader.look_up("SELECT id, duplicate_of FROM {bibmill_duplicates} WHERE duplicate_of IN {keys}", ids)
    works = {id: id for id in ids} | dict(rows_of(duplicates))
    query = "SELECT publication_id, keyword FROM {keywords} WHERE publication_id IN {keys} AND keyword IS NOT NULL"
    return counted([(works[id], keyword) for id, keyword in rows_of(reader.look_up(query, list(works)))])


def counted(named: list[tuple[str, str]]) -> Counter[str]:
    """From rows of id and name, how many ids have each name. Names that fold alike count under the most frequent."""
    having: dict[str, set[str]] = defaultdict(set)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    plains = folded(pa.array([name for _, name in named], pa.string())).to_pylist()
    for (id, name), plain in zip(named, plains, strict=True):
        having[plain].add(id)
        spellings[plain][name] += 1
    return Counter({max(sorted(uses), key=uses.__getitem__): len(having[plain]) for plain, uses in spellings.items()})
