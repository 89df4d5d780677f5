"""What one load or removal does to the tables of one flattened or mapped source."""

import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from loaders.flattened.keys import delete_records, superseded, with_key
from loaders.flattened.moving import Mover, RowSet
from loaders.flattened.schema import in_parts, mapped_design
from loaders.target import Rows, Tables, Target, only
from mr.errors import BibmillError
from mr.flatten.mapping import DELETED
from mr.flatten.names import Names
from mr.flatten.paths import DOCUMENT_MARK
from mr.flatten.schema import DOCUMENT_ID, LOAD, design, is_flag, is_record_table
from mr.flatten.shape import combined, shape_of
from mr.model.batch import Batch
from mr.model.spool import Spool
from mr.model.tables import Column, Table


class SourceChange:
    """`loads` has the load number of each input of the `new` rows, and `going` the loads whose rows go."""

    def __init__(
        self, target: Target, stored: Sequence[Table], new: RowSet, loads: pa.Array, going: Collection[int]
    ) -> None:
        self._target, self._loads, self._going, self.before = target, loads, going, stored
        self._old, self._new = RowSet(stored, target.stored.read), new
        self.tables: list[Table] = []  # as they will be, a wide one in parts
        self.counts = Counter[str]()  # of records: added, replaced, deleted, deletions, keyless
        self.withdrawn = Counter[str]()  # new rows that were written and then superseded, by table
        self._moves_stored = False
        self._keys: list[pa.RecordBatch] = []  # of the new records, with their `_id` and whether they are deletions

    def design(self, names: Names) -> None:
        """Sets `whole`, the tables without parts or keys, and moves the rows that do not fit them."""
        if any(table.is_mapped for table in (*self.before, *self._new.tables)):
            self.whole = mapped_design(self.before, self._new.tables, names, self._target.prefix)
        else:
            self.whole = self._fit(names)

    def finish(self, names: Names, keyed: Table | None, roots: Collection[str]) -> None:
        """Sets `tables`. `keyed` has the key, if the load gives one, and `roots` the inputs' root elements."""
        self._last_ids = {table.path: table.last_id for table in self._old.tables}
        coming = {table.path: table.last_id for table in self._new.tables}
        stored = {table.path: table for table in reversed(self.before)}
        for table in self.whole:
            table = replace(table, last_id=self._last_ids.get(table.path, 0) + coming.get(table.path, 0))
            if is_record_table(table):
                old = stored.get(table.path, table)
                table = with_key(replace(table, roots=tuple(sorted({*old.roots, *roots}))), keyed or old)
            self.tables += in_parts(table, self.before, names, afresh=self._moves_stored)
        if self._going and not (self._new.tables and any(table.key for table in self.tables)):
            self._check_traced()
        self._parts = Spool(Path(tempfile.mkdtemp(dir=self._target.scratch)))
        for path in coming:  # a table in several parts is read once, and not once for each
            if len(parts := [table for table in self.tables if table.path == path]) > 1:
                for batch in self._in_parts(path, parts):
                    self._parts.add(batch)

    def _fit(self, names: Names) -> list[Table]:
        """The design of flattened rows, which is that of one load of them all."""
        scratch, mover, shape = self._target.scratch, None, shape_of(self.before)
        if self._going and not self._new.tables:  # the design may get narrower
            mover = Mover(self._old, scratch, self._going)
            shape = mover.shape()
        whole = design(combined(shape, shape_of(self._new.tables)), names, self.before)
        if mover or not self._old.fits(whole):
            self._old, self._moves_stored = (mover or Mover(self._old, scratch)).into(whole), True
        if not self._new.fits(whole):  # a job made them, which did not know the database
            self._new = Mover(self._new, scratch).into(whole)
        return whole

    def _check_traced(self) -> None:
        """Rows that an upgraded database had from several inputs have no `_load`."""
        records = only(next(filter(is_record_table, self.before)), LOAD.name)
        keys = pa.table({LOAD.name: pa.array([None, *self._going], pa.int32())})
        found = {number for rows in self._target.stored.read(records, keys) for number in rows[0].unique().to_pylist()}
        if None in found and not found >= set(self._going):
            raise BibmillError(
                f"Release 0.1 loaded several inputs into {records.name}, and did not note which rows are whose. "
                "Load the inputs that are to stay with --replace, or remove them all with --source."
            )

    @property
    def needs_new_tables(self) -> bool:
        designs = ({(t.name, t.columns, t.indexes) for t in tables} for tables in (self.before, self.tables))
        return self._moves_stored or next(designs) != next(designs)

    def rows(self, table: Table) -> Rows:
        """The new rows of one of `tables`."""
        if table.name in self._parts.places:
            yield from self._parts.read(table.name)
        elif any(new.path == table.path for new in self._new.tables):
            yield from (parts[table.name] for parts in self._in_parts(table.path, [table]))

    def _in_parts(self, path: str, parts: list[Table]) -> Iterator[Batch]:
        new = next(table for table in self._new.tables if table.path == path)
        pointers = {"_id": path, "_parent_id": new.parent, DOCUMENT_ID.name: path + DOCUMENT_MARK}
        offsets = {name: self._last_ids.get(goal, 0) for name, goal in pointers.items()}
        for rows in self._new.read(new):
            place = new.names.index(LOAD.name)
            rows = rows.set_column(place, LOAD.name, self._loads.take(rows[place]))
            batch = {part.name: _recast(rows, new, part, offsets) for part in parts}
            if is_record_table(new):
                self.counts["added"] += len(rows)
                if parts[0].key:
                    keys = batch[self._key_part().name].select(["_id", *parts[0].key])
                    is_deletion = rows[DELETED.name] if DELETED in new.columns else pa.repeat(False, len(rows))
                    self._keys.append(keys.append_column(DELETED.name, is_deletion))
            yield batch

    def _key_part(self) -> Table:
        parts = list(filter(is_record_table, self.tables))
        if found := next((part for part in parts if {*part.key} <= {*part.names}), None):
            return found
        raise BibmillError(f"The key's columns lie in several of the tables that {parts[0].name} continues in.")

    def stored_rows(self, table: Table) -> Rows:
        """For one of `tables` that is built anew."""
        if parts := [old for old in self._old.tables if old.path == table.path]:
            # A part that is new gets the ids alone. Moved rows are not in parts.
            old = next((part for part in parts if part.name == table.name or self._moves_stored), only(parts[0], "_id"))
            yield from (_recast(rows, old, table, {}) for rows in self._old.read(old))

    def delete(self, tables: Tables) -> None:
        """Once all rows are in the tables: delete those of the loads that go, and the records that a key supersedes."""
        for root in (table for table in self.tables if self._going and not table.parent and LOAD in table.columns):
            ids = tables.fetch(only(root, "_id"), pa.table({LOAD.name: pa.array(self._going, pa.int32())}))
            delete_records(tables, self.tables, root.path, ids["_id"].combine_chunks())
        if self._keys:
            self._supersede(tables, self._key_part(), pa.Table.from_batches(self._keys))

    def _supersede(self, tables: Tables, part: Table, new: pa.Table) -> None:
        deletions = new["_id"].filter(new[DELETED.name]).combine_chunks()
        rows, keyed = new.drop_columns(DELETED.name), only(part, "_id", *part.key)
        last_id = self._last_ids.get(part.path, 0)
        self.counts["keyless"] = len(rows) - len(rows.drop_null())
        if last_id:  # a new key applies to the stored records too
            is_new = any(old.path == part.path and old.key != part.key for old in self.before)
            rows = tables.fetch(keyed, None if is_new else rows.drop_null().group_by(part.key).aggregate([]))
        replaced, deleted = superseded(rows, deletions)
        gone = delete_records(tables, self.tables, part.path, pa.concat_arrays([replaced, deleted]))
        for table in (table for table in self.tables if table.name in gone):
            self.withdrawn[table.name] = pc.greater(gone[table.name], self._last_ids.get(table.path, 0)).true_count
        self.counts["replaced"], self.counts["deleted"] = (
            pc.less_equal(ids, last_id).true_count for ids in (replaced, deleted)
        )
        self.counts["deletions"] = len(deleted) - self.counts["deleted"]
        self.counts["added"] = max(self.counts["added"] - self.withdrawn[part.name] - self.counts["replaced"], 0)


def _recast(rows: pa.RecordBatch, have: Table, want: Table, offsets: dict[str, int]) -> pa.RecordBatch:
    """Rows in a design that they fit. Columns are matched by path, since their names can differ."""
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
    return values.cast(want.kind.arrow)
