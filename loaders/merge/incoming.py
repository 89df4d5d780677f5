"""The rows that a load adds to the tables of records, and those that a rebuild carries over."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from loaders.catalog.update import LoadChange
from loaders.merge.plan import MergePlan
from loaders.merge.records import OWNED
from loaders.merge.stored_records import fetch_by
from loaders.metadata import TRACES, UNLISTED, VERSIONS
from loaders.target import Readable, Rows
from mr.model.batch import Records
from mr.model.output import Output
from mr.model.streams import chunks
from mr.model.tables import BIBLIOGRAPHIC, RECORD_TABLES, RECORDS, Table
from mr.pipeline.engine import engine_settings, run, without
from mr.pipeline.partitions import among, work_spool
from mr.pipeline.states import completed

NO_IDS = pa.table({"id": pa.array([], pa.string())})

_TRACES = f"""
SELECT id AS record_id, load_number, NOT lost AND outranked.id IS NULL AS stored
FROM records JOIN numbers USING (input, source) LEFT JOIN outranked USING (id)
WHERE NOT deleted AND load_number <> {UNLISTED}
"""


class Incoming:
    """An `Output` that has VERSIONS and TRACES too."""

    def __init__(self, output: Output, change: LoadChange, folder: Path, outranked: pa.Table = NO_IDS) -> None:
        """The `outranked` records are traced, and otherwise left out."""
        self.tables: Sequence[Table] = output.tables
        self._output, self._numbers, self._outranked = output, change.numbers, outranked
        self._settings = engine_settings(folder / "spill")

    def rows(self, table: Table) -> pa.RecordBatchReader:
        if table is TRACES:
            return self._traces()
        return without(
            self._versions() if table is VERSIONS else self._output.rows(table), self._outranked, self._settings
        )

    def _versions(self) -> pa.RecordBatchReader:
        unusual = (
            batch.filter(wanted).select(VERSIONS.names)
            for batch in self._output.rows(RECORDS)
            if (
                wanted := pc.and_not(pc.not_equal(batch["version"], 1), pc.or_(batch["deleted"], batch["lost"]))
            ).true_count
        )
        return pa.RecordBatchReader.from_batches(VERSIONS.schema, unusual)

    def _traces(self) -> pa.RecordBatchReader:
        rows = [(*input, number) for input, number in self._numbers.items() if number != UNLISTED]
        if not rows:
            return TRACES.schema.empty_table().to_reader()
        numbers = pa.table(list(map(list, zip(*rows, strict=True))), ["input", "source", "load_number"])
        records = self._output.rows(RECORDS)
        return run(_TRACES, self._settings, records=records, numbers=numbers, outranked=self._outranked).cast(
            TRACES.schema
        )


class Combined:
    """An `Output` of the rows that a merge adds, which can take in the stored rows that stay."""

    tables = BIBLIOGRAPHIC

    def __init__(self, output: Output, change: LoadChange, plan: MergePlan, stored: Readable, folder: Path) -> None:
        self._plan, self._spool, self._settings = plan, work_spool(folder), engine_settings(folder / "spill")
        incoming, borrowing = Incoming(output, change, folder, plan.outranked), plan.borrowing
        abridged = {table.name: [table.schema.empty_table()] for table in RECORD_TABLES}
        for table in (*OWNED, TRACES):
            for rows in chunks(incoming.rows(table), table.schema):
                if borrowing and table.name in abridged:
                    abridged[table.name].append(among(rows, borrowing["id"]))
                    rows = rows.filter(pc.invert(pc.is_in(rows[0], borrowing["id"])))
                self._spool.add_table(table.name, rows)
        if borrowing:
            earlier = {table.name: fetch_by(stored, table, borrowing["id"]) for table in RECORD_TABLES}
            for name, rows in completed({n: pa.concat_tables(rows) for n, rows in abridged.items()}, earlier).items():
                self._spool.add_table(name, rows)
        self._spool.add_table(TRACES.name, plan.kept_traces)

    def rows(self, table: Table) -> pa.RecordBatchReader:
        return self._spool.reader(table)

    def records(self) -> Records:
        """Large tables are mapped from disk."""
        return {table.name: self.rows(table).read_all() for table in (*OWNED, TRACES)}

    def carry_over(self, stored: Readable) -> None:
        for table in (*OWNED, TRACES):
            rows = pa.RecordBatchReader.from_batches(table.schema, _cast(stored.read(table), table))
            for chunk in chunks(
                without(rows, self._plan.retraced if table is TRACES else self._plan.leaving, self._settings),
                table.schema,
            ):
                self._spool.add_table(table.name, chunk)


def _cast(rows: Rows, table: Table) -> Rows:
    return (batch.cast(table.schema) for batch in rows)
