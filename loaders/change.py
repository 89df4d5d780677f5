"""Changing a database, all or nothing: in new tables that are swapped in, or in one transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from loaders import index
from loaders.catalog.history import BIBLIOGRAPHIC_ALL, LoadHistory, bibliographic_sources
from loaders.catalog.update import CatalogUpdate, LoadChange
from loaders.flattened.load import Flat
from loaders.merge.incoming import NO_IDS, Combined, Incoming
from loaders.merge.plan import MergePlan
from loaders.merge.records import merge
from loaders.merge.scratch_db import ScratchDB
from loaders.merge.stored_records import exchange
from loaders.metadata import TRACES, VERSIONS
from loaders.target import Rows, Step, Tables
from mr.clean.references import references_of
from mr.model.derived import DECISIONS, DOUBTFUL, DUPLICATES, REFERENCES
from mr.model.output import Origin, Output
from mr.model.tables import (
    AUTHOR_YEAR,
    CITATIONS,
    DBLP,
    EXPORTS,
    PERSONS,
    PUBLICATIONS,
    RECORD_TABLES,
    REJECTS,
    Table,
)
from mr.resources import USUAL_MEMORY, memory

# From this many changed records on, a load that is not much smaller than the database builds new tables and carries the
# stored records over, which is several times quicker than going into indexed tables.
LARGE = 50_000
MOST_IN_PLACE = 300_000  # a merge holds its records in memory

Progress = Callable[[str, int], None]  # is called with a table's rows as they are written, from several threads


@dataclass
class Stored:
    """What a load, a removal or a decision did."""

    rows: dict[str, int] = field(default_factory=dict)  # that it brought, by table; `author_year` only if it is new
    added: int = 0  # this and the next three count records
    replaced: int = 0
    deleted: int = 0
    offered: int | None = None  # how many records no deletion followed, if the load has deletions
    supplements: int = 0  # abstracts and references that came apart from their records
    orphaned: int = 0  # that stay for another input, in the state that a removed one gave them
    duplicates: int = 0  # this and the next are the database's, afterwards
    doubtful: int = 0


class Change:
    def __init__(
        self,
        history: LoadHistory,
        output: Output,
        change: LoadChange,
        size: int = 0,
        progress: Progress = lambda table, rows: None,
        decisions: pa.Table | None = None,
        origins: Sequence[Origin] = (),
    ) -> None:
        """`size` is the number of the output's bibliographic records. `decisions` take the place of the stored ones."""
        self.history, self.target, self.output, self.change = history, history.target, output, change
        self.size, self.progress = size, progress
        self.old_decisions = pa.Table.from_pylist(history.rows(DECISIONS), DECISIONS.schema)
        self.decisions = self.old_decisions if decisions is None else decisions
        loses_records = bool(bibliographic_sources(change.going.values()))
        self.is_bibliographic = PUBLICATIONS in output.tables or loses_records or decisions is not None
        self.flat = Flat(history, output, change, origins)
        self.tables = [*BIBLIOGRAPHIC_ALL * self.is_bibliographic, *self.flat.tables]
        history.check_room((table.name for table in self.flat.tables), self.is_bibliographic)
        self.result = Stored({table.name: 0 for table in self.tables if table in RECORD_TABLES or table.path})

    def run(self) -> Stored:
        result, flat = self.result, self.flat
        with ScratchDB(self.target.scratch) as self.scratch:
            plan = (
                self._plan() if self.is_bibliographic and self.history.holds(*RECORD_TABLES, VERSIONS, TRACES) else None
            )
            rejects = self.output.rows(REJECTS).read_all().to_pylist() if REJECTS in self.output.tables else []
            catalog = CatalogUpdate(self.history, self.change, self.tables, flat.dropped, rejects, flat.paths)
            try:
                if (
                    catalog.keeps_every_table
                    and not flat.needs_new_tables
                    and (not self.is_bibliographic or self._is_small(plan))
                ):
                    self._change_in_place(plan, catalog)
                else:
                    self._rebuild(plan, catalog)
            finally:
                self.history.expire()
        result.rows[REJECTS.name] = len(rejects)
        result.rows = flat.without_superseded(result.rows)
        result.added += flat.counts["added"]
        result.replaced += flat.counts["replaced"]
        result.deleted += flat.counts["deleted"]
        if deletions := flat.counts["deletions"]:
            result.offered = sum(sum(table.inputs) for table in self.output.tables) - deletions
        for notice in flat.notices():
            self.target.say(notice)
        return result

    def _plan(self) -> MergePlan:
        change, stored, outgrown = self.change, self.target.stored, NO_IDS
        if any(x.unlisted and x.source in set(EXPORTS) - change.unlisted_going for x in change.going.values()):
            from loaders.migrations.format_1_exports import covered

            outgrown = covered(stored, self.output, self.scratch)
        whole = self.size > MOST_IN_PLACE or bool(change.unlisted_going) or change.sources_before <= change.replaced
        plan = MergePlan(self.scratch, self.output, stored, change, outgrown, whole)
        result = self.result
        result.added, result.replaced, result.deleted = plan.added, plan.replaced, plan.deleted
        result.orphaned = plan.orphaned
        return plan

    def _is_small(self, plan: MergePlan | None) -> bool:
        if plan is None or plan.keeps_nothing:
            return False
        size = plan.added + plan.replaced + plan.deleted
        return size < LARGE or (size <= MOST_IN_PLACE and 2 * size < self._stored_records())

    def _stored_records(self) -> int:
        return sum(map(self.target.stored.count, (PUBLICATIONS, PERSONS)))

    def _change_in_place(self, plan: MergePlan | None, catalog: CatalogUpdate) -> None:
        entering = self._combined(plan).records() if plan else {}
        is_indexed = index.exists(self.target)
        with self.target.transaction() as tables:
            if plan:
                redecided = self.scratch.differing(self.old_decisions, self.decisions)
                ids = merge(tables, self.scratch, self.change, plan.leaving["id"], entering, self.decisions, redecided)
                if is_indexed:
                    index.update(tables, ids, self.target.scratch)
                exchange(tables, TRACES, plan.retraced["id"], entering[TRACES.name])
                numbers = redecided["number"]
                exchange(tables, DECISIONS, numbers, self.decisions.filter(pc.is_in(self.decisions["number"], numbers)))
                self._count_duplicates(tables)
            for table in self.flat.tables:
                tables.fill(table, self._counted(table, self.flat.rows(table)))
            self.flat.delete(tables)
            catalog.apply(tables)

    def _rebuild(self, plan: MergePlan | None, catalog: CatalogUpdate) -> None:
        new, match = self._bibliographic_rows(plan) if self.is_bibliographic else ({}, None)
        new |= {t: chain(self.flat.stored_rows(t), self._counted(t, self.flat.rows(t))) for t in self.flat.tables}
        outdated = index.NAMES if self.is_bibliographic and index.exists(self.target) else ()
        with self.target.rebuild(new | catalog.rows(), [*catalog.dropped, *outdated], match) as tables:
            if self.is_bibliographic:
                self._count_duplicates(tables)
                if plan is None:
                    self.result.added = self.result.rows[PUBLICATIONS.name] + self.result.rows[PERSONS.name]
            self.flat.delete(tables)
        if outdated and PUBLICATIONS.name not in catalog.dropped:
            index.renew(self.target)

    def _bibliographic_rows(self, plan: MergePlan | None) -> tuple[dict[Table, Rows], Step | None]:
        """All rows of all those tables, as a fresh load of the final records has them, and the matching that some
        of them wait for."""
        output: Output
        sources, size, folder = self.change.sources_after, self.size, self.target.scratch
        is_fresh = plan is None or plan.keeps_nothing
        if plan and not is_fresh:
            output = combined = self._combined(plan)
            size += self._stored_records()
            combined.carry_over(self.target.stored)
        else:
            output = Incoming(self.output, self.change, folder)
        needed = DUPLICATES if sources - {DBLP} else AUTHOR_YEAR
        is_matched = not sources or (needed in output.tables and not (self.decisions and needed is DUPLICATES))
        in_order = list(dict.fromkeys((AUTHOR_YEAR, *BIBLIOGRAPHIC_ALL)))  # it is summed while the next are written
        match = None
        if not (is_fresh and is_matched):
            from mr.pipeline.matched import Matched  # the matchers take time to import, and dblp alone needs neither

            output = matched = Matched(output, sources, size, self.decisions, folder)
            in_order, match = [*(t for t in in_order if t not in Matched.FOUND), *Matched.FOUND], matched.match
            if memory() < USUAL_MEMORY:  # too little to match while the database stores
                matched.match()
                match = None

        def rows(table: Table) -> Rows:
            if table is REFERENCES:
                yield from references_of(output.rows(CITATIONS))
            else:
                yield from self.decisions.to_batches() if table is DECISIONS else output.rows(table)

        counted = (*RECORD_TABLES, AUTHOR_YEAR) if is_fresh else ()
        return {t: self._counted(t, rows(t)) if t in counted else rows(t) for t in in_order}, match

    def _combined(self, plan: MergePlan) -> Combined:
        combined = Combined(self.output, self.change, plan, self.target.stored, self.target.scratch)
        for table in RECORD_TABLES:
            for _ in self._counted(table, combined.rows(table)):
                pass
        return combined

    def _counted(self, table: Table, rows: Rows) -> Rows:
        for batch in rows:
            self.result.rows[table.name] = self.result.rows.get(table.name, 0) + len(batch)
            self.progress(table.name, len(batch))
            yield batch

    def _count_duplicates(self, tables: Tables) -> None:
        self.result.duplicates, self.result.doubtful = tables.count(DUPLICATES), tables.count(DOUBTFUL)
