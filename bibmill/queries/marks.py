"""A short way to some authors' papers in a large DuckDB file, which is nearly always right. Check what it gives."""

from bibmill.queries.reader import Reader, Sql
from loaders.duckdb import marks
from loaders.duckdb.marks import COLUMNS, MARK, SIZE_SQL

SHORT, LONG = 24, 4000  # the rows that are read for most teams, and at most for a longer one
_MOST_ROWS = 40_000  # for all the longer ones; to name more would cost what it saves

# The rows that merges have added since have no marks.
_MARKED = f"""rowid IN (
    SELECT place FROM {{marks}} WHERE mark IN (SELECT {MARK.format("value")} FROM {{values}} t(value))
    UNION ALL SELECT rowid FROM {{table}} WHERE rowid > (SELECT max(place) FROM {{marks}}) AND {{column}} IN {{values}}
)"""
_OWN = "SELECT publication_id, rowid - position + 1 FROM {authorships} WHERE {marked}"
_LONGER = "SELECT rowid - {short} FROM {authorships} WHERE rowid IN {beyond} AND position = {short} + 1"
_FROM_FIRST = "SELECT unnest(range(first, first + {reach})) FROM {firsts} t(first)"
# Without MATERIALIZED, DuckDB would join first and pick the rows afterwards.
_PUBLICATIONS = "(WITH it AS MATERIALIZED (FROM {publications} WHERE {marked}) FROM it)"
_AUTHORSHIPS = "(WITH it AS MATERIALIZED (FROM {authorships} WHERE rowid IN ({short} UNION ALL {long})) FROM it)"


def exist(reader: Reader) -> bool:
    sizes = (Sql(SIZE_SQL, marks.home(reader.database, table)) for table in COLUMNS)
    return not reader.indexed and all(reader.rows("{size}", size=size) for size in sizes)


def likely_rows(reader: Reader, names: list[str]) -> dict[str, Sql]:
    """The `publications` and `authorships` of the papers that have one of some names.

    The co-authors are sought in the rows next to the name's own. They are elsewhere if a parallel insert parted
    them, or if the team is longer than what is read.
    """
    own = reader.table(_OWN, marked=_marked(reader, "authorships", names))
    ids, firsts = (column.to_pylist() for column in own.columns)
    longer = reader.column(_LONGER, short=SHORT, beyond=[first + SHORT for first in firsts])
    short = reader.sql(_FROM_FIRST, firsts=firsts, reach=SHORT)
    long = reader.sql(_FROM_FIRST, firsts=longer, reach=min(LONG, _MOST_ROWS // (len(longer) or 1)))
    return {
        "publications": reader.sql(_PUBLICATIONS, marked=_marked(reader, "publications", ids)),
        "authorships": reader.sql(_AUTHORSHIPS, short=short, long=long),
    }


def _marked(reader: Reader, table: str, values: list[str]) -> Sql:
    """Whether the marks say that a row has one of some values."""
    names = {"table": reader.database.name(table), "marks": marks.name(reader.database, table)}
    return reader.sql(_MARKED, **{key: Sql(it) for key, it in names.items()}, column=Sql(COLUMNS[table]), values=values)
