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
from mr.model.arrays import Index, arrow, bytes_of, counted_within, cut, offsets_of, picked, spans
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
    data = np.frombuffer(bytearray().join([*texts, b" "]), np.uint8)
    backslashes = np.flatnonzero(data == ord("\\"))
    escapes = backslashes[counted_within(backslashes - np.arange(len(backslashes))) & 1 == 1]  # every other in a row
    quotes, last_digits, word_numbers = _marks(data, escapes)

    offsets = last_digits.searchsorted(np.append(0, ends))
    keys = np.arange(len(texts)).repeat(np.diff(offsets)) << _BITS | _numbers(data, last_digits)
    keys = keys << _BITS | word_numbers
    keys.view(np.uint64).sort()  # the number of the record takes all the 16 bits that are left
    data[quotes[1::2]] = ord(" ")  # so that each word comes with a space after it
    words = picked(cut(data, np.append(quotes + 1, len(data))), (keys & (1 << _BITS) - 1) << 1)
    bounds = offsets_of(words).take(offsets)
    escaped = spans(bytes_of(words), bounds[:-1], np.maximum(bounds[1:] - 1, bounds[:-1]))
    wanted = arrow(np.diff(escapes.searchsorted(np.append(0, ends))) > 0)
    return pc.replace_with_mask(
        escaped, wanted, pa.array(map(_unescaped, escaped.filter(wanted).to_pylist()), pa.string())
    )


def _marks(data: np.ndarray, escapes: Index) -> tuple[Index, Index, Index]:
    """Where the quotes are, where the last digit of each place is, and the number of each place's word."""
    is_digit, is_mark = data - ord("0") < 10, data == ord('"')
    is_mark[escapes + 1] = False
    is_mark[:-1] |= is_digit[:-1] > is_digit[1:]
    marks = np.flatnonzero(is_mark)
    is_number = is_digit.take(marks)
    numbers = np.flatnonzero(is_number)
    passed = numbers - np.arange(len(numbers))  # quotes
    places = np.flatnonzero(passed & 1 == 0)
    return marks.take(np.flatnonzero(~is_number)), marks.take(numbers.take(places)), (passed.take(places) >> 1) - 1


def _numbers(data: np.ndarray, last_digits: Index) -> Index:
    """Of up to seven digits."""
    numbers, is_longer = np.zeros(len(last_digits), np.int32), np.ones(len(last_digits), bool)
    for back in range(7):
        digits = data.take(last_digits - back, mode="clip") - ord("0")
        is_longer &= digits < 10
        if not is_longer.any():
            break
        numbers += (digits * is_longer).astype(np.int32) * 10**back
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
