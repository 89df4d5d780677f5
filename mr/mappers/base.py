"""What every source's mapper does: it cuts an input into splits, and maps splits or small inputs to batches."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from mr.errors import BibmillError
from mr.inputs.byte_sources import CHUNK
from mr.mappers.condition import Condition, without_records
from mr.model.batch import LEFT_OUT, Batch
from mr.model.output import storable
from mr.model.tables import REJECTS
from mr.xmlscan.layout import Place

if TYPE_CHECKING:
    from mr.pipeline.spec import InputSpec

FILTERED = "records that do not meet the condition"  # in `Mapped.outside`
SKIP_BAD = "Fix it, or give --skip-bad to set bad records aside in the table rejects."


@dataclass(frozen=True)
class Unreadable:
    """A bad record. It stops the load, or goes to `rejects` under --skip-bad."""

    offset: int  # in bytes
    reason: str
    text: str


class BadRecord(BibmillError):
    """Its line is counted only when it is shown, since that takes reading all that comes before."""

    def __init__(self, spec: InputSpec, offset: int, reason: str, line_within: int = 1) -> None:
        super().__init__(spec, offset, reason, line_within)

    def __str__(self) -> str:
        spec, offset, reason, line_within = self.args
        line = 1
        with spec.byte_source() as byte_source:
            for start in range(0, offset, CHUNK):
                line += byte_source.read(start, min(CHUNK, offset - start)).count(b"\n")
                byte_source.forget(start)
        where = f" (line {line + line_within - 1})" if line_within > 1 else ""
        return f"{spec.input.name}: bad record at byte {offset}, line {line}: {reason}{where}.\n{SKIP_BAD}"


@dataclass
class Mapped:
    """The result of a split, or of some whole inputs."""

    begin: Place | None = None  # where a range's first record was taken to be ...
    end: Place | None = None  # ... and where the next range's is
    paused: bool = False  # `end` is in a long stretch without records
    batches: list[Batch] = field(default_factory=list)
    records: Counter[int] = field(default_factory=Counter)  # by the input's number, the rejected ones too
    rejected: int = 0
    outside: Counter[str] = field(default_factory=Counter)  # what was read as no record
    passed_over: list[tuple[int, str]] = field(default_factory=list)  # an input's number and a notice
    stored_bytes: int = 0  # that it covers, for the progress bar
    finished: Sequence[InputSpec] = ()  # the inputs that end with it

    def add(self, batch: Batch, condition: Condition | None = None) -> None:
        if condition and len(unmet := condition.unmet(batch)):
            batch = without_records(batch, unmet)
            self.outside[FILTERED] += len(unmet)
        if (left := batch.pop(LEFT_OUT, None)) is not None:
            self.outside.update(dict(zip(*left.to_pydict().values(), strict=True)))
        self.batches.append(batch)

    def extend(self, later: Mapped) -> None:
        self.end, self.paused = later.end, later.paused
        self.batches += later.batches
        self.records += later.records
        self.rejected += later.rejected
        self.outside += later.outside
        self.passed_over += later.passed_over

    def fits(self, most: int | None) -> bool:
        return most is None or self.records.total() <= most


class Split(NamedTuple):
    """A part of the input. Splits are attempted at once, on any threads, and then confirmed in order."""

    attempt: Callable[[], Mapped | None]
    # From the attempt's result, which is None if it failed, and the number of records still wanted.
    confirm: Callable[[Mapped | None, int | None], Mapped | None]


def exact_split(map_split: Callable[[int | None], Mapped], stored_bytes: int) -> Split:
    """A split with known bounds. It is mapped again only to raise its error in order, or to stop at a limit."""

    def confirm(mapped: Mapped | None, most: int | None) -> Mapped:
        mapped = mapped if mapped and mapped.fits(most) else map_split(most)
        mapped.stored_bytes = stored_bytes
        return mapped

    return Split(lambda: map_split(None), confirm)


@dataclass(frozen=True)
class SourceMapper(ABC):
    skip_bad: bool

    @abstractmethod
    def splits(self, spec: InputSpec, size: int, files: ExitStack) -> Iterator[Split]:
        """A large input, in splits of about `size` bytes. What they read from is closed with `files`."""

    @abstractmethod
    def whole(self, specs: Sequence[InputSpec], most: int | None) -> Mapped:
        """Small inputs together, since a batch has a cost of its own that is far more than a record's."""

    def order_span(self, size: int) -> int:
        """The most that `InputSpec.order` is given more in one split than in the split before."""
        return size

    def reject(self, spec: InputSpec, bad: Unreadable, mapped: Mapped, line: int = 1) -> None:
        if not self.skip_bad:
            raise BadRecord(spec, bad.offset, bad.reason, line)
        row = {"input": storable(spec.input.name), "offset": bad.offset, "reason": bad.reason, "text": bad.text}
        mapped.batches.append({REJECTS.name: pa.RecordBatch.from_pylist([row], REJECTS.schema)})
        mapped.rejected += 1
