"""Citations, as the sources count them or within the database, and the most cited works."""

from typing import Literal, TypeAlias

import pyarrow as pa

from bibmill.queries.reader import Sql, limited
from bibmill.queries.selection import Selection
from mr.errors import BibmillError, UsageError

Citations: TypeAlias = Literal["source", "local"]

_CITED = {
    "source": "SELECT p.id, p.cited_by AS cited FROM {works} p WHERE p.cited_by > 0",
    "local": "SELECT w.cited AS id, COUNT(*) AS cited FROM {work_citations} w GROUP BY w.cited",
}
_LACKS = {
    "source": "No source gave these works a count of citations.",
    "local": "No stored work cites one of these works.",
}
_ANY = "SELECT 1 FROM {cited} n JOIN {works} p ON p.id = n.id WHERE {where} LIMIT 1"
_WORKS = """
SELECT p.id, p.year, p.title, p.venue, n.cited FROM {cited} n JOIN {works} p ON p.id = n.id WHERE {where}
ORDER BY n.cited DESC, p.id {limit}
"""


def counts(selection: Selection, kind: Citations | None) -> tuple[Citations, Sql]:
    """Which citations count, and a relation of the `id` of each cited work and how often it is `cited`. Unless told,
    they are the sources' if those gave any."""
    if kind not in (None, *_CITED):
        raise UsageError(f"There are no {kind!r} citations. Choose from {', '.join(_CITED)}.")
    kinds: list[Citations] = [kind] if kind else ["source", "local"]
    for each in kinds:
        if any_cited(selection, each):
            return each, selection.reader.sql(f"({_CITED[each]})")
    lacks = " ".join(_LACKS[each] for each in kinds)
    raise BibmillError(f"{lacks} Load records with their citations, as Scopus, Web of Science or OpenAlex give them.")


def any_cited(selection: Selection, kind: Citations) -> bool:
    return bool(selection.reader.rows(_ANY, cited=selection.reader.sql(f"({_CITED[kind]})"), where=selection.where))


def most_cited(selection: Selection, kind: Citations | None, limit: int | None) -> pa.Table:
    kind, cited = counts(selection, kind)
    rows = selection.reader.table(_WORKS, cited=cited, where=selection.where, limit=limited(limit))
    names = {"id": pa.string(), "year": pa.int32(), "title": pa.string(), "venue": pa.string()}
    return pa.table(rows.columns, schema=pa.schema(names | {f"{kind}_citations": pa.int64()}))
