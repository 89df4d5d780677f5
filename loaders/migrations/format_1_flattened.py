"""Flattened and mapped tables of format 1, which had no `_load`, no stored shape and no `is_mapped`.

Names, types and values stay as they are.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import pyarrow as pa

from loaders.catalog.history import Load
from loaders.flattened.schema import from_rows, to_rows
from loaders.metadata import PATHS
from loaders.target import Rows, Target
from mr.flatten.forms import forms_of, written
from mr.flatten.names import Names
from mr.flatten.paths import parent_of, without_namespaces
from mr.flatten.schema import DOCUMENT_ID, LOAD, is_flag, prose_in, unmarked
from mr.flatten.shape import Facts, Shape, to_text
from mr.model.tables import Kind, Table

_FORMS = {Kind.BIGINT: ["integer"], Kind.DOUBLE: ["fraction"], Kind.DATE: ["date"]}
_NOW_OURS = (LOAD.name, DOCUMENT_ID.name)


def upgraded(target: Target, loads: list[Load], taken: set[str]) -> tuple[dict[Table, Rows], dict[str, str]]:
    """The tables to build anew, and the new name of each that had a `taken` one."""
    existing = {name.casefold() for name in target.existing()}
    if (target.prefix + PATHS.name).casefold() not in existing:
        return {}, {}

    def read(table: Table) -> Rows:
        return target.stored.read(table) if (target.prefix + table.name).casefold() in existing else []

    before = from_rows(target.stored.fetch(PATHS).to_pylist())
    ranks = {table.path: (_depth(table, before), place) for place, table in enumerate(before)}
    before.sort(key=lambda table: ranks[table.path])
    names = Names.for_tables([*taken, *(table.name for table in before)], target.prefix)
    renamed = {t.name: names.give(t.path, [[t.name, "xml"]]) for t in before if t.name in taken}
    for old, new in renamed.items():
        target.say(f"The table {target.prefix}{old} is now {target.prefix}{new}, since publications need its name.")
    after = {
        replace(new, name=renamed.get(new.name, new.name)): old for new, old in upgraded_design(before, read).items()
    }
    # Of several inputs it is not known which had which rows.
    inputs = Counter(load.source for load in loads)
    numbers = {load.source: load.number for load in loads if inputs[load.source] == 1}
    tables = {
        new: with_load(read(old), new, numbers.get(old.source))
        for new, old in after.items()
        if (target.prefix + old.name).casefold() in existing
    }
    return tables | {PATHS: pa.Table.from_pylist(to_rows(after), PATHS.schema).to_batches()}, renamed


def with_load(rows: Rows, table: Table, number: int | None) -> Rows:
    """Rows of format 1 as those of the upgraded `table`."""
    for batch in rows:
        if LOAD in table.columns:
            batch = batch.append_column(LOAD.name, pa.repeat(pa.scalar(number, pa.int32()), len(batch)))
        yield batch.rename_columns(table.names).cast(table.schema)


def _depth(table: Table, tables: Sequence[Table]) -> int:
    return 1 + _depth(next(t for t in tables if t.path == table.parent), tables) if table.parent else 0


def upgraded_design(tables: Sequence[Table], read: Callable[[Table], Rows]) -> dict[Table, Table]:
    """Each of some tables in format 2, with its old self."""
    design, seen = {}, set()
    for old in tables:
        # An element or a mapping's column may have had a name that is now bibmill's.
        names = {name: f"{name}_own" if name.lower() in _NOW_OURS else name for name in old.names}
        columns = tuple(replace(column, name=names[column.name]) for column in old.columns)
        table = replace(old, columns=columns, is_mapped=old.path.startswith("mapping:"))
        if table.path not in seen:  # else it continues a wide table
            seen.add(table.path)
            table = replace(table, columns=(*columns, LOAD))
            if not table.parent and not table.is_mapped:
                table = replace(table, shape=to_text(_shape([t for t in tables if t.source == table.source], read)))
        design[table] = old
    return design


def _shape(tables: Sequence[Table], read: Callable[[Table], Rows]) -> Shape:
    """One that gives these tables. Its counts say only what repeats, and what every row has; others are 0."""
    shape: Shape = {}
    prose = prose_in(tables)

    def note(path: str, count: int = 0) -> Facts:
        if path not in shape:
            if "/" in path:
                note(parent_of(path))
            written = without_namespaces(path.rpartition("/")[2]).lstrip("@")
            shape[path] = Facts([len(shape)], written, count, count, prose=path in prose)
        return shape[path]

    for table in tables:
        own = note(table.path)
        own.count, own.parents = table.last_id, 0 if table.parent else table.last_id
        for column in (column for column in table.columns if column.path):
            facts = note(unmarked(column.path), table.last_id * (column.blank and not is_flag(column)))
            facts.forms = None if column.blank else _FORMS.get(column.kind, [])
        for path, forms in _number_forms(table, read).items():
            shape[path].forms = forms
    return shape


def _number_forms(table: Table, read: Callable[[Table], Rows]) -> dict[str, list[str]]:
    """All the forms that the stored numbers have, so that 10 and 9.5 can still meet in a column of doubles."""
    numbers = [column for column in table.columns if column.path and column.kind in (Kind.BIGINT, Kind.DOUBLE)]
    found: dict[str, list[str]] = {}
    for rows in read(table) if numbers else ():
        for column in numbers:
            if len(values := rows[column.name].drop_null().unique()):
                forms = forms_of(written(values, _FORMS[column.kind][0]))
                found[column.path] = [form for form in found.get(column.path, forms) if form in forms]
    return found
