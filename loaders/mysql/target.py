"""MySQL and MariaDB as a target. New tables are built under work names and swapped in by one RENAME TABLE."""

import re
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager

import pymysql
from pymysql.constants import ER

from loaders import target
from loaders.mysql.connection import Connection, explained, log_in
from loaders.mysql.dialect import DIALECT
from loaders.mysql.tables import MySQLTables, definition, index_names
from loaders.servers.target import WORK, ServerTarget
from loaders.target import Tables, viewed
from mr.errors import UsageError
from mr.model.tables import PUBLICATIONS, Column, Kind, Table

_MAX_NAME = 64
_SETTINGS = (
    "sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', lock_wait_timeout = 1, sql_safe_updates = 0, "
    "unique_checks = 1, sql_select_limit = 18446744073709551615"
)
_PROBE = Table("probe", "", (Column("id", Kind.ID),))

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


class MySQLTarget(ServerTarget[Connection]):
    dialect = DIALECT
    driver_error = pymysql.Error
    _local_infile = True

    def columns(self, names: Collection[str]) -> list[tuple[str, str]]:
        return [
            (table, column)
            for table, column, comment, extra in self._main.run(_COLUMNS, list(names))
            if table in names and not ("INVISIBLE" in extra and (column.startswith("_") or comment.startswith(WORK)))
        ]

    def attachments(self, names: Collection[str]) -> list[str]:
        return [words for table, words in self._main.run(_ATTACHMENTS) if table in names]

    @contextmanager
    def transaction(self) -> Iterator[Tables]:
        self._main.run(f"SET lock_wait_timeout = {int(target.LOCK_TIMEOUT)}")
        with super().transaction() as tables:
            yield tables
        self._main.run(f"SET {_SETTINGS}")

    def _connect(self, creating: bool = False) -> Connection:
        connection = log_in(self._address, _SETTINGS)
        try:
            connection.select_db(self._address.database)
        except pymysql.OperationalError as error:
            if not creating or error.args[0] != ER.BAD_DB_ERROR:
                raise
            name = self.quote(self._address.database)
            connection.run(f"CREATE DATABASE IF NOT EXISTS {name} COLLATE {connection.exact}")
            connection.select_db(self._address.database)
        connection.run("SET max_statement_time = 0" if connection.is_mariadb else "SET max_execution_time = 0")
        return connection

    def _location_id(self) -> tuple[object, object]:
        return (self._main.host, self._main.port, self._main.unix_socket), self._address.database.casefold()

    def _try_lock(self, seconds: float) -> bool:
        return self._main.run("SELECT GET_LOCK(%s, %s)", self._mark, seconds) == [("1",)]

    def _tables(self, connection: Connection, staged: dict[str, str] | None = None) -> MySQLTables:
        return MySQLTables(connection, staged.__getitem__ if staged else self.name, self._local_infile)

    def _swap(
        self, connection: Connection, tables: Collection[Table], staged: dict[str, str], leaving: list[str]
    ) -> None:
        for table in tables:
            if table.name in leaving:
                self._copy_indexes(connection, table, staged[table.name])
        if PUBLICATIONS.name in staged:
            staged = staged | self._stage_views([table for table in tables if table.name in viewed()], leaving)
        moves = [f"{self.name(name)} TO {next(self._work_names)}" for name in leaving]
        moves += [f"{work} TO {self.name(name)}" for name, work in staged.items()]
        if moves:
            self._retry_while_blocked(self._main.run, f"RENAME TABLE {', '.join(moves)}")

    def _probe(self) -> None:
        with self._working():
            self._try_each_statement()

    def _try_each_statement(self) -> None:
        staged = {_PROBE.name: next(self._work_names)}
        tables = self._tables(self._main, staged)
        self._main.run(
            f"DROP TABLE IF EXISTS {staged[_PROBE.name]}"
        )  # first, so that it makes nothing that it cannot remove
        tables.create(_PROBE)
        self._main.run(f"ALTER TABLE {staged[_PROBE.name]} COMMENT ''")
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
            if name.replace("``", "`") not in index_names(table):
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
                self._retry_while_blocked(self._main.run, f"ALTER TABLE {self.name(table.name)} {added}")
        for view, work in staged.items():
            # Left to itself, MySQL would work out all of `documents` to show three rows of it.
            self._main.run(f"CREATE ALGORITHM = MERGE SQL SECURITY INVOKER VIEW {work} AS {views[view]}")
        if stand_ins:
            self._retry_while_blocked(
                self._main.run, f"DROP TABLE {', '.join(self.name(table.name) for table in stand_ins)}"
            )
        return staged

    def _drop_work(self, connection: Connection, mark: str) -> None:
        tables = connection.run(
            "SELECT table_name, table_type FROM information_schema.tables "
            "WHERE table_schema = DATABASE() AND %s IN (LEFT(table_name, %s), LEFT(table_comment, %s))",
            *(mark, len(mark), len(mark)),
        )
        for kind in ("VIEW", "TABLE"):
            if names := [self.quote(name) for name, its_kind in tables if its_kind.endswith(kind)]:
                self._retry_while_blocked(connection.run, f"DROP {kind} IF EXISTS {', '.join(names)}")

    def _is_blocked(self, error: Exception) -> bool:
        return error.args[0] in (ER.LOCK_WAIT_TIMEOUT, ER.LOCK_DEADLOCK)

    def _interrupt(self, connection: Connection) -> None:
        self._main.run(f"KILL {connection.thread_id()}")

    def _explained(self) -> AbstractContextManager[None]:
        return explained(self._address)

    def _check_names(self, names: Collection[str]) -> None:
        for name in names:
            if len(self.prefix + name) > _MAX_NAME:
                raise UsageError(
                    f"{self.prefix}{name} is longer than MySQL's {_MAX_NAME} characters. Shorten --prefix."
                )
