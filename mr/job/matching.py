"""The client's part in finding works and persons: it runs the two steps, and joins what their reducers found."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import pyarrow as pa

from mr.job import steps
from mr.job.folder import Folder
from mr.model.derived import CLUSTERS, DOUBTFUL, DUPLICATES, MATCHES, WORK_FIELDS, needs_matching
from mr.model.relation import Relation
from mr.model.streams import table_in, to_stream
from mr.model.tables import DBLP, PUBLICATIONS, Table
from mr.pipeline import by_person, by_work
from mr.pipeline.engine import engine_settings

# Runs a step with a mapper for each of some arguments, and tables for all its tasks.
RunStep = Callable[[int, list[tuple], dict[str, pa.Table]], steps.StepResult]


def match(by_id: steps.StepResult, run: RunStep, scratch: Path) -> tuple[list[steps.StepResult], Folder]:
    """The results of the steps, the last of which has the credits, and the folder of each partition's persons."""
    settings = engine_settings(scratch / "spill")
    sources = {source for report in by_id.reports for source in report.sources}
    in_order = groupby(sorted(by_id.parts, key=attrgetter("partition")), attrgetter("partition"))
    mappers = [(by_id.files, list(parts)) for _, parts in in_order]
    results, works = [], by_work.Works()
    if needs_matching(sources):
        results.append(by_key := run(steps.BY_KEY, mappers, {}))
        folder = by_key.folder / steps.DESCRIPTIONS
        descriptions = [table_in((folder / name).read()) for name in folder.sizes()]
        matches, publications = by_key.rows(MATCHES).read_all(), by_id.rows(PUBLICATIONS)
        works = by_work.group_all(matches, descriptions, steps.NO_DECISIONS, publications, scratch, settings)
        for table, rows in zip((DUPLICATES, DOUBTFUL, WORK_FIELDS), works, strict=True):
            by_key.parts += filter(None, [by_key.files.write(table, 0, rows.to_batches())])

    def relation(table: Table) -> Relation:
        return Relation(table.schema, partial(by_id.rows, table))

    results.append(by_name := run(steps.BY_NAME, mappers, works.by_name()))
    parts = [part for part in by_name.parts if part.table == CLUSTERS.name]
    partitions = [partial(by_name.files.read, CLUSTERS, [part]) for part in parts]
    found = by_person.identify_all(partitions, relation if DBLP in sources else None, settings)
    for part, identified in zip(parts, found, strict=True):
        (by_name.folder / steps.PERSONS / str(part.partition)).write(to_stream(identified, True).to_pybytes())
    return results, by_name.folder / steps.PERSONS
