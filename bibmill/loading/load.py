"""`bibmill.load`: inputs through the mapper and the reducers into a database."""

import dataclasses
import os
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import loaders
from bibmill.loading.resume import Journal, kept_folder
from bibmill.loading.saved_pages import page_format
from bibmill.progress import Progress
from loaders.flattened.load import stored_design
from mr import job
from mr.errors import BibmillError, UsageError
from mr.inputs.files import Input
from mr.model.output import Origin, Output
from mr.model.spool import Spool
from mr.pipeline.detect import InputSpec, Options, no_records, plan
from mr.pipeline.discover import find_inputs, is_pipe, saved
from mr.pipeline.mapper import Mapper
from mr.pipeline.reducers import Reduced
from mr.pipeline.runner import Runner
from mr.sources import PROFILES
from mr.xmlscan.layout import local

if TYPE_CHECKING:
    from mr.job.parts import JobOutput

Address = str | os.PathLike
_IN_MEMORY = 700 << 20  # of rows; with the reducers' and the target's own, a load stays under 2 GB


@dataclass
class Summary:
    """What a load did."""

    database: str  # without a password
    inputs: int = 0  # that were read
    skipped: int = 0  # inputs that were loaded before
    profiles: list[str] = field(default_factory=list)
    record_tags: list[str] = field(default_factory=list)  # of flattened XML
    records: int = 0  # read, the rejected ones too
    rejected: int = 0
    outside: dict[str, int] = field(default_factory=dict)  # what was in the input and is not loaded, by name or path
    added: int = 0
    replaced: int = 0
    deleted: int = 0
    rows: dict[str, int] = field(default_factory=dict)  # that the load brought, by table
    seconds: float = 0


def load(
    inputs: Address | Iterable[Address],
    db: Address | None = None,
    *,
    prefix: str = "",
    replace: bool = False,
    merge: bool = False,
    skip_bad: bool = False,
    limit: int | None = None,
    workers: int | None = None,
    profile: str | None = None,
    record: str | Sequence[str] = (),
    mapping: Address | None = None,
    encoding: str | None = None,
    sites: Sequence[Address] = (),
    runner: str = "local",
    progress: Progress | None = None,
) -> Summary:
    """Load files, folders, globs or addresses into a database, all or nothing. The options are the command's.

    Raises BibmillError, whose text names the cause and the remedy, for anything that the caller can mend.
    """
    started, progress = time.monotonic(), Progress() if progress is None else progress
    addresses = [os.fspath(address) for address in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    tags = (record,) if isinstance(record, str) else tuple(record)
    options = Options(profile, tags, Path(mapping) if mapping else None, encoding, tuple(map(Path, sites)))
    is_job = any(map(job.is_output, addresses))
    mistakes = {
        "Give an input to load.": not addresses,
        "--replace and --merge contradict each other. Give one.": replace and merge,
        "--limit and --workers must be at least 1.": any(n is not None and n < 1 for n in (limit, workers)),
        f"-r is local or hadoop, not {runner}.": runner not in ("local", "hadoop"),
        "--limit is for a trial on this machine. Leave out -r hadoop.": limit and runner == "hadoop",
        "A job's output is loaded by itself, whole and as it is. Leave out other inputs and the reading options.": (
            is_job and (len(addresses) > 1 or limit or options != Options() or runner != "local")
        ),
    }
    if mistake := next((text for text, is_made in mistakes.items() if is_made), None):
        raise UsageError(mistake)

    with loaders.open_target(db, prefix, progress.say) as target, kept_folder(db, prefix) as kept:
        run = _Load(target, "replace" if replace else "merge" if merge else None, kept, progress)
        if is_job:
            run.from_output(job.open_output(addresses[0]))
        else:
            known = (*PROFILES, page_format(options.sites))
            specs = run.unread(plan(run.find(addresses), options, known, run.familiar), partial=limit is not None)
            if specs and runner == "hadoop":
                from mr.extract import on_hadoop  # mrjob is slow to import

                with on_hadoop(specs, skip_bad, progress.say, stored=run.flattened) as output:
                    run.store_job(output)
            elif specs:
                local_runner = Runner(Mapper(skip_bad), workers, limit, say=progress.say, stores_nul=target.stores_nul)
                run.on_this_machine(specs, local_runner, options)
    run.summary.seconds = round(time.monotonic() - started, 2)
    return run.summary


class _Load:
    def __init__(self, target: loaders.Target, mode: loaders.Mode, kept: Path, progress: Progress) -> None:
        self.target, self.mode, self.kept, self.progress = target, mode, kept, progress
        self.summary = Summary(str(target))
        self.due: list[Origin] = []
        stored = stored_design(target)
        self.familiar = {table.path for table in stored}  # see `plan`
        self.flattened = [] if mode == "replace" else stored  # that a merge must fit

    def find(self, addresses: Sequence[str]) -> list[Input]:
        return find_inputs(map(self._fetched, addresses), self.progress.say)

    def _fetched(self, address: str) -> str | Input:
        """What can be read only once is first saved, since its digest is needed before its records."""
        if address.lower().startswith(("http://", "https://")):
            from bibmill.loading.download import download

            return download(address, self.kept / "downloads", self.progress)
        with self.target.explained():
            return saved(address, self.target.scratch) if is_pipe(address) else address

    def unread(self, specs: list[InputSpec], partial: bool) -> list[InputSpec]:
        """The inputs that would change the database."""
        origins = [spec.origins(partial) for spec in specs]
        self.due = loaders.pending(self.target, [origin for group in origins for origin in group], self.mode)
        due = set(map(id, self.due))
        unread = [spec for spec, group in zip(specs, origins, strict=True) if due & set(map(id, group))]
        self.summary.inputs, self.summary.skipped = len(unread), len(specs) - len(unread)
        return unread

    def on_this_machine(self, specs: list[InputSpec], runner: Runner, options: Options) -> None:
        totals, size = runner.totals, sum(spec.input.size for spec in specs)
        with self.target.explained(), ExitStack() as stack:
            journal = None
            if len(specs) > 1 and runner.limit is None:
                journal = Journal(self.kept / "parsed", specs, f"{options} {options.mark} {runner.mapper}", totals)
                stack.callback(journal.discard_if_empty)
                if journal.done:
                    self.progress.say(f"Going on after {specs[journal.done - 1].input.name}, where a load stopped.")
            spool = journal.spool if journal else Spool(self.target.scratch, memory=_IN_MEMORY)
            for mapped in runner.map_inputs(specs[journal.done if journal else 0 :]):
                for batch in mapped.batches:
                    spool.add(batch)
                if journal:
                    journal.note(mapped)
                self.progress.advance("Reading", totals.stored_bytes, size, totals.records.total())
            self.summary.profiles = list(dict.fromkeys(part.name for spec in specs for part in spec.profile.parts))
            output = Reduced(spool, runner.workers, stored=self.flattened)
            found = {table.path for table in output.tables}
            if runner.limit is None and (missing := set(map(local, options.record)) - found):
                raise no_records(specs[0], missing)
            self._store(output, totals.records.total(), totals.rejected, totals.outside)

    def from_output(self, output: "JobOutput") -> None:
        """A job's rows cannot be told apart by input, so they are stored together or not at all."""
        names = {origin.name for origin in output.origins}
        if loaders.pending(self.target, output.origins, self.mode):
            self.due, self.summary.inputs = list(output.origins), len(names)
            self.store_job(output)
        else:
            self.summary.skipped = len(names)

    def store_job(self, output: "JobOutput") -> None:
        manifest = output.manifest
        self.summary.profiles = list(manifest.profiles)
        self._store(output, manifest.records, manifest.rejected, {**manifest.outside, **manifest.left_out})

    def _store(self, output: Output, records: int, rejected: int, outside: dict[str, int]) -> None:
        if not records:
            raise BibmillError("The input has no record, so nothing was loaded.")
        if records == rejected:  # with --replace it would leave nothing
            raise BibmillError("Every record is bad, so nothing was loaded. Leave out --skip-bad to see why.")
        written, lock = 0, threading.Lock()

        def count(_table: str, rows: int) -> None:
            nonlocal written
            with lock:
                written += rows
                self.progress.advance("Storing", written, None)

        # A kind of record that first showed past an input's start is a source too.
        kinds = [table for table in output.tables if table.path and not table.parent]
        late = {table.source for table in kinds} - {origin.source for origin in self.due}
        dumps = {origin.digest: origin for origin in self.due if origin.source.startswith("xml:")}
        self.due += [dataclasses.replace(origin, source=source) for source in sorted(late) for origin in dumps.values()]
        stored = loaders.store(self.target, output, self.due, self.mode, count)
        summary = self.summary
        summary.record_tags = [table.path for table in kinds if table.source.startswith("xml:")]
        summary.records, summary.rejected, summary.outside, summary.rows = records, rejected, dict(outside), stored.rows
        summary.added, summary.replaced, summary.deleted = stored.added, stored.replaced, stored.deleted
