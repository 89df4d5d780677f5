"""The reducers' output as a loader reads it, whichever runner ran them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, Protocol, TypeAlias

import pyarrow as pa

from mr.model.tables import Table

SourceKind: TypeAlias = Literal["catalogue", "export", "flattened", "mapped"]
BIBLIOGRAPHIC_KINDS = ("catalogue", "export")


@dataclass(slots=True, unsafe_hash=True)  # it is never changed, but a frozen one takes five times as long to make
class Origin:
    """One input of a load, as far as it is known before parsing."""

    name: str  # a path or address, free of passwords
    source: str
    additive: bool  # it merges unasked, unlike a dump, which may be a new release
    digest: str | None = None  # of its bytes; None if it must never count as loaded, as for a harvest
    partial: bool = False  # it is read with `--limit`
    kind: SourceKind = "catalogue"
    number: int = 0  # of the input in its load, as in RECORDS; an input has an origin for each of its sources
    path: str = ""  # see `location`
    outdated: bool = False  # an older release read it
    kept: str | None = None  # the condition of `--years` and `--keep`
    # Of flattened or mapped XML:
    root: str = ""  # its root element
    key: tuple[str, ...] = ()  # the paths of --key
    new_key: bool = False  # the database has another key or none, so it is read even if it was loaded before

    def __post_init__(self) -> None:
        self.key = tuple(self.key)  # a manifest has a list
        self.path = self.path or (location(self.name) if self.digest else storable(self.name))
        self.name = storable(self.name)

    @property
    def is_bibliographic(self) -> bool:
        return self.kind in BIBLIOGRAPHIC_KINDS


def location(name: str) -> str:
    """The same text for a file from whichever folder it is named."""
    if "://" in name:
        return name
    folder, slash, file = name.replace(os.sep, "/").rpartition("/")
    if file in ("", ".", "..") or ":" in file:
        folder, file = os.path.split(os.path.abspath(name))  # noqa: PTH100
    return storable(_resolved("" if name[:1] == "/" else os.getcwd(), folder + slash) + file)  # noqa: PTH109


def storable(name: str) -> str:
    r"""A file's name with `\xe9` for each byte that is not UTF-8."""
    return name if name.isascii() else name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


@lru_cache(maxsize=1000)
def _resolved(_current: str, folder: str) -> str:
    return os.path.realpath(os.path.abspath(folder)).rstrip(os.sep) + os.sep  # noqa: PTH100


class Output(Protocol):
    """Reduced rows: of each id only the winning record's."""

    @property
    def tables(self) -> Sequence[Table]:
        """The tables to store."""

    def rows(self, table: Table) -> pa.RecordBatchReader:
        """A fresh stream of the rows of one of `tables`, or of RECORDS or ALIASES, with the table's columns.

        Text columns may be dictionary-encoded. Several streams can be read at once, from several threads.
        RECORDS has the deletions, and each record that no deletion follows. `duplicate_of` is filled, and `author_year`
        is by person, only if `tables` has the derived ones.
        """
