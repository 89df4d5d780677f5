"""Blocking keys: only records that share one are compared. They are stored, so a change here is a change of format."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view

from mr.match.works.identifiers import identifiers
from mr.match.works.schema import EXPORTS
from mr.match.works.text import last_words, letters
from mr.match.works.titles import NOTES, SUBTITLE
from mr.model.arrays import bytes_of, offsets_of
from mr.model.batch import Records
from mr.model.derived import KEYS

_TITLE, _TITLE_END, _AUTHOR, _TEAM, _PLACE, _IDENTIFIER, _DOI = range(1, 8)
_BATCH = 20_000  # rows, whose text stays in the processor's cache
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def keys(records: Records) -> pa.Table:
    """A dblp record has the start of its title. Other catalogues add their id and the place in a volume, and exports
    add keys that survive a slip in the title."""
    publications = records["publications"]
    found = [_keys(_TITLE, rows["id"], letters(rows["title"]), 40) for rows in publications.to_batches(_BATCH)]
    others = publications.filter(pc.not_equal(publications["source"], "dblp"))
    if others:
        found = [_distinct([*found, *_further_keys(records, others)])]
    return pa.concat_tables([KEYS.schema.empty_table(), *found])


def doi_keys(publications: pa.Table) -> pa.Table:
    batches = publications.select(["id", "doi"]).drop_null().to_batches(_BATCH)
    found = [_keys(_DOI, rows["id"], rows["doi"], 64) for rows in batches]
    return pa.concat_tables([KEYS.schema.empty_table(), *found])


def _further_keys(records: Records, publications: pa.Table) -> Iterator[pa.Table]:
    for rows in publications.to_batches(_BATCH):
        volume, page = (_extract(rows[name], r"(?P<it>[1-9]\d*)") for name in ("volume", "pages"))
        yield _keys(_PLACE, rows["id"], _glued(rows["year"].cast(pa.string()), volume, page), 24)

    is_export = pc.is_in(publications["source"], pa.array(EXPORTS))
    exports = publications.filter(is_export)
    numbers = [identifiers({"publications": publications.select(["id"])})]
    if exports:
        own = identifiers(records | {"publications": exports})
        numbers.append(own.filter(pc.is_in(own["id"], exports["id"])))
        yield from _export_keys(exports, records["authorships"])
    for rows in pa.concat_tables(numbers).to_batches(_BATCH):
        yield _keys(_IDENTIFIER, rows["id"], rows["value"], 32)


def _export_keys(exports: pa.Table, authorships: pa.Table) -> Iterator[pa.Table]:
    for rows in _with_families(exports.select(["id", "title", "year"]), authorships).to_batches(_BATCH):
        ids, titles = rows["id"], pc.replace_substring_regex(rows["title"], f"(?i){NOTES}", "")
        whole = letters(titles)
        yield _keys(_TITLE, ids, whole, 40)
        yield _keys(_TITLE, ids, letters(pc.replace_substring_regex(titles, f"(?:{SUBTITLE}).*", "")), 40)
        yield _keys(_TITLE_END, ids, pc.utf8_reverse(whole), 32)
        yield _keys(_AUTHOR, ids, _glued(rows["family_first"], pc.utf8_slice_codeunits(whole, 0, 10)), 48)
        yield _keys(_TEAM, ids, _glued(rows["year"].cast(pa.string()), rows["family_min"], rows["family_max"]), 48)


def _with_families(publications: pa.Table, authorships: pa.Table) -> pa.Table:
    """Adds the first author's family name, and the first and the last in the alphabet, which no order changes."""
    authors = authorships.select(["publication_id", "position", "name"]).filter(
        pc.and_(pc.equal(authorships["role"], "author"), pc.is_in(authorships["publication_id"], publications["id"]))
    )
    parts = [letters(last_words(rows["name"])) for rows in authors.to_batches(_BATCH)]
    families = pc.replace_substring_regex(pa.chunked_array(parts, pa.string()), "([aou])e", r"\1")  # `ue` for `ü`
    authors = authors.append_column("family", families).sort_by("position")
    teams = authors.group_by("publication_id", use_threads=False).aggregate(
        [("family", which) for which in ("first", "min", "max")]
    )
    teams = teams.take(pc.index_in(publications["id"], teams["publication_id"]))
    return pa.table(publications.columns + teams.columns, publications.column_names + teams.column_names)


def _extract(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.struct_field(pc.extract_regex(texts, pattern), "it")


def _glued(*parts: pa.Array) -> pa.Array:
    """NULL where a part is missing."""
    return pc.binary_join_element_wise(*(pc.if_else(pc.equal(part, ""), None, part) for part in parts), " ")


def _keys(kind: int, ids: pa.Array, texts: pa.Array, width: int) -> pa.Table:
    """A hash of the first `width` bytes of each text that is not empty, eight bytes at a time."""
    offsets = offsets_of(texts := texts.fill_null(""))
    lengths = np.minimum(np.diff(offsets), width).astype(np.uint8)
    starts = sliding_window_view(np.append(bytes_of(texts), np.zeros(width, np.uint8)), width)[offsets[:-1]]
    starts *= np.arange(width, dtype=np.uint8) < lengths[:, None]
    hashes = np.full(len(texts), kind, np.uint64)
    for word in starts.view("<u8").T:
        hashes = (hashes + word) * _MIXER
        hashes ^= hashes >> np.uint64(29)
    return pa.table([hashes.view(np.int64), ids], schema=KEYS.schema).filter(lengths > 0)


def _distinct(tables: list[pa.Table]) -> pa.Table:
    return pa.concat_tables(tables).group_by(KEYS.names, use_threads=False).aggregate([])
