"""A harvest's file: its position, and the records that are not in the database yet.

Both change in one SQLite transaction, so a harvest that is killed loses nothing and doubles nothing.
"""

import json
import sqlite3
from pathlib import Path
from typing import Any

FORMAT = 2  # SQLite's `user_version`; see journal_migration.py
SCHEMA = f"""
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
