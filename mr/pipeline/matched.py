"""Works, persons and `author_year` for all records of a database, found on this machine."""

from collections import Counter
from collections.abc import Collection
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from mr.model.derived import CLUSTERS, CREDITS, DERIVED, KEYS, MATCHES, decided, needs_matching
from mr.model.output import Output
from mr.model.relation import Relation
from mr.model.tables import ALIASES, AUTHOR_YEAR, DBLP, PERSON_NAMES, PUBLICATIONS, Table
from mr.pipeline import by_person, by_work
from mr.pipeline.author_year import SHARE, aliases_of, author_year
from mr.pipeline.by_person import MEMBERS, SHARES
from mr.pipeline.by_work import Works
from mr.pipeline.engine import engine_settings
from mr.pipeline.partitions import RecordSets, work_spool


class Matched:
    """An `Output` with all that derives from the records of another.

    One thread calls `match`. Others can read meanwhile: the tables in `FOUND` wait for it, and the rest do not.
    """

    FOUND = (PUBLICATIONS, AUTHOR_YEAR, *DERIVED)  # in the order in which they are ready

    def __init__(self, records: Output, sources: Collection[str], size: int, decisions: pa.Table, folder: Path) -> None:
        """`size` is about how many records there are."""
        self.tables = (*records.tables, *DERIVED)
        self._records, self._sources, self._size, self._decisions = records, sources, size, decisions
        self._spool = work_spool(folder)
        self._settings = engine_settings(self._spool.folder / "spill")
        self._works = Future[Works]()
        self._whole = Future[dict[str, pa.Table]]()  # the tables that are not in the spool

    def match(self) -> Self:
        try:
            for_works, has_dblp = needs_matching(self._sources), DBLP in self._sources
            sets = RecordSets(self._spool.folder, self._records.rows, self._size, for_works)
            self._works.set_result(works := self._find_works(sets) if for_works else Works())
            decisions = self._decisions if set(self._sources) - {DBLP} else self._decisions[:0]
            self._find_persons(sets, works, has_dblp, decided(decisions, "person"))
            aliases = aliases_of(self._relation(PERSON_NAMES), self._settings) if has_dblp else None
            self._whole.set_result(works.by_name() | {ALIASES.name: aliases or ALIASES.schema.empty_table()})
        finally:  # after an error, so that no reader waits for ever
            self._works.cancel()
            self._whole.cancel()
        return self

    def rows(self, table: Table) -> pa.RecordBatchReader:
        if table not in self.FOUND:
            return self._records.rows(table)
        if table is PUBLICATIONS:
            return by_work.with_duplicate_of(self._records.rows(table), self._works.result().duplicates)
        whole = self._whole.result()
        if table is AUTHOR_YEAR:
            shares = Relation(SHARE, partial(self._spool.read, SHARES))
            size, aliases = sum(map(len, self._spool.read(SHARES))), whole[ALIASES.name]
            summed = author_year(shares, size, aliases, self._spool.folder, self._settings)
            return pa.RecordBatchReader.from_batches(table.schema, summed)
        if table is CLUSTERS:
            return pa.RecordBatchReader.from_batches(table.schema, (rows for read in self._clusters for rows in read()))
        return whole[table.name].to_reader() if table.name in whole else self._spool.reader(table)

    def _find_works(self, sets: RecordSets) -> Works:
        spool, numbers = self._spool, []
        for number, records in enumerate(sets):
            keys = by_work.keys_of(records)
            numbers.append(keys["key"].to_numpy())
            spool.add_table(f"keys {number}", keys)
            spool.add_table(KEYS.name, by_work.stored_keys(keys))
        wanted = by_work.repeated(np.concatenate(numbers))
        keyed = (
            (records, by_work.only_keys(pa.Table.from_batches(batches), wanted))
            for number, records in enumerate(sets)
            if (batches := list(spool.read(f"keys {number}")))
        )
        matches, descriptions = by_work.compare_all(keyed, 3 * len(wanted), spool.folder)
        spool.add_table(MATCHES.name, matches)
        decisions = decided(self._decisions, "work")
        descriptions += by_work.describe_some(sets, by_work.ids_in(decisions))
        publications = self._records.rows(PUBLICATIONS)
        return by_work.group_all(matches, descriptions, decisions, publications, spool.folder, self._settings)

    def _find_persons(self, sets: RecordSets, works: Works, has_dblp: bool, decisions: pa.Table) -> None:
        spool, partitions = self._spool, Counter[str]()
        for name, rows in by_person.cluster_all(sets, works, decisions, spool.folder):
            spool.add_table(name if name == SHARES else f"{name} {partitions[name]}", rows)
            partitions[name] += 1
        self._clusters = [partial(spool.read, f"{CLUSTERS.name} {number}") for number in range(partitions[MEMBERS])]
        found = by_person.identify_all(self._clusters, self._relation if has_dblp else None, self._settings)
        for number, identified in enumerate(found):
            members = pa.Table.from_batches(spool.read(f"{MEMBERS} {number}"))
            credits = by_person.credits_of(members, identified)
            spool.add_table(CREDITS.name, credits.select(CREDITS.names).cast(CREDITS.schema))
            spool.add_table(SHARES, by_person.shares_of(credits))

    def _relation(self, table: Table) -> Relation:
        return Relation(table.schema, partial(self._records.rows, table))
