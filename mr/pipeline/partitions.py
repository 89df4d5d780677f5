"""The shuffle of a local load: rows divided by a key, so that a reducer has one partition in memory at a time."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.model.arrays import Index, arrow
from mr.model.batch import Records
from mr.model.spool import Spool
from mr.model.streams import chunks
from mr.model.tables import AFFILIATIONS, AUTHORSHIPS, EXTRAS, PUBLICATIONS, Table
from mr.pipeline.engine import hashed
from mr.resources import buffer_size

RECORDS_PER_SET = 20_000
MATCHED_BY = (PUBLICATIONS, AUTHORSHIPS, AFFILIATIONS, EXTRAS)  # the tables that the matchers read
_IN_MEMORY = 150  # MB


class Keyed(NamedTuple):
    """Rows on their way to a reducer."""

    name: str
    rows: pa.Table
    partitions: Index  # of each row


def partition_of(keys: pa.Array | pa.ChunkedArray, count: int) -> Index:
    """For texts or whole numbers."""
    if count == 1 or not len(keys):
        return np.zeros(len(keys), np.uint16)
    numbers = keys.to_numpy() if pa.types.is_integer(keys.type) else hashed(keys)
    return (numbers % count).astype(np.uint16)


def divided(rows: pa.Table, partitions: Index, count: int) -> list[pa.Table]:
    if count == 1:
        return [rows]
    rows, sizes = rows.take(arrow(partitions.argsort(kind="stable"))), np.bincount(partitions, minlength=count)
    return [rows.slice(end - size, size) for end, size in zip(sizes.cumsum(), sizes, strict=True)]


def work_spool(parent: Path) -> Spool:
    """Its folder goes when it does."""
    spool = Spool(Path(tempfile.mkdtemp(dir=parent)), memory=buffer_size(_IN_MEMORY))
    weakref.finalize(spool, shutil.rmtree, spool.folder, ignore_errors=True)
    return spool


def among(rows: pa.Table, ids: pa.Array | pa.ChunkedArray) -> pa.Table:
    """The rows that have one of some ids in their first column."""
    return rows.filter(pc.is_in(rows[0], ids))


class Partitions:
    """Named rows, on disk once they are many. A name without rows in a partition is missing from it."""

    def __init__(self, parent: Path, count: int) -> None:
        self.count = min(max(count, 1), 1 << 16)
        self._spool = work_spool(parent)
        self._names: dict[str, None] = {}

    def add(self, keyed: Keyed) -> None:
        self._names[keyed.name] = None
        for number, part in enumerate(divided(keyed.rows, keyed.partitions, self.count)):
            self._spool.add_table(f"{number} {keyed.name}", part)

    def __iter__(self) -> Iterator[dict[str, pa.Table]]:
        for number in range(self.count):
            batches = {name: list(self._spool.read(f"{number} {name}")) for name in self._names}
            yield {name: pa.Table.from_batches(rows) for name, rows in batches.items() if rows}


class RecordSets:
    """Streams of rows, a table each and in any order, as sets of whole records."""

    def __init__(
        self, parent: Path, rows: Callable[[Table], Iterable[pa.RecordBatch]], records: int, for_works: bool = True
    ) -> None:
        """Unless they are `for_works` too, they lack abstracts and extras, which are most of the bytes."""
        self._partitions = Partitions(parent, -(-records // RECORDS_PER_SET))
        self.sizes = dict.fromkeys((table.name for table in MATCHED_BY), 0)
        for table in MATCHED_BY:
            if table is EXTRAS and not for_works:
                continue
            batches = rows(table)
            if table is PUBLICATIONS and not for_works:
                batches = map(_without_abstracts, batches)
            for chunk in chunks(batches, table.schema):
                if table is EXTRAS:  # a catalogue's are many, and its identifiers have columns
                    chunk = chunk.filter(pc.starts_with(chunk[0], "hash:"))
                self.sizes[table.name] += len(chunk)
                self._partitions.add(Keyed(table.name, chunk, partition_of(chunk[0], self._partitions.count)))

    def __iter__(self) -> Iterator[Records]:
        for found in self._partitions:
            yield {table.name: found.get(table.name, table.schema.empty_table()) for table in MATCHED_BY}

    def beside(self, *tables: pa.Table) -> Iterator[tuple]:
        """Each set, and of some tables that start with a record's id the rows that belong to it."""
        count = self._partitions.count
        return zip(self, *(divided(rows, partition_of(rows[0], count), count) for rows in tables), strict=True)


def _without_abstracts(rows: pa.RecordBatch) -> pa.RecordBatch:
    return rows.set_column(rows.schema.get_field_index("abstract"), "abstract", pa.nulls(len(rows), pa.string()))


def subset(records: Records, ids: pa.Array | pa.ChunkedArray) -> Records:
    return {name: among(rows, ids) for name, rows in records.items()}
