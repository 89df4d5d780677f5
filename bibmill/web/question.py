"""The words and filters in a page's address."""

from dataclasses import dataclass
from typing import Any, Self

from flask import abort, request, url_for

from bibmill.queries.listing import Searched
from bibmill.queries.reader import Reader
from bibmill.queries.selection import Filters, Selection


@dataclass(frozen=True)
class Question:
    words: str
    filters: dict[str, list[str]]

    @classmethod
    def asked(cls) -> Self:
        given = {name: [*filter(str.strip, request.args.getlist(name))] for name in Filters.__annotations__}
        given["years"] = given["years"][-1:]
        return cls(request.args.get("q", "").strip(), {name: values for name, values in given.items() if values})

    def filtered(self, reader: Reader) -> Selection:
        """The works that meet the filters, whatever the words."""
        filters: Any = {name: values[0] if name == "years" else values for name, values in self.filters.items()}
        return Selection(reader, **filters)

    def selection(self, reader: Reader) -> Selection:
        return Searched(self.filtered(reader), self.words) if self.words else self.filtered(reader)

    def url(self, page: str = "search", **changes: Any) -> str:
        """The address of one of the selection's pages, with some parameters changed. None drops one."""
        return url_for(f"selected.{page}", **{"q": self.words or None, **self.filters, **changes})

    def without(self, page: str, name: str, value: str) -> str:
        return self.url(page, **{name: [other for other in self.filters[name] if other != value]})


def number(name: str, default: int = 1) -> int:
    """A parameter that counts from 1."""
    text = request.values.get(name, str(default))
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text)):
        abort(400, f"The parameter {name} must be a number from 1.")
    return int(text)
