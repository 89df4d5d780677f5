"""The files of an archive that is read in one pass: a tar, plain or compressed, or a zip inside another archive."""

import io
import os
import posixpath
import re
import tarfile
import threading
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import IO, Any
from zlib import adler32

from mr.errors import BibmillError
from mr.inputs.byte_sources import CHUNK, check_inflation
from mr.inputs.files import DTD_SUFFIXES, MAX_DTD, Input

MAX_NESTING = 4  # archives, the outermost included
_HELD = 1 << 20  # of a file's start, which is read several times
_HELD_ZIP = 64 << 20  # a zip's index is at its end, and to go back in a stream is to inflate it again
# Name, size, checksum and type, with no prefix to the name.
_PLAIN_HEADER = re.compile(rb"(.{100}).{24}([0-7]{11})[\0 ].{12}([0-7]{6})\0 (.).{188}\0.{166}", re.DOTALL)
_ONLY_TIMES = re.compile(rb"(?:\d+ [acm]time=[\d.]+\n)+")  # the pax header that many programs put before every file


def is_archive(input: Input) -> bool:
    return input.compression == "zip" or is_tar(input.head(512))


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ")


@dataclass
class Unpacking:
    """What the files of one archive share, at any depth."""

    archive: Input
    dtds: dict[str, dict[str, bytes]] = field(default_factory=dict)  # those seen so far, by folder and name
    inflated: int = 0
    progress: int = 0  # in the archive's stored bytes

    def count(self, size: int) -> None:
        """Files that each keep to the limit on decompression can pass it together, as in a zip bomb."""
        self.inflated += size
        if self.inflated > self.archive.free_inflation:
            check_inflation(self.archive.name, self.inflated, self.archive.packed_size)

    def keep_dtd(self, member: "Member") -> None:
        self.dtds.setdefault(member.folders[0], {})[posixpath.basename(member.name)] = member.head(MAX_DTD + 1)


@dataclass(frozen=True, kw_only=True, eq=False)
class Member(Input):
    """A file in such an archive. A small one is all in `content`."""

    unpacking: Unpacking
    rest: "_Rest | None" = None

    def _open(self) -> IO[bytes]:
        return io.BufferedReader(_MemberFile(self.rest)) if self.rest else super()._open()

    @property
    def seekable(self) -> bool:
        return self.compression is None and not self.rest

    def count_inflated(self, size: int) -> None:
        self.unpacking.count(size)

    @property
    def folders(self) -> tuple[str, None]:
        return self.name.rpartition("/")[0], None

    @property
    def dtds(self) -> tuple[str, ...]:
        return tuple(sorted({*self.unpacking.dtds.get(self.folders[0], ()), *self.unpacking.archive.dtds}))

    def _beside(self, name: str) -> bytes | None:
        return self.unpacking.dtds.get(self.folders[0], {}).get(name) or self.unpacking.archive.beside(name)


def members(unpacking: Unpacking, archive: Input | None = None, depth: int = 1) -> Iterator[Member]:
    """The files in the order in which they are stored, with those of inner archives in their place. DTDs are kept."""
    archive = archive or unpacking.archive
    if depth > MAX_NESTING:
        raise BibmillError(f"{archive.name} lies in {MAX_NESTING} archives, the limit. Unpack the outer one.")
    with _opened(archive) as opened, _explained(archive):
        for name, size, entry in opened.entries():
            unpacking.count(size)
            if depth == 1:
                unpacking.progress = opened.progress()
            content, rest = opened.start(entry, size), None
            if len(content) < size <= _HELD_ZIP and content.startswith(b"PK"):
                content += opened.file.read()
            if len(content) < size:
                rest = _Rest(archive, entry, size, content, {threading.get_ident(): opened.file})
            name = f"{archive.name}/{name.removeprefix('./').lstrip('/')}"
            member = Member(
                archive.address, name, None, None if rest else content, False, unpacking=unpacking, rest=rest
            )
            if name.lower().endswith(DTD_SUFFIXES):
                unpacking.keep_dtd(member)
            elif is_archive(member) if member.compression else is_tar(content):
                yield from members(unpacking, member, depth + 1)
            else:
                yield member
            if rest:
                rest.passing.clear()


class _Tar:
    def __init__(self, archive: Input, stack: ExitStack) -> None:
        self._archive = archive
        self._inflated = _Inflated(archive)
        self._stream = stack.enter_context(io.BufferedReader(self._inflated, CHUNK))
        self._tar = stack.enter_context(tarfile.TarFile(fileobj=self._stream, errors="backslashreplace"))

    def entries(self) -> Iterator[tuple[str, int, Any]]:
        with _explained(self._archive):
            while entry := self._plain_entry() or self._tar.next():
                self._tar.members.clear()  # type: ignore[attr-defined]  # it would keep them all
                if entry.isfile():
                    yield entry.name, entry.size, entry
            # tarfile takes a damaged header, or none, for the end. The real end is two blocks of zeros.
            if self._stream.tell() != self._tar.offset + 512 or self._stream.read(512).strip(b"\0"):
                raise tarfile.ReadError(f"it breaks off at byte {self._tar.offset}")
            while rest := self._stream.read(CHUNK):  # to the checksum of a compressed tar
                if rest.strip(b"\0"):
                    raise tarfile.ReadError("more follows its end")

    def _plain_entry(self) -> tarfile.TarInfo | None:
        """The next entry, if it is an ordinary file with a sound header. tarfile would decode all sixteen fields,
        which takes longer than the file's parsing."""
        tar: Any = self._tar
        if tar.firstmember or tar.pax_headers:
            return None
        self._stream.seek(tar.offset)
        name, size, kind = _plain_header(self._stream.read(512))
        if kind == b"x" and size <= 512 and _ONLY_TIMES.fullmatch(self._stream.read(512), 0, size):
            name, size, kind = _plain_header(self._stream.read(512))
        if kind != b"0":
            self._stream.seek(tar.offset)
            return None
        entry = tarfile.TarInfo(name.decode(tar.encoding, tar.errors))
        entry.size, entry.offset_data = size, self._stream.tell()
        tar.offset = entry.offset_data + (size + 511) // 512 * 512
        return entry

    def start(self, entry: tarfile.TarInfo, size: int) -> bytes:
        if size > _HELD or entry.issparse():
            self.file = self.open(entry)
            return self.file.read(_HELD)
        self._stream.seek(entry.offset_data)  # `extractfile` takes longer than a small file's parsing
        if len(content := self._stream.read(size)) < size:
            raise tarfile.ReadError(f"it breaks off in {entry.name}")
        return content

    def open(self, entry: tarfile.TarInfo) -> Any:
        return self._tar.extractfile(entry)

    def progress(self) -> int:
        return self._inflated.progress


def _plain_header(block: bytes) -> tuple[bytes, int, bytes]:
    """The name, size and type in a tar's header. No type unless it is of the usual form and its checksum is right."""
    found = _PLAIN_HEADER.fullmatch(block)
    # Adler-32's lower half is 1 + the sum of the bytes, and the checksum's own field counts as eight spaces.
    if not found or int(found[3], 8) != (adler32(block) & 0xFFFF) - 1 - sum(block[148:156]) + 256:
        return b"", 0, b""
    return found[1].partition(b"\0")[0], int(found[2], 8), found[4]


class _Zip:
    def __init__(self, archive: Input, stack: ExitStack) -> None:
        self._zip = stack.enter_context(zipfile.ZipFile(stack.enter_context(archive.stored())))

    def entries(self) -> Iterator[tuple[str, int, Any]]:
        stored = sorted(self._zip.infolist(), key=lambda entry: entry.header_offset)
        return ((entry.filename, entry.file_size, entry) for entry in stored if not entry.is_dir())

    def start(self, entry: zipfile.ZipInfo, size: int) -> bytes:
        self.file = self.open(entry)
        return self.file.read(_HELD)

    def open(self, entry: zipfile.ZipInfo) -> Any:
        return self._zip.open(entry)

    def progress(self) -> int:
        return 0  # it is itself a file of an archive


@contextmanager
def _opened(archive: Input) -> Iterator[_Tar | _Zip]:
    with ExitStack() as stack:
        with _explained(archive):
            opened = _Zip(archive, stack) if archive.compression == "zip" else _Tar(archive, stack)
        yield opened


@contextmanager
def _explained(archive: Input) -> Iterator[None]:
    try:
        with archive.reading():
            yield
    except tarfile.TarError as error:
        raise BibmillError(f"{archive.name} is cut off or damaged: {error}. Download it again.") from error


class _Seekable(io.RawIOBase):
    """A file over a function that reads at an offset."""

    offset = 0
    read_at: Callable[[int, int], bytes]
    size: Callable[[], int]

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self.offset = offset + (self.size() if whence == os.SEEK_END else self.offset if whence else 0)
        return self.offset

    def readinto(self, buffer: Any) -> int:
        data = self.read_at(self.offset, len(buffer))
        buffer[: len(data)] = data
        self.offset += len(data)
        return len(data)


class _Inflated(_Seekable):
    """A tar after decompression. What lies behind is forgotten, so going back starts it again."""

    def __init__(self, archive: Input) -> None:
        self._archive, self._source, self._passed = archive, archive.byte_source(), 0
        self.progress = 0

    def read_at(self, offset: int, size: int) -> bytes:
        if not self._archive.seekable:
            if offset < self._passed:
                self._source.close()
                self._source, self._passed = self._archive.byte_source(), 0
            for step in (*range(self._passed, offset, 8 * CHUNK), offset):
                self._source.reaches(step)
                self._source.forget(step)
            self._passed = offset
        self.progress = self._source.progress(offset)
        return self._source.read(offset, size)

    def close(self) -> None:
        self._source.close()
        super().close()


@dataclass
class _Rest:
    """The way to a large file's bytes."""

    archive: Input
    entry: Any
    size: int
    start: bytes
    # The file in the archive's one pass, by the thread of that pass, until it is taken or the pass moves on.
    # Any other reader opens the archive again.
    passing: dict[int, IO[bytes]]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"passing": {}}


class _MemberFile(_Seekable):
    def __init__(self, rest: _Rest) -> None:
        self._rest, self._stack = rest, ExitStack()
        self._file: IO[bytes] | None = None

    def size(self) -> int:
        return self._rest.size

    def read_at(self, offset: int, size: int) -> bytes:
        rest = self._rest
        if offset < len(rest.start) or offset >= rest.size:
            return rest.start[offset : offset + size]
        with _explained(rest.archive):
            self._file = (
                self._file
                or rest.passing.pop(threading.get_ident(), None)
                or self._stack.enter_context(_opened(rest.archive)).open(rest.entry)
            )
            self._file.seek(offset)
            return self._file.read(size)

    def close(self) -> None:
        self._stack.close()
        super().close()
