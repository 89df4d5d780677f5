"""Opening a DuckDB file, and reading one."""

import os
import re
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeAlias

import duckdb
import pyarrow as pa

from loaders import target
from loaders.duckdb.dialect import DIALECT
from loaders.duckdb.names import check_name
from loaders.errors import interruptible, reason
from loaders.target import Database
from mr.errors import BibmillError

BATCH = 122_880  # rows that are read at a time
# A quarter of the usual size. DuckDB holds a row group in memory until it is full, and packs the last of each table on
# one core when all else is done.
_WRITING = "READ_WRITE, ROW_GROUP_SIZE 30720"
Access: TypeAlias = Literal["write", "build", "read", "map"]
_OPTIONS: dict[Access, str] = {
    "write": _WRITING,
    "build": f"{_WRITING}, RECOVERY_MODE no_wal_writes",  # a file that counts only after its last checkpoint
    "read": "READ_ONLY",
    # Mapped pages are scanned in half the time, but all that was read then counts as the process's memory.
    "map": "READ_ONLY, IO_MODE 'MMAP'",
}
EXISTING_SQL = """
SELECT table_name FROM duckdb_tables() WHERE database_name = current_database() AND schema_name = 'main'
UNION ALL SELECT view_name FROM duckdb_views() WHERE database_name = current_database() AND schema_name = 'main'
"""


class Busy(BibmillError):
    """Another connection's lock is in the way: DuckDB allows one writer or any number of readers."""


def attach(path: Path, access: Access, timeout: float = 0, **settings: str) -> duckdb.DuckDBPyConnection:
    """A new engine with the file as `bibmill`. `duckdb.connect(path)` would share an engine with whatever in this
    process has the path open, and so keep showing a file that a load has replaced."""
    engine = duckdb.connect(config={"storage_compatibility_version": "v1.0.0", **settings})
    text = str(path).replace("'", "''")
    deadline = time.monotonic() + timeout
    while True:
        try:
            engine.execute(f"ATTACH '{text}' AS bibmill (TYPE duckdb, {_OPTIONS[access]}); USE bibmill")
            return engine
        except duckdb.Error as error:
            if "not a valid DuckDB" in str(error):
                raise BibmillError(
                    f"{path} is not a valid DuckDB file. Give --db another name, such as bibmill.duckdb."
                ) from error
            here = "file handle conflict" in str(error)  # waiting cannot help with a connection of this process
            if not (here or "set lock on file" in str(error) or "already open in" in str(error)):
                raise
            if here or time.monotonic() >= deadline:
                raise Busy(f"{path} is open for writing in another program. Close it there and try again.") from error
        time.sleep(0.05)


def session(engine: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    """A further connection to an attached file, for another thread or stream."""
    return engine.cursor().execute("USE bibmill; SET enable_progress_bar = false")


def signature(path: Path) -> tuple[int, int, int] | None:
    """What changes when a file is written or replaced. A file that is missing or empty has none."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return (status.st_ino, status.st_size, status.st_mtime_ns) if status.st_size else None


class DuckDBDatabase(Database):
    dialect = DIALECT

    def __init__(self, path: Path, prefix: str) -> None:
        super().__init__(path, prefix)
        check_name(path)
        self.file = self._path = path.resolve()
        self._engine: duckdb.DuckDBPyConnection | None = None
        self._seen: object = None

    def query(
        self, sql: str, parameters: Sequence[Any] = (), tables: Mapping[str, Any] | None = None
    ) -> pa.RecordBatchReader:
        with self._explained():
            cursor = session(self._current())
            for name, table in (tables or {}).items():
                cursor.register(name, table)
            result = cursor.sql(sql, params=list(parameters) or None)
            reader = pa.table({}).to_reader() if result is None else _without_decimals(result).to_arrow_reader(BATCH)

        def batches() -> Iterator[pa.RecordBatch]:
            with self._explained(), cursor:
                yield from reader

        return pa.RecordBatchReader.from_batches(reader.schema, batches())

    def existing(self) -> list[str]:
        return self.query(EXISTING_SQL).read_all()[0].to_pylist()

    def close(self) -> None:
        if self._engine:
            self._engine.close()
        self._engine = None

    def _current(self) -> duckdb.DuckDBPyConnection:
        now = signature(self._path)
        if now is None:
            raise target.NoDatabase(self)
        if self._engine is None or now != self._seen:
            # Streams that are still being read keep the old engine alive.
            self._engine = attach(self._path, "map", target.LOCK_TIMEOUT, temp_directory=_spill_folder())
            self._seen = now
        return self._engine

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with interruptible():
                yield
        except (duckdb.Error, OSError, pa.ArrowInvalid) as error:
            raise BibmillError(reason(error)) from error


def _without_decimals(result: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """The dialects differ in where they make decimals, so both give a sum of integers as int64, the rest as doubles."""
    casts = [_cast(str(kind)) for kind in result.types]
    columns = enumerate(zip(casts, map(DIALECT.quote, result.columns), strict=True), 1)
    return result.project(", ".join(f"#{n}{cast} AS {name}" for n, (cast, name) in columns)) if any(casts) else result


def _cast(kind: str) -> str:
    if re.fullmatch(r"U?HUGEINT|DECIMAL\(\d+,0\)", kind):
        return "::BIGINT"
    return "::TEXT::DOUBLE" if re.fullmatch(r"DECIMAL\(.*\)", kind) else ""  # only text gives the nearest double


def _spill_folder() -> str:
    """A name for a folder that DuckDB makes only if a query outgrows memory, and removes afterwards."""
    return str(Path(tempfile.gettempdir(), f"bibmill-{os.urandom(8).hex()}"))
