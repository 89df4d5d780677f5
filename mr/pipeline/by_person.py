"""The mapper and the reducer that find persons. A local load, a merge and the Hadoop job all run these."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.match import persons
from mr.model.arrays import Index, arrow, is_among
from mr.model.batch import ORDER
from mr.model.derived import CLUSTERS, CREDITS
from mr.model.relation import Batches, Relation
from mr.model.tables import AUTHORSHIPS, DBLP, PERSON_NAMES, PERSONS, PUBLICATIONS, Table
from mr.pipeline.author_year import SHARE
from mr.pipeline.by_work import Works, ids_in, members_of
from mr.pipeline.engine import hashed, run
from mr.pipeline.partitions import Keyed, Partitions, RecordSets, among, partition_of, subset
from mr.resources import scaled

MENTIONS_PER_PARTITION = 600_000
MENTIONS, SHARES, MEMBERS = "mentions", "shares", "members"
_COUNTING = ["_year", "_team", "_folds", ORDER]  # see SHARE
Rows: TypeAlias = Callable[[Table], Relation | pa.Table]

_DBLP_NAMES = """
WITH listed AS MATERIALIZED (
    SELECT name, CASE WHEN min(person_id) = max(person_id) THEN min(person_id) END AS person_id
    FROM person_names SEMI JOIN spellings ON name = spelling GROUP BY name
), written AS (
    SELECT name FROM publications
    JOIN (FROM authorships SEMI JOIN spellings ON name = spelling WHERE role = 'author') ON id = publication_id
    WHERE source = 'dblp'
)
SELECT known.name, coalesce(person.name, known.name) AS author, person_id, subtype
FROM (FROM written UNION SELECT name FROM listed) known LEFT JOIN listed USING (name)
LEFT JOIN (FROM persons WHERE id IN (SELECT person_id FROM listed)) person ON id = person_id
"""
_NO_DBLP_NAMES = pa.schema(dict.fromkeys(("name", "author", "person_id", "subtype"), pa.string())).empty_table()


def map_by_name(
    sets: RecordSets, works: Works, decisions: pa.Table, count: int, wanted: Index | None = None
) -> Iterator[Keyed]:
    """The MENTIONS of each name key, or of the `wanted` ones, and the SHARES of dblp's own authors.

    A dblp record is mentioned only if it has duplicates or a decision names it: it then tells others to be dblp's.
    """
    years = works.filled.select(["id", "year"])
    for records, members, filled in sets.beside(members_of(works.duplicates), years):
        publications, authors = records[PUBLICATIONS.name], records[AUTHORSHIPS.name]
        authors = authors.filter(pc.equal(authors["role"], "author"))
        counting = _counting(publications, authors, members, filled)
        of_dblp = pc.equal(publications["source"], DBLP)
        if pc.any(of_dblp).as_py():
            shares = _with(among(authors, publications["id"].filter(of_dblp)), counting).select(SHARE.names)
            yield Keyed(SHARES, shares, partition_of(shares[ORDER], count))
            wanted_ids = pa.chunked_array([*members["id"].chunks, ids_in(decisions)])
            is_mentioned = pc.or_(pc.invert(of_dblp), pc.is_in(publications["id"], wanted_ids))
            records = subset(records, publications["id"].filter(is_mentioned))
        if len(records[PUBLICATIONS.name]):
            mentions = persons.mentions(records, members)
            if wanted is not None:
                mentions = mentions.filter(arrow(is_among(mentions["name_key"].to_numpy(), wanted)))
            yield Keyed(MENTIONS, _with(mentions, counting), partition_of(mentions["name_key"], count))


def _counting(publications: pa.Table, authors: pa.Table, members: pa.Table, filled: pa.Table) -> pa.Table:
    """What `author_year` needs of each publication."""
    ids = publications["id"]
    team = np.bincount(pc.index_in(authors["publication_id"], ids).to_numpy(), minlength=len(ids)).astype(np.int32)
    is_duplicate = pc.is_in(ids, members["id"].filter(pc.not_equal(members["id"], members["work"])))
    year = pc.coalesce(filled["year"].take(pc.index_in(ids, filled["id"])), publications["year"])
    columns = (year, arrow(team, ~is_duplicate.to_numpy()), pc.equal(publications["source"], DBLP), arrow(hashed(ids)))
    return pa.table([ids, *columns], ["publication_id", *_COUNTING])


def _with(rows: pa.Table, counting: pa.Table) -> pa.Table:
    own = counting.select(_COUNTING).take(pc.index_in(rows["publication_id"], counting["publication_id"]))
    return pa.table([*rows.columns, *own.columns], [*rows.column_names, *_COUNTING])


def reduce_by_name(mentions: pa.Table, decisions: pa.Table) -> tuple[pa.Table, pa.Table]:
    """The MEMBERS of a partition's clusters, and the clusters. A mention of dblp's is a member without a cluster."""
    members, clusters = persons.cluster(mentions.drop_columns(_COUNTING), decisions)
    place = ["publication_id", "position", "name_key"]
    members = pa.concat_tables(
        [
            _with(members.select([*place, "cluster"]), mentions),
            mentions.select([*place, *_COUNTING]).filter(mentions["_folds"]),
        ],
        promote_options="default",
    )
    return members, clusters.cast(CLUSTERS.schema)


def cluster_all(
    sets: RecordSets, works: Works, decisions: pa.Table, folder: Path, wanted: Index | None = None
) -> Iterator[tuple[str, pa.Table]]:
    """The mapper and the reducer on this machine. Gives SHARES, MEMBERS and clusters, each with its name."""
    partitions = Partitions(folder, -(-sets.sizes[AUTHORSHIPS.name] // scaled(MENTIONS_PER_PARTITION)))
    for keyed in map_by_name(sets, works, decisions, partitions.count, wanted):
        if keyed.name == SHARES:
            yield SHARES, keyed.rows
        else:
            partitions.add(keyed)
    for partition in filter(None, partitions):
        if partitions.count > 1:
            pa.default_memory_pool().release_unused()  # the threads' heaps would each keep their largest partition
        yield from zip((MEMBERS, CLUSTERS.name), reduce_by_name(partition[MENTIONS], decisions), strict=True)


def dblp_names(spellings: Relation | pa.Table, rows: Rows, settings: dict) -> pa.Table:
    """Whom dblp means by the `spelling` of some clusters. `rows` has at least the rows that affect those."""
    relations = {table.name: rows(table) for table in (PUBLICATIONS, AUTHORSHIPS, PERSONS, PERSON_NAMES)}
    return run(_DBLP_NAMES, settings, spellings=spellings, **relations).read_all().cast(_NO_DBLP_NAMES.schema)


def identify(clusters: pa.Table, names: pa.Table | None) -> pa.Table:
    """The person of each cluster, given all that are linked to it and their `dblp_names`. Sorted by cluster."""
    return persons.identify(clusters, names or _NO_DBLP_NAMES)


def identify_all(partitions: Sequence[Callable[[], Batches]], dblp: Rows | None, settings: dict) -> Iterator[pa.Table]:
    """The same for all clusters of a database, with one reducer's partition in memory at a time."""

    def clusters() -> Iterator[pa.Table]:
        return (pa.Table.from_batches(read(), CLUSTERS.schema) for read in partitions)

    def spellings() -> Batches:
        return (batch.select(["spelling"]) for read in partitions for batch in read())

    names = _NO_DBLP_NAMES
    if dblp and partitions:
        names = dblp_names(Relation(pa.schema({"spelling": pa.string()}), spellings), dblp, settings)
    return persons.identify_each(clusters, names)


def credits_of(members: pa.Table, identified: pa.Table) -> pa.Table:
    """The columns of CREDITS and of SHARE. `identified` is sorted by cluster."""
    has_cluster = members["cluster"].is_valid().to_numpy()
    places = identified["cluster"].to_numpy().searchsorted(members["cluster"].fill_null(0).to_numpy())
    person = identified.select(["person_id", "author"]).take(arrow(places, has_cluster))
    columns = dict(zip(members.column_names, members.columns, strict=True))
    columns |= {"person_id": person["person_id"], "author": person["author"], "name": person["author"]}
    return pa.table(columns).select(list(dict.fromkeys([*CREDITS.names, *SHARE.names])))


def shares_of(credits: pa.Table) -> pa.Table:
    return credits.select(SHARE.names).filter(credits["name"].is_valid()).cast(SHARE)
