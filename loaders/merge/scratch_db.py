"""An in-memory DuckDB that computes a merge's changes, so that a target needs only look-ups by key."""

from pathlib import Path
from typing import Self

import duckdb
import pyarrow as pa

from loaders.target import Rows
from mr.model.relation import Relation
from mr.pipeline.engine import engine_settings


class ScratchDB:
    def __init__(self, folder: Path) -> None:
        self.folder, self.settings = folder, engine_settings(folder / "spill")
        self._engine = duckdb.connect(config=engine_settings(folder / "scratch-db"))
        self._engine.execute("SET enable_progress_bar = false")

    def put(self, name: str, schema: pa.Schema, rows: Rows) -> None:
        """Keep rows as a table, on disk if they are many."""
        Relation(schema, rows).feed(self._engine, f"CREATE OR REPLACE TABLE {name} AS")

    def ask(self, sql: str, **tables: pa.Table) -> pa.Table:
        """Run a statement that reads some tables by their names."""
        for name, table in tables.items():
            self._engine.register(name, Relation.of(table))
        result = self._engine.sql(sql)
        rows = pa.table({}) if result is None else result.to_arrow_table()
        for name in tables:
            self._engine.unregister(name)
        return rows

    def differing(self, old: pa.Table, new: pa.Table) -> pa.Table:
        """The rows that only one of two tables has."""
        if not (old and new):
            return old or new.cast(old.schema)
        return self.ask("(FROM old EXCEPT FROM new) UNION (FROM new EXCEPT FROM old)", old=old, new=new).cast(
            old.schema
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._engine.close()
