"""The stored design of flattened and mapped tables: its rows in `bibmill_paths`, and the parts of a wide table."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from loaders.catalog.history import LoadHistory
from loaders.metadata import PATHS
from loaders.target import Target
from mr.errors import BibmillError
from mr.flatten.conversion import TYPE_NAMES
from mr.flatten.mapping import DELETED, MAX_NAME
from mr.flatten.names import Names
from mr.flatten.schema import LOAD
from mr.model.tables import Column, Kind, Table, table_from

# InnoDB must be able to keep 41 bytes of every text column in a row of 8 KB. A wider table continues in another.
MAX_COLUMNS = 190

_DESIGN = ("indexes", "parent", "source", "last_id", "key", "is_mapped", "shape", "mapping", "roots", "key_paths")


def stored_design(target: Target) -> list[Table]:
    """The flattened and mapped tables that a database has."""
    history = LoadHistory.of(target)
    with target.explained():
        return [t for t in from_rows(history.rows(PATHS)) if t.source in history.sources.get(t.name, ())]


def to_rows(tables: Iterable[Table]) -> list[dict[str, Any]]:
    rows = []
    for number, table in enumerate(tables):
        design = json.dumps({name: getattr(table, name) for name in _DESIGN} | {"number": number})
        for position, column in enumerate(table.columns, 1):
            path, own = (table.path, design) if position == 1 else (column.path or None, None)
            values = (table.name, position, column.name, path, column.kind.value, column.blank, own)
            rows.append(dict(zip(PATHS.names, values, strict=True)))
    return rows


def from_rows(rows: Iterable[dict[str, Any]]) -> list[Table]:
    """In the order in which `to_rows` had them."""
    tables = {}
    for name, group in groupby(sorted(rows, key=lambda r: (r["table_name"], r["position"])), lambda r: r["table_name"]):
        first, *others = group
        design = json.loads(first["design"])
        number = design.pop("number")
        columns = [Column(r["column_name"], Kind(r["kind"]), path=r["path"] or "", blank=r["blank"]) for r in others]
        table = table_from({"name": name, "doc": "", "columns": [], "path": first["path"], **design})
        tables[number] = replace(table, columns=(Column("_id", Kind.BIGINT), *columns))
    return [tables[number] for number in sorted(tables)]


def in_parts(table: Table, stored: Sequence[Table], table_names: Names, afresh: bool) -> list[Table]:
    """A table, and those that a wide one continues in. Unless `afresh`, a column stays in its `stored` part."""
    stored = [part for part in stored if part.path == table.path]
    place = {column.path: number for number, part in enumerate(stored) for column in part.columns if column.path}
    place = {column.path: place[column.path] for column in table.columns if column.path in place and not afresh}
    sizes = [list(place.values()).count(number) for number in range(max(place.values(), default=0) + 1)]
    room = MAX_COLUMNS - sum(not column.path for column in table.columns)
    coming = (column for column in table.columns if column.path and column.path not in place)
    for column in sorted(coming, key=lambda column: column.name not in table.key):  # one part must have the whole key
        if sizes[-1] >= (room if len(sizes) == 1 else MAX_COLUMNS - 1):
            sizes.append(0)
        place[column.path] = len(sizes) - 1
        sizes[-1] += 1
    parts = [replace(table, columns=tuple(column for column in table.columns if not place.get(column.path)))]
    for number in (number for number, size in enumerate(sizes) if number and size):
        wish = [[f"{table.name}_{number + 1}"]]
        name = stored[number].name if number < len(stored) else table_names.give(f"{table.path} {number + 1}", wish)
        columns = (table.columns[0], *(column for column in table.columns if place.get(column.path) == number))
        parts.append(replace(table, name=name, columns=columns, shape="", mapping=""))
    return [replace(part, indexes=tuple(name for name in part.indexes if name in part.names)) for part in parts]


def mapped_design(stored: Sequence[Table], new: Sequence[Table], table_names: Names, prefix: str) -> list[Table]:
    """The tables of a mapping, with the tables and columns that earlier mappings had. Each is in one part."""
    tables: dict[str, Table] = {}
    for part in stored:
        first = tables.setdefault(part.path, replace(part, columns=tuple(c for c in part.columns if not c.path)))
        tables[part.path] = _with_columns(first, part.columns)
    for table in new:
        table = replace(table, columns=tuple(column for column in table.columns if column != DELETED))
        if old := tables.get(table.path):
            if (old.key, old.parent) != (table.key, table.parent):
                raise _conflict(f"the table {old.name} has another key or parent in the database")
            table = _with_columns(replace(old, mapping=table.mapping), table.columns)
        elif not table_names.is_free(table.name) or len(prefix + table.name) > MAX_NAME:
            raise BibmillError(
                f"The database has a table {table.name} already, or the prefix makes its name too long. "
                "Rename it in the mapping, or use --prefix."
            )
        table_names.keep(table.name)
        tables[table.path] = table
    return list(tables.values())


def _with_columns(table: Table, columns: Iterable[Column]) -> Table:
    stored, names, added = {c.path: c for c in table.columns}, Names.for_columns(chosen=True), []
    for name in table.names:
        names.keep(name)
    for column in (column for column in columns if column.path):
        if (old := stored.get(column.path)) is None:
            name = column.name if names.is_free(column.name) else names.give(column.path, [[column.name]])
            added.append(replace(column, name=name))
        elif old.kind != column.kind:
            have, want = TYPE_NAMES[old.kind], TYPE_NAMES[column.kind]
            raise _conflict(f"{table.name}.{old.name} has the type {have} in the database, and {want} in the mapping")
    return replace(table, columns=(*(column for column in table.columns if column != LOAD), *added, LOAD))


def _conflict(cause: str) -> BibmillError:
    return BibmillError(f"Cannot merge: {cause}.\nLoad all the files together with --replace, or use --prefix.")
