"""Making, filling and searching tables in PostgreSQL."""

import itertools
import secrets
from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from loaders.postgres.connection import Connection
from loaders.postgres.dialect import DIALECT
from loaders.servers.target import ServerTables, in_index_order
from loaders.target import Rows, only, unique_indexes
from mr.errors import BibmillError
from mr.model import tsv
from mr.model.tables import Kind, Table

OWN_INDEX = "bibmill_"  # starts the names of the indexes that are not the user's

# In the collation "C", text compares and sorts by its bytes, which in UTF-8 is by its code points.
_TYPES = dict.fromkeys((Kind.ID, Kind.WORD, Kind.TEXT), 'text COLLATE "C"') | {
    Kind.INTEGER: "integer",
    Kind.BIGINT: "bigint",
    Kind.DOUBLE: "float8",
    Kind.BOOLEAN: "boolean",
    Kind.DATE: "date",
    Kind.TIMESTAMP: "timestamp",
}
_KEYS = 100_000  # in one statement

quote = DIALECT.quote


class PostgresTables(ServerTables):
    def __init__(self, connection: Connection, name: Callable[[str], str]) -> None:
        self._connection, self._name = connection, name

    def build(self, table: Table, rows: Rows) -> None:
        """Rows copied in the transaction that makes their table can be frozen, which spares writing them twice."""
        name, run = self._name(table.name), self._connection.run
        columns = ", ".join(f"{quote(column.name)} {_TYPES[column.kind]}" for column in table.columns)
        # The commit that swaps the table in waits for the disk, and so for this one too.
        run(f"BEGIN; SET LOCAL synchronous_commit = off; CREATE TABLE {name} ({columns})")
        self._copy(table, rows, "(FREEZE)")
        run("; ".join([*(_index(table, name, index) for index in table.indexes), f"ANALYZE {name}", "COMMIT"]))

    def fill(self, table: Table, rows: Rows) -> None:
        self._copy(table, rows)

    def read(self, table: Table, keys: pa.Table | None = None) -> Iterator[pa.RecordBatch]:
        for where in self._conditions(table, keys):
            yield from self._rows(table, f"SELECT {_columns(table)} FROM {self._name(table.name)} t {where}")

    def delete(self, table: Table, keys: pa.Table) -> None:
        for where in self._conditions(table, keys):
            self._connection.run(f"DELETE FROM {self._name(table.name)} t {where}")

    def take(self, table: Table, keys: pa.Table) -> pa.Table:
        statements = (
            f"DELETE FROM {self._name(table.name)} t {where} RETURNING {_columns(table)}"
            for where in self._conditions(table, keys)
        )
        return pa.Table.from_batches((batch for sql in statements for batch in self._rows(table, sql)), table.schema)

    def count(self, table: Table) -> int:
        return self._connection.run(f"SELECT count(*) FROM {self._name(table.name)}")[0][0]

    def _rows(self, table: Table, sql: str) -> Iterator[pa.RecordBatch]:
        for batch in self._connection.stream(sql)[1]:
            yield batch.rename_columns(table.names).cast(table.schema)

    def _conditions(self, table: Table, keys: pa.Table | None) -> Iterator[str]:
        """WHERE clauses that together pick each of the keys' rows of `t` once."""
        if keys is None:
            yield ""
            return
        names = keys.column_names
        keys = in_index_order(keys)
        kinds = {kind.arrow: sql.split()[0] for kind, sql in _TYPES.items()}
        for start in range(0, len(keys), _KEYS):
            part = keys.slice(start, _KEYS)
            arrays = [f"{self._connection.literal(_array(column))}::{kinds[column.type]}[]" for column in part.columns]
            equal = " AND ".join(
                f"t.{quote(name)} {'IS NOT DISTINCT FROM' if part[name].null_count else '='} k.{quote(name)}"
                for name in names
            )
            relation = f"unnest({', '.join(arrays)}) k ({', '.join(map(quote, names))})"
            yield f"WHERE EXISTS (SELECT FROM {relation} WHERE {equal})"

    def _copy(self, table: Table, rows: Rows, options: str = "") -> None:
        batches = (batch for batch in rows if batch.num_rows)
        if (first := next(batches, None)) is None:
            return
        sql = f"COPY {self._name(table.name)} ({_columns(table)}) FROM STDIN {options}"
        with self._connection.cursor().copy(sql) as copy:
            for batch in itertools.chain([first], batches):
                lines = tsv.encode(batch)
                if b"\\0" in lines and b"\\0" in lines.replace(b"\\\\", b""):
                    raise BibmillError(
                        f"A row of {table.name} has the character NUL, which PostgreSQL cannot store. "
                        "Load the input itself with --skip-bad, or use another database."
                    )
                copy.write(lines)


def _columns(table: Table) -> str:
    return ", ".join(map(quote, table.names))


def _array(values: pa.ChunkedArray) -> str:
    """The text of an array: `{"a","b \\"c\\"",NULL}`."""
    escaped = pc.replace_substring_regex(values.cast(pa.string()), r'["\\]', r"\\\0")
    return "{" + ",".join(pc.binary_join_element_wise('"', escaped, '"', "").fill_null("NULL").to_pylist()) + "}"


def _index(table: Table, name: str, index: str) -> str:
    """A B-tree refuses a value of more than 2,700 bytes, which no id has. A radix tree takes any text."""
    columns = only(table, *index.split(", ")).columns
    method = "btree"
    if any(column.kind in (Kind.WORD, Kind.TEXT) for column in columns):
        columns = columns[:1]
        method = "spgist" if columns[0].kind in (Kind.WORD, Kind.TEXT) else method
    own = quote(f"{OWN_INDEX}{columns[0].name}_{secrets.token_hex(6)}")
    unique = "UNIQUE" if index in unique_indexes(table) else ""
    return f"CREATE {unique} INDEX {own} ON {name} USING {method} ({', '.join(quote(c.name) for c in columns)})"
