"""Any range of an input's bytes after decompression, from a file, a stream or memory."""

from __future__ import annotations

import io
import threading
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple

from mr.errors import BibmillError

if TYPE_CHECKING:
    from mr.inputs.files import Input

CHUNK = 1 << 20
MAX_INFLATION = 1000  # times the stored bytes that were read, past `free_inflation`; real dumps reach about 100


def check_inflation(name: str, inflated: int, packed: float) -> None:
    if inflated > MAX_INFLATION * packed:
        raise BibmillError(f"{name} inflates more than {MAX_INFLATION} times. If it is sound, decompress it first.")


class ByteSource(ExitStack):
    """Any range of an input's bytes, for any thread."""

    def __init__(self, input: Input) -> None:
        super().__init__()
        self.input = input
        with input.reading():
            self._file = self.enter_context(input._open())
        self._lock = threading.Lock()

    def read(self, offset: int, size: int) -> bytes:
        """Fewer than `size` bytes only at the end."""
        with self._lock, self.input.reading():
            self._file.seek(offset)
            return self._file.read(max(0, min(size, self.input.size - offset)))

    def reaches(self, offset: int) -> bool:
        return offset < self.input.size

    def forget(self, offset: int) -> None:
        """Nothing before this offset is needed any more."""

    def progress(self, offset: int) -> int:
        """How many of the stored bytes lie before an offset, roughly."""
        return min(offset, self.input.size)


class InMemory(NamedTuple):
    """All of a small input's bytes, for a reader."""

    input: Input
    data: bytes

    def read(self, offset: int, size: int) -> bytes:
        return self.data[offset : offset + size]


class Stream(ByteSource):
    """Bytes that can only be read in order. It inflates each once and keeps it until it is forgotten."""

    def __init__(self, input: Input, recode: str | None) -> None:
        super().__init__(input)
        self._stream: Any = self._file
        if input.compression:
            from xopen import xopen

            self._stream = self.enter_context(xopen(self._file, "rb", threads=0, format=input.compression))
        if recode:
            self._stream = io.TextIOWrapper(self._stream, recode, newline="")
        self._chunks: list[tuple[int, bytes]] = []
        self._end = 0
        self._fault: BibmillError | None = None

    def read(self, offset: int, size: int) -> bytes:
        self._inflate(offset + size)
        return b"".join(
            memoryview(chunk)[max(0, offset - start) : offset + size - start]
            for start, chunk in self._chunks
            if offset - len(chunk) < start < offset + size
        )

    def reaches(self, offset: int) -> bool:
        self._inflate(offset + 1)
        return offset < self._end

    def forget(self, offset: int) -> None:
        with self._lock:
            self._chunks = [(start, chunk) for start, chunk in self._chunks if start + len(chunk) > offset]

    def progress(self, offset: int) -> int:
        with self._lock:
            return self._file.tell() * min(offset, self._end) // max(self._end, 1)

    def _inflate(self, end: int) -> None:
        while self._end < end:
            with self._lock:
                if self._fault:
                    raise self._fault
                if self._end >= end:
                    return
                try:
                    chunk = self._next(CHUNK if self._end else min(end, CHUNK))
                except BibmillError as error:
                    self._fault = error  # a broken decompressor would report a clean end to the next thread
                    raise
                if not chunk:
                    return
                self._chunks = [*self._chunks, (self._end, chunk)]
                self._end += len(chunk)

    def _next(self, size: int) -> bytes:
        name = self.input.name
        if self._end > self.input.free_inflation:
            check_inflation(name, self._end, self._file.tell() * self.input.packed_size / self.input.size)
        try:
            chunk = self._stream.read(size)
        except BibmillError:  # of the archive around it
            raise
        except UnicodeError as error:
            raise BibmillError(f"{name} is not valid {self._stream.encoding}: {error}. Try --encoding.") from error
        except Exception as error:  # each decompressor has error classes of its own
            raise BibmillError(f"{name} is cut off or damaged: {error}. Download it again.") from error
        if self.input.compression:
            self.input.count_inflated(len(chunk))
        return chunk.encode() if isinstance(chunk, str) else chunk
