"""The institution and the country in affiliations as authors write them, over whole columns.

An affiliation is cut at its commas. The rules run once for each distinct part, in Arrow, and only the last parts,
which name the country and are few, pass through Python.
"""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.countries import country_at_end
from mr.clean.values import each_distinct
from mr.model.arrays import Index, arrow, flags, ranges, starts_group

_EMAIL = r"(?i)[\s.,;]*\(?(?:(?:electronic address|e-?mail(?: address)?)\s*:?\s*)?[^\s,;]+@\S+"
_LEGAL_FORM = r", ?(Inc|Ltd|LTD|LLC)\b"  # belongs to the name before it
# The words of an institution's name, from the largest kind of body to the smallest.
_KINDS = (
    r"\buniv(?:\b|ers|erz)|uniwers|üniversite|egyetem|yliopisto|университет|大学"
    r"|pol[iy]te[ck]h?ni|\binst(?:itute of)? technol",
    r"\bacad(?:\b|em)|\bakadem|\bnational institutes of|\bcouncil\b|科学院",
    r"h[oô]s?pital|\bhosp\b|ospedal|klinik|\bclinic\b|ziekenhuis|sjukhus|medical cent|\bmed ctr\b|医院",
    r"\bin?stit|\binst\b|\bcoll(?:ege)?\b|(?:é|\be)cole\b|hochschule|学院|研究[所院]",
    r"\b(?:inc|ltd|llc|gmbh|corp|corporation|company|foundation|ministry|agency|museum|observatory|society)\b"
    r"|\borgani[sz]ation|公司",
    r"\bcent(?:er|re|ro)|\bctr\b|\blab(?:s?\b|orat)|\bsch(?:ool)?\b|\bresearch\b|\bservice\b|\bsurvey\b",
)
_UNIT = (
    r"^(?:from )?(?:the )?(?:d[eé]p(?:ar)?t|dipart|div(?:ision)?\b|fac(?:ul|ol|\b)|section|unit\b|program|chair\b)"
    r"|abteilung|professor|student|director"
)
_STREET = (
    r"^(?:no\.? ?)?\d+[a-z]?\b|\d{4}|\b(?:road|rd|street|avenue|ave|drive|blvd|boulevard|box)\b\.?(?: \d+)?$"
    r"|^(?:jalan|via|rua|av|avenida|ci[du]+ade?|cité|campus)\b"
    r"|^(?:university|college|state) (?:park|station|town|city|college)$"
)
_GEORGIAN_CITY = "Tbilisi|Batumi|Kutaisi"


class Affiliations(NamedTuple):
    owners: Index  # for each row the place of its text; never falls
    institutions: pa.Array
    countries: pa.Array


def read_affiliations(texts: pa.Array) -> Affiliations:
    """A row for each distinct institution and country in each text. Semicolons separate affiliations.

    `Dept of Physics, Ghent University, Ghent, Belgium; CERN, Geneva, Switzerland` gives
    (`Ghent University`, `BE`) and (`CERN`, `CH`). A text in which neither is found gives no row.
    """
    coded = texts.dictionary_encode()
    found = _read_distinct(coded.dictionary)
    owners = np.flatnonzero(flags(texts.is_valid()))
    codes = coded.indices.drop_null().to_numpy()
    starts = found.owners.searchsorted(np.arange(len(coded.dictionary) + 1))
    counts = np.diff(starts).take(codes)
    rows = arrow(ranges(starts.take(codes), counts))
    return Affiliations(np.repeat(owners, counts), found.institutions.take(rows), found.countries.take(rows))


def distinct_rows(owners: Index, *columns: pa.Array) -> Index:
    """The places of the rows that have a value and repeat no earlier row of their owner."""
    rows = np.flatnonzero(np.logical_or.reduce([flags(column.is_valid()) for column in columns]))
    keys = [owners, *(column.dictionary_encode().indices.fill_null(-1).to_numpy() for column in columns)]
    rows = rows.take(np.lexsort([key.take(rows) for key in keys]))
    return np.sort(rows[np.logical_or.reduce([starts_group(key.take(rows)) for key in keys])])


def is_affiliation(text: str) -> bool:
    """Whether a text has a word of an institution or a department. In `Center, David` that word is a family name."""
    return bool(re.search("|".join((*_KINDS, _UNIT)), re.sub(r"^\w+,(?=[^,]*$)", "", text.lower())))


def _read_distinct(texts: pa.Array) -> Affiliations:
    has_email = pc.match_substring(texts, "@")
    texts = pc.replace_with_mask(texts, has_email, pc.replace_substring_regex(texts.filter(has_email), _EMAIL, ";"))
    lists = pc.split_pattern(pc.replace_substring_regex(texts, _LEGAL_FORM, r" \1"), ";")
    addresses = pc.utf8_trim(lists.flatten(), " .,")
    parts = pc.split_pattern(addresses, ",")
    countries, places = _countries(addresses, parts)
    institutions = _institutions(parts, places)

    owners = lists.value_parent_indices().to_numpy()
    rows = distinct_rows(owners, institutions, countries)
    return Affiliations(owners.take(rows), institutions.take(arrow(rows)), countries.take(arrow(rows)))


def _countries(addresses: pa.Array, parts: pa.ListArray) -> tuple[pa.Array, Index]:
    """The country in the last part of each address or the one before, and how many of the two name a country."""
    offsets = parts.offsets.to_numpy()
    ends, counts = offsets[1:], np.diff(offsets)
    last = _countries_at_end(parts.values.take(arrow(ends - 1)))
    # Before a country stands a city, which only matters if it may be the whole rest: `Warwick, NY, USA`.
    asked = (counts > 1) & (flags(last.is_null()) | (counts == 3))
    before = _countries_at_end(parts.values.take(arrow(ends - 2, valid=asked)))
    countries = pc.coalesce(last, before)
    if pc.any(is_georgia := pc.equal(countries, "GE")).as_py():
        is_state = pc.and_not(is_georgia, pc.match_substring_regex(addresses, _GEORGIAN_CITY))
        countries = pc.if_else(is_state, "US", countries)
    return countries, flags(last.is_valid()).astype(int) + flags(before.is_valid())


def _countries_at_end(parts: pa.Array) -> pa.Array:
    """With all digits alike, postal codes no longer make the parts many."""
    return each_distinct(pc.replace_substring_regex(parts, "[1-9]", "0"), country_at_end, pa.string())


def _institutions(parts: pa.ListArray, places: Index) -> pa.Array:
    """Of each address the last part of the largest kind. Else its first, if that is the only part or a city follows."""
    coded = pc.ascii_trim_whitespace(parts.values).dictionary_encode()
    lower = pc.utf8_lower(coded.dictionary)
    unnamed, unfit = len(_KINDS), len(_KINDS) + 1
    rank = np.where(flags(pc.match_substring_regex(lower, f"{_UNIT}|{_STREET}|^.?$")), unfit, unnamed)
    named = np.flatnonzero(flags(pc.match_substring_regex(lower, "|".join(_KINDS))))
    for number, pattern in enumerate(_KINDS):
        is_kind = flags(pc.match_substring_regex(lower.take(arrow(named)), pattern))
        rank[named[is_kind & (rank.take(named) == unnamed)]] = number
        named = named[~is_kind]

    offsets = parts.offsets.to_numpy()
    rank, counts = rank.take(coded.indices.to_numpy()), np.diff(offsets)
    may_be_name = np.zeros(len(rank), bool)
    may_be_name[offsets[:-1]] = (counts - places >= 2) | ((counts == 1) & (places == 0))
    rank[(rank == unnamed) & ~may_be_name] = unfit
    best = np.minimum.reduceat(rank * len(rank) + np.arange(len(rank))[::-1], offsets[:-1]) if len(rank) else rank
    rank, from_end = np.divmod(best, max(len(rank), 1))
    return coded.take(arrow(len(coded) - 1 - from_end, valid=rank < unfit)).dictionary_decode()
