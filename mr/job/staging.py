"""Puts local inputs on HDFS, in a form that many mappers can read at once."""

import io
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from mr.errors import BibmillError
from mr.inputs.files import DTD_SUFFIXES, Input
from mr.job.folder import Folder
from mr.job.splits import weight
from mr.pipeline.spec import InputSpec

PIECE = 4 << 20
_UPLOADS = 4  # at once; a small file's time is all waiting


def stage(specs: Sequence[InputSpec], folder: Folder, split_size: int, say: Callable[[str], None]) -> list[InputSpec]:
    """Upload the local inputs. Gives the same specs, with addresses that the nodes can reach."""
    for spec in specs:
        if not spec.profile.on_cluster:
            raise BibmillError(f"{spec.input.name} cannot be read on a cluster. Load it without -r hadoop.")
    local = [spec for spec in specs if "://" not in spec.input.address]
    if not local:
        return list(specs)
    say(f"Uploading {sum(spec.input.size for spec in local) / 1e6:,.1f} MB")

    # A copy keeps the DTDs that lie beside it, but not its name, which may have characters that HDFS refuses.
    files = list(dict.fromkeys(Path(spec.input.address) for spec in local))
    folders = {parent: folder / str(n) for n, parent in enumerate(dict.fromkeys(file.parent for file in files))}
    copies = {file: folders[file.parent] / f"input-{number}" for number, file in enumerate(files)}
    dtds = {dtd: there / dtd.name for parent, there in folders.items() for dtd in _dtds(parent)}

    staged = {}
    for spec in local:
        copy = copies[Path(spec.input.address)]
        if _needs_cutting(spec, split_size):
            staged[spec.number] = replace(spec, input=in_pieces(spec, copy), recode=None)
        else:
            staged[spec.number] = replace(spec, input=replace(spec.input, address=copy.address))
    whole = {Path(spec.input.address) for spec in local if not _needs_cutting(spec, split_size)}
    uploads = {file: copies[file] for file in whole} | dtds
    with ThreadPoolExecutor(_UPLOADS) as pool:
        list(pool.map(Folder.copy, uploads.values(), uploads))
    return [staged.get(spec.number, spec) for spec in specs]


def _dtds(folder: Path) -> list[Path]:
    files = (file for file in folder.iterdir() if file.suffix.lower() in DTD_SUFFIXES and ":" not in file.name)
    return list(filter(Path.is_file, files))


def _needs_cutting(spec: InputSpec, split_size: int) -> bool:
    """A member of a zip archive stays in it, since its DTD may be there too."""
    is_stream = spec.profile.has_ranges and not spec.splittable and spec.input.member is None
    return is_stream and weight(spec) > 2 * split_size


def in_pieces(spec: InputSpec, copy: Folder) -> "Pieces":
    """Inflate an input once, and write it in pieces that are compressed each by itself."""
    ends, length = [0], 0

    def pieces() -> Iterator[bytes]:
        nonlocal length
        with spec.byte_source() as byte_source, ThreadPoolExecutor(1) as inflater:
            coming = inflater.submit(byte_source.read, 0, PIECE)
            while plain := coming.result():
                length += len(plain)
                byte_source.forget(length)
                coming = inflater.submit(byte_source.read, length, PIECE)
                piece = pa.compress(plain, "zstd", asbytes=True)
                ends.append(ends[-1] + len(piece))
                yield piece

    copy.write(pieces())
    return Pieces(copy.address, spec.input.name, ends=tuple(ends), length=length)


@dataclass(frozen=True)
class Pieces(Input):
    """What `in_pieces` wrote, as the plain file that it stands for. The pieces need not end where records do."""

    ends: tuple[int, ...] = ()  # of each piece in the stored file, after a 0
    length: int = 0  # of the plain file

    def _open(self) -> IO[bytes]:
        return io.BufferedReader(_PieceReader(super()._open(), self))


class _PieceReader(io.RawIOBase):
    def __init__(self, stored: IO[bytes], pieces: Pieces) -> None:
        self._stored, self._pieces, self._offset = stored, pieces, 0
        self._recent: dict[int, bytes] = {}  # two, since reads overlap at the end of a piece

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._offset = offset + (0, self._offset, self._pieces.length)[whence]
        return self._offset

    def readinto(self, buffer: Any) -> int:
        if self._offset >= self._pieces.length:
            return 0
        number, within = divmod(self._offset, PIECE)
        data = memoryview(self._piece(number))[within : within + len(buffer)]
        buffer[: len(data)] = data
        self._offset += len(data)
        return len(data)

    def _piece(self, number: int) -> bytes:
        if number not in self._recent:
            start, end = self._pieces.ends[number : number + 2]
            self._stored.seek(start)
            size = min(PIECE, self._pieces.length - number * PIECE)
            plain = pa.decompress(self._stored.read(end - start), size, "zstd", asbytes=True)
            self._recent = dict(list(self._recent.items())[-1:]) | {number: plain}
        return self._recent[number]

    def close(self) -> None:
        self._stored.close()
        super().close()
