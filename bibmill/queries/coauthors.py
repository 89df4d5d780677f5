"""The selected works of a few authors: how many each has in a year, and how many each two share."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from bibmill.queries.credits import teams
from bibmill.queries.search_sources import Index
from bibmill.queries.selection import Filters, Selection
from loaders.index.tables import key
from mr.model.tuples import rows_of

_TOTALS = "SELECT author, year, papers FROM {totals} y WHERE author IN {names}"
_COUNTED = """
SELECT author, year, COUNT(DISTINCT publication_id) FROM {teams} c WHERE author IN {names} GROUP BY author, year
"""
_INDEXED = "SELECT DISTINCT work, author FROM {bibmill_index_credits} WHERE person IN {persons}"
_CREDITED = "SELECT DISTINCT publication_id AS work, author FROM {teams} c WHERE author IN {names}"


def works_by_year(selection: Selection, names: list[str]) -> Counter[tuple[str, int | None]]:
    reader = selection.reader
    if list(selection.labels) in ([], ["years"], ["author"]):  # stored, or from a few works
        rows = reader.rows(_TOTALS, totals=selection.author_year, names=names)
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
    if reader.has_index and selection.labels.keys() <= Filters.__annotations__.keys():  # not the hits of a search
        rows = reader.table(_INDEXED, persons=list(map(key, names)))
        return rows.filter(Index(selection).works(rows["work"].to_numpy()) >= 0)
    return reader.table(_CREDITED, teams=teams(reader, names, selection.where), names=names)
