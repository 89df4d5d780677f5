"""Taking records out of the bibliographic tables and putting others in, with all that derives from them to match.

The work grows with the records that change, not with the tables. Counting a touched author again would not do that:
a few thousand papers touch the prolific authors, and so a good part of all authorships. Instead the credits of the
touched publications are counted before and after, and `author_year` takes the difference.
"""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from loaders import target
from loaders.catalog.tables import VERSIONS
from loaders.merge import aliases, duplicates
from loaders.merge.scratch_db import ScratchDB
from loaders.target import Rows, Tables, authorships_of, only, portions
from loaders.views import CHOSEN_CREDITS_SQL, SHARES_SQL
from mr.model.derived import CREDITS
from mr.model.tables import (
    ALIASES,
    AUTHOR_YEAR,
    AUTHOR_YEAR_SQL,
    AUTHORSHIPS,
    PERSON_NAMES,
    PUBLICATIONS,
    RECORD_TABLES,
    Table,
)

# The first column of each is a record's id. `person_names` goes by itself.
_OWNED = [table for table in (*RECORD_TABLES, VERSIONS) if table != PERSON_NAMES]

_CREDITS = CHOSEN_CREDITS_SQL.format(
    columns=", p.year",
    where="TRUE",
    works="(FROM publications WHERE duplicate_of IS NULL)",
    **{table.name: table.name for table in (PUBLICATIONS, AUTHORSHIPS, ALIASES, CREDITS)},
)
_SHARES = SHARES_SQL.format(credits=f"({_CREDITS})")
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


def merge(
    tables: Tables,
    scratch_db: ScratchDB,
    leaving: pa.Table,
    entering: pa.Table,
    rows: Callable[[Table], Rows],
    suspects: pa.Table | None,
) -> None:
    """Delete the records with the `leaving` ids, then add the `rows` of those with the `entering` ids.

    Duplicates are sought around both and around the `suspects`, or not at all if that is None: one source has none.
    """
    tally = _Tally(tables, scratch_db)
    # A small merge keeps its new rows at hand. A large one reads them back, a portion at a time.
    is_small = len(entering) <= target.PORTION
    held = {
        table: pa.Table.from_batches((batch.cast(table.schema) for batch in rows(table)), table.schema)
        for table in ((PERSON_NAMES, PUBLICATIONS, AUTHORSHIPS) if is_small else (PERSON_NAMES,))
    }
    unheld = entering.slice(0, 0) if is_small else entering
    realiased = aliases.exchange_names(tables, scratch_db, leaving, held[PERSON_NAMES])
    ids = tables.fetch(only(AUTHORSHIPS, "publication_id"), realiased.select(["name"]))[0].unique()
    renamed = pa.table({"id": ids.filter(pc.invert(pc.is_in(ids, leaving["id"])))})
    gone = [] if suspects is None else [duplicates.works(tables, scratch_db, ids) for ids in portions(leaving)]
    tally.count(renamed, -1)
    tally.count(leaving, -1, removing=True)

    aliases.apply(tables, realiased)
    for table in _OWNED:
        if table not in (PUBLICATIONS, AUTHORSHIPS):
            tables.delete(table, leaving.rename_columns(table.names[:1]))
        tables.fill(table, held[table].to_batches() if table in held else rows(table))
    tally.count(pa.concat_tables([renamed, unheld]), +1)
    if is_small:
        tally.add(held[PUBLICATIONS], held[AUTHORSHIPS], +1)

    if suspects is not None:
        come = [duplicates.works(tables, scratch_db, ids) for ids in portions(pa.concat_tables([unheld, suspects]))]
        if is_small:
            come.append(duplicates.described(scratch_db, held[PUBLICATIONS], held[AUTHORSHIPS]))
        for works in portions(*gone, *come):
            changes = duplicates.changes(tables, scratch_db, works)
            tally.count(changes.select(["id"]), -1)
            duplicates.mark(tables, changes)
            tally.count(changes.select(["id"]), +1)
    tally.apply()


class _Tally:
    """The changes to `author_year`."""

    def __init__(self, tables: Tables, scratch_db: ScratchDB) -> None:
        self._tables, self._scratch_db = tables, scratch_db
        scratch_db.ask(
            "CREATE TABLE tally (author TEXT, year INTEGER, papers BIGINT, firsts BIGINT, billionths DOUBLE)"
        )

    def count(self, ids: pa.Table, sign: int, removing: bool = False) -> None:
        """Add or subtract what some publications count for as the tables are now, perhaps `removing` them and their
        authorships on the way."""
        get = self._tables.take if removing else self._tables.fetch
        for portion in portions(ids):
            publications = get(only(PUBLICATIONS, "id", "source", "year", "duplicate_of"), portion)
            self.add(publications, authorships_of(publications, get), sign)

    def add(self, publications: pa.Table, authorships: pa.Table, sign: int) -> None:
        """Add or subtract what these rows count for, with the aliases as they are now."""
        if not authorships:
            return
        of_dblp = publications["id"].filter(pc.equal(publications["source"], "dblp"))
        names = authorships["name"].filter(pc.is_in(authorships["publication_id"], of_dblp)).unique()
        self._scratch_db.ask(
            "INSERT INTO tally " + _SIGNED.format(sign=sign, rows=f"({AUTHOR_YEAR_SQL.format(shares=_SHARES)})"),
            publications=publications,
            authorships=authorships,
            bibmill_credits=CREDITS.schema.empty_table(),
            bibmill_aliases=self._tables.fetch(ALIASES, pa.table({"name": names})),
        )

    def apply(self) -> None:
        ask = self._scratch_db.ask
        changes = ask(f"FROM ({_SUMMED.format(rows='tally')}) WHERE papers <> 0 OR firsts <> 0 OR billionths <> 0")
        if changes:
            stored = self._tables.take(AUTHOR_YEAR, changes.select(["author", "year"]))
            summed = _SUMMED.format(rows=f"(FROM changes UNION ALL {_SIGNED.format(sign=1, rows='stored')})")
            sql = f"SELECT * REPLACE (billionths / 1e9 AS billionths) FROM ({summed}) WHERE papers > 0 ORDER BY ALL"
            rows = ask(sql, changes=changes, stored=stored).rename_columns(AUTHOR_YEAR.names)
            self._tables.fill(AUTHOR_YEAR, rows.cast(AUTHOR_YEAR.schema).to_batches())
