"""Updates the metadata tables for one load or removal."""

import datetime
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from operator import itemgetter
from typing import Any

import pyarrow as pa

from loaders.catalog.history import BIBLIOGRAPHIC_ALL, METADATA, Load, LoadHistory, bibliographic_sources
from loaders.catalog.pending import emptied
from loaders.metadata import CATALOGUE, FORMAT, LOADS, PATHS, UNLISTED
from loaders.target import Rows, Tables
from mr.model.output import Origin
from mr.model.tables import EXPORTS, REJECTS, Table

Input = tuple[int, str]  # an input's number in the load, and one of its sources


class LoadChange:
    """The rows of `loads` that go, stay and come."""

    def __init__(
        self,
        history: LoadHistory,
        going: Sequence[Load],
        origins: Sequence[Origin],
        records: Counter[Input],
        deletions: Counter[Input],
    ) -> None:
        self.going = {load.number: load for load in going}
        self.staying = [load for load in history.loads if load.number not in self.going]
        self.replaced = emptied(history, going)  # sources
        # The sources whose unlisted records lose their last input.
        self.unlisted_going = {x.source for x in going if x.unlisted} - {x.source for x in self.staying if x.unlisted}
        now = datetime.datetime.now(datetime.UTC).replace(tzinfo=None)
        first = max((row["number"] for row in history.rows(LOADS)), default=0) + 1
        inputs = Counter(load.source for load in self.staying) + Counter(origin.source for origin in origins)
        self.coming: list[Load] = []
        self.numbers: dict[Input, int] = {}
        for number, o in enumerate(origins, first):
            own = (o.number, o.source)
            is_unlisted = o.is_bibliographic and o.source not in EXPORTS and not o.additive and inputs[o.source] == 1
            counts = (records.get(own, 0) if records or o.is_bibliographic else None, deletions.get(own, 0))
            facts = (o.name, o.source, o.digest, o.partial, FORMAT, o.path, o.kind, *counts, is_unlisted, o.outdated)
            self.coming.append(Load(number, now, *facts, o.kept))
            self.numbers[own] = UNLISTED if is_unlisted else number
        self.sources_before = bibliographic_sources(history.loads)
        self.sources_after = bibliographic_sources([*self.staying, *self.coming])

    def outdate(self, numbers: Collection[int], sources: Collection[str]) -> None:
        """Have some loads, and the unlisted ones of some sources, read again when they are given again."""
        deleting = {load.source: load.number for load in self.going.values() if load.deletions}
        repeated = {(load.source, load.digest) for load in self.coming}
        deleting = {s: n for s, n in deleting.items() if (s, self.going[n].digest) not in repeated}
        for place, load in enumerate(self.staying):
            lost_records = load.number < deleting.get(load.source, 0)
            if lost_records or load.number in numbers or (load.unlisted and load.source in sources):
                self.staying[place] = load._replace(outdated=True)


class CatalogUpdate:
    def __init__(
        self,
        history: LoadHistory,
        change: LoadChange,
        tables: Sequence[Table],
        dropped: Collection[str],
        rejects: list[dict[str, Any]],
        paths: list[dict[str, Any]] | None,
    ) -> None:
        """`tables` are written and others `dropped`. `paths` has all rows of `bibmill_paths`, if they change."""
        loads = [*change.staying, *change.coming]
        remaining, permanent = {load.source for load in change.staying}, {t.name for t in BIBLIOGRAPHIC_ALL}
        has_publications = "publications" in history.sources
        self.sources = {
            name: sources & remaining
            for name, sources in history.sources.items()
            if name not in dropped and (sources & remaining or (has_publications and name in permanent))
        }
        self.sources |= {table.name: {table.source} if table.source else change.sources_after for table in tables}
        self.sources |= {table.name: {load.source for load in loads} for table in METADATA}
        if paths is not None:
            self.sources[PATHS.name] = {load.source for load in loads} - change.sources_after
        self.dropped = history.sources.keys() - self.sources.keys()
        self.keeps_every_table = self.sources.keys() == history.sources.keys() and all(map(history.has, self.sources))

        # An input's rejects end with its load, or when its path is read again.
        read = {load.path for load in change.coming}
        inputs = {load.input for load in change.staying if load.location not in read}
        self._old = {table: history.rows(table) for table in (*METADATA, *[PATHS] * (paths is not None))}
        self._new: dict[Table, Sequence[tuple]] = {
            REJECTS: _values(REJECTS, [row for row in self._old[REJECTS] if row["input"] in inputs] + rejects),
            LOADS: loads,
            CATALOGUE: [
                (name, source)
                for name, sources in self.sources.items()
                for source in (sorted(sources) if sources else [None])
            ],
        }
        if paths is not None:
            self._new[PATHS] = _values(PATHS, paths)

    def rows(self) -> dict[Table, Rows]:
        """All rows, for new tables."""
        return {table: _batches(table, rows) for table, rows in self._new.items()}

    def apply(self, tables: Tables) -> None:
        """Change the stored tables, by their first column."""
        for table, new in self._new.items():
            key = table.names[0]
            changed = {values[0] for values in {*_values(table, self._old[table])} ^ {*new}}
            tables.delete(table, pa.table({key: pa.array(changed, table.schema.types[0])}))
            tables.fill(table, _batches(table, [row for row in new if row[0] in changed]))


def _values(table: Table, rows: Iterable[dict[str, Any]]) -> list[tuple]:
    names = table.names
    return [tuple(map(row.get, names)) for row in rows]


def _batches(table: Table, rows: Sequence[tuple]) -> Rows:
    columns = [pa.array(list(map(itemgetter(place), rows)), kind) for place, kind in enumerate(table.schema.types)]
    return pa.table(columns, schema=table.schema).to_batches()
