"""Batches kept on disk between the mapper and the reducers, so that memory does not grow with the input."""

import mmap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from mr.model.batch import Batch
from mr.model.streams import batch_in, write_stream
from mr.model.tables import Table
from mr.resources import check_memory

Places = dict[str, list[tuple[int, int]]]  # by table, where each of its streams starts and ends


class Spool:
    """One file of Arrow streams, a stream for each table of each batch. One thread adds; any number then read.

    Given the `places` of an earlier spool in the folder, it resumes from there. Given bytes of `memory`, it holds the
    batches there, and writes them only when they outgrow it.
    """

    def __init__(self, folder: Path, places: Places | None = None, memory: int = 0) -> None:
        self.folder = folder
        self._room = memory
        self._held: list[Batch] = []
        self.places: Places = defaultdict(list, places or {})
        self.path = folder / "spool.arrows"
        size = max((spans[-1][1] for spans in self.places.values()), default=0)
        with self.path.open("ab") as file:
            if file.tell() > size:
                file.truncate(size)

    @property
    def names(self) -> list[str]:
        """The tables that have rows."""
        return list(dict.fromkeys([*self.places, *(name for batch in self._held for name in batch)]))

    def add(self, batch: Batch) -> None:
        self._held.append({name: rows for name, rows in batch.items() if rows.num_rows})
        self._room -= 1 + sum(rows.get_total_buffer_size() for rows in batch.values())
        while self._room < 0 and self._held:
            self._write(self._held.pop(0))

    def add_table(self, name: str, rows: pa.Table) -> None:
        for batch in rows.to_batches():
            self.add({name: batch})

    def _write(self, batch: Batch) -> None:
        check_memory()  # all that is large comes this way
        with pa.OSFile(str(self.path), "ab") as file:
            for name, rows in batch.items():
                start = file.tell()
                write_stream(file, rows)
                self.places[name].append((start, file.tell()))

    def reader(self, table: Table) -> pa.RecordBatchReader:
        """For rows that were added with the table's own schema."""
        return pa.RecordBatchReader.from_batches(table.schema, self.read(table.name))

    def read(self, name: str) -> Iterator[pa.RecordBatch]:
        """A table's rows as they were added. Each batch is mapped, not copied, for as long as it is in use."""
        yield from (batch[name] for batch in self._held if name in batch)
        for start, end in self.places.get(name, ()):
            before = start % mmap.ALLOCATIONGRANULARITY
            with self.path.open("rb") as file:
                mapped = mmap.mmap(file.fileno(), end - start + before, access=mmap.ACCESS_READ, offset=start - before)
            yield batch_in(pa.py_buffer(mapped)[before:])
