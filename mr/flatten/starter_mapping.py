"""Writes a mapping that gives about the tables of flattening, for a user to prune and rename."""

import re
from collections import Counter

from mr.errors import printable
from mr.flatten.conversion import TYPE_NAMES
from mr.flatten.named_fields import named_field
from mr.flatten.names import Names
from mr.flatten.paths import parent_of, without_namespaces
from mr.flatten.schema import design, unmarked
from mr.flatten.shape import Shape
from mr.model.tables import Column, Kind

_HEAD = """\
# Load with: bibmill load INPUT --mapping THIS_FILE
# Delete what you do not need, and rename tables and columns. Give a table of records a
# key = "column" to have later loads replace the records that come again.
"""
_UNTYPED = "# Only a sample was read, so every column is text. The types that the sample fits are in the comments.\n"


def starter_mapping(shape: Shape, is_sample: bool) -> str:
    """A type is given only where it is sure, so that the mapping loads as it is."""
    tables, alike = design(shape, Names.for_tables()), Counter(map(without_namespaces, shape))
    names = {table.path: table.name for table in tables}

    def relative(path: str, start: str) -> str:
        """A step keeps its prefix only where that tells it from another."""
        steps: list[str] = []
        while path != start:
            field = named_field(path)
            own = field.items + field.attribute if field else path
            step = without_namespaces(own.rpartition("/")[2])
            if alike[without_namespaces(own)] > 1:
                step = "@" * step.startswith("@") + shape[own].written
            if field and not field.attribute:
                quote = '"' if "'" in field.name else "'"
                step += f"[{field.naming}={quote}{' '.join(field.name.split())}{quote}]"
            steps.insert(0, step)
            path = parent_of(path)
        return _quoted("/".join(steps) or ".")

    def line(column: Column, table: str) -> str:
        value, example = relative(column.path, table), shape[column.path].example
        notes = [printable(" ".join(example.split())[:40])] if example else []
        if not column.blank and column.kind != Kind.TEXT:
            if is_sample:
                notes.insert(0, TYPE_NAMES[column.kind])
            else:
                value = f'{{ path = {value}, type = "{TYPE_NAMES[column.kind]}" }}'
        return f"{_key(column.name)} = {value}  # {': '.join(notes)}".removesuffix("  # ")

    lines = [_HEAD + _UNTYPED * is_sample]
    for table in tables:
        lines.append(f"[tables.{_key(table.name)}]")
        if table.parent:
            lines += [f"parent = {_quoted(names[table.parent])}", f"path = {relative(table.path, table.parent)}"]
        else:
            lines.append(f"record = {_quoted(table.path)}")
        if columns := [column for column in table.columns if column.path == unmarked(column.path) != ""]:
            lines += ["", f"[tables.{_key(table.name)}.columns]", *(line(column, table.path) for column in columns)]
        lines.append("")
    return "\n".join(lines)


def _key(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_]+", name) else _quoted(name)


def _quoted(text: str) -> str:
    return '"' + "".join(c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08X}" for c in text) + '"'
