"""DuckDB's syntax and plans."""

from typing import Any

from loaders.dialect import Dialect, Plans


class DuckDBDialect(Dialect):
    name = "duckdb"
    plans = Plans(hashes_text=True)

    def matches(self, text: str) -> str:
        return f"regexp_matches({text}, ?)"

    def listed(self, values: list[Any]) -> tuple[str, tuple[Any, ...]]:
        """As a join it takes a third of the time of a list of constants."""
        return ("(SELECT unnest(?))", (values,)) if values else ("(SELECT NULL)", ())


DIALECT = DuckDBDialect()
