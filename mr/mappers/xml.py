"""The mapper of XML: runs of records become a node table, from which a profile selects rows."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, product, starmap
from typing import TYPE_CHECKING

import numpy as np

from mr.inputs.byte_sources import ByteSource
from mr.mappers.base import Mapped, Unreadable
from mr.mappers.ranges import RangeMapper
from mr.mappers.small_files import Walker
from mr.model.arrays import Index, ranges
from mr.model.batch import Batch, UnfitRecords
from mr.xmlscan.elements import Elements
from mr.xmlscan.entities import Malformed
from mr.xmlscan.envelope import BROKEN_TAG, Piece, as_batches, in_order
from mr.xmlscan.layout import Context, Layout, Place, Run, local
from mr.xmlscan.nodes import parse_runs
from mr.xmlscan.normalise import tree
from mr.xmlscan.record_reader import Reader, Record

if TYPE_CHECKING:
    from mr.pipeline.spec import InputSpec

# Walking small files is all Python, and threads that do it at once only compete for the interpreter lock.
_WALKING = threading.Lock()
_PARTS = 24  # into which records that fail together are divided; halves would parse each many times over
_UNPAIRED = "its tags do not pair up"


@dataclass(frozen=True)
class XmlMapper(RangeMapper):
    layout: Layout
    rows: Callable[[Elements, Index], Batch]

    def reader(self, spec: InputSpec, byte_source: ByteSource, start: int, end: int) -> Reader:
        return Reader(byte_source, self.layout, start, end, spec.encoding)

    def from_place(
        self, spec: InputSpec, byte_source: ByteSource, place: Place, end: int, most: int | None = None
    ) -> Mapped:
        return self._range(spec, self.reader(spec, byte_source, place.offset, end), place, most)

    def from_guess(
        self, spec: InputSpec, byte_source: ByteSource, context: Context, start: int, end: int
    ) -> Mapped | None:
        reader = self.reader(spec, byte_source, start, end)
        offset = reader.guess(context, start, end)
        return None if offset is None else self._range(spec, reader, Place(offset, context))

    def _range(self, spec: InputSpec, reader: Reader, place: Place, most: int | None = None) -> Mapped:
        mapped = Mapped(begin=place)
        guessed = reader.run(place) if most is None else None
        if guessed and self._at_once([(spec, Record(place.offset, guessed[0]))], mapped):
            place = guessed[1]
        walk = reader.walk(place, most, self.skip_bad)
        mapped.end, mapped.paused = walk.end, walk.paused
        mapped.outside.update(walk.outside)
        self.records([(spec, record) for record in walk.records], mapped)
        mapped.batches += as_batches(in_order(walk.envelope, spec.order(0)))
        return mapped

    def whole(self, specs: Sequence[InputSpec], most: int | None) -> Mapped:
        walker, mapped, outside = Walker(self.layout, self.skip_bad), Mapped(), Counter[str]()
        envelope: list[Piece] = []
        with _WALKING:
            guesses = [(s, guess) for s in specs if most is None and (guess := walker.guess(s, outside, envelope))]
        if len(guesses) == len(specs) and self._at_once(guesses, mapped):
            mapped.outside += outside
            mapped.batches += as_batches(envelope)
            return mapped
        records: list[tuple[InputSpec, Record]] = []
        envelope = []
        with _WALKING:
            for spec in specs:
                walk = walker.walk(spec, None if most is None else most - len(records))
                records += [(spec, record) for record in walk.records]
                mapped.outside.update(walk.outside)
                if any(piece.has_value for piece in walk.envelope):
                    envelope += in_order(walk.envelope, spec.order(0))
        self.records(records, mapped)
        mapped.batches += as_batches(envelope)
        return mapped

    def records(self, records: Sequence[tuple[InputSpec, Record]], mapped: Mapped) -> None:
        """Map records whose bounds are known, so that a bad one can be named or set aside."""
        mapped.records.update(spec.number for spec, _ in records)
        faults: dict[int, Malformed] = {n: _fault(record) for n, (_, record) in enumerate(records) if record.fault}
        sound = (number for number in range(len(records)) if number not in faults)
        for _, group in groupby(sound, lambda number: records[number][1].run.context.doctype):
            numbers = list(group)
            while numbers:
                try:
                    mapped.add(self._rows([records[number] for number in numbers]), records[0][0].condition)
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
            self.reject(spec, Unreadable(offset, fault.reason, text), mapped, fault.line)

    def _at_once(self, guesses: Sequence[tuple[InputSpec, Record]], mapped: Mapped) -> bool:
        """The fast way: map guessed runs, if each proves to be good records and nothing else."""
        runs = [guess.run for _, guess in guesses]
        if any(run.context.doctype != runs[0].context.doctype for run in runs):
            return False
        try:
            nodes = parse_runs(runs)
            counts = nodes.records_by_run()
            codes = np.flatnonzero(np.bincount(nodes.name.take(nodes.records)))
            kinds = product((local(nodes.names[code]) for code in codes), {run.context.parent for run in runs})
            are_records = all(starmap(self.layout.is_record, kinds))
            if not are_records or len(counts) != len(runs) or nodes.text_between_records():
                return False
            firsts = np.array([spec.order(guess.offset) for spec, guess in guesses])
            mapped.add(self.rows(Elements(nodes), ranges(firsts, counts)), guesses[0][0].condition)
        except (Malformed, UnfitRecords):
            return False
        for (spec, _), count in zip(guesses, counts.tolist(), strict=True):
            mapped.records[spec.number] += count
        return True

    def _rows(self, records: Sequence[tuple[InputSpec, Record]]) -> Batch:
        nodes = parse_runs([record.run for _, record in records])
        if len(nodes.records) != len(records):
            raise Malformed(_UNPAIRED)
        orders = np.array([spec.order(record.offset) for spec, record in records])
        return self.rows(Elements(nodes), orders)


def _malformed(runs: dict[int, Run], fault: Malformed, every: bool) -> dict[int, Malformed]:
    """Which of some records, that failed together, fail alone: the first or `every` one."""
    for count in (_count_in_tree, _count_in_nodes):  # lxml alone is far quicker, and knows all faults but the limits
        if found := dict(islice(_failing(list(runs.items()), count), None if every else 1)):
            return found
    return dict.fromkeys(runs, fault)


def _failing(runs: list[tuple[int, Run]], count: Callable[[list[Run]], int]) -> Iterator[tuple[int, Malformed]]:
    size = len(runs) // _PARTS or 1
    for part in (runs[start : start + size] for start in range(0, len(runs), size)):
        try:
            fault = None if count([run for _, run in part]) == len(part) else Malformed(_UNPAIRED)
        except Malformed as error:
            fault = Malformed(error.reason, error.line)  # without the traceback, which holds a parser
        if fault:
            yield from _failing(part, count) if len(part) > 1 else [(part[0][0], fault)]


def _count_in_tree(runs: list[Run]) -> int:
    return sum(map(len, tree(runs)))


def _count_in_nodes(runs: list[Run]) -> int:
    return len(parse_runs(runs).records)


def _fault(record: Record) -> Malformed:
    """The parser's reason for a broken stretch where it is the more exact, else the reader's."""
    if record.fault == BROKEN_TAG:
        try:
            tree([record.run])
        except Malformed as fault:
            return Malformed(fault.reason, fault.line)
    return Malformed(record.fault or "")
