"""The records of format 1, from a database or a job's output, as rows of format 2.

References and `cited_by` leave `extras`, and affiliations are read from the authorships. Ids stay as they are.
"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from loaders.merge.scratch_db import ScratchDB
from loaders.target import Rows, only
from mr.clean.affiliations import read_affiliations
from mr.clean.dois import dois
from mr.clean.values import each_distinct
from mr.model.arrays import arrow
from mr.model.output import SourceKind
from mr.model.streams import chunks
from mr.model.tables import (
    AFFILIATIONS,
    AUTHORSHIPS,
    BIBLIOGRAPHIC,
    CITATIONS,
    EXPORTS,
    EXTRAS,
    KEYWORDS,
    MAX_ID_LENGTH,
    PERSON_NAMES,
    PERSONS,
    PUBLICATIONS,
    Table,
)
from mr.pipeline.partitions import Keyed, Partitions, partition_of, work_spool

_OLD_PUBLICATIONS = only(PUBLICATIONS, *PUBLICATIONS.names[: PUBLICATIONS.names.index("duplicate_of") + 1])
_OLD_AUTHORSHIPS = only(AUTHORSHIPS, "publication_id", "role", "position", "name", "orcid", "affiliation")
_PER_PARTITION = 100_000  # publications

# The extras that move, each with what it is to a reference, and the `first` position of that reference. PubMed's have
# several rows: a text, and then ids.
_MOVING = f"""
CREATE OR REPLACE TABLE moving AS
WITH parts AS (
    SELECT e.*, source, CASE
        WHEN source IN ('crossref', 'openalex') AND name = 'cited_by' AND try_cast(value AS INTEGER) >= 0 THEN 'count'
        WHEN source = 'crossref' AND name = 'cite' THEN 'doi'
        WHEN source IN ('dblp', 'openalex', 'pubmed') AND name = 'cite' AND length(value) > {MAX_ID_LENGTH} IS NOT TRUE
            THEN 'id'
        WHEN source <> 'pubmed' THEN NULL
        WHEN name IN ('Reference/Citation', 'Cites/RefSource') THEN 'text'
        WHEN name = 'Cites/PMID' THEN 'id'
        WHEN name = 'Reference/ArticleId' AND attributes LIKE '%"IdType": "doi"%' THEN 'doi'
    END AS part
    FROM extras e JOIN publications ON id = record_id
), placed AS (
    SELECT *, coalesce(max(position) FILTER (part = 'text') OVER up_to, position) AS first
    FROM parts WHERE part IS NOT NULL WINDOW up_to AS (PARTITION BY record_id ORDER BY position)
)
FROM placed QUALIFY row_number() OVER (PARTITION BY record_id, first, part ORDER BY position) = 1
"""
_CITATIONS = """
SELECT record_id, row_number() OVER (PARTITION BY record_id ORDER BY first),
       min(CASE name WHEN 'Cites/PMID' THEN 'pmid:' || value ELSE nullif(value, '...') END) FILTER (part = 'id'),
       min(value) FILTER (part = 'doi'), min(value) FILTER (part = 'text'), min(attributes) FILTER (source = 'dblp')
FROM moving WHERE part <> 'count' GROUP BY record_id, first
"""
_PUBLICATIONS = """
SELECT publications.*, cited_by FROM publications LEFT JOIN (
    SELECT record_id AS id, max(try_cast(value AS INTEGER)) AS cited_by FROM moving WHERE part = 'count' GROUP BY ALL
) USING (id)
"""


def kind_of(source: str) -> SourceKind:
    """Format 1 told it by the source's name."""
    if ":" in source:
        return "flattened" if source.startswith("xml:") else "mapped"
    return "export" if source in EXPORTS else "catalogue"


class UpgradedRecords:
    """An `Output` of the tables of records."""

    tables = BIBLIOGRAPHIC

    def __init__(self, read: Callable[[Table], Rows], publications: int, folder: Path) -> None:
        """`read` gives a table of format 1, which has that many `publications`."""
        self._spool = work_spool(folder)
        for table in (KEYWORDS, PERSONS, PERSON_NAMES):
            for rows in chunks(read(table), table.schema):
                self._add(table, rows)
        for rows in chunks(read(_OLD_AUTHORSHIPS), _OLD_AUTHORSHIPS.schema):
            self._add(
                AUTHORSHIPS, pa.concat_tables([AUTHORSHIPS.schema.empty_table(), rows], promote_options="default")
            )
            self._add(AFFILIATIONS, _affiliations(rows))
        partitions = Partitions(folder, publications // _PER_PARTITION)
        for table in (_OLD_PUBLICATIONS, EXTRAS):
            for rows in chunks(read(table), table.schema):
                partitions.add(Keyed(table.name, rows, partition_of(rows[0], partitions.count)))
        empty = {table.name: table.schema.empty_table() for table in (_OLD_PUBLICATIONS, EXTRAS)}
        with ScratchDB(self._spool.folder) as scratch:
            for found in partitions:
                for table, rows in _without_references(empty | found, scratch):
                    self._add(table, rows)

    def rows(self, table: Table) -> pa.RecordBatchReader:
        return self._spool.reader(table)

    def _add(self, table: Table, rows: pa.Table) -> None:
        self._spool.add_table(table.name, rows.rename_columns(table.names).cast(table.schema))


def _affiliations(authorships: pa.Table) -> pa.Table:
    authors = authorships.filter(
        pc.and_(pc.equal(authorships["role"], "author"), authorships["affiliation"].is_valid())
    )
    if not authors:
        return AFFILIATIONS.schema.empty_table()
    owners, institutions, countries = read_affiliations(authors["affiliation"].combine_chunks())
    places = authors.select(["publication_id", "position"]).take(arrow(owners))
    return pa.table([*places.columns, institutions, countries, pa.nulls(len(places), pa.string())], AFFILIATIONS.names)


def _without_references(old: dict[str, pa.Table], scratch: ScratchDB) -> Iterator[tuple[Table, pa.Table]]:
    scratch.ask(_MOVING, **old)
    yield PUBLICATIONS, scratch.ask(_PUBLICATIONS, **old)
    yield EXTRAS, scratch.ask("FROM extras ANTI JOIN moving USING (record_id, position, name)", **old)
    if cited := scratch.ask(_CITATIONS):
        *start, written, text, attributes = (column.combine_chunks() for column in cited.columns)
        doi, labels = dois(written), each_distinct(attributes, lambda text: json.loads(text).get("label"), pa.string())
        unread = pc.if_else(doi.is_null(), written, None)
        yield CITATIONS, pa.table([*start, doi, pc.coalesce(text, labels, unread)], CITATIONS.names)
