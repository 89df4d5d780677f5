"""The mapper of a mapping: picks its columns out of a block."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.flatten.content import Content
from mr.flatten.conversion import TYPE_NAMES, converted
from mr.flatten.mapping import Field, Rule
from mr.flatten.shape import noted
from mr.flatten.unmapped import Leftovers
from mr.model.arrays import Index, arrow, counted_within, flags, picked, spread, starts_group
from mr.model.batch import LEFT_OUT, ORDER, SHAPE, Batch, Rows, UnfitRecords
from mr.model.tables import Column, table_data
from mr.xmlscan.elements import Elements, joined
from mr.xmlscan.paths import parse_path


@dataclass(frozen=True)
class Picker:
    """The `rows` of a mapping's profile."""

    rules: tuple[Rule, ...]

    def __call__(self, records: Elements, orders: Index) -> Batch:
        picking, batch = _Picking(Content(records.nodes)), {}
        found: dict[str, tuple[Elements, Index]] = {}  # for each table, its elements and the record of each
        ids = arrow(orders).cast(pa.string())  # no key looks like this, so records without one never meet
        for rule in self.rules:
            table = rule.table
            if table.parent:
                elements = picking.find(found[table.parent][0], rule.paths[0])
                owners = found[table.parent][1].take(elements.owners)
            else:
                elements = records[records.named(*rule.paths)]
                owners = elements.owners
            found[table.path] = elements, owners
            columns = [arrow(np.arange(1, len(elements) + 1))]
            if table.parent:
                columns += [arrow(elements.owners.astype(np.int64) + 1), arrow(counted_within(elements.owners))]
            for column, field in zip(table.columns[len(columns) :], rule.fields, strict=True):
                columns.append(picking.typed(picking.texts(elements, field), owners, column, field))
            rows = batch[table.name] = pa.record_batch([*columns, arrow(orders.take(owners))], [*table.names, ORDER])
            if table.key:
                parts = [rows[name].cast(pa.string()) for name in table.key]
                keys = pc.binary_join_element_wise(table.name, *parts, "\x1f")
                picking.refuse(owners[flags(keys.is_null())], f"its key ({', '.join(table.key)}) has no value")
                ids = pc.coalesce(spread(keys, owners, len(records)), ids)
        if picking.unfit:
            raise UnfitRecords(dict(sorted(picking.unfit.items())))
        counts = {path: len(elements) for path, (elements, _) in found.items()}
        note = noted({"tables": [table_data(rule.table) for rule in self.rules], "counts": counts}, orders)
        return {**Rows(ids, orders, source="mapping").batch, **batch, SHAPE: note, LEFT_OUT: picking.left.counts()}


class _Picking:
    def __init__(self, content: Content) -> None:
        self._content = content
        self.left = Leftovers(content)
        self.unfit: dict[int, str] = {}  # the first reason of each bad record

    def find(self, elements: Elements, path: str) -> Elements:
        """A name matches with any prefix, but where `title` stands beside `dc:title`, only as it is written."""
        found, nodes = elements.find(path), self._content.nodes
        for step in parse_path(path).steps[-1:]:
            is_exact = np.array([name in step.names for name in nodes.names]).take(nodes.name.take(found.index))
            if not is_exact.all():
                parents = nodes.parent.take(found.index)
                found = found[is_exact | ~np.isin(parents, parents[is_exact])]
        self.left.take_tests(path, found.index)
        return found

    def texts(self, elements: Elements, field: Field) -> pa.Array:
        columns = []
        empty = np.ones(len(elements), bool)  # where no earlier path gave a value
        for path in field.paths:
            found, attribute = self.find(elements, path), parse_path(path).attribute
            if attribute:
                members, places = found.attribute_rows(attribute)
                owners, taken = found.owners.take(places), self.left.attributes
                texts = pc.ascii_trim_whitespace(picked(self._content.nodes.attribute_value, members))
            else:
                members, owners, taken = found.index, found.owners, self.left.elements
                texts = self._content.trimmed(members, found.raw_text())
            is_null = flags(pc.is_in(texts, pa.array(["", None, *field.nulls], pa.string())))
            kept = np.flatnonzero(~is_null & empty.take(owners))
            if field.join is None:
                kept = kept[starts_group(owners.take(kept))]
            taken[members[is_null]] = taken[members.take(kept)] = True
            owners, texts = owners.take(kept), picked(texts, kept)
            empty[owners] = False
            columns.append(joined(owners, texts, len(elements), field.join or ""))
        return reduce(pc.coalesce, columns)

    def typed(self, texts: pa.Array, owners: Index, column: Column, field: Field) -> pa.Array:
        values = converted(texts, column.kind, field.formats)
        if values.null_count > texts.null_count:
            wanted = TYPE_NAMES[column.kind] + f" ({' or '.join(field.formats)})" * bool(field.formats)
            for row in np.flatnonzero(flags(values.is_null()) & flags(texts.is_valid())):
                reason = f"{texts[row].as_py()[:60]!r} in the column {column.name} is no {wanted}"
                self.refuse(owners[row : row + 1], reason)
        return values

    def refuse(self, records: Index, reason: str) -> None:
        for record in records.tolist():
            self.unfit.setdefault(record, reason)
