"""Runs the mapper over splits on this machine's cores, and yields what it makes in the order of the input.

Threads suffice: libxml2, NumPy, Arrow and the decompressors work without the interpreter lock. Each split is mapped
from a guessed start while those before it are still at work. Its result counts only if the split before it really
ended there; if not, it is mapped again from the right place.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from mr.cores import cores
from mr.errors import BibmillError
from mr.inputs.files import ByteSource
from mr.pipeline.detect import HEAD, InputSpec, no_records
from mr.pipeline.mapper import Mapped, Mapper, open_reader
from mr.sources.source import Format
from mr.xmlscan.layout import Context, Place

SPLIT = 8 << 20
_GROUP = 4000  # small inputs in one batch, at most


@dataclass
class Totals:
    """The counts of a run so far."""

    records: Counter[int] = field(default_factory=Counter)  # by the input's number
    rejected: int = 0
    outside: Counter[str] = field(default_factory=Counter)
    stored_bytes: int = 0


@dataclass
class _Cursor:
    """How far a tape has been read for certain."""

    spec: InputSpec
    byte_source: ByteSource
    place: Place | None  # None until a range that starts with a guess has met a record
    context: Context  # in which guessed records are taken to stand
    passed: int = 0  # stored bytes


# Work for any thread, and what makes its result final, in order. That gets None for work that failed.
_Task = tuple[Callable[[], Mapped | None], Callable[[Any], Mapped | None]]


@dataclass
class Runner:
    mapper: Mapper = field(default_factory=Mapper)
    workers: int | None = None
    limit: int | None = None
    split_size: int = SPLIT
    totals: Totals = field(default_factory=Totals)

    def map_inputs(self, specs: Sequence[InputSpec]) -> Iterator[Mapped]:
        """All the records of some inputs, or the first `limit`."""
        with ExitStack() as byte_sources:
            for mapped in self._run(self._input_tasks(specs, byte_sources)):
                for spec in mapped.finished if self._room != 0 else ():
                    if not self.totals.records[spec.number] and not isinstance(spec.profile, Format):
                        raise no_records(spec)
                yield mapped

    def map_range(self, spec: InputSpec, start: int, end: int, first: Place, exact: bool) -> Iterator[Mapped]:
        """The records whose `<` lies in a range of a splittable input.

        With `exact`, reading starts at the place `first`. Without, it starts at a guess, in the context of `first`,
        and the caller must check that the first result begins where the range before this one ended.
        """
        with spec.byte_source() as byte_source:
            cursor = _Cursor(spec, byte_source, first if exact else None, first.context, start)
            paused = False
            for mapped in self._run(self._split_tasks(cursor, start, end)):
                paused = mapped.paused
                yield mapped
            if paused:  # the next range starts at a record
                yield first_record(spec, byte_source, self.mapper, cursor.place)

    def _run(self, tasks: Iterable[_Task]) -> Iterator[Mapped]:
        workers = self.workers or cores()
        running: deque[tuple[Future, Callable]] = deque()
        tasks = iter(tasks)
        _keep_freed_memory()
        with ExitStack() as stack:
            pool = ThreadPoolExecutor(workers, "mapper")
            stack.callback(pool.shutdown, cancel_futures=True)
            while self._room != 0:
                while len(running) < workers + 2 and (task := next(tasks, None)):
                    running.append((pool.submit(_attempt, task[0]), task[1]))
                if not running:
                    return
                future, settle = running.popleft()
                if mapped := settle(future.result()):
                    self.totals.records.update(mapped.records)
                    self.totals.outside.update(mapped.outside)
                    self.totals.rejected += mapped.rejected
                    yield mapped

    @property
    def _room(self) -> int | None:
        return None if self.limit is None else self.limit - self.totals.records.total()

    def _fits(self, mapped: Mapped) -> bool:
        return self._room is None or mapped.records.total() <= self._room

    def _input_tasks(self, specs: Sequence[InputSpec], byte_sources: ExitStack) -> Iterator[_Task]:
        group: list[InputSpec] = []
        size = 0
        for spec in specs:
            whole = spec.small or isinstance(spec.profile, Format)
            if group and (not whole or size > self.split_size or len(group) == _GROUP):
                yield partial(self.mapper.whole, group), partial(self._settle_whole, group)
                group, size = [], 0
            if whole:
                group.append(spec)
                size += spec.input.size if spec.input.seekable else max(HEAD // 8, spec.input.size)
            else:
                byte_source = byte_sources.enter_context(spec.byte_source())
                head = first_record(spec, byte_source, self.mapper)
                assert head.end
                yield (lambda: None), partial(lambda head, _: head, head)
                yield from self._split_tasks(
                    _Cursor(spec, byte_source, head.end, head.end.context), head.end.offset, None
                )
                yield (lambda: None), partial(_finish, spec, byte_source)
        if group:
            yield partial(self.mapper.whole, group), partial(self._settle_whole, group)

    def _settle_whole(self, group: list[InputSpec], mapped: Mapped | None) -> Mapped:
        self.totals.stored_bytes += sum(spec.input.size for spec in group)
        return mapped if mapped and self._fits(mapped) else self.mapper.whole(group, self._room)

    def _split_tasks(self, cursor: _Cursor, start: int, end: int | None) -> Iterator[_Task]:
        while (end is None or start < end) and cursor.byte_source.reaches(start):
            stop = start + self.split_size if end is None else min(start + self.split_size, end)
            cursor.byte_source.reaches(stop + HEAD)  # a stream is inflated here, ahead of the workers
            yield partial(self._guess, cursor, start, stop), partial(self._settle_split, cursor, stop)
            start = stop

    def _guess(self, cursor: _Cursor, start: int, end: int) -> Mapped | None:
        if cursor.place and cursor.place.offset >= end:  # within a long record, which is already read
            return None
        reader = open_reader(cursor.spec, cursor.byte_source, start, end)
        offset = reader.guess(cursor.context, start, end)
        return None if offset is None else self.mapper.split(cursor.spec, reader, Place(offset, cursor.context))

    def _settle_split(self, cursor: _Cursor, end: int, mapped: Mapped | None) -> Mapped | None:
        if cursor.place is None:
            start = end - self.split_size
            mapped = mapped or self._guess(cursor, max(start, cursor.passed), end)  # again, to raise what it raised
        elif cursor.place.offset >= end:
            mapped = None
        elif not (mapped and mapped.begin == cursor.place and self._fits(mapped)):
            reader = open_reader(cursor.spec, cursor.byte_source, cursor.place.offset, end)
            mapped = self.mapper.split(cursor.spec, reader, cursor.place, self._room)
        if mapped and mapped.end:
            cursor.place, cursor.context = mapped.end, mapped.end.context
        passed = cursor.byte_source.progress(end)
        self.totals.stored_bytes += passed - cursor.passed
        cursor.passed = passed
        cursor.byte_source.forget(end)
        return mapped


def _attempt(work: Callable[[], Mapped | None]) -> Mapped | None:
    """A fault after a guess may be the guess's own. If it is real, it shows again when the work is settled."""
    with suppress(BibmillError):
        return work()
    return None


def _finish(spec: InputSpec, byte_source: ByteSource, _: None) -> Mapped:
    byte_source.close()
    return Mapped(finished=[spec])


def first_record(spec: InputSpec, byte_source: ByteSource, mapper: Mapper, start: Place | None = None) -> Mapped:
    """What comes before an input's first record, or the first after a place. Its `end` is that record's place."""
    head = Mapped(start or spec.start, start or spec.start, paused=True)
    while head.paused and (place := head.end):
        byte_source.forget(place.offset)
        more = mapper.split(spec, open_reader(spec, byte_source, place.offset, place.offset), place)
        head.end, head.paused, head.rejected = more.end, more.paused, head.rejected + more.rejected
        head.batches += more.batches
        head.records += more.records
        head.outside += more.outside
    return head


def _keep_freed_memory() -> None:
    """glibc hands freed memory back to the system, and faults it in again for the next block, unless it has once
    seen a larger allocation freed. This one, never touched, saves a tenth of the mapper's time."""
    bytes(31 << 20)
