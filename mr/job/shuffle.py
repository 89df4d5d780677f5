"""Rows on their way between tasks.

Hadoop Streaming and mrjob move lines of text, and a line per row would cost several times the parsing. So a line is a
partition's key and many rows: a compressed Arrow stream per table, in base 64. Each reducer gets one partition.
"""

import base64
import itertools
import pickle
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, reduce
from typing import Any

import numpy as np
import pyarrow as pa

from mr.model.arrays import Index
from mr.model.batch import ENVELOPE, ORDER, SHAPE, Batch
from mr.model.streams import batch_in, to_stream
from mr.model.tables import RECORDS
from mr.pipeline.partitions import divided, partition_of

Pair = tuple[bytes, bytes]
# A mapper gathers rows until each partition's line is worth sending, or its buffer is full.
_LINE, _BUFFER = 2 << 20, 64 << 20


def to_line(value: Any) -> bytes:
    return base64.b64encode(pickle.dumps(value, protocol=5))


def from_line(line: bytes) -> Any:
    """Only for what this job's own client and tasks wrote."""
    return pickle.loads(base64.b64decode(line))


def pack(tables: list[tuple[str, pa.RecordBatch]]) -> bytes:
    return to_line([(name, to_stream(rows, compressed=True)) for name, rows in tables])


def unpack(line: bytes) -> Iterator[Batch]:
    for name, stream in from_line(line):
        yield {name: batch_in(stream)}


@cache
def key_of(partition: int, partitions: int) -> bytes:
    """A key that Hadoop's hash sends to the reducer of the same number. Plain numbers would collide."""
    keys = (b"%05d-%d" % (partition, attempt) for attempt in itertools.count())
    return next(key for key in keys if _hadoop_hash(key) % partitions == partition)


def _hadoop_hash(key: bytes) -> int:
    return reduce(lambda hashed, byte: 31 * hashed + byte, key, 1) & 0x7FFFFFFF


def partition_in(key: bytes) -> int:
    return int(key.partition(b"-")[0])


class Partitioner:
    """Divides a mapper's rows among the partitions."""

    def __init__(self, partitions: int) -> None:
        self.partitions = partitions
        self.rows = 0  # sent so far, which the reducers must account for
        self._batches: list[Batch] = []
        self._size = 0
        self._turn = 0

    def by_id(self, batch: Batch) -> Iterator[Pair]:
        """Send each row to the partition of its record's id. `flush` sends what is then still held back."""
        self._batches.append(batch)
        self._size += sum(rows.get_total_buffer_size() for rows in batch.values())
        if self._size > min(_LINE * self.partitions, _BUFFER):
            yield from self.flush()

    def flush(self) -> Iterator[Pair]:
        alike: dict[tuple[str, pa.Schema], list[pa.RecordBatch]] = defaultdict(list)
        shared, loose = [], []
        for batch in self._batches:
            for name, rows in batch.items():
                if not rows.num_rows:
                    continue
                if name in (SHAPE, ENVELOPE):
                    shared.append((name, rows))
                elif RECORDS.name in batch and ORDER in rows.schema.names:
                    rows = _without_dictionaries(rows)
                    alike[name, rows.schema].append(rows)
                else:
                    loose.append((name, rows))
        self._batches, self._size = [], 0
        tables = [(name, pa.concat_batches(batches)) for (name, _), batches in alike.items()]
        lines = self._split(tables, self._record_partitions(tables))
        for table in loose:
            lines[self._turn % self.partitions].append(table)
            self._turn += 1
        yield from self._send([line + shared for line in lines])

    def _record_partitions(self, tables: list[tuple[str, pa.RecordBatch]]) -> list[Index]:
        """For each table, where its rows go. Deletions may share an order, but they have no other rows."""
        records = [rows for name, rows in tables if name == RECORDS.name]
        if not records:
            return []
        partitions = [partition_of(rows["id"], self.partitions) for rows in records]
        orders = np.concatenate([rows[ORDER].to_numpy() for rows in records])
        by_order = orders.argsort(kind="stable")
        orders, of_order, of_records = orders[by_order], np.concatenate(partitions)[by_order], iter(partitions)
        return [
            next(of_records) if name == RECORDS.name else of_order[orders.searchsorted(rows[ORDER].to_numpy())]
            for name, rows in tables
        ]

    def send(self, name: str, rows: pa.RecordBatch, partitions: Index) -> Iterator[Pair]:
        """Send rows at once, each to its partition."""
        return self._send(self._split([(name, rows)], [partitions]))

    def _split(self, tables: list[tuple[str, pa.RecordBatch]], partitions: list[Index]) -> list[list]:
        lines: list[list] = [[] for _ in range(self.partitions)]
        for (name, rows), where in zip(tables, partitions, strict=True):
            for line, part in zip(lines, divided(rows, where, self.partitions), strict=True):
                if len(part):
                    line.append((name, part))
        return lines

    def _send(self, lines: list[list]) -> Iterator[Pair]:
        for partition, line in enumerate(lines):
            if line:
                self.rows += sum(len(rows) for _, rows in line)
                yield key_of(partition, self.partitions), pack(line)


def _without_dictionaries(rows: pa.RecordBatch) -> pa.RecordBatch:
    """Each partition would otherwise get a copy of the whole dictionary."""
    columns = [c.dictionary_decode() if pa.types.is_dictionary(c.type) else c for c in rows.columns]
    return pa.RecordBatch.from_arrays(columns, rows.schema.names)
