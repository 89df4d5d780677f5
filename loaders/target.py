"""What each kind of database provides: a few primitives to write with, and a connection to read with.

The rules of a load are written once, on these primitives, in `storing`, `catalog` and `merge`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from string import Formatter
from typing import Any, ClassVar, Self, TypeAlias

import pyarrow as pa

from loaders.dialect import Dialect
from loaders.metadata import CATALOGUE, FORMAT, LOADS, PATHS, checked_format, has_metadata
from loaders.views import VIEWS
from mr.errors import BibmillError
from mr.model.derived import DECISIONS, DERIVED, REFERENCES
from mr.model.tables import BIBLIOGRAPHIC, PERSONS, PUBLICATIONS, REJECTS, Column, Table

Rows: TypeAlias = Iterable[pa.RecordBatch]
Step: TypeAlias = Callable[[], object]

LOCK_TIMEOUT = 60.0  # seconds to wait for another load, or for another program's hold on the tables


def only(table: Table, *names: str) -> Table:
    """A table narrowed to some columns, to read just those."""
    return replace(table, columns=tuple(table.columns[table.names.index(name)] for name in names))


def unique_indexes(table: Table) -> tuple[str, ...]:
    """The indexes that a user's foreign key can refer to."""
    return ("id",) if table.name in (PUBLICATIONS.name, PERSONS.name) else ()


class NoDatabase(BibmillError):
    """It does not exist yet, and a load would make it."""

    def __init__(self, place: object) -> None:
        super().__init__(f"There is no database at {place}. Make one with `bibmill load`, or name yours with --db.")


class NotWritable(BibmillError):
    """The user lacks a right, or the database is read-only."""


class Readable(ABC):
    """Some tables. `keys` has values of some of a table's columns, and picks the rows that equal one of its rows;
    NULL equals NULL. The first of those columns should be one that the table indexes."""

    @abstractmethod
    def read(self, table: Table, keys: pa.Table | None = None) -> Iterator[pa.RecordBatch]:
        """Rows in no order."""

    @abstractmethod
    def count(self, table: Table) -> int: ...

    def fetch(self, table: Table, keys: pa.Table | None = None) -> pa.Table:
        """Like `read`, all at once."""
        if keys is not None and not len(keys):
            return table.schema.empty_table()
        return pa.Table.from_batches(self.read(table, keys), table.schema)


class Tables(Readable):
    """Some tables to read and change, on one connection: read rows to their end before the next call."""

    row_number: ClassVar[Column]  # a hidden column that every table has, for `take`

    @abstractmethod
    def delete(self, table: Table, keys: pa.Table) -> None: ...

    @abstractmethod
    def fill(self, table: Table, rows: Rows) -> None:
        """Add rows that have the table's columns."""

    def take(self, table: Table, keys: pa.Table) -> pa.Table:
        """Delete some rows and give them, with one search for both."""
        rows = self.fetch(replace(table, columns=(*table.columns, self.row_number)), keys)
        self.delete(table, rows.select([self.row_number.name]))
        return rows.select(table.names)


class _Named:
    dialect: ClassVar[Dialect]

    def __init__(self, place: object, prefix: str) -> None:
        self._place, self.prefix = place, prefix

    def __str__(self) -> str:
        return str(self._place)

    def name(self, table: str) -> str:
        """A table's name as SQL: with the prefix, and quoted."""
        return self.quote(self.prefix + table)

    @classmethod
    def quote(cls, name: str) -> str:
        return cls.dialect.quote(name)


class Target(_Named, ABC):
    """A database that is locked for a load. Its text is its address without the password."""

    scratch: Path  # a work folder that lasts as long as the lock
    stored: Readable  # the tables as they are, for any thread, though not during a `transaction`
    stores_nul: ClassVar[bool] = True  # whether text may have the character U+0000

    def __init__(self, place: object, prefix: str, say: Callable[[str], None]) -> None:
        super().__init__(place, prefix)
        self.say = say

    @abstractmethod
    def open(self, cleanup: ExitStack) -> None:
        """Connect, take the lock, remove what a killed load left, and prove that writing is possible."""

    @abstractmethod
    def existing(self) -> list[str]:
        """The full names of all tables and views, whoever made them."""

    @abstractmethod
    def rebuild(
        self, tables: dict[Table, Rows], drop: Collection[str], meanwhile: Step | None = None
    ) -> AbstractContextManager[Tables]:
        """Build tables out of sight and give them for changes. Then, in one step, they take the place of those of
        their names and the tables in `drop` go. The views are made anew with `publications`, and go with it.
        The user's indexes, views and grants stay. Until that step, `stored` has the old tables.

        Other threads read the rows, table after table, while this one runs `meanwhile`, for which some may wait."""

    def _wait_for_lock(self, try_lock: Callable[[float], bool]) -> None:
        """`try_lock` waits for up to some seconds, and tells whether it got the lock."""
        if not try_lock(0):
            self.say(f"Waiting for another load into {self}.")
            if not try_lock(LOCK_TIMEOUT):
                raise BibmillError(f"Another load is writing to {self}. Try again when it has ended.")

    @abstractmethod
    def transaction(self) -> AbstractContextManager[Tables]:
        """Give the stored tables for changes, which show all at once or never."""

    @abstractmethod
    def explained(self) -> AbstractContextManager[None]:
        """Turn the database's errors into ones that say cause and remedy."""

    @abstractmethod
    def columns(self, names: Collection[str]) -> list[tuple[str, str]]:
        """The table and name of each column of some tables, but for the target's hidden ones. Tables have their full
        names, here and in `attachments`."""

    @abstractmethod
    def attachments(self, names: Collection[str]) -> list[str]:
        """In words, what hangs on some tables and would not survive a load: triggers, constraints, foreign keys."""

    def additions(self, table_names: Collection[str]) -> list[str]:
        """In words, what users added that a load into some tables would lose or damage."""
        known = (*BIBLIOGRAPHIC, *DERIVED, REFERENCES, DECISIONS, REJECTS, LOADS)
        declared = {table.name: table.names for table in known}
        with self.explained():
            existing = {name.casefold(): name for name in self.existing()}
            if (self.prefix + PATHS.name).casefold() in existing:
                for row in self.stored.fetch(only(PATHS, "table_name", "column_name")).to_pylist():
                    declared[row["table_name"]] = [*declared.get(row["table_name"], ()), row["column_name"]]
            names = {full: name for name in table_names if (full := existing.get((self.prefix + name).casefold()))}
            if not names:
                return []
            return [
                f"the column {column} of {table}"
                for table, column in self.columns(names)
                if column not in map(self.dialect.stored_name, declared.get(names[table], [column]))
            ] + self.attachments(names)

    def views(self, joined: str = "") -> dict[str, str]:
        """Each view's SELECT. `joined` is a way other than the dialect's to join `a.name` by `a.position`."""
        joined = joined or self.dialect.joined("a.name", "a.position")

        def select(view: str) -> str:
            parts = {name: f"({select(name)})" if name in VIEWS else self.name(name) for name in _fields(VIEWS[view])}
            return VIEWS[view].format_map(parts | {"joined": joined})

        return {view: select(view) for view in VIEWS}


def viewed() -> set[str]:
    """The names of the tables that the views read."""
    return {name for sql in VIEWS.values() for name in _fields(sql)} - {"joined", *VIEWS}


def outdated_views(leaving: Collection[str]) -> list[str]:
    """The views that go when some tables are replaced or dropped. A flattened table may have had the name of one."""
    return [view for view in VIEWS if view not in leaving] if PUBLICATIONS.name in leaving else []


def _fields(template: str) -> list[str]:
    return [name for _, name, _, _ in Formatter().parse(template) if name]


class Database(_Named, ABC):
    """A read-only connection. Each query sees the last finished load."""

    file: Path | None = None  # that holds it, unless a server does

    @abstractmethod
    def query(
        self, sql: str, parameters: Sequence[Any] = (), tables: Mapping[str, Any] | None = None
    ) -> pa.RecordBatchReader:
        """Stream a query's rows. Each `?` stands for a parameter, if any are given. In DuckDB the query may also read
        `tables`, which are DataFrames or Arrow tables, by their names."""

    @abstractmethod
    def existing(self) -> list[str]:
        """The full names of all tables and views, whoever made them."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the file or the server. A later query connects again."""

    def format(self) -> int:
        """The format version of the tables; the current one if there are none. Raises for a newer one."""
        if not has_metadata(self.existing(), self.prefix):
            return FORMAT
        version = self.query(f"SELECT MAX(format_version) FROM {self.name(LOADS.name)}").read_all()
        return checked_format(version[0][0].as_py(), self)

    def tables(self) -> list[str]:
        """The tables that bibmill made, without the prefix, the views and its own `bibmill_…` tables."""
        existing = {name.casefold() for name in self.existing()}
        if not has_metadata(existing, self.prefix):
            return []
        names = self.query(f"SELECT name FROM {self.name(CATALOGUE.name)}").read_all()[0].to_pylist()
        return [
            name
            for name in dict.fromkeys(names)
            if not name.startswith("bibmill_") and (self.prefix + name).casefold() in existing
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def concurrently(
    build: Callable[[Table, Rows], None],
    tables: dict[Table, Rows],
    threads: int,
    meanwhile: Step | None,
    interrupt: Step = lambda: None,
) -> None:
    """Build several tables at a time. The first error, or Ctrl-C, stops them all and is raised.
    Their rows just end in an error; `interrupt` is for work that reads no rows."""
    errors: list[BaseException] = []  # all but the first come of stopping

    def stoppable(rows: Rows) -> Rows:
        for batch in rows:
            if errors:
                raise InterruptedError
            yield batch

    def job(table: Table) -> None:
        try:
            if not errors:
                build(table, stoppable(tables[table]))
        except BaseException as error:
            errors.append(error)

    with ThreadPoolExecutor(threads) as pool:
        jobs = []
        try:
            for table in tables:
                jobs.append(pool.submit(job, table))
            if meanwhile:
                meanwhile()
            while not errors and wait(jobs, 0.1).not_done:
                pass
        except BaseException as error:
            errors.insert(0, error)
        while not all(job.done() for job in jobs):
            interrupt()
            wait(jobs, 0.1)
    if errors:
        raise errors[0]
