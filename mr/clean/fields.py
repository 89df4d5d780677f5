"""Names, identifiers and dates, put together or picked out of whole columns of text."""

from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.values import squeezed
from mr.model.arrays import bytes_of

# It reads the same to Arrow and to `re`.
YEAR = r"(?:^|\D)(?P<it>[12]\d{3})(?:[01]\d[0-3]\d)?(?:\D|$)"
_UNSPACED = r"^[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]"
_UNSPACED_FROM = 0xE3  # the lowest first byte of those scripts in UTF-8


def glued(*parts: pa.Array | str, by: str = "") -> pa.Array:
    """The parts of each row end to end; NULL if one is."""
    return pc.binary_join_element_wise(*parts, by)


def listed(*parts: pa.Array, by: str) -> pa.Array:
    """Those parts of each row that are not NULL, joined."""

    def join(left: pa.Array, right: pa.Array) -> pa.Array:
        return left if right.null_count == len(right) else pc.coalesce(glued(left, right, by=by), left, right)

    return reduce(join, parts)


def matched(texts: pa.Array, pattern: str) -> pa.Array:
    """What the group `(?P<it>…)` takes in each text's first match, or NULL."""
    return squeezed(pc.struct_field(pc.extract_regex(texts, pattern), "it"))


def full_names(given: pa.Array, family: pa.Array, suffix: pa.Array) -> pa.Array:
    """`Given Family Suffix`, but 王小明 from 小明 and 王."""
    names = listed(given, family, by=" ")
    if bytes_of(family).max(initial=0) >= _UNSPACED_FROM:
        unspaced = pc.and_(pc.match_substring_regex(family, _UNSPACED), pc.match_substring_regex(given, _UNSPACED))
        names = pc.if_else(unspaced.fill_null(False), glued(family, given), names)
    return listed(names, suffix, by=" ")


def orcids(texts: pa.Array) -> pa.Array:
    """As dblp writes them: no address, and hyphens between the groups."""
    digits = matched(pc.ascii_upper(pc.replace_substring_regex(texts, "[- ]", "")), r"(?:^|\D)(?P<it>\d{15}[\dX])/?$")
    return glued(*(pc.utf8_slice_codeunits(digits, start, start + 4) for start in range(0, 16, 4)), by="-")


def years(texts: pa.Array) -> pa.Array:
    """The first year in a date in any form, such as `1998 Dec-1999 Jan` or `20200131`."""
    return matched(texts, YEAR)
