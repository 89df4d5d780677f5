"""The pairs of records under each key, compared."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.match.works.rules import Record, compare_records
from mr.match.works.schema import EXPORTS
from mr.match.works.text import letters
from mr.model.arrays import Index, flags, starts_group
from mr.model.derived import MATCHES

_CROWDED = 12  # records under one key, above which each is compared only with its neighbours in two sort orders
_NEIGHBOURS = 3
_BATCH = 20_000  # pairs whose records are Python objects at once


def compare(descriptions: pa.Table, keys: pa.Table) -> pa.Table:
    """The sure and the doubtful pairs under each key. A pair under several keys is compared once."""
    rows = pc.index_in(keys["id"], descriptions["id"]).to_numpy()
    under, a, b = _pairs(descriptions, keys["key"].to_numpy(), rows)
    pairs, pair = np.unique(np.minimum(a, b) * len(descriptions) + np.maximum(a, b), return_inverse=True)
    if not len(pairs):
        return MATCHES.schema.empty_table()
    compared = pa.concat_tables(
        _compared(descriptions, *np.divmod(pairs[start : start + _BATCH], len(descriptions)))
        for start in range(0, len(pairs), _BATCH)
    )
    kept = flags(compared["id_a"].combine_chunks().is_valid())[pair]
    matches = compared.take(pair[kept]).add_column(0, MATCHES.schema.field("key"), pa.array(under[kept]))
    return matches.group_by(MATCHES.names, use_threads=False).aggregate([])


def _pairs(descriptions: pa.Table, keys: Index, rows: Index) -> tuple[Index, Index, Index]:
    """Each candidate pair's key, and its two rows of `descriptions`."""
    sources = descriptions["source"].combine_chunks()
    # Records with one number here are not compared: a catalogue has one, and each record of an export its own.
    is_export = flags(pc.is_in(sources, pa.array(EXPORTS)))
    origin = np.where(is_export, -1 - np.arange(len(sources)), sources.dictionary_encode().indices.to_numpy())
    keys, rows, sizes = _mixed(keys, rows.astype(np.int64), origin)
    is_crowded = sizes > _CROWDED
    found = [_neighbours(keys[~is_crowded], rows[~is_crowded], _CROWDED)]
    for order in _orders(descriptions, keys[is_crowded], rows[is_crowded]):
        found.append(_neighbours(keys[is_crowded][order], rows[is_crowded][order], _NEIGHBOURS))
    under, a, b = np.concatenate(found, axis=1)
    apart = origin[a] != origin[b]
    return under[apart], a[apart], b[apart]


def _mixed(keys: Index, rows: Index, origin: Index) -> tuple[Index, Index, Index]:
    """The rows of the keys that have several origins, by key, and how many rows each one's key has."""
    order = np.argsort(keys)
    keys, rows = keys[order], rows[order]
    starts = starts_group(keys)
    run = np.cumsum(starts) - 1
    kept = np.bincount(run, origin[rows] != origin[rows[starts]][run])[run] > 0
    return keys[kept], rows[kept], np.bincount(run)[run][kept]


def _orders(descriptions: pa.Table, keys: Index, rows: Index) -> list[Index]:
    if not len(rows):
        return []
    crowd = descriptions.select(["id", "title", "authors", "year", "volume", "pages"]).take(rows).combine_chunks()
    crowd = crowd.to_batches()[0]
    columns = {
        "key": keys,
        "title": letters(crowd["title"]),
        "author": letters(pc.replace_substring_regex(crowd["authors"], r"(?s)^[^\n]* |\n.*", "")),
        "page": pc.replace_substring_regex(crowd["pages"], r"^\D*(\d+).*", r"\1"),
        **{name: crowd[name] for name in ("id", "year", "volume")},
    }
    return [
        pc.sort_indices(pa.table(columns), [(name, "ascending") for name in ("key", *names, "id")]).to_numpy()
        for names in (("title", "year", "volume", "page", "author"), ("author", "year", "title", "volume", "page"))
    ]


def _neighbours(keys: Index, rows: Index, reach: int) -> np.ndarray:
    """Key, row and row of the pairs that have one key and stand at most `reach` apart."""
    found = []
    for step in range(1, reach + 1):
        at = np.flatnonzero(keys[step:] == keys[:-step])
        found.append(np.stack([keys[at], rows[at], rows[at + step]]))
    return np.concatenate(found, axis=1)


def _compared(descriptions: pa.Table, a: Index, b: Index) -> pa.Table:
    """A row per pair, of NULLs if it is no match."""
    needed, places = np.unique(np.concatenate([a, b]), return_inverse=True)
    records = list(map(Record, descriptions.take(needed).to_pylist()))
    matches: list[dict] = []
    for one, other in places.reshape(2, -1).T.tolist():
        x, y = records[one], records[other]
        x, y = (x, y) if x.id < y.id else (y, x)
        found = compare_records(x, y)
        matches.append(
            {"id_a": x.id, "id_b": y.id, "score": found.score, "reason": found.reason, "sure": found.is_sure}
            if found.is_match
            else {}
        )
    return pa.Table.from_pylist(matches, MATCHES.schema.remove(0))
