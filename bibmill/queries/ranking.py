"""The authors with the most papers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import pyarrow as pa

from bibmill.queries.credits import author_year
from bibmill.queries.reader import ALL, Sql, limited
from bibmill.queries.selection import Selection
from bibmill.queries.top_candidates import Spread
from mr.errors import UsageError

Counting: TypeAlias = Literal["whole", "first", "fractional"]
MEASURES = {"whole": "papers", "first": "first_author_papers", "fractional": "fractional_papers"}
SAMPLED = 1000  # outstanding years, for each place on the list
GOOD_SHARE = 0.25  # of all papers; under a narrower filter too many authors could be on the list
_LEEWAY = 0.9  # for chance: in half of all papers, the last place has about half of its total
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
_COUNTS = {"papers": ALL, "first_author_papers": Sql("position = 1")}
_COUNTED = """
SELECT author FROM (SELECT author, COUNT(*) AS papers FROM {credits} c WHERE {where} GROUP BY author) totals
WHERE NOT ({shared}) ORDER BY papers DESC, author {limit}
"""
_REACHING = "SELECT author FROM {years} y WHERE {where} GROUP BY author HAVING SUM({measure}) >= {total} - 1e-6"


def top(selection: Selection, by: Counting = "whole", limit: int | None = 20) -> pa.Table:
    if by not in MEASURES:
        raise UsageError(f"Authors cannot be counted by {by!r}. Choose from {', '.join(MEASURES)}.")
    selection.reader.require_publications()
    ranking = _Ranking(selection, MEASURES[by], limit or 0)
    if limit and selection.by_years_alone:
        return ranking.of_years()
    if limit and selection.is_wide:
        return ranking.of_many()
    return ranking.totals(selection.author_year)


@dataclass
class _Ranking:
    """The ways to one list."""

    selection: Selection
    measure: str
    limit: int

    def totals(self, years: Sql, where: Sql = ALL) -> pa.Table:
        ranked = self._ask(_TOTALS, years=years, where=where)
        return pa.table(ranked.columns, schema=SCHEMA)

    def of_years(self) -> pa.Table:
        """With no filter but the years."""
        return self.totals(self.selection.stored_years, self._spread.reaching(self._floor()) or ALL)

    def of_many(self) -> pa.Table:
        """Nobody has more papers under a filter than without it. So if the filter keeps a good share of all papers,
        the busiest authors are counted first, down to a total that the last place will probably reach."""
        share = self.selection.share
        if share >= GOOD_SHARE and (where := self._spread.reaching(floor := _LEEWAY * share * self._floor())):
            busiest = self._ask(_REACHING, years=self.selection.stored_years, where=where, total=floor)
            ranked = self._of(busiest["author"].to_pylist())
            if self._last_place(ranked) >= floor:
                return ranked
        return self._of(None)

    def _of(self, names: list[str] | None) -> pa.Table:
        """The list of some authors, or of all."""
        reader, selection = self.selection.reader, self.selection
        if self.measure in _COUNTS:  # counting is far cheaper than sharing out, so that is done for the winners alone
            credits = selection.credits() if names is None else selection.credits_of(names)
            names = self._ask(_COUNTED, credits=credits, where=_COUNTS[self.measure])[0].to_pylist()
        if names is None:
            return self.totals(selection.author_year)
        years = author_year(reader, selection.teams_of(names, "year"))
        return self.totals(years, reader.sql("author IN {names}", names=names))

    def _floor(self) -> float:
        """What the last place takes at least, with no filter but the years. Outstanding years show that cheaply."""
        outstanding = self._spread.outstanding(SAMPLED * self.limit)
        return self._last_place(self.totals(self.selection.stored_years, outstanding))

    def _last_place(self, ranked: pa.Table) -> float:
        return ranked[self.measure][-1].as_py() if len(ranked) == self.limit else 0

    def _ask(self, template: str, **arguments: Any) -> pa.Table:
        own = {"measure": Sql(self.measure), "limit": limited(self.limit), "shared": self._shared}
        return self.selection.reader.table(template, **own, **arguments)

    @cached_property
    def _shared(self) -> Sql:
        return self.selection.reader.among("author", SHARED_NAMES)

    @cached_property
    def _spread(self) -> Spread:
        return Spread(self.selection.reader, self.selection.stored_years, self.measure)
