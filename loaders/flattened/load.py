"""The flattened and mapped tables of one load: their final names and ids, and the stored rows that stay or go."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from loaders.catalog.history import LoadHistory
from loaders.catalog.tables import PATHS
from loaders.catalog.update import LoadChange
from loaders.flattened.schema import check_fit, from_rows, to_rows, widened
from loaders.target import Rows, Tables, Target, only
from mr.clean.values import each_distinct
from mr.flatten.names import Names
from mr.flatten.schema import is_flag
from mr.model.batch import Batch
from mr.model.output import Output
from mr.model.spool import Spool
from mr.model.tables import Column, Kind, Table


def stored_design(target: Target) -> list[Table]:
    """The flattened and mapped tables that a database has."""
    with target.explained():
        return _design(LoadHistory.of(target))


def _design(history: LoadHistory) -> list[Table]:
    return [table for table in from_rows(history.rows(PATHS)) if table.source in history.sources.get(table.name, ())]


class Flat:
    def __init__(self, history: LoadHistory, output: Output, change: LoadChange) -> None:
        target, replaced = history.target, change.replaced
        self.dropped: set[str] = set()
        self._target, self._output = target, output
        self._new = {table.path: table for table in output.tables if table.path}
        stored = _design(history)
        kept = [table for table in stored if table.source not in replaced]
        sources = {table.source for table in self._new.values()}
        self._old = [table for table in kept if table.source in sources]
        self._last_ids = {table.path: table.last_id for table in self._old}
        check_fit(self._old, list(self._new.values()))

        # Others' tables are not stepped round but refused later: a table's name should not depend on them.
        names = Names.for_tables((table.name for table in kept), target.prefix)
        self.tables = [table for table in self._old if table.path not in self._new]
        for path, table in self._new.items():
            self.tables += widened([old for old in self._old if old.path == path], table, names)
        self.paths = to_rows([*(table for table in kept if table.source not in sources), *self.tables])
        self.widens = {(t.name, t.columns) for t in self.tables} != {(t.name, t.columns) for t in self._old}
        self._leaving = self._find_leaving()
        self.replaced = sum(len(self._leaving.get(path, ())) for path, table in self._new.items() if not table.parent)
        self._records: dict[str, int] = {}
        self._dealt = Spool(Path(tempfile.mkdtemp(dir=target.scratch)))
        self._deal_wide_tables()

    @property
    def added(self) -> int:
        return sum(self._records.values()) - self.replaced

    def rows(self, table: Table) -> Rows:
        """The output's rows for one of `tables`."""
        if table.name in self._dealt.places:
            yield from self._dealt.read(table.name)
        elif table.path in self._new:
            yield from (parts[table.name] for parts in self._in_parts(table.path, [table]))

    def _in_parts(self, path: str, parts: list[Table]) -> Iterator[Batch]:
        new, count = self._new[path], 0
        offsets = {"_id": self._last_ids.get(path, 0), "_parent_id": self._last_ids.get(new.parent, 0)}
        for rows in self._output.rows(new):
            count += len(rows)
            yield {part.name: _recast(rows, new, part, offsets) for part in parts}
        if not new.parent:
            self._records[path] = count

    def _deal_wide_tables(self) -> None:
        """Read a table that has several parts once, and not once for each."""
        for path in self._new:
            if len(parts := [table for table in self.tables if table.path == path]) > 1:
                for batch in self._in_parts(path, parts):
                    self._dealt.add(batch)

    def change_in_place(self, tables: Tables, rows: Callable[[Table], Rows]) -> None:
        for table in self.tables:
            self._delete(tables, table)
            tables.fill(table, rows(table))

    def carry_over(self, tables: Tables) -> None:
        """Add the stored rows that stay to new tables."""
        for table in self.tables:
            if parts := [old for old in self._old if old.path == table.path]:
                old = next((part for part in parts if part.name == table.name), only(parts[0], "_id"))
                tables.fill(table, (_recast(rows, old, table, {}) for rows in self._target.stored.read(old)))
                self._delete(tables, table)

    def _delete(self, tables: Tables, table: Table) -> None:
        if len(ids := self._leaving.get(table.path, ())):
            tables.delete(table, ids)

    def _find_leaving(self) -> dict[str, pa.Table]:
        """By a table's path, the `_id` of the stored rows whose record comes again."""
        leaving: dict[str, pa.Table] = {}
        for table in self._old:
            if table.path in leaving:  # a further part
                continue
            if table.key and (new := self._new.get(table.path)):
                key = only(table, *table.key)
                keys = pa.Table.from_batches((_recast(r, new, key, {}) for r in self._output.rows(new)), key.schema)
            elif table.parent in leaving:
                keys = leaving[table.parent].rename_columns(["_parent_id"])
            else:
                continue
            leaving[table.path] = self._target.stored.fetch(only(table, "_id"), keys)
        return leaving


def _recast(rows: pa.RecordBatch, have: Table, want: Table, offsets: dict[str, int]) -> pa.RecordBatch:
    """Rows of one design in another. Columns are matched by path, since their names can differ."""
    places = {column.path or column.name: place for place, column in enumerate(have.columns)}
    columns = []
    for column in want.columns:
        place = places.get(column.path or column.name)
        values = (
            pa.nulls(len(rows), column.kind.arrow) if place is None else _cast(rows[place], have.columns[place], column)
        )
        columns.append(pc.add(values, offsets[column.name]) if offsets.get(column.name) else values)
    return pa.RecordBatch.from_arrays(columns, schema=want.schema)


def _cast(values: pa.Array, have: Column, want: Column) -> pa.Array:
    if have.blank and not is_flag(want):
        return pa.nulls(len(values), want.kind.arrow)
    if is_flag(want) and not is_flag(have):  # all of these rows have the element
        return values.fill_null("")
    if (have.kind, want.kind) == (Kind.DOUBLE, Kind.TEXT):  # Arrow would write 2.0 as 2
        return each_distinct(values, repr, pa.string())
    return values.cast(want.kind.arrow)
