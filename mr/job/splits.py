"""What each mapper reads, what it reports of that, and the check that the ranges of a file are contiguous."""

import dataclasses
import io
import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from mr.pipeline.mapper import Mapped, Mapper
from mr.pipeline.runner import Runner
from mr.pipeline.spec import InputSpec
from mr.xmlscan.layout import Place

_INFLATION = 6  # a guess, for sizing tasks only
_OPENING_COST = 64 << 10  # what opening a file costs, in bytes that could be parsed meanwhile


@dataclass(frozen=True)
class Split:
    """A mapper's work: some whole inputs, or a range of one."""

    specs: tuple[InputSpec, ...]
    start: int = 0
    end: int | None = None  # None for whole inputs
    first: Place | None = None  # of a range that does not start the file: the file's first record, or if exact its own
    exact: bool = True

    @property
    def name(self) -> str:
        return f"{self.specs[0].number}-{self.start}"

    def map(self, runner: Runner) -> Iterator[Mapped]:
        if self.end is None:
            yield from runner.map_inputs(self.specs)
            return
        spec, start, first = self.specs[0], self.start, self.first
        if first is None:
            with spec.byte_source() as byte_source:
                yield (head := runner.mapper.by_ranges(spec).first_record(spec, byte_source))
            assert head.end
            start, first = head.end.offset, head.end
        yield from runner.map_range(spec, start, self.end, first, self.exact)


@dataclass
class Report:
    """A mapper's counts, and the places where it began and ended."""

    begin: Place | None = None  # both are None if no record seemed to start in it
    end: Place | None = None
    failed: bool = False  # after a guessed start, so that the fault may be the guess's
    records: Counter[int] = field(default_factory=Counter)  # by the input's number
    rejected: int = 0
    outside: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)  # records that the stock reader does not deliver
    rows: int = 0  # sent to the reducers

    def add(self, mapped: Mapped) -> None:
        self.begin, self.end = self.begin or mapped.begin, mapped.end
        self.records += mapped.records
        self.outside += mapped.outside
        self.rejected += mapped.rejected

    @staticmethod
    def read(pickled: bytes) -> "Report":
        return _RestrictedUnpickler(io.BytesIO(pickled)).load()


class _RestrictedUnpickler(pickle.Unpickler):
    """Loads only a report's own classes: others can write to a cluster, and must not run code on the client."""

    def find_class(self, module: str, name: str) -> type:
        if (module, name) == ("collections", "Counter") or module in (
            __name__,
            "mr.xmlscan.layout",
            "mr.xmlscan.entities",
        ):
            found = super().find_class(module, name)
            if found is Counter or dataclasses.is_dataclass(found) or hasattr(found, "_fields"):
                return found
        raise pickle.UnpicklingError(f"a mapper's report holds a {module}.{name}")


def weight(spec: InputSpec) -> int:
    """About how many bytes there are to parse."""
    return spec.input.size * (_INFLATION if spec.input.compression else 1) + _OPENING_COST


def first_place(spec: InputSpec) -> Place:
    """Of an input's first record. What is wrong before it, the first mapper finds."""
    with spec.byte_source() as byte_source:
        place = Mapper(skip_bad=True).by_ranges(spec).first_record(spec, byte_source).end
    assert place
    return place


def cut(specs: Sequence[InputSpec], size: int) -> list[Split]:
    """Ranges of about `size` bytes where an input allows it. Other inputs get a mapper each, unless they are small."""
    splits: list[Split] = []
    group: list[InputSpec] = []
    gathered = 0
    for spec in specs:
        if spec.splittable and spec.input.size > size:
            count, first = -(-spec.input.size // size), first_place(spec)
            cuts = pairwise(spec.input.size * number // count for number in range(count + 1))
            splits += [Split((spec,), start, end, first if start else None, not start) for start, end in cuts]
            continue
        group.append(spec)
        gathered += weight(spec)
        if gathered >= size // 8:
            splits.append(Split(tuple(group)))
            group, gathered = [], 0
    return splits + [Split(tuple(group))] * bool(group)


def follows(place: Place, end: int, report: Report) -> bool:
    """Whether a range, up to `end`, was read from the place where the range before it really ended."""
    return not report.failed and report.begin == (place if place.offset < end else None)


def corrected(splits: Sequence[Split], reports: dict[str, Report], mapper: Mapper) -> list[Split] | None:
    """None if the ranges are contiguous. Else the splits with their true starts, for a second run without guesses.

    A range that does not follow is read here, from the right place. That raises its fault, if it has a real one.
    """
    exact, chained, place = [], True, None
    for split in splits:
        report = reports[split.name]
        if split.start:
            assert place and split.end
            holds, split = follows(place, split.end, report), replace(split, first=place, exact=True)
            if not holds:
                chained, report = False, Report()
                for mapped in split.map(Runner(mapper)):
                    report.add(mapped)
        exact.append(split)
        place = report.end or place
    return None if chained else exact
