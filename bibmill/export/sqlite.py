"""A SQLite file with the tables, their indexes and the views `works` and `credits`."""

from pathlib import Path

from adbc_driver_sqlite import dbapi

from bibmill.export.tables import DECLARED, tables
from bibmill.queries.selection import Selection
from loaders.views import VIEWS
from mr.errors import BibmillError
from mr.model.derived import CREDITS, WORK_FIELDS
from mr.model.tables import ALIASES

_UNDER_VIEWS = (ALIASES, CREDITS, WORK_FIELDS)


def write(selection: Selection, path: Path) -> dict[str, int]:
    counts: dict[str, int] = {}
    try:
        with dbapi.connect(path.resolve().as_uri(), autocommit=True) as connection, connection.cursor() as cursor:
            cursor.execute("PRAGMA journal_mode = OFF").fetchall()  # a draft that fails is thrown away whole
            for name, rows in tables(selection, counts):
                cursor.adbc_ingest(name, rows)
            if DECLARED.keys() <= counts.keys():
                for table in _UNDER_VIEWS:
                    cursor.adbc_ingest(table.name, selection.reader.stream(f"SELECT * FROM {{{table.name}}} t"))
                tables_ = (*DECLARED.values(), *_UNDER_VIEWS)
                for table in tables_:
                    for column in table.indexes:
                        cursor.execute(f'CREATE INDEX "{table.name}.{column}" ON {table.name} ({column})')
                for view in ("works", "credits"):
                    cursor.execute(f"CREATE VIEW {view} AS " + VIEWS[view].format(**{t.name: t.name for t in tables_}))
    except dbapi.Error as error:
        raise BibmillError(f"SQLite cannot take the tables: {error}. Try --format parquet.") from error
    return counts
