"""Taking records out of the bibliographic tables and putting others in, with all that derives from them."""

import pyarrow as pa
import pyarrow.compute as pc

from loaders.catalog.update import LoadChange
from loaders.merge import aliases
from loaders.merge.scratch_db import ScratchDB
from loaders.merge.stored_records import Ids, StoredRecords, exchange, fetch_by, minus, union
from loaders.merge.tally import Tally
from loaders.metadata import VERSIONS
from loaders.target import Tables, only
from mr.clean.references import read_references
from mr.model.batch import Records
from mr.model.derived import DUPLICATES, REFERENCES, decided, needs_matching
from mr.model.tables import AUTHORSHIPS, CITATIONS, DBLP, PERSON_NAMES, PERSONS, PUBLICATIONS, RECORD_TABLES
from mr.pipeline.partitions import MATCHED_BY, among

# The first column of each is a record's id.
OWNED = (*RECORD_TABLES, VERSIONS)


def merge(
    tables: Tables,
    scratch: ScratchDB,
    change: LoadChange,
    leaving: Ids,
    entering: Records,
    decisions: pa.Table,
    redecided: pa.Table,
) -> pa.Array:
    """Delete the `leaving` records and add the `entering` ones. `redecided` has the decisions that came or went.

    Gives the ids of all records that changed, or whose work or credits did.
    """
    sources = change.sources_before | change.sources_after
    had_keys, has_keys = needs_matching(change.sources_before), needs_matching(change.sources_after)
    has_persons = bool(sources - {DBLP})
    records = StoredRecords(tables, scratch.folder)
    tally = Tally(tables, records, scratch, has_persons)
    new_ids = union(entering[PUBLICATIONS.name]["id"], entering[PERSONS.name]["id"])
    ids = union(leaving, new_ids)

    old_names, realiased = aliases.exchange_names(tables, scratch, leaving, entering[PERSON_NAMES.name])
    renamed = fetch_by(tables, only(AUTHORSHIPS, "publication_id"), realiased["name"], "name")[0]
    tally.withdraw(union(leaving, renamed))
    tally.withdraw(new_ids, are_stored=False)
    aliases.apply(tables, realiased)
    old = records.records(leaving if has_persons else leaving[:0])
    for table in MATCHED_BY:
        records.replace(table, ids, entering[table.name])
    for table in OWNED:
        if table is not PERSON_NAMES:  # and publications wait for their `duplicate_of`
            exchange(tables, table, leaving, entering[table.name].slice(0, 0 if table is PUBLICATIONS else None))
    exchange(tables, REFERENCES, leaving, read_references(entering[CITATIONS.name]))

    marked = moved = union()
    if had_keys or has_keys:
        from loaders.merge import works  # the matchers take time to import, and dblp alone needs neither

        if not had_keys:
            works.store_all_keys(tables, scratch)
        matched = works.rematch(tables, records, scratch, old, records.records(new_ids))
        on_works = decided(decisions, "work")
        seeds = union(matched, _ids_of(decided(redecided, "work")), _common(_ids_of(on_works), ids))
        marked, moved = works.regroup(tables, records, tally, scratch, seeds, on_works)
        if not has_keys:
            works.drop_all_keys(tables)
    marked = minus(marked, ids)
    publications = records.get(PUBLICATIONS, union(new_ids, marked))
    exchange(tables, PUBLICATIONS, marked, _marked(tables, publications) if has_persons else publications)

    if has_persons:
        from loaders.merge import persons

        names = union(old_names, entering[PERSON_NAMES.name]["name"], *map(_dblp_authors, (old, entering)))
        on_persons, redone = decided(decisions, "person"), decided(redecided, "person")
        # A decision can change what an earlier one means, and with dblp alone none applies.
        all_again = redone or change.sources_before != change.sources_after
        touched = union(ids, moved, _ids_of(redone), _ids_of(on_persons if all_again else redone))
        on_persons = on_persons if change.sources_after - {DBLP} else on_persons[:0]
        persons.reidentify(tables, records, tally, scratch, touched, names if DBLP in sources else None, on_persons)
    tally.finish()
    return tally.withdrawn


def _marked(tables: Tables, publications: pa.Table) -> pa.Table:
    duplicates = fetch_by(tables, DUPLICATES, publications["id"])
    marks = duplicates["duplicate_of"].take(pc.index_in(publications["id"], duplicates["id"]))
    return publications.set_column(PUBLICATIONS.names.index("duplicate_of"), "duplicate_of", marks)


def _dblp_authors(records: Records) -> Ids:
    publications = records[PUBLICATIONS.name]
    return among(records[AUTHORSHIPS.name], publications["id"].filter(pc.equal(publications["source"], DBLP)))["name"]


def _ids_of(decisions: pa.Table) -> pa.Array:
    return union(decisions["id_a"], decisions["id_b"])


def _common(some: Ids, others: Ids) -> Ids:
    return some.filter(pc.is_in(some, others))
