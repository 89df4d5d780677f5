"""Walking many small files, where what stands before the first record would cost more than the records."""

from __future__ import annotations

import sys
from collections import Counter
from typing import TYPE_CHECKING

from mr.inputs.byte_sources import InMemory
from mr.xmlscan.envelope import Piece, in_order
from mr.xmlscan.layout import Layout, Run
from mr.xmlscan.record_reader import Reader, Record, Walk

if TYPE_CHECKING:
    from mr.pipeline.spec import InputSpec


class Walker:
    """The files of a folder mostly open with the same declaration, DOCTYPE and root. Those are walked once."""

    def __init__(self, layout: Layout, past_faults: bool) -> None:
        self._layout, self._past_faults = layout, past_faults
        self._kind: object = None  # beside the bytes, all that an opening's meaning depends on
        self._opening = b""
        self._head: Walk | None = None
        self._end_tags: list[bytes] = []  # of the elements that the opening leaves open
        self._has_values = False  # in the opening

    def walk(self, spec: InputSpec, most: int | None) -> Walk:
        """All the records of a small input, or the first `most`."""
        data = spec.input.head(sys.maxsize, spec.recode)
        head = self._head_of(spec, data)
        walk = self._reader(spec, data).walk(head.end if head else spec.start, most, self._past_faults)
        if head and head.outside:
            walk.outside += head.outside
        if head:
            walk.envelope[:0] = head.envelope
        return walk

    def guess(self, spec: InputSpec, outside: Counter[str], envelope: list[Piece]) -> Record | None:
        """All from the first record to the end tags that close the file. A parser must confirm that it is records."""
        data = spec.input.head(sys.maxsize, spec.recode)
        if not (head := self._head_of(spec, data)):
            return None
        offset, context = head.end
        for end_tag in self._end_tags:
            data, found, rest = data.rpartition(end_tag)
            if not found or rest.strip():
                return None
        if head.outside:
            outside += head.outside
        if self._has_values:
            envelope += in_order([*head.envelope, head.envelope[-1].ending(len(data))], spec.order(0))
        return Record(offset, Run(context, data[offset:], True))

    def _head_of(self, spec: InputSpec, data: bytes) -> Walk | None:
        """The walk up to the first record, unless it meets a fault or no record."""
        kind = (spec.input.folders, spec.encoding)
        if not (self._head and kind == self._kind and data.startswith(self._opening)):
            head = self._reader(spec, data).walk(spec.start, 0, past_faults=False)
            if head.records or head.end.offset == len(data):
                return None
            self._head, self._kind, self._opening = head, kind, data[: head.end.offset]
            context = head.end.context
            self._end_tags = [f"</{each.name}>".encode(context.encoding, "replace") for each in context.ancestors]
            self._has_values = any(piece.has_value for piece in head.envelope)
        return self._head

    def _reader(self, spec: InputSpec, data: bytes) -> Reader:
        return Reader(InMemory(spec.input, data), self._layout, 0, None, spec.encoding)
