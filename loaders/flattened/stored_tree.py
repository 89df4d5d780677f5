"""Rows of flattened tables as the elements that they came from, so that they can be cut into other tables."""

import html
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.flatten.forms import forms_of, kind_of, written
from mr.flatten.markup import IN_TEXT, IN_VALUE, concatenated, escaped
from mr.flatten.named_fields import named_field
from mr.flatten.paths import is_attribute, parent_of
from mr.flatten.schema import outside_prose, prose_in, unmarked
from mr.flatten.shape import Shape
from mr.flatten.tree import Places, Tree
from mr.model.arrays import Index, arrow, flags, spread, starts_group
from mr.model.tables import TEXT_MARK, XML_MARK, Kind, Table
from mr.xmlscan.layout import local


class _Level(NamedTuple):
    """The elements or attributes at one path, in document order."""

    parents: Index  # places at the parent's path
    texts: pa.Array
    xml: pa.Array | None = None  # if it is stored as prose


class StoredTree(Tree):
    """Some records. `rows` has all their rows by table path, in document order, with columns named by their paths.

    An element shows by a value in it or beneath it, or by the shape saying that every parent has it.
    """

    def __init__(self, tables: Sequence[Table], shape: Shape, rows: dict[str, pa.RecordBatch]) -> None:
        super().__init__()
        self._shape, self._rows = shape, rows
        self._kinds = {column.path: column.kind for table in tables for column in table.columns}
        self._levels: dict[str, _Level] = {}
        home = _stored_table_paths(tables, shape)
        above = {t.path: np.searchsorted(rows[t.parent]["_id"], rows[t.path]["_parent_id"]) for t in tables if t.parent}
        present = self._present(home, above)
        for path, own in present.items():
            parents = present[parent_of(path)].searchsorted(above.get(path, own)) if "/" in path else own
            columns = rows[home[path]]
            xml = columns[path + XML_MARK].take(arrow(own)) if path + XML_MARK in self._kinds else None
            self._levels[path] = _Level(parents, self._written(columns, path, own), xml)
        self._restore_lists()

    def ids(self, path: str) -> Index | None:
        """The `_id` of each element, if its path has a table."""
        return self._rows[path]["_id"].to_numpy() if path in self._rows else None

    def count(self, path: str) -> int:
        return len(self._level(path).parents)

    def facts(self) -> Shape:
        """The shape of these records alone."""
        shape = {}
        for path, (parents, _, xml) in self._levels.items():
            if len(parents):
                is_prose = xml is not None and pc.match_substring_regex(xml, "<[^<]*<[^<]*<").true_count > 0
                forms = [] if is_prose else forms_of(values) if (values := self.values(path)) else None
                count, owners = len(parents), int(starts_group(parents).sum())
                shape[path] = replace(self._shape[path], count=count, parents=owners, forms=forms, prose=is_prose)
        return shape | self.named_fields(shape)

    def prose(self, path: str, places: Places) -> tuple[pa.Array, pa.Array]:
        """Children that were stored as columns are written in the order of those, with no space between them."""
        assert isinstance(places, slice)
        level = self._level(path)
        if level.xml is not None:
            return level.texts[places], level.xml.fill_null("")[places]
        name, declaration = self._name(path)
        attributes, texts, content = [], [level.texts], [escaped(level.texts, IN_TEXT)]
        for child in (child for child in self._levels if parent_of(child) == path):
            parents, values, _ = self._levels[child]
            if is_attribute(child):
                attribute, needed = self._name(child)
                declaration += needed * (needed not in declaration)
                pairs = concatenated(f' {attribute}="', escaped(values, IN_VALUE), '"')
                attributes.append(spread(pairs, parents, len(level.texts)).fill_null(""))
            else:
                for parts, inner in zip((texts, content), self.prose(child, slice(None)), strict=True):
                    parts.append(spread(inner, parents, len(level.texts)).fill_null(""))
        xml = concatenated(f"<{name}{declaration}", *attributes, ">", *content, f"</{name}>")
        return concatenated(*texts)[places], xml[places]

    def _owners(self, path: str, places: Places, ancestor: str) -> Index:
        found = np.arange(self.count(path))[places]
        while path != ancestor and len(found):
            found, path = self._levels[path].parents.take(found), parent_of(path)
        return found

    def _texts(self, path: str, places: Places) -> pa.Array:
        texts = self._level(path).texts
        return texts[places] if isinstance(places, slice) else texts.take(arrow(places))

    def _level(self, path: str) -> _Level:
        return self._levels.get(path) or _Level(np.empty(0, np.int64), pa.array([], pa.string()))

    def _present(self, home: dict[str, str], above: dict[str, Index]) -> dict[str, Index]:
        """For each path, the rows of its table that have it. `above` has the parent's row for each row of a table."""
        masks = {path: np.full(len(self._rows[table]), path == table) for path, table in home.items()}
        for path in reversed(home):
            for column in {path, path + XML_MARK} & self._kinds.keys():
                masks[path] |= flags(self._rows[home[path]][column].is_valid())
            if "/" in path:
                masks[parent_of(path)][above.get(path, masks[path])] = True
        for path, table in home.items():
            if path != table and self._shape[path].count == self._shape[parent_of(path)].count > 0:
                masks[path] = masks[parent_of(path)]
        return {path: np.flatnonzero(mask) for path, mask in masks.items()}

    def _written(self, columns: pa.RecordBatch, path: str, rows: Index) -> pa.Array:
        column = path + TEXT_MARK if path + TEXT_MARK in self._kinds else path
        values = columns[column].take(arrow(rows)) if column in self._kinds else pa.nulls(len(rows))
        if values.null_count < len(values) and self._kinds[column] not in (Kind.TEXT, Kind.WORD):
            forms = self._shape[path].forms or []
            values = written(values, next(form for form in forms if kind_of([form]) == self._kinds[column]))
        return values.cast(pa.string()).fill_null("")

    def _restore_lists(self) -> None:
        """Turn the columns of named fields into their list again, whose items then have the order of the columns."""
        lists = defaultdict(list)
        for path in self._levels:
            if field := named_field(path):
                lists[field.items].append(field)
        for items, fields in lists.items():
            named = {field: self._levels.pop(field.path) for field in fields}
            elements = {field.name: level for field, level in named.items() if not field.attribute}
            self._levels[items], order = _merged(list(elements.values()))
            sizes = [len(level.parents) for level in elements.values()]
            places = dict(zip(elements, np.split(order.argsort(), np.cumsum(sizes)), strict=False))
            attributes = defaultdict(list)
            for field, level in named.items():
                if field.attribute:
                    attributes[field.attribute].append(_Level(places[field.name].take(level.parents), level.texts))
                else:
                    names = pa.repeat(field.name, len(level.parents))
                    attributes[f"/{field.naming}"].append(_Level(places[field.name], names))
            self._levels |= {items + step: _merged(levels)[0] for step, levels in attributes.items()}

    def _name(self, path: str) -> tuple[str, str]:
        """A path's last name, and the declaration of its prefix. It has one only where the path has its namespace."""
        name, uri = self._shape[path].written, re.search(r"\{([^}]*)\}[^/]*$", path)
        prefix = name.rpartition(":")[0]
        if prefix and uri and prefix != "xml":
            return name, f' xmlns:{prefix}="{html.escape(unquote(uri[1]))}"'
        return name if prefix == "xml" else local(name), ""


def _stored_table_paths(tables: Sequence[Table], shape: Shape) -> dict[str, str]:
    """The path of the table that each path is stored in, parents first."""
    prose, home = prose_in(tables), {table.path: table.path for table in tables if not table.parent}
    own = {table.path for table in tables}
    fields = (named_field(unmarked(column.path)) for table in tables for column in table.columns)
    lists = {field.items: field.naming for field in fields if field}
    for path in outside_prose(shape):
        parent, field = parent_of(path), named_field(path)
        is_stored = lists.get(field.items) == field.naming if field else path not in lists
        if is_stored and parent in home and (parent not in prose or is_attribute(path)):
            home[path] = path if path in own else home[parent]
    return home


def _merged(levels: list[_Level]) -> tuple[_Level, Index]:
    """Several levels that have the same parent's path as one, and the place that each item had in their sequence."""
    parents = np.concatenate([level.parents for level in levels])
    order = parents.argsort(kind="stable")
    return _Level(parents.take(order), pa.concat_arrays([level.texts for level in levels]).take(arrow(order))), order
