"""Part files, `TABLE/part-00000.tsv` or `.parquet`: how a task writes them, and how they are read back."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from urllib.parse import quote

import pyarrow as pa
import xxhash

from mr.errors import BibmillError
from mr.job.folder import Folder
from mr.job.manifest import Manifest, Part
from mr.model import tsv
from mr.model.relation import Relation
from mr.model.streams import chunks
from mr.model.tables import ALIASES, PERSON_NAMES, Table
from mr.pipeline.author_year import aliases_of

FORMATS = ("tsv", "parquet")
_READ = 4 << 20


def folder_name(table: str) -> str:
    """Letters, digits and `_` stay as they are. Nothing else may reach a path."""
    return "".join(c if c.isalnum() or c == "_" else quote(c, safe="").replace(".", "%2E") for c in table)


@dataclass(frozen=True)
class PartFiles:
    """A folder with a folder of parts for each table."""

    folder: Folder
    format: str

    def file(self, table: str, partition: int) -> Folder:
        return self.folder / folder_name(table) / f"part-{partition:05}.{self.format}"

    def write(self, table: Table, partition: int, batches: Iterable[pa.RecordBatch]) -> Part | None:
        """No file is written for no rows."""
        digest, rows, size = xxhash.xxh3_128(), 0, 0

        def counted() -> Iterator[pa.RecordBatch]:
            nonlocal rows
            for batch in filter(len, batches):
                rows += len(batch)
                yield batch

        def content() -> Iterator[bytes]:
            nonlocal size
            for piece in map(tsv.encode, counted()) if self.format == "tsv" else _as_parquet(table, counted()):
                digest.update(piece)
                size += len(piece)
                yield piece

        pieces = content()
        first = next(pieces, b"")
        if not rows:
            return None
        self.file(table.name, partition).write(chain([first], pieces))
        return Part(table.name, partition, rows, size, digest.hexdigest())

    def read(self, table: Table, parts: Sequence[Part]) -> pa.RecordBatchReader:
        """A table's rows in some parts. Raises before the stream ends if a file is not what its task wrote."""
        batches = (batch for part in parts if part.table == table.name for batch in self._read(part, table.schema))
        return pa.RecordBatchReader.from_batches(table.schema, batches)

    def _read(self, part: Part, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        file, digest, rows = self.file(part.table, part.partition), xxhash.xxh3_128(), 0
        try:
            with file.open() as stream:
                while content := stream.read(_READ if self.format == "tsv" else -1) + stream.readline():
                    digest.update(content)
                    for batch in [tsv.decode(content, schema)] if self.format == "tsv" else _in_parquet(content):
                        rows += len(batch)
                        yield batch
        except ValueError as error:
            raise _damaged(file, "has lines that are not its table's rows") from error
        except OSError as error:
            raise BibmillError(f"{file} cannot be read: {error.strerror or error}.") from error
        if (rows, digest.hexdigest()) != (part.rows, part.xxh3):
            raise _damaged(file, "has changed since the job wrote it")


class _Pipe(io.RawIOBase):
    """Holds what is written to it until that is taken."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def _as_parquet(table: Table, batches: Iterable[pa.RecordBatch]) -> Iterator[bytes]:
    from pyarrow import parquet

    with parquet.ParquetWriter(pipe := _Pipe(), table.schema, compression="zstd") as writer:
        for rows in chunks(batches, table.schema):
            writer.write_table(rows)
            yield pipe.take()
    yield pipe.take()


def _in_parquet(content: bytes) -> Iterator[pa.RecordBatch]:
    from pyarrow import parquet

    return parquet.ParquetFile(pa.BufferReader(content)).iter_batches(use_threads=False)


def _damaged(file: Folder, how: str) -> BibmillError:
    return BibmillError(f"{file} {how}. Copy the output folder again, or run the job again.")


class JobOutput:
    """The `Output` in a job's output folder. `manifest` has the job's counts."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self.manifest = folder, Manifest.read(folder)
        self.tables, self.origins = self.manifest.tables, self.manifest.origins
        if self.manifest.state == "failed":
            raise BibmillError(f"{folder} is the output of a job that failed: {self.manifest.error}")
        if self.manifest.state != "done":
            raise BibmillError(f"{folder} is the output of a job that has not ended. Wait, or remove it and run again.")
        self._files = PartFiles(folder, self.manifest.output_format)
        tables = {part.table for part in self.manifest.parts}
        sizes = {table: (folder / folder_name(table)).sizes() for table in tables}
        for part in self.manifest.parts:
            file = self._files.file(part.table, part.partition)
            size = sizes[part.table].get(file.address.rpartition("/")[2])
            if size != part.bytes:
                raise _damaged(file, "is missing" if size is None else f"has {size:,} bytes, not {part.bytes:,}")

    def rows(self, table: Table) -> pa.RecordBatchReader:
        if table is ALIASES:
            return aliases_of(Relation(PERSON_NAMES.schema, partial(self.rows, PERSON_NAMES)), settings={}).to_reader()
        # A mapped table may have the name of a bibliographic one, and is not that.
        is_other = not table.path and any(own.path and own.name == table.name for own in self.tables)
        return self._files.read(table, [] if is_other else self.manifest.parts)
