"""Opening a database by its address, to read or to write."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from pkgutil import resolve_name

from loaders.address import Address, locate
from loaders.registry import BY_SCHEME, FILE, Backend
from loaders.target import Database, Target


def _backend(place: Path | Address) -> Backend:
    return FILE if isinstance(place, Path) else BY_SCHEME[place.scheme]


def database_at(db: str | os.PathLike | None, prefix: str = "") -> Database:
    """A database to read, not yet connected. None is `$BIBMILL_DB`, else `bibmill.duckdb`."""
    place = locate(db)
    return resolve_name(_backend(place).database)(place, prefix)


@contextmanager
def locked_target(db: str | os.PathLike | None, prefix: str, say: Callable[[str], None]) -> Iterator[Target]:
    """A database that can be written, locked against other loads, whatever it holds."""
    place = locate(db)
    target: Target = resolve_name(_backend(place).target)(place, prefix, say)
    with ExitStack() as cleanup:
        with target.explained():
            target.open(cleanup)
        yield target
