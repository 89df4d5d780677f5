"""A load on a server: new tables are built under work names, on several connections, and swapped in at once."""

import hashlib
import itertools
import secrets
import shutil
import tempfile
import time
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import ClassVar, Generic

import pyarrow as pa

from loaders import target
from loaders.address import Address
from loaders.errors import writing
from loaders.servers.connection import C, Pool, check_spelling
from loaders.target import Readable, Rows, Step, Tables, Target, concurrently, outdated_views
from mr.errors import BibmillError
from mr.model.derived import DERIVED
from mr.model.tables import Table
from mr.work_folder import temporary_folder

WORK = "bibmill_work_"
_CONNECTIONS = 3


class ServerTables(Tables):
    @abstractmethod
    def build(self, table: Table, rows: Rows) -> None:
        """Create, fill and index a table."""


def in_index_order(keys: pa.Table) -> pa.Table:
    """Each key once, and sorted, so that each page of an index is visited once."""
    names = keys.column_names
    return keys.group_by(names).aggregate([]).sort_by([(name, "ascending") for name in names])


class ServerTarget(Target, Generic[C]):
    """`staged` has the work name of each new table, and `leaving` the stored tables and views that go."""

    driver_error: ClassVar[type[Exception]]
    _main: C  # holds the lock, which ends with the connection, so that a killed load leaves none

    def __init__(self, address: Address, prefix: str, say: Callable[[str], None]) -> None:
        super().__init__(address, prefix, say)
        self._address = address

    @abstractmethod
    def _connect(self, creating: bool = False) -> C:
        """A session for writing, perhaps after `creating` the database."""

    @abstractmethod
    def _location_id(self) -> tuple[object, object]:
        """What tells this server from others, and this place for tables from the others on it."""

    @abstractmethod
    def _try_lock(self, seconds: float) -> bool: ...

    @abstractmethod
    def _probe(self) -> None:
        """Check the privileges, so that a missing one shows before parsing."""

    @abstractmethod
    def _check_names(self, names: Collection[str]) -> None:
        """Refuse tables whose names are too long."""

    @abstractmethod
    def _tables(self, connection: C, staged: dict[str, str] | None = None) -> ServerTables: ...

    @abstractmethod
    def _swap(self, connection: C, tables: Collection[Table], staged: dict[str, str], leaving: list[str]) -> None:
        """End a rebuild, whose tables were last changed on this connection."""

    @abstractmethod
    def _drop_work(self, connection: C, mark: str) -> None: ...

    @abstractmethod
    def _is_blocked(self, error: Exception) -> bool:
        """Whether a statement gave up waiting for a table."""

    @abstractmethod
    def _interrupt(self, connection: C) -> None:
        """Stop the statement that another thread runs."""

    @abstractmethod
    def _explained(self) -> AbstractContextManager[None]: ...

    def open(self, cleanup: ExitStack) -> None:
        self._check_names([table.name for table in DERIVED])
        self._main = self._connect(creating=True)
        cleanup.callback(self._main.abandon)
        server, place = self._location_id()
        # Marks the lock and the work tables as those of this place and prefix, and `_own` as those of this load.
        self._mark = WORK + _digest(place, self.prefix.casefold())
        self._own = f"{self._mark}_{secrets.token_hex(4)}"
        self._work_names = (f"{self._own}_{number}" for number in itertools.count())
        self._wait_for_lock(self._try_lock)
        check_spelling(self._main, self.prefix)
        self._drop_work(self._main, self._mark)
        self._make_scratch(cleanup, f"bibmill-{_digest(server, self._mark)}-")
        self._probe()
        pool = Pool(self._connect)
        cleanup.callback(pool.close)
        self.stored = _Stored(pool, self._tables)

    def existing(self) -> list[str]:
        return self._main.existing()

    @contextmanager
    def rebuild(
        self, tables: dict[Table, Rows], drop: Collection[str], meanwhile: Step | None = None
    ) -> Iterator[Tables]:
        staged = {table.name: next(self._work_names) for table in tables}
        self._check_names(staged)
        existing = {name.casefold() for name in self.existing()}
        names = dict.fromkeys([*outdated_views([*staged, *drop]), *staged, *drop])
        leaving = [name for name in names if (self.prefix + name).casefold() in existing]
        with self._working() as connect:
            connections = [connect() for _ in range(_CONNECTIONS)]
            idle = list(connections)

            def build(table: Table, rows: Rows) -> None:
                connection = idle.pop()
                self._tables(connection, staged).build(table, rows)
                idle.append(connection)

            def interrupt() -> None:
                for connection in connections:
                    with suppress(self.driver_error):
                        self._interrupt(connection)

            concurrently(build, tables, _CONNECTIONS, meanwhile, interrupt)
            yield self._tables(connections[0], staged)
            # A load has checked this before parsing, which may be hours ago.
            if lost := self.attachments([self.prefix + name for name in leaving]):
                raise BibmillError(f"New tables in {self} would lose {'; '.join(lost)}. Drop that, and try again.")
            self._swap(connections[0], tables, staged, leaving)

    @contextmanager
    def transaction(self) -> Iterator[Tables]:
        self._main.run("BEGIN")
        try:
            yield self._tables(self._main)
        except Exception:
            with suppress(self.driver_error):
                self._main.run("ROLLBACK")
            raise
        except BaseException:
            self._main.abandon()  # the server rolls back, and nobody has to wait for it
            raise
        self._main.run("COMMIT")

    @contextmanager
    def explained(self) -> Iterator[None]:
        with writing(f"the work folder in {temporary_folder()} ($TMPDIR names another)"), self._explained():
            yield

    def _make_scratch(self, cleanup: ExitStack, stem: str) -> None:
        parent = temporary_folder()
        for leftover in parent.glob(f"{stem}*"):
            shutil.rmtree(leftover, ignore_errors=True)
        self.scratch = Path(tempfile.mkdtemp(prefix=stem, dir=parent))
        cleanup.callback(shutil.rmtree, self.scratch, ignore_errors=True)

    @contextmanager
    def _working(self) -> Iterator[Callable[[], C]]:
        """Gives a function that opens further connections. At the end closes them and drops this load's work tables."""
        connections: list[C] = []

        def connect() -> C:
            connections.append(self._connect())
            return connections[-1]

        def disconnect() -> None:
            while connections:
                connections.pop().abandon()

        try:
            yield connect
            disconnect()
            with suppress(self.driver_error, BibmillError):  # what stays, the next load drops
                self._drop_work(self._main, self._own)
        except BaseException:
            disconnect()
            with suppress(self.driver_error, BibmillError):  # the main connection may be in mid-statement
                fresh = connect()
                self._drop_work(fresh, self._own)
                self._drop_work(fresh, self._own)  # a swap that was under way has by now set the old tables aside
            raise
        finally:
            disconnect()

    def _retry_while_blocked(self, step: Callable[..., object], *arguments: object) -> None:
        """A statement that waits for a table makes new readers wait behind it, so it gives up soon and tries again."""
        start = time.monotonic()
        for attempt in itertools.count():
            try:
                step(*arguments)
                return
            except self.driver_error as error:
                if not self._is_blocked(error):
                    raise
            # Giving up costs a whole load, so this waits longer than for a lock.
            if time.monotonic() - start > 10 * target.LOCK_TIMEOUT:
                raise BibmillError(f"Another connection keeps using the tables of {self}. End it and try again.")
            if not attempt:
                self.say(f"Waiting for a query or an open transaction to let go of the tables of {self}.")
            time.sleep(0.5)


class _Stored(Readable, Generic[C]):
    """Each reader has a connection of its own, so that several tables can feed a rebuild."""

    def __init__(self, pool: Pool[C], tables: Callable[[C], Tables]) -> None:
        self._pool, self._tables = pool, tables

    def read(self, table: Table, keys: pa.Table | None = None) -> Iterator[pa.RecordBatch]:
        with self._pool.borrow() as connection:
            yield from self._tables(connection).read(table, keys)

    def count(self, table: Table) -> int:
        with self._pool.borrow() as connection:
            return self._tables(connection).count(table)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
