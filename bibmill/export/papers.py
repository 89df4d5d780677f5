"""The selected publications one by one, each with its authors, editors and keywords."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby
from operator import itemgetter
from tempfile import TemporaryDirectory, gettempdir
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa

from bibmill.queries.selection import Selection
from loaders.errors import writing
from mr.errors import BibmillError
from mr.model.relation import Relation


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
    authors: list[str]
    editors: list[str]
    keywords: list[str]


_FIELDS = Paper._fields[:-3]
_SETTINGS: dict[str, Any] = {"memory_limit": "400MB", "threads": 2, "preserve_insertion_order": False}
_BORROWED = ("subtype", "volume", "number", "pages", "doi", "url", "abstract")

_PAPERS = f"SELECT {', '.join(_FIELDS)} FROM {{works}} p WHERE {{where}}"
_DUPLICATES = f"""
SELECT duplicate_of AS id, source, {", ".join(_BORROWED)} FROM {{publications}}
WHERE duplicate_of IS NOT NULL AND duplicate_of IN {{ids}}
"""
_PEOPLE = """
SELECT publication_id AS id, position, role, name FROM {authorships} WHERE name IS NOT NULL AND publication_id IN {ids}
"""
_KEYWORDS = """
SELECT COALESCE(d.duplicate_of, d.id) AS id, d.source, k.position, k.keyword
FROM {keywords} k JOIN {publications} d ON d.id = k.publication_id
WHERE k.keyword IS NOT NULL AND COALESCE(d.duplicate_of, d.id) IN {ids}
"""


def papers(selection: Selection) -> Iterator[Paper]:
    """In the order of their ids, case aside. Names are as written. A work takes what it lacks from its duplicates."""
    reader, where = selection.reader, selection.where
    ids = reader.sql("(SELECT id FROM {works} p WHERE {where})", where=where)
    with ExitStack() as cleanup, writing(gettempdir()):

        def in_order(query: str, *then: str) -> Iterator[tuple]:
            # Sorted here, since MySQL sorts long text by its start alone and may run out of room for wide rows.
            spill = cleanup.enter_context(TemporaryDirectory(prefix="bibmill-"))
            engine = cleanup.enter_context(duckdb.connect(config=_SETTINGS | {"temp_directory": spill}))
            unsorted = reader.stream(query, where=where, ids=ids)
            Relation(unsorted.schema, unsorted).feed(engine, "CREATE TABLE unsorted AS")
            rows = engine.sql(f"FROM unsorted ORDER BY {', '.join(['lower(id)', 'id', *then])}")
            return _tuples(rows.to_arrow_reader(10_000))

        people = _Parts(in_order(_PEOPLE, "position"))
        keywords = _Parts(in_order(_KEYWORDS, "source", "position"))
        duplicates = _Parts(in_order(_DUPLICATES, "source"))
        for row in in_order(_PAPERS):
            id = row[0]
            roles: dict[str, list[str]] = {"author": [], "editor": []}
            for _, _, role, name in people.of(id):
                roles[role].append(name)
            paper = Paper._make((*row, *roles.values(), list(dict.fromkeys([row[-1] for row in keywords.of(id)]))))
            for _, _, *values in duplicates.of(id):
                lacking = zip(_BORROWED, values, strict=True)
                paper = paper._replace(**{name: value for name, value in lacking if getattr(paper, name) is None})
            yield paper
        if people.left or keywords.left or duplicates.left:
            raise BibmillError("A load changed the database during the export. Export again.")


def _tuples(rows: pa.RecordBatchReader) -> Iterator[tuple]:
    for batch in rows:
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


class _Parts:
    """Rows that start with a publication's id, and come in the order of the publications."""

    def __init__(self, rows: Iterator[tuple]) -> None:
        self._groups = (list(group) for _, group in groupby(rows, itemgetter(0)))
        self.left = next(self._groups, None)

    def of(self, id: str) -> list[tuple]:
        if not self.left or self.left[0][0] != id:
            return []
        rows, self.left = self.left, next(self._groups, None)
        return rows
