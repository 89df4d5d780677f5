"""A connection to a database server, and reading through several."""

import getpass
import re
import sys
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import pyarrow as pa

from loaders.address import Address
from loaders.metadata import CATALOGUE
from loaders.target import Database
from mr.errors import BibmillError, UsageError

BATCH = 20_000  # rows of a result that are converted at a time
LOGIN_SECONDS = 20.0  # which allow for a server that first looks up the client's name
# A host that vanishes closes no connection. TCP probes after this many idle seconds, at this interval and this often
# notice it in two minutes, where systems take two hours, and keep a firewall from dropping an idle connection.
KEEPALIVE = (60, 10, 6)

_typed_passwords: dict[Address, str] = {}  # so that a command which connects again does not ask again


class ServerConnection(Protocol):
    def run(self, sql: str, *parameters: Any) -> list[tuple]:
        """Run a statement, in which each `%s` stands for a parameter."""

    def stream(self, sql: str) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]: ...

    def literal(self, value: Any) -> str: ...

    def existing(self) -> list[str]:
        """The names of all tables and views."""

    def tells_case_apart(self) -> bool:
        """Whether two tables' names may differ only in case."""

    def abandon(self) -> None:
        """Close, whatever is under way."""


C = TypeVar("C", bound=ServerConnection)


def with_password(address: Address, connect: Callable[[str | None], C], wants_one: Callable[[Exception], bool]) -> C:
    """Connect, and if that fails because a password is needed, ask for it at the terminal."""
    try:
        return connect(_typed_passwords.get(address))
    except Exception as error:
        if not (wants_one(error) and sys.stdin and sys.stdin.isatty()):
            raise
    password = getpass.getpass(f"Password for {address}: ")
    connection = connect(password)
    _typed_passwords[address] = password
    return connection


def check_spelling(connection: ServerConnection, prefix: str) -> None:
    """bibmill compares table names in any case, as DuckDB does. Most servers tell them apart."""
    wanted, names = prefix + CATALOGUE.name, connection.existing() if prefix else []
    other = next((name for name in names if name.casefold() == wanted.casefold()), None)
    if other and wanted not in names and connection.tells_case_apart():
        stored = other.removesuffix(CATALOGUE.name)
        raise BibmillError(
            f"The database has the prefix {stored}, which differs from {prefix} only in case. "
            f"Write --prefix {stored}, or choose another."
        )


class Pool(Generic[C]):
    """Connections for any thread. A stream needs one to itself until it ends."""

    def __init__(self, connect: Callable[[], C]) -> None:
        self._connect = connect
        self._idle: list[C] = []

    @contextmanager
    def borrow(self) -> Iterator[C]:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._connect()
        try:
            yield connection
        except BaseException:
            connection.abandon()
            raise
        self._idle.append(connection)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().abandon()


class ServerDatabase(Database, Generic[C]):
    quoted_or_mark: ClassVar[re.Pattern[str]]  # matches strings, quoted names and comments, and `?` as its group `mark`

    def __init__(self, address: Address, prefix: str) -> None:
        super().__init__(address, prefix)
        self._address = address
        self._pool: Pool[C] = Pool(self._connect)

    @abstractmethod
    def _connect(self) -> C:
        """A read-only session."""

    @abstractmethod
    def _explained(self) -> AbstractContextManager[None]: ...

    def query(
        self, sql: str, parameters: Sequence[Any] = (), tables: Mapping[str, Any] | None = None
    ) -> pa.RecordBatchReader:
        if tables:
            raise UsageError(
                f"Only DuckDB can join your own tables in a query, and {self} is on a server. "
                "Store them there, or join the result in Python."
            )
        results = self._results(sql, parameters)
        return pa.RecordBatchReader.from_batches(next(results), results)

    def existing(self) -> list[str]:
        with self._explained(), self._pool.borrow() as connection:
            return connection.existing()

    def close(self) -> None:
        self._pool.close()

    def _results(self, sql: str, parameters: Sequence[Any]) -> Iterator[Any]:
        """The schema, then the batches."""
        with self._explained(), self._pool.borrow() as connection:
            schema, batches = connection.stream(self._bound(sql, list(map(connection.literal, parameters))))
            yield schema
            try:
                yield from batches
            except pa.ArrowInvalid as error:
                raise BibmillError(f"{error}. Cast that column to text.") from error

    def _bound(self, sql: str, literals: list[str]) -> str:
        if not literals:
            return sql
        marks = sum(bool(found["mark"]) for found in self.quoted_or_mark.finditer(sql))
        if marks != len(literals):
            raise BibmillError(f"The query has {marks} places for parameters, and {len(literals)} were given.")
        rest = iter(literals)
        return self.quoted_or_mark.sub(lambda found: next(rest) if found["mark"] else found[0], sql)
