"""Runs the steps of the job in turn, under any runner, and checks their counts."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import duckdb
import pyarrow as pa
from mrjob.job import MRJob

from mr.errors import BibmillError, UsageError
from mr.job import steps, stock
from mr.job.folder import MANIFEST, Folder
from mr.job.manifest import Manifest
from mr.job.parts import PartFiles, folder_name
from mr.job.runners import OnThisMachine, Step
from mr.job.shuffle import to_line
from mr.job.splits import Report, Split, corrected, cut, weight
from mr.job.steps import StepResult
from mr.model.derived import PERSON_TABLES, WORK_TABLES
from mr.model.relation import Relation
from mr.model.tables import DBLP, PERSON_NAMES, PUBLICATIONS, Table
from mr.pipeline.author_year import aliases_of
from mr.pipeline.detect import no_records
from mr.pipeline.engine import engine_settings
from mr.pipeline.mapper import Mapper
from mr.pipeline.spec import InputSpec, profile_names
from mr.work_folder import job_folder, temporary_folder
from mr.xmlscan.layout import local

SPLIT_SIZE = 256 << 20  # a task takes a few seconds to start, and about as long to map this much
PARTITION_SIZE = 512 << 20  # of input, for each reducer
_SMALLEST_SHARE = 8 << 20  # bytes of input that are worth a process of their own
_TASKS = re.compile("(Launched|Failed|Killed) (map|reduce) tasks")  # the ones of Hadoop's own counters to show
_NLINE_INPUT_FORMAT = "org.apache.hadoop.mapred.lib.NLineInputFormat"


class Client(ExitStack):
    """Its work folders last as long as it is open."""

    def __init__(self, job: MRJob, say: Callable[[str], None]) -> None:
        super().__init__()
        self.job, self.options, self.say = job, job.options, say
        self._steps: list[int] = []  # that have run

    def __enter__(self) -> Self:
        if self.options.runner not in (None, "inline", "local", "hadoop"):
            raise UsageError(f"-r {self.options.runner} is not supported. Choose inline, local or hadoop.")
        with explained(), ExitStack() as cleanup:
            self.scratch = cleanup.enter_context(job_folder(Path(self.options.local_tmp_dir or temporary_folder())))
            if self.options.runner == "hadoop":
                from mr.job.hadoop import OnHadoop

                self.runner: OnHadoop | OnThisMachine = OnHadoop(self.job, self.scratch, self.say)
                cleanup.callback(self.runner.clean_up)
            else:
                self.runner = OnThisMachine(self.job, self.scratch)
            self.work = self.runner.work
            self.push(cleanup.pop_all())
        return self

    def run(self, specs: Sequence[InputSpec], output: Folder, stored: Sequence[Table] = ()) -> Manifest:
        """Whatever happens, the manifest in `output` says so. For `stored`, see `Reduced`."""
        with explained():
            sources = {origin.source for spec in specs for origin in spec.origins() if origin.is_bibliographic}
            self._shared, self._steps = steps.Shared(stored, sources <= {DBLP}), []
            _claim(output)
            try:
                manifest = self._run(specs, output)
            except BaseException as error:
                with suppress(OSError):
                    Manifest("failed", str(error) or "it was interrupted").write(output)
                raise
            manifest.write(output)
        return manifest

    def _run(self, specs: Sequence[InputSpec], output: Folder) -> Manifest:
        total, slots = sum(map(weight, specs)), self.runner.slots
        share = max(-(-total // slots), _SMALLEST_SHARE)
        split_size = self.options.split_size or min(SPLIT_SIZE, share)
        self._partitions = self.options.reducers or -(-total // min(PARTITION_SIZE, share))
        is_stock = self.options.reader == "stock"
        origins = [origin for spec in specs for origin in spec.origins(partial=is_stock)]
        staged = self.runner.stage(specs, split_size)

        folder, reports = self._read_with_stock(staged, split_size) if is_stock else self._read(staged, split_size)
        records: Counter[int] = sum((report.records for report in reports), Counter())
        for spec in specs:
            if not records[spec.number]:
                raise no_records(spec)
        results = [by_id := StepResult(folder, self.options.output_format)]
        _check_count("rows", sum(report.rows for report in reports), by_id.total("received"))
        tables = list({table.name: table for report in by_id.reports for table in report.tables}.values())
        if not is_stock and (missing := set(map(local, self.options.record)) - {table.path for table in tables}):
            raise no_records(specs[0], missing)

        shared = {"aliases": self._aliases(by_id)}
        if not self._shared.is_dblp_alone and PUBLICATIONS in tables:
            from mr.job.matching import match  # the matchers take time to import

            more, persons = match(by_id, self._map_partitions, self.scratch)
            self._shared = replace(self._shared, persons=persons)
            results, tables = results + more, [*tables, *WORK_TABLES, *PERSON_TABLES]
        if credits := results[-1].total("credits"):
            inputs = [f"{result.folder}/part-*" for result in dict.fromkeys((by_id, results[-1]))]
            results.append(StepResult(self._step(steps.BY_AUTHOR, "by-author", inputs, shared), by_id.files.format))
            _check_count("credits", credits, results[-1].total("credits"))

        # A table that a later step wrote again is taken from that.
        writers = {part.table: result for result in results for part in result.parts}
        for name, result in writers.items():
            (result.files.folder / folder_name(name)).move(output / folder_name(name))
        parts = [part for result in results for part in result.parts if writers[part.table] is result]
        parts.sort(key=lambda part: (part.table, part.partition))
        return Manifest(
            "done",
            origins=origins,
            profiles=profile_names(specs),
            records=records.total(),
            rejected=sum(report.rejected for report in reports),
            outside=dict(sum((report.outside for report in reports), Counter())),
            left_out=dict(sum((report.left_out for report in reports), Counter())),
            rows={table.name: sum(part.rows for part in parts if part.table == table.name) for table in tables},
            tables=tables,
            parts=parts,
            output_format=by_id.files.format,
        )

    def _read(self, specs: Sequence[InputSpec], split_size: int) -> tuple[Folder, list[Report]]:
        splits = cut(specs, split_size)
        output, reports = self._map(splits, "by-id")
        if exact := corrected(splits, reports, Mapper(self.options.skip_bad)):
            self.say("A mapper guessed its first record wrongly. Step 1 runs again, from the right places.")
            output.remove()
            output, reports = self._map(exact, "by-id-again")
        return output, list(reports.values())

    def _map(self, splits: list[Split], name: str) -> tuple[Folder, dict[str, Report]]:
        reports = _reports(output := self._step_over(steps.BY_ID, name, splits))
        _check_count("splits", len(splits), len(reports))
        return output, reports

    def _map_partitions(self, number: int, mappers: list[tuple], tables: dict[str, pa.Table]) -> StepResult:
        result = StepResult(self._step_over(number, f"step-{number}", mappers, tables), self.options.output_format)
        _check_count("partitions", len(mappers), sum(not report.received for report in result.reports))
        _check_count("rows", result.total("sent"), result.total("received"))
        return result

    def _read_with_stock(self, specs: Sequence[InputSpec], split_size: int) -> tuple[Folder, list[Report]]:
        reader, plan = stock.Stock(self.options.record[0], specs), self.scratch / stock.PLAN
        plan.write_bytes(to_line(reader))
        inputs, settings = [spec.input.address for spec in specs], reader.settings(split_size)
        output = self._step(
            steps.BY_ID, "by-id", inputs, files=[plan], input_format=stock.INPUT_FORMAT, settings=settings
        )
        reader.check(reports := _reports(output))
        return output, list(reports.values())

    def _step_over(
        self, number: int, name: str, mappers: Sequence, tables: dict[str, pa.Table] | None = None
    ) -> Folder:
        """Run a step with a mapper for each of some arguments."""
        lines = self.work / f"{name}.mappers"
        lines.write(to_line(mapper) + b"\n" for mapper in mappers)
        return self._step(number, name, [lines.address], tables, input_format=_NLINE_INPUT_FORMAT)

    def _step(
        self,
        number: int,
        name: str,
        inputs: list[str],
        tables: dict[str, pa.Table] | None = None,
        files: Sequence[Path] = (),
        **rest: Any,
    ) -> Folder:
        (shared := self.scratch / steps.SHARED).write_bytes(to_line(replace(self._shared, tables=tables or {})))
        self._steps.append(number)
        label = f"Step {len(set(self._steps))}"
        counters = self.runner.run(
            Step(number, label, inputs, self.work / name, self._partitions, [shared, *files], **rest)
        )
        shown = {
            name.lower(): count for group in counters.values() for name, count in group.items() if _TASKS.match(name)
        }
        counts = ", ".join(f"{count:,} {name}" for name, count in (counters.get("bibmill", {}) | shown).items())
        self.say(f"{label}: {counts or 'done'}")
        return self.work / name

    def _aliases(self, by_id: StepResult) -> pa.Table:
        """The aliases that there would be if every person had several names. See `Task.map_credits`."""
        files = PartFiles(by_id.folder / steps.LISTINGS, by_id.files.format)
        listings = partial(files.read, PERSON_NAMES, [part for report in by_id.reports for part in report.listings])
        return aliases_of(Relation(PERSON_NAMES.schema, listings), engine_settings(self.scratch / "spill"))


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (OSError, duckdb.IOException) as error:
        remedy = "Is there room for the output and for the work folder, which --local-tmp-dir can move?"
        raise BibmillError(f"The job's files cannot be written: {error}.\n{remedy}") from error


def _claim(output: Folder) -> None:
    """Mark an output folder as in use. It must be empty, or hold only the manifest of a failed job."""
    names = list(output.sizes())
    try:
        is_free = not names or (names == [MANIFEST] and Manifest.read(output).state == "failed")
    except BibmillError:  # a full disk has cut the manifest off
        is_free = True
    if not is_free:
        raise BibmillError(f"{output} is not empty. Remove it, or give another --output-dir.")
    Manifest().write(output)


def _reports(output: Folder) -> dict[str, Report]:
    return {name: Report.read((output / steps.REPORTS / name).read()) for name in (output / steps.REPORTS).sizes()}


def _check_count(what: str, sent: int, received: int) -> None:
    if sent != received:
        raise BibmillError(
            f"Of {sent:,} {what}, the tasks account for {received:,}. Check that the cluster's settings let no "
            "task fail unnoticed, and run the job again."
        )
