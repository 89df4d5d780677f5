"""The reducer by author: folds dblp's aliases and sums `author_year`."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from mr.model.batch import ORDER
from mr.model.relation import Relation
from mr.model.tables import ALIASES, ALIASES_SQL, AUTHOR_YEAR, AUTHOR_YEAR_SQL
from mr.pipeline.engine import run
from mr.pipeline.partitions import Keyed, Partitions

# What the reducer needs of each authorship. `_team` is NULL for one that does not count, and `_order` is any number
# that tells its record from the author's others.
SHARE = pa.schema(
    {
        "name": pa.string(),
        "position": pa.int32(),
        "_year": pa.int32(),
        "_team": pa.int32(),
        "_folds": pa.bool_(),
        ORDER: pa.int64(),
    }
)

# Authorships that are summed at a time. DuckDB's own spilling runs out of memory on all of dblp's.
PARTITION = 2_500_000

_SHARES = """(
SELECT coalesce(CASE WHEN _folds THEN aliases.author END, name) AS author, _year AS year, position, _team AS team,
       _order AS paper
FROM authorships LEFT JOIN aliases USING (name) WHERE _team IS NOT NULL
)"""

# In this order a look-up by name can skip most of a large table. Sorting by the whole name takes three times as long.
_BY_INITIAL = AUTHOR_YEAR_SQL.format(shares="shares") + "ORDER BY unicode(author)"


def aliases_of(person_names: Relation, settings: dict) -> pa.Table:
    sql = ALIASES_SQL.format(person_names="person_names")
    return run(sql, settings, person_names=person_names).read_all().cast(ALIASES.schema)


def author_year(
    authorships: Relation, size: int, aliases: pa.Table, folder: Path, settings: dict
) -> Iterator[pa.RecordBatch]:
    """`authorships` has the columns of SHARE, and `size` rows."""
    count = -(-size // PARTITION)
    if count == 1:
        summed = run(AUTHOR_YEAR_SQL.format(shares=_SHARES), settings, authorships=authorships, aliases=aliases)
        yield from (rows.cast(AUTHOR_YEAR.schema) for rows in summed)
    elif count:
        with TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as work:
            partitions = Partitions(Path(work), count)
            sql = f"SELECT (hash(author) % {count})::USMALLINT AS partition, * FROM {_SHARES}"
            for rows in run(sql, settings, authorships=authorships, aliases=aliases):
                partitions.add(Keyed("shares", pa.table(rows).remove_column(0), rows[0].to_numpy()))
            for shares in filter(None, partitions):
                yield from (rows.cast(AUTHOR_YEAR.schema) for rows in run(_BY_INITIAL, settings, **shares))
