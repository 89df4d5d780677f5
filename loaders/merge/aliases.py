"""Keeping `bibmill_aliases` in step with `person_names` in a merge."""

import pyarrow as pa
import pyarrow.compute as pc

from loaders.merge.scratch_db import ScratchDB
from loaders.merge.stored_records import Ids
from loaders.target import Tables
from mr.model.tables import ALIASES, ALIASES_SQL, PERSON_NAMES

_OF_CHANGED_PERSONS = """
SELECT DISTINCT name FROM (FROM old UNION FROM new)
SEMI JOIN ((FROM old EXCEPT FROM new) UNION (FROM new EXCEPT FROM old)) USING (person_id)
"""
_CHANGES = f"""
SELECT name, new.author FROM stored FULL JOIN ({ALIASES_SQL.format(person_names="person_names")}) new USING (name)
WHERE stored.author IS DISTINCT FROM new.author
"""


def exchange_names(tables: Tables, scratch: ScratchDB, leaving: Ids, new: pa.Table) -> tuple[Ids, pa.Table]:
    """Put new rows of `person_names` in the place of those of the `leaving` ids. Gives the old names, and the changes
    that the aliases then need: each `name` with its new `author`, or with NULL if it is no longer an alias."""
    old = tables.take(PERSON_NAMES, pa.table({"person_id": leaving}))
    tables.fill(PERSON_NAMES, new.to_batches())
    if not (old or new):
        return old["name"], ALIASES.schema.empty_table()
    names = scratch.ask(_OF_CHANGED_PERSONS, old=old, new=new)
    listings = tables.fetch(PERSON_NAMES, names)
    renaming = listings.filter(pc.greater(listings["position"], 1))["person_id"]
    primaries = tables.fetch(PERSON_NAMES, pa.table({"person_id": renaming, "position": pa.repeat(1, len(renaming))}))
    return old["name"], scratch.ask(
        _CHANGES, stored=tables.fetch(ALIASES, names), person_names=pa.concat_tables([listings, primaries])
    )


def apply(tables: Tables, changes: pa.Table) -> None:
    tables.delete(ALIASES, changes.select(["name"]))
    tables.fill(ALIASES, changes.drop_null().cast(ALIASES.schema).to_batches())
