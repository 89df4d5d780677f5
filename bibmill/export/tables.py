"""The tables themselves: all of them, or the rows of the bibliographic ones that belong to a selection."""

from collections.abc import Iterator

import pyarrow as pa

from bibmill.queries.reader import Sql
from bibmill.queries.selection import Selection
from mr.model.tables import BIBLIOGRAPHIC

DECLARED = {table.name: table for table in BIBLIOGRAPHIC}


def tables(selection: Selection, counts: dict[str, int]) -> Iterator[tuple[str, pa.RecordBatchReader]]:
    """Each table's name and rows, which are to be read before the next table. They are counted as they pass."""
    reader = selection.reader
    queries = (
        _selected(selection)
        if selection.labels
        else {name: Sql(f"SELECT * FROM {reader.database.name(name)}") for name in reader.tables}
    )

    def counted(name: str, rows: pa.RecordBatchReader, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        for batch in rows:
            counts[name] += len(batch)
            yield batch.cast(schema)

    for name, query in queries.items():
        counts[name] = 0
        rows = reader.stream("{query}", query=query)
        schema = DECLARED[name].schema if name == "author_year" else rows.schema  # sums come in wider types
        yield name, pa.RecordBatchReader.from_batches(schema, counted(name, rows, schema))


def _selected(selection: Selection) -> dict[str, Sql]:
    """The works' rows from all their sources, and everyone who lists one of their names, so `credits` still holds."""
    sql = selection.reader.sql
    works = sql("SELECT id FROM {works} p WHERE {where}", where=selection.where)
    if selection.has_duplicates:
        works = sql("SELECT id FROM {publications} WHERE COALESCE(duplicate_of, id) IN ({works})", works=works)
    names = sql("SELECT name FROM {authorships} WHERE publication_id IN ({works})", works=works)
    persons = sql("SELECT person_id FROM {person_names} WHERE name IN ({names})", names=names)
    queries = {
        "publications": "SELECT * FROM {publications} WHERE id IN ({works})",
        "authorships": "SELECT * FROM {authorships} WHERE publication_id IN ({works})",
        "keywords": "SELECT * FROM {keywords} WHERE publication_id IN ({works})",
        "affiliations": "SELECT * FROM {affiliations} WHERE publication_id IN ({works})",
        "citations": "SELECT * FROM {citations} WHERE publication_id IN ({works})",
        "persons": "SELECT * FROM {persons} WHERE id IN ({people})",
        "person_names": "SELECT * FROM {person_names} WHERE person_id IN ({people})",
        "extras": "SELECT * FROM {extras} WHERE record_id IN ({works})"
        " UNION ALL SELECT * FROM {extras} WHERE record_id IN ({people})",
        "author_year": "SELECT * FROM {years} y",
    }
    return {
        name: sql(query, works=works, people=persons, years=selection.author_year) for name, query in queries.items()
    }
