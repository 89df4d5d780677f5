"""Changing a database, all or nothing: in new tables that are swapped in, or in one transaction."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from loaders import index
from loaders.catalog.history import BIBLIOGRAPHIC_ALL, Load, LoadHistory, bibliographic_sources
from loaders.catalog.pending import Mode, emptied, superseded
from loaders.catalog.tables import TRACES, VERSIONS
from loaders.catalog.update import CatalogUpdate, Input, LoadChange
from loaders.flattened.load import Flat
from loaders.flattened.remembered import miscut
from loaders.merge.incoming import NO_IDS, Combined, Incoming
from loaders.merge.plan import MergePlan
from loaders.merge.records import merge
from loaders.merge.scratch_db import ScratchDB
from loaders.merge.stored_records import exchange
from loaders.merge.supplements import Supplemented
from loaders.target import Rows, Tables, Target
from mr.errors import BibmillError
from mr.model.derived import DECISIONS, DOUBTFUL, DUPLICATES
from mr.model.output import Origin, Output
from mr.model.tables import (
    AUTHOR_YEAR,
    DBLP,
    EXPORTS,
    PERSONS,
    PUBLICATIONS,
    RECORD_TABLES,
    RECORDS,
    REJECTS,
    SUPPLEMENTS,
    Table,
)

# From this many changed records on, a load that is not much smaller than the database builds new tables and carries the
# stored records over, which is several times quicker than going into indexed tables.
LARGE = 50_000
MOST_IN_PLACE = 300_000  # a merge holds its records in memory

Progress = Callable[[str, int], None]  # hears of a table's rows as they are written, from several threads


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


def store(
    target: Target, output: Output, origins: Sequence[Origin], mode: Mode, progress: Progress = lambda table, rows: None
) -> Stored:
    """Store the output of the origins that `pending` gave."""
    history = LoadHistory.of(target)
    with target.explained():
        if SUPPLEMENTS in output.tables:
            return _store_supplemented(history, output, origins, mode, progress)
        records, deletions = _counts(output)
        flat = Counter(
            {(input, t.source): count for t in output.tables for input, count in enumerate(t.inputs) if count}
        )
        origins, more = _with_late_sources(origins, records + deletions, flat)
        going = superseded(history, origins, mode) + superseded(history, more, "merge")
        going += miscut(history, origins, output.tables) if mode == "replace" else ()
        change = LoadChange(history, going, [*origins, *more], records + flat, deletions)
        size = records.total() + deletions.total()
        stored = _Change(history, output, change, size, progress, origins=origins).run()
    return replace(stored, offered=records.total()) if deletions else stored


def _store_supplemented(
    history: LoadHistory, output: Output, origins: Sequence[Origin], mode: Mode, progress: Progress
) -> Stored:
    target, has_records = history.target, history.holds(*RECORD_TABLES) and mode != "replace"
    whole = Supplemented(output, target.stored if has_records else None, target.scratch)
    has_source = has_records and any(history.by_source[origin.source] for origin in origins)
    if not has_source and not any(map(len, whole.rows(RECORDS))):
        raise BibmillError(
            f"{origins[0].name} has abstracts or references of papers that are not loaded. "
            "Give Semantic Scholar's dataset `papers` with it, or load that first."
        )
    if whole.unused:
        target.say(f"Left out {whole.unused:,} abstracts or references, whose papers are not loaded.")
    stored = store(target, whole, origins, mode, progress)
    offered = stored.offered and stored.offered - whole.stored_owners
    return replace(stored, replaced=stored.replaced - whole.stored_owners, offered=offered, supplements=whole.lines)


def remove(target: Target, loads: Sequence[Load]) -> Stored:
    """Undo some loads: the records that no other input has go."""
    history = LoadHistory.of(target)
    with target.explained():
        change = LoadChange(history, loads, [], Counter(), Counter())
        if mixed := [x for x in loads if x.unlisted and x.source not in change.unlisted_going]:
            raise BibmillError(
                f"Release 0.1 loaded {mixed[0].input}, and did not note which {mixed[0].source} records are from it. "
                f"Load its {mixed[0].source} inputs again first, or remove them all with --source {mixed[0].source}."
            )
        touched = {PUBLICATIONS.name if bibliographic_sources([load]) else load.source for load in loads}
        history.check_tables(touched, emptied(history, loads))
        return _Change(history, _Nothing(), change).run()


def decide(target: Target, add: pa.Table | None = None, take_back: Collection[int] = ()) -> Stored:
    """Store decisions, given as rows of DECISIONS without `number`, drop some by number, and match accordingly."""
    history = LoadHistory.of(target)
    with target.explained():
        if not history.holds(DECISIONS):
            raise BibmillError(f"{target} has no publications. Load some with `bibmill load`.")
        history.check_tables({PUBLICATIONS.name}, ())
        rows = history.rows(DECISIONS)
        first = max((row["number"] for row in rows), default=0) + 1
        rows = [row for row in rows if row["number"] not in take_back]
        rows += [row | {"number": number} for number, row in enumerate(add.to_pylist() if add else (), first)]
        change = LoadChange(history, [], [], Counter(), Counter())
        return _Change(history, _Nothing(), change, decisions=pa.Table.from_pylist(rows, DECISIONS.schema)).run()


class _Nothing:
    """The `Output` of no input."""

    tables = ()

    def rows(self, table: Table) -> pa.RecordBatchReader:
        return table.schema.empty_table().to_reader()


def _counts(output: Output) -> tuple[Counter[Input], Counter[Input]]:
    """Of each input's records and deletions."""
    counts: dict[bool, Counter[Input]] = {False: Counter(), True: Counter()}
    for batch in output.rows(RECORDS) if PUBLICATIONS in output.tables else ():
        groups = pa.table(batch).group_by(["input", "source", "deleted"], use_threads=False)
        for row in groups.aggregate([([], "count_all")]).to_pylist():
            counts[row["deleted"]][row["input"], row["source"]] += row["count_all"]
    return counts[False], counts[True]


def _with_late_sources(
    origins: Sequence[Origin], inputs: Collection[Input], flat: Collection[Input]
) -> tuple[list[Origin], list[Origin]]:
    """A source can first show past an input's start. Gives the origins with those of such flattened kinds of record,
    which --replace applies to, and those of such bibliographic sources."""
    by_number = {origin.number: origin for origin in origins}
    known = {(origin.number, origin.source) for origin in origins}
    late = set(inputs) - known
    return (
        [*origins, *(replace(by_number[number], source=source) for number, source in sorted(set(flat) - known))],
        [replace(by_number[number], source=source, additive=True) for number, source in sorted(late)],
    )


class _Change:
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
        new: dict[Table, Rows] = self._bibliographic_rows(plan) if self.is_bibliographic else {}
        new |= {t: chain(self.flat.stored_rows(t), self._counted(t, self.flat.rows(t))) for t in self.flat.tables}
        outdated = index.NAMES if self.is_bibliographic and index.exists(self.target) else ()
        with self.target.rebuild(new | catalog.rows(), drop=[*catalog.dropped, *outdated]) as tables:
            if self.is_bibliographic:
                self._count_duplicates(tables)
                if plan is None:
                    self.result.added = self.result.rows[PUBLICATIONS.name] + self.result.rows[PERSONS.name]
            self.flat.delete(tables)
        if outdated and PUBLICATIONS.name not in catalog.dropped:
            index.renew(self.target)

    def _bibliographic_rows(self, plan: MergePlan | None) -> dict[Table, Rows]:
        """All rows of all those tables, as a fresh load of the final records has them."""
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
        if not (is_fresh and is_matched):
            from mr.pipeline.matched import Matched  # the matchers take time to import, and dblp alone needs neither

            output = Matched(output, sources, size, self.decisions, folder)

        def rows(table: Table) -> Rows:
            yield from self.decisions.to_batches() if table is DECISIONS else output.rows(table)

        counted = (*RECORD_TABLES, AUTHOR_YEAR) if is_fresh else ()
        return {t: self._counted(t, rows(t)) if t in counted else rows(t) for t in BIBLIOGRAPHIC_ALL}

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
