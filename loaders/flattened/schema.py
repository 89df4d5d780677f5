"""The stored design of flattened and mapped tables, and how a load widens it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from loaders.catalog.tables import PATHS
from mr.errors import BibmillError
from mr.flatten.conversion import TYPE_NAMES
from mr.flatten.names import Names
from mr.flatten.schema import FLAG, prose_in
from mr.model.tables import XML_MARK, Column, Kind, Table

# InnoDB must be able to keep 41 bytes of every text column in a row of 8 KB. A wider table goes on in another.
MAX_COLUMNS = 190

_DESIGN = ("indexes", "parent", "source", "last_id", "key")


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
    """Parents come before their children, and a table before those that it goes on in."""
    tables, numbers = [], {}
    for name, group in groupby(sorted(rows, key=lambda r: (r["table_name"], r["position"])), lambda r: r["table_name"]):
        first, *others = group
        design = json.loads(first["design"])
        design.update(indexes=tuple(design["indexes"]), key=tuple(design["key"]))
        numbers[name] = design.pop("number")
        columns = [Column(r["column_name"], Kind(r["kind"]), path=r["path"] or "", blank=r["blank"]) for r in others]
        tables.append(Table(name, "", (Column("_id", Kind.BIGINT), *columns), path=first["path"], **design))
    parents = {table.path: table.parent for table in tables}

    def depth(path: str) -> int:
        return 1 + depth(parents[path]) if path in parents else 0

    return sorted(tables, key=lambda table: (depth(table.path), numbers[table.name]))


def widened(stored: Sequence[Table], new: Table, table_names: Names) -> list[Table]:
    """The parts of a table once it has taken in a new design. `stored` has its parts so far, if any."""
    if not stored:
        if new.path.startswith("mapping:") and not table_names.takes(new.name):
            raise BibmillError(f"The database has a table {new.name} already, or the prefix makes its name too long. "
                               "Rename it in the mapping, or use --prefix.")  # fmt: skip
        links = tuple(column for column in new.columns if not column.path)
        stored = [replace(new, name=table_names.give(new.path, new.name), columns=links, last_id=0)]
    if (stored[0].key, stored[0].parent) != (new.key, new.parent):
        raise _conflict(f"the table {stored[0].name} has another key or parent in the database")
    coming = {column.path: column for column in new.columns if column.path}
    parts = [replace(p, columns=tuple(_widest(c, coming.pop(c.path, None), p) for c in p.columns)) for p in stored]
    names = Names.for_columns(name for part in parts for name in part.names)
    is_wide = len(new.columns) > MAX_COLUMNS  # a merge looks for the key in the first part
    for column in sorted(coming.values(), key=lambda column: is_wide and column.name not in new.key):
        if len(parts[-1].columns) >= MAX_COLUMNS:
            name = table_names.give(f"{new.path} {len(parts) + 1}", f"{parts[0].name}_{len(parts) + 1}")
            parts.append(replace(parts[0], name=name, columns=parts[0].columns[:1], indexes=("_id",)))
        kind = FLAG if column.blank and stored[0].last_id else column.kind  # the stored rows lack it
        column = replace(column, name=names.give(column.path, column.name), kind=kind)
        parts[-1] = replace(parts[-1], columns=(*parts[-1].columns, column))
    last_id = stored[0].last_id + new.last_id
    return [replace(p, last_id=last_id, indexes=tuple(n for n in p.indexes if n in p.names)) for p in parts]


def _widest(stored: Column, new: Column | None, table: Table) -> Column:
    """A column that holds the stored values and the new ones. `new` is None if the input lacks its path."""
    if stored.blank and (new is None or new.blank):
        return stored if new and new.kind == stored.kind else replace(stored, kind=FLAG)
    if new is None or new.blank:
        return stored
    if table.path.startswith("mapping:") and new.kind != stored.kind:
        have, want = TYPE_NAMES[stored.kind], TYPE_NAMES[new.kind]
        raise _conflict(f"{table.name}.{stored.name} has the type {have} in the database, and {want} in the mapping")
    return replace(stored, kind=new.kind if stored.blank or new.kind == stored.kind else Kind.TEXT, blank=False)


def check_fit(stored: Sequence[Table], new: Sequence[Table]) -> None:
    """Refuse what no widening can bring together: an element that is a table or prose on one side only."""
    for one, other, change in ((stored, new, "the input"), (new, stored, "the database")):
        tables = {table.path for table in other} - {table.path for table in one}
        prose = prose_in(other) - prose_in(one)
        paths = {path for table in one for path in (table.path, *(column.path for column in table.columns))}
        for path in sorted(path for path in paths if "/" in path):
            steps = path.removesuffix(XML_MARK).split("/")
            for depth in range(1, len(steps) + 1):
                above = "/".join(steps[:depth])
                if depth > 1 and above in tables:
                    raise _conflict(f"{above} repeats in {change} only, so a column would have to become a table")
                if above in prose and depth < len(steps) and not steps[depth].startswith("@"):
                    raise _conflict(f"{above} has text beside its child elements in {change} only")


def _conflict(cause: str) -> BibmillError:
    return BibmillError(f"Cannot merge: {cause}.\nLoad all the files together with --replace, or use --prefix.")
