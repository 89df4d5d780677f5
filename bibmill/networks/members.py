"""What each network is made of.

Each function fills two tables of the scratch database, and says what it could not use. `nodes` has `id`, `label`, the
network's own columns and the `size` that ranks a node. `members` has a row per `node` and thing that it has, `via`: two
nodes are linked by each thing that they share. In the directed network, `via` is a node that links to `node`.
"""

from bibmill.networks.references import store_references
from bibmill.queries import subjects
from bibmill.queries.ranking import SHARED_NAMES
from bibmill.queries.reader import ALL, Sql
from bibmill.queries.selection import Selection
from loaders.merge.scratch_db import ScratchDB

_CREDITS = "SELECT publication_id, author FROM {credits} c WHERE author IS NOT NULL"
_AUTHORS = """
CREATE TABLE members AS SELECT DISTINCT publication_id AS via, author::TEXT AS node FROM credits;
CREATE TABLE nodes AS
SELECT node AS id, node AS label, count(*) AS papers, node IN (FROM shared) AS disambiguation, papers AS size
FROM members GROUP BY node
"""
_YEARS = "SELECT p.id, p.year FROM {works} p WHERE {where}"
_KEYWORDS = f"""
CREATE TABLE members AS WITH {subjects.LABELS}
SELECT DISTINCT id AS via, labels.name AS node FROM named JOIN spellings USING (name) JOIN labels USING (number);
CREATE TABLE nodes AS
SELECT node AS id, node AS label, count(*) AS papers, round(avg(year), 2) AS mean_year, papers AS size
FROM members JOIN years ON years.id = via GROUP BY node
"""
_WORK_CITATIONS = """
SELECT citing AS via, cited AS node FROM {work_citations} w
WHERE citing IN (SELECT id FROM {works} p WHERE {where}) AND cited IN (SELECT id FROM {works} p WHERE {where})
"""
_CITING_OR_CITED = """
CREATE TABLE nodes AS SELECT id::TEXT AS id, NULL::TEXT AS label, sum(cited)::BIGINT AS citations, count(*) AS size
FROM (SELECT via AS id, 0 AS cited FROM members UNION ALL SELECT node, 1 FROM members) GROUP BY id
"""
_COCITED = """
CREATE TABLE members AS SELECT DISTINCT citing AS via, cited AS node FROM cites;
CREATE TABLE nodes AS SELECT cited AS id, min(text) AS label, count(DISTINCT citing) AS citations, citations AS size
FROM cites GROUP BY cited
"""
# A work's size is the sum of its links' weights, which takes no pairs to find.
_COUPLED = """
CREATE TABLE members AS SELECT DISTINCT cited AS via, citing AS node FROM cites;
CREATE TABLE nodes AS SELECT node AS id, NULL::TEXT AS label, count(*) AS "references", sum(others) AS size
FROM (SELECT node, count(*) OVER (PARTITION BY via) - 1 AS others FROM members) GROUP BY node
"""


def coauthors(selection: Selection, scratch: ScratchDB) -> list[str]:
    credits = selection.reader.stream(_CREDITS, credits=selection.credits())
    scratch.put("credits", credits.schema, credits)
    scratch.ask(_AUTHORS, shared=selection.reader.table(SHARED_NAMES))
    return []


def keywords(selection: Selection, scratch: ScratchDB, scheme: str | None = None) -> list[str]:
    """It leaves the table `years` too, with each work's `id` and `year`."""
    years = selection.reader.stream(_YEARS, where=selection.where)
    scratch.put("years", years.schema, years)
    only = Sql("t.scheme = ?", (scheme.lower(),)) if scheme else ALL
    scratch.ask(_KEYWORDS, spellings=subjects.numbered_spellings(selection, "keywords", scratch, only))
    return []


def citations(selection: Selection, scratch: ScratchDB) -> list[str]:
    pairs = selection.reader.stream(_WORK_CITATIONS, where=selection.where)
    scratch.put("members", pairs.schema, pairs)
    scratch.ask(_CITING_OR_CITED)
    return []


def cocitation(selection: Selection, scratch: ScratchDB) -> list[str]:
    left_out = store_references(selection, scratch)
    scratch.ask(_COCITED)
    return left_out


def coupling(selection: Selection, scratch: ScratchDB) -> list[str]:
    left_out = store_references(selection, scratch)
    scratch.ask(_COUPLED)
    return left_out
