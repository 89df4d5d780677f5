"""From rows to a database: `open_target`, `pending` and `store` to write, `connect` to read."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

from loaders.address import Address, locate
from loaders.metadata import FORMAT
from loaders.opening import database_at, locked_target
from loaders.target import Database, NotWritable, Target
from mr.errors import printable

if TYPE_CHECKING:
    from loaders.catalog.pending import Mode, pending
    from loaders.storing import Stored, decide, remove, store

__all__ = [
    "Address",
    "Database",
    "Mode",
    "Stored",
    "Target",
    "connect",
    "decide",
    "locate",
    "open_target",
    "pending",
    "remove",
    "store",
]

# Imported when first used, so that a command that only reads starts sooner.
_MODULES = dict.fromkeys(("Mode", "pending"), "catalog.pending") | dict.fromkeys(
    ("Stored", "decide", "remove", "store"), "storing"
)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'loaders' has no attribute '{name}'")
    return getattr(import_module(f"loaders.{_MODULES[name]}"), name)


@contextmanager
def open_target(
    db: str | os.PathLike | None, prefix: str = "", say: Callable[[str], None] = lambda notice: None
) -> Iterator[Target]:
    """A database that can be written, locked against other loads. None is `$BIBMILL_DB`, else `bibmill.duckdb`."""
    from loaders.migrations import upgrade

    with locked_target(db, prefix, say) as target:
        with target.explained():
            upgrade(target)
        yield target


def connect(db: str | os.PathLike | None, prefix: str = "") -> Database:
    """A database to read. One of an older format is upgraded first, which is said on stderr."""
    with ExitStack() as on_error:
        database = on_error.enter_context(database_at(db, prefix))
        if (version := database.format()) < FORMAT:  # a missing database and a newer format show here, not later
            database.close()
            try:
                with open_target(db, prefix, lambda notice: print(printable(notice), file=sys.stderr)):
                    pass
            except NotWritable as error:
                raise NotWritable(
                    f"{database} has format {version}, and must be upgraded to {FORMAT} before it can be read. "
                    f"Whoever may write to it can do that with `bibmill info`. {error}"
                ) from error
        on_error.pop_all()
    return database
