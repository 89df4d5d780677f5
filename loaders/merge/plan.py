"""Which records of a load and which stored ones remain."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from loaders.catalog.tables import VERSIONS
from loaders.merge.scratch_db import ScratchDB
from loaders.target import Tables, only
from mr.model.output import Output
from mr.model.tables import PERSONS, PUBLICATIONS, RECORDS

_STORED = only(PUBLICATIONS, "id", "source")
_PERSONS_SOURCE = "dblp"

# A row per id. Its stored record stays unless its source is replaced, the load deletes it, or the load has it in
# at least as high a version.
_FATES = """
CREATE TABLE fates AS
SELECT id, old.id IS NOT NULL AS was_stored, new.version IS NOT NULL AS offered,
       was_stored AND old.source NOT IN (FROM replaced) AND id NOT IN (SELECT id FROM records WHERE deleted)
       AND (NOT offered OR new.version < coalesce(versions.version, 1)) AS stays
FROM stored old LEFT JOIN versions USING (id) FULL JOIN (FROM records WHERE NOT deleted) new USING (id)
"""
_COUNTS = """
SELECT count(*) FILTER (NOT was_stored) AS added, count(*) FILTER (was_stored AND offered) AS replaced,
       count(*) FILTER (NOT offered) AS deleted
FROM fates WHERE NOT stays
"""


def _no_ids() -> pa.Table:
    return field(default_factory=only(RECORDS, "id").schema.empty_table)


@dataclass(frozen=True)
class MergePlan:
    added: int = 0
    replaced: int = 0
    deleted: int = 0
    outranked: pa.Table = _no_ids()  # the ids of the load's records that are stored in a higher version
    staying: pa.Table = _no_ids()  # of the stored records that remain; only from a whole contest
    leaving: pa.Table = _no_ids()  # of those that go; this and the next only from any other
    entering: pa.Table = _no_ids()  # of the load's records that are to be stored


def plan_merge(
    scratch_db: ScratchDB, output: Output, stored: Tables, replaced: Collection[str], whole: bool
) -> MergePlan:
    """A `whole` contest reads every stored id, and any other looks up just those at stake."""
    scratch_db.put("records", RECORDS.schema, output.rows(RECORDS))
    ids = None if whole else scratch_db.ask("SELECT DISTINCT id FROM records")
    sources = pa.table({"source": pa.array(replaced, pa.string())})

    def at_stake() -> Iterator[pa.RecordBatch]:
        yield from stored.read(_STORED, ids)
        if replaced and not whole:
            yield from stored.read(_STORED, sources)
        for persons in stored.read(only(PERSONS, "id"), None if _PERSONS_SOURCE in replaced else ids):
            yield persons.append_column("source", pa.repeat(_PERSONS_SOURCE, len(persons)))

    scratch_db.put("stored", _STORED.schema, at_stake())
    if replaced and not whole:
        scratch_db.ask("CREATE OR REPLACE TABLE stored AS SELECT DISTINCT * FROM stored")
    scratch_db.ask(_FATES, versions=stored.fetch(VERSIONS, ids), replaced=sources)
    groups = (
        {"staying": "stays"} if whole else {"leaving": "was_stored AND NOT stays", "entering": "offered AND NOT stays"}
    )
    groups["outranked"] = "offered AND stays"
    found = {group: scratch_db.ask(f"SELECT id FROM fates WHERE {condition}") for group, condition in groups.items()}
    return MergePlan(**scratch_db.ask(_COUNTS).to_pylist()[0], **found)
