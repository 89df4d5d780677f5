"""The parts of a report that only some sources can fill: citations, keywords, countries and institutions."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from bibmill.networks import members
from bibmill.networks.links import Bounds, linked
from bibmill.queries import citations, subjects
from bibmill.queries.citations import Citations
from bibmill.queries.reader import Sql
from bibmill.queries.selection import Selection
from bibmill.report.facts import LEADERS, LISTED, Facts
from mr.model.tables import DBLP
from mr.model.tuples import rows_of

_ENOUGH = 0.05  # the share of the works that must have a field, for a ranking to say anything of them all
_MOST_CITED = 10
_HAVING = """
SELECT COUNT(DISTINCT p.id) FROM {table} t JOIN {publications} r ON r.id = t.publication_id
JOIN {works} p ON p.id = COALESCE(r.duplicate_of, r.id) WHERE {where} AND {condition}
"""
_COUNTED = "SELECT COUNT(p.cited_by) FROM {works} p WHERE {where}"
_BY_YEAR = """
SELECT node, year, count(*) FROM members JOIN years ON years.id = via WHERE node IN (SELECT id FROM chosen) GROUP BY ALL
"""


@dataclass
class Ranking:
    works: int  # that have the field
    rows: list[Any]


@dataclass
class Cited(Ranking):
    kind: Citations


@dataclass
class Keywords:
    works: int
    are_authors: bool  # or else of every scheme
    papers: dict[str, int]  # the most frequent first
    per_year: Counter[tuple[str, int | None]]
    links: Counter[tuple[str, str]]


@dataclass
class Topics:
    """None is what too few works have."""

    cited: Cited | None = None
    keywords: Keywords | None = None
    countries: Ranking | None = None
    institutions: Ranking | None = None


def topics(selection: Selection, facts: Facts) -> Topics:
    least = facts.publication_count * _ENOUGH
    # dblp has none of these, but for the references of a few old papers. So its report takes no query more.
    if facts.publication_count - facts.sources[DBLP] + facts.duplicates < least:
        return Topics()

    def places(of: str, column: str) -> Ranking | None:
        works = _having(selection, "affiliations", f"t.{column} IS NOT NULL")
        return Ranking(works, rows_of(subjects.top(selection, of, "whole", None, LISTED))) if works >= least else None

    countries = places("countries", "country")
    if countries:
        countries.rows = [(_country(code), papers) for code, papers in countries.rows]
    return Topics(
        _cited(selection, least), _keywords(selection, least), countries, places("institutions", "institution")
    )


def _having(selection: Selection, table: str, condition: str = "1 = 1") -> int:
    """The works of which any record has a row in a table."""
    reader = selection.reader
    name = Sql(reader.database.name(table))
    return reader.column(_HAVING, table=name, where=selection.where, condition=Sql(condition))[0]


def _cited(selection: Selection, least: float) -> Cited | None:
    kind: Citations = "source"
    if (works := selection.reader.column(_COUNTED, where=selection.where)[0]) < least:
        kind, works = "local", _having(selection, "citations")
    if works < least or not citations.any_cited(selection, kind):
        return None
    return Cited(works, rows_of(citations.most_cited(selection, kind, _MOST_CITED)), kind)


def _keywords(selection: Selection, least: float) -> Keywords | None:
    """The authors' own if most works have them, since index terms start with `Humans`, `Female` and `Article`."""
    if (works := _having(selection, "keywords")) < least:
        return None
    own = _having(selection, "keywords", "t.scheme = 'author'")
    are_authors = own >= max(least, works / 2)
    with subjects.scratch_db() as scratch:
        members.keywords(selection, scratch, "author" if are_authors else None)
        scratch.ask("DELETE FROM nodes WHERE papers < 2")
        nodes, links, _ = linked(scratch, Bounds(max_nodes=LEADERS), "keywords", directed=False)
        if not nodes:
            return None
        per_year = rows_of(scratch.ask(_BY_YEAR, chosen=nodes))
    return Keywords(
        own if are_authors else works,
        are_authors,
        dict(rows_of(nodes.select(["id", "papers"]))),
        Counter({(keyword, year): papers for keyword, year, papers in per_year}),
        Counter({(one, other): weight for one, other, weight in rows_of(links)}),
    )


def _country(code: str) -> str:
    import pycountry  # which is slow to load

    country = pycountry.countries.get(alpha_2=code)
    return getattr(country, "common_name", country.name) if country else code
