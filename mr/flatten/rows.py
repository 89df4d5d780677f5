"""Cuts the rows of a flattened table out of a block."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from mr.flatten.block import Block
from mr.flatten.markup import text_and_markup
from mr.flatten.paths import is_attribute
from mr.flatten.schema import is_flag, prose_in
from mr.model.arrays import Index, arrow, counted_within, cut, picked, spread
from mr.model.tables import XML_MARK, Table

_CELLS = 4 << 20  # in one batch: a wide, sparse table takes far more room than its XML


def cut_rows(block: Block, table: Table, last_id: int, last_parent_id: int) -> Iterator[pa.RecordBatch]:
    """The ids are those of the last rows that the blocks before this one have."""
    rows = block.at(table.path)
    links = [arrow(np.arange(1, len(rows) + 1) + last_id)]
    if table.parent:
        parents = _places(block.at(table.parent), rows) + 1
        links += [arrow(parents + last_parent_id), arrow(counted_within(parents))]
    step = max(_CELLS // len(table.columns), 1)
    for start in range(0, len(rows), step):
        end = rows[start + step] if start + step < len(rows) else len(block.content.nodes.name)
        columns = [*(link.slice(start, step) for link in links), *_columns(block, table, rows[start:][:step], end)]
        yield pa.RecordBatch.from_arrays(columns, schema=table.schema)


def _places(rows: Index, elements: Index) -> Index:
    """The row of each element, which is the last that starts at or before it."""
    return rows.searchsorted(elements, "right") - 1


def _columns(block: Block, table: Table, rows: Index, end: int) -> Iterator[pa.Array]:
    """For some rows, whose elements all come before the element `end`."""
    content, nodes, prose = block.content, block.content.nodes, prose_in([table])
    markup: dict[str, pa.Array] = {}  # made with the text, whose column comes first
    for column in (column for column in table.columns if column.path):
        path = column.path.removesuffix(XML_MARK)
        members = block.at(path)
        owners = nodes.attribute_owner.take(members) if is_attribute(path) else members
        ours = slice(*owners.searchsorted(np.array([rows[0], end], owners.dtype)))
        members, owners = members[ours], owners[ours]
        if not len(members) or (column.blank and not is_flag(column)):
            yield pa.nulls(len(rows), column.kind.arrow)
            continue
        places = np.arange(len(rows)) if len(owners) == len(rows) else _places(rows, owners)
        if is_flag(column):
            yield cut(np.empty(0, np.uint8), np.zeros(len(rows) + 1), np.bincount(places, minlength=len(rows)) > 0)
            continue
        if is_attribute(path):
            texts = picked(nodes.attribute_value, members)
        elif path not in prose:
            texts = content.leaf_texts(members)
        elif path == column.path:
            texts, markup[path] = text_and_markup(content, members)
        else:
            texts = markup.pop(path)
        yield spread(texts, places, len(rows)).cast(column.kind.arrow)
