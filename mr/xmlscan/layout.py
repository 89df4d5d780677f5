"""What the record reader knows: which elements are records, and what surrounds a record."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from mr.xmlscan.entities import Doctype


def local(name: str) -> str:
    """A name without its namespace prefix."""
    return name.rpartition(":")[2]


@dataclass(frozen=True)
class Layout:
    """Which elements are records. An element inside a record is never one. Names are local names."""

    tags: frozenset[str]
    parent: str | None = None  # all children of this element are records too ("" is the top of the file) ...
    headers: frozenset[str] = frozenset()  # ... except these
    marker: str | None = None  # any element with this attribute is a record too
    nests: bool = True  # a record can hold many elements that are named like records
    overruled: str = ""  # the tag that detection would have chosen, had the database not had other records
    keeps_envelope: bool = False  # what lies outside the records is passed on, and not only counted
    inherits: bool = False  # a record's context has its parent's attributes, so that `../@name` can read them

    def is_record(self, name: str, parent: str, attributes: bytes = b"") -> bool:
        return (
            name in self.tags
            or (parent == self.parent and name not in self.headers)
            or (self.marker is not None and re.search(rf"\s{self.marker}\s*=".encode(), attributes) is not None)
        )


class Ancestor(NamedTuple):
    name: str
    namespaces: str  # its xmlns and xml:space attributes, as written
    attributes: str = ""  # its others, on one line; only if the layout `inherits`


@dataclass(frozen=True)
class Context:
    """All that is needed, beside its own bytes, to parse a record."""

    encoding: str = "utf-8"
    doctype: Doctype = field(default_factory=Doctype)
    ancestors: tuple[Ancestor, ...] = ()

    @cached_property
    def parent(self) -> str:
        return local(self.ancestors[-1].name) if self.ancestors else ""

    @property
    def parent_attributes(self) -> str:
        return self.ancestors[-1].attributes if self.ancestors else ""

    @cached_property
    def namespaces(self) -> str:
        """The xmlns and xml:space attributes in force, on one line."""
        written = "".join(ancestor.namespaces for ancestor in self.ancestors)
        declared = dict(re.findall(r"""(xmlns[^\s=]*|xml:space)\s*=\s*("[^"]*"|'[^']*')""", written))
        return "".join(f" {name}={' '.join(value.split())}" for name, value in declared.items())


class Place(NamedTuple):
    """A point between records: a file's start, a record's `<`, or a file's end."""

    offset: int
    context: Context


class Run(NamedTuple):
    """Records that stand side by side, as they are in the file."""

    context: Context
    data: bytes | memoryview
    guessed: bool = False  # its bounds are a guess, so it must be well-formed by itself
