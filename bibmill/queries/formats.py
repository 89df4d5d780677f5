"""Rows for a pipe or a terminal: CSV, TSV, JSON and JSON Lines, written a batch at a time."""

import datetime
import decimal
import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import pyarrow as pa

from bibmill.queries import terminal
from mr.model.tuples import rows_of

Rows: TypeAlias = pa.Table | pa.RecordBatchReader


def show(rows: Rows, format: str = "table", decimals: int | None = None) -> None:
    """Print rows to stdout. A pipe gets their exact text in UTF-8; a terminal gets control characters spelled out."""
    if not rows.schema:  # a statement that is no query
        return
    write(table(rows, decimals) if format == "table" else _FORMATS[format](_reader(rows)))


def write(pieces: Iterable[str]) -> None:
    for piece in pieces:
        if sys.stdout.isatty():
            sys.stdout.write(terminal.harmless(piece, keep="\t\n"))
        else:
            sys.stdout.buffer.write(piece.encode())
    sys.stdout.flush()


def table(rows: Rows, decimals: int | None = None) -> Iterator[str]:
    """For people: fractions cut to `decimals`, if given, and lists of names separated by commas."""

    def cell(value: Any) -> str:
        if isinstance(value, float) and decimals is not None:
            return f"{value:.{decimals}f}"
        return ", ".join(map(cell, value)) if isinstance(value, list) else "" if value is None else _text(value)

    numeric = [_is_number(field.type) for field in rows.schema]
    batches = ([list(map(cell, column.to_pylist())) for column in batch.columns] for batch in _reader(rows))
    return terminal.aligned(rows.schema.names, numeric, batches)


def csv(rows: pa.RecordBatchReader, newline: str = "\n") -> Iterator[str]:
    """RFC 4180, quoted only where needed. NULL is an empty field, and empty text is `""`."""
    import pyarrow.compute as pc

    alone = len(rows.schema) == 1  # an empty line would be read as no row at all
    for columns in _texts(rows):
        fields = []
        for texts in columns:
            needs_quotes = pc.match_substring_regex(texts, r'^$|[",\r\n]')
            if needs_quotes.true_count:
                quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
                texts = pc.if_else(needs_quotes, quoted, texts)
            fields.append(texts.fill_null('""' if alone else ""))
        yield newline.join([*pc.binary_join_element_wise(*fields, ",").to_pylist(), ""])


def tsv(rows: pa.RecordBatchReader) -> Iterator[str]:
    r"""A line per row, with `\\`, `\t`, `\n` and `\r` escaped. NULL is an empty field."""
    import pyarrow.compute as pc

    for columns in _texts(rows):
        fields = []
        for texts in columns:
            if pc.match_substring_regex(texts, r"[\\\t\n\r]").true_count:
                for character, escape in zip("\\\t\n\r", "\\tnr", strict=True):
                    texts = pc.replace_substring(texts, character, "\\" + escape)
            fields.append(texts.fill_null(""))
        yield "\n".join([*pc.binary_join_element_wise(*fields, "\t").to_pylist(), ""])


def jsonl(rows: pa.RecordBatchReader) -> Iterator[str]:
    for objects in _objects(rows):
        yield "\n".join(objects) + "\n"


def json_array(rows: pa.RecordBatchReader) -> Iterator[str]:
    before = "["
    for objects in _objects(rows):
        yield before + ",\n ".join(objects)
        before = ",\n "
    yield "[]\n" if before == "[" else "]\n"


_FORMATS: dict[str, Callable[[pa.RecordBatchReader], Iterator[str]]] = {
    "csv": csv,
    "tsv": tsv,
    "json": json_array,
    "jsonl": jsonl,
}


def _texts(rows: pa.RecordBatchReader) -> Iterator[list[pa.Array]]:
    """The header and then each batch, as columns of text."""
    yield [pa.array([name]) for name in rows.schema.names]
    for batch in rows:
        yield [
            column.cast(pa.string())
            if _is_number(column.type) or pa.types.is_string(column.type)
            else pa.array([None if value is None else _text(value) for value in column.to_pylist()], pa.string())
            for column in batch.columns
        ]


def _objects(rows: pa.RecordBatchReader) -> Iterator[list[str]]:
    names = _distinct(rows.schema.names)
    for batch in rows:
        if batch.num_rows:
            yield [_json(dict(zip(names, row, strict=True))) for row in rows_of(batch)]


def _distinct(names: Sequence[str]) -> list[str]:
    """Keys for an object: a join's two `name` columns become `name` and `name_2`."""
    keys: list[str] = []
    for name in names:
        key, number = name, 1
        while key in keys or (number > 1 and key in names):
            number += 1
            key = f"{name}_{number}"
        keys.append(key)
    return keys


def _plain(value: Any) -> Any:
    """What JSON can hold of a value."""
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case decimal.Decimal():
            return int(value) if value == value.to_integral_value() else float(value)
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case bytes():
            return value.hex()
        case datetime.date() | datetime.time():
            return value.isoformat()
    return str(value)


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain).encode


def _json(value: Any) -> str:
    try:
        return _encode(value)
    except ValueError:  # NaN and infinity, which JSON lacks
        return _encode(_plain(value))


def _text(value: Any) -> str:
    return _json(value) if isinstance(value, bool | dict | list | tuple) else str(_plain(value))


def _reader(rows: Rows) -> pa.RecordBatchReader:
    return rows.to_reader(100_000) if isinstance(rows, pa.Table) else rows


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
