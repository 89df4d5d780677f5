"""Arrow rows as Python tuples. It imports no NumPy, for which a question has no time."""

import pyarrow as pa


def rows_of(rows: pa.Table | pa.RecordBatch) -> list[tuple]:
    return list(zip(*(column.to_pylist() for column in rows.columns), strict=True))
