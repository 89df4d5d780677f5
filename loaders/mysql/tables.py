"""Making, filling and searching tables in MySQL and MariaDB."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import pyarrow as pa
import pymysql

from loaders.mysql.connection import Connection
from loaders.mysql.dialect import DIALECT
from loaders.servers.target import ServerTables, in_index_order
from loaders.target import Rows, only, unique_indexes
from mr.errors import BibmillError
from mr.model import tsv
from mr.model.tables import MAX_ID_LENGTH, Column, Kind, Table
from mr.model.tuples import rows_of

_TYPES = {
    Kind.ID: f"VARCHAR({MAX_ID_LENGTH})",
    Kind.WORD: "LONGTEXT",
    Kind.TEXT: "LONGTEXT",
    Kind.INTEGER: "INT",
    Kind.BIGINT: "BIGINT",
    Kind.DOUBLE: "DOUBLE",
    Kind.BOOLEAN: "BOOLEAN",
    Kind.DATE: "DATE",
    Kind.TIMESTAMP: "DATETIME(6)",
}
_KINDS = {kind.arrow: kind for kind in Kind} | {pa.string(): Kind.TEXT}
_INDEXED_CHARACTERS = 64
_FORBIDDEN = (1148, 3948, 4166)  # LOAD DATA LOCAL is, on old servers, in MySQL and in MariaDB
_FORMAT = "CHARACTER SET utf8mb4 FIELDS TERMINATED BY x'09' ENCLOSED BY '' ESCAPED BY x'5c' LINES TERMINATED BY x'0a'"
_SMALL = 2_000  # rows
_STATEMENT_BYTES = 64 << 20  # bounds what the server must roll back when a load is stopped

quote = DIALECT.quote


class MySQLTables(ServerTables):
    row_number = Column("_row_number", Kind.BIGINT)

    def __init__(self, connection: Connection, name: Callable[[str], str], local_infile: bool) -> None:
        self._connection, self._name, self._local_infile = connection, name, local_infile

    def build(self, table: Table, rows: Rows) -> None:
        """Indexing a full table takes half the time of filling an indexed one, but a statement more."""
        batches = (batch for batch in rows if batch.num_rows)
        first = list(itertools.islice(batches, 2))
        is_small = len(first) < 2 and sum(map(len, first)) < _SMALL
        indexes = [_index(table, index) for index in table.indexes]
        self.create(table, indexes=indexes if is_small else ())
        self.fill(table, itertools.chain(first, batches))
        if indexes and not is_small:
            self._connection.run(f"ALTER TABLE {self._name(table.name)} ADD {', ADD '.join(indexes)}")

    def create(self, table: Table, comment: str = "", temporary: bool = False, indexes: Sequence[str] = ()) -> None:
        columns = list(map(definition, table.columns))
        # Clusters and hosted servers insist on a primary key. It takes the place of InnoDB's own row number.
        columns.append(f"{self.row_number.name} BIGINT UNSIGNED AUTO_INCREMENT INVISIBLE PRIMARY KEY")
        self._connection.run(
            f"CREATE {'TEMPORARY' * temporary} TABLE {self._name(table.name)} ({', '.join([*columns, *indexes])}) "
            f"ENGINE InnoDB ROW_FORMAT DYNAMIC COLLATE {self._connection.exact} COMMENT '{comment}'"
        )

    def takes_local_infile(self, table: Table) -> bool:
        try:
            self._load(table, iter(()))
        except pymysql.Error as error:
            if error.args[0] not in _FORBIDDEN:
                raise
            return False
        return True

    def fill(self, table: Table, rows: Rows) -> None:
        batches = (batch for batch in rows if batch.num_rows)
        write = self._load if self._local_infile else self._insert
        for first in batches:
            write(table, itertools.chain([first], batches))

    def read(self, table: Table, keys: pa.Table | None = None) -> Iterator[pa.RecordBatch]:
        columns = ", ".join(f"t.{quote(name)}" for name in table.names)
        _, batches = self._connection.stream(f"SELECT {columns} FROM {self._picked(table, keys)}")
        for batch in batches:
            yield batch.cast(table.schema)

    def delete(self, table: Table, keys: pa.Table) -> None:
        if len(keys):
            self._connection.run(f"DELETE t FROM {self._picked(table, keys)}")

    def count(self, table: Table) -> int:
        return int(self._connection.run(f"SELECT COUNT(*) FROM {self._name(table.name)}")[0][0])

    def _picked(self, table: Table, keys: pa.Table | None) -> str:
        """A FROM clause in which `t` has the rows that the keys pick."""
        if keys is None:
            return f"{self._name(table.name)} t"
        names = keys.column_names
        keys = in_index_order(keys)
        # Making a temporary table does not end a transaction.
        holder = Table("keys", "", tuple(Column(f"k{n}", _KINDS[kind]) for n, kind in enumerate(keys.schema.types)))
        temporary = MySQLTables(self._connection, lambda _: "bibmill_keys", self._local_infile)
        self._connection.run("DROP TEMPORARY TABLE IF EXISTS bibmill_keys")
        temporary.create(holder, temporary=True)
        temporary.fill(holder, keys.to_batches(100_000))
        indexes = {name: quote(name) for name in index_names(table)} | {self.row_number.name: "PRIMARY"}
        index = f"FORCE INDEX ({indexes[names[0]]})" if names[0] in indexes else ""
        equal = " AND ".join(f"t.{quote(name)} <=> k.k{n}" for n, name in enumerate(names))
        return f"bibmill_keys k STRAIGHT_JOIN {self._name(table.name)} t {index} ON {equal}"

    def _load(self, table: Table, batches: Iterator[pa.RecordBatch]) -> None:
        """Send some of the batches in one LOAD DATA."""
        sent = 0

        def content() -> Iterator[bytes]:
            nonlocal sent
            size = 0
            for batch in batches:
                lines = tsv.encode(batch)
                sent += batch.num_rows
                yield lines
                if (size := size + len(lines)) > _STATEMENT_BYTES:
                    return

        columns = ", ".join(map(quote, table.names))
        sql = f"LOAD DATA LOCAL INFILE 'rows' INTO TABLE {self._name(table.name)} {_FORMAT} ({columns})"
        stored, warnings = self._connection.load_data(sql, content())
        # With LOCAL, a value that was cut or changed is only a warning, whatever the sql_mode.
        if warnings or stored != sent:
            reason = self._connection.run("SHOW WARNINGS LIMIT 1")[0][2] if warnings else f"{stored} of {sent} rows"
            raise BibmillError(f"The server did not store {table.name} exactly ({reason}), so nothing was changed.")

    def _insert(self, table: Table, batches: Iterator[pa.RecordBatch]) -> None:
        """The strict sql_mode makes an error of any change to a value."""
        start = f"INSERT INTO {self._name(table.name)} ({', '.join(map(quote, table.names))})".replace("%", "%%")
        with self._connection.cursor() as cursor:
            for batch in batches:
                cursor.executemany(f"{start} VALUES ({', '.join(['%s'] * len(table.names))})", rows_of(batch))


def definition(column: Column) -> str:
    return f"{quote(column.name)} {_TYPES[column.kind]}"


def index_names(table: Table) -> list[str]:
    """An index has the name of its first column."""
    return [index.split(", ")[0] for index in table.indexes]


def _index(table: Table, index: str) -> str:
    columns = only(table, *index.split(", ")).columns
    parts = [quote(c.name) + (f"({_INDEXED_CHARACTERS})" if _TYPES[c.kind] == "LONGTEXT" else "") for c in columns]
    return f"{'UNIQUE' * (index in unique_indexes(table))} INDEX {quote(columns[0].name)} ({', '.join(parts)})"
