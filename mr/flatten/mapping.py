"""Reads a mapping: the user's own tables, in TOML. docs/mappings.md describes the file."""

import difflib
import re
import tomllib
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from mr.errors import BibmillError
from mr.flatten.conversion import TYPES, is_format
from mr.flatten.names import Names, joined
from mr.flatten.schema import LOAD, indexes, links
from mr.model.tables import Column, Kind, Table
from mr.xmlscan.layout import local
from mr.xmlscan.paths import PARENT, parse_path

_SETTINGS = ("record", "parent", "path", "key", "deleted", "deletion_record", "columns")
MAX_NAME = 64  # characters, which is MySQL's limit
# In a reducer's output, the table of a record that can be a deletion has this too. It is not stored.
DELETED = Column("_deleted", Kind.BOOLEAN)


@dataclass(frozen=True)
class Field:
    """How one column is filled."""

    paths: tuple[str, ...]  # the first that has a value counts
    formats: tuple[str, ...]
    nulls: tuple[str, ...]
    join: str | None


@dataclass(frozen=True)
class Rule:
    """How one table is filled: a row for each element at a path from its parent's, or for each record of a tag."""

    table: Table
    paths: tuple[str, ...]
    fields: tuple[Field, ...]
    depth: int  # of its elements below the record, at least
    deleted: tuple[str, ...]  # a record is a deletion if one of these paths finds something ...
    deletions: tuple[str, ...]  # ... or if it has one of these tags, which are among `paths`

    @property
    def inherits(self) -> bool:
        """Whether a column reads an attribute of the element around the record."""
        return any(min(_depths(path, self.depth)) < 0 for field in self.fields for path in field.paths)


def _depths(path: str, start: int) -> list[int]:
    """The depth below the record at the start of a path and after each of its steps."""
    moves = (-1 if step == PARENT else int(step.names != (".",)) for step in parse_path(path).steps)
    return list(accumulate(moves, initial=start))


class _Section:
    """A TOML table that knows its place in the file, and refuses what it does not expect."""

    def __init__(self, file: object, place: str, content: Any, *keys: str) -> None:
        self.file, self.place, self.content = file, place, content
        if not isinstance(content, dict):
            raise self.mistake(f"it should be a table, not {content!r}")
        if keys and (key := next((key for key in content if key not in keys), None)) is not None:
            raise self.mistake(
                f"'{key}' is unknown. Use {' or '.join(difflib.get_close_matches(key, keys, 1) or keys)}"
            )

    def mistake(self, text: str) -> BibmillError:
        return BibmillError(f"{self.file}, {self.place}: {text}.")

    def texts(self, key: str, default: tuple[str, ...] = ()) -> tuple[str, ...]:
        """A text or a list of texts."""
        value = self.content.get(key, list(default))
        values = tuple(value) if isinstance(value, list) else (value,)
        if not all(isinstance(item, str) for item in values):
            raise self.mistake(f"{key} should be a text in quotes, or a list of them")
        return values

    def text(self, key: str) -> str | None:
        if not isinstance(value := self.content.get(key), str | None):
            raise self.mistake(f"{key} should be a text in quotes")
        return value

    def paths(self, default: tuple[str, ...] = (), key: str = "path") -> tuple[str, ...]:
        for path in (paths := self.texts(key, default)):
            try:
                parse_path(path)
            except ValueError as error:
                raise self.mistake(str(error)) from None
        if not paths and key == "path":
            raise self.mistake("it needs a path")
        return paths

    def claim(self, name: str, names: Names) -> None:
        if not name or len(name) > MAX_NAME or joined([name]) != name or any(map(str.isspace, name)):
            raise self.mistake(f"a name has up to {MAX_NAME} letters, digits and underscores")
        if not names.is_free(name):
            raise self.mistake("bibmill uses this name itself, or it differs from another only by case or accents")
        names.keep(name)


def mapping_text(file: Path) -> str:
    """Exactly as it is in the file, since its digest is part of each input's."""
    try:
        return file.read_bytes().decode()
    except OSError as error:
        raise BibmillError(f"The mapping {file} cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise BibmillError(f"The mapping {file} is not UTF-8, as TOML must be. Save it as UTF-8.") from None


def parse_mapping(toml: str, file: object) -> tuple[Rule, ...]:
    """The rules, parents first. Raises BibmillError with the place of a mistake in the `file`."""
    try:
        content = tomllib.loads(toml.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise BibmillError(f"{file} is not valid TOML: {error}.") from None
    top = _Section(file, "top", content, "null", "tables")
    if not content.get("tables"):
        raise top.mistake("there is no table. `bibmill inspect FILE --mapping` prints a mapping to start from")
    rules: dict[str, Rule] = {}
    names = Names.for_tables()
    for name, table in _Section(file, "tables", content["tables"]).content.items():
        section = _Section(file, f"tables.{name}", table, *_SETTINGS)
        section.claim(name, names)
        rules[name] = _rule(name, section, rules, top.texts("null"))
    parents = {rule.table.parent for rule in rules.values()}
    for name, rule in rules.items():
        if not rule.fields and rule.table.path not in parents:
            raise _Section(file, f"tables.{name}", {}).mistake(f"it has no column. Add [tables.{name}.columns]")
    return tuple(
        rule if rule.table.parent else replace(rule, table=replace(rule.table, mapping=toml)) for rule in rules.values()
    )


def _rule(name: str, section: _Section, earlier: dict[str, Rule], nulls: tuple[str, ...]) -> Rule:
    parent, tags, key = section.text("parent"), section.texts("record"), section.texts("key")
    if bool(tags) == bool(parent) or (tags and "path" in section.content):
        raise section.mistake("give either record, or parent and path")
    if parent and parent not in earlier:
        raise section.mistake(f"its parent '{parent}' is not a table above it")
    if parent and key:
        raise section.mistake("only a table of records has a key; this one's rows go with their parent's")
    deleted, deletions = section.paths(key="deleted"), tuple(map(local, section.texts("deletion_record")))
    if (deleted or deletions) and not key:
        raise section.mistake("a deletion needs a key, which says what it deletes")
    if any(min(_depths(path, 0)) < 0 for path in deleted):
        raise section.mistake("deleted leads out of the record")
    paths = section.paths() if parent else (*map(local, tags), *deletions)
    if parent and (len(paths) > 1 or parse_path(paths[0]).attribute):
        raise section.mistake("its path should be one path to elements; a step may be `this|that`")
    depths = _depths(paths[0], earlier[parent].depth) if parent else [0]
    if min(depths) < 0:
        raise section.mistake(f"'{paths[0]}' leads out of the record")
    taken = {tag for rule in earlier.values() if not rule.table.parent for tag in rule.paths}
    if tags and not all(re.fullmatch(r"[^\s/<>@\[]+", tag) and tag not in taken for tag in paths):
        raise section.mistake('record is an element\'s name that no other table has; for a second, use path = "."')
    written = _Section(section.file, f"{section.place}.columns", section.content.get("columns", {})).content
    if missing := [column for column in key if column not in written]:
        raise section.mistake(f"the key '{missing[0]}' is not one of its columns")
    key = tuple(dict.fromkeys(key))

    names, columns, fields = Names.for_columns(chosen=True), [], []
    for column, value in written.items():
        content = {"path": value} if isinstance(value, str | list) else value
        inner = _Section(
            section.file, f"{section.place}.columns.{column}", content, "path", "type", "format", "null", "join"
        )
        inner.claim(column, names)
        kind, field = _field(column, inner, nulls)
        for path in field.paths:
            *inside, last = _depths(path, depths[-1])
            if min(inside, default=0) < 0 or (last < 0 and not parse_path(path).attribute):
                raise inner.mistake(f"'{path}' leads out of the record, where only ../@name can be read")
        columns.append(Column(column, kind, path=column))
        fields.append(field)
    source = earlier[parent].table.source if parent else f"mapping:{name}"
    above = earlier[parent].table.path if parent else ""
    every = (*links(bool(parent)), *columns, LOAD, *[DELETED] * bool(deleted or deletions))
    table = Table(
        name, "", every, indexes(bool(parent), key), f"mapping:{name}", above, source, key=key, is_mapped=True
    )
    return Rule(table, paths, tuple(fields), depths[-1], deleted, deletions)


def _field(name: str, section: _Section, nulls: tuple[str, ...]) -> tuple[Kind, Field]:
    kind = TYPES.get((section.text("type") or "text").lower())
    if kind is None:
        raise section.mistake(f"the type should be one of {', '.join(TYPES)}")
    field = Field(section.paths((name,)), section.texts("format"), section.texts("null", nulls), section.text("join"))
    if field.formats and kind not in (Kind.DATE, Kind.TIMESTAMP):
        raise section.mistake('a format needs type = "date" or "timestamp"')
    for format in field.formats:
        if not is_format(format):
            raise section.mistake(f"'{format}' is not a format such as %Y%m%d or %d.%m.%Y %H:%M")
    if field.join is not None and kind != Kind.TEXT:
        raise section.mistake("joined values are text: leave out the type")
    return kind, field
