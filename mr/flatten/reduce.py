"""The reducer of flattened and mapped XML: gives rows their tables and their ids once every block has been seen."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.flatten.block import Block
from mr.flatten.rows import cut_rows
from mr.flatten.schema import design
from mr.flatten.shape import Shape, shape_in, widen
from mr.model.arrays import arrow
from mr.model.batch import NODES, ORDER, SHAPE
from mr.model.spool import Spool
from mr.model.tables import Table, table_from


class Flattened:
    """A row's `_id` is its number in its table, in the order of the input, whichever reducer has it."""

    def __init__(self, spool: Spool, stored: Sequence[Table] = ()) -> None:
        self._spool = spool
        shape: Shape = {}
        mapped: list[dict] = []
        orders: list[int] = []
        counts: dict[str, list[tuple[int, int]]] = defaultdict(list)  # by path: a block's order, and its count there
        for order, text in (
            pair for rows in spool.read(SHAPE) for pair in zip(*rows.to_pydict().values(), strict=True)
        ):
            note = json.loads(text)
            widen(shape, block := shape_in(note))
            for path, count in (note.get("counts") or {path: facts.count for path, facts in block.items()}).items():
                counts[path].append((order, count))
            mapped = note.get("tables", mapped)
            orders.append(order)
        self._orders = np.sort(orders)  # of each block's first record
        self.is_mapped = bool(mapped)
        tables = list(map(table_from, mapped)) or design(shape, stored)
        self._before = {table.path: self._rows_before(counts[table.path]) for table in tables}
        self.tables = [replace(table, last_id=int(self._before[table.path][-1])) for table in tables]

    def _rows_before(self, counts: list[tuple[int, int]]) -> np.ndarray:
        """For each block, and for the end, the rows that the blocks before it have."""
        orders, sizes = np.transpose(counts)
        before = np.zeros(len(self._orders) + 1, np.int64)
        before[self._orders.searchsorted(orders) + 1] = sizes
        return before.cumsum()

    def numbered(self, table: Table, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """A table's rows. Those of a mapping are the `batches`; others are cut from the blocks as they are read."""
        return (self._renumbered(table, rows) for rows in batches) if self.is_mapped else self._cut(table)

    def _renumbered(self, table: Table, rows: pa.RecordBatch) -> pa.RecordBatch:
        """A mapped row comes with its number in its block."""
        blocks = self._orders.searchsorted(rows[ORDER].to_numpy(), "right") - 1
        for place, path in enumerate(filter(None, (table.path, table.parent))):
            ids = pc.add(rows.column(place), arrow(self._before[path].take(blocks)))
            rows = rows.set_column(place, table.names[place], ids)
        return rows

    def _cut(self, table: Table) -> Iterator[pa.RecordBatch]:
        before, above = self._before[table.path], self._before[table.parent or table.path]
        for row in self._spool.read(NODES):
            block = self._orders.searchsorted(row[ORDER][0].as_py())
            if before[block + 1] > before[block]:
                yield from cut_rows(Block(row), table, before[block], above[block])
