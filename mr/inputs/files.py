"""An input file: on a disk, on HDFS, on S3 or in a zip archive, compressed or not."""

import io
import os
import posixpath
import re
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import IO, Any

import xxhash

from mr.errors import BibmillError
from mr.inputs.byte_sources import CHUNK, ByteSource, Stream
from mr.resources import cores

# By content, not by name: browsers unpack `.gz` downloads and keep the name.
_MAGIC = {b"\x1f\x8b": "gz", b"BZh": "bz2", b"\xfd7zXZ\x00": "xz", b"\x28\xb5\x2f\xfd": "zst", b"PK\x03\x04": "zip"}
_PROBE_SIZE = 64 << 10
_PIECE = 16 << 20  # a file's digest is that of its pieces' digests, so that all cores can work on it
FREE_INFLATION = 256 << 20
MAX_DTD = 16 << 20
DTD_SUFFIXES = (".dtd", ".ent", ".mod")
# A zip that is one document, such as a spreadsheet, by the name of its first entry.
_OFFICE = re.compile(
    rb"PK.{28}(\[Content_Types]\.xml|\[trash]|_rels/|docProps/|customXml/|xl/|word/|mimetype)", re.DOTALL
)
_SIGNATURE = re.compile(b"|".join(b"(?P<%s>%s)" % (name.encode(), re.escape(magic)) for magic, name in _MAGIC.items()))


class Allowance:
    """The memory in which the small files of a load stay after their first read, so that it is their only one."""

    def __init__(self, size: int) -> None:
        self._left = size

    def takes(self, size: int) -> bool:
        self._left -= size
        return self._left >= 0


@dataclass(frozen=True)
class Input:
    address: str  # a local path, or an hdfs:// or s3:// address
    name: str  # what the user knows it as
    member: str | None = None  # its name in the zip archive at `address`
    content: bytes | None = None  # in place of a file
    named: bool = True  # by the user; if not, it lay in a folder or an archive
    allowance: Allowance | None = field(default=None, compare=False, repr=False)
    _kept = None  # a small file's bytes, if the allowance had room

    def __getstate__(self) -> dict[str, Any]:
        """Another process reads the file itself."""
        return vars(self) | {"allowance": None, "_kept": None}

    @contextmanager
    def stored(self) -> Iterator[IO[bytes]]:
        """The bytes as they are stored, perhaps compressed."""
        with self.reading(), self._open() as file:
            yield file

    def _open(self) -> IO[bytes]:
        if (data := self._kept or self.content) is not None:
            return io.BytesIO(data)
        return _open(self.address) if self.member is None else self.archive.open(self.member)

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BibmillError(f"{self.name} cannot be read: {error.strerror or error}.") from error
        except (zipfile.BadZipFile, NotImplementedError, RuntimeError) as error:  # damaged, odd or encrypted archives
            raise BibmillError(f"{self.name} cannot be unzipped: {error}. Download it again, or unzip it.") from error

    @property
    def archive(self) -> zipfile.ZipFile:
        with self.reading():
            return _archive(self.address, None if "://" in self.address else os.stat(self.address).st_mtime_ns)  # noqa: PTH116

    @cached_property
    def _probe(self) -> tuple[str | None, int, str | None]:
        """The compression, the size and a small file's digest, from one read: there may be a million files."""
        start = self._start(_PROBE_SIZE)
        found = _SIGNATURE.match(start)
        compression = found.lastgroup if found and not _OFFICE.match(start) else None
        if len(start) < _PROBE_SIZE:
            if self.allowance and self.allowance.takes(len(start)):
                vars(self)["_kept"] = start
            return compression, len(start), xxhash.xxh3_128_hexdigest(start)
        if self.member:
            return compression, self.archive.getinfo(self.member).file_size, None
        with self.stored() as file:
            return compression, file.seek(0, os.SEEK_END), None

    def _start(self, size: int) -> bytes:
        """The first stored bytes. A file object and its context managers would take longer than a small file's read."""
        if (data := self._kept or self.content) is not None:
            return data[:size]
        if type(self) is Input and self.member is None and "://" not in self.address and size <= _PROBE_SIZE:
            try:
                descriptor = os.open(self.address, os.O_RDONLY | getattr(os, "O_BINARY", 0))
                try:
                    data = os.read(descriptor, size)
                    if len(data) == size or not os.read(descriptor, 1):
                        return data
                finally:
                    os.close(descriptor)
            except OSError:  # it is explained below
                pass
        with self.stored() as file:
            return file.read(size)

    @property
    def compression(self) -> str | None:
        return self._probe[0]

    @property
    def size(self) -> int:
        """Of the stored bytes."""
        return self._probe[1]

    @property
    def packed_size(self) -> int:
        """What it takes on its disk."""
        return self.archive.getinfo(self.member).compress_size if self.member else self.size

    @property
    def free_inflation(self) -> int:
        """The limit on decompression applies past this. The files of a zip archive share the allowance."""
        return FREE_INFLATION // (len(self.archive.filelist) if self.member else 1)

    def count_inflated(self, size: int) -> None:
        """For the archive that it lies in, if that keeps a count."""

    @cached_property
    def digest(self) -> str:
        """Of the stored bytes."""
        if self._probe[2]:
            return self._probe[2]
        if "://" in self.address and self.member is None:
            remote, path = filesystem(self.address)
            with self.reading():
                return remote.ukey(path)  # the server has it or works it out
        if self.member is not None or self.size <= _PIECE:  # an archive's member can only be read from its start
            with self.stored() as file:
                pieces = [_hashed_piece(file) for _ in range(0, self.size, _PIECE)]
        else:
            with ThreadPoolExecutor(cores()) as pool:
                pieces = list(pool.map(self._piece, range(0, self.size, _PIECE)))
        return xxhash.xxh3_128_hexdigest(b"".join(pieces))

    def _piece(self, offset: int) -> bytes:
        with self.stored() as file:
            file.seek(offset)
            return _hashed_piece(file)

    @property
    def folders(self) -> tuple[str, str | None]:
        """Equal for inputs that have the same files beside them."""
        if self.member is None:
            return self._folder, None
        return self.address, posixpath.dirname(self.member)

    @property
    def _folder(self) -> str:
        return self.address[: self.address.replace(os.sep, "/").rfind("/") + 1]

    @property
    def dtds(self) -> tuple[str, ...]:
        """The names of the DTD files that `beside` can read."""
        if self.content is not None:
            return ()
        folder, inner = self._folder, posixpath.dirname(self.member or "")
        zipped = [name for parent, name in _zipped_dtds(self.archive) if parent == inner] if self.member else []
        try:
            modified = None if "://" in folder else os.stat(folder or ".").st_mtime_ns  # noqa: PTH116
            return tuple(sorted({*zipped, *_dtds_in(folder, modified)}))
        except OSError:
            return tuple(sorted(zipped))

    def beside(self, name: str) -> bytes | None:
        """The content of a file in the same folder, if there is one."""
        content = self._beside(name)
        if content and len(content) > MAX_DTD:
            raise BibmillError(f"{name}, beside {self.name}, is larger than {MAX_DTD >> 20} MB, the limit for a DTD.")
        return content

    def _beside(self, name: str) -> bytes | None:
        if self.content is not None:
            return None
        member = posixpath.join(posixpath.dirname(self.member or ""), name)
        is_member = self.member is not None and member in self.archive.NameToInfo
        try:
            with self.archive.open(member) if is_member else _open(self._folder + name) as file:
                return file.read(MAX_DTD + 1)
        except OSError:
            return None

    def members(self) -> dict[str, "Input"]:
        """The files of a zip archive, by name."""
        names = (entry.filename for entry in self.archive.infolist() if not entry.is_dir())
        return {name: Input(self.address, f"{self.name}/{name}", name, None, False, self.allowance) for name in names}

    def byte_source(self, recode: str | None = None) -> ByteSource:
        """The bytes after decompression; with `recode`, turned from that encoding into UTF-8."""
        return ByteSource(self) if self.seekable and not recode else Stream(self, recode)

    @property
    def seekable(self) -> bool:
        return self.compression is None and self.member is None

    def head(self, size: int, recode: str | None = None) -> bytes:
        compression, length, _ = self._probe
        if compression is None and not recode:
            return self._start(size if size < length else length)
        with self.byte_source(recode) as byte_source:
            return byte_source.read(0, size)


@lru_cache(maxsize=64)
def _dtds_in(folder: str, _modified: int | None) -> tuple[str, ...]:
    if "://" in folder:
        remote, path = filesystem(folder)
        names = [posixpath.basename(name) for name in remote.ls(path, detail=False)]
    else:
        names = os.listdir(folder or ".")  # noqa: PTH208
    return tuple(name for name in names if name.lower().endswith(DTD_SUFFIXES))


@lru_cache(maxsize=4)
def _zipped_dtds(archive: zipfile.ZipFile) -> list[tuple[str, str]]:
    return [posixpath.split(name) for name in archive.namelist() if name.lower().endswith(DTD_SUFFIXES)]


def _hashed_piece(file: Any) -> bytes:
    hashed, buffer = xxhash.xxh3_128(), memoryview(bytearray(CHUNK // 4))  # small enough to stay in the core's cache
    for _ in range(0, _PIECE, len(buffer)):
        if not (count := file.readinto(buffer)):
            break
        hashed.update(buffer[:count])
    return hashed.digest()


def _open(address: str) -> IO[bytes]:
    if "://" not in address:
        return open(address, "rb")  # noqa: PTH123, since making a Path takes longer than opening the file
    remote, path = filesystem(address)
    return remote.open(path, "rb")


def filesystem(address: str) -> tuple[Any, str]:
    """The fsspec file system of an address, and the path in it."""
    # Neither is registered with fsspec, whose own clients the host program may use.
    if address.startswith("s3://"):
        from mr.inputs.s3 import bucket_of

        return bucket_of(address)
    from mr.inputs.hdfs import Hdfs

    return Hdfs(**Hdfs._get_kwargs_from_urls(address)), Hdfs._strip_protocol(address)


@lru_cache(maxsize=4)
def _archive(address: str, _modified: int | None) -> zipfile.ZipFile:
    """Kept open, since reading the list of an archive's files for each of them would take quadratic time."""
    return zipfile.ZipFile(_open(address) if "://" in address else address)
