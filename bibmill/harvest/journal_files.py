"""Where the journals of harvests are kept, and opening one under its lock."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeAlias

from filelock import FileLock, Timeout

from bibmill.harvest.journal import FORMAT, SCHEMA, Journal
from bibmill.user_folders import state_folder
from loaders import locate
from mr.errors import BibmillError

Db: TypeAlias = str | os.PathLike[str] | None


def journal_folder(db: Db, prefix: str) -> Path:
    """Where the journals of a database's tables are: beside its file, or for a server in the user's state folder."""
    place, chosen = locate(db), os.environ.get("BIBMILL_HARVESTS")
    if isinstance(place, Path):
        place = place.resolve()
        if not chosen:
            return place.with_name(f"{place.name}.harvests") / (_digest(prefix) if prefix else "")
    return Path(chosen or state_folder() / "harvests").expanduser() / _digest(f"{place} {prefix}")


def journal_path(db: Db, prefix: str, command: str) -> Path:
    return journal_folder(db, prefix) / f"{_digest(command)}.sqlite"


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """A journal, made if it is missing, that no other process has open for harvesting."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = _lock(path).acquire(timeout=1)  # `status` holds it for an instant
    except Timeout:
        raise BibmillError("this harvest is running already; see `bibmill harvest status`") from None
    except OSError as error:
        raise BibmillError(f"cannot write to {path.parent}: {error.strerror}; set BIBMILL_HARVESTS") from None
    with lock, explained(path), closing(Journal(path)) as journal:
        if journal.format() not in (None, FORMAT):
            from bibmill.harvest.journal_migration import upgrade  # slow to import

            upgrade(journal)
        journal.db.executescript(SCHEMA)
        yield journal


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns a full disk or a damaged journal into a message."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise BibmillError(f"{path} is damaged; delete it to start that harvest afresh") from None
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            raise BibmillError(f"cannot write {path}: {error}; once that is fixed the same command resumes") from None
        raise


def is_running(path: Path) -> bool:
    try:
        with _lock(path).acquire(timeout=0):
            return False
    except Timeout:
        return True


def _lock(path: Path) -> FileLock:
    return FileLock(path.with_suffix(".lock"))
