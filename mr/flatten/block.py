"""A block on its way from the mapper to the reducer: its node table, and what stands at each path."""

from dataclasses import fields
from typing import Any

import numpy as np
import pyarrow as pa

from mr.flatten.content import Content
from mr.flatten.paths import Groups
from mr.model.arrays import Index, arrow
from mr.xmlscan.nodes import Nodes

_OF_NODES = [field.name for field in fields(Nodes)]


def packed(nodes: Nodes, paths: list[str], groups: Groups) -> pa.RecordBatch:
    """As one row, with a list for each array."""
    arrays = {name: getattr(nodes, name) for name in _OF_NODES} | {"paths": paths} | groups._asdict()
    return pa.record_batch({name: pa.ListArray.from_arrays([0, len(a)], _array(a)) for name, a in arrays.items()})


def _array(values: np.ndarray | list[str] | pa.Array) -> pa.Array:
    if isinstance(values, np.ndarray):
        return arrow(values if values.itemsize <= 4 else values.astype(np.int32))
    return pa.array(values) if isinstance(values, list) else values


class Block:
    """A `packed` row. Its arrays are not copied, so reading it once for each table costs little."""

    def __init__(self, row: pa.RecordBatch) -> None:
        def unpacked(name: str) -> Any:
            array = row[name][0].values
            if name in ("names", "paths"):
                return array.to_pylist()
            return array if array.type == pa.string() else array.to_numpy()

        self._numbers = {path: number for number, path in enumerate(unpacked("paths"))}
        self._groups = Groups(*map(unpacked, Groups._fields))
        self.content = Content(Nodes(*map(unpacked, _OF_NODES)))

    def at(self, path: str) -> Index:
        """The elements or attributes at a path, in document order."""
        return self._groups.at(self._numbers[path]) if path in self._numbers else np.empty(0, np.int32)
