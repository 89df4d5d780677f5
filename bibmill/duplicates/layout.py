"""The lists for a terminal. Records stand one below the other, where their differences show and ids can be copied."""

from collections.abc import Iterator

import pyarrow as pa

from bibmill.queries.terminal import harmless


def works(rows: pa.Table) -> Iterator[str]:
    for batch in rows.to_batches(10_000):
        yield "".join(
            _record(f"{row['id']}  {row['reason']}", row["record"])
            if row["reason"]
            else "\n" + _record(row["id"], row["record"], indent="")
            for row in batch.to_pylist()
        )


def pairs(rows: pa.Table) -> Iterator[str]:
    for batch in rows.to_batches(10_000):
        yield "".join(
            f"{row['score']:.2f}  {row['reason']}\n"
            f"{_record(row['id_a'], row['record_a'])}{_record(row['id_b'], row['record_b'])}\n"
            for row in batch.to_pylist()
        )


def _record(heading: str, citation: str, indent: str = "  ") -> str:
    return f"{indent}{harmless(heading)}\n    {harmless(citation)}\n"
