"""The rules for values that all bibliographic sources share, over whole columns."""

import datetime
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.model.arrays import Index, arrow, bytes_of, cut, flags, offsets_of

_SPACE = ord(" ")


def squeezed(texts: pa.Array) -> pa.Array:
    """Runs of white space made one space, the ends trimmed, and what is then empty made NULL."""
    data, offsets = bytes_of(texts), offsets_of(texts)
    if len(data) and (rows := _untidy(data, offsets)).any():
        rows = arrow(rows)
        tidy = pc.binary_join(pc.ascii_split_whitespace(pc.ascii_trim_whitespace(texts.filter(rows))), " ")
        texts = pc.replace_with_mask(texts, rows, tidy)
        data, offsets = bytes_of(texts), offsets_of(texts)
    valid = offsets[1:] > offsets[:-1]
    return cut(data, offsets, valid & flags(texts.is_valid()) if texts.null_count else valid)


def _untidy(data: np.ndarray, offsets: Index) -> np.ndarray:
    """The texts that may have white space at an end, twice in a row or other than a space."""
    rows = np.zeros(len(offsets) - 1, bool)
    lowest = data.min()
    if lowest <= _SPACE:
        rows = np.minimum(data.take(offsets[:-1], mode="clip"), data.take(offsets[1:] - 1, mode="clip")) <= _SPACE
        odd = np.maximum(data[1:], data[:-1]) <= _SPACE
        if lowest < _SPACE:
            odd |= data[1:] < _SPACE
        if odd.any():
            places = np.flatnonzero(odd) + 1
            rows[offsets.searchsorted(places[places >= offsets[0]], "right") - 1] = True
    return rows


def each_distinct(texts: pa.Array, read: Callable[[str], Any], kind: pa.DataType) -> pa.Array:
    """A Python function over a column that has few distinct texts."""
    coded = texts.dictionary_encode()
    return pa.array([read(text) for text in coded.dictionary.to_pylist()], kind).take(coded.indices)


def read_years(texts: pa.Array) -> pa.Array:
    """Years of up to four digits as integers; anything else is NULL."""
    return each_distinct(texts, lambda text: int(text) if re.fullmatch("[0-9]{1,4}", text) else None, pa.int32())


def read_dates(texts: pa.Array) -> pa.Array:
    """Texts that start as `2020-01-31` as dates; anything else is NULL."""
    try:
        dates = texts.cast(pa.date32())
        if (pc.min(dates.cast(pa.int32())).as_py() or 0) > -700_000:  # Arrow knows a year 0, which no database does
            return dates
    except pa.ArrowInvalid:
        pass
    return each_distinct(texts, _date, pa.date32())


def _date(text: str) -> datetime.date | None:
    try:
        return datetime.date.fromisoformat(text[:10]) if text[4:5] == text[7:8] == "-" else None
    except ValueError:
        return None
