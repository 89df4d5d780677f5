"""The authors with the most papers."""

import pyarrow as pa
import pyarrow.compute as pc

from bibmill.queries.reader import Reader, Sql, limited
from bibmill.queries.selection import Selection
from loaders.index.definitions import SHARED_SQL
from loaders.index.tables import EVERYTHING, SHARED

MEASURES = {"whole": "papers", "first": "first_author_papers", "fractional": "fractional_papers"}
SCHEMA = pa.schema(
    {"author": pa.string(), "papers": pa.int64(), "first_author_papers": pa.int64(), "fractional_papers": pa.float64()}
)

SHARED_NAMES = f"SELECT author FROM ({SHARED_SQL}) shared"
# Shares are summed as whole billionths, so that equal counts tie exactly.
_COUNTED = """
SELECT * FROM (
    SELECT author, SUM(papers) AS papers, SUM(first_author_papers) AS first_author_papers,
           SUM(ROUND(fractional_papers * 1e9)) AS fractional_papers
    FROM {years} y WHERE author IS NOT NULL GROUP BY author
) totals
WHERE {measure} > 0 AND NOT ({shared}) ORDER BY {measure} DESC, author {limit}
"""
_MOST = "SELECT MAX(papers) FROM {bibmill_index_totals} WHERE facet = {facet}"
_STORED = """
SELECT * FROM (
    SELECT person, SUM(papers) AS papers, SUM(first_author_papers) AS first_author_papers,
           SUM(billionths) AS fractional_papers
    FROM {bibmill_index_totals}
    WHERE facet IN {facets} AND {may_reach}
      AND person NOT IN (SELECT person FROM {bibmill_index_names} WHERE name = {shared})
    GROUP BY person
) totals
WHERE {measure} >= {floor} ORDER BY {measure} DESC
"""
_MAY_REACH = """
person IN (SELECT person FROM {bibmill_index_totals} WHERE facet IN {facets} AND papers >= {share})
AND person IN (SELECT person FROM {bibmill_index_totals} WHERE facet = {everything} AND papers >= {least})
"""
_LABELS = "SELECT person, author FROM {bibmill_index_authors} WHERE person IN {keys}"


def top(selection: Selection, by: str = "whole", limit: int | None = 20) -> pa.Table:
    reader, measure = selection.reader, MEASURES[by]
    if (facets := selection.disjoint_facets) is not None:
        return _stored(reader, facets, measure, limit)
    shared = reader.among("author", SHARED_NAMES)
    arguments = {"measure": Sql(measure), "limit": limited(limit), "years": selection.author_year, "shared": shared}
    return _as_shown(reader.table(_COUNTED, **arguments))


def _stored(reader: Reader, facets: list[int], measure: str, limit: int | None) -> pa.Table:
    """Sums the index's totals for those who can reach `least`, and lowers that until enough of them do.

    No measure exceeds the papers, and whoever has 900 papers in 10 facets has 90 in one of them.
    """
    most = reader.column(_MOST, facet=facets[0] if len(facets) == 1 else EVERYTHING)[0]
    least, unit = (most or 0) // 3 if limit else 0, 10**9 if measure == "fractional_papers" else 1
    while True:
        bounds = {"least": least, "share": -(-least // (len(facets) or 1)), "everything": EVERYTHING}
        may_reach = reader.sql(_MAY_REACH if len(facets) > 1 else "papers >= {least}", facets=facets, **bounds)
        floor = max(least * unit, 1)
        rows = reader.table(
            _STORED, measure=Sql(measure), floor=floor, facets=facets, may_reach=may_reach, shared=SHARED
        )
        if not least or len(rows) >= (limit or 0):
            break
        least //= 3
    if limit and len(rows) > limit:  # labels decide a tie
        rows = rows.filter(pc.greater_equal(rows[measure], rows[measure][limit - 1]))
    labels = reader.look_up(_LABELS, rows["person"].to_pylist())
    rows = rows.set_column(0, "author", labels["author"].take(pc.index_in(rows["person"], labels["person"])))
    return _as_shown(rows.sort_by([(measure, "descending"), ("author", "ascending")])[: limit or None])


def _as_shown(rows: pa.Table) -> pa.Table:
    *columns, billionths = rows.columns
    return pa.table([*columns, [value / 1e9 for value in billionths.to_pylist()]], schema=SCHEMA)
