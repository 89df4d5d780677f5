"""A short way to some authors' papers in a large DuckDB file, which is nearly always right. Check what it gives."""

from bibmill.queries.reader import Reader, Sql
from loaders.duckdb_marks import COLUMNS, MARK, SCHEMA

NEAR = 400_000  # rows in all; to name more would cost what it saves
REACH = range(200, 4000)  # rows for one team

_MARKED = "SELECT COUNT(*) FROM duckdb_tables() WHERE schema_name = {schema} AND lower(table_name) = lower({name})"
# The rows that merges have added since have no marks.
_ROWS = f"""
SELECT *, rowid AS place FROM {{table}} WHERE rowid IN (
    SELECT place FROM {SCHEMA}.{{table}} WHERE mark IN (SELECT {MARK.format("value")} FROM {{values}} t(value))
    UNION ALL
    SELECT rowid FROM {{table}} WHERE rowid > (SELECT max(place) FROM {SCHEMA}.{{table}}) AND {{column}} IN {{values}}
)
"""
_OWN = "SELECT publication_id, place - position + 1 FROM ({rows})"
_TEAMS = "FROM {authorships} WHERE {near} AND publication_id IN {ids}"
_NEAR = "rowid IN (SELECT unnest(range(first, first + {reach})) FROM {firsts} t(first))"
_FIRST = "(WITH it AS MATERIALIZED ({rows}) FROM it)"  # or DuckDB would join first, and pick the rows afterwards


def exist(reader: Reader) -> bool:
    name = reader.database.prefix + "authorships"
    return not reader.indexed and bool(reader.column(_MARKED, schema=SCHEMA, name=name)[0])


def likely_rows(reader: Reader, names: list[str]) -> dict[str, Sql]:
    """The `publications` and `authorships` of the papers that have one of some names.

    The co-authors are sought in the rows next to the name's own. They are elsewhere if a parallel insert parted
    them, or if the team is longer than the reach.
    """
    own = reader.table(_OWN, rows=_rows(reader, "authorships", names))
    ids, firsts = (column.to_pylist() for column in own.columns)
    reach = min(NEAR // (len(ids) or 1), REACH.stop)
    near = reader.sql(_NEAR if reach >= REACH.start else "TRUE", reach=reach, firsts=firsts)
    rows = {"publications": _rows(reader, "publications", ids), "authorships": reader.sql(_TEAMS, near=near, ids=ids)}
    return {table: reader.sql(_FIRST, rows=sql) for table, sql in rows.items()}


def _rows(reader: Reader, table: str, values: list[str]) -> Sql:
    return reader.sql(_ROWS, table=Sql(reader.database.name(table)), column=Sql(COLUMNS[table]), values=values)
