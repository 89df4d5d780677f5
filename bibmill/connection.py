"""`bibmill.connect`: the object that answers questions to a database, and writes its reports and exports."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import pyarrow as pa

import loaders
from bibmill.duplicates import lists
from bibmill.queries import authors, papers
from bibmill.queries.citations import Citations
from bibmill.queries.network_options import Kind, NetworkFilters, split_options
from bibmill.queries.reader import Reader
from bibmill.queries.selection import Filters, Selection
from bibmill.queries.top import Measure, Subject, rank

if TYPE_CHECKING:
    from bibmill.contents import Info
    from bibmill.export import Exported, Format
    from bibmill.networks import Network


class Connection:
    """A database, read-only. Answers are Arrow tables; a `limit` of None or 0 gives all rows."""

    def __init__(self, database: loaders.Database) -> None:
        self.database = database

    def sql(self, query: str, parameters: Sequence[Any] = (), **tables: Any) -> pa.Table:
        """The rows of a query, in which each `?` stands for one of the parameters. On DuckDB it may also read
        DataFrames and Arrow tables, by the names that they have here: `db.sql("FROM mine", mine=frame)`."""
        return self.stream(query, parameters, **tables).read_all()

    def stream(self, query: str, parameters: Sequence[Any] = (), **tables: Any) -> pa.RecordBatchReader:
        """Like `sql`, a batch at a time."""
        return self.database.query(query, parameters, tables)

    def info(self) -> "Info":
        """What the database holds, and each input's counts for a PRISMA flow diagram."""
        from bibmill.contents import info

        return info(Reader(self.database))

    def search(self, words: str, *, limit: int | None = 20, page: int = 1, **filters: Unpack[Filters]) -> pa.Table:
        """The works with the words in their title, abstract or keywords, the most relevant first. It takes OR, NOT,
        brackets and phrases in double quotes. `int(table.schema.metadata[b"hits"])` counts the hits of all pages."""
        from bibmill.queries.search import search  # which needs NumPy

        return search(self._select(filters), words, limit, page)

    def author(self, name: str) -> pa.Table:
        """The papers of everyone who has a name, `person_id` or ORCID. The column `author` tells namesakes apart."""
        reader = Reader(self.database)
        return papers.table(reader, [author.name for author in authors.find(reader, name).namesakes])

    def top(
        self,
        *,
        of: Subject = "authors",
        by: Measure | None = None,
        citations: Citations | None = None,
        limit: int | None = 20,
        **filters: Unpack[Filters],
    ) -> pa.Table:
        """The authors, venues and so on with the most papers or citations, or the most cited papers. `citations` are
        those that the `source` counted, if it did, or the `local` ones among the stored works."""
        return rank(self._select(filters), of, by, citations, limit)

    def report(self, out: str | os.PathLike = "report.html", **filters: Unpack[Filters]) -> Path:
        """Write the report, one HTML file that works offline."""
        from bibmill.report import write

        return write(self._select(filters), Path(out).expanduser())

    def export(
        self,
        out: str | os.PathLike | None = None,
        format: "Format | None" = None,
        *,
        network: Kind | None = None,
        **options: Unpack[NetworkFilters],
    ) -> "Exported":
        """Write the works, a network or the tables. The format follows the name's ending unless given."""
        from bibmill.export import export

        bounds, filters = split_options(options)
        return export(self._select(filters), out, format, network, bounds)

    def network(self, kind: Kind = "coauthors", **options: Unpack[NetworkFilters]) -> "Network":
        """A weighted network of the selected works, as a table of nodes and a table of links."""
        from bibmill.networks import build

        bounds, filters = split_options(options)
        return build(self._select(filters), kind, bounds)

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
    """Open a DuckDB file, or a `mysql://` or `postgresql://` address. None is `$BIBMILL_DB`, else `bibmill.duckdb`."""
    return Connection(loaders.connect(db, prefix))
