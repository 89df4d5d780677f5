"""A harvest's file: where it stands, and the records that are not in the database yet.

Both change in one SQLite transaction, so a harvest that is killed loses nothing and doubles nothing.
"""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from filelock import FileLock, Timeout

from bibmill.user_folders import state_folder
from loaders import locate
from mr.errors import BibmillError

Db: TypeAlias = str | os.PathLike[str] | None

FORMAT = 2  # SQLite's `user_version`; see journal_migration.py
_SCHEMA = f"""
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT);  -- the values are JSON
CREATE TABLE IF NOT EXISTS records (
    id TEXT PRIMARY KEY,
    publication TEXT  -- a crawl's: the paper as JSON, until it is stored
);
CREATE TABLE IF NOT EXISTS batches (number INTEGER, name TEXT, rows BLOB);  -- a service's, as Arrow streams
CREATE TABLE IF NOT EXISTS pages (
    id INTEGER PRIMARY KEY,
    key TEXT UNIQUE,
    url TEXT,
    host TEXT,
    via TEXT,  -- the host that led here; NULL for a start page
    depth INTEGER,
    without_links INTEGER,  -- how many pages of pagination in a row before this one had no new link
    postponed INTEGER DEFAULT 0,  -- how often its host stopped the crawl at it
    state TEXT DEFAULT 'waiting',  -- then taken, then done, failed or skipped
    reason TEXT  -- when done: what kind of page it is
);
CREATE INDEX IF NOT EXISTS queue ON pages (host, postponed) WHERE state = 'waiting';
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Journal:
    """`with journal.db:` is a transaction."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.db = sqlite3.connect(path, check_same_thread=False, timeout=30)  # the threads take turns
        self.db.execute("PRAGMA synchronous = NORMAL")  # a power cut can undo the last commits, but only whole ones

    def close(self) -> None:
        self.db.close()

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.db.execute(sql, parameters).fetchone()
        return row and row[0]

    def format(self) -> int | None:
        """None if the file is new."""
        return (self.value("PRAGMA user_version") or 1) if self.value("SELECT 1 FROM sqlite_master") else None

    def get(self, name: str, default: Any = None) -> Any:
        value = self.value("SELECT value FROM notes WHERE name = ?", name)
        return default if value is None else json.loads(value)

    def set(self, **values: object) -> None:
        self.db.executemany("REPLACE INTO notes VALUES (?, ?)", [(k, json.dumps(v)) for k, v in values.items()])

    def has_unstored(self) -> bool:
        return bool(self.value("SELECT 1 FROM batches UNION ALL SELECT 1 FROM records WHERE publication NOTNULL"))

    def forget_unstored(self) -> None:
        self.db.execute("DELETE FROM batches")
        self.db.execute("UPDATE records SET publication = NULL WHERE publication IS NOT NULL")

    def shrink(self) -> None:
        self.db.executescript("PRAGMA incremental_vacuum")

    def clear(self) -> None:
        for table in ("notes", "records", "batches", "pages"):
            self.db.execute(f"DELETE FROM {table}")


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
            from bibmill.harvest.journal_migration import upgrade

            upgrade(journal)
        journal.db.executescript(_SCHEMA)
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
