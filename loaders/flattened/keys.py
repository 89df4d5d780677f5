"""Keys, by which a later record takes the place of an earlier one, and the deletion of records with all their rows."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from loaders.target import Tables, only
from mr.errors import BibmillError
from mr.flatten.named_fields import named_field
from mr.flatten.paths import without_namespaces
from mr.flatten.schema import indexes, is_record_table
from mr.model.tables import Table
from mr.xmlscan.layout import local


def keyed_sources(designs: dict[str, Sequence[Table]], paths: dict[str, tuple[str, ...]]) -> dict[str, Table]:
    """The table of records, with its key, of each source that has the paths of its --key. One of them must."""
    keyed: dict[str, Table] = {}
    faults: dict[tuple[str, ...], BibmillError] = {}
    for source, key in paths.items():
        for records in filter(is_record_table, designs[source]):
            try:
                columns = tuple(dict.fromkeys(_key_column(records, designs[source], path) for path in key))
                keyed[source] = replace(records, key=columns, key_paths=key)
            except BibmillError as error:
                faults.setdefault(key, error)
    for key, fault in faults.items():
        if not any(table.key_paths == key for table in keyed.values()):
            raise fault
    return keyed


def _key_column(records: Table, tables: Sequence[Table], path: str) -> str:
    """A column, named by its path from the record or by its own name."""
    names: dict[str, str] = {}
    for column in (column for column in records.columns if column.path):
        field = named_field(column.path)
        own = f"{field.items}[{field.naming}='{field.name}']{field.attribute}" if field else column.path
        names.setdefault(_relative(own), column.name)
    steps = ["@" * step.startswith("@") + local(step.lstrip("@")) for step in path.split("/")]
    plain, known = "/".join(steps), {name: name for name in names.values()} | names
    for spelling in (path.replace('"', "'"), plain, "/".join(steps[steps[0] in (".", records.path) :])):
        if spelling in known:
            return known[spelling]
    lists = (_relative(table.path) for table in tables if table.parent == records.path)
    if any(re.match(re.escape(items) + r"($|[/\[])", plain) for items in lists):
        raise BibmillError(f"--key {path}: a <{records.path}> can have several of these. Give another, or a mapping.")
    likely = ", ".join(difflib.get_close_matches(path, names, 3) or list(names)[:5])
    raise BibmillError(f"--key {path}: no <{records.path}> has that path. They have {likely}.")


def _relative(path: str) -> str:
    return without_namespaces(path).partition("/")[2] or "."


def with_key(table: Table, keyed: Table) -> Table:
    """A table of records with the key of another design of it. A removal may have left no record that has the key."""
    key = keyed.key if {*keyed.key} <= {*table.names} else ()
    return replace(table, key=key, key_paths=keyed.key_paths, indexes=indexes(False, key))


def superseded(rows: pa.Table, deletions: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Of rows with `_id` and a key, the ids of those that a later one of their key replaces, and of those it deletes.

    The deletions themselves are among the second.
    """
    rows = rows.drop_null()
    key = rows.column_names[1:]
    rows = rows.join(rows.group_by(key).aggregate([("_id", "max")]).rename_columns([*key, "_last id"]), key)
    is_deleted = pc.is_in(rows["_last id"], deletions)
    is_replaced = pc.and_not(pc.less(rows["_id"], rows["_last id"]), is_deleted)
    return rows["_id"].filter(is_replaced).combine_chunks(), rows["_id"].filter(is_deleted).combine_chunks()


def delete_records(tables: Tables, parts: Sequence[Table], root: str, ids: pa.Array) -> dict[str, pa.Array]:
    """Delete some rows of the table at a path with all that hangs from them. Gives their ids by table name."""
    going, gone = {root: ids}, {}
    for part in parts:
        if part.path not in going and len(going.get(part.parent, ())):
            keys = pa.table({"_parent_id": going[part.parent]})
            going[part.path] = tables.fetch(only(part, "_id"), keys)["_id"].combine_chunks()
        if len(going.get(part.path, ())):
            tables.delete(part, pa.table({"_id": going[part.path]}))
            gone[part.name] = going[part.path]
    return gone
