"""The pairs of records under each key, compared."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Indel, Postfix, Prefix
from rapidfuzz.process import cpdist

from mr.match.works.rules import Record, compare_records
from mr.match.works.schema import DESCRIPTION, EXPORTS, table_of
from mr.match.works.text import last_words, letters
from mr.model.arrays import Index, flags, starts_group
from mr.model.derived import MATCHES
from mr.model.tuples import rows_of

_CROWDED = 12  # records under one key, above which each is paired only with its neighbours in two sort orders
_NEIGHBOURS = 3
_ORDERS = (("title", "year", "volume", "page", "author"), ("author", "year", "title", "volume", "page"))
_BATCH = 20_000  # pairs whose records are Python objects at once


def compare(descriptions: pa.Table, keys: pa.Table) -> pa.Table:
    """The sure and the doubtful pairs under each key. A pair under several keys is compared once."""
    if not keys:
        return MATCHES.schema.empty_table()
    rows = pc.index_in(keys["id"], descriptions["id"]).to_numpy()
    key, rows = _mixed(keys["key"].to_numpy(), rows, _origins(descriptions))
    needed, rows = np.unique(rows, return_inverse=True)
    if not len(needed):
        return MATCHES.schema.empty_table()
    descriptions = descriptions.take(needed).combine_chunks()
    outlines = pa.concat_tables(map(_outlines, descriptions.to_batches(_BATCH))).combine_chunks()
    key, a, b = _pairs(key, rows, outlines, _origins(descriptions))
    pairs, pair = np.unique(np.minimum(a, b) * len(needed) + np.maximum(a, b), return_inverse=True)
    found, is_match = [], []
    for start in range(0, len(pairs), _BATCH):
        a, b = np.divmod(pairs[start : start + _BATCH], len(needed))
        chosen = _are_promising(outlines.take(a), outlines.take(b))
        matches, chosen[chosen] = _compared(descriptions, a[chosen], b[chosen])
        found.append(matches)
        is_match.append(chosen)
    matched = np.concatenate(is_match)
    # A pair's row in `found` is the number of matches before it.
    key, rows = key[matched[pair]], (matched.cumsum() - 1)[pair[matched[pair]]]
    return pa.concat_tables(found).take(rows).add_column(0, "key", pa.array(key, pa.int64()))


def _origins(descriptions: pa.Table) -> Index:
    """Records with one number here are not compared: a catalogue has one, and each record of an export its own."""
    sources = descriptions["source"].combine_chunks()
    is_export = flags(pc.is_in(sources, pa.array(EXPORTS)))
    return np.where(is_export, -1 - np.arange(len(sources)), sources.dictionary_encode().indices.to_numpy())


def _mixed(keys: Index, rows: Index, origins: Index) -> tuple[Index, Index]:
    """The keys that have records of several origins, in order, and those records."""
    order = np.argsort(keys)
    keys, rows = keys[order], rows[order]
    starts = starts_group(keys)
    run = np.cumsum(starts) - 1
    kept = np.bincount(run, origins[rows] != origins[rows[starts]][run])[run] > 0
    return keys[kept], rows[kept]


def _outlines(rows: pa.RecordBatch) -> pa.Table:
    """What can be sorted and compared in bulk."""
    first_author = pc.list_element(pc.split_pattern(rows["authors"], "\n", max_splits=1), 0)
    return pa.table(
        {
            "title": letters(pc.utf8_slice_codeunits(rows["title"], 0, 300)),
            "author": letters(last_words(first_author)),
            "page": pc.struct_field(pc.extract_regex(rows["pages"], r"(?P<it>[1-9]\d*)"), "it"),
            **{name: rows[name] for name in ("id", "year", "volume", "doi", "identifiers")},
        }
    )


def _pairs(keys: Index, rows: Index, outlines: pa.Table, origins: Index) -> tuple[Index, Index, Index]:
    """Each candidate pair's key and its two rows."""
    run = np.cumsum(starts_group(keys)) - 1
    is_crowded = np.bincount(run)[run] > _CROWDED
    few = _neighbours(keys[~is_crowded], rows[~is_crowded], _CROWDED)
    keys, rows = keys[is_crowded], rows[is_crowded]
    crowd = outlines.take(rows).append_column("key", pa.array(keys))
    orders = (pc.sort_indices(crowd, [(name, "ascending") for name in ("key", *names, "id")]) for names in _ORDERS)
    many = np.hstack([_neighbours(keys, rows[order.to_numpy()], _NEIGHBOURS) for order in orders])
    many = many[:, np.lexsort(many)]
    found = np.hstack([few, many[:, np.logical_or.reduce(list(map(starts_group, many)))]])
    key, a, b = found[:, origins[found[1]] != origins[found[2]]]
    return key, a, b


def _neighbours(keys: Index, rows: Index, reach: int) -> np.ndarray:
    """Key, lower row and higher row of the pairs that have one key and stand at most `reach` apart."""
    found = []
    for step in range(1, reach + 1):
        at = np.flatnonzero(keys[step:] == keys[:-step])
        found.append(np.stack([keys[at], np.minimum(rows[at], rows[at + step]), np.maximum(rows[at], rows[at + step])]))
    return np.hstack(found)


def _are_promising(a: pa.Table, b: pa.Table) -> np.ndarray:
    """Most pairs share their key by chance. Worth a full comparison are those with alike titles or two other hints,
    and one hint more if they are years apart, or differ in both DOI and title."""
    titles = a["title"].to_pylist(), b["title"].to_pylist()
    alike = cpdist(*titles, scorer=Indel.normalized_similarity) > 0.55
    for end in (Prefix, Postfix):
        alike |= cpdist(*titles, scorer=end.similarity) >= 10
    hints = [pc.equal(a[name], b[name]) for name in ("author", "page", "doi")]
    hints.append(pc.or_(pc.equal(a["title"], ""), pc.equal(b["title"], "")))
    hints.append(pc.and_(pc.not_equal(a["identifiers"], ""), pc.not_equal(b["identifiers"], "")))
    count = sum(flags(hint.combine_chunks()).astype(int) for hint in hints)
    are_years_apart = flags(pc.greater(pc.abs(pc.subtract(a["year"], b["year"])), 2).combine_chunks())
    both_differ = pc.and_(pc.not_equal(a["doi"], b["doi"]), pc.not_equal(a["title"], b["title"]))
    return count + 2 * alike - are_years_apart - flags(both_differ.combine_chunks()) >= 2


def _compared(descriptions: pa.Table, a: Index, b: Index) -> tuple[pa.Table, list[bool]]:
    """The matches among some pairs, and which pairs those are."""
    needed, places = np.unique(np.concatenate([a, b]), return_inverse=True)
    records = list(map(Record, rows_of(descriptions.select(DESCRIPTION.names).take(needed))))
    matches, is_match = [], []
    for one, other in places.reshape(2, -1).T.tolist():
        x, y = records[one], records[other]
        x, y = (x, y) if x.id < y.id else (y, x)
        found = compare_records(x, y)
        is_match.append(found.is_match)
        if found.is_match:
            matches.append((x.id, y.id, found.score, found.reason, found.is_sure))
    return table_of(matches, MATCHES.schema.remove(0)), is_match
