"""Connecting to PostgreSQL, and reading from it."""

import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from typing import Any

import psycopg
import pyarrow as pa
from psycopg import errors, postgres
from psycopg.sql import Literal
from psycopg.types.string import TextLoader

from loaders import target
from loaders.address import Address
from loaders.postgres.dialect import DIALECT, NAME_BYTES
from loaders.servers import connection as server
from loaders.servers.connection import BATCH, KEEPALIVE, ServerDatabase, check_spelling, with_password
from loaders.target import NotWritable
from mr.errors import BibmillError, UsageError

_TYPES = {
    "bool": pa.bool_(),
    "int2": pa.int32(),
    "int4": pa.int32(),
    "int8": pa.int64(),
    "float4": pa.float64(),
    "float8": pa.float64(),
    "numeric": pa.float64(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
    "bytea": pa.binary(),
}
_ARROW = {postgres.types[name].oid: kind for name, kind in _TYPES.items()}
_NUMERIC = postgres.types["numeric"].oid
_SETTINGS = {
    "DateStyle": "ISO",
    "extra_float_digits": "3",
    "standard_conforming_strings": "on",
    "jit": "off",  # compiling a query takes longer than running most
    "idle_session_timeout": "0",
}
# Older servers lack some settings.
_SET = """
SELECT set_config(name, value, false) FROM unnest(%s::text[], %s::text[]) wanted (name, value)
WHERE current_setting(name, true) IS NOT NULL
"""
_EXISTING = """
SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE nspname = current_schema() AND relkind IN ('r', 'p', 'f', 'v', 'm')
"""


class NoDatabase(target.NoDatabase):
    def __init__(self, address: Address, name: str, password: str) -> None:
        super().__init__(address)
        self.name = name
        self.server = replace(address, database="postgres", password=password)  # from which to create it


class Connection(psycopg.Connection):
    def run(self, sql: str, *parameters: Any) -> list[tuple]:
        cursor = self.execute(sql, parameters or None)
        return cursor.fetchall() if cursor.description else []

    def stream(self, sql: str) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
        cursor = self.cursor()
        rows = cursor.stream(sql, size=BATCH if psycopg.capabilities.has_stream_chunked() else 1)
        if first := list(itertools.islice(rows, BATCH)):
            result = cursor.pgresult
        else:  # psycopg describes only a stream that has rows
            self.pgconn.prepare(b"", sql.encode())
            result = self.pgconn.describe_prepared(b"")
        assert result
        schema = pa.schema(
            ((result.fname(n) or b"").decode(), _arrow_type(result.ftype(n), (row[n] for row in first)))
            for n in range(result.nfields)
        )

        def batches(chunk: list[tuple]) -> Iterator[pa.RecordBatch]:
            with closing(rows):  # type: ignore[type-var]
                while chunk:
                    columns = enumerate(zip(*chunk, strict=True))
                    yield pa.record_batch([_column(v, result.ftype(n), schema.types[n]) for n, v in columns], schema)
                    chunk = list(itertools.islice(rows, BATCH))

        return schema, batches(first)

    def literal(self, value: Any) -> str:
        return Literal(value).as_string(self)

    def existing(self) -> list[str]:
        return [name for (name,) in self.run(_EXISTING)]

    def tells_case_apart(self) -> bool:
        return True

    def abandon(self) -> None:
        self.close()


def _arrow_type(oid: int, values: Iterator[Any]) -> pa.DataType:
    """A sum of integers is `numeric` as an average is, and only its values tell."""
    if oid == _NUMERIC and {value.as_tuple().exponent for value in values if value is not None} == {0}:
        return pa.int64()
    return _ARROW.get(oid, pa.string())


def _column(values: Sequence[Any], oid: int, kind: pa.DataType) -> pa.Array:
    if oid == _NUMERIC:
        return pa.array([None if value is None else str(value) for value in values], pa.string()).cast(kind)
    return pa.array(values, kind)


def log_in(address: Address, settings: dict[str, str]) -> Connection:
    """Connect as psql would: libpq fills in what the address lacks, from `PG…` variables, ~/.pgpass and the like."""
    options = dict(address.options)
    if schema := options.pop("schema", None):
        if len(schema.encode()) > NAME_BYTES:
            raise UsageError(f"The schema's name is longer than PostgreSQL's {NAME_BYTES} bytes. Choose another.")
        settings = settings | {"search_path": DIALECT.quote(schema)}
    defaults = dict(zip(("keepalives_idle", "keepalives_interval", "keepalives_count"), KEEPALIVE, strict=True))
    if not any(option.keyword == b"connect_timeout" and option.val for option in psycopg.pq.Conninfo.get_defaults()):
        defaults["connect_timeout"] = int(server.LOGIN_SECONDS)
    parts = {"host": address.host, "port": address.port, "user": address.user, "dbname": address.database or None}
    arguments: dict[str, Any] = defaults | parts | options
    arguments |= {"client_encoding": "UTF8", "fallback_application_name": "bibmill"}

    def connect(typed: str | None) -> Connection:
        return Connection.connect(
            **arguments, password=address.password or typed, autocommit=True, prepare_threshold=None
        )

    try:
        connection = with_password(address, connect, lambda error: _attempt(error, "needs_password"))
    except psycopg.OperationalError as error:
        _check_database(address, error)
        raise
    for info in postgres.types:
        for oid in {info.oid, info.array_oid} - _ARROW.keys():
            connection.adapters.register_loader(oid, TextLoader)
    settings = _SETTINGS | settings
    connection.run(_SET, list(settings), list(settings.values()))
    return connection


def _attempt(error: Exception, fact: str) -> Any:
    """What libpq knows of a failed login."""
    return getattr(getattr(error, "pgconn", None), fact, None)


def _check_database(address: Address, error: psycopg.OperationalError) -> None:
    """A refused login has no error code, and its text is in the server's language. So ask the server."""
    name = (_attempt(error, "db") or b"").decode()
    if name in ("", "postgres") or name not in _cause(str(error)):
        return
    missing = NoDatabase(address, name, _attempt(error, "password").decode())
    try:
        with closing(log_in(missing.server, {})) as connection:
            if not connection.run("SELECT 1 FROM pg_database WHERE datname = %s", name):
                raise missing from error
    except psycopg.OperationalError:
        return


@contextmanager
def explained(address: Address) -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        text = " ".join((error.diag.message_primary or str(error).partition("\nMultiple connection")[0]).split())
        if isinstance(error, errors.ConnectionTimeout):
            message = f"Cannot reach {address}: no PostgreSQL answers there. Is that its host and port?"
        elif _attempt(error, "needs_password") or (_attempt(error, "used_password") and "password" in text):
            message = f"{address}: {_cause(text)}. Give the password in ~/.pgpass, in $PGPASSWORD or at the prompt."
        elif text.startswith(("connection failed", "connection is bad", "failed to resolve")):
            message = f"Cannot reach {address}: {_cause(text)}"
        elif isinstance(error, psycopg.OperationalError) and (error.sqlstate or "08").startswith(("08", "57P")):
            message = f"The connection to {address} was lost. Try again when the server is back."
        elif isinstance(error, errors.InsufficientPrivilege):
            raise NotWritable(f"{address}: {text}. Ask for the privilege, or use another user.") from error
        else:
            details = filter(None, (text, error.diag.message_detail, error.diag.message_hint))
            message = f"{address}: {'. '.join(' '.join(part.split()).rstrip('.') for part in details)}."
        raise BibmillError(message) from error


def _cause(text: str) -> str:
    return text.rpartition("failed: ")[2].removeprefix("FATAL: ").removeprefix("fe_sendauth: ")


class PostgresDatabase(ServerDatabase[Connection]):
    dialect = DIALECT
    quoted_or_mark = re.compile(
        r"""\b[Ee]'(?:\\.|''|[^'\\])*'|'[^']*'|"[^"]*"|(\$\w*\$).*?\1|/\*.*?\*/|--[^\n]*|(?P<mark>\?)""", re.S
    )

    def _connect(self) -> Connection:
        connection = log_in(self._address, {"default_transaction_read_only": "on"})
        try:
            check_spelling(connection, self.prefix)
        except BaseException:
            connection.abandon()
            raise
        return connection

    def _explained(self) -> AbstractContextManager[None]:
        return explained(self._address)
