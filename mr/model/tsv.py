r"""Rows as lines of text that LOAD DATA, Hadoop Streaming and people all read alike.

UTF-8, a tab between values, LF after each row, no quoting. NULL is `\N`; backslash, tab, LF, CR and NUL are
`\\`, `\t`, `\n`, `\r` and `\0`. Booleans are 1 and 0.
"""

import pyarrow as pa
import pyarrow.compute as pc

from mr.model.arrays import bytes_of, offsets_of

_NULL = "\\N"
_ESCAPES = {b"\t": b"\\t", b"\n": b"\\n", b"\r": b"\\r", b"\0": b"\\0"}
_BACKSLASH = b"\xff"  # stands in for one while the other escapes are read; UTF-8 never has this byte


def encode(rows: pa.RecordBatch) -> bytes:
    if not rows.num_rows:
        return b""
    columns = [_written(column) for column in rows.columns]
    options = pc.JoinOptions("replace", _NULL)
    columns[-1] = pc.binary_join_element_wise(columns[-1], "\n", "", options=options)
    return _bytes(pc.binary_join_element_wise(*columns, "\t", options=options))


def decode(lines: bytes, schema: pa.Schema) -> pa.RecordBatch:
    """The rows of whole lines. Raises `ValueError` for what `encode` cannot have written for this schema."""
    if not lines:
        return pa.RecordBatch.from_pylist([], schema)
    if not lines.endswith(b"\n"):
        raise ValueError("the last line is cut off")
    from pyarrow import csv

    # The reader would drop a byte-order mark from the first value, so a line of column numbers goes first.
    numbers = [str(number) for number in range(len(schema))]
    text = "\t".join(numbers).encode() + b"\n" + lines
    table = csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(use_threads=False, block_size=len(text) + 1),
        csv.ParseOptions(delimiter="\t", quote_char=False, ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=dict(zip(numbers, schema.types, strict=True)), null_values=[_NULL], strings_can_be_null=True
        ),
    )
    return pa.RecordBatch.from_arrays([_read(column.combine_chunks()) for column in table.columns], schema=schema)


def _written(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return _written(column.dictionary).take(column.indices)
    if pa.types.is_boolean(column.type):
        column = column.cast(pa.int8())
    if not pa.types.is_string(column.type):
        column = column.cast(pa.string())
    text = _bytes(column)
    for plain, escaped in {b"\\": b"\\\\", **_ESCAPES}.items():
        if plain in text:
            column = pc.replace_substring(column, plain, escaped)
    return column


def _read(column: pa.Array) -> pa.Array:
    if not pa.types.is_string(column.type) or b"\\" not in (text := _bytes(column)):
        return column
    column = pc.replace_substring(column.view(pa.binary()), b"\\\\", _BACKSLASH)
    for plain, escaped in _ESCAPES.items():
        if escaped in text:
            column = pc.replace_substring(column, escaped, plain)
    return pc.replace_substring(column, _BACKSLASH, b"\\").view(pa.string())


def _bytes(texts: pa.Array) -> bytes:
    """All the texts, end to end."""
    return bytes_of(texts)[offsets_of(texts)[0] :].tobytes() if len(texts) else b""
