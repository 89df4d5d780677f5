"""From a job's output to DuckDB, MySQL or MariaDB: `open_target`, `pending` and `store` to write, `connect` to read."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loaders.address import Address, locate
from loaders.target import Database, Target

if TYPE_CHECKING:
    from loaders.ledger import Mode, pending
    from loaders.loading import Stored, store

__all__ = ["Address", "Database", "Mode", "Stored", "Target", "connect", "locate", "open_target", "pending", "store"]

# Imported when first used, so that a command that only reads starts sooner.
_HOMES = {"Mode": "ledger", "pending": "ledger", "Stored": "loading", "store": "loading"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'loaders' has no attribute '{name}'")
    return getattr(import_module(f"loaders.{_HOMES[name]}"), name)


@contextmanager
def open_target(
    db: str | os.PathLike | None, prefix: str = "", say: Callable[[str], None] = lambda notice: None
) -> Iterator[Target]:
    """A database that can be written, locked against other loads. None is `$BIBMILL_DB`, else `bibmill.duckdb`."""
    from loaders.ledger import Ledger

    place = locate(db)
    target: Target
    if isinstance(place, Path):
        from loaders.duckdb_target import DuckDBTarget

        target = DuckDBTarget(place, prefix, say)
    else:
        from loaders.mysql_target import MySQLTarget

        target = MySQLTarget(place, prefix, say)
    with ExitStack() as cleanup:
        with target.explained():
            target.open(cleanup)
            Ledger(target).check_room()
        yield target


def connect(db: str | os.PathLike | None, prefix: str = "") -> Database:
    """A database to read."""
    place = locate(db)
    database: Database
    if isinstance(place, Path):
        from loaders.duckdb_file import DuckDBDatabase

        database = DuckDBDatabase(place, prefix)
    else:
        from loaders.mysql_server import MySQLDatabase

        database = MySQLDatabase(place, prefix)
    with ExitStack() as on_error:
        on_error.enter_context(database).tables()  # a missing database and a newer format show here, not later
        on_error.pop_all()
    return database
