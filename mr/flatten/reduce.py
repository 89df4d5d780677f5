"""The reducer of flattened and mapped XML: gives rows their tables and their ids once every block has been seen."""

import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.flatten.block import Block
from mr.flatten.documents import Documents, without_wrappers
from mr.flatten.names import WITH_PUBLICATIONS, Names
from mr.flatten.paths import is_of_document, root_of
from mr.flatten.rows import cut_rows
from mr.flatten.schema import DOCUMENT_ID, LOAD, design, is_record_table, shape_text
from mr.flatten.shape import Shape, combined, shape_in, shape_of, widen
from mr.model.arrays import Index, arrow
from mr.model.batch import ENVELOPE, NODES, ORDER, SHAPE, input_of
from mr.model.spool import Spool
from mr.model.tables import Table, table_from


class Flattened:
    """A row's `_id` is its number in its table, in the order of the input, whichever reducer has it.

    The tables are designed to hold the `stored` rows too, but their `shape` is that of this input alone.
    """

    def __init__(self, spool: Spool, stored: Sequence[Table] = ()) -> None:
        self._spool, self._shape = spool, Shape()
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)  # by path, then by the order of a block
        self._inputs: dict[str, Counter[int]] = defaultdict(Counter)  # the records of each kind, by input
        self._mapped: list[dict] = []
        self._documents: dict[str, Documents] = {}
        self._note(spool.read(SHAPE))
        self.is_mapped = bool(self._mapped)
        if ENVELOPE in spool.names:
            self._add_documents()
        tables = list(map(table_from, self._mapped)) or self._design(stored)
        self.tables = list(map(self._counted, tables))
        self._before = {table.path: _rows_before(self._counts[table.path]) for table in tables}

    def _counted(self, table: Table) -> Table:
        inputs = self._inputs[table.path] if is_record_table(table) else Counter()
        counts = tuple(inputs[number] for number in range(max(inputs, default=-1) + 1))
        return replace(table, last_id=sum(self._counts[table.path].values()), inputs=counts)

    def _note(self, batches: Iterable[pa.RecordBatch]) -> None:
        for order, text in (pair for rows in batches for pair in zip(*rows.to_pydict().values(), strict=True)):
            note = json.loads(text)
            widen(self._shape, block := shape_in(note))
            for path, count in (note.get("counts") or {path: facts.count for path, facts in block.items()}).items():
                self._counts[path][order] = count
            for tag, inputs in note.get("inputs", {}).items():
                self._inputs[tag].update(dict(inputs))
            self._mapped = note.get("tables", self._mapped)

    def _add_documents(self) -> None:
        """Every reducer needs their shape and their ids. The one that has the first block of records has their rows."""
        first = min(min(self._counts[tag]) for tag in self._inputs) if self._inputs else None
        has_rows = any(row[ORDER][0].as_py() == first for row in self._spool.read(NODES))
        self._document_blocks = Spool(Path(tempfile.mkdtemp(dir=self._spool.folder)))
        for tag, inputs in list(self._inputs.items()):
            documents = self._documents[tag] = Documents(self._spool, tag, inputs)
            for batch in documents.blocks():
                self._note([batch[SHAPE]])
                if has_rows:
                    self._document_blocks.add({documents.root: batch[NODES]})
        self._shape = without_wrappers(self._shape)

    def _design(self, stored: Sequence[Table]) -> list[Table]:
        shape = self._shape
        whole = combined(shape_of(table for table in stored if table.path in shape), shape)
        tables = design(whole, Names.for_tables(WITH_PUBLICATIONS))
        return [replace(t, shape=t.shape and shape_text(shape, t.path)) for t in tables if t.path in shape]

    def numbered(self, table: Table, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """A table's rows. Those of a mapping are the `batches`; others are cut from the blocks as they are read."""
        return (self._renumbered(table, rows) for rows in batches) if self.is_mapped else self._cut(table)

    def _renumbered(self, table: Table, rows: pa.RecordBatch) -> pa.RecordBatch:
        """A mapped row comes with its number in its block."""
        for place, path in enumerate(filter(None, (table.path, table.parent))):
            ids = pc.add(rows.column(place), arrow(self._last_id(path, rows[ORDER].to_numpy())))
            rows = rows.set_column(place, table.names[place], ids)
        return rows

    def _last_id(self, path: str, orders: Index | int) -> Index:
        """The highest `_id` of a table before the block of each order."""
        blocks, before = self._before[path]
        return before.take(blocks.searchsorted(orders, "right") - 1)

    def _cut(self, table: Table) -> Iterator[pa.RecordBatch]:
        root = root_of(table.path)
        for row in self._document_blocks.read(root) if is_of_document(root) else self._spool.read(NODES):
            if (order := row[ORDER][0].as_py()) not in self._counts[table.path]:
                continue
            block = Block.unpacked(row)
            ids, parent_ids = (
                np.arange(1, block.count(path) + 1) + self._last_id(path, order)
                for path in (table.path, table.parent or table.path)
            )
            of_records = {LOAD.name: arrow(input_of(block.orders(root)))}
            if DOCUMENT_ID in table.columns:
                of_records[DOCUMENT_ID.name] = self._documents[root].ids(block.orders(root))
            yield from cut_rows(block, table, ids, parent_ids, of_records)


def _rows_before(counts: dict[int, int]) -> tuple[Index, Index]:
    """The orders of some blocks, and for each the rows that those before it have."""
    orders, sizes = np.transpose(sorted(counts.items()))
    return orders, sizes.cumsum() - sizes
