"""The authors with the most papers."""

import pyarrow as pa
import pyarrow.compute as pc

from bibmill.queries.reader import ALL, MOST_KEYS, Reader, Sql, joined, limited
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
    FROM {bibmill_index_totals} WHERE {facets} AND {among} GROUP BY person
) totals
WHERE {measure} > 0 AND person NOT IN (SELECT person FROM {bibmill_index_names} WHERE name = {shared})
ORDER BY {measure} DESC
"""
_REACHING = """
SELECT person FROM {bibmill_index_totals} WHERE facet IN {facets} AND papers >= {papers} AND {column} >= {least}
"""
_FEW = 2000  # persons whose totals are looked up in less time than it takes to rule out more of them
_LABELS = "SELECT person, author FROM {bibmill_index_authors} WHERE person IN {keys}"


def top(selection: Selection, by: str = "whole", limit: int | None = 20) -> pa.Table:
    reader, measure = selection.reader, MEASURES[by]
    if (facets := selection.disjoint_facets) is not None:
        return _stored(reader, facets, measure, limit)
    shared = reader.among("author", SHARED_NAMES)
    arguments = {"measure": Sql(measure), "limit": limited(limit), "years": selection.author_year, "shared": shared}
    return _as_shown(reader.table(_COUNTED, **arguments))


def _stored(reader: Reader, facets: list[int], measure: str, limit: int | None) -> pa.Table:
    """Sums the index's totals for those who can reach `least`, and lowers that until enough of them do."""
    most = reader.column(_MOST, facet=facets[0] if len(facets) == 1 else EVERYTHING)[0]
    least = (most or 0) * _unit(measure) // 2 if limit else 0
    while True:
        among = _may_reach(reader, facets, measure, least) if least else ALL
        rows = reader.table(_STORED, facets=_one_of(facets), among=among, measure=Sql(measure), shared=SHARED)
        last = rows[measure][limit - 1].as_py() if limit and len(rows) >= limit else 0
        if last >= least:
            break
        least = max(last, least // 2 if least > _unit(measure) else 0)
    if limit and len(rows) > limit:  # labels decide a tie
        rows = rows.filter(pc.greater_equal(rows[measure], rows[measure][limit - 1]))
    labels = reader.look_up(_LABELS, rows["person"].to_pylist())
    rows = rows.set_column(0, "author", labels["author"].take(pc.index_in(rows["person"], labels["person"])))
    return _as_shown(rows.sort_by([(measure, "descending"), ("author", "ascending")])[: limit or None])


def _may_reach(reader: Reader, facets: list[int], measure: str, least: int) -> Sql:
    """A condition on a row of totals. Whoever has 900 papers in 10 facets has 900 in all, and 90 in one of them."""

    def reaching(facets: list[int]) -> Sql:
        share, column = -(-least // (len(facets) or 1)), measure.replace("fractional_papers", "billionths")
        papers = -(-share // _unit(measure))  # no measure exceeds them, and they are indexed
        return reader.sql(_REACHING, facets=facets, papers=papers, column=Sql(column), least=share)

    if len(facets) == 1:
        return reader.sql("papers >= {it}", it=least // _unit(measure))
    persons = reader.column("{it} {limit}", it=reaching([EVERYTHING]), limit=limited(_FEW))
    if len(persons) == _FEW:
        both = reader.column("{one} AND person IN ({all})", one=reaching(facets), all=reaching([EVERYTHING]))
        persons = sorted(set(both))
    return reader.sql("person IN {it}", it=persons) if len(persons) <= MOST_KEYS else ALL


def _unit(measure: str) -> int:
    return 10**9 if measure == "fractional_papers" else 1


def _one_of(facets: list[int]) -> Sql:
    """Years as a range, which a server finds in one step for each person."""
    if len(facets) > 1 and max(facets) - min(facets) < 10_000:
        return Sql("facet BETWEEN ? AND ?", (min(facets), max(facets)))
    return joined("OR", (Sql("facet = ?", (facet,)) for facet in facets))


def _as_shown(rows: pa.Table) -> pa.Table:
    *columns, billionths = rows.columns
    return pa.table([*columns, [value / 1e9 for value in billionths.to_pylist()]], schema=SCHEMA)
