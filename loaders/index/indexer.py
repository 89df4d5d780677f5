"""Computes the rows of the index in a scratch database, a portion of the works at a time, so that it is the same for
every target and a server only looks up rows."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from loaders.index import definitions, postings
from loaders.index.folding import folded, folded_names
from loaders.index.tables import (
    AUTHORS,
    CREDITS,
    EVERYTHING,
    FACETS,
    FILTERS,
    KEY_SQL,
    NAMES,
    PROFILES,
    SHARED,
    SUMS,
    TABLES,
    TOTALS,
    VENUES,
    WORDS,
    WORKS,
)
from loaders.merge.stored_records import fetch_by, union
from loaders.target import Readable, Tables, only
from loaders.views import CHOSEN_CREDITS_SQL, WORKS_SQL
from mr.cores import cores
from mr.model import derived
from mr.model.relation import Relation
from mr.model.tables import (
    ALIASES,
    AUTHOR_YEAR_SQL,
    AUTHORSHIPS,
    EXTRAS,
    KEYWORDS,
    PERSON_NAMES,
    PERSONS,
    PUBLICATIONS,
    Table,
)

PORTION = 100_000  # records
_QUIET = "SET enable_progress_bar = false"
_SLICES = 16  # of the keys, in which the totals are summed to bound the memory


class _OwnNames(dict):
    """In the scratch database each `{table}` has its plain name."""

    def __missing__(self, name: str) -> str:
        return name


def _plain(template: str) -> str:
    return template.format_map(_OwnNames(where="TRUE", columns="", work="p.work"))


_FACETS_OF_RECORDS = " UNION ".join(
    f"SELECT coalesce(duplicate_of, id) AS id, ['{name}', '{column}', {column}] AS facet FROM publications "
    f"WHERE {column} IS NOT NULL {'AND duplicate_of IS NULL' * (name == 'type')}"
    for name, columns in FILTERS.items()
    for column in columns
)
_NUMBERED = f"SELECT ($first + row_number() OVER (ORDER BY id) - 1)::INTEGER AS work, * FROM ({_plain(WORKS_SQL)})"
_WORKS = f"""
SELECT work, profile.*, venue, facets FROM works JOIN ({_plain(definitions.PROFILE_SQL)}) profile USING (id) JOIN (
    SELECT id, to_json(list(facet ORDER BY facet))::TEXT AS facets FROM (
        {_FACETS_OF_RECORDS} UNION ALL SELECT id, ['years', 'year', year::TEXT] FROM works WHERE year IS NOT NULL
    ) GROUP BY id
) USING (id) ORDER BY work
"""
_CREDITS = f"""
SELECT work, position, key(author) AS person, author
FROM ({_plain(CHOSEN_CREDITS_SQL)}) c JOIN works ON id = publication_id WHERE author IS NOT NULL ORDER BY ALL
"""
_SPELLINGS = " UNION ".join(map(_plain, definitions.SPELLINGS_SQL))
_NAMES = f"""
SELECT DISTINCT name, key(author) AS person, id FROM (
    SELECT id, key(folded) AS name, author FROM spellings
    UNION ALL SELECT id, key(name), author FROM ({" UNION ALL ".join(map(_plain, definitions.ORCIDS_SQL))})
    UNION ALL SELECT id, {SHARED}, author FROM ({_plain(definitions.SHARED_SQL)})
) WHERE name IS NOT NULL AND author IS NOT NULL
"""

# From here on, `some_works` and `some_credits` are rows of the index, new ones or stored ones.
_VALUES = """
SELECT facets, facet[1] AS filter, facet[2] AS field, facet[3] AS value
FROM (SELECT facets, unnest(from_json(facets, '[["TEXT"]]')) AS facet FROM (SELECT DISTINCT facets FROM some_works))
"""
_FACETED = """
SELECT work, CASE WHEN filter = 'years' THEN value::BIGINT ELSE key(filter || ':' || folded) END AS facet, field, value
FROM some_works JOIN texts USING (facets)
"""
# The rule of `author_year`, with a person in the place of the author and a facet in that of the year.
_SHARES = f"""(
SELECT person AS author, facet AS year, position, work AS paper, team
FROM some_credits JOIN (SELECT work, team FROM some_works) USING (work)
JOIN (SELECT work, facet FROM faceted UNION SELECT work, {EVERYTHING} FROM some_works) USING (work)
)"""
_SUMMANDS = {
    TOTALS: "SELECT * REPLACE (round(fractional_papers * 1e9) AS fractional_papers) "
    f"FROM ({AUTHOR_YEAR_SQL.format(shares=_SHARES)}) ORDER BY year",
    FACETS: "SELECT facet, field, value, count(*) FROM faceted GROUP BY ALL",
    PROFILES: f"SELECT {', '.join(PROFILES.names[:-1])}, count(*) FROM some_works GROUP BY ALL",
    VENUES: "SELECT venue, count(*) FROM some_works WHERE venue IS NOT NULL GROUP BY ALL",
}


class Indexer:
    """Gathers changes to the index of some tables. The scratch database has each table of the index under its name;
    those with sums hold summands there."""

    def __init__(self, tables: Readable, scratch: Path) -> None:
        self._tables, self._next = tables, 0
        self._cleanup = ExitStack()
        folder = self._cleanup.enter_context(TemporaryDirectory(dir=scratch))
        settings: dict = {"memory_limit": "1GB", "threads": cores(4)}
        self._engine = self._cleanup.enter_context(duckdb.connect(Path(folder, "index.duckdb"), config=settings))
        self._engine.execute(_QUIET)
        self._engine.execute(f"CREATE MACRO key(text) AS {KEY_SQL.format('text')}")
        for table in TABLES:
            Relation(table.schema, []).feed(self._engine, f"CREATE TABLE {table.name} AS")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def add_all(self) -> None:
        for table in (PUBLICATIONS, PERSONS):
            for ids in _portions(self._tables.fetch(only(table, "id"))):
                self._add(*((ids, ids[:0]) if table == PUBLICATIONS else (ids[:0], ids)))

    def replace(self, tables: Tables, changed: pa.Array) -> None:
        """Index some records again, and change the stored index to match."""
        counting = fetch_by(tables, only(derived.DUPLICATES, "duplicate_of"), changed, "id")
        ids = pa.table({"id": union(changed, counting[0])})
        gone = tables.fetch(WORDS, pa.table({"word": [postings.GONE]}))["postings"].to_pylist()
        self._next = tables.count(WORKS) + len(postings.unpacked(gone, postings.NUMBER))
        for portion in _portions(ids):
            self._remove(tables, portion)
            self._add(portion, portion)
        for table, sums in SUMS.items():
            changed = self._ask(f"SELECT DISTINCT {', '.join(table.names[:-sums])} FROM {table.name}")
            self._insert(table, tables.take(table, changed))
        tables.delete(AUTHORS, self._ask(f"SELECT DISTINCT person FROM {AUTHORS.name}"))
        for table in TABLES:
            tables.fill(table, self.rows(table))

    def rows(self, table: Table) -> Iterator[pa.RecordBatch]:
        """In an order that lets DuckDB skip most of a table. Several threads may read at once."""
        queries = [f"FROM {table.name}" + " ORDER BY word" * (table == WORDS)]
        if table == AUTHORS:
            queries = [f"SELECT DISTINCT * FROM {table.name} WHERE {part}" for part in _slices("person")]
        elif table in SUMS:
            keys, sums = table.names[: -SUMS[table]], table.names[-SUMS[table] :]
            columns = ", ".join([*keys, *(f"sum({name})::BIGINT AS {name}" for name in sums)])
            parts, order = (_slices("facet"), "facet, papers") if table == TOTALS else (["TRUE"], "ALL")
            summed = (f"SELECT {columns} FROM {table.name} WHERE {part} GROUP BY ALL" for part in parts)
            queries = [f"FROM ({query}) WHERE {sums[0]} > 0 ORDER BY {order}" for query in summed]
        with self._engine.cursor().execute(_QUIET) as cursor:
            for query in queries:
                for batch in cursor.sql(query).to_arrow_reader(10_000 if table == WORDS else 122_880):
                    yield batch.cast(table.schema)

    def _add(self, publications: pa.Table, persons: pa.Table) -> None:
        """Index the works and the home pages among some records."""
        self._fetch(publications, persons)
        numbered = self._ask(_NUMBERED.replace("$first", str(self._next)))
        self._next += len(numbered)
        works, credits = self._ask(_WORKS, works=numbered), self._ask(_CREDITS)
        self._insert(WORKS, works)
        self._insert(CREDITS, credits)
        faceted = self._count(works, credits, +1)

        labels = self._ask("SELECT DISTINCT person, author FROM some_credits")
        labels = labels.append_column("folded", folded_names(labels["author"].combine_chunks()))
        self._insert(AUTHORS, self._ask("SELECT person, author, key(folded) FROM labels", labels=labels))
        spellings = self._ask(_SPELLINGS)
        spellings = spellings.append_column("folded", folded_names(spellings["name"].combine_chunks()))
        self._insert(NAMES, self._ask(_NAMES, spellings=spellings))

        for found in postings.occurrences(*(self._ask(_plain(sql)) for sql in definitions.TEXTS_SQL.values())):
            self._insert(WORDS, postings.packed(*found))
        words = pc.binary_join_element_wise(":", faceted["facet"].cast(pa.string()), "").combine_chunks()
        self._insert(WORDS, postings.packed(words, faceted["work"].to_numpy().astype(postings.NUMBER)))

    def _fetch(self, publications: pa.Table, persons: pa.Table) -> None:
        """Give the scratch database the stored rows of some works and home pages, under their tables' names."""

        def get(table: Table, keys: pa.Table, *columns: str) -> pa.Table:
            rows = self._tables.fetch(only(table, *columns or table.names), keys.rename_columns(table.names[:1]))
            self._engine.register(table.name, Relation.of(rows))
            return rows

        works = get(PUBLICATIONS, publications).filter(pc.field("duplicate_of").is_null())
        ids = works.select(["id"])
        duplicates = self._tables.fetch(only(derived.DUPLICATES, "id"), ids.rename_columns(["duplicate_of"]))
        records = pa.concat_tables([works, get(PUBLICATIONS, duplicates)])
        self._engine.register(PUBLICATIONS.name, Relation.of(records))
        get(derived.WORK_FIELDS, ids)
        ids = records.select(["id"])
        get(ALIASES, get(AUTHORSHIPS, ids, "publication_id", "role", "position", "name", "orcid").select(["name"]))
        get(derived.CREDITS, ids, "publication_id", "position", "author")
        get(KEYWORDS, ids, "publication_id", "keyword")
        pages = get(PERSONS, persons).select(["id"])
        get(PERSON_NAMES, pages)
        get(EXTRAS, pages, "record_id", "name", "value")

    def _remove(self, tables: Tables, ids: pa.Table) -> None:
        works = tables.take(WORKS, ids)
        tables.delete(NAMES, ids)
        if works:
            self._count(works, tables.take(CREDITS, works.select(["work"])), -1)
            numbers = works["work"].to_numpy().astype(postings.NUMBER)
            self._insert(WORDS, postings.packed(pa.repeat(postings.GONE, len(works)), numbers))

    def _count(self, works: pa.Table, credits: pa.Table, sign: int) -> pa.Table:
        """Add some works to the sums, or subtract them. Gives each `work` with each `facet` that it has."""
        texts = self._ask(_VALUES, some_works=works, some_credits=credits)
        faceted = self._ask(_FACETED, texts=texts.append_column("folded", folded(texts["value"].combine_chunks())))
        for table, sums in SUMS.items():
            columns = self._ask(_SUMMANDS[table], faceted=faceted).columns
            signed = [*columns[:-sums], *(pc.multiply(column, sign) for column in columns[-sums:])]
            self._insert(table, pa.table(signed, table.names))
        return faceted

    def _ask(self, sql: str, **tables: pa.Table) -> pa.Table:
        """The tables keep their names for later queries."""
        for name, rows in tables.items():
            self._engine.register(name, Relation.of(rows))
        return self._engine.sql(sql).to_arrow_table()

    def _insert(self, table: Table, rows: pa.Table) -> None:
        Relation.of(rows).feed(self._engine, f"INSERT INTO {table.name}")


def _portions(ids: pa.Table) -> Iterator[pa.Table]:
    return (ids.slice(start, PORTION) for start in range(0, len(ids), PORTION))


def _slices(column: str) -> list[str]:
    width = 2**63 // _SLICES
    ends = [EVERYTHING, *range(0, 2**63 + 1, width)]
    return [f"{column} BETWEEN {start} AND {end - 1}" for start, end in pairwise(ends)]
