"""Walking many small files, where what stands before the first record would cost more than the records."""

from mr.inputs import Held
from mr.layout import Layout
from mr.reader import Reader, Walk
from mr.reading import HEAD, Reading


class Walker:
    """The files of a folder mostly open with the same declaration, DOCTYPE and root. Those are walked once."""

    def __init__(self, layout: Layout, past_faults: bool) -> None:
        self._layout, self._past_faults = layout, past_faults
        self._kind: object = None  # beside the bytes, all that an opening's meaning depends on
        self._opening = b""
        self._head: Walk | None = None

    def walk(self, reading: Reading, most: int | None) -> Walk:
        """All the records of a small input, or the first `most`."""
        data, kind = reading.input.head(HEAD, reading.recode), (reading.input.folders, reading.encoding)
        reader = Reader(Held(reading.input, data), self._layout, 0, None, reading.encoding)
        if not (self._head and kind == self._kind and data.startswith(self._opening)):
            head = reader.walk(reading.start, 0, self._past_faults)
            if head.records or head.end.offset == len(data):  # it met a fault, or no record
                return reader.walk(reading.start, most, self._past_faults)
            self._head, self._kind, self._opening = head, kind, data[: head.end.offset]
        walk = reader.walk(self._head.end, most, self._past_faults)
        if self._head.outside:
            walk.outside += self._head.outside
        return walk
