"""The three ways to change a database: a load, a removal and a decision."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import pyarrow as pa

from loaders.catalog.history import Load, LoadHistory, bibliographic_sources
from loaders.catalog.pending import Mode, emptied, superseded
from loaders.catalog.update import Input, LoadChange
from loaders.change import Change, Progress, Stored
from loaders.flattened.remembered import of_other_choices
from loaders.merge.supplements import Supplemented
from loaders.target import Target
from mr.errors import BibmillError
from mr.model.derived import DECISIONS
from mr.model.output import Origin, Output
from mr.model.tables import (
    PUBLICATIONS,
    RECORD_TABLES,
    RECORDS,
    SUPPLEMENTS,
    Table,
)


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
        going += of_other_choices(history, origins, output.tables) if mode == "replace" else ()
        change = LoadChange(history, going, [*origins, *more], records + flat, deletions)
        size = records.total() + deletions.total()
        stored = Change(history, output, change, size, progress, origins=origins).run()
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
        return Change(history, _Nothing(), change).run()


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
        return Change(history, _Nothing(), change, decisions=pa.Table.from_pylist(rows, DECISIONS.schema)).run()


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
