"""What differs between databases for those who write queries: the syntax, and the plans that are quick."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar


@dataclass(frozen=True)
class Plans:
    """How a database finds rows. It decides which of two equivalent queries is quicker, never which is valid."""

    hashes_text: bool  # it joins, groups and tells apart text of any length in memory


class Dialect(ABC):
    """A database's syntax. The defaults are standard SQL. Arguments are trusted SQL, and `?` stands for a parameter."""

    name: ClassVar[str]
    plans: ClassVar[Plans]

    def stored_name(self, name: str) -> str:
        """What the database calls a column that is declared under some name. `quote` gives this."""
        return name

    def quote(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    @abstractmethod
    def matches(self, text: str) -> str:
        """A condition: the regular expression `?` is found in the text."""

    def listed(self, values: list[Any]) -> tuple[str, tuple[Any, ...]]:
        """What follows `IN` for some values, or for none, and its parameters."""
        return f"({', '.join('?' * len(values)) or 'NULL'})", tuple(values)

    def joined(self, text: str, order: str, separator: str = "|") -> str:
        """An aggregate: the texts in an order, with a separator that has no quote or backslash."""
        return f"string_agg({text}, '{separator}' ORDER BY {order})"
