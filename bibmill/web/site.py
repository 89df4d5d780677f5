"""The database that is served, and what the requests share."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from flask import current_app

import loaders
from bibmill.queries.reader import Reader
from bibmill.user_folders import data_folder
from loaders.target import NoDatabase

_LOCK_TIMEOUT = 20  # seconds that a page waits for its turn


class NothingLoaded(Exception):
    """The database does not exist, or has no publications."""


class Occupied(Exception):
    """Another request has the database."""


class Site:
    """One request at a time has the database: a process that closes one handle of a DuckDB file loses its locks on
    all others. Between requests nothing is open, so a load from the command line never waits for the site."""

    def __init__(self, db: str | os.PathLike | None, prefix: str) -> None:
        self.db, self.prefix, self.place = db, prefix, loaders.locate(db)
        self.notices: list[str] = []  # for the next page
        self._turn = threading.RLock()

    @property
    def name(self) -> str:
        return self.place.name if isinstance(self.place, Path) else self.place.database or str(self.place)

    @property
    def folder(self) -> Path:
        """Where dropped files are kept, so that `info` can name them and they can be loaded again."""
        if isinstance(self.place, Path):
            return Path(f"{self.place}.{self.prefix}inputs")
        return data_folder() / hashlib.sha256(f"{self.place} {self.prefix}".encode()).hexdigest()[:8]

    @contextmanager
    def turn(self, timeout: float = _LOCK_TIMEOUT) -> Iterator[None]:
        if not self._turn.acquire(timeout=timeout):
            raise Occupied("A load or a download from this site is still running.")
        try:
            yield
        finally:
            self._turn.release()

    @contextmanager
    def reading(self, publications: bool = True) -> Iterator[Reader]:
        """Raises NothingLoaded if the database has no tables, or lacks the `publications` that are needed."""
        with self.turn(), ExitStack() as stack:
            try:
                reader = Reader(stack.enter_context(loaders.connect(self.db, self.prefix)))
            except NoDatabase as error:
                raise NothingLoaded from error
            tables = reader.database.tables()
            has_any = "publications" in tables and reader.rows("SELECT 1 FROM {publications} LIMIT 1")
            if not (has_any if publications else tables):
                raise NothingLoaded
            yield reader

    def take_notices(self) -> list[str]:
        notices, self.notices = self.notices, []
        return notices


def current() -> Site:
    return current_app.extensions["bibmill"]
