"""Connecting to MySQL or MariaDB, and reading from it."""

import getpass
import re
import socket
import ssl
import struct
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa
import pymysql
from pymysql.constants import COMMAND, CR, ER, FLAG
from pymysql.constants import FIELD_TYPE as FIELD
from pymysql.cursors import SSCursor

from loaders.address import Address
from loaders.catalog.tables import CATALOGUE
from loaders.mysql import login
from loaders.mysql.dialect import DIALECT
from loaders.target import Database
from mr.errors import BibmillError

_DENIED = (ER.ACCESS_DENIED_ERROR, 1698)
_GONE = (CR.CR_SERVER_GONE_ERROR, CR.CR_SERVER_LOST, ER.SERVER_SHUTDOWN, 0, 1927, 4031)
_OTHER_NAME = (62, 64)  # OpenSSL's codes for a certificate of another host name and of another IP address
_PACKET = 1 << 18
GREETING = 20.0  # seconds, which allow for a server that first looks up the client's name
# A host that vanishes closes no connection. These probes notice it in two minutes, where systems take two hours, and
# keep a firewall from dropping the connection while the load parses. macOS calls the first TCP_KEEPALIVE.
_PROBES = {"TCP_KEEPIDLE": 60, "TCP_KEEPALIVE": 60, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 6}
_ARROW = {
    **dict.fromkeys((FIELD.TINY, FIELD.SHORT, FIELD.INT24, FIELD.LONG, FIELD.YEAR), pa.int32()),
    **dict.fromkeys((FIELD.FLOAT, FIELD.DOUBLE, FIELD.NEWDECIMAL), pa.float64()),
    **dict.fromkeys((FIELD.DATETIME, FIELD.TIMESTAMP), pa.timestamp("us")),
    FIELD.LONGLONG: pa.int64(),
    FIELD.DATE: pa.date32(),
}
_QUOTED_OR_MARK = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|/\*.*?\*/|(?:--\s|#)[^\n]*|(\?)""", re.S)
_typed_passwords: dict[Address, str] = {}  # so that a command which connects again does not ask again


class Connection(pymysql.Connection):
    """A connection whose results are text, which Arrow converts by the column, and that never opens a file."""

    _result: Any
    _sock: Any

    @property
    def is_mariadb(self) -> bool:
        return "MariaDB" in self.get_server_info()

    @property
    def exact(self) -> str:
        """The collation in which case, accents and trailing spaces count."""
        return "utf8mb4_nopad_bin" if self.is_mariadb else "utf8mb4_0900_bin"

    def _create_ssl_ctx(self, options: Any) -> ssl.SSLContext:
        """Unasked, PyMySQL encrypts without checking certificates, yet takes 30 ms to read the system's."""
        return options or login.unchecked_tls()

    def _get_server_information(self) -> None:
        """PyMySQL would wait for ever at the port of a server that lets its client speak first, as web servers do."""
        self._sock.settimeout(GREETING)
        try:
            super()._get_server_information()  # type: ignore[misc]
        except (pymysql.Error, struct.error, ValueError, IndexError) as error:
            if isinstance(error, pymysql.Error) and error.args[0] in range(1000, 2000):  # the server's own refusal
                raise
            raise pymysql.OperationalError(CR.CR_CONN_HOST_ERROR, "no MySQL or MariaDB answers there") from error
        self._sock.settimeout(None)
        for name, value in _PROBES.items():
            with suppress(AttributeError, OSError):  # not on this system, or not over TCP
                self._sock.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)

    def run(self, sql: str, *parameters: Any) -> list[tuple]:
        with self.cursor() as cursor:
            cursor.execute(sql, parameters or None)
            return list(cursor.fetchall())

    def stream(self, sql: str) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
        cursor = self.cursor(SSCursor)
        cursor.execute(sql)
        schema = pa.schema([(field.name, _arrow_type(field)) for field in getattr(self._result, "fields", ())])

        def batches() -> Iterator[pa.RecordBatch]:
            try:
                while rows := cursor.fetchmany(20_000):
                    columns = zip(zip(*rows, strict=True), schema.types, strict=True)
                    yield pa.record_batch([_column(values, kind) for values, kind in columns], schema)
            except BaseException:
                self.abandon()  # or the cursor would read all the rest as it goes
                raise

        return schema, batches()

    def load_data(self, sql: str, content: Iterable[bytes]) -> tuple[int, int]:
        """Run LOAD DATA LOCAL on bytes; gives the numbers of rows and of warnings. PyMySQL's own way wants a file,
        and sends any that the server names, so it stays off."""
        wire: Any = self
        wire._execute_command(COMMAND.COM_QUERY, sql)
        wire._read_packet()
        try:
            for piece in content:
                for start in range(0, len(piece), _PACKET):
                    self.write_packet(piece[start : start + _PACKET])
        except BaseException:
            wire._force_close()  # an orderly end would make the server keep what it has so far
            raise
        self.write_packet(b"")
        reply = wire._read_ok_packet()
        return reply.affected_rows, reply.warning_count

    def existing(self) -> list[str]:
        return [name for (name,) in self.run("SHOW TABLES")]

    def check_spelling(self, prefix: str) -> None:
        """bibmill compares table names in any case, as DuckDB does. A server on Linux tells them apart."""
        wanted, names = prefix + CATALOGUE.name, self.existing() if prefix else []
        other = next((name for name in names if name.casefold() == wanted.casefold()), None)
        if other and wanted not in names and self.run("SELECT @@lower_case_table_names") == [("0",)]:
            stored = other.removesuffix(CATALOGUE.name)
            raise BibmillError(
                f"The database has the prefix {stored}, which differs from {prefix} only in case. "
                f"Write --prefix {stored}, or choose another."
            )

    def abandon(self) -> None:
        """Close, without reading the rest of a result first."""
        if self._result:
            self._result.unbuffered_active = self._result.has_next = False
        with suppress(pymysql.Error):
            self.close()


def _arrow_type(field: Any) -> pa.DataType:
    if field.type_code == FIELD.TINY and field.length == 1:
        return pa.bool_()
    is_unsigned = field.type_code == FIELD.LONG and field.flags & FLAG.UNSIGNED
    if is_unsigned or (field.type_code == FIELD.NEWDECIMAL and not field.scale):
        return pa.int64()
    binary = field.charsetnr == 63 and field.type_code not in (FIELD.TIME, FIELD.JSON, FIELD.NULL)
    return _ARROW.get(field.type_code, pa.binary() if binary else pa.string())


def _column(values: tuple, kind: pa.DataType) -> pa.Array:
    return pa.array(values, kind) if kind == pa.binary() else pa.array(values, pa.string()).cast(kind)


def log_in(address: Address, settings: str) -> Connection:
    """Connect, to no database yet, and set some session variables."""
    arguments = login.arguments(address, _typed_passwords.get(address))
    try:
        connection = Connection(**arguments)
    except pymysql.OperationalError as error:
        if error.args[0] not in _DENIED or arguments["password"] or not (sys.stdin and sys.stdin.isatty()):
            raise
        password = getpass.getpass(f"Password for {address}: ")
        arguments["password"] = password.encode()
        connection = Connection(**arguments)
        _typed_passwords[address] = password
    connection.decoders = {}
    # A load waits for its parser and a stream for its reader, longer than hosted servers allow by default.
    waits = "wait_timeout = 604800, net_read_timeout = 86400, net_write_timeout = 86400"
    connection.run(f"SET collation_connection = {connection.exact}, {waits}, {settings}")
    return connection


@contextmanager
def explained(address: Address) -> Iterator[None]:
    try:
        yield
    except pymysql.Error as error:
        code, text = error.args if len(error.args) == 2 else (0, str(error))
        original = getattr(error, "original_exception", None)
        if isinstance(original, ssl.SSLCertVerificationError):
            remedy = "Name the certificate of its issuer in ssl_ca"
            if original.verify_code in _OTHER_NAME:
                remedy = "Give the host name that it is for, or add ssl_mode=VERIFY_CA to check only its issuer"
            message = f"The certificate of {address} is not trusted: {original.verify_message.rstrip('.')}. {remedy}."
        elif isinstance(original, ssl.SSLError):
            message = f"TLS to {address} failed: {original.reason}. Check ssl_cert, and the server's TLS settings."
        elif code == CR.CR_SSL_CONNECTION_ERROR:
            message = f"{address} offers no TLS. Turn it on there, or leave out the ssl options here and in ~/.my.cnf."
        elif code == CR.CR_CONN_HOST_ERROR:
            cause = getattr(original, "strerror", None) or text
            message = f"Cannot reach {address}: {cause}. Is the server running, and is that its socket or port?"
        elif code in _DENIED:
            remedy = "Give the password in ~/.my.cnf, in $MYSQL_PWD or at the prompt"
            message = f"{address}: {text}. {remedy}, and ssl_cert if the account needs a certificate."
        elif code == ER.BAD_DB_ERROR:
            message = f"There is no database at {address}. Make one with `bibmill load`, or name yours with --db."
        elif code in _GONE:
            message = f"The connection to {address} was lost. Try again when the server is back."
        elif code in (ER.DBACCESS_DENIED_ERROR, ER.TABLEACCESS_DENIED_ERROR, ER.COLUMNACCESS_DENIED_ERROR):
            message = f"{address}: {text}. Ask for the privilege, or use another user."
        else:
            message = f"{address}: {text} (error {code})"
        raise BibmillError(message) from error


class MySQLDatabase(Database):
    dialect = DIALECT

    def __init__(self, address: Address, prefix: str) -> None:
        super().__init__(address, prefix)
        self._address = address
        self._idle: list[Connection] = []  # a stream has a connection to itself until it ends

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> pa.RecordBatchReader:
        results = self._results(sql, parameters)
        return pa.RecordBatchReader.from_batches(next(results), results)

    def existing(self) -> list[str]:
        return self.query("SHOW TABLES").read_all()[0].to_pylist()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().abandon()

    def _results(self, sql: str, parameters: Sequence[Any]) -> Iterator[Any]:
        """The schema, then the batches."""
        with explained(self._address):
            connection = self._idle.pop() if self._idle else self._connect()
            try:
                schema, batches = connection.stream(_bound(sql, [connection.escape(value) for value in parameters]))
                yield schema
                yield from batches
            except BaseException as error:
                connection.abandon()
                if isinstance(error, pa.ArrowInvalid):
                    raise BibmillError(f"{error}. Cast that column to CHAR.") from error
                raise
            self._idle.append(connection)

    def _connect(self) -> Connection:
        connection = log_in(self._address, "group_concat_max_len = 1073741824")
        try:
            connection.select_db(self._address.database)
            connection.check_spelling(self.prefix)
            connection.run("SET SESSION TRANSACTION READ ONLY")
        except BaseException:
            connection.abandon()
            raise
        return connection


def _bound(sql: str, literals: list[str]) -> str:
    if not literals:
        return sql
    marks = sum(bool(found[1]) for found in _QUOTED_OR_MARK.finditer(sql))
    if marks != len(literals):
        raise BibmillError(f"The query has {marks} places for parameters, and {len(literals)} were given.")
    rest = iter(literals)
    return _QUOTED_OR_MARK.sub(lambda found: next(rest) if found[1] else found[0], sql)
