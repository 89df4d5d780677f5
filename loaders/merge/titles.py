"""When two titles, or two first authors, are the same."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.model.arrays import arrow

# Without dblp's number, and without the dots and spaces in which `R M Smith`, `R. M. Smith` and `RM Smith` differ.
PLAIN_NAME_SQL = """replace(CASE
    WHEN contains(name, '0') AND name LIKE '% 0___' THEN replace(left(name, -5), '.', '')
    WHEN contains(name, '.') THEN replace(name, '.', '') ELSE name
END, ' ', '')"""

# What each byte adds to a title's likeness: a letter the same in both cases, punctuation nothing.
_WEIGHTS = np.array(
    [pow(7, ord(chr(b).lower()), 2**31 - 1) if chr(b).isalnum() else 0 for b in range(128)]
    + [pow(7, b, 2**31 - 1) for b in range(128, 256)],
    np.uint32,
)


def letters(titles: pa.Array) -> pa.Array:
    """Titles in lower case, with only their letters and digits: sources differ in the rest."""
    unspaced = pc.replace_substring(pc.utf8_normalize(titles, "NFKC"), " ", "")  # the pattern is slow for each match
    return pc.replace_substring_regex(pc.utf8_lower(unspaced), r"[^\pL\pN]+", "")


def likeness(rows: pa.RecordBatch | pa.Table) -> pa.Array:
    """For each row a number that is equal where the `letters` of `title` and the `year` are, and seldom elsewhere.
    MySQL stores it, so it is part of the format."""
    if isinstance(rows, pa.Table):
        return pa.chunked_array(map(likeness, rows.to_batches(20_000)), pa.int32()).combine_chunks()
    titles, years = rows["title"].cast(pa.string()).fill_null(""), rows["year"]
    foreign = pc.invert(pc.string_is_ascii(titles))
    titles = pc.replace_with_mask(titles, foreign, letters(titles.filter(foreign)))
    _, offsets, data = titles.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(titles) + 1, 4 * titles.offset)
    sums = np.zeros(bounds[-1] + 1, np.uint32)
    np.cumsum(_WEIGHTS.take(np.frombuffer(data or b"", np.uint8, bounds[-1])), out=sums[1:])
    return arrow(np.diff(sums[bounds]).view(np.int32) + years.fill_null(0).to_numpy())
