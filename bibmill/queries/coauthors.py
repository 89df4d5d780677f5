"""The selected works of a few authors: how many each has in a year, and how many each two share."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from bibmill.queries.credits import teams
from bibmill.queries.selection import Selection
from loaders.index.tables import key
from mr.model.arrays import is_among
from mr.model.tuples import rows_of

_TOTALS = "SELECT author, year, papers FROM {totals} y WHERE author IN {names}"
_COUNTED = """
SELECT author, year, COUNT(DISTINCT publication_id) FROM {teams} c WHERE author IN {names} GROUP BY author, year
"""
_INDEXED_YEARS = """
SELECT c.author, p.year, COUNT(DISTINCT p.work) FROM {bibmill_index_credits} c
JOIN {bibmill_index_works} p ON p.work = c.work WHERE c.person IN {persons} AND {where} GROUP BY c.author, p.year
"""
_INDEXED = "SELECT DISTINCT work, author FROM {bibmill_index_credits} WHERE person IN {persons}"
_CREDITED = "SELECT DISTINCT publication_id AS work, author FROM {teams} c WHERE author IN {names}"


def works_by_year(selection: Selection, names: list[str]) -> Counter[tuple[str, int | None]]:
    reader = selection.reader
    if selection.labels.keys() <= {"years"}:
        rows = reader.rows(_TOTALS, totals=selection.author_year, names=names)
    elif where := selection.where_indexed:
        rows = reader.rows(_INDEXED_YEARS, persons=list(map(key, names)), where=where)
    else:
        rows = reader.rows(_COUNTED, teams=teams(reader, names, selection.where), names=names)
    return Counter({(author, year): count for author, year, count in rows})


def shared_works(selection: Selection, names: list[str]) -> Counter[tuple[str, str]]:
    """By the two names in order, and in the order of those."""
    if not names:
        return Counter()
    credits = _credits(selection, names)
    pairs = credits.join(credits.rename_columns(["work", "other"]), "work", join_type="inner")
    counts = (
        pairs.filter(pc.field("author") < pc.field("other"))
        .group_by(["author", "other"])
        .aggregate([([], "count_all")])
    )
    return Counter({(one, other): count for one, other, count in sorted(rows_of(counts))})


def _credits(selection: Selection, names: list[str]) -> pa.Table:
    reader = selection.reader
    if reader.has_index:
        rows = reader.table(_INDEXED, persons=list(map(key, names)))
        return rows.filter(is_among(rows["work"].to_numpy(), selection.numbers)) if selection.labels else rows
    return reader.table(_CREDITED, teams=teams(reader, names, selection.where), names=names)
