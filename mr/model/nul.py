"""Finding the records that have the character NUL, for a database that cannot store it."""

import pyarrow as pa
import pyarrow.compute as pc

from mr.model.batch import ORDER, Batch
from mr.model.tables import RECORDS, REJECTS


def without_nul(batch: Batch) -> tuple[Batch, dict[int, str]]:
    """The batch without those records, and the reason for each by its order. A reject shows NUL as `\\x00`."""
    found: dict[int, str] = {}
    for table, rows in batch.items():
        for name in rows.schema.names if ORDER in rows.schema.names and RECORDS.name in batch else ():
            if _may_have_nul(rows[name]):
                orders = rows[ORDER].filter(pc.match_substring(rows[name].cast(pa.string()), "\0"))
                found |= dict.fromkeys(orders.to_pylist(), f"{table}.{name}")
    kept = dict(batch)
    if REJECTS.name in batch:
        rows = batch[REJECTS.name]
        columns = [pc.replace_substring(c, "\0", "\\x00") if _may_have_nul(c) else c for c in rows.columns]
        kept[REJECTS.name] = pa.record_batch(columns, rows.schema)
    if not found:
        return kept, {}
    bad = pa.array(found, pa.int64())
    for table, rows in batch.items():
        if ORDER in rows.schema.names:
            kept[table] = rows.filter(pc.invert(pc.is_in(rows[ORDER], bad)))
    ids = dict(zip(*batch[RECORDS.name].select([ORDER, "id"]).to_pydict().values(), strict=True))
    return kept, {
        order: f"{ids[order]!r} has the character NUL in {column}, which this database cannot store"
        for order, column in sorted(found.items())
    }


def rejects(input_name: str, reasons: list[str]) -> Batch:
    rows = [{"input": input_name, "reason": reason} for reason in reasons]
    return {REJECTS.name: pa.RecordBatch.from_pylist(rows, REJECTS.schema)}


def _may_have_nul(column: pa.Array) -> bool:
    texts = column.dictionary if pa.types.is_dictionary(column.type) else column
    return pa.types.is_string(texts.type) and b"\0" in bytes(texts.buffers()[2] or b"")
