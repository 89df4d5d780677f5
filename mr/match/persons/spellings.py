"""Whole names: the number of a namesake, and what is left of a spelling when only its letters count."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.match.persons.frequency import without_umlauts
from mr.match.persons.text import hashes, padded, unaccented, words_of
from mr.model.arrays import arrow, matching, offsets_of, spans

_DBLP_NUMBER, LABEL_NUMBER = r" 0\d{3}", r" \(\d+\)"


def name_links(names: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """One number for all spellings that differ only in case, accents, spaces, punctuation or a namesake's number."""
    names = names.cast(pa.string())
    names = unnumbered(names.combine_chunks() if isinstance(names, pa.ChunkedArray) else names)
    letters = _letters(names)
    return hashes(pc.if_else(pc.equal(letters, ""), names, letters))


def _letters(names: pa.Array) -> pa.Array:
    words = words_of(pc.utf8_lower(unaccented(names)))
    offsets = words.owners.searchsorted(np.arange(len(names) + 1)).astype(np.int32)
    lists = pa.ListArray.from_arrays(arrow(offsets), spans(words.data, words.starts, words.ends))
    return without_umlauts(pc.binary_join(lists, ""))


def is_numbered(names: pa.Array) -> np.ndarray:
    """Which names have dblp's number for a namesake, and so tell a person in any source."""
    return matching(names, f"{_DBLP_NUMBER}$", _may_be_numbered(names))


def unnumbered(names: pa.Array, number: str = f"{_DBLP_NUMBER}|{LABEL_NUMBER}") -> pa.Array:
    """Without the number that dblp or a label gives to a namesake."""
    names = names.fill_null("")
    chosen = arrow(_may_be_numbered(names))
    bare = pc.replace_substring_regex(names.filter(chosen), f"({number})+$", "")
    return pc.replace_with_mask(names, chosen, bare)


def _may_be_numbered(names: pa.Array) -> np.ndarray:
    """A quick test of the last byte, which spares most names the regular expression."""
    return padded(names)[offsets_of(names)[1:] - 1] <= ord("9")
