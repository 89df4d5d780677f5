"""The flattened and mapped tables in one load or removal."""

from collections import Counter
from collections.abc import Iterator, Sequence

import pyarrow as pa

from loaders.catalog.history import LoadHistory
from loaders.catalog.update import LoadChange
from loaders.flattened.changes import changes
from loaders.flattened.keys import keyed_sources
from loaders.flattened.moving import RowSet
from loaders.flattened.schema import stored_design, to_rows
from loaders.flattened.source import SourceChange
from loaders.metadata import PATHS
from loaders.target import Rows, Tables, only
from mr.flatten.names import WITH_PUBLICATIONS, Names
from mr.flatten.schema import LOAD, is_record_table
from mr.model.output import Origin, Output
from mr.model.tables import PUBLICATIONS, Table


class Flat:
    def __init__(self, history: LoadHistory, output: Output, change: LoadChange, origins: Sequence[Origin]) -> None:
        target, stored = history.target, stored_design(history.target)
        new = [table for table in output.tables if table.path]
        kept = [table for table in stored if table.source not in change.replaced]
        going = {load.source for load in change.going.values()}
        touched = dict.fromkeys([*(t.source for t in new), *(t.source for t in kept if t.source in going)])
        # A user's table is not avoided but refused later: a table's name should not depend on it.
        has_publications = PUBLICATIONS.name in history.sources or PUBLICATIONS in output.tables
        names = Names.for_tables(
            [*(table.name for table in kept), *WITH_PUBLICATIONS * has_publications], target.prefix
        )

        self._sources: dict[str, SourceChange] = {}
        for source in touched:
            rows = RowSet([table for table in new if table.source == source], output.rows)
            numbers = [number for number, load in change.going.items() if load.source == source]
            before = [table for table in kept if table.source == source]
            self._sources[source] = SourceChange(
                target, before, rows, _loads(change, source), numbers if before else []
            )
            self._sources[source].design(names)
        given = {source: [origin for origin in origins if origin.source == source] for source in touched}
        keys = keyed_sources(
            {source: own.whole for source, own in self._sources.items()},
            {source: group[0].key for source, group in given.items() if group and group[0].key},
        )
        for source, own in self._sources.items():
            own.finish(names, keys.get(source), {origin.root for origin in given[source]} - {""})

        self.tables = [table for own in self._sources.values() for table in own.tables]
        self.dropped = {t.name for t in stored if t.source in touched} - {table.name for table in self.tables}
        self.needs_new_tables = any(own.needs_new_tables for own in self._sources.values())
        staying = [*(table for table in kept if table.source not in touched), *self.tables]
        self.paths = to_rows(staying) if staying and staying != stored else None  # None if they stay, or all go
        if stored and not staying:
            self.dropped.add(PATHS.name)
        self._target = target
        self._removed = 0 if origins else _records_of(history, stored, change)
        # A record that a removed load replaced is in an earlier input, which must be read again to bring it back.
        keyed = {table.source for table in kept if table.key and not origins}
        last = {load.source: number for number, load in sorted(change.going.items()) if load.source in keyed}
        self._earlier = {load.number for load in change.staying if load.number < last.get(load.source, 0)}
        if self._earlier:
            change.outdate(self._earlier, ())
        # A source that a load drops and does not bring had another choice of records.
        lost = change.replaced - {origin.source for origin in origins} if origins else set()
        self._rechosen = [table for table in stored if table.source in lost and is_record_table(table)]

    @property
    def counts(self) -> Counter[str]:
        """See `SourceChange`."""
        return sum((own.counts for own in self._sources.values()), Counter(deleted=self._removed))

    def without_superseded(self, written: dict[str, int]) -> dict[str, int]:
        """Counts of new rows by table, less those that a later record of the same load took the place of."""
        withdrawn = sum((own.withdrawn for own in self._sources.values()), Counter[str]())
        return {name: count - withdrawn[name] for name, count in written.items()}

    def notices(self) -> Iterator[str]:
        for own in self._sources.values():
            yield from changes(own.before, own.tables, self._target.prefix)
        for path in dict.fromkeys(table.path for table in self._rechosen):
            yield f"Dropped the tables of <{path}>, which an earlier load took for the records of this format."
        if self._earlier:
            yield "Records that a key replaced or deleted do not come back. To get them, load their files again."
        if keyless := self.counts["keyless"]:
            yield f"Records without a value for the key: {keyless:,}. They are stored, and none will replace them."

    def rows(self, table: Table) -> Rows:
        """The output's rows for one of `tables`."""
        return self._sources[table.source].rows(table)

    def stored_rows(self, table: Table) -> Rows:
        """The stored rows for one of `tables` that is built anew."""
        return self._sources[table.source].stored_rows(table)

    def delete(self, tables: Tables) -> None:
        """Delete the rows that go, once the tables have the stored ones and the output's."""
        for own in self._sources.values():
            own.delete(tables)


def _records_of(history: LoadHistory, stored: Sequence[Table], change: LoadChange) -> int:
    """How many stored records are from the loads that go."""
    count, going = 0, {load.source for load in change.going.values()}
    keys = pa.table({LOAD.name: pa.array(list(change.going), pa.int32())})
    for table in filter(is_record_table, stored):
        if table.source in going and LOAD in table.columns and history.has(table.name):
            rows = history.target.stored.read(only(table, "_id"), None if table.source in change.replaced else keys)
            count += sum(map(len, rows))
    return count


def _loads(change: LoadChange, source: str) -> pa.Array:
    """The load number of each input of a source."""
    numbers = {input: number for (input, own), number in change.numbers.items() if own == source}
    return pa.array(map(numbers.get, range(max(numbers, default=0) + 1)), pa.int32())
