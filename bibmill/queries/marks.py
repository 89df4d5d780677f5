"""A short way to some authors' papers in a large DuckDB file, which is nearly always right. Check what it gives."""

from bibmill.queries.reader import Reader, Sql
from loaders import duckdb_marks
from loaders.duckdb_marks import COLUMNS, MARK, SIZE_SQL

NEAR = 400_000  # rows in all; to name more would cost what it saves
LEAST_REACH, MOST_REACH = 200, 4000  # rows for one team

# The rows that merges have added since have no marks.
_MARKED = f"""rowid IN (
    SELECT place FROM {{marks}} WHERE mark IN (SELECT {MARK.format("value")} FROM {{values}} t(value))
    UNION ALL SELECT rowid FROM {{table}} WHERE rowid > (SELECT max(place) FROM {{marks}}) AND {{column}} IN {{values}}
)"""
_OWN = "SELECT publication_id, rowid - position + 1 FROM {authorships} WHERE {marked}"
_NEAR = "rowid IN (SELECT unnest(range(first, first + {reach})) FROM {firsts} t(first))"
# Without MATERIALIZED, DuckDB would join first and pick the rows afterwards.
_PUBLICATIONS = "(WITH it AS MATERIALIZED (FROM {publications} WHERE {marked}) FROM it)"
_AUTHORSHIPS = "(WITH it AS MATERIALIZED (FROM {authorships} WHERE {near} AND publication_id IN {ids}) FROM it)"


def exist(reader: Reader) -> bool:
    sizes = (Sql(SIZE_SQL, duckdb_marks.home(reader.database, table)) for table in COLUMNS)
    return not reader.indexed and all(reader.rows("{size}", size=size) for size in sizes)


def likely_rows(reader: Reader, names: list[str]) -> dict[str, Sql]:
    """The `publications` and `authorships` of the papers that have one of some names.

    The co-authors are sought in the rows next to the name's own. They are elsewhere if a parallel insert parted
    them, or if the team is longer than the reach.
    """
    own = reader.table(_OWN, marked=_marked(reader, "authorships", names))
    ids, firsts = (column.to_pylist() for column in own.columns)
    reach = min(NEAR // (len(ids) or 1), MOST_REACH)
    near = reader.sql(_NEAR if reach >= LEAST_REACH else "TRUE", reach=reach, firsts=firsts)
    return {
        "publications": reader.sql(_PUBLICATIONS, marked=_marked(reader, "publications", ids)),
        "authorships": reader.sql(_AUTHORSHIPS, near=near, ids=ids),
    }


def _marked(reader: Reader, table: str, values: list[str]) -> Sql:
    """Whether the marks say that a row has one of some values."""
    names = {"table": reader.database.name(table), "marks": duckdb_marks.name(reader.database, table)}
    return reader.sql(_MARKED, **{key: Sql(it) for key, it in names.items()}, column=Sql(COLUMNS[table]), values=values)
