"""What a database has loaded and which tables are bibmill's, and from that, what a load must still read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, Literal, TypeAlias

import pyarrow.compute as pc

from loaders.catalog.tables import CATALOGUE, LOADS, PATHS, VERSIONS, check_format
from loaders.target import Target, only
from loaders.views import VIEWS
from mr.errors import BibmillError
from mr.model.derived import DERIVED
from mr.model.output import Origin
from mr.model.tables import BIBLIOGRAPHIC, PUBLICATIONS, REJECTS, Table

Mode: TypeAlias = Literal["replace", "merge"] | None

_BOOKS = [table.name for table in (REJECTS, LOADS, CATALOGUE, *DERIVED, VERSIONS, PATHS)]
_RESERVED = (*(table.name for table in BIBLIOGRAPHIC), *VIEWS, *_BOOKS)


class LoadHistory:
    """A target's `loads` and `bibmill_tables`, as they are now."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._existing = {name.casefold() for name in target.existing()}
        self.sources: dict[str, set[str]] = {}  # of each table
        if self.has(CATALOGUE.name):
            if self.has(LOADS.name):
                check_format(pc.max(target.stored.fetch(only(LOADS, "format_version"))[0]).as_py(), target)
            for row in target.stored.fetch(CATALOGUE).to_pylist():
                self.sources.setdefault(row["name"], set()).add(row["source"])
        # A source whose tables the user has all dropped is no longer stored.
        alive = {s for name in self.sources.keys() - _BOOKS if self.has(name) for s in self.sources[name]}
        self.sources = {name: sources & alive for name, sources in self.sources.items()}
        self.loads = sorted((load for load in self.book(LOADS) if load["source"] in alive), key=itemgetter("number"))

    def has(self, name: str) -> bool:
        return (self._target.prefix + name).casefold() in self._existing

    def book(self, table: Table) -> list[dict[str, Any]]:
        """The rows of one of the small tables."""
        ours = table.name in self.sources and self.has(table.name)
        return self._target.stored.fetch(table).to_pylist() if ours else []

    def check_room(self, names: Iterable[str] = _RESERVED) -> None:
        """Refuse names that somebody else's tables have."""
        ours = {*self.sources, *(VIEWS if PUBLICATIONS.name in self.sources else ())}
        if taken := [self._target.prefix + name for name in names if name not in ours and self.has(name)]:
            raise BibmillError(
                f"{self._target} has tables that bibmill did not make, and needs their names: {', '.join(taken)}. "
                "Use --prefix, or another database."
            )

    def replaced(self, origins: Sequence[Origin], mode: Mode) -> set[str]:
        """The sources whose stored records go. Raises where that is the user's to say."""
        replaced = set()
        for source, group in _by_source(origins).items():
            loads = self._loads_of(source)
            digests = {origin.digest for origin in group} - {None}
            # A trial with --limit gives way to the same bytes: it holds nothing that they lack.
            # With --merge another trial, which may be shorter, only adds.
            were_trials = loads and all(load["partial"] and load["digest"] in digests for load in loads)
            if mode == "replace" or (were_trials and not (mode == "merge" and any(o.partial for o in group))):
                replaced.add(source)
            elif mode is None and loads:
                whole = {load["digest"] for load in loads if not load["partial"]} - {None}
                for origin in group:
                    if not origin.additive and origin.digest not in whole:
                        raise BibmillError(
                            f"{self._target} already has {source} records, from {loads[-1]['input']}. Add --replace "
                            f"if {origin.name} is to take their place, or --merge to keep them and add its records."
                        )
            if source not in replaced:
                stored = {load["digest"] for load in loads} - {None}
                if again := next((o for o in group if _lacks_key(o) and o.digest in stored), None):
                    raise BibmillError(
                        f"{self._target} has {source} records from {again.name} already. They have no key, so they "
                        "would be stored twice. Load all the files together with --replace."
                    )
        for name, sources in self.sources.items():
            if not self.has(name) and sources - replaced:
                raise BibmillError(
                    f"The table {self._target.prefix}{name} is missing from {self._target}. Restore it, or load "
                    f"{' and '.join(sorted(sources))} again with --replace, or use another database or --prefix."
                )
        return replaced

    def unread(self, origins: Sequence[Origin], mode: Mode) -> list[Origin]:
        """The origins that would change the database."""
        whole = all(self.has(name) for name, sources in self.sources.items() if sources)
        unread: set[int] = set()
        # What was set aside may be readable now, say with its DTD beside it, so --replace tries again.
        flawed = {row["input"] for row in self.book(only(REJECTS, "input"))} if mode == "replace" else ()
        for source, group in _by_source(origins).items():
            loads = self._loads_of(source) if whole else []
            # Of the same bytes twice only the later matter.
            group = list({origin.digest or id(origin): origin for origin in reversed(group)}.values())[::-1]
            places = {load["digest"]: place for place, load in enumerate(loads) if not load["partial"]}
            places.pop(None, None)
            if any(load["input"] in flawed for load in loads):
                places.clear()
            if mode != "replace":  # rows without a key win over none, so their order does not matter
                group = [origin for origin in group if not (_lacks_key(origin) and origin.digest in places)]
            done, last = 0, -1
            # Inputs that were loaded in this very order are done. From the first other one on, each must be read,
            # since it has to win over that one.
            while done < len(group) and places.get(group[done].digest, -1) > last:
                last = places[group[done].digest]
                done += 1
            if mode == "replace" and not (done == len(group) == len(loads) and not any(o.partial for o in group)):
                done = 0
            unread.update(map(id, group[done:]))
        return list({id(origin): origin for origin in origins if id(origin) in unread}.values())

    def _loads_of(self, source: str) -> list[dict[str, Any]]:
        return [load for load in self.loads if load["source"] == source]


def _lacks_key(origin: Origin) -> bool:
    return not origin.additive and origin.source.startswith(("xml:", "mapping:"))


def _by_source(origins: Sequence[Origin]) -> dict[str, list[Origin]]:
    groups = defaultdict(list)
    for origin in origins:
        groups[origin.source].append(origin)
    return groups


def pending(target: Target, origins: Sequence[Origin], mode: Mode) -> list[Origin]:
    """The origins that a load must read, in order. Raises if it takes --replace or --merge to know."""
    with target.explained():
        history = LoadHistory(target)
    unread = history.unread(origins, mode)
    history.replaced(unread, mode)
    return unread
