"""Arrow batches as DuckDB reads them without pyarrow.dataset, which is slow to import and reads ahead without bound."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

import duckdb
import pyarrow as pa

Batches: TypeAlias = Iterable[pa.RecordBatch]


class Relation:
    """DuckDB can scan it more than once if the rows are a list, or a function that gives them afresh."""

    def __init__(self, schema: pa.Schema, rows: Batches | Callable[[], Batches]) -> None:
        self._schema, self._rows = schema, rows
        self._error: BaseException | None = None  # of which DuckDB would pass on only the text

    @staticmethod
    def of(rows: pa.Table | pa.RecordBatchReader) -> "Relation":
        return Relation(rows.schema, rows.to_batches() if isinstance(rows, pa.Table) else rows)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        batches = self._rows if isinstance(self._rows, list) else self._batches()
        return pa.RecordBatchReader.from_batches(self._schema, batches).__arrow_c_stream__()

    def feed(self, cursor: duckdb.DuckDBPyConnection, statement: str) -> None:
        """Run a statement whose SELECT is left out, with these rows in its place."""
        cursor.register("bibmill rows", self)
        with own_errors([self]):
            cursor.execute(f'{statement} FROM "bibmill rows"')

    def _batches(self) -> Iterator[pa.RecordBatch]:
        try:
            for batch in self._rows() if callable(self._rows) else self._rows:
                yield batch if batch.schema == self._schema else batch.cast(self._schema)
        except (Exception, KeyboardInterrupt) as error:
            self._error = error
            raise


@contextmanager
def own_errors(relations: Iterable[Relation]) -> Iterator[None]:
    """When a query fails because some rows did, raise their error, which may be Ctrl-C."""
    try:
        yield
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        raise next((relation._error for relation in relations if relation._error), error) from None
