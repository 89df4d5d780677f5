"""`bibmill.load`: inputs through the mapper and the reducers into a database."""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bibmill.loading.course import Course, open_course
from bibmill.loading.found import due_inputs
from bibmill.loading.options import Address, LoadOptions
from bibmill.loading.resume import Journal, kept_folder
from bibmill.loading.saved_pages import page_format
from bibmill.loading.summary import Summary
from bibmill.progress import Progress
from loaders.flattened.remembered import familiar_tags, mapping_for
from loaders.flattened.schema import stored_design
from loaders.migrations import upgraded_job
from mr import job
from mr.errors import UsageError
from mr.inputs.files import Input
from mr.model.spool import Spool
from mr.model.tables import Table
from mr.pipeline.detect import no_records
from mr.pipeline.mapper import Mapper
from mr.pipeline.plan import plan
from mr.pipeline.reducers import Reduced
from mr.pipeline.runner import Runner
from mr.pipeline.spec import InputSpec, Options, profile_names
from mr.resources import buffer_size
from mr.sources import PROFILES
from mr.xmlscan.layout import local

if TYPE_CHECKING:
    from mr.job.parts import JobOutput

_IN_MEMORY = 700  # MB of rows; with the reducers' and the target's own, a load stays under 2 GB


def load(
    inputs: Address | Iterable[Address], db: Address | None = None, *, progress: Progress | None = None, **options: Any
) -> Summary:
    """Load files, folders, globs or addresses into a database, all or nothing. The options are those of `LoadOptions`.

    Raises BibmillError, whose text names the cause and the remedy, for anything that the caller can fix.
    """
    chosen = LoadOptions(**options)
    addresses = [os.fspath(address) for address in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    if not addresses:
        raise UsageError("Give an input to load.")
    has_options = chosen.limit or chosen.input_options != Options() or chosen.runner != "local"
    is_job = any(map(job.is_output, addresses))
    if is_job and (len(addresses) > 1 or has_options):
        raise UsageError(
            "A job's output is loaded by itself, whole and as it is. Leave out other inputs and the reading options."
        )
    with (
        open_course(db, chosen, Progress() if progress is None else progress) as course,
        kept_folder(db, chosen.prefix) as kept,
    ):
        if is_job:
            output = upgraded_job(job.open_output(addresses[0]), course.target.scratch)
            if course.choose(output.origins, together=True):
                _store_job(course, output)
        else:
            _load_files(course, addresses, kept)
    return course.summary


def _load_files(course: Course, addresses: Sequence[str], kept: Path) -> None:
    options, say = course.options, course.progress.say
    stored = stored_design(course.target)
    specs = due_inputs(course, addresses, kept / "downloads", partial(_planned, course, stored))
    to_fit = [] if options.replace else stored
    if specs and options.runner == "hadoop":
        from mr.extract import on_hadoop  # mrjob is slow to import

        with on_hadoop(specs, options.skip_bad, say, stored=to_fit) as output:
            _store_job(course, output)
    elif specs:
        _map_locally(course, specs, to_fit, kept)


def _planned(course: Course, stored: Sequence[Table], inputs: Sequence[Input]) -> list[InputSpec]:
    options, say = course.options, course.progress.say
    known = (*PROFILES, page_format(options.input_options.sites))
    specs = plan(inputs, options.input_options, known, familiar_tags(stored, options.replace))
    if not (options.profile or options.record or options.mapping) and (table := _stored_mapping(specs, stored)):
        say(f"Using the mapping that filled {options.prefix}{table.name}. To flatten instead, give --profile flat.")
        with course.target.explained():
            (file := course.target.scratch / "mapping.toml").write_bytes(table.mapping.encode())
        specs = plan(inputs, replace(options.input_options, mapping=file), known)
    layouts = filter(None, {part.xml_layout for spec in specs for part in spec.profile.parts})
    for tag in sorted({layout.overruled for layout in layouts} - {""}):
        say(f"Keeping the stored records, though the input suggests <{tag}>. To change, load it all with --replace.")
    return specs


def _stored_mapping(specs: Sequence[InputSpec], stored: Sequence[Table]) -> Table | None:
    """The table whose mapping read such XML before, if the inputs would else be flattened."""
    layouts = {p.xml_layout: spec.root for spec in specs for p in spec.profile.parts if p.kind == "flattened"}
    return mapping_for(stored, layouts.values(), {tag for layout in layouts if layout for tag in layout.tags})


def _map_locally(course: Course, specs: list[InputSpec], to_fit: Sequence[Table], kept: Path) -> None:
    """`to_fit` has the stored flattened tables that the rows are to join."""
    options, progress = course.options, course.progress
    runner = Runner(
        Mapper(options.skip_bad), options.workers, options.limit, say=progress.say, stores_nul=course.target.stores_nul
    )
    totals, size = runner.totals, sum(spec.input.size for spec in specs)
    with course.target.explained(), ExitStack() as stack:
        journal = None
        if len(specs) > 1 and runner.limit is None:
            settings = f"{options.input_options} {specs[0].mark} {runner.mapper}"
            journal = Journal(kept / "parsed", specs, settings, totals)
            stack.callback(journal.discard_if_empty)
            if journal.done:
                progress.say(f"Resuming after {specs[journal.done - 1].input.name}, where a load stopped.")
        spool = journal.spool if journal else Spool(course.target.scratch, memory=buffer_size(_IN_MEMORY))
        for mapped in runner.map_inputs(specs[journal.done if journal else 0 :]):
            for batch in mapped.batches:
                spool.add(batch)
            if journal:
                journal.note(mapped)
            progress.advance("Reading", totals.stored_bytes, size, totals.records.total())
        if runner.limit is None:
            specs = [spec for spec in specs if totals.records[spec.number]]
            course.keep_only({spec.number for spec in specs})
        if not specs and course.summary.skipped:  # all that was new has been passed over
            return
        course.summary.profiles = profile_names(specs)
        output = Reduced(spool, runner.workers, stored=to_fit)
        found = {table.path for table in output.tables}
        if runner.limit is None and (missing := set(map(local, options.input_options.record)) - found):
            raise no_records(specs[0], missing)
        course.store(output, totals.records.total(), totals.rejected, totals.outside)


def _store_job(course: Course, output: "JobOutput") -> None:
    manifest = output.manifest
    course.summary.profiles = list(manifest.profiles)
    course.store(output, manifest.records, manifest.rejected, {**manifest.outside, **manifest.left_out})
