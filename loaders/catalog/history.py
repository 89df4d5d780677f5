"""What a database has loaded, and which of its tables are bibmill's."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from operator import attrgetter
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from loaders.metadata import CATALOGUE, LOADS, PATHS, TRACES, VERSIONS
from loaders.target import Target
from loaders.views import VIEWS
from mr.errors import BibmillError
from mr.model.derived import DECISIONS, DERIVED, REFERENCES
from mr.model.output import BIBLIOGRAPHIC_KINDS, location
from mr.model.tables import BIBLIOGRAPHIC, PUBLICATIONS, REJECTS, Table

METADATA = (REJECTS, LOADS, CATALOGUE)  # every database has these
# One with publications has these too.
BIBLIOGRAPHIC_ALL = (
    *BIBLIOGRAPHIC,
    *DERIVED,
    REFERENCES,
    VERSIONS,
    TRACES,
    DECISIONS,
)
_INTERNAL = {table.name for table in (*METADATA, PATHS, *BIBLIOGRAPHIC_ALL) if table not in BIBLIOGRAPHIC}


class Load(NamedTuple):
    """A row of `loads`."""

    number: int
    loaded_at: Any
    input: str
    source: str
    digest: str | None
    partial: bool
    format_version: int
    path: str | None
    kind: str
    records: int | None
    deletions: int
    unlisted: bool
    outdated: bool
    kept: str | None = None

    @property
    def location(self) -> str:
        """Format 1 kept a path only as it was typed."""
        return self.path or (location(self.input) if self.digest else self.input)


def bibliographic_sources(loads: Iterable[Load]) -> set[str]:
    return {load.source for load in loads if load.kind in BIBLIOGRAPHIC_KINDS}


class LoadHistory:
    """A target's metadata tables. Each is read once."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self._existing = {name.casefold() for name in target.existing()}
        self._rows: dict[str, list[dict[str, Any]]] = {}
        self.sources: dict[str, set[str]] = {}  # of each of bibmill's tables
        for row in target.stored.fetch(CATALOGUE).to_pylist() if self.has(CATALOGUE.name) else ():
            self.sources.setdefault(row["name"], set()).add(row["source"])
        # A source whose tables the user has all dropped is no longer stored.
        alive = {s for name in self.sources.keys() - _INTERNAL if self.has(name) for s in self.sources[name] if s}
        self.sources = {name: sources & alive for name, sources in self.sources.items()}
        loads = (Load(**row) for row in self.rows(LOADS) if row["source"] in alive)
        self.loads = sorted(loads, key=attrgetter("number"))
        self.by_source: dict[str, list[Load]] = defaultdict(list)
        for load in self.loads:
            self.by_source[load.source].append(load)

    @staticmethod
    def of(target: Target) -> "LoadHistory":
        """The same object until `expire` is called."""
        if target not in _current:
            with target.explained():
                _current[target] = LoadHistory(target)
        return _current[target]

    def expire(self) -> None:
        _current.pop(self.target, None)

    def has(self, name: str) -> bool:
        return (self.target.prefix + name).casefold() in self._existing

    def holds(self, *tables: Table) -> bool:
        """Whether some tables exist and are bibmill's."""
        return all(table.name in self.sources and self.has(table.name) for table in tables)

    def rows(self, table: Table) -> list[dict[str, Any]]:
        """Of one of the small tables."""
        if table.name not in self._rows:
            self._rows[table.name] = self.target.stored.fetch(table).to_pylist() if self.holds(table) else []
        return self._rows[table.name]

    def check_room(self, names: Iterable[str] = (), bibliographic: bool = False) -> None:
        """Refuse to make tables under names that are taken: some, the metadata's, and the `bibliographic` ones."""
        has_publications = PUBLICATIONS.name in self.sources
        ours = {*self.sources, *(VIEWS if has_publications else ())}
        wanted = [name for name in (*names, *(table.name for table in (*METADATA, PATHS))) if name not in ours]
        if bibliographic and not has_publications:  # even flattened tables are in the way
            wanted += [*(table.name for table in BIBLIOGRAPHIC_ALL), *VIEWS]
        if taken := [self.target.prefix + name for name in wanted if self.has(name)]:
            raise BibmillError(
                f"{self.target} has tables that bibmill did not make for this input, and needs their names: "
                f"{', '.join(taken)}. Use --prefix, or another database."
            )

    def check_tables(self, touched: Collection[str], replaced: Collection[str]) -> None:
        """Refuse a change of some sources that would lose what the user added, or that lacks a table."""
        for name, sources in self.sources.items():
            if not self.has(name) and sources.difference(replaced):
                raise BibmillError(
                    f"The table {self.target.prefix}{name} is missing from {self.target}. Restore it, or load "
                    f"{' and '.join(sorted(sources))} again with --replace, or use another database or --prefix."
                )
        stored = bibliographic_sources(self.loads)
        touched = {*touched, *(stored if "publications" in touched else ())}
        names = [name for name, sources in self.sources.items() if name in touched or sources & touched]
        if additions := self.target.additions([*names, *(table.name for table in METADATA if self.holds(table))]):
            raise BibmillError(
                f"A change of the tables of {self.target} would lose or damage what you added: {'; '.join(additions)}."
                "\nKeep your own columns in a table of your own, by id and without a foreign key. Then try again."
            )


_current: WeakKeyDictionary[Target, LoadHistory] = WeakKeyDictionary()
