"""What one load does to the books: `loads`, `bibmill_tables` and `rejects`."""

import datetime
from collections.abc import Collection, Sequence
from typing import Any

import pyarrow as pa

from loaders.catalog.history import LoadHistory, Mode
from loaders.catalog.tables import CATALOGUE, FORMAT, LOADS, PATHS
from loaders.target import Rows, Tables
from mr.model.output import Origin
from mr.model.tables import REJECTS, Table

_BOOKS = (REJECTS, LOADS, CATALOGUE)


class CatalogUpdate:
    """A load of some origins, whose records have these `sources`, into these `tables`."""

    def __init__(
        self,
        history: LoadHistory,
        origins: Sequence[Origin],
        mode: Mode,
        tables: Sequence[Table],
        sources: Collection[str],
        rejects: list[dict[str, Any]],
        paths: list[dict[str, Any]] | None,
    ) -> None:
        """`paths` has all the rows of `bibmill_paths`, if the load has flattened tables."""
        history.check_room(table.name for table in tables)
        self._history = history
        self._replaced = history.replaced(origins, mode)
        self._kept = {name: kept for name, stored in history.sources.items() if (kept := stored - self._replaced)}
        own = {*sources, *(origin.source for origin in origins)}
        flat = {table.source for table in tables if table.source}
        bibliographic = {source for source in own if ":" not in source}
        self.sources = self._kept | {t.name: {t.source} if t.source else self.kept(t) | bibliographic for t in tables}
        self.sources |= {table.name: self.kept(table) | own for table in _BOOKS}
        if paths is not None:
            self.sources[PATHS.name] = self.kept(PATHS) | flat
        self.emptied = history.sources.keys() - self.sources.keys()  # the tables that go
        self.keeps_every_table = not self.emptied and self.sources.keys() == self._kept.keys()

        # An input's row ends with its source's records, or when its bytes are read again.
        again = {(origin.source, origin.digest) for origin in origins if origin.digest and not origin.partial}
        loads = [
            load
            for load in history.loads
            if load["source"] not in self._replaced and (load["source"], load["digest"]) not in again
        ]
        self._old = {table: history.book(table) for table in _BOOKS}
        inputs, known = {load["input"] for load in loads}, set(map(_values, rejects))
        self._new = {
            REJECTS: [row for row in self._old[REJECTS] if row["input"] in inputs and _values(row) not in known]
            + rejects,
            LOADS: loads + _entries(origins, first=max((load["number"] for load in self._old[LOADS]), default=0) + 1),
            CATALOGUE: [{"name": name, "source": s} for name in self.sources for s in sorted(self.sources[name])],
        }
        if paths is not None:
            self._old[PATHS], self._new[PATHS] = history.book(PATHS), paths

    def had(self, *tables: Table) -> bool:
        return all(table.name in self._history.sources and self._history.has(table.name) for table in tables)

    def kept(self, table: Table) -> set[str]:
        """The sources whose stored rows of a table stay."""
        return self._kept.get(table.name, set())

    def dropped(self, table: Table) -> set[str]:
        """The sources whose stored rows of a table go."""
        return self._history.sources.get(table.name, set()) & self._replaced

    def books(self) -> dict[Table, Rows]:
        """All rows of the books, for new tables."""
        return {table: pa.Table.from_pylist(rows, table.schema).to_batches() for table, rows in self._new.items()}

    def enter(self, tables: Tables) -> None:
        """Change the stored books, by their first column."""
        for table, new in self._new.items():
            key = table.names[0]
            changed = {values[0] for values in set(map(_values, self._old[table])) ^ set(map(_values, new))}
            tables.delete(table, pa.table({key: pa.array(changed, table.schema.types[0])}))
            rows = pa.Table.from_pylist([row for row in new if row[key] in changed], table.schema)
            tables.fill(table, rows.to_batches())


def _entries(origins: Sequence[Origin], first: int) -> list[dict[str, Any]]:
    now = datetime.datetime.now(datetime.UTC).replace(tzinfo=None)
    return [
        dict(zip(LOADS.names, (number, now, o.name, o.source, o.digest, o.partial, FORMAT), strict=True))
        for number, o in enumerate(origins, first)
    ]


def _values(row: dict[str, Any]) -> tuple:
    return tuple(row.values())
