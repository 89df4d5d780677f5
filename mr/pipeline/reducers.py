"""The two reducers, as SQL over a spool: by id, which keeps the winning record, and by author."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pyarrow as pa

from mr.cores import cores
from mr.model.arrays import arrow
from mr.model.batch import ORDER, SHAPE
from mr.model.relation import Relation
from mr.model.spool import Spool
from mr.model.tables import (
    ALIASES,
    ALIASES_SQL,
    AUTHOR_YEAR,
    AUTHOR_YEAR_SQL,
    AUTHORSHIPS,
    BIBLIOGRAPHIC,
    PERSON_NAMES,
    RECORDS,
    REJECTS,
    Table,
)

# Credits that are summed at a time. DuckDB's own spilling runs out of memory on all of dblp's.
PARTITION = 2_500_000

# A deletion drops what came before it; of the records after it the highest version wins, then the latest.
_LOSERS = """
SELECT _order FROM (
    SELECT *, max(_order) FILTER (deleted) OVER (PARTITION BY id) AS dropped_until FROM records
    WHERE hash(id) IN (FROM repeated)
)
QUALIFY NOT deleted AND (_order < dropped_until OR 1 < row_number() OVER (
    PARTITION BY id ORDER BY _order <= dropped_until IS TRUE, version DESC, _order DESC
))
ORDER BY _order
"""

_SHARES = """(
SELECT coalesce(CASE WHEN _folds THEN aliases.author END, name) AS author, _year AS year, position, _team AS team
FROM authorships LEFT JOIN aliases USING (name) WHERE _team IS NOT NULL
)"""
# In this order a look-up by name can skip most of a large table. Sorting by the whole name takes three times as long.
_BY_INITIAL = AUTHOR_YEAR_SQL.format(shares="shares") + "ORDER BY unicode(author)"


def engine_settings(spill: Path, threads: int | None = None) -> dict:
    """For a private DuckDB. It spills what passes its memory, but needs about 100 MB for each thread even so."""
    return {"memory_limit": "500MB", "threads": min(threads or 4, cores(4)), "temp_directory": str(spill)}


def aliases_of(person_names: Relation, settings: dict) -> pa.RecordBatchReader:
    sql = ALIASES_SQL.format(person_names="person_names")
    return _run(sql, settings, person_names=person_names).cast(ALIASES.schema)


def _run(sql: str, settings: dict, **relations: Relation) -> pa.RecordBatchReader:
    """A query over streams of rows, in a DuckDB of its own."""
    engine = duckdb.connect(config=settings)
    # DuckDB does not know a stream's size: left to itself, it may build a join's hash table of the large side.
    engine.execute("SET enable_progress_bar = false; SET disabled_optimizers = 'join_order, build_side_probe_side'")
    for name, relation in relations.items():
        engine.register(name, relation)
    return engine.sql(sql).to_arrow_reader(122_880)


class Reduced:
    """The `Output` of a spool."""

    def __init__(self, spool: Spool, threads: int | None = None, stored: Sequence[Table] = ()) -> None:
        """`stored` has the flattened tables that the rows are to join."""
        self.spool = spool
        self._settings = engine_settings(spool.folder / "spill", threads)
        self.tables: tuple[Table, ...] = (*BIBLIOGRAPHIC, REJECTS)
        if SHAPE in spool.names:
            from mr.flatten.reduce import Flattened

            self._flat = Flattened(spool, stored)
            is_mixed = RECORDS.name in spool.names and not self._flat.is_mapped
            self.tables = (*self._flat.tables, *(self.tables if is_mixed else [REJECTS]))
        self._losers = np.empty(0, np.int64)
        if RECORDS.name in spool.names and len(repeated := self._repeated()):
            self._losers = self._query(_LOSERS, RECORDS, repeated=repeated).read_all()[ORDER].to_numpy()
        self._settings["threads"] = self._settings["threads"] // 2 or 1  # from here on, tables are being stored too

    def rows(self, table: Table) -> pa.RecordBatchReader:
        if table is ALIASES:
            return self._aliases.to_reader()
        if table is AUTHOR_YEAR:
            return pa.RecordBatchReader.from_batches(table.schema, self._author_year())
        schema = pa.schema(map(self._schema(table).field, table.names))
        batches = self._flat.numbered(table, self.winners(table.name)) if table.path else self.winners(table.name)
        return pa.RecordBatchReader.from_batches(schema, (rows.select(table.names) for rows in batches))

    def winners(self, name: str) -> Iterator[pa.RecordBatch]:
        """The winning records' rows of a table, with the columns that only the stages use."""
        for rows in self.spool.read(name):
            if len(self._losers) and ORDER in rows.schema.names:
                orders = rows[ORDER].to_numpy()
                lost = self._losers.take(self._losers.searchsorted(orders), mode="clip") == orders
                if lost.any():
                    rows = rows.filter(arrow(~lost))
            yield rows

    @cached_property
    def _aliases(self) -> pa.Table:
        if PERSON_NAMES.name not in self.spool.names:
            return ALIASES.schema.empty_table()
        return aliases_of(self._relation(PERSON_NAMES), self._settings).read_all()

    def _schema(self, table: Table) -> pa.Schema:
        first = next(self.spool.read(table.name), None)
        return table.schema if first is None else first.schema

    def _repeated(self) -> pa.Table:
        """The hashes of the ids that come more than once."""
        hashes = np.concatenate([rows[0].to_numpy() for rows in self._query("SELECT hash(id) FROM records", RECORDS)])
        hashes.sort()
        return pa.table({"hash": arrow(hashes[1:][hashes[1:] == hashes[:-1]])})

    def _author_year(self) -> Iterator[pa.RecordBatch]:
        partitions = -(-sum(map(len, self.spool.read(AUTHORSHIPS.name))) // PARTITION)
        if partitions == 1:
            summed = self._query(AUTHOR_YEAR_SQL.format(shares=_SHARES), AUTHORSHIPS, aliases=self._aliases)
            yield from (rows.cast(AUTHOR_YEAR.schema) for rows in summed)
        elif partitions:
            with TemporaryDirectory(dir=self.spool.folder, ignore_cleanup_errors=True) as folder:
                schema = self._deal_shares(dealt := Spool(Path(folder)), partitions)
                for name in dealt.names:
                    shares = Relation(schema, partial(dealt.read, name))
                    summed = _run(_BY_INITIAL, self._settings, shares=shares)
                    yield from (rows.cast(AUTHOR_YEAR.schema) for rows in summed)

    def _deal_shares(self, dealt: Spool, partitions: int) -> pa.Schema:
        sql = f"SELECT (hash(author) % {partitions})::USMALLINT AS partition, * FROM {_SHARES}"
        shares = self._query(sql, AUTHORSHIPS, aliases=self._aliases)
        for rows in shares:
            partition = rows[0].to_numpy()
            rows, counts = rows.take(arrow(partition.argsort(kind="stable"))), np.bincount(partition)
            starts = counts.cumsum() - counts
            dealt.add({str(number): rows.slice(starts[number], count) for number, count in enumerate(counts)})
        return shares.schema

    def _query(self, sql: str, table: Table, **others: pa.Table) -> pa.RecordBatchReader:
        relations = {name: Relation.of(rows) for name, rows in others.items()}
        return _run(sql, self._settings, **relations, **{table.name: self._relation(table)})

    def _relation(self, table: Table) -> Relation:
        return Relation(self._schema(table), partial(self.winners, table.name))
