"""Reading records by id during a merge, each only once."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from loaders.target import Readable, Tables
from mr.model.batch import Records
from mr.model.tables import EXTRAS, Table
from mr.pipeline.partitions import MATCHED_BY, RecordSets, among

Ids: TypeAlias = pa.Array | pa.ChunkedArray


def union(*ids: Ids, kind: pa.DataType | None = None) -> pa.Array:
    parts = [part for each in ids for part in getattr(each, "chunks", [each])]
    return pc.unique(pa.chunked_array(parts, kind or pa.string())).drop_null()


def minus(ids: Ids, others: Ids) -> Ids:
    return ids.filter(pc.invert(pc.is_in(ids, others)))


def fetch_by(tables: Readable, table: Table, values: Ids, column: str = "") -> pa.Table:
    """The rows that have one of some values in a column, by default the first."""
    return tables.fetch(table, pa.table({column or table.names[0]: values}))


def exchange(tables: Tables, table: Table, values: Ids, rows: pa.Table, column: str = "") -> None:
    """Put some rows in the place of those that have one of some values in a column, by default the first."""
    tables.delete(table, pa.table({column or table.names[0]: values}))
    tables.fill(table, rows.cast(table.schema).to_batches())


class StoredRecords:
    """The rows as the merge leaves them, but for `duplicate_of`, which is not to be relied on."""

    def __init__(self, tables: Tables, folder: Path) -> None:
        self._tables, self._folder = tables, folder
        self._known: dict[str, tuple[pa.Array, pa.Table]] = {}  # by table: some ids, and all their rows

    def replace(self, table: Table, ids: Ids, rows: pa.Table) -> None:
        """From now on some ids have these rows."""
        known, old = self._of(table)
        old = old.filter(pc.invert(pc.is_in(old[0], ids)))
        self._known[table.name] = union(known, ids), pa.concat_tables([old, rows])

    def get(self, table: Table, ids: Ids) -> pa.Table:
        if len(missing := self._missing(table, ids)):
            self.replace(table, missing, fetch_by(self._tables, table, missing))
        return among(self._of(table)[1], ids)

    def records(self, ids: Ids) -> Records:
        """As a set of `RecordSets` has them."""
        return {table.name: self.get(table, _wanted(table, ids)) for table in MATCHED_BY}

    def sets(self, ids: Ids) -> RecordSets:
        """For records that may be too many to keep."""
        return RecordSets(self._folder, partial(self._stream, ids=ids), len(ids))

    def _stream(self, table: Table, ids: Ids) -> Iterator[pa.RecordBatch]:
        ids = _wanted(table, ids)
        yield from among(self._of(table)[1], ids).to_batches()
        if len(missing := self._missing(table, ids)):
            yield from self._tables.read(table, pa.table({table.names[0]: missing}))

    def _missing(self, table: Table, ids: Ids) -> Ids:
        return minus(union(ids), self._of(table)[0])

    def _of(self, table: Table) -> tuple[pa.Array, pa.Table]:
        return self._known.get(table.name) or (union(), table.schema.empty_table())


def _wanted(table: Table, ids: Ids) -> Ids:
    return ids.filter(pc.starts_with(ids, "hash:")) if table is EXTRAS else ids
