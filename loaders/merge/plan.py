"""Which records of a load and which stored ones remain."""

from collections.abc import Iterator
from functools import cached_property

import pyarrow as pa

from loaders.catalog.update import LoadChange
from loaders.merge.scratch_db import ScratchDB
from loaders.metadata import TRACES, UNLISTED, VERSIONS
from loaders.target import Readable, only
from mr.model.output import Output
from mr.model.tables import DBLP, PERSONS, PUBLICATIONS, RECORDS, Table
from mr.pipeline.states import RANKED_SQL

_STORED = only(PUBLICATIONS, "id", "source", "modified")

_OLD_TRACES = f"""
CREATE TABLE old_traces AS
SELECT record_id AS id, load_number, t.stored, source,
       CASE WHEN load_number = {UNLISTED} THEN source IN (FROM unlisted_going)
            ELSE load_number IN (FROM going) END AS goes
FROM traces t JOIN stored s ON s.id = record_id
"""

# A stored record is `held` by an input that stays, and `orphaned` if its state is from one that does not.
_OLD = """
CREATE TABLE old AS
SELECT id, source, modified, t.id IS NOT NULL AS is_listed, loses_input,
       t.orphaned IS TRUE AND NOT starts_with(id, 'hash:') AS orphaned,
       coalesce(t.held, source NOT IN (FROM unlisted_going))
       AND id NOT IN (SELECT id FROM records WHERE deleted UNION ALL FROM outgrown) AS held,
       CASE WHEN t.orphaned THEN 0 ELSE coalesce(versions.version, 1) END AS version
FROM stored LEFT JOIN versions USING (id) LEFT JOIN (
    SELECT id, bool_or(NOT goes) AS held, bool_or(goes) AS loses_input,
           coalesce(arg_max(goes, load_number) FILTER (stored), true) AS orphaned
    FROM old_traces GROUP BY id
) t USING (id)
"""

_STATES = """(
    SELECT id, version, modified, false AS abridged, 0 AS _order FROM old SEMI JOIN new USING (id) WHERE held
    UNION ALL SELECT id, version, modified, abridged, 1 FROM new SEMI JOIN (FROM old WHERE held) USING (id)
)"""

# A row per id. A record whose id is a hash of its content has only one state.
_OUTCOMES = f"""
CREATE TABLE outcomes AS
WITH new AS MATERIALIZED (FROM records WHERE NOT deleted AND NOT lost),
outranking AS (SELECT id FROM ({RANKED_SQL.format(states=_STATES)}) WHERE place = 1 AND _order = 0)
SELECT id, old.id IS NOT NULL AS was_stored, new.id IS NOT NULL AS offered, coalesce(held, false) AS held,
       is_listed, is_listed AND (offered OR loses_input OR NOT held) AS retraced, loses_input, orphaned, abridged,
       was_stored AND CASE WHEN NOT offered THEN held WHEN starts_with(id, 'hash:') THEN true
                           ELSE id IN (FROM outranking) END AS stays
FROM old FULL JOIN new USING (id)
"""

_COUNTS = """
SELECT count(*) FILTER (NOT was_stored) AS added, count(*) FILTER (was_stored AND offered AND NOT stays) AS replaced,
       count(*) FILTER (NOT offered AND NOT stays) AS deleted, count(*) FILTER (stays) AS staying,
       count(*) FILTER (stays AND NOT offered AND orphaned AND loses_input) AS orphaned
FROM outcomes
"""

# A record of a dump gets its first row when another input has it too.
_KEPT_TRACES = f"""
SELECT id, load_number, stored AND NOT orphaned FROM old_traces JOIN outcomes USING (id)
WHERE retraced AND held AND NOT goes
UNION ALL SELECT id, {UNLISTED}, true FROM outcomes WHERE held AND offered AND NOT is_listed
"""

_RESTORERS = """
SELECT DISTINCT load_number, source FROM old_traces
WHERE NOT goes AND id IN (SELECT id FROM outcomes WHERE stays AND NOT offered AND orphaned AND loses_input)
"""


class MergePlan:
    """Each set of records is a table with the column `id`."""

    def __init__(
        self, scratch: ScratchDB, output: Output, stored: Readable, change: LoadChange, outgrown: pa.Table, whole: bool
    ) -> None:
        """A `whole` plan reads every stored id, and any other looks up just those at stake, which unlisted records
        cannot be. The `outgrown` records go whichever input has them."""
        self._scratch = scratch
        scratch.put("records", RECORDS.schema, output.rows(RECORDS))
        going = pa.table({"load_number": pa.array(change.going, pa.int32())})
        unlisted_going = pa.table({"source": pa.array(change.unlisted_going, pa.string())})
        ids = None
        if not whole:
            listed = stored.fetch(only(TRACES, "record_id"), going)
            ids = scratch.ask("SELECT id FROM records UNION FROM a UNION FROM b", a=listed, b=outgrown)
        scratch.put("stored", _STORED.schema, _stored(stored, ids))
        scratch.put("traces", TRACES.schema, _read(stored, TRACES, ids))
        scratch.put("versions", VERSIONS.schema, _read(stored, VERSIONS, ids))
        scratch.ask(_OLD_TRACES, going=going, unlisted_going=unlisted_going)
        scratch.ask(_OLD, unlisted_going=unlisted_going, outgrown=outgrown)
        scratch.ask(_OUTCOMES)
        self.added, self.replaced, self.deleted, staying, self.orphaned = scratch.ask(_COUNTS).to_pylist()[0].values()
        self.keeps_nothing = whole and not staying and not self._ids("held LIMIT 1")
        restorers = scratch.ask(_RESTORERS).to_pylist()
        change.outdate(
            {row["load_number"] for row in restorers},
            {row["source"] for row in restorers if row["load_number"] == UNLISTED},
        )

    @cached_property
    def leaving(self) -> pa.Table:
        """Stored records that are deleted or replaced."""
        return self._ids("was_stored AND NOT stays")

    @cached_property
    def outranked(self) -> pa.Table:
        """The load's records that are stored already, in the same state or a later one."""
        return self._ids("offered AND stays")

    @cached_property
    def borrowing(self) -> pa.Table:
        """The load's abridged records that replace a stored state."""
        return self._ids("abridged AND held AND NOT stays")

    @cached_property
    def retraced(self) -> pa.Table:
        """The records whose rows of TRACES are replaced by `kept_traces`."""
        return self._ids("retraced")

    @cached_property
    def kept_traces(self) -> pa.Table:
        return self._scratch.ask(_KEPT_TRACES).rename_columns(TRACES.names).cast(TRACES.schema)

    def _ids(self, condition: str) -> pa.Table:
        return self._scratch.ask(f"SELECT id FROM outcomes WHERE {condition}")


def _stored(tables: Readable, ids: pa.Table | None) -> Iterator[pa.RecordBatch]:
    yield from tables.read(_STORED, ids)
    for found in tables.read(only(PERSONS, "id"), ids):
        yield pa.record_batch(
            [found[0], pa.repeat(DBLP, len(found)), pa.nulls(len(found), pa.date32())], _STORED.schema
        )


def _read(tables: Readable, table: Table, ids: pa.Table | None) -> Iterator[pa.RecordBatch]:
    return tables.read(table, None if ids is None else ids.rename_columns(table.names[:1]))
