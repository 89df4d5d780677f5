"""Finding persons by any spelling of their name, by their label, their `person_id` or their ORCID."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from bibmill.queries import lookup
from bibmill.queries.credits import aliases
from bibmill.queries.reader import Reader
from loaders.index.definitions import ORCIDS_SQL, SPELLINGS_SQL
from loaders.index.folding import fold, folded, folded_names
from loaders.index.tables import key
from mr.errors import BibmillError, UsageError

_ORCID = re.compile(r"(?:orcid:|(?:https?://)?(?:www\.)?orcid\.org/)?(\d{4})-?(\d{4})-?(\d{4})-?(\d{3}[\dX])/?", re.I)
_INDEXED = """
SELECT author FROM {bibmill_index_authors} WHERE name = {key}
UNION SELECT author FROM {bibmill_index_authors} WHERE person IN {persons}
"""
_IDENTIFIED = (
    "SELECT name FROM {persons} WHERE id = {id} UNION SELECT author FROM {bibmill_credits} WHERE person_id = {id}"
)
_TOTALS = "SELECT author, SUM(papers), MIN(year), MAX(year) FROM {author_year} WHERE author IN {keys} GROUP BY author"
_SUGGESTED = 5


class Author(NamedTuple):
    name: str  # the label in `credits`
    papers: int
    first_year: int | None
    last_year: int | None


@dataclass(frozen=True)
class Found:
    """What a typed name leads to."""

    name: str
    namesakes: list[Author]
    closest: list[Author]  # those whose name is most nearly as typed


class NoSuchAuthor(BibmillError):
    def __init__(self, name: str, similar: list[Author]) -> None:
        names = ", ".join(repr(author.name) for author in similar[:_SUGGESTED])
        super().__init__(f"No author is named {name!r}. Try {names or 'the family name alone, to see who has it'}.")
        self.name, self.similar = name, similar


def find(reader: Reader, name: str) -> Found:
    name = re.sub(r"[ \t\r\n]+", " ", name).strip(" ")  # as it would be stored
    if not name:
        raise UsageError("The author's name is empty.")
    reader.require_publications()
    if orcid := _ORCID.fullmatch(name):
        identifier = "-".join(orcid.groups()).upper()
        if not (found := _totals(reader, _by_orcid(reader, identifier))):
            raise BibmillError(f"No author has the ORCID {identifier}. Try the name.")
        return Found(name, found, found)
    for form in _forms(name):
        if named := _named(reader, form):
            return named
    if found := _totals(reader, reader.column(_IDENTIFIED, id=name)):
        return Found(name, found, found)
    raise NoSuchAuthor(name, _similar(reader, name))


def one(reader: Reader, name: str) -> Author:
    """The one author that a name means."""
    closest = find(reader, name).closest
    if len(closest) > 1:
        some = ", ".join(repr(author.name) for author in closest[:4])
        raise BibmillError(f"{name!r} may be {some}. Give one in full; `bibmill author` lists them all.")
    return closest[0]


def _forms(name: str) -> Iterator[str]:
    """As typed, then read as `Family, Given`."""
    yield name
    from mr.clean.names import person_name

    number = re.search(r"( \d{4}| \(\d+\))?$", name)[0]  # type: ignore[index]
    if (turned := person_name(name.removesuffix(number)) + number) != name:
        yield turned


def _named(reader: Reader, name: str) -> Found | None:
    plain, bare = fold(name), folded_names(pa.array([name]))[0].as_py()
    namesakes = _totals(reader, _by_name(reader, bare))
    if len(namesakes) == 1 and plain == bare:
        return Found(name, namesakes, namesakes)
    names = _names(reader, [author.name for author in namesakes])
    alike = [author for author in namesakes if plain in folded(pa.array(names[author.name])).to_pylist()]
    if plain != bare:  # the number picks among the namesakes
        namesakes = alike
    closest = (
        [author for author in namesakes if author.name == name]
        or [author for author in namesakes if name in names[author.name]]
        or alike
    )
    return Found(name, namesakes, closest or namesakes) if namesakes else None


def _names(reader: Reader, authors: list[str]) -> dict[str, list[str]]:
    """Each label, with the names that dblp counts for it. Other sources' spellings do not tell namesakes apart."""
    names = defaultdict(list, {author: [author] for author in authors})
    for author, alias in aliases(reader, authors):
        names[author].append(alias)
    return names


def _by_name(reader: Reader, bare: str) -> list[str]:
    if reader.has_index:
        return _indexed(reader, bare)
    relations = ["SELECT author AS name, author FROM {author_year}"]
    relations += [f"SELECT name, author FROM ({spellings}) s" for spellings in SPELLINGS_SQL]
    return [
        author
        for relation in relations
        for name, _, author in lookup.candidates(reader, reader.sql(relation), "name", bare.split(), folded_names)
        if name == bare
    ]


def _by_orcid(reader: Reader, orcid: str) -> list[str]:
    if reader.has_index:
        return _indexed(reader, orcid)
    queries = (f"SELECT DISTINCT author FROM ({orcids}) o WHERE name = {{orcid}}" for orcids in ORCIDS_SQL)
    return [author for query in queries for author in reader.column(query, orcid=orcid)]


def _indexed(reader: Reader, text: str) -> list[str]:
    persons = reader.column("SELECT DISTINCT person FROM {bibmill_index_names} WHERE name = {key}", key=key(text))
    return reader.column(_INDEXED, key=key(text), persons=persons)


def _totals(reader: Reader, labels: list[str]) -> list[Author]:
    """Of those who have a paper."""
    rows = reader.look_up(_TOTALS, list(set(labels) - {None})).to_pydict().values() if labels else [[]]
    return sorted(map(Author._make, zip(*rows, strict=True)))


def _similar(reader: Reader, name: str) -> list[Author]:
    """The authors whose names have all the words, the busiest first."""
    words = fold(name).split()
    labels = reader.sql("SELECT author FROM " + ("{bibmill_index_authors}" if reader.has_index else "{author_year}"))
    having = [
        author
        for plain, author in (lookup.candidates(reader, labels, "author", words) if words else ())
        if all(f" {word}" in f" {plain}" for word in words)
    ]
    return sorted(_totals(reader, having), key=lambda author: -author.papers)
