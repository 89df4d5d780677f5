"""The charts that run along the years."""

from collections import Counter

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from bibmill.report.drawing import INK, OTHER, PALETTE, PHONE, label, sized, year_axis
from bibmill.report.facts import Facts

TEAMS = {"1": 1, "2": 2, "3–4": 3, "5–9": 5, "10+": 10}  # each band's smallest team
TEAM_COLOURS = dict(zip(TEAMS, ("#d5e4f3", "#a3c4e4", "#6199cf", "#2563a8", "#14365e"), strict=True))
_HEAT = LinearSegmentedColormap.from_list("heat", list(TEAM_COLOURS.values()), 48).with_extremes(bad="#f4f6f9")
_CENTURY = 100


def span(facts: Facts) -> range:
    counts: Counter[int] = Counter()
    for (year, _), count in facts.per_year.items():
        if year is not None:
            counts[year] += count
    return fullest_century(counts)


def fullest_century(counts: Counter[int]) -> range:
    """The years to draw: all, or the fullest century, so that one year typed as 202 does not squeeze the rest."""
    first = max(sorted(counts), key=lambda start: sum(counts[start + n] for n in range(_CENTURY)), default=None)
    return range(0) if first is None else range(first, max(year for year in counts if year < first + _CENTURY) + 1)


def type_colours(facts: Facts) -> dict[str, str]:
    """The commonest types; all others share grey."""
    counts: Counter[str] = Counter()
    for (_, type), count in sorted(facts.per_year.items(), key=lambda item: item[0][1]):
        counts[type] += count
    colours = dict(zip((type for type, _ in counts.most_common()), PALETTE, strict=False))
    return colours | ({"other": OTHER} if len(counts) > len(colours) else {})


def per_year(facts: Facts, years: range, figure: Figure, width: int) -> None:
    sized(figure, width, 220 if width == PHONE else 270)
    axes, colours = figure.subplots(), type_colours(facts)
    counts = {type: np.zeros(len(years)) for type in colours}
    for (year, type), count in facts.per_year.items():
        if year is not None and year in years:
            counts[type if type in colours else "other"][year - years.start] += count
    _stack(figure, years, {colours[type]: heights for type, heights in counts.items()})
    year_axis(axes, years, width)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(axis="y")


def team_sizes(facts: Facts, years: range, figure: Figure, width: int) -> None:
    sized(figure, width, 300 if width == PHONE else 330)
    above, below = figure.subplots(2, sharex=True, height_ratios=[1, 1.9])
    teams = [facts.teams.get(year, Counter()) for year in years]
    papers = np.array([team[1] or np.nan for team in teams])
    at_least = np.array([[team[size] for team in teams] for size in TEAMS.values()] + [[0] * len(years)])
    _stack(
        figure, years, dict(zip(TEAM_COLOURS.values(), np.nan_to_num(-np.diff(at_least, axis=0) / papers), strict=True))
    )
    year_axis(below, years, width)
    below.set(ylim=(0, 1), yticks=[0, 0.5, 1], ylabel="share of papers")
    below.yaxis.set_major_formatter(PercentFormatter(1))

    means = np.array([team.total() for team in teams]) / papers
    above.plot(years, means, color=PALETTE[1], linewidth=2, marker="o", markersize=4 if len(years) < 40 else 2)
    above.set(ylim=(0, np.nanmax(means) * 1.2), ylabel="mean")
    above.yaxis.set_major_locator(MaxNLocator(3, integer=True))
    above.tick_params(bottom=False)
    above.grid(axis="y")
    figure.align_ylabels()


def _stack(figure: Figure, years: range, layers: dict[str, np.ndarray]) -> None:
    """Stacked bars in the figure's last axes, as one outline a layer: a patch for each bar is ten times as slow."""
    half = 0.42 if len(years) > 5 else 0.3
    edges = np.add.outer(years, [-half, half]).ravel()
    bottom = np.zeros(len(edges) - 1)
    for colour, heights in layers.items():
        top = bottom.copy()
        top[::2] += heights
        figure.axes[-1].stairs(top, edges, baseline=bottom, fill=True, color=colour, linewidth=0)
        bottom = top


def heat_map(
    names: list[str], counts: Counter[tuple[str, int | None]], years: range, figure: Figure, width: int
) -> None:
    active = [year for year in years if any(counts[name, year] for name in names)] or years
    years = range(active[0], active[-1] + 1)
    papers = np.array([[counts[name, year] for year in years] for name in names])
    most, phone = max(2, papers.max()), width == PHONE
    cell = (width - (110 if phone else 200)) / len(years)
    numbered = cell > 6.5 * len(str(most)) + 4
    sized(figure, width, len(names) * (19 if phone else 24) + (30 if numbered else 75))

    axes = figure.subplots()
    cells = axes.pcolormesh(
        np.arange(years.start, years.stop + 1) - 0.5,
        np.arange(len(names) + 1) - 0.5,
        np.ma.masked_equal(papers, 0),
        cmap=_HEAT,
        norm=Normalize(1, most),
        edgecolors="white",
        linewidth=1.5 if cell > 9 else 0.3,
    )
    labels = [label(name, 18 if phone else 32) for name in names]
    axes.set_yticks(range(len(names)), labels, color=INK, size=10 if phone else 12)
    axes.invert_yaxis()
    axes.spines["bottom"].set_visible(False)
    year_axis(axes, years, width * 0.8)
    if numbered:
        for row, column in np.argwhere(papers):
            count = papers[row, column]
            colour = "white" if count - 1 > 0.45 * (most - 1) else INK
            axes.text(years[column], row, str(count), ha="center", va="center", size=10, color=colour, in_layout=False)
    else:
        shrink, ticks = 0.9 if phone else 0.25, MaxNLocator(4, integer=True)
        scale = figure.colorbar(
            cells, location="bottom", shrink=shrink, aspect=25, anchor=(1, 0), pad=0.02, ticks=ticks
        )
        scale.outline.set_visible(False)
