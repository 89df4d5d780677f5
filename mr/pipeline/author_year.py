"""The reducer by author: folds dblp's aliases and sums `author_year`."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from mr.model.arrays import arrow
from mr.model.batch import ORDER
from mr.model.relation import Relation
from mr.model.tables import ALIASES, ALIASES_SQL, AUTHOR_YEAR, AUTHOR_YEAR_SQL
from mr.pipeline.engine import run
from mr.pipeline.partitions import Keyed, Partitions
from mr.resources import scaled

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
_SLOTS = 1 << 22  # of a table that marks hashes

_SHARES = """(
SELECT coalesce(CASE WHEN _folds THEN aliases.author END, name) AS author, _year AS year, position, _team AS team,
       _order AS paper
FROM authorships LEFT JOIN aliases USING (name) WHERE _team IS NOT NULL
)"""

# After `_listed_once`, DISTINCT has nothing to do, and it would take two thirds of the time.
_SUMMED = AUTHOR_YEAR_SQL.format(shares="shares").replace("DISTINCT paper", "paper")
# In this order a look-up by name can skip most of a large table. Sorting by the whole name takes three times as long.
_BY_INITIAL = _SUMMED + "ORDER BY unicode(author)"
_LISTINGS = f"SELECT *, hash(author, paper) AS listing FROM {_SHARES}"


def aliases_of(person_names: Relation, settings: dict) -> pa.Table:
    sql = ALIASES_SQL.format(person_names="person_names")
    return run(sql, settings, person_names=person_names).read_all().cast(ALIASES.schema)


def author_year(
    authorships: Relation, size: int, aliases: pa.Table, folder: Path, settings: dict
) -> Iterator[pa.RecordBatch]:
    """`authorships` has the columns of SHARE, and `size` rows."""
    count = -(-size // scaled(PARTITION))
    if count == 1:
        listings = run(_LISTINGS, settings, authorships=authorships, aliases=aliases).read_all()
        yield from _summed(_SUMMED, listings, settings)
    elif count:
        with TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as work:
            partitions = Partitions(Path(work), count)
            sql = f"SELECT (hash(author) % {count})::USMALLINT AS partition, * FROM ({_LISTINGS})"
            for rows in run(sql, settings, authorships=authorships, aliases=aliases):
                partitions.add(Keyed("shares", pa.table(rows).remove_column(0), rows[0].to_numpy()))
            for shares in filter(None, partitions):
                yield from _summed(_BY_INITIAL, shares["shares"], settings)


def _summed(sql: str, shares: pa.Table, settings: dict) -> Iterator[pa.RecordBatch]:
    return (rows.cast(AUTHOR_YEAR.schema) for rows in run(sql, settings, shares=_listed_once(shares)))


def _listed_once(shares: pa.Table) -> pa.Table:
    """The shares, with NULL for `paper` in each but the first of one author in one paper."""
    listings = shares["listing"].to_numpy()
    rising = np.sort(listings)
    if not len(repeated := rising[1:][rising[1:] == rising[:-1]]):
        return shares
    is_suspect = np.zeros(_SLOTS, bool)
    is_suspect[repeated % _SLOTS] = True
    places = np.flatnonzero(suspects := is_suspect.take(listings % _SLOTS))  # hashes collide, so these are compared
    alike = shares.select(["author", "paper"]).filter(arrow(suspects)).append_column("place", arrow(places))
    is_later = np.zeros(len(shares), bool)
    is_later[places] = True
    is_later[alike.group_by(["author", "paper"]).aggregate([("place", "min")])["place_min"].to_numpy()] = False
    papers = pa.array(shares["paper"].to_numpy(), mask=is_later)
    return shares.set_column(shares.column_names.index("paper"), "paper", papers)
