"""Questions to a database: `connect` gives the object that answers them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import pyarrow as pa

import loaders
from bibmill.duplicates import lists
from bibmill.queries import authors, papers, ranking, search
from bibmill.queries.reader import Reader
from bibmill.queries.selection import Filters, Selection

if TYPE_CHECKING:
    from bibmill.contents import Info
    from bibmill.export import Exported, Format

__all__ = ["Connection", "Filters", "connect"]


class Connection:
    """A database, read-only. Answers are Arrow tables; a `limit` of None or 0 gives all rows."""

    def __init__(self, database: loaders.Database) -> None:
        self.database = database

    def sql(self, query: str, parameters: Sequence[Any] = ()) -> pa.Table:
        """The rows of a query, in which each `?` stands for one of the parameters."""
        return self.stream(query, parameters).read_all()

    def stream(self, query: str, parameters: Sequence[Any] = ()) -> pa.RecordBatchReader:
        """Like `sql`, a batch at a time."""
        return self.database.query(query, parameters)

    def info(self) -> "Info":
        """What the database holds, and each input's counts for a PRISMA flow diagram."""
        from bibmill.contents import info

        return info(Reader(self.database))

    def search(self, words: str, *, limit: int | None = 20, **filters: Unpack[Filters]) -> pa.Table:
        """The publications with all the words in their title, abstract or keywords. Double quotes make a phrase."""
        return search.search(self._select(filters), words, limit)

    def author(self, name: str) -> pa.Table:
        """The papers of everyone who has a name. The column `author` tells namesakes apart."""
        reader = Reader(self.database)
        return papers.table(reader, authors.find(reader, name).namesakes)

    def top(self, *, by: ranking.Counting = "whole", limit: int | None = 20, **filters: Unpack[Filters]) -> pa.Table:
        """The authors with the most papers. A name that covers many people is left out."""
        return ranking.top(self._select(filters), by, limit)

    def report(self, out: str | os.PathLike = "report.html", **filters: Unpack[Filters]) -> Path:
        """Write the report, one HTML file that works offline."""
        from bibmill.report import write

        return write(self._select(filters), Path(out).expanduser())

    def export(
        self, out: str | os.PathLike | None = None, format: "Format | None" = None, **filters: Unpack[Filters]
    ) -> "Exported":
        """Write the papers, the co-author graph or the tables. The format follows the name's ending unless given."""
        from bibmill.export import export

        return export(self._select(filters), out, format)

    def duplicates(self) -> pa.Table:
        """The records of each work that has several, the one that counts first, with the reason for the others."""
        return lists.duplicates(Reader(self.database))

    def doubtful(self) -> pa.Table:
        """The pairs of works that may be one, the likeliest first."""
        return lists.doubtful(Reader(self.database))

    def doubtful_persons(self) -> pa.Table:
        """The pairs of persons who may be one, the likeliest first."""
        return lists.doubtful_persons(Reader(self.database))

    def decisions(self) -> pa.Table:
        """What `bibmill.join` and `bibmill.split` have stored, the earliest first."""
        return lists.decisions(Reader(self.database))

    def save_decisions(self, out: str | os.PathLike) -> int:
        """Write the decisions as CSV for `bibmill.read_decisions`, and count them."""
        return lists.save_decisions(self._select({}), Path(out).expanduser())

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _select(self, filters: Filters) -> Selection:
        return Selection(Reader(self.database), **filters)


def connect(db: str | os.PathLike | None = None, prefix: str = "") -> Connection:
    """Open a DuckDB file or `mysql://user@host:port/name`. None is `$BIBMILL_DB`, else `bibmill.duckdb`."""
    return Connection(loaders.connect(db, prefix))
