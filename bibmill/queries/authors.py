"""Finding authors by any of their names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bibmill.queries import lookup, spelling
from bibmill.queries.reader import Reader
from mr.errors import BibmillError, UsageError

_LISTERS = "SELECT person_id FROM {person_names} WHERE position > 1 AND {it}"
_TOTALS = """
SELECT author, SUM(papers), SUM(ROUND(fractional_papers * 1e9)), MIN(year), MAX(year) FROM {author_year}
WHERE {it} GROUP BY author
"""
_ALIASES = "SELECT author, name FROM {bibmill_aliases} a WHERE author IN {names} AND name <> author ORDER BY name"


class Author(NamedTuple):
    name: str
    papers: int
    billionths: float  # of the fractional count
    first_year: int | None
    last_year: int | None
    aliases: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases


@dataclass(frozen=True)
class Found:
    """What a typed name leads to."""

    name: str
    namesakes: list[Author]

    @property
    def closest(self) -> list[Author]:
        """Those who have the name just as typed, else those who have it without a number, else all."""
        if exact := [author for author in self.namesakes if author.name == self.name]:
            return exact
        for fits in (self.name.__eq__, re.compile(spelling.named(self.name, numbered=False)).match):
            if fitting := [author for author in self.namesakes if any(map(fits, author.names))]:
                return fitting
        return self.namesakes


def find(reader: Reader, name: str) -> Found:
    if not spelling.name_parts(name):
        raise UsageError("The author's name is empty.")
    reader.require_publications()
    name = re.sub(r"[ \t\r\n]+", " ", name).strip(" ")  # as it would be stored
    for reading in _readings(name):
        if spelling.name_parts(reading) and (namesakes := _namesakes(reader, reading)):
            return Found(reading, namesakes)
    raise BibmillError(f"No author is named {name!r}. {_suggestion(reader, name)}")


def _readings(name: str) -> Iterator[str]:
    """As typed, then as `Family, Given`."""
    yield name
    from mr.clean.names import person_name

    number = re.search(r"( \d{4})?$", name)[0]  # type: ignore[index]
    if (turned := person_name(name.removesuffix(number)) + number) != name:
        yield turned


def one(reader: Reader, name: str) -> Author:
    """The one author that a name means."""
    closest = find(reader, name).closest
    if len(closest) > 1:
        some = ", ".join(repr(author.name) for author in closest[:4])
        raise BibmillError(f"{name!r} may be {some}. Give one in full; `bibmill author` lists them all.")
    return closest[0]


def _namesakes(reader: Reader, name: str) -> list[Author]:
    totals = reader.rows(_TOTALS, it=lookup.called(reader, "author_year", "author", name))
    if listers := reader.column(_LISTERS, it=lookup.called(reader, "person_names", "name", name)):
        primaries = reader.column("SELECT name FROM {persons} WHERE id IN {ids}", ids=listers)
        if others := list(set(primaries) - {author for author, *_ in totals}):
            totals += reader.rows(_TOTALS, it=reader.sql("author IN {names}", names=others))
    known = aliases(reader, [author for author, *_ in totals])
    return sorted(Author._make([*row, tuple(known[row[0]])]) for row in totals)


def aliases(reader: Reader, names: list[str]) -> dict[str, list[str]]:
    """The other names whose papers count for each of some authors."""
    found: dict[str, list[str]] = {name: [] for name in names}
    for author, alias in reader.rows(_ALIASES, names=names):
        found[author].append(alias)
    return found


def _suggestion(reader: Reader, name: str) -> str:
    """The busiest authors whose names have all the words."""
    words = lookup.containing(reader, "author", spelling.name_parts(name))
    near = reader.column(
        "SELECT author FROM {author_year} WHERE {words} GROUP BY author ORDER BY SUM(papers) DESC, author LIMIT 5",
        words=words,
    )
    return f"Try {', '.join(map(repr, near))}." if near else "Try the family name alone, to see who has it."
