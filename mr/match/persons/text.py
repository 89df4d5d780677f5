"""Texts as words and as hashes, in bulk. The hashes are stored, so they are the same on every machine."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.model.arrays import Index, bytes_of, offsets_of

_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_IN_WORD = bytes(chr(byte).isalnum() or byte > 127 for byte in range(256))
# Letters that Unicode does not take apart.
_PLAIN = {"ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "æ": "ae", "œ": "oe", "ı": "i", "þ": "th"}
_PLAIN |= {letter.upper(): plain.title() for letter, plain in _PLAIN.items() if len(letter.upper()) == 1}


def mixed(*columns: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row of some columns of integers."""
    value = np.full(len(columns[0]), 0x9E3779B97F4A7C15, np.uint64)
    for column in columns:
        value ^= column.astype(np.uint64, copy=False)
        for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            value *= np.uint64(factor)
            value ^= value >> np.uint64(29)
    return value.view(np.int64)


def first_bytes(data: np.ndarray, starts: Index, lengths: Index) -> np.ndarray:
    """Up to eight bytes at each start, as one number. `data` is `padded`."""
    return np.ndarray(len(data) - 7, "<u8", data, strides=(1,))[starts] & _LOW_BYTES.take(lengths, mode="clip")


def padded(texts: pa.Array) -> np.ndarray:
    return np.concatenate((bytes_of(texts), np.zeros(8, np.uint8)))


def hashes(texts: pa.Array) -> np.ndarray:
    """A 64-bit hash of each text; 0 for NULL and for the empty text."""
    texts = texts.fill_null("")
    data, offsets = padded(texts), offsets_of(texts)
    found = np.zeros(len(texts), np.int64)
    rows = np.flatnonzero(np.diff(offsets))
    starts, ends = offsets[rows], offsets[rows + 1]
    while len(rows):
        found[rows] = mixed(found[rows], first_bytes(data, starts, ends - starts))
        longer = np.flatnonzero(ends - starts > 8)
        rows, starts, ends = rows[longer], starts[longer] + 8, ends[longer]
    return found


def unaccented(texts: pa.Array) -> pa.Array:
    """Without accents, and with ASCII's hyphen, apostrophe and space for all punctuation that is not ASCII."""
    texts = texts.fill_null("")
    other = pc.invert(pc.string_is_ascii(texts))
    plain = pc.replace_substring_regex(pc.utf8_normalize(texts.filter(other), "NFKD"), r"[\x{300}-\x{36f}\x{ad}]", "")
    left = pc.invert(pc.string_is_ascii(plain))
    rest = plain.filter(left)
    if len(rest):  # Arrow compiles a pattern for each call
        for letter, replacement in _PLAIN.items():
            rest = pc.replace_substring(rest, letter, replacement)
        for pattern, replacement in ((r"\p{Pd}", "-"), ("[’‘ʼʻʹ]", "'"), (r"[^\pL\pM\pN -~]", " ")):
            rest = pc.replace_substring_regex(rest, pattern, replacement)
    return pc.replace_with_mask(texts, other, pc.replace_with_mask(plain, left, rest))


class Words(NamedTuple):
    """The runs of letters and digits in some texts."""

    data: np.ndarray
    starts: Index
    ends: Index
    owners: Index  # the text that each is in


def words_of(texts: pa.Array) -> Words:
    texts = pc.binary_join_element_wise(" ", texts.fill_null(""), "")
    data = padded(texts)
    inside = np.frombuffer(data.tobytes().translate(_IN_WORD), bool)
    edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
    starts = np.ascontiguousarray(edges[::2])
    counts = np.diff(starts.searchsorted(offsets_of(texts)))
    return Words(data, starts, edges[1::2], np.repeat(np.arange(len(texts), dtype=np.int32), counts))


def distinct(texts: pa.Array) -> tuple[pa.Array, Index]:
    """The distinct texts, NULL as the empty one, and each row's place among them."""
    encoded = texts.fill_null("").dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def schemes(identifiers: pa.Array) -> list[np.ndarray]:
    """For each prefix, such as `orcid:`, which of the identifiers have it."""
    prefixes, rows = distinct(pc.list_element(pc.split_pattern(identifiers, ":", max_splits=1), 0))
    return [rows == number for number, prefix in enumerate(prefixes.to_pylist()) if prefix]


def column(rows: pa.Table, name: str, kind: pa.DataType | None = None) -> pa.Array:
    """A column in one piece. Text is decoded if it came dictionary-encoded."""
    return rows[name].cast(kind or pa.string()).combine_chunks()
