"""Rows as Arrow streams: on disk between the stages, in a job's shuffle, and in a harvest's journal."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

_COMPRESSED = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)


def write_stream(sink: pa.NativeFile, rows: pa.RecordBatch | pa.Table, compressed: bool = False) -> None:
    with pa.ipc.new_stream(sink, rows.schema, options=_COMPRESSED if compressed else None) as stream:
        stream.write(rows)


def to_stream(rows: pa.RecordBatch | pa.Table, compressed: bool = False) -> pa.Buffer:
    write_stream(sink := pa.BufferOutputStream(), rows, compressed)
    return sink.getvalue()


def batch_in(stream: bytes | pa.Buffer) -> pa.RecordBatch:
    return pa.ipc.open_stream(stream).read_next_batch()


def table_in(stream: bytes | pa.Buffer) -> pa.Table:
    return pa.ipc.open_stream(stream).read_all()


def chunks(batches: Iterable[pa.RecordBatch], schema: pa.Schema, megabytes: int = 64) -> Iterator[pa.Table]:
    """The same rows in fewer pieces, with some columns and plain text in the place of dictionaries."""
    held: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        held.append(batch.select(schema.names).cast(schema))
        if (size := size + held[-1].nbytes) > megabytes << 20:
            yield pa.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pa.Table.from_batches(held)
