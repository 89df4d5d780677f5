"""The filters that `search`, `top`, `report` and `export` share, as SQL."""

import difflib
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TypeAlias, TypedDict, Unpack

from bibmill.queries import authors, lookup, spelling
from bibmill.queries.credits import author_year, credits, written_by
from bibmill.queries.papers import papers
from bibmill.queries.reader import Reader, Sql, joined
from mr.clean.years import Years, year_range
from mr.errors import BibmillError, UsageError

Values: TypeAlias = str | Sequence[str]


class Filters(TypedDict, total=False):
    """A publication must meet every filter, and any one of a filter's values. Case and accents do not count."""

    years: Years | None  # 2020, "2010-2019", "2010-", "-1999" or (2010, 2019), both ends included
    venue: Values | None  # a name or a key
    author: Values | None
    type: Values | None
    subtype: Values | None
    source: Values | None


_COLUMNS = {"venue": ("venue", "venue_key"), "type": ("type",), "subtype": ("subtype",), "source": ("source",)}
_NAMED = "{where} AND a.name IN {names}"
MANY = 300_000  # publications, from which on other ways to an answer are quicker


class Selection:
    """The publications that meet some filters, each work once."""

    def __init__(self, reader: Reader, **filters: Unpack[Filters]) -> None:
        if unknown := filters.keys() - Filters.__annotations__.keys():
            raise UsageError(f"There is no filter {unknown.pop()}. Use {', '.join(Filters.__annotations__)}.")
        self.reader = reader
        self.labels: dict[str, list[str]] = {}  # what each filter came to mean
        self._years = joined("AND", self._year_conditions(filters.get("years")))
        others = {name: values for name, given in filters.items() if name != "years" and (values := _listed(given))}
        if others:
            reader.require_publications()
        self._conditions = [
            self._by_authors(values) if name == "author" else self._by_values(name, values)
            for name, values in others.items()
        ]
        # The condition on a row `p` of `works`.
        self.where = joined("AND", [self._years, *self._conditions])

    @property
    def by_years_alone(self) -> bool:
        """Whether the stored `author_year` has the answer."""
        return not self._conditions

    @property
    def stored_years(self) -> Sql:
        """The stored `author_year`, with no filter but the years."""
        return self.reader.sql("(SELECT * FROM {author_year} p WHERE {years})", years=self._years)

    @property
    def author_year(self) -> Sql:
        return self.stored_years if self.by_years_alone else author_year(self.reader, self.credits("year"))

    def credits(self, *columns: str) -> Sql:
        return credits(self.reader, self.where, columns)

    def credits_of(self, authors: list[str], *columns: str) -> Sql:
        """Some authors' credits, and perhaps a few of others who write their name alike."""
        return credits(self.reader, self.reader.sql(_NAMED, where=self.where, names=self._names(authors)), columns)

    def teams_of(self, authors: list[str], *columns: str) -> Sql:
        """The same with their co-authors' credits."""
        theirs = written_by(self.reader, self._names(authors))
        return credits(self.reader, joined("AND", [self.where, theirs]), columns)

    def _names(self, chosen: list[str]) -> list[str]:
        return [name for author, aliases in authors.aliases(self.reader, chosen).items() for name in (author, *aliases)]

    @cached_property
    def count(self) -> int:
        return self._count(self.where)

    @property
    def is_wide(self) -> bool:
        return "author" not in self.labels and self.count >= MANY

    @property
    def share(self) -> float:
        """Of the publications of its years."""
        return self.count / self._count(self._years)

    def _count(self, where: Sql) -> int:
        return self.reader.column("SELECT COUNT(*) FROM {works} p WHERE {where}", where=where)[0]

    def require_some(self) -> None:
        self.reader.require_publications()
        if not self.reader.rows("SELECT 1 FROM {works} p WHERE {where} LIMIT 1", where=self.where):
            meant = "; ".join(f"{name} {', '.join(values)}" for name, values in self.labels.items())
            raise BibmillError(f"No publication meets the filters ({meant}). Widen or drop one of them.")

    @cached_property
    def sources(self) -> list[str]:
        """Of the whole database."""
        return self.reader.column("SELECT source FROM {bibmill_tables} WHERE name = 'publications'")

    @cached_property
    def has_duplicates(self) -> bool:
        marked = "SELECT 1 FROM {publications} WHERE duplicate_of IS NOT NULL LIMIT 1"
        return len(self.sources) > 1 and bool(self.reader.rows(marked))

    def any_source(self, condition: Sql) -> Sql:
        """A work meets a condition if its row from any source does: only PubMed's may say that it is retracted."""
        if not self.has_duplicates:
            return condition
        others = "p.id IN (SELECT p.duplicate_of FROM {publications} p WHERE p.duplicate_of IS NOT NULL AND ({it}))"
        return joined("OR", [condition, self.reader.sql(others, it=condition)])

    def _year_conditions(self, years: Years | None) -> Iterator[Sql]:
        if years is None:
            return
        first, last = year_range(years)
        self.labels["years"] = [str(first) if first == last else f"{first or ''}–{last or ''}"]
        if first is not None:
            yield Sql("p.year >= ?", (first,))
        if last is not None:
            yield Sql("p.year <= ?", (last,))

    def _by_authors(self, names: list[str]) -> Sql:
        found = [authors.one(self.reader, name) for name in names]
        self.labels["author"] = [author.name for author in found]
        return self.reader.sql("p.id IN {ids}", ids=[paper.id for paper in papers(self.reader, found)])

    def _by_values(self, name: str, values: list[str]) -> Sql:
        conditions, meant = [], []
        for value in values:
            stored = {column: lookup.values(self.reader, column, value) for column in _COLUMNS[name]}
            if not any(stored.values()):  # a slip, which must not go unseen among several values
                known = [text for column in stored for text in lookup.values(self.reader, column)]
                raise BibmillError(f"No publication has the {name} {value!r}. {_advice(name, value, known)}")
            for column, texts in stored.items():
                conditions += [Sql(f"p.{column} = ?", (text,)) for text in texts]
                meant += texts
        self.labels[name] = list(dict.fromkeys(meant))
        condition = joined("OR", conditions)
        return condition if name == "type" else self.any_source(condition)


def _listed(given: object) -> list[str]:
    return [given] if isinstance(given, str) else list(given) if isinstance(given, Sequence) else []


def _advice(name: str, value: str, known: list[str]) -> str:
    near = sorted(filter(re.compile(spelling.containing(value)).search, known), key=len)
    near = known if len(known) <= 12 else near[:5] or difflib.get_close_matches(value, known, 5)
    return f"Try {', '.join(map(repr, near))}." if near else f"Check it, or drop --{name}."
