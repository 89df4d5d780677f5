"""OpenAlex's abstracts, which come as the places of each word, put back into running text in bulk.

The words are the keys of an object, which no Arrow type can describe, and they are half of all that is read of a work.
"""

import json
from collections.abc import Sequence

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.mappers.json_columns import dumped
from mr.model.arrays import Index, arrow, counted_within, cut, picked
from mr.model.batch import UnfitRecords

_BITS = 24  # of a word's number and of its place, in one key to sort by


def abstracts(indexes: Sequence[msgspec.Raw]) -> pa.Array:
    """`{"tide": [1, 3], "The": [0], "after": [2]}` gives `The tide after tide`. Each must be valid JSON.

    Quotes alternate between a word's start and its end. So a number after an even count of quotes is a place of the
    word that the last two enclose.
    """
    texts = list(map(_usual, indexes))
    if unfit := [number for number, text in enumerate(texts) if not text]:
        raise UnfitRecords(dict.fromkeys(unfit, "its abstract_inverted_index is not an object"))
    ends = np.cumsum(list(map(len, texts)))
    data = np.frombuffer(b"".join([*texts, b" "]), np.uint8)
    is_digit, is_mark = data - ord("0") < 10, data == ord('"')
    backslashes = np.flatnonzero(data == ord("\\"))
    escapes = backslashes[
        counted_within(backslashes - np.arange(len(backslashes))) & 1 == 1
    ]  # every other one in a row
    is_mark[escapes + 1] = False
    is_mark[:-1] |= is_digit[:-1] > is_digit[1:]
    marks = np.flatnonzero(is_mark).astype(np.int32)  # quotes, and the last digits of numbers
    is_quote = data.take(marks) == ord('"')
    quotes, passed = marks[is_quote], np.cumsum(is_quote, dtype=np.int32)
    is_place = ~is_quote & (passed & 1 == 0)
    last_digits = marks[is_place]

    offsets = last_digits.searchsorted(np.append(0, ends)).astype(np.int32)
    keys = np.arange(len(texts)).repeat(np.diff(offsets)) << _BITS | _numbers(data, last_digits)
    keys = keys << _BITS | (passed[is_place] >> 1) - 1
    keys.view(np.uint64).sort()  # the number of the record takes all the 16 bits that are left
    quotes[::2] += 1
    words = picked(cut(data, np.append(quotes, len(data))), (keys & (1 << _BITS) - 1) << 1)
    escaped = pc.binary_join(pa.ListArray.from_arrays(arrow(offsets), words), " ")
    wanted = pc.match_substring(escaped, "\\")
    return pc.replace_with_mask(
        escaped, wanted, pa.array(map(_unescaped, escaped.filter(wanted).to_pylist()), pa.string())
    )


def _numbers(data: np.ndarray, last_digits: Index) -> Index:
    """Of up to seven digits."""
    numbers = (data.take(last_digits) - ord("0")).astype(np.int32)
    longer = np.arange(len(numbers))
    for back in range(1, 7):
        digits = data.take(last_digits.take(longer) - back) - ord("0")
        longer, digits = longer[digits < 10], digits[digits < 10]
        numbers[longer] += digits.astype(np.int32) * 10**back
    return numbers


def _usual(index: msgspec.Raw) -> bytes | msgspec.Raw:
    """Copies made from Parquet have the object as a string, and the first snapshots had it within another.

    Empty if it is none of these.
    """
    start = bytes(memoryview(index)[:20])
    if start.startswith(b"{") and b'"IndexLength"' not in start and b'"InvertedIndex"' not in start:
        return index
    try:
        value = None if start == b"null" else json.loads(bytes(index))
        value = json.loads(value) if value and isinstance(value, str) else value
        return dumped(value.get("InvertedIndex", value)).encode() if value else b"{}"
    except (ValueError, AttributeError):
        return b""


def _unescaped(text: str) -> str:
    return msgspec.json.decode(f'"{text}"')
