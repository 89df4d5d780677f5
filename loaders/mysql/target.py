"""MySQL and MariaDB as a target. New tables are built under work names and swapped in by one RENAME TABLE."""

import hashlib
import itertools
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pymysql
from pymysql.constants import ER

from loaders import target
from loaders.address import Address
from loaders.errors import writing
from loaders.mysql.connection import Connection, explained, log_in
from loaders.mysql.dialect import DIALECT
from loaders.mysql.tables import MySQLTables, definition
from loaders.target import Rows, Tables, Target, concurrently, outdated_views, viewed
from mr.errors import BibmillError, UsageError
from mr.model.tables import PUBLICATIONS, Column, Kind, Table
from mr.work_folder import temporary_folder

_MAX_NAME = 64
_CONNECTIONS = 3
# A statement that waits for a table makes new readers wait behind it, so it gives up soon and tries again.
_SETTINGS = (
    "sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', lock_wait_timeout = 1, sql_safe_updates = 0, "
    "unique_checks = 1, sql_select_limit = 18446744073709551615"
)
_PROBE = Table("probe", "", (Column("id", Kind.ID),), indexes=("id",))

# MySQL's GROUP_CONCAT stops at 1,024 bytes unless each reader raises a setting. A JSON array has no such limit, and
# in its text `", "` stands only between names, since quotes within them are escaped: ["A", "B"] becomes ["A|B"].
_JOINED_IN_MYSQL = """JSON_UNQUOTE(JSON_EXTRACT(REPLACE(JSON_ARRAYAGG(a.name) OVER (
    ORDER BY a.position ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
), '", "', '|'), '$[0]')) COLLATE utf8mb4_0900_bin"""

_INDEX = re.compile(r"^  ((?:\w+ )?KEY `((?:[^`]|``)+)` .*?),?$", re.MULTILINE)  # a line of SHOW CREATE TABLE
_COLUMNS = """
SELECT table_name, column_name, column_comment, extra FROM information_schema.columns
WHERE table_schema = DATABASE() AND table_name IN %s ORDER BY table_name, ordinal_position
"""
_ATTACHMENTS = """
SELECT event_object_table, CONCAT('the trigger ', trigger_name, ' on ', event_object_table)
FROM information_schema.triggers WHERE event_object_schema = DATABASE()
UNION ALL SELECT table_name, CONCAT('the ', constraint_type, ' constraint ', constraint_name, ' on ', table_name)
FROM information_schema.table_constraints
WHERE table_schema = DATABASE() AND constraint_type IN ('CHECK', 'FOREIGN KEY')
UNION ALL SELECT referenced_table_name, CONCAT('the foreign key of ', table_name, ' to ', referenced_table_name)
FROM information_schema.referential_constraints WHERE constraint_schema = DATABASE()
"""
_WORK = "bibmill_work_"


class MySQLTarget(Target):
    dialect = DIALECT

    def __init__(self, address: Address, prefix: str, say: Callable[[str], None]) -> None:
        super().__init__(address, prefix, say)
        self._address = address
        # Marks the lock and the work tables as those of this database and prefix, and `_own` as those of this load.
        self._mark = _WORK + _digest(address.database.casefold(), prefix.casefold())
        self._own = f"{self._mark}_{secrets.token_hex(4)}"
        self._work_names = (f"{self._own}_{number}" for number in itertools.count())
        self._local_infile = True

    def open(self, cleanup: ExitStack) -> None:
        self._check_names(["bibmill_versions"])
        self._main = log_in(self._address, _SETTINGS)
        cleanup.callback(self._main.abandon)
        try:
            self._use(self._main)
        except pymysql.OperationalError as error:
            if error.args[0] != ER.BAD_DB_ERROR:
                raise
            name = self.quote(self._address.database)
            self._main.run(f"CREATE DATABASE IF NOT EXISTS {name} COLLATE {self._main.exact}")
            self._use(self._main)
        self._lock()
        self._main.check_spelling(self.prefix)
        self._drop_work(self._main, self._mark)
        self._make_scratch(cleanup)
        with self._working():
            self._probe()
        self.stored = self._tables(self._main)

    def existing(self) -> list[str]:
        return self._main.existing()

    def columns(self, names: Collection[str]) -> list[tuple[str, str]]:
        return [
            (table, column)
            for table, column, comment, extra in self._main.run(_COLUMNS, list(names))
            if table in names and not ("INVISIBLE" in extra and (column.startswith("_") or comment.startswith(_WORK)))
        ]

    def attachments(self, names: Collection[str]) -> list[str]:
        return [words for table, words in self._main.run(_ATTACHMENTS) if table in names]

    @contextmanager
    def rebuild(self, tables: dict[Table, Rows], drop: Collection[str]) -> Iterator[Tables]:
        staged = {table.name: next(self._work_names) for table in tables}
        self._check_names(staged)
        existing = {name.casefold() for name in self.existing()}
        leaving = [*staged, *drop, *outdated_views([*staged, *drop])]
        leaving = [name for name in leaving if (self.prefix + name).casefold() in existing]
        self._check_references(leaving)
        with self._working() as connect:
            connections = [connect() for _ in range(_CONNECTIONS)]
            idle = list(connections)

            def build(table: Table, rows: Rows) -> None:
                connection = idle.pop()
                self._tables(connection, staged).build(table, rows)
                idle.append(connection)

            concurrently(build, tables, _CONNECTIONS, lambda: self._kill(connections))
            yield self._tables(connections[0], staged)
            for table in tables:
                if table.name in leaving:
                    self._copy_indexes(connections[0], table, staged[table.name])
            if PUBLICATIONS.name in staged:
                staged |= self._stage_views([table for table in tables if table.name in viewed()], leaving)
            moves = [f"{self.name(name)} TO {next(self._work_names)}" for name in leaving]
            moves += [f"{work} TO {self.name(name)}" for name, work in staged.items()]
            self._patiently(self._main, f"RENAME TABLE {', '.join(moves)}")

    @contextmanager
    def transaction(self) -> Iterator[Tables]:
        self._main.run(f"SET lock_wait_timeout = {int(target.PATIENCE)}")
        self._main.begin()
        try:
            yield self.stored
        except Exception:
            with suppress(pymysql.Error):
                self._main.rollback()
            raise
        except BaseException:
            self._main.abandon()  # the server rolls back, and nobody has to wait for it
            raise
        self._main.commit()
        self._main.run(f"SET {_SETTINGS}")

    @contextmanager
    def explained(self) -> Iterator[None]:
        with writing(f"the work folder in {temporary_folder()} ($TMPDIR names another)"), explained(self._address):
            yield

    def _tables(self, connection: Connection, staged: dict[str, str] | None = None) -> MySQLTables:
        return MySQLTables(connection, staged.__getitem__ if staged else self.name, self._local_infile)

    def _use(self, connection: Connection) -> None:
        connection.select_db(self._address.database)
        connection.run("SET max_statement_time = 0" if connection.is_mariadb else "SET max_execution_time = 0")

    def _lock(self) -> None:
        """The lock ends with the connection, so a killed load leaves none."""
        if self._main.run("SELECT GET_LOCK(%s, 0)", self._mark) != [("1",)]:
            self.say(f"Waiting for another load into {self}.")
            if self._main.run("SELECT GET_LOCK(%s, %s)", self._mark, target.PATIENCE) != [("1",)]:
                raise BibmillError(f"Another load is writing to {self}. Try again when it has ended.")

    def _make_scratch(self, cleanup: ExitStack) -> None:
        parent = temporary_folder()
        stem = f"bibmill-{_digest(self._main.host, self._main.port, self._main.unix_socket, self._mark)}-"
        for leftover in parent.glob(f"{stem}*"):
            shutil.rmtree(leftover, ignore_errors=True)
        self.scratch = Path(tempfile.mkdtemp(prefix=stem, dir=parent))
        cleanup.callback(shutil.rmtree, self.scratch, ignore_errors=True)

    def _probe(self) -> None:
        """Do in small what a load does, to meet a missing privilege before the parsing and not after it."""
        staged = {_PROBE.name: next(self._work_names)}
        tables = self._tables(self._main, staged)
        self._main.run(f"DROP TABLE IF EXISTS {staged[_PROBE.name]}")  # first, lest it make what it cannot remove
        tables.build(_PROBE, [])
        if not tables.takes_local_infile(_PROBE):
            self._local_infile = False
            self.say("The server forbids LOAD DATA LOCAL (local_infile), so rows go in as INSERTs, which is slower.")
        self._main.run(f"DELETE FROM {staged[_PROBE.name]} WHERE id IS NULL")
        self._main.run(f"CREATE VIEW {next(self._work_names)} AS SELECT id FROM {staged[_PROBE.name]}")
        self._main.run("CREATE TEMPORARY TABLE bibmill_keys (id INT PRIMARY KEY)")

    def _copy_indexes(self, connection: Connection, table: Table, work: str) -> None:
        """Give a new table the indexes that the user made on the stored one."""
        [(_, sql)] = connection.run(f"SHOW CREATE TABLE {self.name(table.name)}")
        for index, name in _INDEX.findall(sql):
            if name.replace("``", "`") not in table.indexes:
                try:
                    connection.run(f"ALTER TABLE {work} ADD {index}")
                except pymysql.Error as error:
                    if error.args[0] not in (ER.KEY_COLUMN_DOES_NOT_EXITS, ER.BAD_FIELD_ERROR):  # its column has gone
                        raise

    def _stage_views(self, tables: list[Table], stored: Collection[str]) -> dict[str, str]:
        """Make the views under work names, so that the one RENAME brings them too.

        A view can only be made over tables and columns that exist under their real names. So for that moment empty
        tables stand in for new ones, and a stored table gets the columns that it lacks, empty and invisible.
        Their comments mark them as work.
        """
        views = self.views("" if self._main.is_mariadb else _JOINED_IN_MYSQL)
        staged = {view: next(self._work_names) for view in views}
        present = {row[:2] for row in self._main.run(_COLUMNS, [self.prefix + table.name for table in tables])}
        stand_ins = [table for table in tables if table.name not in stored]
        for table in tables:
            if table in stand_ins:
                self._tables(self._main).create(table, comment=self._own)
            elif lacking := [c for c in table.columns if (self.prefix + table.name, c.name) not in present]:
                added = ", ".join(f"ADD {definition(column)} INVISIBLE COMMENT '{self._own}'" for column in lacking)
                self._patiently(self._main, f"ALTER TABLE {self.name(table.name)} {added}")
        for view, work in staged.items():
            # Left to itself, MySQL would work out all of `documents` to show three rows of it.
            self._main.run(f"CREATE ALGORITHM = MERGE SQL SECURITY INVOKER VIEW {work} AS {views[view]}")
        if stand_ins:
            self._patiently(self._main, f"DROP TABLE {', '.join(self.name(table.name) for table in stand_ins)}")
        return staged

    @contextmanager
    def _working(self) -> Iterator[Callable[[], Connection]]:
        """Lends a way to further connections. At the end closes them and drops this load's work tables."""
        connections: list[Connection] = []

        def connect() -> Connection:
            connections.append(log_in(self._address, _SETTINGS))
            self._use(connections[-1])
            return connections[-1]

        def disconnect() -> None:
            while connections:
                connections.pop().abandon()

        try:
            yield connect
            disconnect()
            with suppress(pymysql.Error, BibmillError):  # what stays, the next load drops
                self._drop_work(self._main, self._own)
        except BaseException:
            disconnect()
            with suppress(pymysql.Error, BibmillError):  # the main connection may be in mid-statement
                fresh = connect()
                self._drop_work(fresh, self._own)
                self._drop_work(fresh, self._own)  # a swap that was under way has by now set the old tables aside
            raise
        finally:
            disconnect()

    def _drop_work(self, connection: Connection, mark: str) -> None:
        tables = connection.run(
            "SELECT table_name, table_type FROM information_schema.tables "
            "WHERE table_schema = DATABASE() AND %s IN (LEFT(table_name, %s), LEFT(table_comment, %s))",
            *(mark, len(mark), len(mark)),
        )
        for kind in ("VIEW", "TABLE"):
            if names := [self.quote(name) for name, its_kind in tables if its_kind.endswith(kind)]:
                self._patiently(connection, f"DROP {kind} IF EXISTS {', '.join(names)}")

    def _patiently(self, connection: Connection, sql: str) -> None:
        start = time.monotonic()
        for attempt in itertools.count():
            try:
                connection.run(sql)
                return
            except pymysql.OperationalError as error:
                if error.args[0] not in (ER.LOCK_WAIT_TIMEOUT, ER.LOCK_DEADLOCK):
                    raise
            # Giving up costs a whole load, so this waits longer than for a lock.
            if time.monotonic() - start > 10 * target.PATIENCE:
                raise BibmillError(f"Another connection keeps using the tables of {self}. End it and try again.")
            if not attempt:
                self.say(f"Waiting for a query or an open transaction to let go of the tables of {self}.")
            time.sleep(0.5)

    def _kill(self, connections: list[Connection]) -> None:
        for connection in connections:
            with suppress(pymysql.Error):
                self._main.run(f"KILL {connection.thread_id()}")

    def _check_names(self, names: Collection[str]) -> None:
        for name in names:
            if len(self.prefix + name) > _MAX_NAME:
                raise UsageError(
                    f"{self.prefix}{name} is longer than MySQL's {_MAX_NAME} characters. Shorten --prefix."
                )

    def _check_references(self, leaving: Collection[str]) -> None:
        """A foreign key would follow the old table to its work name, and keep it from being dropped."""
        for table, referenced in self._main.run(
            "SELECT table_name, referenced_table_name FROM information_schema.referential_constraints "
            "WHERE constraint_schema = DATABASE()"
        ):
            if referenced in [self.prefix + name for name in leaving]:
                raise BibmillError(
                    f"{table} has a foreign key to {referenced}, which this load replaces. Drop the key."
                )


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
