"""Where an export or a report goes. A file takes its name only when it is whole."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from bibmill.queries import formats
from bibmill.queries.selection import Selection
from mr.errors import BibmillError

STDOUT = Path("-")
SQLITE_MARK = b"bibm"  # the application id in the header of an export, which the next export may replace


class Text(Protocol):
    def write(self, text: str, /) -> int: ...


class _Stdout(io.TextIOBase):
    def write(self, text: str) -> int:
        formats.write([text])
        return len(text)


@contextmanager
def text_file(path: Path, selection: Selection) -> Iterator[Text]:
    if path == STDOUT:
        yield _Stdout()
        return
    with atomic_path(path, selection) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file


@contextmanager
def atomic_path(path: Path, selection: Selection, folder: bool = False) -> Iterator[Path]:
    """A path to write to, in place of the real one. The files of a folder join those that are there."""
    try:
        _check(path, selection, folder)
        if not folder and path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            yield path
            return
        real = path.resolve()
        with TemporaryDirectory(prefix=".bibmill-", dir=real if real.is_dir() else real.parent) as scratch:
            draft = Path(scratch, "draft")
            if folder:
                draft.mkdir()
            yield draft
            if real.is_dir():
                for file in list(draft.iterdir()):
                    file.replace(real / file.name)
            else:
                if real.exists():
                    draft.chmod(real.stat().st_mode)
                draft.replace(real)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BibmillError(f"Cannot write {path}: {error.strerror or error}. Give --out another place.") from error


def _check(path: Path, selection: Selection, folder: bool) -> None:
    if not path.exists():
        return
    if path.is_dir() != folder:
        raise BibmillError(
            f"{path} is {'not ' * folder}a folder. Give --out the name of a {'folder' if folder else 'file'}."
        )
    if not path.is_file():
        return
    reader = selection.reader
    if reader.database.file and path.samefile(reader.database.file):
        raise BibmillError(f"{path} is the database itself. Give --out another name.")
    with path.open("rb") as file:
        head = file.read(72)
    if head[8:12] == b"DUCK" or (head.startswith(b"SQLite format 3\0") and head[68:] != SQLITE_MARK):
        raise BibmillError(f"{path} is another database. Give --out another name, or delete that file.")
    for loaded in reader.column("SELECT DISTINCT path FROM {loads} WHERE path IS NOT NULL"):
        with suppress(OSError):  # it is gone, or it is an address
            if path.samefile(loaded):
                raise BibmillError(f"{path} is an input that the database was loaded from. Give --out another name.")
