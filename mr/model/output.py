"""What the reducers hand to a loader, whichever runner ran them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

import pyarrow as pa

from mr.model.tables import Table

SourceKind: TypeAlias = Literal["catalogue", "export", "flattened", "mapped"]


@dataclass(frozen=True)
class Origin:
    """One input of a load, as far as it is known before parsing."""

    name: str  # a path or address, free of passwords
    source: str
    additive: bool  # it merges unasked, unlike a dump, which may be a new release
    digest: str | None = None  # of its bytes; None if it must never count as loaded, as for a harvest
    partial: bool = False  # it is read with `--limit`
    kind: SourceKind = "catalogue"


class Output(Protocol):
    """Reduced rows: of each id only the winning record's."""

    @property
    def tables(self) -> Sequence[Table]:
        """The tables to store."""

    def rows(self, table: Table) -> pa.RecordBatchReader:
        """A fresh stream of the rows of one of `tables`, or of RECORDS or ALIASES, with the table's columns.

        Text columns may be dictionary-encoded. Several streams can be read at once, from several threads.
        RECORDS has for each id its winner, if there is one, and its deletions, which all came before the winner.
        """
