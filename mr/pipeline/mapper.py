"""The mapper: the records of a split, or of some small files, become batches of rows."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, product, starmap

import numpy as np
import pyarrow as pa

from mr.errors import BibmillError
from mr.inputs.files import CHUNK, ByteSource
from mr.model.arrays import ranges
from mr.model.batch import LEFT_OUT, Batch, UnfitRecords, first_order
from mr.model.publication import Publication, to_batch
from mr.model.tables import REJECTS
from mr.pipeline.detect import InputSpec
from mr.pipeline.small_files import Walker
from mr.sources.source import Format, Profile, Unreadable
from mr.xmlscan.elements import Elements
from mr.xmlscan.entities import Malformed
from mr.xmlscan.envelope import BROKEN_TAG
from mr.xmlscan.layout import Place, Run, local
from mr.xmlscan.nodes import parse_runs
from mr.xmlscan.record_reader import Reader, Record

# Walking small files is all Python, and threads that do it at once only hand the interpreter lock to and fro.
_WALKING = threading.Lock()
_WORKS = 5000  # in a batch: as Python objects they take many times the room of their rows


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
        return (
            f"{spec.input.name}: bad record at byte {offset}, line {line}: {reason}{where}.\n"
            "Mend it, or give --skip-bad to set bad records aside in the table rejects."
        )


@dataclass
class Mapped:
    """What came of a split, or of some whole inputs."""

    begin: Place | None = None  # where a split's first record was taken to be ...
    end: Place | None = None  # ... and where the next split's is
    paused: bool = False  # `end` is in a long stretch without records
    batches: list[Batch] = field(default_factory=list)
    records: Counter[int] = field(default_factory=Counter)  # by the input's number, the rejected ones too
    rejected: int = 0
    outside: Counter[str] = field(default_factory=Counter)
    finished: Sequence[InputSpec] = ()  # the inputs that end with it

    def add(self, batch: Batch) -> None:
        if (left := batch.pop(LEFT_OUT, None)) is not None:
            self.outside.update(dict(zip(*left.to_pydict().values(), strict=True)))
        self.batches.append(batch)


@dataclass(frozen=True)
class Mapper:
    skip_bad: bool = False

    def split(self, spec: InputSpec, reader: Reader, place: Place, most: int | None = None) -> Mapped:
        """The records from a place to the end of the reader's split, or the first `most` of them."""
        mapped = Mapped(begin=place)
        guessed = reader.run(place) if most is None else None
        if guessed and self._at_once([(spec, Record(place.offset, guessed[0]))], mapped):
            place = guessed[1]
        walk = reader.walk(place, most, self.skip_bad)
        mapped.end, mapped.paused = walk.end, walk.paused
        mapped.outside.update(walk.outside)
        self.records([(spec, record) for record in walk.records], mapped)
        return mapped

    def whole(self, specs: Sequence[InputSpec], most: int | None = None) -> Mapped:
        """Small inputs together, since a batch has a cost of its own that is far more than a record's."""
        mapped = Mapped(finished=specs)
        for profile, group in groupby(specs, lambda spec: spec.profile):
            left = None if most is None else most - mapped.records.total()
            if isinstance(profile, Format):
                self._works(profile, group, mapped, left)
            else:
                self._small(Walker(profile.layout, self.skip_bad), list(group), mapped, left)
        return mapped

    def _small(self, walker: Walker, specs: list[InputSpec], mapped: Mapped, most: int | None) -> None:
        outside = Counter[str]()
        with _WALKING:
            guesses = [(r, guess) for r in specs if most is None and (guess := walker.guess(r, outside))]
        if len(guesses) == len(specs) and self._at_once(guesses, mapped):
            mapped.outside += outside
            return
        records: list[tuple[InputSpec, Record]] = []
        with _WALKING:
            for spec in specs:
                walk = walker.walk(spec, None if most is None else most - len(records))
                records += [(spec, record) for record in walk.records]
                mapped.outside.update(walk.outside)
        self.records(records, mapped)

    def records(self, records: Sequence[tuple[InputSpec, Record]], mapped: Mapped) -> None:
        """Map records of one profile whose bounds are known, so that a bad one can be named or set aside."""
        mapped.records.update(spec.number for spec, _ in records)
        faults: dict[int, Malformed] = {n: _fault(record) for n, (_, record) in enumerate(records) if record.fault}
        sound = (number for number in range(len(records)) if number not in faults)
        for _, group in groupby(sound, lambda number: records[number][1].run.context.doctype):
            numbers = list(group)
            while numbers:
                try:
                    mapped.add(_rows([records[number] for number in numbers]))
                    break
                except UnfitRecords as unfit:
                    found = {numbers[place]: Malformed(reason) for place, reason in unfit.reasons.items()}
                except Malformed as error:
                    found = _malformed({number: records[number][1].run for number in numbers}, error, self.skip_bad)
                faults |= found
                numbers = [number for number in numbers if number not in found]
                if not self.skip_bad:  # only the first is named
                    numbers = [number for number in numbers if number < min(found)]
        for number, fault in sorted(faults.items()):
            spec, (offset, run, _) = records[number]
            text = str(run.data, run.context.encoding, "backslashreplace")
            self._reject(spec, Unreadable(offset, fault.reason, text), mapped, fault.line)

    def _at_once(self, guesses: Sequence[tuple[InputSpec, Record]], mapped: Mapped) -> bool:
        """The fast way: map guessed runs, if each proves to be good records and nothing else."""
        profile, runs = guesses[0][0].profile, [guess.run for _, guess in guesses]
        assert isinstance(profile, Profile)
        if any(run.context.doctype != runs[0].context.doctype for run in runs):
            return False
        try:
            nodes = parse_runs(runs)
            counts = nodes.records_by_run()
            codes = np.flatnonzero(np.bincount(nodes.name.take(nodes.records)))
            kinds = product((local(nodes.names[code]) for code in codes), {run.context.parent for run in runs})
            are_records = all(starmap(profile.layout.is_record, kinds))
            if not are_records or len(counts) != len(runs) or nodes.text_between_records():
                return False
            firsts = np.array([first_order(spec.number, guess.offset) for spec, guess in guesses])
            mapped.add(profile.rows(Elements(nodes), ranges(firsts, counts)))
        except (Malformed, UnfitRecords):
            return False
        mapped.records.update({spec.number: n for (spec, _), n in zip(guesses, counts.tolist(), strict=True)})
        return True

    def _works(self, format: Format, specs: Iterable[InputSpec], mapped: Mapped, most: int | None) -> None:
        works: list[Publication] = []
        orders: list[int] = []
        count = 0
        for spec in specs:
            for number, work in enumerate(format.works(spec.input, spec.recode or spec.encoding)):
                if most is not None and count >= most:
                    break
                mapped.records[spec.number] += 1
                if isinstance(work, Unreadable):
                    self._reject(spec, work, mapped)
                else:
                    works.append(work)
                    orders.append(first_order(spec.number, number))
                    count += 1
                if len(works) == _WORKS:
                    mapped.batches.append(to_batch(works, np.array(orders, np.int64)))
                    works, orders = [], []
        mapped.batches.append(to_batch(works, np.array(orders, np.int64)))

    def _reject(self, spec: InputSpec, bad: Unreadable, mapped: Mapped, line: int = 1) -> None:
        if not self.skip_bad:
            raise BadRecord(spec, bad.offset, bad.reason, line)
        row = {"input": spec.input.name, "offset": bad.offset, "reason": bad.reason, "text": bad.text}
        mapped.batches.append({REJECTS.name: pa.RecordBatch.from_pylist([row], REJECTS.schema)})
        mapped.rejected += 1


def open_reader(spec: InputSpec, byte_source: ByteSource, start: int, end: int | None) -> Reader:
    assert isinstance(spec.profile, Profile)
    return Reader(byte_source, spec.profile.layout, start, end, spec.encoding)


def _rows(records: Sequence[tuple[InputSpec, Record]]) -> Batch:
    profile = records[0][0].profile
    assert isinstance(profile, Profile)
    nodes = parse_runs([record.run for _, record in records])
    if len(nodes.records) != len(records):
        raise Malformed("its tags do not pair up")
    orders = np.array([first_order(spec.number, record.offset) for spec, record in records])
    return profile.rows(Elements(nodes), orders)


def _malformed(runs: dict[int, Run], fault: Malformed, every: bool) -> dict[int, Malformed]:
    """Which of some records, that failed together, fail alone: the first or `every` one, found by halving."""
    if len(runs) == 1:
        return dict.fromkeys(runs, fault)
    numbers = list(runs)
    found: dict[int, Malformed] = {}
    for half in (numbers[: len(runs) // 2], numbers[len(runs) // 2 :]):
        try:
            if len(parse_runs([runs[number] for number in half]).records) != len(half):
                raise fault
        except Malformed as inner:
            found |= _malformed({number: runs[number] for number in half}, inner, every)
            if not every:
                break
    return found or dict.fromkeys(runs, fault)


def _fault(record: Record) -> Malformed:
    """The parser's reason for a broken stretch where it is the more exact, else the reader's."""
    if record.fault == BROKEN_TAG:
        try:
            parse_runs([record.run])
        except Malformed as fault:
            return fault
    return Malformed(record.fault or "")
