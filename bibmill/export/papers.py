"""The selected works one by one, each with what the files of references say of it."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby
from operator import itemgetter
from tempfile import TemporaryDirectory, gettempdir
from typing import Any, NamedTuple

import duckdb

from bibmill.export.names import Name, name_of
from bibmill.queries.selection import Selection
from loaders.errors import writing
from mr.errors import BibmillError
from mr.model.relation import Relation
from mr.model.tuples import rows_of

# A type or subtype in the words of databases, for the formats that have no field of their own for it.
_GENRES = {
    "mastersthesis": "Master's thesis",
    "phdthesis": "PhD thesis",
    "abstract": "Conference Abstract",
    "informal": "Preprint",
    "survey": "Review",
}


class Paper(NamedTuple):
    id: str
    source: str
    type: str
    subtype: str | None
    title: str | None
    year: int | None
    venue: str | None
    volume: str | None
    number: str | None
    pages: str | None
    doi: str | None
    url: str | None
    abstract: str | None
    authors: list[Name]
    editors: list[Name]
    # From all the work's records:
    keywords: list[str]
    publisher: str | None
    pmid: str | None
    accession_numbers: list[str]
    inputs: list[str]

    @property
    def genre(self) -> str:
        subtype = self.subtype and _GENRES.get(self.subtype, self.subtype.capitalize())
        return "; ".join(filter(None, (_GENRES.get(self.type), subtype)))

    @property
    def keyword_list(self) -> str:
        """With commas between them, unless one has a comma, as `Carcinoma, Renal Cell` has."""
        if any("," in keyword for keyword in self.keywords):
            return " ".join(f"{keyword};" for keyword in self.keywords)
        return ", ".join(self.keywords)

    @property
    def warning(self) -> str | None:
        """What a list of references must print."""
        return self.subtype.capitalize() if self.subtype in ("retracted", "withdrawn") else None


_SETTINGS: dict[str, Any] = {"memory_limit": "400MB", "threads": 2, "preserve_insertion_order": False}
_WORKS = f"SELECT {', '.join(Paper._fields[: Paper._fields.index('authors')])} FROM {{works}} p WHERE {{where}}"
_PEOPLE = """
SELECT publication_id AS id, position, role, name, family, given FROM {authorships}
WHERE name IS NOT NULL AND publication_id IN {ids}
"""


def _values(name: str, value: str, position: str, joins: str = "", where: str = "1 = 1") -> str:
    """A query for one kind of value of each selected work's records `r`."""
    return f"""
    SELECT COALESCE(r.duplicate_of, r.id) AS id, r.duplicate_of, r.id AS record, {position} AS position,
        {name} AS name, {value} AS value
    FROM {{publications}} r {joins}
    WHERE {where} AND {value} IS NOT NULL AND COALESCE(r.duplicate_of, r.id) IN {{ids}}
    """


_EXTRAS = "JOIN {extras} x ON x.record_id = r.id"
_VALUES = (
    _values("'keyword'", "x.keyword", "x.position", "JOIN {keywords} x ON x.publication_id = r.id"),
    _values("x.name", "x.value", "x.position", _EXTRAS, "x.name IN ('publisher', 'pmid', 'accession')"),
    _values("'pmid'", "SUBSTRING(r.id, 6)", "0", where="r.source = 'pubmed'"),
    # dblp names a chapter's publisher only in its book.
    _values(
        "book.name",
        "book.value",
        "x.position",
        _EXTRAS + " JOIN {extras} book ON book.record_id = x.value",
        "r.type = 'incollection' AND x.name = 'crossref' AND book.name = 'publisher'",
    ),
)
_INPUTS = _values("'input'", "x.input", "x.load_number", "JOIN {record_inputs} x ON x.record_id = r.id")


def papers(selection: Selection, with_inputs: bool = False) -> Iterator[Paper]:
    """In the order of their ids, case aside."""
    reader, where = selection.reader, selection.where
    ids = reader.sql("(SELECT id FROM {works} p WHERE {where})", where=where)
    with ExitStack() as cleanup, writing(gettempdir()):

        def in_order(queries: list[str], *then: str) -> Iterator[tuple]:
            # Sorted here, since MySQL sorts long text by its start alone and may run out of room for wide rows.
            spill = cleanup.enter_context(TemporaryDirectory(prefix="bibmill-"))
            engine = cleanup.enter_context(duckdb.connect(config=_SETTINGS | {"temp_directory": spill}))
            for number, query in enumerate(queries):
                rows = reader.stream(query, where=where, ids=ids)
                Relation(rows.schema, rows).feed(engine, "INSERT INTO rows" if number else "CREATE TABLE rows AS")
            ordered = engine.sql(f"FROM rows ORDER BY {', '.join(['lower(id)', 'id', *then])}")
            return (row for batch in ordered.to_arrow_reader(10_000) for row in rows_of(batch))

        people = _Parts(in_order([_PEOPLE], "position"))
        queries = [*_VALUES, _INPUTS] if with_inputs else [*_VALUES]
        values = _Parts(in_order(queries, "duplicate_of NULLS FIRST", "record", "position"))
        for row in in_order([_WORKS]):
            yield _paper(row, people.of(row[0]), values.of(row[0]))
        if people.left or values.left:
            raise BibmillError("A load changed the database during the export. Export again.")


def _paper(work: tuple, people: list[tuple], values: list[tuple]) -> Paper:
    roles: dict[str, list[Name]] = {"author": [], "editor": []}
    for _, _, role, name, family, given in people:
        roles[role].append(name_of(name, family, given))
    found: dict[str, dict[str, str]] = {name: {} for name in ("keyword", "publisher", "pmid", "accession", "input")}
    for *_, name, value in values:
        found[name].setdefault(value.casefold() if name == "keyword" else value, value)
    keywords, publishers, pmids, accessions, inputs = (list(texts.values()) for texts in found.values())
    firsts = (next(iter(texts), None) for texts in (publishers, pmids))
    return Paper._make((*work, *roles.values(), keywords, *firsts, accessions, sorted(inputs)))


class _Parts:
    """Rows that start with a work's id, and come in the order of the works."""

    def __init__(self, rows: Iterator[tuple]) -> None:
        self._groups = (list(group) for _, group in groupby(rows, itemgetter(0)))
        self.left = next(self._groups, None)

    def of(self, id: str) -> list[tuple]:
        if not self.left or self.left[0][0] != id:
            return []
        rows, self.left = self.left, next(self._groups, None)
        return rows
