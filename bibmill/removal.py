"""`bibmill.remove`: undoing loads."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch

import loaders
from bibmill.loading.options import Address
from bibmill.progress import Progress
from loaders.catalog.history import Load, LoadHistory
from loaders.catalog.pending import described
from mr.errors import BibmillError, UsageError
from mr.model.output import location


@dataclass(frozen=True)
class Removal:
    """What a removal did."""

    database: str  # without a password
    loads: list[int]  # their numbers
    inputs: str  # in words
    deleted: int  # records that no other input has
    orphaned: int  # records that another input has too, and that keep the state that a removed one gave them
    deletions: int  # ids that the removed inputs ordered to be deleted, which stay deleted
    duplicates: int  # this and the next are the database's, afterwards
    doubtful: int


def remove(
    inputs: Address | Iterable[Address] = (),
    db: Address | None = None,
    *,
    load: int | Iterable[int] = (),
    source: str | Iterable[str] = (),
    prefix: str = "",
    progress: Progress | None = None,
) -> Removal:
    """Undo the loads of some inputs, those with some numbers, or those of some sources, all or nothing.

    An input is a file, a folder or a glob, which need not exist any more, or a name as `info` shows it.
    """
    names = [os.fspath(name) for name in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    numbers, sources = (
        [load] if isinstance(load, int) else list(load),
        [source] if isinstance(source, str) else [*source],
    )
    if not (names or numbers or sources):
        raise UsageError("Name an input, or give --load or --source. `bibmill info` lists them.")
    loaders.connect(db, prefix).close()  # a mistyped --db must not make a database
    with loaders.open_target(db, prefix, (Progress() if progress is None else progress).say) as target:
        loads = LoadHistory.of(target).loads
        chosen = {f"of {name}": _of_input(loads, name) for name in names}
        chosen |= {f"with the number {n}": [load for load in loads if load.number == n] for n in numbers}
        chosen |= {f"of the source {s}": [load for load in loads if load.source == s] for s in sources}
        if missing := next((what for what, found in chosen.items() if not found), None):
            raise BibmillError(f"{target} has no load {missing}, so nothing was removed. `bibmill info` lists them.")
        going = sorted({load for found in chosen.values() for load in found})
        stored = loaders.remove(target, going)
    counts = (
        stored.deleted,
        stored.orphaned,
        sum(load.deletions for load in going),
        stored.duplicates,
        stored.doubtful,
    )
    return Removal(str(target), [load.number for load in going], described(going), *counts)


def _of_input(loads: Sequence[Load], name: str) -> list[Load]:
    """By its place, and failing that by the name that it was loaded under."""
    path = os.path.expanduser(name)  # noqa: PTH111, since Path would change an address
    place, folder = location(path), (name.rstrip("/") if "://" in name else os.path.realpath(path)) + "/"
    found = [load for load in loads if load.location == place or load.location.replace(os.sep, "/").startswith(folder)]
    name = "standard input" if name == "-" else name
    return found or [load for load in loads if load.input == name] or [x for x in loads if fnmatch(x.location, place)]
