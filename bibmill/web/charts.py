"""The figures of the report's charts as plain lists. The templates draw them in HTML, where each bar is a link."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from bibmill.report import charts
from bibmill.report.drawing import OTHER, PALETTE
from bibmill.report.facts import LISTED, Facts


class Bar(NamedTuple):
    year: int
    total: int
    parts: list[tuple[str, str, int]]  # the label, colour and count of each layer, from the bottom


def colour(place: int) -> str:
    return PALETTE[place] if place < len(PALETTE) else OTHER


def per_year(counts: Mapping[int, int]) -> list[Bar]:
    return [_bar(year, {"": counts.get(year, 0)}, {"": PALETTE[0]}) for year in charts.fullest_century(Counter(counts))]


def of_report(facts: Facts) -> dict[str, Any]:
    years, colours = charts.span(facts), charts.type_colours(facts)
    types: dict[int, Counter[str]] = {year: Counter() for year in years}
    for (year, type), count in facts.per_year.items():
        if year in types:
            types[year][type if type in colours else "other"] += count
    leaders = facts.leaders[:LISTED]
    active = [year for year in years if any(facts.leader_years[row["author"], year] for row in leaders)]
    return {
        "type_colours": colours,
        "type_bars": [_bar(year, types[year], colours) for year in years],
        "undrawn": facts.publication_count - sum(counts.total() for counts in types.values()),
        "team_colours": charts.TEAM_COLOURS,
        "team_bars": [_bar(year, _bands(facts.teams.get(year, Counter())), charts.TEAM_COLOURS) for year in years],
        "leaders": leaders,
        "active": range(active[0], active[-1] + 1) if active else range(0),
    }


def _bar(year: int, counts: Mapping[str, int], colours: Mapping[str, str]) -> Bar:
    parts = [(label, its_colour, counts[label]) for label, its_colour in colours.items() if counts.get(label)]
    return Bar(year, sum(counts.values()), parts)


def _bands(at_least: Counter[int]) -> dict[str, int]:
    """From the number of works that have an n-th author, that of the works in each band of team sizes."""
    counts = [at_least[size] for size in charts.TEAMS.values()]
    return {band: count - larger for band, count, larger in zip(charts.TEAMS, counts, [*counts[1:], 0], strict=True)}
