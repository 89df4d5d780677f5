"""Splits as byte ranges, for sources in which a record's start can be found from any offset.

Each range is mapped from a guessed start while those before it are still at work. Its result counts only if the range
before it really ended there; if not, it is mapped again from the right place.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from mr.inputs.byte_sources import ByteSource
from mr.mappers.base import Mapped, SourceMapper, Split
from mr.xmlscan.layout import Context, Place

if TYPE_CHECKING:
    from mr.pipeline.spec import InputSpec

_AHEAD = 128 << 10  # past a range's end, where its last record probably ends


@dataclass
class Cursor:
    """How far an input has been read for certain."""

    spec: InputSpec
    byte_source: ByteSource
    place: Place | None  # None until a range that starts with a guess has met a record
    context: Context  # in which guessed records are taken to stand
    passed: int = 0  # stored bytes


class RangeMapper(SourceMapper):
    @abstractmethod
    def from_place(
        self, spec: InputSpec, byte_source: ByteSource, place: Place, end: int, most: int | None = None
    ) -> Mapped:
        """The records from a known place that begin before `end`, or the first `most` of them."""

    @abstractmethod
    def from_guess(
        self, spec: InputSpec, byte_source: ByteSource, context: Context, start: int, end: int
    ) -> Mapped | None:
        """The records from what seems to be the first in a range. None if none seems to begin in it."""

    def first_record(self, spec: InputSpec, byte_source: ByteSource, start: Place | None = None) -> Mapped:
        """What comes before an input's first record, or the first after a place. Its `end` is that record's place."""
        head = Mapped(start or spec.start, start or spec.start, paused=True)
        while head.paused and (place := head.end):
            byte_source.forget(place.offset)
            head.extend(self.from_place(spec, byte_source, place, place.offset))
        return head

    def splits(self, spec: InputSpec, size: int, files: ExitStack) -> Iterator[Split]:
        byte_source = files.enter_context(spec.byte_source())
        head = self.first_record(spec, byte_source)
        assert head.end
        yield Split(lambda: None, lambda *_: head)
        yield from self.ranges(Cursor(spec, byte_source, head.end, head.end.context), head.end.offset, None, size)

    def ranges(self, cursor: Cursor, start: int, end: int | None, size: int) -> Iterator[Split]:
        while (end is None or start < end) and cursor.byte_source.reaches(start):
            stop = start + size if end is None else min(start + size, end)
            cursor.byte_source.reaches(stop + _AHEAD)  # a stream is inflated here, ahead of the workers
            yield Split(partial(self._attempt, cursor, start, stop), partial(self._confirm, cursor, start, stop))
            start = stop

    def _attempt(self, cursor: Cursor, start: int, end: int) -> Mapped | None:
        if cursor.place and cursor.place.offset >= end:  # within a long record, which is already read
            return None
        return self.from_guess(cursor.spec, cursor.byte_source, cursor.context, start, end)

    def _confirm(self, cursor: Cursor, start: int, end: int, mapped: Mapped | None, most: int | None) -> Mapped | None:
        if cursor.place is None:
            mapped = mapped or self._attempt(cursor, start, end)  # again, to raise what it raised
        elif cursor.place.offset >= end:
            mapped = None
        elif not (mapped and mapped.begin == cursor.place and mapped.fits(most)):
            mapped = self.from_place(cursor.spec, cursor.byte_source, cursor.place, end, most)
        if mapped and mapped.end:
            cursor.place, cursor.context = mapped.end, mapped.end.context
            passed = cursor.byte_source.progress(max(end, mapped.end.offset))
            mapped.stored_bytes, cursor.passed = passed - cursor.passed, passed
        cursor.byte_source.forget(end - 1)  # the byte before a range tells whether it starts a line
        return mapped
