"""Conversions between NumPy and Arrow arrays, and operations on them, for the hot path."""

from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Index: TypeAlias = np.ndarray  # whole numbers: nodes, records, rows or byte positions
CODED = pa.dictionary(pa.int32(), pa.string())
_UNCHECKED = pc.TakeOptions(boundscheck=False)


def arrow(values: np.ndarray, valid: np.ndarray | None = None) -> pa.Array:
    """Numbers or booleans as an Arrow array, NULL where `valid` is false. Numbers are not copied."""
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    validity = None if valid is None else _bits(valid)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def _bits(flags: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def coded(codes: Index, texts: pa.Array, valid: np.ndarray | None = None) -> pa.Array:
    """The texts at some places, as a dictionary-encoded column."""
    return pa.DictionaryArray.from_arrays(arrow(codes.astype(np.int32, copy=False), valid), texts, safe=False)


def filled(values: Any, kind: pa.DataType, length: int) -> pa.Array:
    """A column of one type from an Arrow array, a NumPy array, a list, one value for all rows, or None."""
    if isinstance(values, np.ndarray):
        values = arrow(values)
    if isinstance(values, pa.Array) and values.type == kind:
        return values
    if kind == CODED:
        if isinstance(values, pa.Array | list):
            return filled(values, pa.string(), length).dictionary_encode()
        return coded(np.zeros(length, np.int32), pa.array([values or ""]), np.full(length, values is not None))
    if isinstance(values, pa.Array):
        return values.cast(kind)
    if isinstance(values, list):
        return pa.array(values, kind)
    return pa.nulls(length, kind) if values is None else pa.repeat(pa.scalar(values, kind), length)


def starts_group(groups: Index) -> np.ndarray:
    """Where each run of equal numbers begins: [4, 4, 7] gives [True, False, True]."""
    starts = np.ones(len(groups), bool)
    np.not_equal(groups[1:], groups[:-1], out=starts[1:])
    return starts


def counted_within(groups: Index) -> Index:
    """Each item's place in its run of equal numbers: [4, 4, 4, 7, 7] gives [1, 2, 3, 1, 2]."""
    places = np.arange(len(groups), dtype=np.int32)
    return places - np.maximum.accumulate(places * starts_group(groups)) + 1


def interleaved(even: Index, odd: Index) -> Index:
    both = np.empty(len(even) + len(odd), np.int32)
    both[0::2], both[1::2] = even, odd
    return both


def cut(data: np.ndarray | pa.Buffer, offsets: Index, valid: np.ndarray | None = None) -> pa.Array:
    """The texts between each offset and the next, NULL where `valid` is false. The bytes are not copied."""
    buffers = [None if valid is None else _bits(valid), pa.py_buffer(offsets.astype(np.int32, copy=False))]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, [*buffers, pa.py_buffer(data)])


def spans(data: np.ndarray, starts: Index, ends: Index) -> pa.Array:
    """The texts from each start to its end. The spans rise and do not overlap."""
    offsets = np.full(2 * len(starts) + 1, len(data), np.int32)
    offsets[:-1:2], offsets[1::2] = starts, ends
    return picked(cut(data, offsets), np.arange(0, 2 * len(starts), 2, dtype=np.int32))


def picked(values: pa.Array, places: Index) -> pa.Array:
    """`take` for places that are known to be in range."""
    return pc.call_function("array_take", [values, arrow(places)], _UNCHECKED)


def offsets_of(texts: pa.Array) -> Index:
    """Where each text starts in its array's bytes, and where the last ends."""
    return np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset)


def bytes_of(texts: pa.Array) -> np.ndarray:
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8, offsets_of(texts)[-1])


def flags(booleans: pa.Array) -> np.ndarray:
    """Arrow's booleans as NumPy's; NULL is false."""
    return (booleans.fill_null(False) if booleans.null_count else booleans).to_numpy(zero_copy_only=False)


def matching(texts: pa.Array, pattern: str, among: np.ndarray) -> np.ndarray:
    """Which texts match a regular expression, which is tried only where `among` is true."""
    found = among.copy()
    if among.any():  # Arrow compiles the pattern for each call
        found[among] = flags(pc.match_substring_regex(texts.filter(arrow(among)), pattern))
    return found


def having(texts: pa.Array, characters: bytes) -> np.ndarray:
    """Which texts have one of a few rare bytes, by one search through all of them at once."""
    data = bytes_of(texts)
    places = np.flatnonzero(reduce(np.logical_or, (data == character for character in characters)))
    return np.diff(places.searchsorted(offsets_of(texts))) > 0


def spread(texts: pa.Array, rows: Index, length: int) -> pa.Array:
    """`length` texts: at each of the rising `rows` all that is given for it, end to end. Empty ones are NULL.

    ["a", "b", "c"] at rows [0, 2, 2] of 4 gives ["a", None, "bc", None]. The bytes are not copied.
    """
    given = offsets_of(texts)
    offsets = np.full(length + 1, given[0], np.int32)
    offsets[1:][rows] = given[1:]
    np.maximum.accumulate(offsets, out=offsets)
    return cut(bytes_of(texts), offsets, offsets[1:] > offsets[:-1])


def ranges(starts: Index, counts: Index) -> Index:
    """[3, 10] with counts [2, 3] gives [3, 4, 10, 11, 12]."""
    ends = np.cumsum(counts)
    return np.repeat(starts - ends + counts, counts) + np.arange(ends[-1] if len(ends) else 0)


def is_among(values: Index, rising: Index) -> np.ndarray:
    """Which values are in a sorted array. Unlike `np.isin`, it takes no time in proportion to that array."""
    return (
        rising.take(rising.searchsorted(values), mode="clip") == values if len(rising) else np.zeros(len(values), bool)
    )
