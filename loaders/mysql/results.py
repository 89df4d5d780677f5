"""A result's rows, as the server sends them, to Arrow columns, with no Python object for any value.

A row is its values end to end, as text. The first byte of each is its length, up to 250; or 251 for NULL; or 252, 253
or 254 before a length of 2, 3 or 8 bytes.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from pymysql.constants import FIELD_TYPE as FIELD
from pymysql.constants import FLAG

from loaders.servers.connection import BATCH
from mr.model.arrays import bytes_of, cut, offsets_of, spans

_NULL = 251
_LENGTH_BYTES = np.array([0] * (_NULL + 1) + [2, 3, 8])  # by the first byte
_MOST_BYTES = 64 << 20  # in a batch, before its last row. No row has over 1 GB
_ARROW = {
    **dict.fromkeys((FIELD.TINY, FIELD.SHORT, FIELD.INT24, FIELD.LONG, FIELD.YEAR), pa.int32()),
    **dict.fromkeys((FIELD.FLOAT, FIELD.DOUBLE, FIELD.NEWDECIMAL), pa.float64()),
    **dict.fromkeys((FIELD.DATETIME, FIELD.TIMESTAMP), pa.timestamp("us")),
    FIELD.LONGLONG: pa.int64(),
    FIELD.DATE: pa.date32(),
}


def schema_of(fields: Iterable[Any]) -> pa.Schema:
    return pa.schema([(field.name, _arrow_type(field)) for field in fields])


def batches_of(rows: Iterable[bytes], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    held, size = [], 0
    for row in rows:
        held.append(row)
        size += len(row)
        if len(held) == BATCH or size > _MOST_BYTES:
            yield _batch(held, schema)
            held, size = [], 0
    if held:
        yield _batch(held, schema)


def _batch(rows: Sequence[bytes], schema: pa.Schema) -> pa.RecordBatch:
    data = np.frombuffer(b"".join(rows), np.uint8)
    places = np.cumsum([0, *map(len, rows[:-1])])  # of each row's next value
    columns = []
    for kind in schema.types:
        first = data.take(places)
        widths = _LENGTH_BYTES.take(first)
        lengths = np.where(first < _NULL, first, 0).astype(np.int64)
        for byte in range(widths.max()):
            lengths += (data.take(places + 1 + byte, mode="clip") * (byte < widths)).astype(np.int64) << 8 * byte
        starts = places + 1 + widths
        places = starts + lengths
        texts = spans(data, starts, places)
        values = cut(bytes_of(texts), offsets_of(texts), first != _NULL).view(pa.binary())
        columns.append(values if kind == pa.binary() else values.cast(pa.string()).cast(kind))
    return pa.record_batch(columns, schema)


def _arrow_type(field: Any) -> pa.DataType:
    if field.type_code == FIELD.TINY and field.length == 1:
        return pa.bool_()
    is_unsigned = field.type_code == FIELD.LONG and field.flags & FLAG.UNSIGNED
    if is_unsigned or (field.type_code == FIELD.NEWDECIMAL and not field.scale):
        return pa.int64()
    binary = field.charsetnr == 63 and field.type_code not in (FIELD.TIME, FIELD.JSON, FIELD.NULL)
    return _ARROW.get(field.type_code, pa.binary() if binary else pa.string())
