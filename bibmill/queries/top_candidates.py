"""Who can have a given number of papers. That spares summing up the millions who cannot be on a list."""

from itertools import accumulate
from math import inf

from bibmill.queries.reader import Reader, Sql

_LONGEST_LIST = 400_000  # rows whose names, which repeat, fit one statement to a server
_LOW = 3  # nine in ten rows have fewer papers, and a server's index lets it skip them

_SPREAD = "SELECT year, FLOOR({it}) AS level, COUNT(*) FROM {years} y WHERE {it} >= {low} GROUP BY year, level"
_YEARS = "SELECT DISTINCT papers, year FROM {years} y"  # as the index has them
_AT_LEAST = "{it} >= {least} AND papers >= {least}"  # no measure exceeds `papers`, the one with an index


class Spread:
    """How many rows of some `author_year` have each level of a measure, by year."""

    def __init__(self, reader: Reader, years: Sql, measure: str) -> None:
        self._reader, self._years, self._measure = reader, years, Sql(measure)
        self._counts = reader.rows(_SPREAD, it=self._measure, years=years, low=_LOW * reader.indexed)
        if reader.indexed:  # any year may have any number of the rows that were skipped
            self._counts += [(year, _LOW - 1, inf) for year in {year for _, year in reader.rows(_YEARS, years=years)}]
        self._counts.sort(key=lambda count: -count[1])

    def outstanding(self, rows: int) -> Sql:
        """Whether a row is among the highest, of which there are at most so many."""
        above = accumulate(count for _, _, count in self._counts)
        level = next((level for (_, level, _), seen in zip(self._counts, above, strict=True) if seen >= rows), 0)
        return self._reader.sql(_AT_LEAST, it=self._measure, least=level + 1)

    def reaching(self, total: float) -> Sql | None:
        """A condition that every author with such a total meets, or None if too many would.

        If the data has 30 years in which nobody has 10 papers and 20 others, whoever has 900 papers has a year with
        30 or more.
        """
        if not total:
            return None
        ceilings = {year: level + 1 for year, level, _ in reversed(self._counts)}
        least = fullest_year(total, sorted(ceilings.values())) - 1e-6
        rows = sum(count for _, level, count in self._counts if level + 1 > least)
        if self._reader.indexed and rows > _LONGEST_LIST:
            return None
        having = "SELECT author FROM {years} y WHERE " + _AT_LEAST
        return self._reader.among("author", having, years=self._years, it=self._measure, least=least)


def fullest_year(total: float, ceilings: list[float]) -> float:
    """The least that the fullest year holds when a total is spread over years with these rising ceilings."""
    spent = accumulate(ceilings, initial=0)
    return max((total - before) / left for before, left in zip(spent, range(len(ceilings), 0, -1), strict=False))
