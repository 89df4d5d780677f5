"""Connecting to MySQL or MariaDB, and reading from it."""

import re
import socket
import ssl
import struct
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

import pyarrow as pa
import pymysql
from pymysql.constants import COMMAND, CR, ER
from pymysql.protocol import MysqlPacket

from loaders.address import Address
from loaders.mysql import login
from loaders.mysql.dialect import DIALECT
from loaders.mysql.results import batches_of, schema_of
from loaders.servers import connection as server
from loaders.servers.connection import KEEPALIVE, ServerDatabase, check_spelling, with_password
from loaders.target import NoDatabase, NotWritable
from mr.errors import BibmillError

_DENIED = (ER.ACCESS_DENIED_ERROR, 1698)
_GONE = (CR.CR_SERVER_GONE_ERROR, CR.CR_SERVER_LOST, ER.SERVER_SHUTDOWN, 0, 1927, 4031)
_OTHER_NAME = (62, 64)  # OpenSSL's codes for a certificate of another host name and of another IP address
_PACKET = 1 << 18
_PROBES = dict(zip(("TCP_KEEPIDLE", "TCP_KEEPINTVL", "TCP_KEEPCNT"), KEEPALIVE, strict=True))
_PROBES["TCP_KEEPALIVE"] = _PROBES["TCP_KEEPIDLE"]  # its name on macOS
_READ_ONLY = (ER.OPTION_PREVENTS_STATEMENT, 1792, 1836)
_NO_ROOM = re.compile(r"\((?:errno|Errcode): (?:28|135|136)\b")  # ENOSPC, and a full record or index file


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
        self._sock.settimeout(server.LOGIN_SECONDS)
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
        self.query(sql, unbuffered=True)
        result = self._result
        result._read_row_from_packet = MysqlPacket.get_all_data  # taking a row apart in Python takes most of the time
        schema = schema_of(getattr(result, "fields", ()))

        def batches() -> Iterator[pa.RecordBatch]:
            try:
                yield from batches_of(iter(result._read_rowdata_packet_unbuffered, None), schema)
            except BaseException:
                self.abandon()  # or PyMySQL would read all the rest as it goes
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

    def literal(self, value: Any) -> str:
        return self.escape(value)

    def tells_case_apart(self) -> bool:
        return self.run("SELECT @@lower_case_table_names") == [("0",)]

    def abandon(self) -> None:
        """Close, without reading the rest of a result first."""
        if self._result:
            self._result.unbuffered_active = self._result.has_next = False
        with suppress(pymysql.Error):
            self.close()


def log_in(address: Address, settings: str) -> Connection:
    """Connect, to no database yet, and set some session variables."""

    def wants_password(error: Exception) -> bool:
        is_denied = isinstance(error, pymysql.OperationalError) and error.args[0] in _DENIED
        return is_denied and not login.arguments(address, None)["password"]

    connection = with_password(address, lambda typed: Connection(**login.arguments(address, typed)), wants_password)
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
            raise NoDatabase(address) from error
        elif code in _GONE:
            message = f"The connection to {address} was lost. Try again when the server is back."
        elif code in (ER.DBACCESS_DENIED_ERROR, ER.TABLEACCESS_DENIED_ERROR, ER.COLUMNACCESS_DENIED_ERROR):
            raise NotWritable(f"{address}: {text}. Ask for the privilege, or use another user.") from error
        elif code in (ER.RECORD_FILE_FULL, ER.DISK_FULL) or _NO_ROOM.search(text):
            message = f"The disk or tablespace of {address} is full: {text}. Make room there and try again."
        elif code in _READ_ONLY:
            raise NotWritable(f"{address}: {text}. Only a load can write, and only to a primary server.") from error
        else:
            message = f"{address}: {text} (error {code})"
        raise BibmillError(message) from error


class MySQLDatabase(ServerDatabase[Connection]):
    dialect = DIALECT
    quoted_or_mark = re.compile(
        r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|/\*.*?\*/|(?:--\s|#)[^\n]*|(?P<mark>\?)""", re.S
    )

    def _connect(self) -> Connection:
        connection = log_in(self._address, "group_concat_max_len = 1073741824")
        try:
            connection.select_db(self._address.database)
            check_spelling(connection, self.prefix)
            connection.run("SET SESSION TRANSACTION READ ONLY")
        except BaseException:
            connection.abandon()
            raise
        return connection

    def _explained(self) -> AbstractContextManager[None]:
        return explained(self._address)
