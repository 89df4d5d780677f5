"""Moves flattened rows into another design: a column into a table or back, a list of fields, a type, prose."""

import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from loaders.flattened.stored_tree import StoredTree
from loaders.target import Rows
from mr.flatten.paths import root_of
from mr.flatten.rows import cut_rows
from mr.flatten.schema import DOCUMENT_ID, LOAD, unmarked
from mr.flatten.shape import Shape, shape_of, widen
from mr.model.relation import Relation
from mr.model.spool import Spool
from mr.model.tables import Table
from mr.pipeline.engine import engine_settings

PORTION = 32 << 20  # bytes of rows that are moved at a time, on average


@dataclass(frozen=True)
class RowSet:
    """The rows of one source, in a database, a reducer's output or a spool."""

    tables: Sequence[Table]  # parents first, and the parts of a wide table side by side
    read: Callable[[Table], Rows]

    def fits(self, design: Sequence[Table]) -> bool:
        """Whether each value has its place in a design as it is, so that only columns of NULLs are to be added."""
        wanted = {(t.path, t.parent, c.path): c for t in design for c in t.columns}
        own = {(t.path, t.parent, c.path): c for t in self.tables for c in t.columns}
        shape = shape_of(self.tables)
        return all(
            key in wanted and (not column.path or column.blank or column.kind == wanted[key].kind)
            for key, column in own.items()
        ) and not any(unmarked(path) in shape and path != unmarked(path) for *_, path in wanted.keys() - own.keys())


class Mover:
    """Copies a set of rows into a scratch database, from which it reads them back record by record, in portions."""

    def __init__(self, rows: RowSet, scratch: Path, without_loads: Collection[int] = ()) -> None:
        self._folder = Path(tempfile.mkdtemp(dir=scratch))
        self._shape, self._tables = shape_of(rows.tables), rows.tables
        self._sizes = Counter[str]()  # bytes, by the root's path
        self._db = duckdb.connect(self._folder / "rows.duckdb", config=engine_settings(self._folder / "spill"))
        for number, table in enumerate(rows.tables):
            self._copy(f"t{number}", table, rows.read(table), without_loads)

    def _copy(self, name: str, table: Table, rows: Rows, without_loads: Collection[int]) -> None:
        names = [f"c{place}" if column.path else column.name for place, column in enumerate(table.columns)]
        schema = pa.schema(zip(names, table.schema.types, strict=True))

        def batches() -> Iterator[pa.RecordBatch]:
            for batch in rows:
                if without_loads and LOAD in table.columns:
                    batch = batch.filter(pc.invert(pc.is_in(batch[LOAD.name], pa.array(without_loads, pa.int32()))))
                self._sizes[root_of(table.path)] += batch.nbytes
                yield batch.rename_columns(names).cast(schema)

        self._db.from_arrow(schema.empty_table()).create(name)
        Relation(schema, batches()).feed(self._db, f"INSERT INTO {name}")

    def shape(self) -> Shape:
        """That of the rows, counted afresh."""
        shape: Shape = {}
        for _, tree, _ in self._portions():
            widen(shape, tree.facts())
        return shape

    def into(self, design: Sequence[Table]) -> RowSet:
        """Rows keep their `_id`. Those of a new table are numbered from 1. This ends the mover."""
        spool, last_ids = Spool(self._folder), Counter[str]()
        with closing(self._db):
            for root, tree, of_records in self._portions():
                ids = {}
                for table in (table for table in design if root_of(table.path) == root):
                    own = tree.ids(table.path)
                    if own is None:
                        own = np.arange(1, tree.count(table.path) + 1) + last_ids[table.path]
                    ids[table.path], last_ids[table.path] = own, max(last_ids[table.path], int(own.max(initial=0)))
                    for rows in cut_rows(tree, table, own, ids[table.parent or table.path], of_records):
                        spool.add({table.name: rows})
        (self._folder / "rows.duckdb").unlink()
        return RowSet([replace(t, last_id=last_ids[t.path]) for t in design], lambda table: spool.read(table.name))

    def _portions(self) -> Iterator[tuple[str, StoredTree, dict[str, pa.Array]]]:
        """Some records at a time: their root's path, their tree, and their `_load` and `_document_id`."""
        for number, root in enumerate(self._tables):
            if root.parent or LOAD not in root.columns:
                continue
            tables = [table for table in self._tables if root_of(table.path) == root.path]
            every = np.sort(self._db.sql(f"SELECT _id FROM t{number}").fetchnumpy()["_id"])
            step = max(PORTION * len(every) // max(self._sizes[root.path], 1), 1)
            for start in range(0, len(every), step):
                rows = self._fetch(tables, every[start : start + step])
                own = rows[root.path]
                pointers = own[DOCUMENT_ID.name] if DOCUMENT_ID in root.columns else pa.nulls(len(own), pa.int64())
                of_records = {LOAD.name: own[LOAD.name], DOCUMENT_ID.name: pointers}
                yield root.path, StoredTree(tables, self._shape, rows), of_records

    def _fetch(self, tables: list[Table], ids: np.ndarray) -> dict[str, pa.RecordBatch]:
        """The rows of the records with some ids, in document order, with columns named by their paths."""
        rows: dict[str, pa.RecordBatch] = {}
        for path, group in groupby(tables, lambda table: table.path):
            first, *others = group
            by, keys = ("_parent_id", rows[first.parent]["_id"].to_numpy()) if first.parent else ("_id", ids)
            columns = self._select(first, by, keys)
            for part in others:
                columns |= self._select(part, "_id", columns["_id"].to_numpy())
            rows[path] = pa.record_batch(columns)
        return rows

    def _select(self, table: Table, by: str, keys: np.ndarray) -> dict[str, pa.Array]:
        bounds = f"{keys.min()} AND {keys.max()}" if len(keys) else "0 AND 0"
        sql = f"FROM t{self._tables.index(table)} WHERE {by} BETWEEN {bounds} ORDER BY {by}, _id"
        found = self._db.sql(sql).to_arrow_table()
        found = found.filter(pc.is_in(found[by], pa.array(keys)))
        return {
            c.path or c.name: values.combine_chunks() for c, values in zip(table.columns, found.columns, strict=True)
        }
