"""Cuts the rows of a flattened table out of some records."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from mr.flatten.forms import read
from mr.flatten.paths import root_of
from mr.flatten.schema import LOAD, is_flag, prose_in, unmarked
from mr.flatten.tree import Tree
from mr.model.arrays import Index, arrow, counted_within, cut, spread
from mr.model.tables import XML_MARK, Table

_CELLS = 4 << 20  # in one batch: a wide, sparse table takes far more room than its XML


def cut_rows(
    tree: Tree, table: Table, ids: Index, parent_ids: Index, of_records: dict[str, pa.Array]
) -> Iterator[pa.RecordBatch]:
    """`ids` are those of the elements at the table's path, and `parent_ids` of those at its parent's.

    `of_records` has `_load` and `_document_id`, with a value for each record.
    """
    own = {"_id": arrow(ids)} | of_records
    if table.parent:
        parents = tree.owners(table.path, table.parent)
        own |= {"_parent_id": arrow(parent_ids.take(parents)), "_position": arrow(counted_within(parents))}
        loads = of_records[LOAD.name]
        if len(loads.unique()) == 1:
            own[LOAD.name] = pa.repeat(loads[0], len(ids))
        else:
            own[LOAD.name] = loads.take(arrow(tree.owners(table.path, root_of(table.path))))
    paths = {unmarked(column.path) for column in table.columns if column.path}
    every = np.arange(len(ids))
    rows_of = {path: every if tree.count(path) == len(ids) else tree.owners(path, table.path) for path in paths}
    step = max(_CELLS // len(table.columns), 1)
    for start in range(0, len(ids), step):
        values = _values(tree, table, rows_of, start, min(step, len(ids) - start))
        columns = [next(values) if c.path else own[c.name][start : start + step] for c in table.columns]
        yield pa.RecordBatch.from_arrays(columns, schema=table.schema)


def _values(tree: Tree, table: Table, rows_of: dict[str, Index], start: int, length: int) -> Iterator[pa.Array]:
    """The columns that have a path, for some rows. `rows_of` has the row of each element or attribute at a path."""
    prose = prose_in([table])
    markup: dict[str, pa.Array] = {}  # made with the text, whose column comes first
    for column in (column for column in table.columns if column.path):
        path = unmarked(column.path)
        ours = slice(*rows_of[path].searchsorted([start, start + length]))
        places = rows_of[path][ours] - start
        if not len(places) or (column.blank and not is_flag(column)):
            yield pa.nulls(length, column.kind.arrow)
        elif is_flag(column):
            yield cut(np.empty(0, np.uint8), np.zeros(length + 1), np.bincount(places, minlength=length) > 0)
        elif column.path.endswith(XML_MARK):
            yield spread(markup.pop(path), places, length)
        elif path in prose:
            texts, markup[path] = tree.prose(path, ours)
            yield spread(texts, places, length)
        else:
            yield read(spread(tree.texts(path, ours), places, length), column.kind)
