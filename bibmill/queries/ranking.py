"""The authors with the most papers."""

import pyarrow as pa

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
SELECT (SELECT author FROM {bibmill_index_authors} a WHERE a.person = totals.person) AS author,
       papers, first_author_papers, fractional_papers
FROM (
    SELECT person, SUM(papers) AS papers, SUM(first_author_papers) AS first_author_papers,
           SUM(billionths) AS fractional_papers
    FROM {bibmill_index_totals}
    WHERE facet IN {facets}
      AND person IN (SELECT person FROM {bibmill_index_totals} WHERE facet IN {facets} AND papers >= {share})
      AND person IN (SELECT person FROM {bibmill_index_totals} WHERE facet = {everything} AND papers >= {least})
      AND person NOT IN (SELECT person FROM {bibmill_index_names} WHERE name = {shared})
    GROUP BY person
) totals
WHERE {measure} > 0 ORDER BY {measure} DESC, author {limit}
"""


def top(selection: Selection, by: str = "whole", limit: int | None = 20) -> pa.Table:
    reader, measure = selection.reader, MEASURES[by]
    if (facets := selection.disjoint_facets) is not None:
        return _stored(reader, facets, measure, limit or 0)
    shared = reader.among("author", SHARED_NAMES)
    return _ranked(reader, _COUNTED, measure, limit, years=selection.author_year, shared=shared)


def _stored(reader: Reader, facets: list[int], measure: str, limit: int) -> pa.Table:
    """Sums the index's totals for those who can have `least` papers, and lowers that until the list is full of such.

    No measure exceeds the papers, and whoever has 900 papers in 10 facets has 90 in one of them.
    """
    most = reader.column(_MOST, facet=facets[0] if len(facets) == 1 else EVERYTHING)[0]
    least = (most or 0) // 4 if limit else 1
    while True:
        bounds = {"least": least, "share": -(-least // (len(facets) or 1)), "everything": EVERYTHING, "shared": SHARED}
        ranked = _ranked(reader, _STORED, measure, limit, facets=facets, **bounds)
        last = int(ranked[measure][-1].as_py()) if limit and len(ranked) == limit else None
        if least <= 1 or (last is not None and last >= least):
            return ranked
        least = max(least // 4, last or 0)


def _ranked(reader: Reader, query: str, measure: str, limit: int | None, **arguments: object) -> pa.Table:
    *columns, billionths = reader.table(query, measure=Sql(measure), limit=limited(limit), **arguments).columns
    return pa.table([*columns, [value / 1e9 for value in billionths.to_pylist()]], schema=SCHEMA)
