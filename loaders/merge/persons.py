"""Keeping the persons in step with a merge: it clusters the names that it touches, and identifies what that touches."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from loaders.merge.scratch_db import ScratchDB
from loaders.merge.stored_records import Ids, StoredRecords, exchange, fetch_by, minus, union
from loaders.merge.tally import Tally
from loaders.target import Tables, only
from mr.match import persons
from mr.model.derived import CLUSTERS, CREDITS, DUPLICATES, WORK_FIELDS
from mr.model.tables import AUTHORSHIPS, PERSON_NAMES, PERSONS, PUBLICATIONS
from mr.pipeline import by_person
from mr.pipeline.by_work import Works
from mr.pipeline.partitions import among, work_spool

_NUMBER = pa.int64()
_RELABELLED = """
SELECT old.* REPLACE (new.person_id AS person_id, new.author AS author) FROM old JOIN new USING (cluster)
WHERE old.name_key NOT IN (FROM touched)
"""
_CHANGED = """
CREATE TABLE changed AS SELECT DISTINCT publication_id, position
FROM ((FROM old_credits EXCEPT FROM new_credits) UNION ALL (FROM new_credits EXCEPT FROM old_credits));
FROM changed
"""


def reidentify(
    tables: Tables,
    records: StoredRecords,
    tally: Tally,
    scratch: ScratchDB,
    ids: Ids,
    dblp_names: Ids | None,
    decisions: pa.Table,
) -> None:
    """`ids` came, went, changed their work or were decided on. The `dblp_names` came or went; None without dblp."""
    keys = [fetch_by(tables, only(CREDITS, "name_key"), ids, "publication_id")[0]]
    for keyed in by_person.map_by_name(records.sets(ids), _works_of(tables, ids), decisions, 1):
        keys += [keyed.rows["name_key"]] if keyed.name == by_person.MENTIONS else []
    touched = pa.table({"name_key": union(*keys, kind=_NUMBER)})
    scratch.put("old_credits", CREDITS.schema, tables.read(CREDITS, touched) if touched else [])
    ids = union(ids, scratch.ask("SELECT DISTINCT publication_id FROM old_credits")[0])

    spool, wanted = work_spool(scratch.folder), np.sort(touched[0].to_numpy())
    for name, rows in by_person.cluster_all(
        records.sets(ids), _works_of(tables, ids), decisions, scratch.folder, wanted
    ):
        if name != by_person.SHARES:
            spool.add_table(name, rows)
    old, new = tables.fetch(CLUSTERS, touched), spool.reader(CLUSTERS).read_all()
    changed = union(scratch.differing(old, new)["cluster"], kind=_NUMBER)
    exchange(tables, CLUSTERS, changed, among(new, changed))

    links = [old["link"], new["link"], *([pa.array(persons.name_links(dblp_names))] if dblp_names else [])]
    clusters = _linked(tables, union(*links, kind=_NUMBER))
    names = None if dblp_names is None or not clusters else _dblp_names(tables, clusters, scratch)
    identified = by_person.identify(clusters, names)

    def credits() -> Iterator[pa.RecordBatch]:
        for members in spool.read(by_person.MEMBERS):
            rows = by_person.credits_of(pa.table(members), identified)
            yield from rows.select(CREDITS.names).cast(CREDITS.schema).to_batches()

    scratch.put("new_credits", CREDITS.schema, credits())
    elsewhere = fetch_by(tables, CREDITS, minus(identified["cluster"], new["cluster"]), "cluster")
    scratch.ask("INSERT INTO old_credits FROM old", old=elsewhere)
    scratch.ask(f"INSERT INTO new_credits {_RELABELLED}", old=elsewhere, new=identified, touched=touched)
    places = scratch.ask(_CHANGED)
    tally.withdraw(places["publication_id"])
    tables.delete(CREDITS, places)
    rows = scratch.ask("FROM new_credits SEMI JOIN changed USING (publication_id, position)")
    tables.fill(CREDITS, rows.cast(CREDITS.schema).to_batches())


def _works_of(tables: Tables, ids: Ids) -> Works:
    """As much of the works as tells which each of some records is in."""
    duplicates = pa.concat_tables([fetch_by(tables, DUPLICATES, ids, column) for column in ("id", "duplicate_of")])
    duplicates = duplicates.group_by(DUPLICATES.names).aggregate([]).select(DUPLICATES.names)
    return Works(duplicates, filled=WORK_FIELDS.schema.empty_table())


def _linked(tables: Tables, links: Ids) -> pa.Table:
    """All rows of the clusters that can be reached from some links."""
    found, clusters, fresh = [CLUSTERS.schema.empty_table()], union(kind=_NUMBER), links
    while len(fresh):
        reached = minus(union(fetch_by(tables, only(CLUSTERS, "cluster"), fresh, "link")[0], kind=_NUMBER), clusters)
        found.append(fetch_by(tables, CLUSTERS, reached))
        fresh = minus(union(found[-1]["link"], kind=_NUMBER), links)
        clusters, links = union(clusters, reached, kind=_NUMBER), union(links, fresh, kind=_NUMBER)
    return pa.concat_tables(found)


def _dblp_names(tables: Tables, clusters: pa.Table, scratch: ScratchDB) -> pa.Table:
    spellings = union(clusters["spelling"])
    listings = fetch_by(tables, PERSON_NAMES, spellings, "name")
    unlisted = minus(spellings, listings["name"])  # few are dblp's, and a listed name can have thousands of papers
    authorships = fetch_by(tables, only(AUTHORSHIPS, "publication_id", "role", "name"), unlisted, "name")
    rows = {
        AUTHORSHIPS: authorships,
        PUBLICATIONS: fetch_by(tables, only(PUBLICATIONS, "id", "source"), union(authorships[0])),
        PERSON_NAMES: listings,
        PERSONS: fetch_by(tables, PERSONS, union(listings[0])),
    }
    return by_person.dblp_names(clusters.select(["spelling"]), rows.__getitem__, scratch.settings)
