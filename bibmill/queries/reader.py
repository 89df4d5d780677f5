"""SQL written once for every database, put together from parts without a value ever entering its text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import Formatter
from typing import Any

import pyarrow as pa

from loaders import Database, index
from mr.errors import BibmillError
from mr.model.tuples import rows_of

MOST_KEYS = 100_000  # that fit into one statement to a server


@dataclass(frozen=True)
class Sql:
    """Trusted SQL, with the values of its `?` marks."""

    text: str
    values: tuple[Any, ...] = ()


ALL = Sql("1 = 1")


def joined(operator: str, parts: Iterable[Sql]) -> Sql:
    """Conditions joined by `AND` or `OR`. All of no conditions hold, and none of them does."""
    parts = list(parts) or [ALL if operator == "AND" else Sql("1 = 0")]
    text = f" {operator} ".join(f"({part.text})" for part in parts)
    return Sql(f"({text})", tuple(value for part in parts for value in part.values))


class Reader:
    """Runs templates. `{name}` is the argument of that name: SQL, a list for `IN`, or a value. Failing that it is
    the table of that name."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.dialect = database.dialect

    @cached_property
    def tables(self) -> list[str]:
        tables = self.database.tables()
        if not tables:
            prefix = f" with the prefix {self.database.prefix}" if self.database.prefix else ""
            raise BibmillError(
                f"{self.database} has no tables of bibmill's{prefix}. Fill it with `bibmill load`, "
                "or check --db and --prefix."
            )
        return tables

    @cached_property
    def _has_publications(self) -> bool:
        return "publications" in self.tables and bool(self.rows("SELECT 1 FROM {publications} LIMIT 1"))

    @cached_property
    def has_index(self) -> bool:
        return index.exists(self.database)

    @cached_property
    def has_duplicates(self) -> bool:
        return bool(self.rows("SELECT 1 FROM {bibmill_duplicates} LIMIT 1"))

    def require_publications(self) -> None:
        if not self._has_publications:
            raise BibmillError(
                f"{self.database} has no publications. Load some with `bibmill load`; "
                "`bibmill sql` and `bibmill export --format parquet` read any other tables."
            )

    def sql(self, template: str, /, **arguments: Any) -> Sql:
        text = ""
        values: list[Any] = []
        for literal, name, _, _ in Formatter().parse(template):
            text += literal
            if name:
                part = self._part(arguments[name]) if name in arguments else Sql(self.database.name(name))
                text += part.text
                values += part.values
        return Sql(text, tuple(values))

    def _part(self, value: Any) -> Sql:
        if isinstance(value, Sql):
            return value
        if not isinstance(value, list):
            return Sql("?", (value,))
        return Sql(*self.dialect.listed(value))

    def among(self, column: str, template: str, /, **arguments: Any) -> Sql:
        """Whether a column's text is one that a query gives. MySQL cannot hash long text, and would run the query
        again for each row, so it gets a list."""
        if self.dialect.plans.hashes_text:
            return self.sql(f"{column} IN ({template})", **arguments)
        texts = list(dict.fromkeys(self.column(template, **arguments)))
        return self.sql(f"{column} IN {{texts}}", texts=texts) if texts else Sql("1 = 0")

    def matches(self, column: str, pattern: str) -> Sql:
        """Whether a regular expression is found in a column."""
        return Sql(self.dialect.matches(column), (pattern,))

    def stream(self, template: str, /, **arguments: Any) -> pa.RecordBatchReader:
        query = self.sql(template, **arguments)
        return self.database.query(query.text, query.values)

    def table(self, template: str, /, **arguments: Any) -> pa.Table:
        return self.stream(template, **arguments).read_all()

    def look_up(self, template: str, keys: list, /, **arguments: Any) -> pa.Table:
        """The rows of a query with `IN {keys}`, for any number of keys."""
        starts = range(0, len(keys) or 1, MOST_KEYS)
        return pa.concat_tables(self.table(template, keys=keys[at : at + MOST_KEYS], **arguments) for at in starts)

    def rows(self, template: str, /, **arguments: Any) -> list[tuple]:
        return rows_of(self.table(template, **arguments))

    def column(self, template: str, /, **arguments: Any) -> list:
        return self.table(template, **arguments)[0].to_pylist()


def columns_of(rows: Sequence[Sequence[Any]], width: int) -> list[list]:
    """Unlike `zip`, it gives the columns of no rows too."""
    return [[row[place] for row in rows] for place in range(width)]


def limited(limit: int | None) -> Sql:
    return Sql(f"LIMIT {int(limit)}" if limit else "")
