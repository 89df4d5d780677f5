"""The reducer by id: of the records in a spool, each id's latest state."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.model.arrays import Index, arrow, is_among
from mr.model.batch import ORDER, SHAPE, Records, input_of
from mr.model.relation import Relation
from mr.model.spool import Spool
from mr.model.tables import (
    ALIASES,
    AUTHOR_YEAR,
    AUTHORSHIPS,
    BIBLIOGRAPHIC,
    PERSON_NAMES,
    RECORD_TABLES,
    RECORDS,
    REJECTS,
    SUPPLEMENTS,
    Table,
)
from mr.pipeline.author_year import aliases_of, author_year
from mr.pipeline.engine import engine_settings, run
from mr.pipeline.states import RANKED_SQL, completed

# The records whose id comes more than once, with their `place`: 0 if a deletion follows. A record `lends` what it has
# to an abridged winner that came after it, unless a full state ranks between them.
_REPEATED = f"""
WITH states AS MATERIALIZED (
    SELECT *, _order < max(_order) FILTER (deleted) OVER (PARTITION BY id) IS TRUE AS dropped FROM records
    WHERE hash(id) IN (FROM repeated) QUALIFY NOT deleted
), ranked AS ({RANKED_SQL.format(states="(FROM states WHERE NOT dropped)")})
SELECT _order, place, place > 1 AND _order < first_value(_order) OVER better
       AND bool_and(abridged) OVER (better ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS lends,
       first_value(_order) OVER better AS winner
FROM ranked WINDOW better AS (PARTITION BY id ORDER BY place)
UNION ALL SELECT _order, 0, false, NULL FROM states WHERE dropped
ORDER BY _order
"""


class Reduced:
    """The `Output` of a spool. Its `author_year` is by the names as written and dblp's aliases."""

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
        if SUPPLEMENTS.name in spool.names:
            self.tables += (SUPPLEMENTS,)
        self._losers = self._dropped = self._borrowers = np.empty(0, np.int64)  # orders, rising
        self._completed: Records = {}
        if RECORDS.name in spool.names and len(repeated := self._repeated()):
            self._rank(run(_REPEATED, self._settings, records=self._relation(RECORDS), repeated=repeated).read_all())
        self._settings["threads"] = self._settings["threads"] // 2 or 1  # from here on, tables are being stored too

    def rows(self, table: Table) -> pa.RecordBatchReader:
        if table is ALIASES:
            return self._aliases.to_reader()
        if table is AUTHOR_YEAR:
            size = sum(map(len, self.spool.read(AUTHORSHIPS.name)))
            summed = author_year(self._relation(AUTHORSHIPS), size, self._aliases, self.spool.folder, self._settings)
            return pa.RecordBatchReader.from_batches(table.schema, summed)
        if table.path:
            batches = self._flat.numbered(table, self.winners(table.name))
            return pa.RecordBatchReader.from_batches(table.schema, (rows.select(table.names) for rows in batches))
        schema = pa.schema(map(self._schema(table).field, table.names))
        batches = self._records() if table is RECORDS else self._final(table, schema)
        return pa.RecordBatchReader.from_batches(schema, (rows.select(table.names) for rows in batches))

    def winners(self, name: str) -> Iterator[pa.RecordBatch]:
        """The winning records' rows of a table, with the columns that only the stages use."""
        return (_without(rows, self._losers) for rows in self.spool.read(name))

    def _final(self, table: Table, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        yield from (_without(rows, self._borrowers) for rows in self.winners(table.name))
        if table.name in self._completed:
            yield from self._completed[table.name].cast(schema).to_batches()

    def _records(self) -> Iterator[pa.RecordBatch]:
        for rows in self.spool.read(RECORDS.name):
            rows = _without(rows, self._dropped)
            orders = rows[ORDER].to_numpy()
            own = {"input": input_of(orders), "lost": is_among(orders, self._losers)}
            yield pa.record_batch({name: arrow(own[name]) if name in own else rows[name] for name in RECORDS.names})

    def _rank(self, states: pa.Table) -> None:
        orders, places = states[ORDER].to_numpy(), states["place"].to_numpy()
        self._losers, self._dropped = orders[places != 1], orders[places == 0]
        lenders = states.filter(states["lends"])
        if len(lenders):
            self._borrowers = np.unique(lenders["winner"])
            self._completed = self._with_orders(self._borrowers)
            for place in np.unique(lenders["place"]):
                earlier = lenders[ORDER].filter(pc.equal(lenders["place"], place)).to_numpy()
                self._completed = completed(self._completed, self._with_orders(earlier))

    def _with_orders(self, orders: Index) -> Records:
        def rows(table: Table) -> Iterator[pa.RecordBatch]:
            for batch in self.spool.read(table.name):
                chosen = batch.filter(arrow(is_among(batch[ORDER].to_numpy(), orders)))
                yield chosen.select(table.names).cast(table.schema)

        return {table.name: pa.Table.from_batches(rows(table), table.schema) for table in RECORD_TABLES}

    @cached_property
    def _aliases(self) -> pa.Table:
        if PERSON_NAMES.name not in self.spool.names:
            return ALIASES.schema.empty_table()
        return aliases_of(self._relation(PERSON_NAMES), self._settings)

    def _schema(self, table: Table) -> pa.Schema:
        first = next(self.spool.read(table.name), None)
        return table.schema if first is None else first.schema

    def _repeated(self) -> pa.Table:
        """The hashes of the ids that come more than once."""
        batches = run("SELECT hash(id) FROM records", self._settings, records=self._relation(RECORDS))
        hashes = np.concatenate([rows[0].to_numpy() for rows in batches])
        hashes.sort()
        return pa.table({"hash": arrow(hashes[1:][hashes[1:] == hashes[:-1]])})

    def _relation(self, table: Table) -> Relation:
        return Relation(self._schema(table), partial(self.winners, table.name))


def _without(rows: pa.RecordBatch, orders: Index) -> pa.RecordBatch:
    if not len(orders) or ORDER not in rows.schema.names:
        return rows
    unwanted = is_among(rows[ORDER].to_numpy(), orders)
    return rows.filter(arrow(~unwanted)) if unwanted.any() else rows
