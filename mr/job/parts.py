"""Part files, `TABLE/part-00000.tsv`: how a reducer writes them, and how a loader reads them back."""

from collections.abc import Iterable, Iterator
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
from mr.model.tables import ALIASES, PERSON_NAMES, Table
from mr.pipeline.author_year import aliases_of

_READ = 4 << 20


def folder_name(table: str) -> str:
    """Letters, digits and `_` stay as they are. Nothing else may reach a path."""
    return "".join(c if c.isalnum() or c == "_" else quote(c, safe="").replace(".", "%2E") for c in table)


def _file(folder: Folder, table: str, partition: int) -> Folder:
    return folder / folder_name(table) / f"part-{partition:05}.tsv"


def write_part(folder: Folder, table: str, partition: int, batches: Iterable[pa.RecordBatch]) -> Part | None:
    """No file is written for no rows."""
    digest, rows, size = xxhash.xxh3_128(), 0, 0

    def lines() -> Iterator[bytes]:
        nonlocal rows, size
        for batch in filter(len, batches):
            text = tsv.encode(batch)
            digest.update(text)
            rows, size = rows + len(batch), size + len(text)
            yield text

    chunks = lines()
    if (first := next(chunks, None)) is None:
        return None
    _file(folder, table, partition).write(chain([first], chunks))
    return Part(table, partition, rows, size, digest.hexdigest())


def read_part(folder: Folder, part: Part, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """Raises before the stream ends if the file is not what its reducer wrote."""
    file, digest, rows = _file(folder, part.table, part.partition), xxhash.xxh3_128(), 0
    try:
        with file.open() as stream:
            while lines := stream.read(_READ) + stream.readline():
                digest.update(lines)
                batch = tsv.decode(lines, schema)
                rows += len(batch)
                yield batch
    except ValueError as error:
        raise _damaged(file, "has lines that are not its table's rows") from error
    except OSError as error:
        raise BibmillError(f"{file} cannot be read: {error.strerror or error}.") from error
    if (rows, digest.hexdigest()) != (part.rows, part.xxh3):
        raise _damaged(file, "has changed since the job wrote it")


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
        tables = {part.table for part in self.manifest.parts}
        sizes = {table: (folder / folder_name(table)).sizes() for table in tables}
        for part in self.manifest.parts:
            file = _file(folder, part.table, part.partition)
            size = sizes[part.table].get(file.address.rpartition("/")[2])
            if size != part.bytes:
                raise _damaged(file, "is missing" if size is None else f"has {size:,} bytes, not {part.bytes:,}")

    def rows(self, table: Table) -> pa.RecordBatchReader:
        if table is ALIASES:
            return aliases_of(Relation(PERSON_NAMES.schema, partial(self.rows, PERSON_NAMES)), settings={}).to_reader()
        parts = (part for part in self.manifest.parts if part.table == table.name)
        batches = (batch for part in parts for batch in read_part(self.folder, part, table.schema))
        return pa.RecordBatchReader.from_batches(table.schema, batches)
