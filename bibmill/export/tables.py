"""The tables and the views as rows: all of them, or the bibliographic rows that belong to a selection."""

from collections.abc import Iterator

import pyarrow as pa

from bibmill.queries.reader import Sql
from bibmill.queries.selection import Selection
from mr.model.tables import AUTHOR_YEAR, PERSON_NAMES, PERSONS, RECORD_TABLES

# The views that are exported, each with the column that has a record's id, and then others that are looked up.
VIEWS = {
    "works": ("id", "doi"),
    "credits": ("publication_id", "author"),
    "record_inputs": ("record_id",),
    "work_citations": ("citing", "cited"),
}


def tables(selection: Selection, counts: dict[str, int]) -> Iterator[tuple[str, pa.RecordBatchReader]]:
    """Each table's name and rows, which are to be read before the next table. They are counted as they pass."""
    reader = selection.reader
    names = [*reader.tables, *(VIEWS if "publications" in reader.tables else ())]
    queries = (
        _selected(selection)
        if selection.labels
        else {name: Sql(f"SELECT * FROM {reader.database.name(name)}") for name in names}
    )

    def counted(name: str, rows: pa.RecordBatchReader, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        for batch in rows:
            counts[name] += len(batch)
            yield batch.cast(schema)

    for name, query in queries.items():
        counts[name] = 0
        rows = reader.stream("{query}", query=query)
        schema = AUTHOR_YEAR.schema if name == AUTHOR_YEAR.name else rows.schema  # sums come in wider types
        yield name, pa.RecordBatchReader.from_batches(schema, counted(name, rows, schema))


def _selected(selection: Selection) -> dict[str, Sql]:
    """The rows of all the works' records, and of the dblp persons who list one of their names."""
    sql = selection.reader.sql
    records = sql("SELECT id FROM {works} p WHERE {where}", where=selection.where)
    if selection.has_duplicates:
        records = sql("SELECT id FROM {publications} WHERE COALESCE(duplicate_of, id) IN ({works})", works=records)
    names = sql("SELECT name FROM {authorships} WHERE publication_id IN ({records})", records=records)
    people = sql("SELECT person_id FROM {person_names} WHERE name IN ({names})", names=names)

    def rows(name: str, column: str, ids: Sql) -> Sql:
        return sql(f"SELECT * FROM {{{name}}} t WHERE {column} IN ({{ids}})", ids=ids)

    queries = {
        table.name: rows(table.name, table.names[0], people if table in (PERSONS, PERSON_NAMES) else records)
        for table in RECORD_TABLES
    }
    return queries | {
        "extras": sql("{one} UNION ALL {other}", one=queries["extras"], other=rows("extras", "record_id", people)),
        "author_year": sql("SELECT * FROM {years} y", years=selection.author_year),
        **{name: rows(name, columns[0], records) for name, columns in VIEWS.items()},
    }
