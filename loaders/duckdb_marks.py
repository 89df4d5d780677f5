"""What a large DuckDB table has in the place of an index: for each row its number, and a short hash of one column.

These marks take a fiftieth of a load's time to make, and a fifth of the column's time to scan. They are only hints:
a program that edits or compacts the table, or a DuckDB with another `hash`, leaves them wrong.
"""

from typing import TYPE_CHECKING

from loaders.target import Target
from mr.tables import AUTHORSHIPS, PUBLICATIONS

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

LARGE = 4_000_000  # authorships; fewer are scanned in 0.03 s
SCHEMA = "bibmill_marks"  # with a table of the same name as each marked one
COLUMNS = {AUTHORSHIPS.name: "name", PUBLICATIONS.name: "id"}
MARK = "(hash({}) >> 32)::UINTEGER"

_SIZES = "SELECT schema_name, estimated_size FROM duckdb_tables() WHERE lower(table_name) = lower(?)"
_MAKE = """
CREATE SCHEMA IF NOT EXISTS {schema};
CREATE OR REPLACE TABLE {schema}.{table} (
    place BIGINT USING COMPRESSION bitpacking, mark UINTEGER USING COMPRESSION uncompressed
);
INSERT INTO {schema}.{table} SELECT rowid, {mark} FROM {table}
"""
# When DuckDB drops deleted rows, all later ones get other numbers. So the last marked rows speak for all.
_FIT = """
SELECT bool_and(mark = {mark}) AND max(place) >= 0.9 * ? - 1
FROM (FROM {schema}.{table} WHERE place > (SELECT max(place) - 100 FROM {schema}.{table}))
JOIN {table} t ON t.rowid = place
"""


def drop(engine: "DuckDBPyConnection", target: Target) -> None:
    for table in COLUMNS:
        engine.execute(f"DROP TABLE IF EXISTS {SCHEMA}.{target.name(table)}")


def renew(engine: "DuckDBPyConnection", target: Target) -> None:
    """Mark the committed rows, unless the marks still fit and leave out at most a tenth of them."""

    def sizes(table: str) -> dict[str, int]:
        return dict(engine.execute(_SIZES, [target.prefix + table]).fetchall())

    if sizes(AUTHORSHIPS.name).get("main", 0) < LARGE:
        drop(engine, target)
        return
    engine.execute("CHECKPOINT")  # which is when rows get other numbers
    for table, column in COLUMNS.items():
        names, rows = {"schema": SCHEMA, "table": target.name(table), "mark": MARK.format(column)}, sizes(table)
        if not (SCHEMA in rows and engine.execute(_FIT.format_map(names), [rows["main"]]).fetchall()[0][0]):
            engine.execute(_MAKE.format_map(names))
