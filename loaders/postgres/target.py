"""PostgreSQL as a target. New tables are built under work names, and one transaction swaps them in."""

from collections.abc import Collection
from contextlib import AbstractContextManager, closing, suppress

import psycopg
from psycopg import errors

from loaders.metadata import CATALOGUE
from loaders.postgres import dependents
from loaders.postgres.connection import Connection, NoDatabase, explained, log_in
from loaders.postgres.dialect import DIALECT, NAME_BYTES
from loaders.postgres.tables import PostgresTables
from loaders.servers.target import WORK, ServerTarget
from loaders.target import NotWritable, outdated_views
from loaders.views import VIEWS
from mr.errors import BibmillError, UsageError
from mr.model.tables import PUBLICATIONS, Table

# A load's statements are long, and it waits for its parser, longer than hosted servers allow by default.
_SETTINGS = dict.fromkeys(
    ("statement_timeout", "lock_timeout", "idle_in_transaction_session_timeout", "transaction_timeout"), "0"
)
# Less than the second after which the server would end a reader that it finds deadlocked with the swap.
_SHORT_TIMEOUT = "SET LOCAL lock_timeout = 700"
_COLUMNS = """
SELECT relname, attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
WHERE c.oid = ANY(%s::regclass[]) AND attnum > 0 AND NOT attisdropped ORDER BY relname, attnum
"""
_STRANGE_OWNER = """
SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = to_regclass(%s) AND NOT pg_has_role(relowner, 'USAGE')
"""
_STALE = """
SELECT oid::regclass FROM pg_class WHERE oid = ANY(%s::regclass[]) AND relpages < pg_relation_size(oid) / 16384
"""


class PostgresTarget(ServerTarget[Connection]):
    dialect = DIALECT
    driver_error = psycopg.Error
    stores_nul = False

    def columns(self, names: Collection[str]) -> list[tuple[str, str]]:
        return self._main.run(_COLUMNS, list(map(self._qualified, names)))

    def attachments(self, names: Collection[str]) -> list[str]:
        own = [name.removeprefix(self.prefix) for name in names]
        views = {self.prefix + view for view in outdated_views(own)} & {*self.existing()}
        return dependents.attachments(self._main, list(map(self._qualified, {*names, *views})))

    def name(self, table: str) -> str:
        return self._qualified(self.prefix + table)

    def _qualified(self, name: str) -> str:
        """Without its schema, a name could stand for one of PostgreSQL's own tables."""
        return f"{self.quote(self._schema)}.{self.quote(name)}"

    def _connect(self, creating: bool = False) -> Connection:
        try:
            return log_in(self._address, _SETTINGS)
        except NoDatabase as missing:
            if not creating:
                raise
            with closing(log_in(missing.server, _SETTINGS)) as server, _ignoring_race():
                server.run(f"CREATE DATABASE {self.quote(missing.name)} ENCODING 'UTF8' TEMPLATE template0")
            return self._connect()

    def _location_id(self) -> tuple[object, object]:
        info = self._main.info
        if (encoding := info.parameter_status("server_encoding")) != "UTF8":
            raise BibmillError(
                f"{self} has the encoding {encoding}, which does not hold all text. Use a database made with "
                "ENCODING 'UTF8', or name one that does not exist yet."
            )
        [(current,)] = self._main.run("SELECT current_schema()")
        self._schema = current or dict(self._address.options).get("schema") or "public"
        if not current:
            with _ignoring_race():
                self._main.run(f"CREATE SCHEMA {self.quote(self._schema)}")
            if self._main.run("SELECT current_schema()") != [(self._schema,)]:
                raise NotWritable(f"{self} has no schema that this user may use. Ask for one, and add ?schema=NAME.")
        return (info.host, info.port, info.dbname), self._schema

    def _try_lock(self, seconds: float) -> bool:
        key = int(self._mark.removeprefix(WORK), 16)
        try:
            self._main.run(f"SET LOCAL lock_timeout = {int(seconds * 1000) + 1}; SELECT pg_advisory_lock({key})")
        except errors.LockNotAvailable:
            return False
        return True

    def _probe(self) -> None:
        for (owner,) in self._main.run(_STRANGE_OWNER, self.name(CATALOGUE.name)):
            raise NotWritable(
                f"The tables of {self} belong to {owner}. Load as that user, or as a member of that role."
            )
        try:
            self._main.run(f"BEGIN; CREATE TABLE {self._qualified(next(self._work_names))} (); ROLLBACK")
        except errors.ReadOnlySqlTransaction:
            raise NotWritable(f"{self} is read-only for this user. Use the primary server, or another user.") from None

    def _check_names(self, names: Collection[str]) -> None:
        for name in names:
            if len((self.prefix + name).encode()) > NAME_BYTES:
                raise UsageError(
                    f"{self.prefix}{name} is longer than PostgreSQL's {NAME_BYTES} bytes. Shorten --prefix."
                )

    def _tables(self, connection: Connection, staged: dict[str, str] | None = None) -> PostgresTables:
        return PostgresTables(connection, (lambda name: self._qualified(staged[name])) if staged else self.name)

    def _swap(
        self, connection: Connection, tables: Collection[Table], staged: dict[str, str], leaving: list[str]
    ) -> None:
        indexes = {}
        for name in staged.keys() & leaving:
            for index, unique, definition in dependents.indexes_of(connection, self.name(name)):
                work = next(self._work_names)
                with suppress(errors.UndefinedColumn):
                    connection.run(f"CREATE {unique} INDEX {work} ON {self._qualified(staged[name])} {definition}")
                    indexes[work] = index
        for (table,) in connection.run(_STALE, list(map(self._qualified, staged.values()))):  # filled after `build`
            connection.run(f"ANALYZE {table}")
        self._retry_while_blocked(self._exchange, staged, leaving, indexes)

    def _exchange(self, staged: dict[str, str], leaving: list[str], indexes: dict[str, str]) -> None:
        """The swap itself. The old tables stay under work names until the user's views have been tied to the new."""
        main, aside = self._main, {name: next(self._work_names) for name in leaving}
        views = self.views() if PUBLICATIONS.name in staged else {}
        old = list(map(self.name, leaving))
        with main.transaction():
            main.run(_SHORT_TIMEOUT)
            if old:  # the statement's limit holds for all of its locks together
                main.run("SET LOCAL statement_timeout = 700")
                main.run(f"LOCK {', '.join(old)}")
                main.run("SET LOCAL statement_timeout = 0")
            users_views = dependents.views_over(main, old)
            steps = [f"ALTER TABLE {self.name(name)} RENAME TO {work}" for name, work in aside.items()]
            steps += [
                f"ALTER TABLE {self._qualified(work)} RENAME TO {self.quote(self.prefix + name)}"
                for name, work in staged.items()
            ]
            steps += [f"CREATE VIEW {self.name(view)} AS {sql}" for view, sql in views.items()]
            main.run("; ".join(steps))
            for sql in users_views:
                try:
                    main.run(sql)
                except psycopg.ProgrammingError as error:
                    view = sql.removeprefix("CREATE OR REPLACE VIEW ").partition(" AS ")[0].strip()
                    raise BibmillError(
                        f"The view {view} in {self} does not fit the tables after this load: "
                        f"{error.diag.message_primary}. Drop it, and load again."
                    ) from error
            kept = {self._qualified(aside[name]): self.name(name) for name in aside.keys() & (staged | views)}
            steps = dependents.privileges(main, kept)
            for kind in ("VIEW", "TABLE"):
                if names := [self._qualified(aside[name]) for name in leaving if (name in VIEWS) == (kind == "VIEW")]:
                    steps.append(f"DROP {kind} {', '.join(names)}")
            steps += [f"ALTER INDEX {self._qualified(w)} RENAME TO {self.quote(name)}" for w, name in indexes.items()]
            main.run("; ".join(steps))

    def _drop_work(self, connection: Connection, mark: str) -> None:
        if names := [self._qualified(name) for name in connection.existing() if name.startswith(mark)]:
            self._retry_while_blocked(connection.run, f"{_SHORT_TIMEOUT}; DROP TABLE IF EXISTS {', '.join(names)}")

    def _is_blocked(self, error: Exception) -> bool:
        return isinstance(error, errors.LockNotAvailable | errors.QueryCanceled | errors.DeadlockDetected)

    def _interrupt(self, connection: Connection) -> None:
        connection.cancel_safe(timeout=5)

    def _explained(self) -> AbstractContextManager[None]:
        return explained(self._address)


def _ignoring_race() -> AbstractContextManager[None]:
    return suppress(errors.DuplicateDatabase, errors.DuplicateSchema, errors.UniqueViolation)
