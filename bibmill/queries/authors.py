"""Finding authors by any of their names, and their papers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa

from bibmill.queries import lookup, spelling
from bibmill.queries.credits import credits
from bibmill.queries.reader import Reader
from mr.errors import BibmillError, UsageError

_DETAILS = ("year", "title", "venue", "type")
SCHEMA = pa.schema(
    {"author": pa.string(), "id": pa.string(), "year": pa.int32()}
    | dict.fromkeys(_DETAILS[1:], pa.string())
    | {"position": pa.int32(), "authors": pa.list_(pa.string())}
)

_PERSONS = """
SELECT person_id, name FROM {person_names}
WHERE person_id IN {ids} ORDER BY person_id, position
"""
_TEAMS = "SELECT * FROM {credits} c ORDER BY position"


@dataclass(frozen=True)
class Found:
    """What a typed name leads to."""

    name: str
    persons: dict[str, list[str]]  # by id, the names of each person who lists it, the primary name first
    papers: pa.Table  # a row per namesake and paper, newest first

    @property
    def authors(self) -> list[str]:
        return list(dict.fromkeys(self.papers["author"].to_pylist()))

    def names(self, author: str) -> list[str]:
        return next((names for names in self.persons.values() if names[0] == author), [author])

    @property
    def closest(self) -> list[str]:
        """Those of the namesakes who have the name just as typed, else those who have it without a number."""
        unnumbered = re.compile(spelling.named(self.name, numbered=False)).match
        for fits in (self.name.__eq__, unnumbered):
            if fitting := [author for author in self.authors if any(map(fits, self.names(author)))]:
                return [self.name] if self.name in fitting else fitting
        return self.authors


def find(reader: Reader, name: str) -> Found:
    if not spelling.name_parts(name):
        raise UsageError("The author's name is empty.")
    reader.require_publications()
    name = " ".join(name.split())
    for reading in _readings(name):
        if spelling.name_parts(reading) and len((found := _find(reader, reading)).papers):
            return found
    raise BibmillError(f"No author is named {name!r}. {_suggestion(reader, name)}")


def _readings(name: str) -> Iterator[str]:
    """As typed, then as `Family, Given`."""
    yield name
    from mr.names import person_name

    if (turned := person_name(name)) != name:
        yield turned


def one(reader: Reader, name: str) -> tuple[str, list[str]]:
    """The one author that a name means, and the ids of that author's papers."""
    found = find(reader, name)
    author, *others = found.closest
    if others:
        some = ", ".join(map(repr, found.closest[:4]))
        raise BibmillError(f"{name!r} may be {some}. Give one in full; `bibmill author` lists them all.")
    return author, [row["id"] for row in found.papers.select(["author", "id"]).to_pylist() if row["author"] == author]


def _find(reader: Reader, name: str) -> Found:
    ids = reader.column(
        "SELECT person_id FROM {person_names} WHERE {it}", it=lookup.called(reader, "person_names", name)
    )
    persons = defaultdict(list)
    for person, listed in reader.rows(_PERSONS, ids=ids):
        persons[person].append(listed)

    fits = re.compile(spelling.named(name)).match
    others = [listed for names in persons.values() for listed in names if not fits(listed)]
    written = lookup.called(reader, "authorships", name, others)
    ids = reader.column("SELECT DISTINCT publication_id FROM {authorships} WHERE {it}", it=written)

    credited = credits(reader, reader.sql("p.id IN {ids}", ids=ids), _DETAILS)
    rows = reader.rows(_TEAMS, credits=credited) if ids else []
    teams: dict[str, list[str]] = defaultdict(list)
    for id, _, author, *_ in rows:
        teams[id].append(author)
    primary = {names[0] for names in persons.values()}
    namesakes = {author for author in {row[2] for row in rows} if author in primary or fits(author)}
    papers: list[tuple] = [
        (author, id, *details, at, teams[id]) for id, at, author, *details in rows if author in namesakes
    ]
    papers.sort(key=lambda paper: (paper[0], -(paper[2] or 0), paper[1]))
    columns = [[paper[place] for paper in papers] for place in range(len(SCHEMA))]
    return Found(name, dict(persons), pa.table(columns, schema=SCHEMA))


def _suggestion(reader: Reader, name: str) -> str:
    """The busiest authors whose names have all the words."""
    words = lookup.containing(reader, "author", spelling.name_parts(name))
    near = reader.column(
        "SELECT author FROM {author_year} WHERE {words} GROUP BY author ORDER BY SUM(papers) DESC, author LIMIT 5",
        words=words,
    )
    return f"Try {', '.join(map(repr, near))}." if near else "Try the family name alone, to see who has it."
