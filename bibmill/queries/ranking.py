"""The authors with the most papers."""

from itertools import accumulate
from typing import Literal, TypeAlias

import pyarrow as pa

from bibmill.queries.credits import author_year
from bibmill.queries.reader import Reader, Sql, limited
from bibmill.queries.selection import MANY, Selection
from mr.errors import UsageError

Counting: TypeAlias = Literal["whole", "first", "fractional"]
MEASURES = {"whole": "papers", "first": "first_author_papers", "fractional": "fractional_papers"}
SAMPLED = 1000  # outstanding years, for each place on the list
SCHEMA = pa.schema(
    {"author": pa.string(), "papers": pa.int64(), "first_author_papers": pa.int64(), "fractional_papers": pa.float64()}
)

SHARED_NAMES = "SELECT name FROM {persons} WHERE subtype = 'disambiguation' AND name IS NOT NULL"
# Shares are summed as whole billionths, so that equal counts tie exactly.
_TOTALS = """
SELECT * FROM (
    SELECT author, SUM(papers) AS papers, SUM(first_author_papers) AS first_author_papers,
           SUM(ROUND(fractional_papers * 1e9)) / 1e9 AS fractional_papers
    FROM {years} y WHERE {where} GROUP BY author
) totals
WHERE {measure} > 0 AND NOT ({shared}) ORDER BY {measure} DESC, author {limit}
"""
_COUNTED = """
SELECT author FROM (SELECT author, COUNT(*) AS papers FROM {credits} c WHERE {where} GROUP BY author) totals
WHERE NOT ({shared}) ORDER BY papers DESC, author {limit}
"""
_SPREAD = "SELECT year, FLOOR({measure}) AS level, COUNT(*) FROM {years} y GROUP BY year, level"
_LONGEST_LIST = 200_000  # names that fit one statement to a server
_ALL = Sql("1 = 1")


def top(selection: Selection, by: Counting = "whole", limit: int | None = 20) -> pa.Table:
    if by not in MEASURES:
        raise UsageError(f"Authors cannot be counted by {by!r}. Choose from {', '.join(MEASURES)}.")
    reader, measure = selection.reader, MEASURES[by]
    reader.require_publications()
    if limit and selection.by_years_alone:
        return _totals(reader, selection.author_year, measure, _contenders(selection, measure, limit), limit)
    if limit and by != "fractional" and selection.count >= MANY:
        # Counting is far cheaper than sharing out, so that is done for the winners alone.
        where = Sql("position = 1") if by == "first" else _ALL
        shared = reader.among("author", SHARED_NAMES)
        names = reader.column(_COUNTED, credits=selection.credits(), where=where, shared=shared, limit=limited(limit))
        years = author_year(reader, selection.credits_with(names, "year"))
        return _totals(reader, years, measure, reader.sql("author IN {names}", names=names), limit)
    return _totals(reader, selection.author_year, measure, _ALL, limit)


def _totals(reader: Reader, years: Sql, measure: str, where: Sql, limit: int | None) -> pa.Table:
    shared = reader.among("author", SHARED_NAMES)
    ranked = reader.table(_TOTALS, years=years, where=where, shared=shared, measure=Sql(measure), limit=limited(limit))
    return pa.table(ranked.columns, schema=SCHEMA)


def _contenders(selection: Selection, measure: str, limit: int) -> Sql:
    """A condition that every author on the list meets, which spares summing up the millions who cannot be on it.

    Summing only outstanding years shows cheaply that the last place takes at least, say, 900 papers. If the data
    has 30 years in which nobody has 10 papers and 20 others, whoever has 900 papers has a year with 30 or more.
    """
    reader, years, column = selection.reader, selection.author_year, Sql(measure)
    spread = sorted(reader.rows(_SPREAD, measure=column, years=years), key=lambda row: -row[1])
    rows_above = accumulate(rows for _, _, rows in spread)
    outstanding = next((row[1] for row, rows in zip(spread, rows_above, strict=True) if rows >= SAMPLED * limit), 0)
    leaders = _totals(reader, years, measure, reader.sql("{it} > {level}", it=column, level=outstanding), limit)
    if len(leaders) < limit:
        return _ALL
    ceilings = {year: level + 1 for year, level, _ in reversed(spread)}
    least = _fullest_year(leaders[measure][-1].as_py(), sorted(ceilings.values())) - 1e-6
    if reader.indexed and sum(rows for _, level, rows in spread if level + 1 > least) > _LONGEST_LIST:
        return _ALL
    return reader.among(
        "author", "SELECT author FROM {years} y WHERE {it} >= {least}", years=years, it=column, least=least
    )


def _fullest_year(total: float, ceilings: list[float]) -> float:
    """The least that the fullest year holds when a total is spread over years with these rising ceilings."""
    spent = accumulate(ceilings, initial=0)
    return max((total - before) / left for before, left in zip(spent, range(len(ceilings), 0, -1), strict=False))
