"""Keeping `author_year` in step with a merge.

Counting a touched author again would not follow the merge's size: a few thousand papers touch the prolific authors, and
so a good part of all authorships. Instead the credits of the touched publications are counted before and after, and
`author_year` takes the difference.
"""

import pyarrow.compute as pc

from loaders.merge.scratch_db import ScratchDB
from loaders.merge.stored_records import Ids, StoredRecords, fetch_by, minus, union
from loaders.target import Tables
from loaders.views import CHOSEN_CREDITS_SQL, SHARES_SQL, WORKS_SQL
from mr.model.derived import CREDITS, DUPLICATES, WORK_FIELDS
from mr.model.tables import ALIASES, AUTHOR_YEAR, AUTHOR_YEAR_SQL, AUTHORSHIPS, DBLP, PUBLICATIONS
from mr.pipeline.partitions import among

_DERIVED = (DUPLICATES, WORK_FIELDS, CREDITS)
_NAMES = {table.name: table.name for table in (AUTHORSHIPS, ALIASES, *_DERIVED)}
_PUBLICATIONS = f"(SELECT p.* REPLACE (d.duplicate_of AS duplicate_of) FROM p LEFT JOIN {DUPLICATES.name} d USING (id))"
_WORKS = WORKS_SQL.format(publications=_PUBLICATIONS, **_NAMES)
_CREDITS = CHOSEN_CREDITS_SQL.format(columns=", p.year", where="TRUE", works=f"({_WORKS})", **_NAMES)
_COUNTED = AUTHOR_YEAR_SQL.format(shares=SHARES_SQL.format(credits=f"({_CREDITS})"))

# In whole billionths, as AUTHOR_YEAR_SQL sums them, adding and subtracting are exact.
_SIGNED = """
SELECT author, year, {sign} * papers AS papers, {sign} * first_author_papers AS firsts,
       {sign} * round(fractional_papers * 1e9) AS billionths
FROM {rows}
"""
_SUMMED = """
SELECT author, year, sum(papers)::BIGINT AS papers, sum(firsts)::BIGINT AS firsts, sum(billionths) AS billionths
FROM {rows} GROUP BY author, year
"""


class Tally:
    """Call `withdraw` before anything that affects a publication's credits changes, and `finish` at the end."""

    def __init__(self, tables: Tables, records: StoredRecords, scratch: ScratchDB, is_matched: bool) -> None:
        """Unless the database `is_matched`, it has only dblp, and the tables of works and persons are empty."""
        self._tables, self._records, self._scratch, self._is_matched = tables, records, scratch, is_matched
        self.withdrawn = union()
        scratch.ask("CREATE TABLE tally (author TEXT, year INTEGER, papers BIGINT, firsts BIGINT, billionths DOUBLE)")

    def withdraw(self, ids: Ids, are_stored: bool = True) -> None:
        ids = minus(union(ids), self.withdrawn)
        self.withdrawn = union(self.withdrawn, ids)
        if are_stored:
            self._count(ids, -1)

    def finish(self) -> None:
        self._count(self.withdrawn, +1)
        ask = self._scratch.ask
        changes = ask(f"FROM ({_SUMMED.format(rows='tally')}) WHERE papers <> 0 OR firsts <> 0 OR billionths <> 0")
        if changes:
            stored = self._tables.take(AUTHOR_YEAR, changes.select(["author", "year"]))
            summed = _SUMMED.format(rows=f"(FROM changes UNION ALL {_SIGNED.format(sign=1, rows='stored')})")
            sql = f"SELECT * REPLACE (billionths / 1e9 AS billionths) FROM ({summed}) WHERE papers > 0 ORDER BY ALL"
            rows = ask(sql, changes=changes, stored=stored).rename_columns(AUTHOR_YEAR.names)
            self._tables.fill(AUTHOR_YEAR, rows.cast(AUTHOR_YEAR.schema).to_batches())

    def _count(self, ids: Ids, sign: int) -> None:
        publications = self._records.get(PUBLICATIONS, ids)
        authorships = self._records.get(AUTHORSHIPS, publications["id"])
        if not authorships:
            return
        of_dblp = publications["id"].filter(pc.equal(publications["source"], DBLP))
        rows = {table.name: fetch_by(self._tables, table, ids if self._is_matched else ids[:0]) for table in _DERIVED}
        rows[ALIASES.name] = fetch_by(self._tables, ALIASES, union(among(authorships, of_dblp)["name"]))
        sql = "INSERT INTO tally " + _SIGNED.format(sign=sign, rows=f"({_COUNTED})")
        self._scratch.ask(sql, p=publications, authorships=authorships, **rows)
