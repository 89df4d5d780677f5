"""The stored rows that the index is made from, a portion of the works and home pages at a time."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa

from loaders.target import Readable, only
from mr.model import derived
from mr.model.batch import Records
from mr.model.relation import Relation
from mr.model.streams import chunks
from mr.model.tables import ALIASES, AUTHORSHIPS, EXTRAS, KEYWORDS, PERSON_NAMES, PERSONS, PUBLICATIONS, Table
from mr.pipeline.engine import engine_settings, run
from mr.pipeline.partitions import Keyed, Partitions

PORTION = 100_000  # records

# The first column of each has the id of a row's record.
_OF_RECORDS = (
    derived.WORK_FIELDS,
    only(AUTHORSHIPS, "publication_id", "role", "position", "name", "orcid"),
    only(derived.CREDITS, "publication_id", "position", "author"),
    only(KEYWORDS, "publication_id", "keyword"),
)
_OF_PAGES = (PERSON_NAMES, only(EXTRAS, "record_id", "name", "value"))
_DUPLICATES = only(derived.DUPLICATES, "id", "duplicate_of")
_BY_WORK = """
SELECT (hash(coalesce(joined.duplicate_of, {id})) % {count})::USMALLINT AS partition, given.*
FROM given LEFT JOIN joined ON joined.id = {id}
"""
_BY_PAGE = """
SELECT (hash({id}) % {count})::USMALLINT AS partition, given.* FROM given SEMI JOIN joined ON joined.id = {id}
"""


def portion_of(tables: Readable, ids: pa.Table) -> Records:
    """The rows of the works and home pages among some records, which are looked up."""

    def fetch(table: Table, keys: pa.Table) -> pa.Table:
        return tables.fetch(table, keys.select([0]).rename_columns(table.names[:1]))

    works, pages = fetch(PUBLICATIONS, ids), fetch(PERSONS, ids)
    works = works.filter(works["duplicate_of"].is_null())
    duplicates = tables.fetch(_DUPLICATES, works.select(["id"]).rename_columns(["duplicate_of"]))
    records = pa.concat_tables([works, fetch(PUBLICATIONS, duplicates)])
    rows = {PUBLICATIONS.name: records, PERSONS.name: pages}
    rows |= {table.name: fetch(table, records) for table in _OF_RECORDS}
    rows |= {table.name: fetch(table, pages) for table in _OF_PAGES}
    return rows | {ALIASES.name: fetch(ALIASES, rows[AUTHORSHIPS.name].select(["name"]))}


def all_portions(tables: Readable, folder: Path) -> Iterator[Records]:
    """Each table is read once and divided on disk. To look up each portion, DuckDB would scan it every time."""
    works, pages = (PUBLICATIONS, *_OF_RECORDS), (PERSONS, *_OF_PAGES)
    common = {table.name: table.schema.empty_table() for table in (*works, *pages)}
    common[ALIASES.name] = tables.fetch(ALIASES)
    for group, sql, joined in ((works, _BY_WORK, _DUPLICATES), (pages, _BY_PAGE, only(PERSONS, "id"))):
        if not (records := tables.count(group[0])):
            continue
        partitions = Partitions(folder, -(-records // PORTION))
        for table in group:
            keyed = run(
                sql.format(id=f"given.{table.names[0]}", count=partitions.count),
                engine_settings(folder / "spill"),
                given=Relation(table.schema, partial(tables.read, table)),
                joined=Relation(joined.schema, partial(tables.read, joined)),
            )
            for rows in chunks(keyed, keyed.schema):
                partitions.add(Keyed(table.name, rows.remove_column(0), rows[0].to_numpy()))
        yield from (common | {name: rows.combine_chunks() for name, rows in found.items()} for found in partitions)
