"""Postings: where each word occurs, and which works have each facet.

They are packed arrays, as base64, because a server sends a few long values far faster than a million rows. A facet's
word is `:` and the facet, which no text can give. The numbers of works that have since changed or gone stay in the
postings, and are listed under GONE.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from loaders.index.folding import words
from loaders.index.tables import WORDS

# `position` runs on through all texts of a work, with a gap after each, and wraps around.
POSTING = np.dtype([("work", "<u4"), ("position", "<u2"), ("weight", "u1"), ("year", "<i2")])
NUMBER = np.dtype("<u4")
FACET = ":"  # starts the word of a facet
GONE = ":gone"
LONGEST = 200  # letters of a word that are stored

# A word's weight in a field of no length, and the length in words that halves it.
_FIELDS = {"title": (255, 20), "keyword": (100, 10), "abstract": (60, 300)}
_BATCH_BYTES = 32 << 20
_ROW = 4096  # postings, so that a batch of rows stays small
_NO_YEAR = -(2**15)


def occurrences(*texts: pa.Table) -> Iterator[tuple[pa.Array, np.ndarray]]:
    """Words and their postings, a batch at a time. Each table has `work`, `year` and some fields."""
    fields = [
        pa.table(
            [rows["work"], rows["year"], rows[name], pa.repeat(weight, len(rows)), pa.repeat(halving, len(rows))],
            ["work", "year", "text", "weight", "halving"],
        )
        for rows in texts
        for name, (weight, halving) in _FIELDS.items()
        if name in rows.column_names
    ]
    table = pa.concat_tables(fields)
    table = table.filter(table["text"].is_valid()).sort_by("work").combine_chunks()
    start = 0
    for batch in table.to_batches(1 + len(table) * _BATCH_BYTES // (table.nbytes or 1)):
        lists = words(batch["text"])
        lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
        owners = np.repeat(np.arange(len(batch)), lengths)
        heaviest, halving = batch["weight"].to_numpy(), batch["halving"].to_numpy()
        postings = np.empty(len(owners), POSTING)
        postings["work"] = batch["work"].to_numpy()[owners]
        postings["position"] = start + np.arange(len(owners)) + owners
        postings["weight"] = np.maximum(1, heaviest * halving // (halving + lengths))[owners]
        postings["year"] = batch["year"].fill_null(_NO_YEAR).to_numpy().clip(_NO_YEAR, -1 - _NO_YEAR)[owners]
        start += len(owners) + len(batch)
        yield pc.utf8_slice_codeunits(lists.flatten(), 0, LONGEST), postings


def packed(words: pa.Array, postings: np.ndarray) -> pa.Table:
    """Rows of WORDS: for each distinct word one, or several if it is frequent."""
    encoded = words.dictionary_encode()
    numbers = encoded.indices.to_numpy()
    data, size = postings[numbers.argsort(kind="stable")].tobytes(), _ROW * postings.itemsize
    ends = (np.bincount(numbers).cumsum() * postings.itemsize).tolist()
    owners, values = [], []
    for number, (start, end) in enumerate(pairwise([0, *ends])):
        for at in range(start, end, size):
            owners.append(number)
            values.append(b64encode(data[at : min(at + size, end)]))
    columns = [encoded.dictionary.take(pa.array(owners, pa.int32())), pa.array(values, pa.string())]
    return pa.table(columns, schema=WORDS.schema)


def unpacked(values: Iterable[str], kind: np.dtype) -> np.ndarray:
    return np.frombuffer(b"".join(map(b64decode, values)), kind)
