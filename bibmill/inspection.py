"""`bibmill.inspect`: what is in an input, from a sample where it is large."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from bibmill.loading.saved_pages import page_format
from bibmill.progress import Progress
from mr import job
from mr.errors import BibmillError
from mr.flatten.shape import Shape, shape_in, widen
from mr.flatten.sources import flattened
from mr.flatten.starter_mapping import starter_mapping
from mr.inputs.archives import is_archive
from mr.inputs.encoding import declared_encoding
from mr.inputs.files import Input
from mr.model.batch import SHAPE
from mr.pipeline.archives import Contents
from mr.pipeline.detect import HEAD, no_records, nothing_to_read
from mr.pipeline.discover import find_inputs, is_pipe, saved
from mr.pipeline.mapper import Mapped, Mapper
from mr.pipeline.plan import plan
from mr.pipeline.runner import Runner
from mr.pipeline.spec import InputSpec, Options
from mr.sources import PROFILES
from mr.xmlscan.layout import local

SAMPLE = 24 << 20  # bytes of XML
RANGES = 48  # of a plain file, over which they are spread
MOST_FILES, MOST_LARGE_FILES, MOST_PAGES = 500, 12, 50
MOST_RECORDS = 10_000  # of an export

Item = TypeVar("Item")


@dataclass
class Inspection:
    """The files of one kind in an input."""

    format: str  # the profile that a load would use; `flat` for XML that it would flatten
    files: int
    encodings: list[str] = field(default_factory=list)
    compressions: list[str] = field(default_factory=list)
    records: int = 0  # that were read, the bad ones too
    bad: int = 0
    sample: str | None = None  # what was read, if not everything
    estimate: int | None = None  # of all records, if a sample tells
    fault: str | None = None  # what ended the reading, and would stop a load
    outside: Counter[str] = field(default_factory=Counter)  # elements that lie in no record
    shape: Shape = field(default_factory=dict)  # of XML


def inspect(
    input: str | os.PathLike,
    *,
    record: str | Sequence[str] = (),
    encoding: str | None = None,
    progress: Progress | None = None,
) -> list[Inspection]:
    """Look into anything that `load` takes, with its options. Raises BibmillError if no record can be read."""
    address, progress = os.fspath(input), progress or Progress()
    if job.is_output(address):
        manifest = job.open_output(address).manifest
        files = len({origin.name for origin in manifest.origins})
        kind = f"a job's output ({', '.join(manifest.profiles)})"
        return [Inspection(kind, files, records=manifest.records, bad=manifest.rejected)]
    options = Options(record=(record,) if isinstance(record, str) else tuple(record), encoding=encoding)
    with tempfile.TemporaryDirectory() as folder:
        source, is_start = _fetched(address, Path(folder), progress)
        inputs, is_all = _with_members(find_inputs([source], progress.say), progress)
        some = _spread(inputs, MOST_FILES)
        kinds: dict[tuple, list[InputSpec]] = {}
        for spec in plan(some, options, (*PROFILES, page_format([]))):
            kinds.setdefault((spec.profile.name, spec.profile.source), []).append(spec)
        found = [_Sampler(specs, len(inputs) / len(some), is_start).read() for specs in kinds.values()]
        for each in found if not is_all else ():
            each.sample, each.estimate = f"the start of an archive, with {each.files:,} such files", None
        if not found[0].sample and (missing := set(map(local, options.record)) - found[0].shape.keys()):
            raise no_records(next(iter(kinds.values()))[0], missing)
    return found


def _with_members(inputs: list[Input], progress: Progress) -> tuple[list[Input], bool]:
    """With an archive's first files in its place, and whether those are all. Of many inputs only some are looked at."""
    found: list[Input] = []
    is_all = True
    looked_at = set(map(id, _spread(inputs, MOST_FILES)))
    for input in inputs:
        if id(input) not in looked_at or not is_archive(input):
            found.append(input)
        elif is_all:
            contents = Contents(input)
            first, is_all = contents.sample()
            found += first
            for notice in contents.selection.notices():
                progress.say(notice)
    if not found:
        raise nothing_to_read(inputs[0].name)
    return found, is_all


def mapping_for(inspections: Iterable[Inspection]) -> str:
    """A mapping to start from, as TOML."""
    shape: Shape = {}
    is_sample = False
    for inspection in inspections:
        if not inspection.shape:
            raise BibmillError(f"A mapping is for XML, and this input is {inspection.format}. Load it without one.")
        widen(shape, inspection.shape)
        is_sample |= bool(inspection.sample or inspection.fault)
    return starter_mapping(shape, is_sample)


class _Sampler:
    def __init__(self, specs: list[InputSpec], scale: float, is_start: bool) -> None:
        """Each spec stands for `scale` files. With `is_start`, the one file is only the start of the input."""
        self._profile, self._scale, self._is_start = specs[0].profile, scale, is_start
        if layout := self._profile.xml_layout:
            as_it_is = replace(
                flattened(layout),
                layout=replace(layout, keeps_envelope=False),
                name=self._profile.name,
                kind=self._profile.kind,
            )
            specs = [replace(spec, profile=as_it_is) for spec in specs]
        self._specs, self._mapper = specs, Mapper(skip_bad=True)
        self._found = Inspection(self._profile.name, round(len(specs) * scale))
        self._how: list[str] = []

    def read(self) -> Inspection:
        found, specs = self._found, self._specs
        found.encodings = sorted(set(map(_encoding, specs))) if found.format != "page" else []
        found.compressions = sorted({"zip" if r.input.member else r.input.compression or "" for r in specs} - {""})
        if not self._profile.has_ranges:
            whole, large = _spread(specs, MOST_PAGES if found.format == "page" else MOST_FILES), []
        else:
            whole, large = [r for r in specs if r.small], [r for r in specs if not r.small]
        large = _spread(large, MOST_LARGE_FILES)
        if len(whole) + len(large) < found.files:
            self._how.append(f"{len(whole) + len(large):,} of {found.files:,} files")
        runner = Runner(self._mapper, limit=None if self._profile.has_ranges else MOST_RECORDS)
        passed = 0
        try:
            self._take(runner.map_inputs(whole))
            passed = runner.totals.stored_bytes + sum(self._read_large(r, SAMPLE // len(large)) for r in large)
        except BibmillError as error:
            if not found.records:
                raise
            found.fault = str(error)
        if found.records == runner.limit:
            self._how, passed = [f"the first {found.records:,} records"], 0
        if not found.records and found.format != "page":
            raise no_records(specs[0])
        if found.records and found.bad == found.records:  # this raises the first one's reason
            list(Runner(limit=1).map_inputs(specs))
        found.sample = ", ".join(dict.fromkeys(self._how)) or None
        if found.sample and passed and not self._is_start:
            estimate = found.records * self._scale * sum(r.input.size for r in specs) / passed
            found.estimate = round(float(f"{estimate:.3g}"))
        return found

    def _read_large(self, spec: InputSpec, share: int) -> int:
        """About `share` bytes: of a plain file from all through it, as a dump may be sorted. Gives the stored bytes."""
        with spec.byte_source() as byte_source:
            head = self._mapper.by_ranges(spec).first_record(spec, byte_source)
        self._take([head])
        assert head.end
        first, size, length = head.end, spec.input.size, SAMPLE // RANGES
        runner, end = Runner(self._mapper, split_size=length), first.offset + share
        if spec.splittable and not self._is_start and size > end:
            count = share // length
            self._how.append(f"{count} ranges of {length >> 10:,} KB from start to end")
            for number in range(count):
                start = first.offset + (size - length - first.offset) * number // (count - 1)
                with suppress(BibmillError):  # it may be the fault of the guess at where a record starts
                    self._take(runner.map_range(spec, start, start + length, first, exact=not number))
            return count * length
        if self._take(runner.map_range(spec, first.offset, end, first, exact=True)) < end:
            return size
        self._how.append(f"the first {share >> 20} MB")
        return runner.totals.stored_bytes

    def _take(self, results: Iterable[Mapped]) -> int:
        """Gives the offset at which the last one ends."""
        found, end = self._found, 0
        for mapped in results:
            found.records, found.bad = found.records + mapped.records.total(), found.bad + mapped.rejected
            found.outside += mapped.outside
            for note in (batch[SHAPE]["note"][0].as_py() for batch in mapped.batches if SHAPE in batch):
                widen(found.shape, shape_in(json.loads(note)))
            end = mapped.end.offset if mapped.end else end
        return end


def _encoding(spec: InputSpec) -> str:
    return spec.recode or spec.encoding or declared_encoding(spec.input.head(HEAD), spec.input.name)


def _spread(items: list[Item], most: int) -> list[Item]:
    """Evenly, with the first and the last."""
    return items if len(items) <= most else [items[n * (len(items) - 1) // (most - 1)] for n in range(most)]


class _SampleComplete(Exception):
    pass


class _SampleLimit(Progress):
    """Stops a download once it has more than a sample takes. A zip archive is needed whole."""

    def __init__(self, folder: Path, progress: Progress) -> None:
        self._folder, self._progress = folder, progress

    def say(self, notice: str) -> None:
        self._progress.say(notice)

    def advance(self, stage: str, done: int, total: int | None, records: int | None = None, unit: str = "rows") -> None:
        self._progress.advance(stage, done, total, records, unit)
        if done > 2 * SAMPLE:
            part = max(self._folder.rglob("*"), key=lambda path: path.stat().st_size * path.is_file())
            if Input(str(part), "").compression != "zip":
                raise _SampleComplete(part)


def _fetched(address: str, folder: Path, progress: Progress) -> tuple[str | Input, bool]:
    """What can be read only once is saved in a folder. Also tells if only its start was."""
    if address.lower().startswith(("http://", "https://")):
        from bibmill.loading.download import download

        try:
            return download(address, folder, _SampleLimit(folder, progress)), False
        except _SampleComplete as enough:
            return Input(str(enough.args[0]), urlsplit(address).path.rpartition("/")[2]), True
    if not is_pipe(address):
        return address, False
    copy = saved(address, folder, 2 * SAMPLE)
    return copy, copy.size == 2 * SAMPLE and copy.compression != "zip"
