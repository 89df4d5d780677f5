"""The path of each element and attribute of a node table, with namespaces resolved.

A path is its steps joined by `/`, from the record's local name on, and an attribute's step starts with `@`. A step
names its namespace, as `{uri}name` with the URI percent-encoded, only where that differs from its parent's. So a
prefix does not matter, and a format keeps its paths when a new version of it takes a new namespace.
"""

import re
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from mr.flatten.content import Content
from mr.flatten.shape import too_large
from mr.model.arrays import Index, arrow
from mr.xmlscan.layout import local
from mr.xmlscan.nodes import RECORD_DEPTH

DOCUMENT_MARK = "#document"  # `book#document` is the root element of a document that has `book` records
MAX_SPELLING = 20_000_000  # characters in the paths of a block, since each repeats its parent's


class Groups(NamedTuple):
    """The elements or attributes of each path in turn, in document order."""

    members: Index
    bounds: Index

    def at(self, number: int) -> Index:
        return self.members[self.bounds[number] : self.bounds[number + 1]]


class Paths:
    def __init__(self, content: Content, into_prose: bool = False, root: str = "") -> None:
        """What lies beneath a path that is prose anywhere in the block gets no path, unless `into_prose` is set.

        A `root` is the first step of every path, whatever the records' names.
        """
        self._content, self._root, nodes = content, root, content.nodes
        self.paths: list[str] = []
        self.written: list[str] = []  # the last step of each path with its prefix; the least, if there are several
        self.prose: set[int] = set()  # places in `paths`, like the numbers in the next two
        self.path = np.full(len(nodes.name), -1)  # of each element; -1 above the records
        self.attribute_path = np.full(len(nodes.attribute_name), -1)  # -1 for a namespace declaration too
        self._numbers: dict[str, int] = {}
        self._uris = {"": 0}
        self._spelled = 0

        space = self._spaces(nodes.name, np.arange(len(nodes.name)), default=True)
        if space.any():
            space = np.where(space == space.take(nodes.parent), 0, space + 1)
            space[nodes.records] = 0
        for depth, level in enumerate(content.levels[RECORD_DEPTH:]):
            above = self.path.take(nodes.parent.take(level))
            if depth and self.prose and not into_prose:
                is_open = ~np.isin(above, [-1, *self.prose], kind="table")
                level, above = level[is_open], above[is_open]
            numbers = self.path[level] = self._number(above, nodes.name.take(level), space.take(level), "")
            self.prose.update(np.flatnonzero(np.bincount(numbers[content.is_prose.take(level)])).tolist())

        rows = np.flatnonzero(~content.declares_namespace & (self.path.take(nodes.attribute_owner) >= 0))
        owners, names = nodes.attribute_owner.take(rows), nodes.attribute_name.take(rows)
        space = self._spaces(names, owners, default=False)
        self.attribute_path[rows] = self._number(self.path.take(owners), names, (space > 0) * (space + 1), "@")

    def groups(self) -> Groups:
        members, sizes = [], np.zeros(len(self.paths), np.int64)
        for numbers in (self.path, self.attribute_path):  # the paths of attributes come after those of elements
            found = np.flatnonzero(numbers >= 0)
            numbers = numbers.take(found).astype(np.min_scalar_type(len(self.paths)))  # for a radix sort
            members.append(found.take(numbers.argsort(kind="stable")))
            sizes += np.bincount(numbers, minlength=len(self.paths))
        return Groups(np.concatenate(members), np.append(0, sizes.cumsum()))

    def _spaces(self, names: Index, elements: Index, default: bool) -> Index:
        """The namespace of some names at some elements, as its number in `_uris`. An undeclared prefix is its own."""
        content, spaces = self._content, np.zeros(len(names), np.int64)
        has_space = (content.prefix > 0) | (default and "xmlns" in content.nodes.names)
        if len(users := np.flatnonzero(has_space.take(names))):
            prefixes = content.prefix.take(names.take(users))
            rows = content.declarations(prefixes, elements.take(users))
            coded = arrow(np.where(rows >= 0, rows, ~prefixes)).dictionary_encode()
            found = coded.dictionary.to_numpy()
            declared = content.nodes.attribute_value.take(arrow(found, found >= 0)).to_pylist()
            uris = (content.prefixes[~row] if row < 0 else uri for row, uri in zip(found, declared, strict=True))
            numbers = np.array([self._uris.setdefault(uri, len(self._uris)) for uri in uris])
            spaces[users] = numbers.take(coded.indices.to_numpy())
        return spaces

    def _number(self, parents: Index, names: Index, spaces: Index, mark: str) -> Index:
        """The numbers of some paths. A space is 0 if the step does not name it, else 1 more than its number."""
        spellings, uris = self._content.nodes.names, list(self._uris)
        sizes = (len(self.paths) + 1, len(spellings), len(uris) + 1)
        coded = arrow(((parents + 1) * sizes[1] + names) * sizes[2] + spaces).dictionary_encode()
        numbers = []
        for parent, name, space in np.transpose(np.unravel_index(coded.dictionary.to_numpy(), sizes)).tolist():
            written = spellings[name]
            step = mark + (f"{{{quote(uris[space - 1], safe=':#')}}}" if space else "") + local(written)
            path = f"{self.paths[parent - 1]}/{step}" if parent else self._root or step
            number = self._numbers.setdefault(path, len(self.paths))
            if number == len(self.paths):
                self.paths.append(path)
                self.written.append(written)
                self._spelled += len(path)
                if self._spelled > MAX_SPELLING:
                    raise too_large("characters for their paths", MAX_SPELLING)
            self.written[number] = min(self.written[number], written)
            numbers.append(number)
        return np.array(numbers, np.int64).take(coded.indices.to_numpy())


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def root_of(path: str) -> str:
    return path.partition("/")[0]


def is_of_document(path: str) -> bool:
    return root_of(path).endswith(DOCUMENT_MARK)


def is_attribute(path: str) -> bool:
    return path.rpartition("/")[2].startswith("@")


def without_namespaces(path: str) -> str:
    return re.sub(r"\{[^}]*\}", "", path)
