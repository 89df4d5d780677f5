"""The filters that `search`, `top`, `report` and `export` share, as SQL."""

import difflib
from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias, TypedDict, Unpack

import numpy as np
import pyarrow as pa

from bibmill.queries import authors, lookup
from bibmill.queries.credits import author_year, credits, teams, works_of
from bibmill.queries.indexed_works import IndexedWorks
from bibmill.queries.reader import ALL, MOST_KEYS, Reader, Sql, joined
from loaders.index.folding import fold, folded
from loaders.index.tables import EVERYTHING, FILTERS, key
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


_INDEXED_VALUES = "SELECT field, value FROM {bibmill_index_facets} WHERE {where}"
_INDEXED_YEARS = """
SELECT year FROM (SELECT facet AS year FROM {bibmill_index_facets} WHERE field = 'year') p WHERE {years}
"""


class Selection:
    """The works that meet some filters."""

    def __init__(self, reader: Reader, **filters: Unpack[Filters]) -> None:
        if unknown := filters.keys() - Filters.__annotations__.keys():
            raise UsageError(f"There is no filter {unknown.pop()}. Use {', '.join(Filters.__annotations__)}.")
        self.reader = reader
        self.labels: dict[str, list[str]] = {}  # what each filter came to mean
        first, last = year_range(filters.get("years"))
        ends = {"p.year >= ?": first, "p.year <= ?": last}
        self._years = joined("AND", (Sql(text, (year,)) for text, year in ends.items() if year is not None))
        if (first, last) != (None, None):
            self.labels["years"] = [str(first) if first == last else f"{first or ''}–{last or ''}"]
        if any(_listed(filters.get(name)) for name in ("author", *FILTERS)):
            reader.require_publications()
        self.authors = [authors.one(reader, name).name for name in _listed(filters.get("author"))]
        if self.authors:
            self.labels["author"] = self.authors
        # For each filter and each of its values, folded, the columns and stored texts that it stands for.
        self._stored = {
            name: {fold(value): self._resolve(name, value) for value in values}
            for name in FILTERS
            if (values := _listed(filters.get(name)))
        }
        for name, meanings in self._stored.items():
            self.labels[name] = list(dict.fromkeys(text for stored in meanings.values() for _, text in stored))

    @cached_property
    def where(self) -> Sql:
        """The condition on a row `p` of `works`."""
        conditions = [self._years] if "years" in self.labels else []
        for name, values in self._stored.items():
            equal = joined("OR", (Sql(f"p.{column} = ?", (text,)) for it in values.values() for column, text in it))
            conditions.append(equal if name == "type" else self.any_record(equal))
        if self.authors:
            conditions.append(self.reader.sql("p.id IN {ids}", ids=works_of(self.reader, self.authors)))
        return joined("AND", conditions) if conditions else ALL

    def any_record(self, condition: Sql) -> Sql:
        """A work meets a condition if any of its records does: only PubMed's may have its abstract."""
        if not self.has_duplicates:
            return condition
        return self.reader.sql(
            "p.id IN (SELECT COALESCE(p.duplicate_of, p.id) FROM {publications} p WHERE {it})", it=condition
        )

    @property
    def has_duplicates(self) -> bool:
        """Of the whole database."""
        return self.reader.has_duplicates

    @cached_property
    def facets(self) -> list[list[int]]:
        """For each filter but `author`, its facets in the index."""
        facets = [[key(f"{name}:{value}") for value in values] for name, values in self._stored.items()]
        if "years" in self.labels:
            facets.append(self.reader.column(_INDEXED_YEARS, years=self._years))
        return facets

    @property
    def disjoint_facets(self) -> list[int] | None:
        """Facets that hold each selected work exactly once, so that their totals add up, if the index has such."""
        if not self.reader.has_index or self.authors or len(self.labels) > 1:
            return None
        for name, values in self._stored.items():
            columns = {column for stored in values.values() for column, _ in stored}
            if len(values) > 1 and name != "type" and (self.has_duplicates or len(columns) > 1):
                return None
        return self.facets[0] if self.labels else [EVERYTHING]

    @cached_property
    def numbers(self) -> np.ndarray:
        """Of the works in the index."""
        return IndexedWorks(self.reader, self.facets, self.authors).selected()

    @property
    def is_by_profile(self) -> bool:
        """Whether `where` reads only columns that the index's works and profiles have too."""
        return self.labels.keys() <= {"years", "type"}

    @cached_property
    def where_indexed(self) -> Sql | None:
        """The condition on a row `p` of the index's works, unless there are none or it would be too long."""
        if not self.reader.has_index:
            return None
        if self.is_by_profile:
            return self.where
        return self.reader.sql("p.work IN {it}", it=self.numbers.tolist()) if len(self.numbers) <= MOST_KEYS else None

    @property
    def author_year(self) -> Sql:
        """What that table would hold for the selected works."""
        if self.labels.keys() <= {"years"}:
            return self.reader.sql("(SELECT * FROM {author_year} p WHERE {years})", years=self._years)
        by_authors_alone = self.labels.keys() == {"author"}
        return author_year(self.reader, teams(self.reader, self.authors) if by_authors_alone else self.credits("year"))

    def credits(self, *columns: str) -> Sql:
        return credits(self.reader, self.where, columns)

    @cached_property
    def count(self) -> int:
        return self.reader.column("SELECT COUNT(*) FROM {works} p WHERE {where}", where=self.where)[0]

    def require_some(self) -> None:
        self.reader.require_publications()
        works = "{bibmill_index_works}" if self.where_indexed else "{works}"
        if not self.reader.rows(f"SELECT 1 FROM {works} p WHERE {{it}} LIMIT 1", it=self.where_indexed or self.where):
            meant = "; ".join(f"{name} {', '.join(values)}" for name, values in self.labels.items())
            raise BibmillError(f"No publication meets the filters ({meant}). Widen or drop one of them.")

    def _resolve(self, name: str, value: str) -> list[tuple[str, str]]:
        """A value that no work has is an error, or a typing mistake would go unseen among several values."""
        if stored := self._values(name, fold(value)):
            return stored
        known = list(dict.fromkeys(text for _, text in self._values(name)))
        raise BibmillError(f"No publication has the {name} {value!r}. {_advice(name, value, known)}")

    def _values(self, name: str, plain: str | None = None) -> list[tuple[str, str]]:
        """A filter's columns with their stored texts: all, or those that fold to `plain`."""
        reader = self.reader
        if reader.has_index:
            where = "field IN {fields}" if plain is None else "facet = {facet}"
            chosen = reader.sql(where, fields=list(FILTERS[name]), facet=key(f"{name}:{plain}"))
            return sorted(reader.rows(_INDEXED_VALUES, where=chosen))
        table = "{works}" if name == "type" else "{publications}"
        return sorted(
            (column, text)
            for column in FILTERS[name]
            for its_plain, text in lookup.candidates(
                reader, reader.sql(f"SELECT DISTINCT {column} FROM {table}"), column, (plain or "").split()
            )
            if plain in (None, its_plain)
        )


def _listed(given: object) -> list[str]:
    return [given] if isinstance(given, str) else list(given) if isinstance(given, Sequence) else []


def _advice(name: str, value: str, known: list[str]) -> str:
    plain = f" {fold(value)}"
    having = zip(known, folded(pa.array(known, pa.string())).to_pylist(), strict=True)
    near = sorted((text for text, its_plain in having if plain in f" {its_plain}"), key=len)
    near = known if len(known) <= 12 else near[:5] or difflib.get_close_matches(value, known, 5)
    return f"Try {', '.join(map(repr, near))}." if near else f"Check it, or drop --{name}."
