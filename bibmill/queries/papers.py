"""Some authors' papers, each with all its authors."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from bibmill.queries.authors import Author
from bibmill.queries.credits import credits, written_by
from bibmill.queries.reader import Reader, Sql, columns_of

_DETAILS = ("year", "title", "venue", "type")
SCHEMA = pa.schema(
    {"author": pa.string(), "id": pa.string(), "year": pa.int32()}
    | dict.fromkeys(_DETAILS[1:], pa.string())
    | {"position": pa.int32(), "authors": pa.list_(pa.string())}
)

_TEAMS = f"SELECT author, publication_id, {', '.join(_DETAILS)}, position FROM {{credits}} c ORDER BY position"


class Paper(NamedTuple):
    author: str
    id: str
    year: int | None
    title: str | None
    venue: str | None
    type: str | None
    position: int
    authors: list[str]


def table(reader: Reader, authors: Sequence[Author]) -> pa.Table:
    return pa.table(columns_of(papers(reader, authors), len(SCHEMA)), schema=SCHEMA)


def papers(reader: Reader, authors: Sequence[Author]) -> list[Paper]:
    """One for each credit of each author, the newest first."""
    names = [name for author in authors for name in author.names]
    return _papers(reader, authors, credits(reader, written_by(reader, names), _DETAILS))


def _papers(reader: Reader, authors: Sequence[Author], credits: Sql) -> list[Paper]:
    credited = reader.rows(_TEAMS, credits=credits)
    teams: dict[str, list[str]] = defaultdict(list)
    for author, id, *_ in credited:
        teams[id].append(author)
    names = {author.name for author in authors}
    papers = [Paper._make([author, id, *rest, teams[id]]) for author, id, *rest in credited if author in names]
    return sorted(papers, key=lambda paper: (paper.author, -(paper.year or 0), paper.id))
