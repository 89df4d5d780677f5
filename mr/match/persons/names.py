"""What a name says about its bearer, for many names at once.

A name's partition is the last word of its family name and its first initial. All else that it says is in its parts,
and two names are compatible if no part that both have differs:

    name                    key       stem  first     syllable  middle_initial  middle  other_family
    Ann Marie Vell          vell a    ann   ann                 m               marie
    AM VELL                 vell a                              m
    Chris van Tarn-Vell     vell c    chr                                               tarn
    Xiao-Ming Wang          wang x    xia   xiaoming  m
    X. M. Wang              wang x                    m         m
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.names import ORGANISATION
from mr.match.persons.frequency import UNLISTED, family_levels, without_umlauts
from mr.match.persons.groups import claim
from mr.match.persons.spellings import name_links, unnumbered
from mr.match.persons.text import Words, distinct, hashes, mixed, unaccented, words_of
from mr.match.persons.vocabulary import Vocabulary
from mr.model.arrays import Index, arrow, flags, matching, spans

_UNSPACED = r"^[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]"
# How common a given name is, on the scale of `frequency.py`: ten times the logarithm of its share.
_GIVEN, _FREQUENT_GIVEN, _SYLLABLE, _SYLLABLES = -25, -19, -20, -30
INITIAL_LEVEL = -12
_HAN_LEVELS = {2: 61, 3: 50}  # as `Wei Wang` and `Xiaoming Wang` have, less an initial


class Names(NamedTuple):
    key: np.ndarray
    family_level: np.ndarray
    given_level: np.ndarray
    parts: dict[str, np.ndarray]  # by `NAME_PARTS`
    is_person: np.ndarray


def read_names(name: pa.Array, family: pa.Array, given: pa.Array) -> Names:
    """`family` and `given` are NULL where the source does not state them."""
    # Hyphens hold a stated family name together, since its words could be taken for middle names.
    several = pc.and_(pc.match_substring(family, " "), given.is_valid()).fill_null(False)
    whole = pc.replace_substring(family.filter(several), " ", "-")
    texts, rows = distinct(
        pc.replace_with_mask(name, several, pc.binary_join_element_wise(given.filter(several), whole, " "))
    )
    found = _Reader(texts).names()
    parts = {part: values[rows] for part, values in found.parts.items()}
    names = Names(found.key[rows], found.family_level[rows], found.given_level[rows], parts, found.is_person[rows])
    # An organisation is its whole name. So is a person of one word, or in a script without spaces.
    is_organisation = flags(given.is_null())
    is_organisation &= flags(pc.match_substring(family, " ")) | matching(
        name, ORGANISATION.pattern, is_organisation & flags(family.is_null())
    )
    whole_rows = np.flatnonzero(is_organisation | ~names.is_person)
    bare = pc.replace_substring_regex(name.take(arrow(whole_rows)), "^(?i:the) ", "")
    names.key[whole_rows] = name_links(bare)
    is_unspaced = flags(pc.match_substring_regex(bare, _UNSPACED)) & ~is_organisation[whole_rows]
    length = pc.utf8_length(pc.replace_substring(bare, " ", "")).fill_null(0).to_numpy()
    names.family_level[whole_rows] = np.select(
        [is_unspaced & (length == count) for count in _HAN_LEVELS] + [is_unspaced & (length == 4)],
        [*_HAN_LEVELS.values(), UNLISTED],
        0,
    )
    for values in names.parts.values():
        values[whole_rows] = 0
    names.is_person[whole_rows] = is_unspaced
    return names


def other_spellings(names: pa.Array, compound: np.ndarray, given_level: np.ndarray) -> tuple[Index, pa.Array]:
    """Spellings in other partitions that the bearers of some names may also use, each with the name's place.

    `Ana García López` may be `Ana García` or `A. García`, and `Zhang Wei` is more likely `Wei Zhang`.
    """
    short = np.flatnonzero(given_level == _SYLLABLE)
    words = pc.extract_regex(pc.utf8_lower(names.take(arrow(short))), r"^(?P<first>\w+) (?P<last>\w+)$").flatten()
    rules = [
        (np.flatnonzero(compound), r"[ -][^ -]+$", ""),
        (np.flatnonzero(compound), r"^(.).*[ .]([^ -]+)[ -][^ -]+$", r"\1 \2"),
        (short[family_levels(words[0])[0] > family_levels(words[1])[0]], r"(.*) (.*)", r"\2 \1"),
    ]
    spellings = [pc.replace_substring_regex(names.take(arrow(rows)), *rule) for rows, *rule in rules]
    return np.concatenate([rows for rows, *_ in rules]), pa.concat_arrays(spellings)


class _Reader:
    """Finds the words that matter in each name. Each is an array with a place in the vocabulary for every name."""

    def __init__(self, texts: pa.Array) -> None:
        texts = unaccented(unnumbered(texts))
        self.count = len(texts)
        self.all_capitals = flags(pc.utf8_is_upper(texts))
        self.unspaced = matching(texts, _UNSPACED, ~flags(pc.string_is_ascii(texts)))
        words = words_of(pc.replace_substring(texts, "'", ""))
        written, codes = distinct(spans(words.data, words.starts, words.ends))
        self.known = Vocabulary(written)
        self._find_words(words, np.append(codes, len(written)))

    def _find_words(self, words: Words, codes: Index) -> None:
        known, none = self.known, len(codes) - 1
        bounds = words.owners.searchsorted(np.arange(self.count + 1))
        first, last = bounds[:-1], bounds[1:] - 1
        self.suffix = known.suffix[codes[last]] * (last - first > 1)
        last = last - (self.suffix > 0)
        self.is_person = (last > first) & ~self.unspaced
        first, last = (np.where(self.is_person, places, none) for places in (first, last))

        # `Vell AM` and `Zhang Xiaoming` have the family name first.
        turned = (last - first == 1) & (known.length[codes[first]] > 1)
        chinese = turned & known.asian[codes[first]] & known.syllable[codes[first]] & (known.level[codes[first]] > 57)
        chinese &= known.level[codes[last]] == UNLISTED
        chinese[chinese] = known.second_syllable(codes[last[chinese]]) != 0
        short = np.where(self.all_capitals | (known.level[codes[last]] > 50), 1, 3)
        turned = chinese | turned & known.capitals[codes[last]] & (known.length[codes[last]] <= short)
        self.family, self.first = codes[np.where(turned, first, last)], codes[np.where(turned, last, first)]
        self.dotted = np.append(words.data[words.ends] == ord("."), False)[np.where(turned, last, first)]

        # The words between the first and the last are given names, until a hyphen ties them to the last.
        places = np.arange(none)
        untied = np.append(words.data[words.starts - 1] != ord("-"), True)
        family_start = np.maximum.accumulate(np.where(untied, np.arange(none + 1), 0))[last]
        between = (places > first[words.owners]) & (places < last[words.owners])
        in_family = places >= family_start[words.owners]
        is_particle = known.particle[codes[:-1]] & (in_family | (known.length[codes[:-1]] > 1))
        is_particle &= in_family | ~(known.asian & known.syllable)[self.family][words.owners]
        self.second, self.other_family = (np.full(self.count, codes[none]) for _ in range(2))
        for found, wanted in ((self.second, ~in_family), (self.other_family, in_family)):
            chosen = np.flatnonzero(between & wanted & ~is_particle)[::-1]
            found[words.owners[chosen]] = codes[chosen]

    def names(self) -> Names:
        known, first, second = self.known, self.first, self.second
        east_asian = (known.asian & known.syllable)[self.family]
        length, has_second = known.length[first], known.length[second] > 0

        # `AM Vell` and `AM VELL` have two initials, but `ANN VELL` and `YU WANG` have given names.
        is_word = (self.all_capitals & (length > 2) & known.vowel[first]) | (
            east_asian & known.syllable[first] & (self.all_capitals | (length > 2))
        )
        run = known.capitals[first] & (length > 1) & ((length < 4) | ~known.vowel[first]) & ~is_word
        full = (length > 1) & ~run & ~(self.dotted & (length < 4))
        middle_initial = known.initial[second]
        middle_initial[run] = hashes(pc.utf8_slice_codeunits(known.lower.take(arrow(first[run])), 1, 2))
        is_middle = (known.length[second] > 2) & ~(known.capitals[second] & ~self.all_capitals) & ~run

        # `Xiao Ming`, `Xiao-Ming` and `Xiaoming` are one given name, whose initials are `X. M.`
        syllabic = east_asian & full & known.syllable[first]
        apart = syllabic & known.syllable[second]
        syllable = np.where(east_asian & (apart | ~full), middle_initial, 0)
        together = east_asian & full & ~syllabic & ~has_second
        syllable[together] = known.second_syllable(first[together])
        syllable[syllabic & ~has_second] = 1  # there is none
        given, stem = (values[first] for values in _given_and_stem(known.plain))
        loose = full & (pc.utf8_length(known.plain).to_numpy()[first] > 6) & ~known.asian[self.family]
        given[loose] = known.skeleton(first[loose])
        glued = pc.binary_join_element_wise(*(known.lower.take(arrow(words[apart])) for words in (first, second)), "")
        given[apart], stem[apart] = _given_and_stem(without_umlauts(glued))
        short_form = known.short_form[first] * ~(syllabic | apart)

        parts = {
            "stem": np.where(short_form != 0, short_form, stem) * full,
            "first": given * (full & (short_form == 0)),
            "syllable": syllable,
            "middle_initial": middle_initial * ~apart,
            "middle": known.hash[second] * (is_middle & ~apart),
            "other_family": known.hash[self.other_family],
            "suffix": self.suffix,
        }
        given_level = np.select(
            [~full, known.frequent[first], syllabic & ~apart, syllable != 0],
            [0, _FREQUENT_GIVEN, _SYLLABLE, _SYLLABLES],
            _GIVEN,
        )
        return Names(
            mixed(known.hash[self.family], known.initial[first]),
            known.level[self.family],
            given_level.astype(np.int8),
            {part: claim(values) for part, values in parts.items()},
            self.is_person,
        )


def _given_and_stem(words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Hashes of the whole word, in which `Sergey` is `Sergei`, and of its start."""
    words = pc.replace_substring(words, "y", "i")
    return hashes(words), hashes(pc.utf8_slice_codeunits(words, 0, 3))
