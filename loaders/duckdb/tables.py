"""Filling and searching tables in DuckDB, which has no index on them: each search is a scan."""

import itertools
from collections.abc import Callable, Iterator

import duckdb
import pyarrow as pa

from loaders.duckdb.connection import BATCH, session
from loaders.target import Readable, Rows, Tables, Target
from mr.model.relation import Relation
from mr.model.tables import Column, Kind, Table

_GROUPS_AND_BLOCKS = """
SELECT (SELECT count(DISTINCT row_group_id) FROM pragma_storage_info(?)), used_blocks
FROM pragma_database_size() WHERE database_name = current_database()
"""


class DuckDBTables(Tables):
    row_number = Column("rowid", Kind.BIGINT)

    def __init__(self, cursor: duckdb.DuckDBPyConnection, owner: Target) -> None:
        self._cursor, self._name, self._quote = cursor, owner.name, owner.quote
        self._thinned: dict[str, Table] = {}
        self._filled: set[str] = set()

    def execute(self, sql: str) -> None:
        """For a migration."""
        self._cursor.execute(sql)

    def need_compacting(self) -> bool:
        """Whether a table that just lost rows is a quarter deleted ones, which `estimated_size` still counts, or small
        row groups take an eighth of the file: a merge adds one to each table that it fills, in a block of its own."""
        sizes = self._cursor.execute("SELECT table_name, estimated_size FROM duckdb_tables()").fetchall()
        slots = {self._quote(name): size for name, size in sizes}
        if any(self.count(table) < 0.75 * slots.get(name, 0) for name, table in self._thinned.items()):
            return True
        if not self._filled:
            return False
        smallest = min(self._filled, key=lambda name: slots.get(name, 0))  # which is quick to inspect
        [(groups, blocks)] = self._cursor.execute(_GROUPS_AND_BLOCKS, [smallest]).fetchall()
        return 8 * (groups + 1) * len(self._filled) > blocks

    def read(self, table: Table, keys: pa.Table | None = None) -> Iterator[pa.RecordBatch]:
        columns = ", ".join(map(self._quote, table.names))
        sql = f"SELECT {columns} FROM {self._name(table.name)} t {self._where(keys)}"
        yield from self._cursor.sql(sql).to_arrow_reader(BATCH)

    def delete(self, table: Table, keys: pa.Table) -> None:
        if len(keys):
            self._thinned[self._name(table.name)] = table
            self._cursor.execute(f"DELETE FROM {self._name(table.name)} t {self._where(keys)}")

    def fill(self, table: Table, rows: Rows) -> None:
        batches = iter(rows)
        if (first := next(batches, None)) is not None:  # whose text columns may be dictionaries
            self._filled.add(self._name(table.name))
            relation = Relation(first.schema, itertools.chain([first], batches))
            relation.feed(self._cursor, f"INSERT INTO {self._name(table.name)} BY NAME")

    def count(self, table: Table) -> int:
        return self._cursor.execute(f"SELECT count(*) FROM {self._name(table.name)}").fetchall()[0][0]

    def _where(self, keys: pa.Table | None) -> str:
        if keys is None:
            return ""
        self._cursor.register("bibmill keys", Relation.of(keys))
        # Only `=` lets DuckDB test the keys during the scan, before it reads the other columns.
        equal = " AND ".join(
            f"k.{self._quote(name)} {'IS NOT DISTINCT FROM' if keys[name].null_count else '='} t.{self._quote(name)}"
            for name in keys.column_names
        )
        return f'WHERE EXISTS (FROM "bibmill keys" k WHERE {equal})'


class StoredTables(Readable):
    """Each reader has a connection of its own, so that several tables can feed a rebuild."""

    def __init__(self, engine: Callable[[], duckdb.DuckDBPyConnection], owner: Target) -> None:
        self._engine, self._owner = engine, owner

    def read(self, table: Table, keys: pa.Table | None = None) -> Iterator[pa.RecordBatch]:
        with session(self._engine()) as cursor:
            yield from DuckDBTables(cursor, self._owner).read(table, keys)

    def count(self, table: Table) -> int:
        with session(self._engine()) as cursor:
            return DuckDBTables(cursor, self._owner).count(table)
