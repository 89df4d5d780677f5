"""A SQLite file with the tables, the rows of the views, and indexes."""

from pathlib import Path

from adbc_driver_sqlite import dbapi

from bibmill.export.destination import SQLITE_MARK
from bibmill.export.tables import VIEWS, tables
from bibmill.queries.selection import Selection
from mr.errors import BibmillError
from mr.model.tables import BIBLIOGRAPHIC

_INDEXES = {table.name: table.indexes for table in BIBLIOGRAPHIC} | VIEWS


def write(selection: Selection, path: Path) -> dict[str, int]:
    counts: dict[str, int] = {}
    try:
        with dbapi.connect(path.resolve().as_uri(), autocommit=True) as connection, connection.cursor() as cursor:
            cursor.execute("PRAGMA journal_mode = OFF").fetchall()  # a draft that fails is thrown away whole
            cursor.execute(f"PRAGMA application_id = {int.from_bytes(SQLITE_MARK)}")
            for name, rows in tables(selection, counts):
                cursor.adbc_ingest(name, rows)
            if _INDEXES.keys() <= counts.keys():
                for name, indexes in _INDEXES.items():
                    for columns in indexes:
                        cursor.execute(f'CREATE INDEX "{name}.{columns}" ON {name} ({columns})')
    except dbapi.Error as error:
        raise BibmillError(f"SQLite cannot take the tables: {error}. Try --format parquet.") from error
    return counts
