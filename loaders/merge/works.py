"""Keeping the works in step with a merge: it compares under the keys that it touches, and groups what that touches."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

import pyarrow as pa
import pyarrow.compute as pc

from loaders.merge.scratch_db import ScratchDB
from loaders.merge.stored_records import Ids, StoredRecords, exchange, fetch_by, minus, union
from loaders.merge.tally import Tally
from loaders.target import Tables, only
from mr.match import works
from mr.model.batch import Records
from mr.model.derived import DOUBTFUL, DUPLICATES, KEYS, MATCHES, WORK_FIELDS
from mr.model.streams import chunks
from mr.model.tables import PUBLICATIONS
from mr.pipeline import by_work
from mr.pipeline.partitions import among, work_spool
from mr.resources import cores


def store_all_keys(tables: Tables, scratch: ScratchDB) -> None:
    """For the records of a catalogue that was the only source until now."""
    spool, columns = work_spool(scratch.folder), only(PUBLICATIONS, *works.CATALOGUE_KEY_COLUMNS)
    running: deque[Future] = deque()
    with ThreadPoolExecutor(cores()) as pool:
        for batch in tables.read(columns):
            running.append(pool.submit(works.keys, {PUBLICATIONS.name: pa.table(batch)}))
            if len(running) > cores():
                spool.add_table(KEYS.name, running.popleft().result())
        for keys in running:
            spool.add_table(KEYS.name, keys.result())
    for rows in chunks(spool.read(KEYS.name), KEYS.schema):
        tables.fill(KEYS, rows.take(rows["key"].to_numpy().argsort()).to_batches())  # in the order of a server's index


def drop_all_keys(tables: Tables) -> None:
    tables.delete(KEYS, tables.fetch(only(KEYS, "key")))


def rematch(tables: Tables, records: StoredRecords, scratch: ScratchDB, old: Records, new: Records) -> pa.Array:
    """Exchange the keys of some records, and the matches under them. Gives the records of the old and new matches.

    The `old` publications have left the table, and the `new` ones are not in it yet.
    """
    old_keys, new_keys = by_work.keys_of(old), by_work.keys_of(new)
    tables.delete(KEYS, by_work.stored_keys(old_keys))
    touched = union(old_keys["key"], new_keys["key"], kind=pa.int64())
    dois = union(old[PUBLICATIONS.name]["doi"], new[PUBLICATIONS.name]["doi"])
    by_doi = works.doi_keys(fetch_by(tables, only(PUBLICATIONS, "id", "doi"), dois, "doi")).cast(KEYS.schema)
    keys = pa.concat_tables([new_keys.select(KEYS.names), fetch_by(tables, KEYS, touched), by_doi])
    tables.fill(KEYS, by_work.stored_keys(new_keys).to_batches())

    keys = by_work.only_keys(keys, by_work.repeated(keys["key"].to_numpy()))
    matches, _ = by_work.compare_all([(records.records(keys["id"]), keys)], len(keys), scratch.folder)
    before = fetch_by(tables, MATCHES, touched)
    changed = union(scratch.differing(before, matches)["key"], kind=pa.int64())
    exchange(tables, MATCHES, changed, among(matches, changed))
    return union(by_work.ids_in(before), by_work.ids_in(matches))


def regroup(
    tables: Tables, records: StoredRecords, tally: Tally, scratch: ScratchDB, seeds: Ids, decisions: pa.Table
) -> tuple[pa.Array, pa.Array]:
    """Group the records that matches and decisions connect with some. Gives the ids of those whose `duplicate_of`
    changed, and of those that came into another work or out of one. The first are still to be marked."""
    ids, matches = _connected(tables, seeds, decisions)
    found = records.records(ids)
    decisions = decisions.filter(pc.is_in(decisions["id_a"], ids))
    publications = found[PUBLICATIONS.name].to_batches()
    new = by_work.group_all(matches, [works.describe(found)], decisions, publications, scratch.folder, scratch.settings)
    old = by_work.Works(*(fetch_by(tables, table, ids) for table in (DUPLICATES, DOUBTFUL, WORK_FIELDS)))

    def differing(before: pa.Table, after: pa.Table) -> pa.Array:
        return union(scratch.differing(before, after)[0])

    marked = differing(*(each.duplicates.select(["id", "duplicate_of"]) for each in (old, new)))
    members = [by_work.members_of(each.duplicates) for each in (old, new)]
    moved = differing(*members)
    tally.withdraw(
        union(moved, differing(old.filled, new.filled), *(among(m, tally.withdrawn)["work"] for m in members))
    )
    for table, before, after in zip((DUPLICATES, DOUBTFUL, WORK_FIELDS), old, new, strict=True):
        changed = differing(before, after)
        exchange(tables, table, changed, among(after, changed))
    return marked, moved


def _connected(tables: Tables, seeds: Ids, decisions: pa.Table) -> tuple[pa.Array, pa.Table]:
    """The records that can be reached from some, and their matches."""
    ids = fresh = union(seeds)
    found = [MATCHES.schema.empty_table()]
    while len(fresh):
        found.append(fetch_by(tables, MATCHES, fresh, "id_a"))
        decided = decisions.filter(pc.or_(pc.is_in(decisions["id_a"], fresh), pc.is_in(decisions["id_b"], fresh)))
        pairs = (found[-1], fetch_by(tables, MATCHES, fresh, "id_b"), decided)
        fresh = minus(union(*map(by_work.ids_in, pairs)), ids)
        ids = union(ids, fresh)
    return ids, pa.concat_tables(found)
