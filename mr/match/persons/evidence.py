"""What a record says about each of its authors, as tokens: 28 bits of a hash, and the token's kind in the low three."""

from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.match.persons.names import INITIAL_LEVEL, Names
from mr.match.persons.text import distinct, first_bytes, hashes, mixed, unaccented, words_of
from mr.model.arrays import Index, arrow, counted_within, ranges, starts_group


class Evidence(IntEnum):
    RARE_COAUTHOR = 0  # `A. Vell`
    COAUTHOR = 1  # `Xiaoming Wang`
    COMMON_COAUTHOR = 2  # `Wei Xu`
    COMMONEST_COAUTHOR = 3  # `Y. Wang`
    SUBJECT = 4  # a word of the title or of the venue
    PLACE = 5  # a word of the affiliation
    VAGUE = 6  # a word of either that says little
    VENUE = 7


MAX_TEAM = 50  # the authors of a longer list hardly know each other
_MOST = {"coauthors": 14, "title": 16, "venue": 5, "affiliation": 12}  # tokens of each for one mention
_KINDS = np.digitize(np.arange(100), (33, 41, 51))  # of co-authors, by the level of the name
_STEM = 7  # bytes of a word that count
_STOP_WORDS = """
    about after among an and are as at based between by can during for from has how in into is it its new non not of
    on or over than that the their through to toward towards two under use using via what when with without
    de del der des di du et fur la le und address com edu electronic
    center centre college department dept division faculty inst institute journal lab laboratory proceedings school
    univ university
"""
# Words of any field, or of every paper in a large one, and the countries that publish most.
_VAGUE_WORDS = """
    academy advanced affiliated american annals annual applied archives association bulletin communications conference
    european graduate international key letters ministry national program reports research review sci science society
    state studies symposium technology transactions unit workshop acm ieee
    activity adaptive analysis application approach assessment associated behavior case change characterization
    comparison complex control data design detection development different distribution dynamic effect effects efficient
    estimation evaluation evidence experimental factors framework function general high human identification impact
    improved improving increased influence investigation large level levels low management measurement mechanism method
    methods model models modeling multi multiple novel optimal outcomes performance potential prediction problem process
    properties quality rate real related response results role scale structure study support system systems technique
    test theory time type
    algorithm automatic comput computer computing digital electrical eng engineering information learning network
    processing software
    acute biology cancer care cell cells chronic clinical disease expression gene health hospital medical medicine
    molecular patients protein risk therapy treatment trial
    chemical chemistry energy environmental materials mathematics physical physics social synthesis
    australia brazil canada china france germany india italy japan kingdom korea republic spain states taiwan uk united
    usa beijing shanghai london york
"""


def _stems(words: str) -> list[int]:
    return [int.from_bytes(word.encode()[:_STEM], "little") for word in words.split()]


_STOP = _stems(_STOP_WORDS)
_LISTED = pa.array([*_STOP, *_stems(_VAGUE_WORDS)], pa.uint64())


class Tokens:
    """A set of tokens for each of some owners."""

    def __init__(self, owners: Index, tokens: np.ndarray, count: int, most: int = 1) -> None:
        """Of more than `most` the lowest stay, so that two similar sets keep the same ones."""
        rows = np.sort(owners.astype(np.int64) << 32 | tokens)
        rows = rows[starts_group(rows)]
        rows = rows[counted_within(rows >> 32) <= most]
        self.values = rows.astype(np.int32)
        self.counts = np.bincount(rows >> 32, minlength=count)
        self.starts = self.counts.cumsum() - self.counts


def token(hashed: np.ndarray, kind: Evidence | np.ndarray) -> np.ndarray:
    return (hashed & 0x7FFFFFF8 | kind).astype(np.int32)


def words(record: Index, title: pa.Array, venue: pa.Array, affiliation: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """For each authorship a list of tokens, and its whole affiliation as one. `title` and `venue` are by record."""
    venues, venue_rows = distinct(venue)
    places, place_rows = distinct(affiliation)
    venues, places, titles = (pc.utf8_lower(unaccented(texts)) for texts in (venues, places, title))
    lists = _lists(
        (_words(titles, Evidence.SUBJECT, _MOST["title"]), record),
        (_words(venues, Evidence.SUBJECT, _MOST["venue"]), venue_rows[record]),
        (_whole(venues, Evidence.VENUE), venue_rows[record]),
        (_words(places, Evidence.PLACE, _MOST["affiliation"]), place_rows),
    )
    whole = hashes(places)
    return lists, (token(whole, Evidence.PLACE) * (whole != 0))[place_rows]


def _lists(*sets: tuple[Tokens, Index]) -> pa.Array:
    """For each authorship, the tokens of its owner in each of `sets`, end to end."""
    bases = np.cumsum([0] + [len(tokens.values) for tokens, _ in sets])
    starts = np.column_stack([base + tokens.starts[rows] for base, (tokens, rows) in zip(bases, sets, strict=False)])
    counts = np.column_stack([tokens.counts[rows] for tokens, rows in sets])
    values = np.concatenate([tokens.values for tokens, _ in sets])[ranges(starts.ravel(), counts.ravel())]
    return pa.ListArray.from_arrays(arrow(np.append(0, counts.sum(axis=1).cumsum()).astype(np.int32)), arrow(values))


def coauthor_tokens(
    key: np.ndarray, first: np.ndarray, family_level: np.ndarray, given_level: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How an author appears in the evidence of the others: by initial, and in full."""
    short, full = (_KINDS[family_level + level] for level in (INITIAL_LEVEL, given_level))
    return token(key, short), token(mixed(key, first), full)


def coauthors(names: Names, record: Index, count: int) -> pa.Array:
    """For each authorship, the authors of its record, which is one of `count`. `cluster` takes its own name out."""
    first = names.parts["first"]
    short, full = coauthor_tokens(names.key, first, names.family_level, names.given_level)
    counted = names.is_person & (np.bincount(record)[record] <= MAX_TEAM)
    in_full = counted & (first != 0) & (short & 7 != Evidence.RARE_COAUTHOR)
    owners = np.concatenate((record[counted], record[in_full]))
    tokens = Tokens(owners, np.concatenate((short[counted], full[in_full])), count, _MOST["coauthors"])
    return _lists((tokens, record))


def _whole(texts: pa.Array, kind: Evidence) -> Tokens:
    hashed = hashes(texts)
    return Tokens(np.flatnonzero(hashed), token(hashed[hashed != 0], kind), len(texts))


def _words(texts: pa.Array, kind: Evidence, most: int) -> Tokens:
    """The start of each word. In Chinese, Japanese and Korean, every two characters."""
    found = words_of(texts)
    lengths = found.ends - found.starts
    lead = found.data[found.starts]
    unspaced = (lead >= 0xE3) & (lead <= 0xED)
    counts = np.where(unspaced, np.maximum(lengths // 3 - 1, 1), lengths > 1)
    each = np.repeat(np.arange(len(counts)), counts)
    skipped = 3 * (counted_within(each) - 1)
    stems = first_bytes(
        found.data,
        found.starts[each] + skipped,
        np.minimum(lengths[each] - skipped, np.where(unspaced, 6, _STEM)[each]),
    )
    listed = pc.index_in(arrow(stems), _LISTED).fill_null(len(_LISTED)).to_numpy()
    telling = np.flatnonzero(listed >= len(_STOP))
    kinds = np.where(listed[telling] < len(_LISTED), Evidence.VAGUE, kind)
    return Tokens(found.owners[each[telling]], token(mixed(stems[telling]), kinds), len(texts), most)
