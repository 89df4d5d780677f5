"""The one form between the stages: table rows that know their record.

A batch maps table names to rows. Each row has its table's columns and `_order`, which is its record's place among
all the records of a load; the batch's `records` table has that record's id, source, version and deletion flag.
Authorships also carry what `author_year` needs of their publication, which spares the reducers two joins:
`_year`, `_team` (its number of authors) and `_folds` (whether dblp's aliases apply). Text that repeats, such as a
venue or an authorship's publication id, is dictionary-encoded.
"""

from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.errors import BibmillError
from mr.model.arrays import CODED, Index, arrow, coded, counted_within, filled, starts_group
from mr.model.tables import AUTHORSHIPS, MAX_ID_LENGTH, PUBLICATIONS, RECORDS, Kind, Table

Batch: TypeAlias = dict[str, pa.RecordBatch]
Records: TypeAlias = dict[str, pa.Table]  # all rows of some records, by table, with the declared schemas
ORDER = "_order"
# What a batch of flattened or mapped XML holds beside rows:
SHAPE = "_shape"  # a note on the block, which every reducer needs
NODES = "_nodes"  # its node table
ENVELOPE = "_envelope"  # pieces of what lies outside the records, which every reducer needs too
LEFT_OUT = "_left_out"  # how many values at each path a mapping has no column for


def first_order(input_number: int, offset: int = 0) -> int:
    """The order of a record at a byte offset: later inputs come later. Leaves room for 8 million inputs of 1 TB."""
    return input_number << 40 | offset


def input_of(orders: Index) -> Index:
    return (orders >> 40).astype(np.int32)


class UnfitRecords(BibmillError):
    """Well-formed records that cannot be stored: the reason for each, by its number in the batch."""

    def __init__(self, reasons: dict[int, str]) -> None:
        super().__init__(next(iter(reasons.values())))
        self.reasons = reasons


class Rows:
    """Builds the batch of some records, a table at a time and publications first.

    A column is an Arrow array, a NumPy array, a list, or one value for all rows; one that is not given is NULL.
    `owners` has, for each row, the number of its record, and never falls.
    """

    def __init__(
        self, ids: pa.Array, orders: Index, source: Any, version: Any = 1, deleted: Any = False, abridged: Any = False
    ) -> None:
        _check_ids(ids)
        self.ids, self.orders = ids, orders
        self.batch: Batch = {}
        self._years = pa.nulls(len(ids), pa.int32())
        self.add(RECORDS, np.arange(len(ids)), source=source, version=version, deleted=deleted, abridged=abridged)

    def add(self, table: Table, owners: Index, **columns: Any) -> None:
        """Add a table's rows. The record's id is filled in, and so is `position` unless it is given."""
        if "position" in table.names and "position" not in columns:
            columns["position"] = counted_within(owners)
        rows = {table.names[0]: self._ids(owners, repeated="position" in table.names)}
        for column in table.columns[1:]:
            kind = CODED if column.kind is Kind.WORD else column.kind.arrow
            rows[column.name] = filled(columns.get(column.name), kind, len(owners))
        self.batch[table.name] = pa.RecordBatch.from_pydict({**rows, ORDER: arrow(self.orders.take(owners))})

    def _ids(self, owners: Index, repeated: bool) -> pa.Array:
        if not repeated:
            return self.ids if len(owners) == len(self.ids) else self.ids.take(arrow(owners))
        starts = starts_group(owners)
        return coded(np.cumsum(starts, dtype=np.int32) - 1, self.ids.take(arrow(owners[starts])))

    def add_publications(self, owners: Index, **columns: Any) -> None:
        source = self.batch[RECORDS.name]["source"].take(arrow(owners))
        self.add(PUBLICATIONS, owners, source=source, **columns)
        row = np.full(len(self.ids), -1)
        row[owners] = np.arange(len(owners))
        own = self.batch[PUBLICATIONS.name].select(["year", "modified"]).take(arrow(row, valid=row >= 0))
        self._years, place = own["year"], RECORDS.names.index("modified")
        self.batch[RECORDS.name] = self.batch[RECORDS.name].set_column(place, "modified", own["modified"])

    def add_authorships(self, owners: Index, is_editor: np.ndarray, folds: bool = False, **columns: Any) -> None:
        """Add authors and editors in the order of their record. `folds` lets `persons` rename the authors."""
        position, authors = np.empty(len(owners), np.int32), owners[~is_editor]
        position[~is_editor], position[is_editor] = counted_within(authors), counted_within(owners[is_editor])
        roles = coded(is_editor, pa.array(["author", "editor"]))
        self.add(AUTHORSHIPS, owners, role=roles, position=position, **columns)
        team = np.bincount(authors, minlength=len(self.ids)).astype(np.int32)
        self.batch[AUTHORSHIPS.name] = (
            self.batch[AUTHORSHIPS.name]
            .append_column("_year", self._years.take(arrow(owners)))
            .append_column("_team", arrow(team.take(owners), valid=~is_editor))
            .append_column("_folds", filled(folds, pa.bool_(), len(owners)))
        )


def _check_ids(ids: pa.Array) -> None:
    if ids.null_count or (pc.max(pc.binary_length(ids)).as_py() or 0) > MAX_ID_LENGTH:
        reasons = {
            number: "it has no id" if text is None else f"its id is longer than {MAX_ID_LENGTH} characters"
            for number, text in enumerate(ids.to_pylist())
            if text is None or len(text) > MAX_ID_LENGTH
        }
        if reasons:
            raise UnfitRecords(reasons)
