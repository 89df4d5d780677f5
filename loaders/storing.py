"""Storing a job's output, all of it or nothing: in new tables that are swapped in, or in one transaction."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from loaders.catalog.history import LoadHistory, Mode
from loaders.catalog.tables import VERSIONS
from loaders.catalog.update import CatalogUpdate
from loaders.flattened.load import Flat
from loaders.merge.plan import MergePlan, plan_merge
from loaders.merge.records import merge
from loaders.merge.scratch_db import ScratchDB
from loaders.target import Rows, Tables, Target, only
from mr.model.derived import DERIVED
from mr.model.output import Origin, Output
from mr.model.tables import AUTHOR_YEAR, BIBLIOGRAPHIC, PERSONS, PUBLICATIONS, RECORDS, REJECTS, Table

# From this many records on, a load that is not much smaller than the database builds new tables and carries the
# stored records over, which is several times quicker than going into indexed tables.
LARGE = 50_000

_IDS = only(RECORDS, "id").schema


@dataclass(frozen=True)
class Stored:
    """What a load did."""

    rows: dict[str, int]  # that it brought, by table; a merge leaves out `author_year`, which it only adjusts
    added: int  # this and the next two count records
    replaced: int
    deleted: int


def store(
    target: Target,
    output: Output,
    origins: Sequence[Origin],
    mode: Mode,
    progress: Callable[[str, int], None] = lambda table, rows: None,
) -> Stored:
    """Store the output of the origins that `pending` gave. `progress` hears of rows written, from several threads."""
    with target.explained():
        load = _Load(target, output, origins, mode, progress)
        merge_plan = load.change_in_place() if load.fits_in_place() else load.rebuild()
    return Stored(
        load.written, merge_plan.added + load.flat.added, merge_plan.replaced + load.flat.replaced, merge_plan.deleted
    )


class _Load:
    def __init__(
        self,
        target: Target,
        output: Output,
        origins: Sequence[Origin],
        mode: Mode,
        progress: Callable[[str, int], None],
    ) -> None:
        self.target, self.output, self.progress = target, output, progress
        self.is_bibliographic = PUBLICATIONS in output.tables
        history = LoadHistory(target)
        self.flat = Flat(target, history, output, history.replaced(origins, mode))
        self.tables = [*(*BIBLIOGRAPHIC, *DERIVED, VERSIONS) * self.is_bibliographic, *self.flat.tables]
        self.records: Counter[str] = Counter()  # by source
        self.versions: list[pa.RecordBatch] = []
        if self.is_bibliographic:
            self._survey()
        rejects = output.rows(REJECTS).read_all().to_pylist() if REJECTS in output.tables else []
        paths = self.flat.paths if self.flat.tables else None
        self.catalog = CatalogUpdate(history, origins, mode, self.tables, self.records.keys(), rejects, paths)
        self.written = {table.name: 0 for table in self.tables if table not in (AUTHOR_YEAR, *DERIVED, VERSIONS)}
        self.written[REJECTS.name] = len(rejects)
        self.has_several_sources = len(self.catalog.sources.get(PUBLICATIONS.name, ())) > 1

    def fits_in_place(self) -> bool:
        if not self.catalog.keeps_every_table or self.flat.widens:
            return False
        size = self.records.total()
        return size < LARGE or 2 * size < sum(map(self.target.stored.count, (PUBLICATIONS, PERSONS)))

    def change_in_place(self) -> MergePlan:
        merge_plan = MergePlan()
        with self.target.transaction() as tables, ScratchDB(self.target.scratch) as scratch_db:
            if self.is_bibliographic:
                merge_plan = plan_merge(
                    scratch_db, self.output, tables, self.catalog.dropped(PUBLICATIONS), whole=False
                )
                suspects = _IDS.empty_table() if self.has_several_sources else None
                merge(
                    tables,
                    scratch_db,
                    merge_plan.leaving,
                    merge_plan.entering,
                    lambda t: self._rows(t, merge_plan.outranked),
                    suspects,
                )
            self.flat.change_in_place(tables, self._rows)
            self.catalog.enter(tables)
        return merge_plan

    def rebuild(self) -> MergePlan:
        merge_plan = MergePlan(added=self.records.total())
        if self.is_bibliographic and self.catalog.had(PUBLICATIONS, PERSONS, VERSIONS):
            with ScratchDB(self.target.scratch) as scratch_db:
                merge_plan = plan_merge(
                    scratch_db, self.output, self.target.stored, self.catalog.dropped(PUBLICATIONS), whole=True
                )
        new = {table: self._rows(table) for table in self.tables} | self.catalog.books()
        with self.target.rebuild(new, drop=self.catalog.emptied) as tables:
            if self.is_bibliographic and (len(merge_plan.staying) or self.has_several_sources):
                self._carry_over(tables, merge_plan)
            self.flat.carry_over(tables)
        return merge_plan

    def _carry_over(self, tables: Tables, merge_plan: MergePlan) -> None:
        """Merge the stored records that stay into the new tables, and find the duplicates there."""

        def staying(table: Table) -> Rows:
            keys = merge_plan.staying.rename_columns(table.names[:1])
            return self.target.stored.read(table, keys) if len(keys) else []

        suspects = None
        if self.has_several_sources:  # of two duplicates, at least one is not from the largest source
            largest = max(self.records, key=self.records.__getitem__, default="")
            suspects = self._ids(self.records.keys() - {largest})
        with ScratchDB(self.target.scratch) as scratch_db:
            merge(tables, scratch_db, merge_plan.outranked, merge_plan.staying, staying, suspects)

    def _ids(self, sources: set[str]) -> pa.Table:
        """Of the load's records from some sources."""
        batches = (batch.cast(RECORDS.schema) for batch in self.output.rows(RECORDS)) if sources else ()
        chosen = (batch.filter(pc.is_in(batch["source"], pa.array(sources))).select(["id"]) for batch in batches)
        return pa.Table.from_batches(chosen, _IDS)

    def _survey(self) -> None:
        """Count the records of each source, and note the versions that have to outlive the load."""
        for batch in self.output.rows(RECORDS):
            if batch["deleted"].true_count:
                batch = batch.filter(pc.invert(batch["deleted"]))
            self.records.update({row["values"]: row["counts"] for row in batch["source"].value_counts().to_pylist()})
            if (unusual := pc.not_equal(batch["version"], 1)).true_count:
                self.versions.append(batch.filter(unusual).select(VERSIONS.names))

    def _rows(self, table: Table, but: pa.Table | None = None) -> Rows:
        """A table's rows in the output, `but` for the records with some ids."""
        for batch in self.versions if table == VERSIONS else (self.flat if table.path else self.output).rows(table):
            if but:
                batch = batch.filter(pc.invert(pc.is_in(batch[0].cast(pa.string()), but["id"])))
            if table not in (*DERIVED, VERSIONS):
                self.written[table.name] = self.written.get(table.name, 0) + len(batch)
                self.progress(table.name, len(batch))
            yield batch
