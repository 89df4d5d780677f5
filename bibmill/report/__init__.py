"""The report: one HTML file with no script, which fetches nothing."""

from collections import Counter
from functools import partial
from pathlib import Path

import jinja2
from markupsafe import Markup

from bibmill.export.destination import text_file
from bibmill.queries.coauthors import shared_works
from bibmill.queries.selection import Selection
from bibmill.queries.terminal import harmless
from bibmill.report import charts
from bibmill.report.drawing import drawn
from bibmill.report.facts import LISTED, Facts, gather
from bibmill.report.network import LINES, network
from bibmill.report.prisma import Prisma, prisma
from bibmill.report.topics import Keywords, Topics, topics

_FULL, _HALF = 1080, 510  # the width inside a card, in pixels


def write(selection: Selection, path: Path) -> Path:
    selection.require_some()
    with text_file(path, selection) as file:
        facts = gather(selection)
        links = shared_works(selection, [leader["author"] for leader in facts.leaders])
        file.write(_page(facts, links, topics(selection, facts), prisma(selection.reader, facts), selection.labels))
    return path


def _charts(facts: Facts, shared: Counter, keywords: Keywords | None, years: range) -> dict[str, Markup]:
    """Those that have something to show."""
    svg = {}
    if years:
        svg["years"] = drawn("years", _FULL, partial(charts.per_year, facts, years))
    if any(year in years for year in facts.teams):
        svg["teams"] = drawn("teams", _HALF, partial(charts.team_sizes, facts, years))

    def ranked(heat: str, ring: str, papers: dict[str, int], per_year: Counter, links: Counter) -> None:
        names = list(papers)[:LISTED]
        if any(per_year[name, year] for name in names for year in years):
            svg[heat] = drawn(heat, _FULL, partial(charts.heat_map, names, per_year, years))
        if links:
            svg[ring] = drawn(ring, _FULL, partial(network, papers, links))

    ranked("heat", "network", {row["author"]: row["papers"] for row in facts.leaders}, facts.leader_years, shared)
    if keywords:
        ranked("keywords", "clusters", keywords.papers, keywords.per_year, keywords.links)
    return svg


def _page(facts: Facts, links: Counter, more: Topics, flow: Prisma | None, filters: dict[str, list[str]]) -> str:
    years = charts.span(facts)
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    pages.filters |= {"number": "{:,}".format, "text": harmless, "linked": lambda links: len(set().union(*links))}
    authored = sum(team[1] for team in facts.teams.values())
    return pages.get_template("page.html").render(
        facts=facts,
        filters=filters,
        years=years,
        links=links,
        svg=_charts(facts, links, more.keywords, years),
        topics=more,
        prisma=flow,
        lines=LINES,
        leaders=facts.leaders[:LISTED],
        undrawn=sum(count for (year, _), count in facts.per_year.items() if year not in years),
        mean_team=authored and sum(team.total() for team in facts.teams.values()) / authored,
        type_colours=charts.type_colours(facts),
        team_colours=charts.TEAM_COLOURS,
    )
