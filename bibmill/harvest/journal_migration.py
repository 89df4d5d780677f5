"""Upgrades a journal of format 1, which release 0.1.0 wrote. Only this file knows that format."""

import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from bibmill.harvest.journal import FORMAT, Journal
from bibmill.harvest.services.paging import save_batch, save_rejects, saved_batches
from bibmill.harvest.services.service import keep
from loaders.migrations.format_1_records import UpgradedRecords
from loaders.target import Rows as TableRows
from mr.errors import BibmillError
from mr.model.arrays import flags
from mr.model.batch import ORDER, Batch, Rows
from mr.model.tables import (
    AFFILIATIONS,
    AUTHORSHIPS,
    CITATIONS,
    EXTRAS,
    KEYWORDS,
    PUBLICATIONS,
    RECORDS,
    REJECTS,
    Table,
)


def upgrade(journal: Journal) -> None:
    """All or nothing. A crawl's papers are read as they are, and get their content ids when they are stored."""
    if journal.format() != 1:
        raise BibmillError(f"{journal.path} was written by a newer bibmill. Upgrade bibmill, or delete that file.")
    with journal.db as db:
        db.execute("BEGIN")
        db.execute("DROP INDEX aliases")
        db.execute("ALTER TABLE records DROP COLUMN alias")
        db.execute("ALTER TABLE records RENAME COLUMN work TO publication")
        db.execute("ALTER TABLE pages RENAME COLUMN barren TO without_links")
        db.execute("UPDATE notes SET name = 'last_stored' WHERE name = 'witnesses'")
        _upgrade_batches(journal)
        db.execute(f"PRAGMA user_version = {FORMAT}")


def _upgrade_batches(journal: Journal) -> None:
    journal.db.execute("CREATE TABLE old_batches AS SELECT * FROM batches ORDER BY rowid")
    journal.db.execute("DELETE FROM batches")
    is_search = journal.get("command", "").startswith("bibmill harvest search")
    for batch in saved_batches(journal, "old_batches"):
        if REJECTS.name in batch:
            save_rejects(journal, batch[REJECTS.name])
        else:
            with tempfile.TemporaryDirectory() as folder:
                save_batch(journal, _upgraded(batch, is_search, Path(folder)))
    journal.db.execute("DROP TABLE old_batches")


def _upgraded(batch: Batch, is_search: bool, folder: Path) -> Batch:
    ids = batch[RECORDS.name]["id"].to_pylist()
    last = {key: place for place, key in enumerate(ids)}  # the rows below know their record only by its id
    batch = keep(batch, [last[key] == place for place, key in enumerate(ids)])

    def read(table: Table) -> TableRows:
        return [batch[table.name].select(table.names).cast(table.schema)] if table.name in batch else []

    records, upgraded = batch[RECORDS.name], UpgradedRecords(read, len(ids), folder)
    abridged = pc.and_(is_search, pc.not_equal(records["source"].cast(pa.string()), "pubmed"))
    columns = {name: records[name] for name in ("source", "version", "deleted")}
    rows = Rows(records["id"], records[ORDER].to_numpy(), abridged=abridged, **columns)
    for table in (PUBLICATIONS, AUTHORSHIPS, KEYWORDS, AFFILIATIONS, CITATIONS, EXTRAS):
        found = upgraded.rows(table).read_all()
        found = found.append_column("owner", pc.index_in(found[0], records["id"]))
        found = found.sort_by([(name, "ascending") for name in ("owner", "position") if name in found.column_names])
        columns = {name: found[name].combine_chunks() for name in table.names[1:] if name != "source"}
        owners = found["owner"].to_numpy()
        if table is PUBLICATIONS:
            rows.add_publications(owners, **columns)
        elif table is AUTHORSHIPS:
            del columns["position"]
            rows.add_authorships(owners, flags(pc.equal(columns.pop("role"), "editor")), **columns)
        else:
            rows.add(table, owners, **columns)
    return rows.batch
