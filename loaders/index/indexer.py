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

from loaders.index import portions, postings, scratch_sql
from loaders.index.folding import folded, folded_names
from loaders.index.tables import (
    AUTHORS,
    CREDITS,
    EVERYTHING,
    KEY_SQL,
    NAMES,
    SUMS,
    TABLES,
    TOTALS,
    WORDS,
    WORKS,
)
from loaders.merge.stored_records import fetch_by, union
from loaders.target import Readable, Tables, only
from mr.model import derived
from mr.model.batch import Records
from mr.model.relation import Relation
from mr.model.tables import Table
from mr.resources import cores, duckdb_limit

_QUIET = "SET enable_progress_bar = false"
_SLICES = 16  # of the keys, in which the totals are summed to bound the memory


class Indexer:
    """Gathers changes to the index of some tables. The scratch database has each table of the index under its name;
    those with sums hold summands there."""

    def __init__(self, tables: Readable, scratch: Path) -> None:
        self._tables, self._next = tables, 0
        self._cleanup = ExitStack()
        self._folder = Path(self._cleanup.enter_context(TemporaryDirectory(dir=scratch)))
        settings: dict = {"memory_limit": duckdb_limit(1000), "threads": cores(4)}
        self._engine = self._cleanup.enter_context(duckdb.connect(self._folder / "index.duckdb", config=settings))
        self._engine.execute(_QUIET)
        self._engine.execute(f"CREATE MACRO key(text) AS {KEY_SQL.format('text')}")
        for table in TABLES:
            Relation(table.schema, []).feed(self._engine, f"CREATE TABLE {table.name} AS")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def add_all(self) -> None:
        for rows in portions.all_portions(self._tables, self._folder):
            self._add(rows)

    def replace(self, tables: Tables, changed: pa.Array) -> None:
        """Index some records again, and change the stored index to match."""
        counting = fetch_by(tables, only(derived.DUPLICATES, "duplicate_of"), changed, "id")
        ids = pa.table({"id": union(changed, counting[0])})
        gone = tables.fetch(WORDS, pa.table({"word": [postings.GONE]}))["postings"].to_pylist()
        self._next = tables.count(WORKS) + len(postings.unpacked(gone, postings.NUMBER))
        for some in (ids.slice(start, portions.PORTION) for start in range(0, len(ids), portions.PORTION)):
            self._remove(tables, some)
            self._add(portions.portion_of(self._tables, some))
        for table, sums in SUMS.items():
            keys = self._ask(f"SELECT DISTINCT {', '.join(table.names[:-sums])} FROM {table.name}")
            self._insert(table, tables.take(table, keys))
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
                for batch in cursor.sql(query).to_arrow_reader(2048 if table == WORDS else 122_880):
                    yield batch.cast(table.schema)

    def _add(self, portion: Records) -> None:
        numbered = self._ask(scratch_sql.NUMBERED.replace("$first", str(self._next)), **portion)
        self._next += len(numbered)
        works, credits = self._ask(scratch_sql.WORKS, works=numbered), self._ask(scratch_sql.CREDITS)
        self._insert(WORKS, works)
        self._insert(CREDITS, credits)
        faceted = self._count(works, credits, +1)

        labels = self._ask("SELECT DISTINCT person, author FROM some_credits WHERE person IS NOT NULL")
        labels = labels.append_column("folded", folded_names(labels["author"].combine_chunks()))
        self._insert(AUTHORS, self._ask("SELECT person, author, key(folded) FROM labels", labels=labels))
        spellings = self._ask(scratch_sql.SPELLINGS)
        spellings = spellings.append_column("folded", folded_names(spellings["name"].combine_chunks()))
        self._insert(NAMES, self._ask(scratch_sql.NAMES, spellings=spellings))

        for found in postings.occurrences(*map(self._ask, scratch_sql.TEXTS)):
            self._insert(WORDS, postings.packed(*found))
        words = pc.binary_join_element_wise(postings.FACET, faceted["facet"].cast(pa.string()), "").combine_chunks()
        self._insert(WORDS, postings.packed(words, faceted["work"].to_numpy().astype(postings.NUMBER)))

    def _remove(self, tables: Tables, ids: pa.Table) -> None:
        works = tables.take(WORKS, ids)
        tables.delete(NAMES, ids)
        if works:
            self._count(works, tables.take(CREDITS, works.select(["work"])), -1)
            numbers = works["work"].to_numpy().astype(postings.NUMBER)
            self._insert(WORDS, postings.packed(pa.repeat(postings.GONE, len(works)), numbers))

    def _count(self, works: pa.Table, credits: pa.Table, sign: int) -> pa.Table:
        """Add some works to the sums, or subtract them. Gives each `work` with each `facet` that it has."""
        texts = self._ask(scratch_sql.VALUES, some_works=works, some_credits=credits)
        faceted = self._ask(
            scratch_sql.FACETED, texts=texts.append_column("folded", folded(texts["value"].combine_chunks()))
        )
        for table, sums in SUMS.items():
            columns = self._ask(scratch_sql.SUMMANDS[table], faceted=faceted).columns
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


def _slices(column: str) -> list[str]:
    width = 2**63 // _SLICES
    ends = [EVERYTHING, *range(0, 2**63 + 1, width)]
    return [f"{column} BETWEEN {start} AND {end - 1}" for start, end in pairwise(ends)]
