"""A database of format 1, which release 0.1.0 wrote, becomes one of format 2."""

from collections import Counter
from contextlib import suppress

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from loaders.catalog.history import BIBLIOGRAPHIC_ALL, METADATA, Load, bibliographic_sources
from loaders.duckdb.tables import DuckDBTables
from loaders.metadata import CATALOGUE, LOADS, TRACES, VERSIONS
from loaders.migrations import format_1_flattened
from loaders.migrations.format_1_records import UpgradedRecords, kind_of
from loaders.target import Rows, Target, only
from loaders.views import VIEWS
from mr.clean.references import references_of
from mr.errors import BibmillError
from mr.model.derived import DECISIONS, REFERENCES
from mr.model.output import BIBLIOGRAPHIC_KINDS
from mr.model.tables import CITATIONS, DBLP, PERSONS, PUBLICATIONS, Table
from mr.pipeline.matched import Matched

_OLD_LOADS = only(LOADS, "number", "loaded_at", "input", "source", "digest", "partial")
_OLD_VIEWS = ("credits", "documents")


def migrate(target: Target) -> None:
    existing = {name.casefold() for name in target.existing()}

    def exists(name: str) -> bool:
        return (target.prefix + name).casefold() in existing

    def read(table: Table) -> Rows:
        return target.stored.read(table) if exists(table.name) else []

    catalogue = [(row["name"], row["source"]) for row in target.stored.fetch(CATALOGUE).to_pylist()]
    ours = {name for name, _ in catalogue}
    has_publications = PUBLICATIONS.name in ours and exists(PUBLICATIONS.name)
    flattened = {name for name, source in catalogue if ":" in source} - {table.name for table in METADATA}
    needed = {*(table.name for table in BIBLIOGRAPHIC_ALL), *VIEWS} if has_publications else set()
    in_the_way = [f"the table {target.prefix}{name}" for name in sorted(needed - ours - {*_OLD_VIEWS}) if exists(name)]
    if obstacles := in_the_way + target.additions(ours):
        raise BibmillError(
            f"{target} cannot be upgraded, since that would lose or damage what you added: {'; '.join(obstacles)}. "
            "Rename that or move it to a table of your own, and try again. Nothing was changed."
        )

    counts = Counter[str]()
    for batch in read(only(PUBLICATIONS, "source")) if has_publications else ():
        counts.update({row["values"]: row["counts"] for row in pc.value_counts(batch[0]).to_pylist()})
    counts[DBLP] += target.stored.count(PERSONS) if has_publications and exists(PERSONS.name) else 0
    loads = _loads(target, +counts, has_publications)
    tables, renamed = format_1_flattened.upgraded(target, loads, needed & flattened)
    catalogue = [(renamed.get(name, name) if ":" in source else name, source) for name, source in catalogue]
    if has_publications:
        sources = bibliographic_sources(loads)
        records = UpgradedRecords(read, counts.total(), target.scratch)
        matched = Matched(records, sources, counts.total(), DECISIONS.schema.empty_table(), target.scratch).match()
        references = references_of(records.rows(CITATIONS))
        own: dict[Table, Rows] = {VERSIONS: list(read(VERSIONS)), TRACES: [], DECISIONS: [], REFERENCES: references}
        tables |= {table: own[table] if table in own else matched.rows(table) for table in BIBLIOGRAPHIC_ALL}
        catalogue += [(table.name, source) for table in BIBLIOGRAPHIC_ALL for source in sorted(sources)]
    tables[LOADS] = pa.Table.from_pylist([load._asdict() for load in loads], LOADS.schema).to_batches()
    rows = [dict(zip(CATALOGUE.names, row, strict=True)) for row in dict.fromkeys(catalogue)]
    tables[CATALOGUE] = pa.Table.from_pylist(rows, CATALOGUE.schema).to_batches()
    with target.rebuild(tables, drop=renamed.keys() - {table.name for table in tables}) as rebuilt:
        if isinstance(rebuilt, DuckDBTables):
            _drop_marks(target, rebuilt)


def _drop_marks(target: Target, tables: DuckDBTables) -> None:
    """A large DuckDB file had hashes of names and ids in a schema of their own, for all its prefixes."""
    for name in ("authorships_marks", "publications_marks"):
        tables.execute(f"DROP TABLE IF EXISTS bibmill_marks.{target.name(name)}")
    with suppress(duckdb.DependencyException):
        tables.execute("DROP SCHEMA IF EXISTS bibmill_marks")


def _loads(target: Target, counts: Counter[str], has_publications: bool) -> list[Load]:
    """Format 1 did not trace records, so each source's are unlisted, and belong to all its loads together."""
    rows = sorted(target.stored.fetch(_OLD_LOADS).to_pylist(), key=lambda row: row["number"])
    for source in sorted(counts.keys() - {row["source"] for row in rows}):  # an input had them beside its own source's
        rows.append(rows[-1] | {"number": rows[-1]["number"] + 1, "source": source, "digest": None})
    inputs, loads = Counter(row["source"] for row in rows), []
    for row in rows:
        kind = kind_of(source := row["source"])
        is_bibliographic = kind in BIBLIOGRAPHIC_KINDS
        records = counts[source] if has_publications and is_bibliographic and inputs[source] == 1 else None
        row |= {"path": None, "kind": kind, "records": records, "deletions": 0, "unlisted": is_bibliographic}
        loads.append(Load(**row, format_version=2, outdated=True))
    return loads
