"""DuckDB as a target. New tables go to a private file that then takes the database's place; a merge works in place."""

import itertools
import os
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb
import filelock

from loaders.duckdb.columns import column_type
from loaders.duckdb.connection import EXISTING_SQL, Access, Busy, attach, session, signature
from loaders.duckdb.dialect import DIALECT
from loaders.duckdb.names import check_name
from loaders.duckdb.tables import DuckDBTables, StoredTables
from loaders.errors import writing
from loaders.target import NotWritable, Rows, Step, Tables, Target, concurrently, outdated_views
from mr.errors import BibmillError
from mr.model.tables import PUBLICATIONS, Table
from mr.resources import cores, duckdb_limit

# Rows need keep no order, so each thread writes its row groups out as they fill.
_SETTINGS = {
    "preserve_insertion_order": "false",
    "write_buffer_row_group_count": "1",
}
# Each table with rows takes a block at least. DuckDB 1.0 opens only files with the usual size, and 1.1 any.
_BLOCK, _SMALL_BLOCK = 256 << 10, 16 << 10
_MANY_TABLES = 100
_IS_OLD_STORAGE = "SELECT tags.storage_version = 'v1.0.0+' FROM duckdb_databases() WHERE database_name = 'bibmill'"
_OF_TABLES = "database_name = 'bibmill' AND schema_name = 'main' AND list_contains($1, table_name)"
_ATTACHMENTS = f"""
SELECT 'the ' || constraint_type || ' constraint on ' || table_name FROM duckdb_constraints() WHERE {_OF_TABLES}
UNION ALL SELECT 'the foreign key of ' || table_name || ' to ' || referenced_table FROM duckdb_constraints()
WHERE list_contains($1, referenced_table)
UNION ALL SELECT 'the trigger ' || trigger_name || ' on ' || table_name FROM duckdb_triggers() WHERE {_OF_TABLES}
"""


class DuckDBTarget(Target):
    dialect = DIALECT

    def __init__(self, path: Path, prefix: str, say: Callable[[str], None]) -> None:
        super().__init__(path, prefix, say)
        check_name(path)
        self._path = path.resolve()
        self._wal = Path(f"{self._path}.wal")
        self.scratch = Path(f"{self._path}.bibmill-work")
        self._reader: duckdb.DuckDBPyConnection | None = None
        self.stored = StoredTables(self._held, self)

    def open(self, cleanup: ExitStack) -> None:
        if "?" in str(self._path):
            raise BibmillError(
                f"DuckDB cannot keep a database at a path with `?`, as {self._path} is. Give --db another."
            )
        if self._path.is_dir():
            raise BibmillError(f"{self} is a folder. Give --db a file's name, such as {self._path / 'bibmill.duckdb'}.")
        if not self._path.parent.is_dir():
            raise BibmillError(f"The folder of {self} does not exist. Make it, or give --db another path.")
        if self._path.exists() and not os.access(self._path, os.W_OK):
            raise NotWritable(f"{self} is read-only. Allow writing to it, or give --db another path.")
        cleanup.enter_context(self._locked())
        shutil.rmtree(self.scratch, ignore_errors=True)
        cleanup.callback(shutil.rmtree, self.scratch, ignore_errors=True)
        self.scratch.mkdir(mode=0o700)
        cleanup.callback(self._release)
        if signature(self._wal) and signature(self._path):  # a killed writer's log, which a copy of the file would lack
            self._hold()  # which refuses if the writer is alive
            self._release()
            try:
                with self._attach(self._path, "write", timeout=2) as engine:
                    engine.execute("CHECKPOINT")
            except Busy:
                raise Busy(
                    f"{self} has an unfinished log and is open elsewhere. Close it there and try again."
                ) from None
        self._hold()

    def existing(self) -> list[str]:
        return [name for (name,) in self._ask(EXISTING_SQL)]

    def columns(self, names: Collection[str]) -> list[tuple[str, str]]:
        return self._ask(f"SELECT table_name, column_name FROM duckdb_columns() WHERE {_OF_TABLES}", list(names))

    def attachments(self, names: Collection[str]) -> list[str]:
        return [words for (words,) in self._ask(_ATTACHMENTS, list(names))]

    @contextmanager
    def rebuild(
        self, tables: dict[Table, Rows], drop: Collection[str], meanwhile: Step | None = None
    ) -> Iterator[Tables]:
        names = [table.name for table in tables]
        indexes = self._ask(f"SELECT sql FROM duckdb_indexes() WHERE {_OF_TABLES}", [self.prefix + n for n in names])
        with self._private_copy(_SMALL_BLOCK if len(tables) > _MANY_TABLES else _BLOCK) as engine:
            for view in outdated_views([*names, *drop]):
                engine.execute(f"DROP VIEW IF EXISTS {self.name(view)}")
            for name in (*names, *drop):
                engine.execute(f"DROP TABLE IF EXISTS {self.name(name)}")
            engine.execute("CHECKPOINT")  # frees the old tables' blocks for the new ones
            # One checkpoint at the end, which leaves each thread's last, short row group as it is.
            engine.execute("SET checkpoint_threshold = '1TB'; SET max_vacuum_tasks = 0")
            if meanwhile:  # which needs the memory more
                engine.execute(f"SET memory_limit = '{duckdb_limit(400)}'")
            [(is_old_storage,)] = engine.execute(_IS_OLD_STORAGE).fetchall()

            def build(table: Table, rows: Rows) -> None:
                batches = iter(rows)
                first = list(itertools.islice(batches, 1))
                columns = ", ".join(
                    f"{self.quote(c.name)} {column_type(table, c, first if is_old_storage else None)}"
                    for c in table.columns
                )
                with session(engine) as cursor:
                    cursor.execute(f"CREATE TABLE {self.name(table.name)} ({columns})")
                    DuckDBTables(cursor, self).fill(table, itertools.chain(first, batches))

            concurrently(build, tables, cores(2), meanwhile)
            yield DuckDBTables(engine, self)
            for (sql,) in indexes:  # the user's, since bibmill makes none
                with suppress(duckdb.BinderException):  # its column has gone
                    engine.execute(sql)
            if PUBLICATIONS.name in names:
                for view, sql in self.views().items():
                    engine.execute(f"CREATE VIEW {self.name(view)} AS {sql}")

    @contextmanager
    def transaction(self) -> Iterator[Tables]:
        self._release()
        with ExitStack() as stack:
            try:
                engine = stack.enter_context(self._attach(self._path, "write"))
            except Busy:  # readers have the file open: they keep the old one
                engine = stack.enter_context(self._private_copy())
            tables = DuckDBTables(engine.begin(), self)
            yield tables
            if not tables.need_compacting():  # it would take longer than a small merge itself, and gain little
                engine.execute("SET max_vacuum_tasks = 0")
            engine.commit()

    def explained(self) -> AbstractContextManager[None]:
        return writing(self)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        path = Path(f"{self._path}.bibmill-lock")
        lock = filelock.FileLock(path)

        def try_lock(seconds: float) -> bool:
            try:
                lock.acquire(timeout=seconds)
            except filelock.Timeout:
                return False
            return True

        self._wait_for_lock(try_lock)
        try:
            yield
        finally:
            with suppress(OSError):  # on Windows only filelock itself can remove it
                path.unlink()
            lock.release()

    def _attach(self, path: Path, access: Access, timeout: float = 0, **settings: str) -> duckdb.DuckDBPyConnection:
        return attach(
            path,
            access,
            timeout,
            temp_directory=str(self.scratch / "target"),
            memory_limit=duckdb_limit(700),
            threads=str(cores(6)),
            **_SETTINGS,
            **settings,
        )

    def _ask(self, sql: str, *parameters: object) -> list[tuple]:
        self._hold()
        return self._reader.execute(sql, parameters).fetchall() if self._reader else []

    def _hold(self) -> None:
        """Open the file for reading, which also keeps other programs from writing what the swap would lose."""
        if self._reader is None and signature(self._path):
            self._reader = self._attach(self._path, "read", timeout=2)

    def _held(self) -> duckdb.DuckDBPyConnection:
        self._hold()
        assert self._reader
        return self._reader

    def _release(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader = None

    @contextmanager
    def _private_copy(self, block_size: int = _BLOCK) -> Iterator[duckdb.DuckDBPyConnection]:
        """A copy of the database, the user's own tables included, that takes its place if all goes well.
        `block_size` holds only for a new database."""
        copy = self.scratch / "new.duckdb"
        before = signature(self._path)
        try:
            if before:
                self._release()  # closing any handle of a file drops all of a process's POSIX locks on it
                shutil.copyfile(self._path, copy)
                self._hold()
            with self._attach(copy, "build", default_block_size=str(block_size)) as engine:
                yield engine
                engine.execute("CHECKPOINT")
            if signature(self._path) != before or (before and signature(self._wal)):
                raise Busy(f"Another program wrote to {self} during the load, which stored nothing. Try again.")
            self._release()
            if self._path.exists():
                self._copy_permissions(copy)
            self._wal.unlink(missing_ok=True)  # of a database that was removed
            copy.replace(self._path)
        finally:
            copy.unlink(missing_ok=True)

    def _copy_permissions(self, copy: Path) -> None:
        """Give the new file the old one's group, owner, permissions and access control list."""
        old = self._path.stat()
        try:
            if copy.stat().st_gid != old.st_gid:
                os.chown(copy, -1, old.st_gid)
            if copy.stat().st_uid != old.st_uid:
                os.chown(copy, old.st_uid, -1)
        except PermissionError:
            self.say(f"{self} becomes your file: only root can give a new file to its former owner or another's group.")
        shutil.copystat(self._path, copy)
        copy.touch()
