"""Abstracts and references that come apart from their records, as Semantic Scholar's do."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa

from loaders.target import Readable, only
from mr.model.output import Output
from mr.model.relation import Relation
from mr.model.streams import chunks
from mr.model.tables import CITATIONS, PUBLICATIONS, RECORDS, SUPPLEMENTS, Table
from mr.pipeline.engine import engine_settings, run
from mr.pipeline.partitions import work_spool

_STORED = only(PUBLICATIONS, "id", "source", "modified")

# A row per record that gets a supplement: one of the load, or else a stored one that the load does not delete.
_OWNERS = """
SELECT id, source, modified, input, lines, is_stored
FROM (SELECT id, max(input) AS input, count(*) AS lines FROM supplements GROUP BY id) JOIN (
    SELECT id, source, modified, false AS is_stored FROM records WHERE NOT deleted AND NOT lost
    UNION ALL SELECT id, source, modified, true FROM stored ANTI JOIN records USING (id)
) USING (id)
"""
_CHANGED = {
    RECORDS: """
        FROM given UNION ALL BY NAME
        SELECT id, source, 1 AS version, false AS deleted, true AS abridged, modified, input, false AS lost
        FROM owners WHERE is_stored""",
    PUBLICATIONS: """
        SELECT p.* REPLACE (coalesce(s.abstract, p.abstract) AS abstract)
        FROM (FROM given UNION ALL BY NAME SELECT id, source, modified FROM owners WHERE is_stored) p LEFT JOIN (
            SELECT id, arg_max(abstract, input) AS abstract FROM supplements SEMI JOIN owners USING (id)
            WHERE abstract IS NOT NULL GROUP BY id
        ) s USING (id)""",
    # A record's references may be spread over many files and loads. Their order by id depends on neither.
    CITATIONS: """
        FROM given UNION ALL BY NAME
        SELECT id AS publication_id, row_number() OVER (PARTITION BY id ORDER BY cited_id) AS position, cited_id FROM (
            SELECT id, cited_id FROM supplements SEMI JOIN owners USING (id) WHERE cited_id IS NOT NULL
            UNION SELECT publication_id, cited_id FROM earlier
        )""",
}


class Supplemented:
    """An `Output` whose SUPPLEMENTS have gone into their records. A stored record gets them as an abridged state."""

    def __init__(self, output: Output, stored: Readable | None, folder: Path) -> None:
        self.tables = [table for table in output.tables if table != SUPPLEMENTS]
        self._output, self._spool, settings = output, work_spool(folder), engine_settings(folder / "spill")

        def kept(name: str, table: Table, rows: Iterator[pa.RecordBatch]) -> Relation:
            for chunk in chunks(rows, table.schema):
                self._spool.add_table(name, chunk)
            return Relation(table.schema, partial(self._spool.read, name))

        def given(table: Table) -> Relation:
            return Relation(table.schema, lambda: (rows.cast(table.schema) for rows in output.rows(table)))

        supplements = given(SUPPLEMENTS)
        every = kept("stored", _STORED, stored.read(_STORED) if stored else iter(()))
        owners = run(_OWNERS, settings, supplements=supplements, records=given(RECORDS), stored=every).read_all()
        ids = pa.table({"publication_id": owners["id"]})
        earlier = kept("earlier", CITATIONS, stored.read(CITATIONS, ids) if stored and ids else iter(()))
        for table, sql in _CHANGED.items():
            rows = run(sql, settings, given=given(table), supplements=supplements, owners=owners, earlier=earlier)
            kept(table.name, table, rows)
        self.lines = sum(map(len, output.rows(SUPPLEMENTS)))
        self.unused = self.lines - int(owners["lines"].to_numpy().sum())
        self.stored_owners = int(owners["is_stored"].to_numpy().sum())

    def rows(self, table: Table) -> pa.RecordBatchReader:
        if table not in _CHANGED:
            return self._output.rows(table)
        return self._spool.reader(table)
