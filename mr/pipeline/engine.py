"""SQL over streams of rows, in a DuckDB of its own that spills to disk."""

import threading
from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from mr.model.arrays import Index
from mr.model.relation import Relation, own_errors
from mr.resources import cores, duckdb_limit

_local = threading.local()


def engine_settings(spill: Path, threads: int | None = None) -> dict:
    """DuckDB spills what passes its memory limit, but needs about 100 MB for each thread even so."""
    return {"memory_limit": duckdb_limit(500), "threads": min(threads or 4, cores(4)), "temp_directory": str(spill)}


def run(sql: str, settings: dict, **relations: Relation | pa.Table | pa.RecordBatchReader) -> pa.RecordBatchReader:
    """Joins run in the order written, each with a hash table of its right side. A reader can be scanned only once."""
    engine = duckdb.connect(config=settings)
    # DuckDB does not know a stream's size: left to itself, it may build a join's hash table of the large side.
    engine.execute("SET enable_progress_bar = false; SET disabled_optimizers = 'join_order, build_side_probe_side'")
    named = {name: rows if isinstance(rows, Relation) else Relation.of(rows) for name, rows in relations.items()}
    for name, relation in named.items():
        engine.register(name, relation)
    with own_errors(named.values()):
        result = engine.sql(sql).to_arrow_reader(122_880)

    def batches() -> Iterator[pa.RecordBatch]:
        with own_errors(named.values()):
            yield from result

    return pa.RecordBatchReader.from_batches(result.schema, batches())


def without(rows: pa.RecordBatchReader, ids: pa.Table, settings: dict) -> pa.RecordBatchReader:
    """The rows whose first column has none of some ids."""
    if not len(ids):
        return rows
    return run(f"FROM given ANTI JOIN ids ON given.{rows.schema.names[0]} = ids.id", settings, given=rows, ids=ids)


def hashed(texts: pa.Array | pa.ChunkedArray) -> Index:
    """A number for each text. It is the same in all tasks of a job but not in all releases, so never store it."""
    if not hasattr(_local, "engine"):
        _local.engine = duckdb.connect(config={"threads": 1})
    relation = _local.engine.from_arrow(Relation.of(pa.table({"text": texts})))
    return np.asarray(relation.project("(hash(text) >> 1)::BIGINT AS number").fetchnumpy()["number"])
