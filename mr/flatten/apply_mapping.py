"""The mapper of a mapping: selects its columns out of a block."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.flatten.content import Content
from mr.flatten.conversion import TYPE_NAMES, converted
from mr.flatten.mapping import DELETED, Field, Rule
from mr.flatten.shape import by_input, noted
from mr.flatten.unmapped import Unmapped
from mr.model.arrays import Index, arrow, counted_within, flags, picked, spread, starts_group
from mr.model.batch import LEFT_OUT, ORDER, SHAPE, Batch, Rows, UnfitRecords, input_of
from mr.model.tables import Column, table_data
from mr.xmlscan.elements import Elements, joined
from mr.xmlscan.paths import parse_path


@dataclass(frozen=True)
class MappedRows:
    """The `rows` of a mapping's profile."""

    rules: tuple[Rule, ...]

    def __call__(self, records: Elements, orders: Index) -> Batch:
        selector, batch = _Selector(Content(records.nodes)), {}
        found: dict[str, tuple[Elements, Index]] = {}  # for each table, its elements and the record of each
        ids = arrow(orders).cast(pa.string())  # no key looks like this, so records without one never meet
        is_deletion = np.zeros(len(records), bool)
        for rule in self.rules:
            table = rule.table
            if table.parent:
                elements = selector.find(found[table.parent][0], rule.paths[0])
                elements = elements[~is_deletion.take(found[table.parent][1].take(elements.owners))]
                owners = found[table.parent][1].take(elements.owners)
            else:
                elements = records[records.named(*rule.paths)]
                owners = elements.owners
                is_deletion[owners] = selector.deletions(elements, rule)
            found[table.path] = elements, owners
            columns = [arrow(np.arange(1, len(elements) + 1))]
            if table.parent:
                columns += [arrow(elements.owners.astype(np.int64) + 1), arrow(counted_within(elements.owners))]
            for column, field in zip((c for c in table.columns if c.path), rule.fields, strict=True):
                texts = selector.texts(elements, field)
                if column.name not in table.key and is_deletion.any():  # only a deletion's key counts
                    texts = pc.if_else(arrow(is_deletion.take(owners)), None, texts)
                columns.append(selector.typed(texts, owners, column, field))
            columns.append(arrow(input_of(orders.take(owners))))
            columns += [arrow(is_deletion.take(owners))] * (DELETED in table.columns)
            rows = batch[table.name] = pa.record_batch([*columns, arrow(orders.take(owners))], [*table.names, ORDER])
            if table.key:
                parts = [rows[name].cast(pa.string()) for name in table.key]
                keys = pc.binary_join_element_wise(table.name, *parts, "\x1f")
                selector.refuse(owners[flags(keys.is_null())], f"its key ({', '.join(table.key)}) has no value")
                ids = pc.coalesce(spread(keys, owners, len(records)), ids)
        if selector.unfit:
            raise UnfitRecords(dict(sorted(selector.unfit.items())))
        counts = {path: len(elements) for path, (elements, _) in found.items()}
        tables = [rule.table for rule in self.rules]
        inputs = {table.path: by_input(orders.take(found[table.path][1])) for table in tables if not table.parent}
        note = noted({"tables": list(map(table_data, tables)), "counts": counts, "inputs": inputs}, orders)
        return {**Rows(ids, orders, source="mapping").batch, **batch, SHAPE: note, LEFT_OUT: selector.unmapped.counts()}


class _Selector:
    def __init__(self, content: Content) -> None:
        self._content = content
        self.unmapped = Unmapped(content)
        self.unfit: dict[int, str] = {}  # the first reason of each bad record

    def find(self, elements: Elements, path: str) -> Elements:
        """A name matches with any prefix, but where `title` stands beside `dc:title`, only as it is written."""
        found, nodes = elements.find(path), self._content.nodes
        for step in parse_path(path).steps[-1:]:
            is_exact = np.array([name in step.names for name in nodes.names]).take(nodes.name.take(found.index))
            if not is_exact.all():
                parents = nodes.parent.take(found.index)
                found = found[is_exact | ~np.isin(parents, parents[is_exact])]
        self.unmapped.take_tests(path, found.index)
        return found

    def deletions(self, records: Elements, rule: Rule) -> np.ndarray:
        """Which records are deletions."""
        found = records.named(*rule.deletions)
        for path in rule.deleted:
            self.texts(records, Field((path,), (), (), ""))  # so that the mark does not count as left out
            found[records.values(path)[0] if parse_path(path).attribute else records.find(path).owners] = True
        return found

    def texts(self, elements: Elements, field: Field) -> pa.Array:
        columns = []
        empty = np.ones(len(elements), bool)  # where no earlier path gave a value
        for path in field.paths:
            found, attribute = self.find(elements, path), parse_path(path).attribute
            if attribute:
                members, places = found.attribute_rows(attribute)
                owners, taken = found.owners.take(places), self.unmapped.attributes
                texts = pc.ascii_trim_whitespace(picked(self._content.nodes.attribute_value, members))
            else:
                members, owners, taken = found.index, found.owners, self.unmapped.elements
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
