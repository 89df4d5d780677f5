"""Runs the mapper over splits on this machine's cores, and yields what it makes in the order of the input.

It uses threads: libxml2, NumPy, Arrow and the decompressors work without the interpreter lock. A mapper that runs
Python code for each record passes its splits on to `mr.mappers.processes`.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from mr.errors import BibmillError
from mr.mappers.base import SKIP_BAD, Mapped, Split
from mr.mappers.ranges import Cursor
from mr.model import nul
from mr.model.batch import first_order
from mr.pipeline.detect import no_records
from mr.pipeline.mapper import Mapper
from mr.pipeline.spec import InputSpec
from mr.resources import cores
from mr.xmlscan.layout import Place

SPLIT = 8 << 20
_AHEAD = 4  # splits that wait for a worker. The start and the end of a file are splits too, with nothing to do


@dataclass
class Totals:
    """The counts of a run so far."""

    records: Counter[int] = field(default_factory=Counter)  # by the input's number
    rejected: int = 0
    outside: Counter[str] = field(default_factory=Counter)
    stored_bytes: int = 0


@dataclass
class Runner:
    mapper: Mapper = field(default_factory=Mapper)
    workers: int | None = None
    limit: int | None = None
    split_size: int = SPLIT
    totals: Totals = field(default_factory=Totals)
    say: Callable[[str], None] = lambda notice: None
    stores_nul: bool = True  # else a record with that character is a bad one

    def map_inputs(self, specs: Sequence[InputSpec]) -> Iterator[Mapped]:
        """All the records of some inputs, or the first `limit`."""
        passed_over: set[int] = set()
        with ExitStack() as files:
            for mapped in self._run(self.mapper.splits(specs, self.split_size, files)):
                for number, notice in mapped.passed_over:
                    passed_over.add(number)
                    self.say(notice)
                for spec in mapped.finished if self._room != 0 else ():
                    if not self.totals.records[spec.number] and spec.number not in passed_over:
                        raise no_records(spec)
                yield mapped if self.stores_nul else self._without_nul(mapped, specs)

    def _without_nul(self, mapped: Mapped, specs: Sequence[InputSpec]) -> Mapped:
        batches, mapped.batches = mapped.batches, []
        for batch, reasons in map(nul.without_nul, batches):
            mapped.batches.append(batch)
            for order, reason in reasons.items():
                name = next(spec.input.name for spec in reversed(specs) if first_order(spec.number) <= order)
                if not self.mapper.skip_bad:
                    raise BibmillError(f"{name}: bad record: {reason}.\n{SKIP_BAD}")
                mapped.batches.append(nul.rejects(name, [reason]))
                mapped.rejected += 1
                self.totals.rejected += 1
        return mapped

    def map_range(self, spec: InputSpec, start: int, end: int, first: Place, exact: bool) -> Iterator[Mapped]:
        """The records that begin in a range of a splittable input.

        With `exact`, reading starts at the place `first`. Without, it starts at a guess, in the context of `first`,
        and the caller must check that the first result begins where the range before this one ended.
        """
        mapper = self.mapper.by_ranges(spec)
        with spec.byte_source() as byte_source:
            cursor = Cursor(spec, byte_source, first if exact else None, first.context, start)
            paused = False
            for mapped in self._run(mapper.ranges(cursor, start, end, self.split_size)):
                paused = mapped.paused
                yield mapped
            if paused:  # the next range starts at a record
                yield mapper.first_record(spec, byte_source, cursor.place)

    def _run(self, splits: Iterable[Split]) -> Iterator[Mapped]:
        workers = self.workers or cores()
        running: deque[tuple[Future, Split]] = deque()
        splits = iter(splits)
        _keep_freed_memory()
        with ExitStack() as stack:
            pool = ThreadPoolExecutor(workers, "mapper")
            stack.callback(pool.shutdown, cancel_futures=True)
            while self._room != 0:
                while len(running) < workers + _AHEAD and (split := next(splits, None)):
                    running.append((pool.submit(_attempt, split), split))
                if not running:
                    return
                future, split = running.popleft()
                if mapped := split.confirm(future.result(), self._room):
                    self.totals.records.update(mapped.records)
                    self.totals.outside.update(mapped.outside)
                    self.totals.rejected += mapped.rejected
                    self.totals.stored_bytes += mapped.stored_bytes
                    yield mapped

    @property
    def _room(self) -> int | None:
        return None if self.limit is None else self.limit - self.totals.records.total()


def _attempt(split: Split) -> Mapped | None:
    """An error after a guess may be the guess's own. If it is real, it shows again when the split is confirmed."""
    with suppress(BibmillError):
        return split.attempt()
    return None


def _keep_freed_memory() -> None:
    """glibc hands freed memory back to the system, and faults it in again for the next block, unless it has once
    seen a larger allocation freed. This one, never touched, saves a tenth of the mapper's time."""
    bytes(31 << 20)
