"""What a source must declare to be read: a `Profile` for XML, a `Format` for anything else."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from mr.inputs.files import Input
from mr.model.arrays import Index
from mr.model.batch import Batch
from mr.model.publication import Publication
from mr.xmlscan.elements import Elements
from mr.xmlscan.layout import Layout


@dataclass(frozen=True)
class Head:
    """The start of an input, by which its kind is recognised. UTF-16 and the like have been turned into UTF-8."""

    data: bytes

    @cached_property
    def body(self) -> bytes:
        """From the root element on; nothing if the input does not start as XML does."""
        prolog = rb"(?:\s|\xef\xbb\xbf|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+(?=<[^\s!?/<>])"
        found = re.match(prolog, self.data, re.DOTALL)
        return self.data[found.end() :] if found else b""

    @property
    def is_prolog(self) -> bool:
        """Whether it starts as XML does, though its root may lie beyond a long DOCTYPE or comment."""
        return self.data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<?", b"<!"))

    @cached_property
    def root(self) -> str:
        """The root element's local name, or nothing."""
        found = re.match(rb"<(?:[^\s/>:]+:)?([^\s/>]+)", self.body)
        return found[1].decode("utf-8", "replace") if found else ""


@dataclass(frozen=True)
class Profile:
    """A kind of XML."""

    name: str
    source: str
    additive: bool  # see `Origin`
    layout: Layout
    claims: Callable[[Head], bool]
    rows: Callable[[Elements, Index], Batch]  # from records and their orders; may raise UnfitRecords
    more_sources: tuple[str, ...] = ()  # where each kind of record is a source of its own


@dataclass(frozen=True)
class Format:
    """A kind of file that is read whole, a work at a time. It is additive."""

    name: str
    source: str
    claims: Callable[[Head], bool]
    # From an input and the encoding that the user gave. A bad record comes as an `Unreadable` in its place.
    works: Callable[[Input, str | None], Iterable["Publication | Unreadable"]]


@dataclass(frozen=True)
class Unreadable:
    offset: int  # in bytes
    reason: str
    text: str
