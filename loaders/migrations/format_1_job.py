"""A job's output of format 1, read as one of format 2. The folder is left as it is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import xxhash

from loaders.migrations.format_1_flattened import upgraded_design, with_load
from loaders.migrations.format_1_records import UpgradedRecords, kind_of
from loaders.target import only
from mr.job.parts import JobOutput
from mr.model.output import Origin
from mr.model.tables import BIBLIOGRAPHIC, PUBLICATIONS, RECORD_TABLES, RECORDS, Table
from mr.pipeline.engine import engine_settings, run

_OLD_RECORDS = only(RECORDS, "id", "source", "version", "deleted")
_RECORDS = """
SELECT r.*, false AS abridged, modified, 0 AS input, false AS lost
FROM r LEFT JOIN (SELECT id, modified FROM publications WHERE modified IS NOT NULL) USING (id)
"""


class UpgradedJob(JobOutput):
    def __init__(self, old: JobOutput, folder: Path) -> None:
        self._old, self._folder, self.manifest = old, folder, old.manifest
        is_bibliographic = any(table.name == PUBLICATIONS.name and not table.path for table in old.tables)
        self._flattened = upgraded_design([table for table in old.tables if table.path], old.rows)
        others = [t for t in old.tables if not t.path and t.name not in [known.name for known in BIBLIOGRAPHIC]]
        self.tables = [*(table for table in RECORD_TABLES if is_bibliographic), *self._flattened, *others]
        self.origins = _origins(old.origins, str(old.folder))

    def rows(self, table: Table) -> pa.RecordBatchReader:
        if table.path:
            rows = with_load(self._old.rows(self._flattened[table]), table, 0)
            return pa.RecordBatchReader.from_batches(table.schema, rows)
        if table is RECORDS:
            relations = {"r": self._old.rows(_OLD_RECORDS), "publications": self._records.rows(PUBLICATIONS)}
            return run(_RECORDS, engine_settings(self._folder / "spill"), **relations).cast(RECORDS.schema)
        return (self._records if table in RECORD_TABLES else self._old).rows(table)

    @cached_property
    def _records(self) -> UpgradedRecords:
        return UpgradedRecords(self._old.rows, self.manifest.rows.get(PUBLICATIONS.name, 0), self._folder)


def _origins(origins: Sequence[Origin], folder: str) -> list[Origin]:
    """The rows do not tell their input, so the inputs of a source count as one, which has the folder's name."""
    groups = defaultdict(list)
    for origin in origins:
        groups[origin.source].append(replace(origin, kind=kind_of(origin.source), outdated=True))
    for group in groups.values():
        if len(group) > 1:
            digest = xxhash.xxh3_128_hexdigest(" ".join(str(origin.digest) for origin in group).encode())
            group[0] = replace(group[0], name=folder, path=folder, digest=digest)
    return [group[0] for group in groups.values()]
