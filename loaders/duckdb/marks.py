"""What a large DuckDB table has in the place of an index: for each row its number, and a short hash of one column.

These marks take a sixtieth of a load's time to make, and a fifth of the column's time to scan. They are only hints:
a program that edits or compacts the table, or a DuckDB with another `hash`, leaves them wrong.
"""

from typing import TYPE_CHECKING

from loaders.target import Database, Target
from mr.model.tables import AUTHORSHIPS, PUBLICATIONS

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

LARGE = 4_000_000  # authorships; fewer are scanned in 0.03 s
COLUMNS = {AUTHORSHIPS.name: "name", PUBLICATIONS.name: "id"}
MARK = "(hash({}) >> 32)::UINTEGER"
SIZE_SQL = "SELECT estimated_size FROM duckdb_tables() WHERE schema_name = ? AND lower(table_name) = lower(?)"

_SCHEMA = "bibmill_marks"
_MAKE = f"""
BEGIN;
CREATE SCHEMA IF NOT EXISTS {_SCHEMA};
CREATE OR REPLACE TABLE {{marks}} (
    place BIGINT USING COMPRESSION bitpacking, mark UINTEGER USING COMPRESSION uncompressed
);
INSERT INTO {{marks}} SELECT rowid, {{mark}} FROM {{table}} t;
COMMIT
"""
# When DuckDB drops deleted rows, all later ones get other numbers. So the last marked rows speak for all.
_FIT = """
SELECT bool_and(m.mark = {mark}) AND max(m.place) >= 0.9 * ? - 1
FROM (FROM {marks} WHERE place > (SELECT max(place) - 100 FROM {marks})) m JOIN {table} t ON t.rowid = m.place
"""


def home(owner: Database | Target, table: str) -> tuple[str, str]:
    """The schema and the name of a table's marks."""
    return _SCHEMA, f"{owner.prefix}{table}_marks"


def name(owner: Database | Target, table: str) -> str:
    """The same as SQL."""
    return ".".join(map(owner.quote, home(owner, table)))


def drop(engine: "DuckDBPyConnection", target: Target) -> None:
    for table in COLUMNS:
        engine.execute(f"DROP TABLE IF EXISTS {name(target, table)}")


def renew(engine: "DuckDBPyConnection", target: Target) -> None:
    """Mark the committed rows, unless the marks still fit and leave out at most a tenth of them."""

    def ask(sql: str, *values: object) -> int:
        return (engine.execute(sql, values).fetchone() or [0])[0]

    if ask(SIZE_SQL, "main", target.prefix + AUTHORSHIPS.name) < LARGE:
        drop(engine, target)
        return
    engine.execute("CHECKPOINT")  # which is when rows get other numbers
    for table, column in COLUMNS.items():
        names = {"marks": name(target, table), "table": target.name(table), "mark": MARK.format(f"t.{column}")}
        rows = ask(SIZE_SQL, "main", target.prefix + table)
        if not (ask(SIZE_SQL, *home(target, table)) and ask(_FIT.format_map(names), rows)):
            engine.execute(_MAKE.format_map(names))
