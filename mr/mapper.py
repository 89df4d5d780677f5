"""The mapper: the records of a split, or of some small files, become batches of rows."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, product, starmap

import numpy as np
import pyarrow as pa

from mr.batch import LEFT_OUT, Batch, UnfitRecords, first_order
from mr.columns import ranges
from mr.elements import Elements
from mr.entities import Malformed
from mr.envelope import BROKEN_TAG
from mr.errors import BibmillError
from mr.inputs import CHUNK, Tape
from mr.layout import Place, Run, local
from mr.nodes import parse_runs
from mr.reader import Reader, Record
from mr.reading import Reading
from mr.small_files import Walker
from mr.source import Format, Profile, Unreadable
from mr.tables import REJECTS
from mr.works import Work, to_batch

# Walking small files is all Python, and threads that do it at once only hand the interpreter lock to and fro.
_WALKING = threading.Lock()
_WORKS = 5000  # in a batch: as Python objects they take many times the room of their rows


class BadRecord(BibmillError):
    """Its line is counted only when it is shown, since that takes reading all that comes before."""

    def __init__(self, reading: Reading, offset: int, reason: str, line_within: int = 1) -> None:
        super().__init__(reading, offset, reason, line_within)

    def __str__(self) -> str:
        reading, offset, reason, line_within = self.args
        line = 1
        with reading.tape() as tape:
            for start in range(0, offset, CHUNK):
                line += tape.read(start, min(CHUNK, offset - start)).count(b"\n")
                tape.forget(start)
        where = f" (line {line + line_within - 1})" if line_within > 1 else ""
        return (
            f"{reading.input.name}: bad record at byte {offset}, line {line}: {reason}{where}.\n"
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
    finished: Sequence[Reading] = ()  # the inputs that end with it

    def add(self, batch: Batch) -> None:
        if (left := batch.pop(LEFT_OUT, None)) is not None:
            self.outside.update(dict(zip(*left.to_pydict().values(), strict=True)))
        self.batches.append(batch)


@dataclass(frozen=True)
class Mapper:
    skip_bad: bool = False

    def split(self, reading: Reading, reader: Reader, place: Place, most: int | None = None) -> Mapped:
        """The records from a place to the end of the reader's split, or the first `most` of them."""
        mapped = Mapped(begin=place)
        guessed = reader.run(place) if most is None else None
        if guessed and self._at_once([(reading, Record(place.offset, guessed[0]))], mapped):
            place = guessed[1]
        walk = reader.walk(place, most, self.skip_bad)
        mapped.end, mapped.paused = walk.end, walk.paused
        mapped.outside.update(walk.outside)
        self.records([(reading, record) for record in walk.records], mapped)
        return mapped

    def whole(self, readings: Sequence[Reading], most: int | None = None) -> Mapped:
        """Small inputs together, since a batch has a cost of its own that is far more than a record's."""
        mapped = Mapped(finished=readings)
        for profile, group in groupby(readings, lambda reading: reading.profile):
            left = None if most is None else most - mapped.records.total()
            if isinstance(profile, Format):
                self._works(profile, group, mapped, left)
            else:
                self._small(Walker(profile.layout, self.skip_bad), list(group), mapped, left)
        return mapped

    def _small(self, walker: Walker, readings: list[Reading], mapped: Mapped, most: int | None) -> None:
        outside = Counter[str]()
        with _WALKING:
            guesses = [(r, guess) for r in readings if most is None and (guess := walker.guess(r, outside))]
        if len(guesses) == len(readings) and self._at_once(guesses, mapped):
            mapped.outside += outside
            return
        records: list[tuple[Reading, Record]] = []
        with _WALKING:
            for reading in readings:
                walk = walker.walk(reading, None if most is None else most - len(records))
                records += [(reading, record) for record in walk.records]
                mapped.outside.update(walk.outside)
        self.records(records, mapped)

    def records(self, records: Sequence[tuple[Reading, Record]], mapped: Mapped) -> None:
        """Map records of one profile whose bounds are known, so that a bad one can be named or set aside."""
        mapped.records.update(reading.number for reading, _ in records)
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
            reading, (offset, run, _) = records[number]
            text = str(run.data, run.context.encoding, "backslashreplace")
            self._reject(reading, Unreadable(offset, fault.reason, text), mapped, fault.line)

    def _at_once(self, guesses: Sequence[tuple[Reading, Record]], mapped: Mapped) -> bool:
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
            firsts = np.array([first_order(reading.number, guess.offset) for reading, guess in guesses])
            mapped.add(profile.rows(Elements(nodes), ranges(firsts, counts)))
        except (Malformed, UnfitRecords):
            return False
        mapped.records.update({reading.number: n for (reading, _), n in zip(guesses, counts.tolist(), strict=True)})
        return True

    def _works(self, format: Format, readings: Iterable[Reading], mapped: Mapped, most: int | None) -> None:
        works: list[Work] = []
        orders: list[int] = []
        count = 0
        for reading in readings:
            for number, work in enumerate(format.works(reading.input, reading.recode or reading.encoding)):
                if most is not None and count >= most:
                    break
                mapped.records[reading.number] += 1
                if isinstance(work, Unreadable):
                    self._reject(reading, work, mapped)
                else:
                    works.append(work)
                    orders.append(first_order(reading.number, number))
                    count += 1
                if len(works) == _WORKS:
                    mapped.batches.append(to_batch(works, np.array(orders, np.int64)))
                    works, orders = [], []
        mapped.batches.append(to_batch(works, np.array(orders, np.int64)))

    def _reject(self, reading: Reading, bad: Unreadable, mapped: Mapped, line: int = 1) -> None:
        if not self.skip_bad:
            raise BadRecord(reading, bad.offset, bad.reason, line)
        row = {"input": reading.input.name, "offset": bad.offset, "reason": bad.reason, "text": bad.text}
        mapped.batches.append({REJECTS.name: pa.RecordBatch.from_pylist([row], REJECTS.schema)})
        mapped.rejected += 1


def open_reader(reading: Reading, tape: Tape, start: int, end: int | None) -> Reader:
    assert isinstance(reading.profile, Profile)
    return Reader(tape, reading.profile.layout, start, end, reading.encoding)


def _rows(records: Sequence[tuple[Reading, Record]]) -> Batch:
    profile = records[0][0].profile
    assert isinstance(profile, Profile)
    nodes = parse_runs([record.run for _, record in records])
    if len(nodes.records) != len(records):
        raise Malformed("its tags do not pair up")
    orders = np.array([first_order(reading.number, record.offset) for reading, record in records])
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
