"""A folder or a file, on this machine or on HDFS, so that the job is written once for both."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from mr.inputs.files import filesystem

MANIFEST = "bibmill-job.json"  # in a job's output folder


@dataclass(frozen=True)
class Folder:
    address: str  # an absolute path, or an hdfs:// address

    @staticmethod
    def at(address: str | os.PathLike) -> "Folder":
        address = os.fspath(address)
        return Folder(address.rstrip("/") if "://" in address else str(Path(address).expanduser().absolute()))

    def __truediv__(self, name: str) -> "Folder":
        return Folder(f"{self.address}/{name}")

    def __str__(self) -> str:
        return self.address

    @property
    def _place(self) -> tuple[Any, str]:
        """The HDFS client, or None for this machine, and the path."""
        return filesystem(self.address) if "://" in self.address else (None, self.address)

    def exists(self) -> bool:
        hdfs, path = self._place
        return hdfs.exists(path) if hdfs else Path(path).exists()

    def is_folder(self) -> bool:
        hdfs, path = self._place
        return hdfs.isdir(path) if hdfs else os.path.isdir(path)  # noqa: PTH112, which unlike Path takes any name

    def sizes(self) -> dict[str, int]:
        """What is in the folder, by name. Nothing if it does not exist."""
        hdfs, path = self._place
        with suppress(FileNotFoundError):
            if hdfs:
                return {entry["pathSuffix"]: entry["size"] for entry in hdfs.ls(path, detail=True)}
            return {entry.name: entry.stat().st_size for entry in sorted(Path(path).iterdir())}
        return {}

    def open(self) -> IO[bytes]:
        hdfs, path = self._place
        return hdfs.open(path, "rb") if hdfs else Path(path).open("rb")

    def read(self) -> bytes:
        with self.open() as file:
            return file.read()

    def write(self, content: bytes | Iterable[bytes]) -> None:
        """Write a file, and make the folders above it."""
        hdfs, path = self._place
        chunks = [content] if isinstance(content, bytes) else content
        if hdfs:
            hdfs.pipe_file(path, iter(chunks))
            return
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with Path(path).open("wb") as file:
            file.writelines(chunks)

    def copy(self, local: Path) -> None:
        """Write a file with the bytes of one on this machine."""
        hdfs, path = self._place
        if not hdfs:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
        (hdfs.put_file if hdfs else shutil.copyfile)(str(local), path)

    def move(self, to: "Folder") -> None:
        """Rename to what does not exist yet, in a folder that does."""
        hdfs, path = self._place
        (hdfs.mv if hdfs else shutil.move)(path, to._place[1])

    def remove(self) -> None:
        hdfs, path = self._place
        if hdfs:
            hdfs.rm(path, recursive=True)
        else:
            shutil.rmtree(path, ignore_errors=True)
