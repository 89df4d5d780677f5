"""The `person_id` and the `author` of a person who is not dblp's."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.match.persons.frequency import without_umlauts
from mr.match.persons.groups import best
from mr.match.persons.linking import ClusterRows
from mr.match.persons.spellings import LABEL_NUMBER, is_numbered, unnumbered
from mr.match.persons.text import column, hashes, unaccented
from mr.model.arrays import Index, arrow, counted_within, cut, flags


def ids_of(rows: ClusterRows, person: Index) -> pa.Array:
    """By node: an ORCID, else a source's id, else the id of the person's first cluster."""
    ids = rows.of_kind("id")
    # Where two persons have one identifier, it names the one that has it most often.
    identifier = np.unique(rows.link[ids], return_inverse=True)[1]
    holder = np.unique(identifier << 32 | person[rows.node[ids]], return_inverse=True)[1]
    counts = np.bincount(holder, rows.counts[ids] * ~rows.split_off[rows.node[ids]])[holder]
    ids = ids[best(identifier, counts, rows.node[ids])]
    is_orcid = flags(pc.starts_with(rows.identifiers(ids), "orcid:"))
    ids = ids[best(person[rows.node[ids]], is_orcid, rows.counts[ids], rows.link[ids])]
    chosen = np.full(len(person), -1)
    chosen[person[rows.node[ids]]] = np.arange(len(ids))
    digits = np.frombuffer(rows.ids.astype(">i8").tobytes().hex().encode(), np.uint8)
    made = pc.binary_join_element_wise("person:", cut(digits, np.arange(len(person) + 1) * 16), "")
    return pc.coalesce(rows.identifiers(ids).take(arrow(chosen, chosen >= 0)), made)


def labels_of(rows: ClusterRows, names: Index, person: Index, dblp: pa.Table) -> pa.Array:
    """By node: the fullest of the spellings `names`. The namesake with most authorships has it without a number."""
    owners = person[rows.node[names]]
    sizes = np.bincount(owners, rows.counts[names] * ~rows.split_off[rows.node[names]]).astype(np.int64)
    several = np.bincount(owners)[owners] > 1
    fullness = np.zeros((2, len(names)), np.int64)
    fullness[:, several] = _fullness(rows.spellings(names[several]))
    chosen_rows = best(owners, fullness[0], rows.counts[names], fullness[1])
    owners, spellings = owners[chosen_rows], unnumbered(rows.spellings(names[chosen_rows]), LABEL_NUMBER)

    text = hashes(spellings)
    order = np.lexsort((-sizes[owners], text))
    number = np.empty(len(order), np.int32)
    number[order] = counted_within(text[order])
    number += flags(pc.is_in(spellings, column(dblp, "author")))
    later = arrow(number > 1)
    numbered = pc.binary_join_element_wise(
        spellings.filter(later), " (", arrow(number[number > 1]).cast(pa.string()), ")", ""
    )
    chosen = np.full(len(person), -1)
    chosen[owners] = np.arange(len(owners))
    return pc.replace_with_mask(spellings, later, numbered).take(arrow(chosen, chosen >= 0))


def _fullness(spellings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """A rank by dblp's number, then by letters, then by case and accents; and a hash that breaks ties."""
    plain = without_umlauts(pc.utf8_lower(unaccented(spellings)))
    letters = pc.utf8_length(pc.replace_substring_regex(plain, r"[^\pL]+", "")).to_numpy()
    cased = flags(pc.invert(pc.match_substring_regex(spellings, r"\p{Lu}{3}|^\P{Lu}*$")))
    accented = ~flags(pc.string_is_ascii(spellings))
    return 1000 * is_numbered(spellings) + 4 * letters + 2 * cased + accented, hashes(spellings)
