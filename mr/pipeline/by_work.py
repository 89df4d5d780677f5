"""The mapper and the reducer that find duplicates. A local load, a merge and the Hadoop job all run these."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.match import works
from mr.match.persons.text import column, hashes
from mr.model.arrays import Index, arrow, is_among, ranges
from mr.model.batch import Records
from mr.model.derived import DOUBTFUL, DUPLICATES, KEYS, MATCHES, WORK_FIELDS
from mr.model.streams import chunks
from mr.model.tables import PUBLICATIONS
from mr.pipeline.engine import run
from mr.pipeline.partitions import Keyed, Partitions, RecordSets, partition_of, subset
from mr.resources import scaled

KEYS_PER_PARTITION = 500_000
_DESCRIPTIONS = "descriptions"


class Works(NamedTuple):
    duplicates: pa.Table = DUPLICATES.schema.empty_table()
    doubtful: pa.Table = DOUBTFUL.schema.empty_table()
    filled: pa.Table = WORK_FIELDS.schema.empty_table()

    def by_name(self) -> dict[str, pa.Table]:
        return dict(zip((DUPLICATES.name, DOUBTFUL.name, WORK_FIELDS.name), self, strict=True))


def keys_of(records: Records) -> pa.Table:
    """KEYS, and whether each is `stored`. Those of DOIs are not, since `publications` is searched by DOI."""
    parts = {True: works.keys(records), False: works.doi_keys(records[PUBLICATIONS.name])}
    return pa.concat_tables(
        keys.select(KEYS.names).cast(KEYS.schema).append_column("stored", pa.repeat(stored, len(keys)))
        for stored, keys in parts.items()
    )


def stored_keys(keys: pa.Table) -> pa.Table:
    return keys.filter(keys["stored"]).select(KEYS.names)


def repeated(keys: Index) -> Index:
    """The keys that several records have, rising. Only those records need be compared."""
    keys = np.sort(keys)
    return np.unique(keys[1:][keys[1:] == keys[:-1]])


def only_keys(keys: pa.Table, wanted: Index) -> pa.Table:
    return keys.filter(arrow(is_among(keys["key"].to_numpy(), wanted)))


def map_by_key(records: Records, keys: pa.Table, count: int) -> Iterator[Keyed]:
    """Some keys of some records, and for each partition that gets one of them the record's description."""
    descriptions = works.describe(subset(records, keys["id"]))
    partitions = partition_of(keys["key"], count)
    places = np.unique(pc.index_in(keys["id"], descriptions["id"]).to_numpy().astype(np.int64) * count + partitions)
    yield Keyed(KEYS.name, keys, partitions)
    yield Keyed(_DESCRIPTIONS, descriptions.take(arrow(places // count)), (places % count).astype(np.uint16))


def reduce_by_key(partition: dict[str, pa.Table]) -> tuple[pa.Table, pa.Table]:
    """The MATCHES of a partition, and the descriptions of their records."""
    descriptions = partition[_DESCRIPTIONS]
    matches = works.compare(descriptions, partition[KEYS.name].select(KEYS.names)).cast(MATCHES.schema)
    return matches, descriptions.filter(pc.is_in(descriptions["id"], ids_in(matches)))


def compare_all(keyed: Iterable[tuple[Records, pa.Table]], size: int, folder: Path) -> tuple[pa.Table, list[pa.Table]]:
    """The mapper and the reducer on this machine, over sets of records that have `size` keys in all."""
    partitions = Partitions(folder, -(-size // scaled(KEYS_PER_PARTITION)))
    for records, keys in keyed:
        for rows in map_by_key(records, keys, partitions.count) if len(keys) else ():
            partitions.add(rows)
    results = [reduce_by_key(partition) for partition in partitions if partition]
    matches = pa.concat_tables([MATCHES.schema.empty_table(), *(matches for matches, _ in results)])
    return matches, [descriptions for _, descriptions in results]


def describe_some(sets: RecordSets, ids: pa.Array) -> list[pa.Table]:
    chosen = sets.beside(pa.table({"id": ids})) if len(ids) else ()
    return [works.describe(subset(records, own["id"])) for records, own in chosen]


def group_all(
    matches: pa.Table,
    descriptions: list[pa.Table],
    decisions: pa.Table,
    publications: Iterable[pa.RecordBatch],
    folder: Path,
    settings: dict,
) -> Works:
    """The works of whole components of matches. A record may be described more than once."""
    if not any(descriptions):
        return Works()
    described = pa.concat_tables(descriptions)
    described = described.take(pc.index_in(pc.unique(described["id"]), described["id"]))
    duplicates, doubtful = works.group(described, matches, decisions)
    duplicates, doubtful = duplicates.cast(DUPLICATES.schema), doubtful.cast(DOUBTFUL.schema)
    if not len(duplicates):
        return Works(doubtful=doubtful)

    members = members_of(duplicates)
    partitions = Partitions(folder, len(members) // 100_000)
    partitions.add(Keyed(DUPLICATES.name, duplicates, partition_of(duplicates["duplicate_of"], partitions.count)))
    sql = "SELECT publications.*, work FROM publications JOIN members USING (id)"
    rows = pa.RecordBatchReader.from_batches(PUBLICATIONS.schema, (b.cast(PUBLICATIONS.schema) for b in publications))
    joined = run(sql, settings, publications=rows, members=members)
    for chunk in chunks(joined, PUBLICATIONS.schema.append(pa.field("work", pa.string()))):
        partitions.add(
            Keyed(PUBLICATIONS.name, chunk.drop_columns("work"), partition_of(chunk["work"], partitions.count))
        )
    filled = (works.filled(part[PUBLICATIONS.name], part[DUPLICATES.name]) for part in partitions if part)
    return Works(duplicates, doubtful, pa.concat_tables(rows.cast(WORK_FIELDS.schema) for rows in filled))


def members_of(duplicates: pa.Table) -> pa.Table:
    """The `id` and the `work` of each record in a work of several. A work has the id of its record that counts."""
    counting = pc.unique(duplicates["duplicate_of"])
    own = pa.table({"id": counting, "work": counting})
    return pa.concat_tables([duplicates.select(["id", "duplicate_of"]).rename_columns(own.column_names), own])


def ids_in(pairs: pa.Table) -> pa.Array:
    return pc.unique(pa.chunked_array([*pairs["id_a"].chunks, *pairs["id_b"].chunks], pa.string()))


def with_duplicate_of(publications: pa.RecordBatchReader, duplicates: pa.Table) -> pa.RecordBatchReader:
    """A join in DuckDB would copy every abstract, and hold many. Here a batch finds its few rows by their hashes."""
    duplicates = duplicates.select(["id", "duplicate_of"])
    known = hashes(column(duplicates, "id"))
    known, duplicates = known[order := known.argsort()], duplicates.take(order).combine_chunks()
    field = PUBLICATIONS.schema.field("duplicate_of")
    place = publications.schema.get_field_index(field.name)

    def marked(rows: pa.RecordBatch) -> pa.RecordBatch:
        own = hashes(ids := rows["id"].cast(pa.string()))
        starts, ends = known.searchsorted(own), known.searchsorted(own, "right")
        near = duplicates.take(ranges(starts, ends - starts))
        works = near["duplicate_of"].take(pc.index_in(ids, near["id"]))
        return rows.set_column(place, field, works.combine_chunks())

    return pa.RecordBatchReader.from_batches(publications.schema.set(place, field), map(marked, publications))
