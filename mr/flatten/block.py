"""A block on its way from the mapper to the reducer: its node table, and what stands at each path."""

from dataclasses import fields
from typing import Any

import numpy as np
import pyarrow as pa

from mr.flatten.content import Content
from mr.flatten.markup import text_and_markup
from mr.flatten.paths import Groups, is_attribute
from mr.flatten.tree import ALL, Places, Tree
from mr.model.arrays import Index, arrow, picked
from mr.xmlscan.nodes import Nodes

_OF_NODES = [field.name for field in fields(Nodes)]


class Block(Tree):
    def __init__(self, content: Content, paths: list[str], groups: Groups, orders: Index) -> None:
        super().__init__()
        self._content, self._groups, self._orders = content, groups, orders
        self._numbers = {path: number for number, path in enumerate(paths)}

    def packed(self) -> pa.RecordBatch:
        """As one row, with a list for each array."""
        arrays = {name: getattr(self._content.nodes, name) for name in _OF_NODES} | self._groups._asdict()
        arrays = {name: _array(a) for name, a in (arrays | {"paths": list(self._numbers)}).items()}
        arrays["orders"] = arrow(self._orders.astype(np.int64))
        return pa.record_batch({name: pa.ListArray.from_arrays([0, len(a)], a) for name, a in arrays.items()})

    @staticmethod
    def unpacked(row: pa.RecordBatch) -> "Block":
        """The arrays are not copied, so reading a block once for each table costs little."""

        def array(name: str) -> Any:
            values = row[name][0].values
            if name in ("names", "paths"):
                return values.to_pylist()
            return values if values.type == pa.string() else values.to_numpy()

        content = Content(Nodes(*map(array, _OF_NODES)))
        return Block(content, array("paths"), Groups(*map(array, Groups._fields)), array("orders"))

    def orders(self, root: str) -> Index:
        """Of the records of one name."""
        if self.count(root) == len(self._orders):
            return self._orders
        return self._orders.take(self._content.nodes.records.searchsorted(self._at(root)))

    def count(self, path: str) -> int:
        return len(self._at(path))

    def prose(self, path: str, places: Places) -> tuple[pa.Array, pa.Array]:
        return text_and_markup(self._content, self._at(path, places))

    def _owners(self, path: str, places: Places, ancestor: str) -> Index:
        elements = self._at(path, places)
        if is_attribute(path):
            elements = self._content.nodes.attribute_owner.take(elements)
        return self._at(ancestor).searchsorted(elements, "right") - 1  # the last that starts at or before it

    def _texts(self, path: str, places: Places) -> pa.Array:
        members = self._at(path, places)
        if is_attribute(path):
            return picked(self._content.nodes.attribute_value, members)
        return self._content.leaf_texts(members)

    def _at(self, path: str, places: Places = ALL) -> Index:
        return self._groups.at(self._numbers[path])[places] if path in self._numbers else np.empty(0, np.int32)


def _array(values: np.ndarray | list[str] | pa.Array) -> pa.Array:
    if isinstance(values, np.ndarray):
        return arrow(values if values.itemsize <= 4 else values.astype(np.int32))
    return pa.array(values) if isinstance(values, list) else values
