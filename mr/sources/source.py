"""What a source declares: how it is recognised, and the mapper that splits it and maps it to batches."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, ClassVar

from mr.inputs.files import Input
from mr.mappers.base import SourceMapper, Unreadable
from mr.mappers.json import JsonMapper
from mr.mappers.json_columns import JsonFields, Parsed
from mr.mappers.publications import Item, PassedOver, Piece, PublicationMapper, Stray
from mr.mappers.xml import XmlMapper
from mr.model.arrays import Index
from mr.model.batch import Batch
from mr.model.output import SourceKind
from mr.xmlscan.elements import Elements
from mr.xmlscan.layout import Layout

__all__ = ["Format", "Head", "Item", "JsonSource", "PassedOver", "Piece", "Profile", "Source", "Stray", "Unreadable"]


_ROOT = re.compile(
    rb"(?:\s|\xef\xbb\xbf|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+"
    rb"(?=<[^\s!?/<>])(?=<(?:[^\s/>:]+:)?([^\s/>]+))",
    re.DOTALL,
)
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"')


class Head:
    """The start of an input, by which its kind is recognised. UTF-16 and the like have been turned into UTF-8."""

    def __init__(self, data: bytes) -> None:
        found = _ROOT.match(data)
        self.data = data
        self.body = data[found.end() :] if found else b""  # from the root element on, if it starts as XML does
        self.root = found[1].decode("utf-8", "replace") if found else ""  # the root element's local name

    @property
    def is_prolog(self) -> bool:
        """Whether it starts as XML does, though its root may lie beyond a long DOCTYPE or comment."""
        return self.data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<?", b"<!"))

    def is_json_with(self, *patterns: bytes) -> bool:
        """Whether it starts as a JSON object or a list of them, and has all the patterns."""
        return _JSON.match(self.data) is not None and all(re.search(pattern, self.data) for pattern in patterns)


class Source(ABC):
    """All that the pipeline knows of a source."""

    name: str  # as --profile takes it
    source: str  # as `publications.source` has it
    kind: SourceKind
    additive: bool  # see `Origin`
    more_sources: tuple[str, ...] = ()  # where each kind of record is a source of its own
    on_cluster: bool = True  # its code is in `mr`, which cluster nodes have
    supplements: bool = False  # it adds to the records of other inputs, and so is read after them
    is_markup: bool = False  # only such a source is asked about an input that starts with an element
    has_ranges: ClassVar[bool] = False  # its mapper is a `RangeMapper`
    claims: Callable[[Head], bool]

    @abstractmethod
    def mapper(self, skip_bad: bool) -> SourceMapper: ...

    @property
    def parts(self) -> Sequence["Source"]:
        """Itself, or for an archive the sources of its files."""
        return (self,)

    @cached_property
    def by_source(self) -> dict[str, "Source"]:
        return {name: part for part in self.parts for name in (part.source, *part.more_sources)}

    @property
    def xml_layout(self) -> Layout | None:
        """Which elements are records, if it is XML."""
        return None


@dataclass(frozen=True, eq=False)
class Profile(Source):
    """A kind of XML, mapped a column at a time."""

    name: str
    source: str
    additive: bool
    layout: Layout
    claims: Callable[[Head], bool]
    rows: Callable[[Elements, Index], Batch]  # from records and their orders; may raise UnfitRecords
    more_sources: tuple[str, ...] = ()
    _: KW_ONLY
    kind: SourceKind = "catalogue"
    is_markup = True
    has_ranges: ClassVar[bool] = True

    def mapper(self, skip_bad: bool) -> XmlMapper:
        return XmlMapper(skip_bad, self.layout, self.rows)

    @property
    def xml_layout(self) -> Layout:
        return self.layout


@dataclass(frozen=True, eq=False)
class JsonSource(Source):
    """A catalogue's JSON, as lines or as API replies, mapped a column at a time."""

    name: str
    source: str
    claims: Callable[[Head], bool]
    fields: JsonFields
    rows: Callable[[Parsed, Index], Batch]  # from records and their orders; may raise UnfitRecords
    kind: SourceKind = "catalogue"
    additive: bool = True
    supplements: bool = False
    has_ranges: ClassVar[bool] = True

    def mapper(self, skip_bad: bool) -> JsonMapper:
        return JsonMapper(skip_bad, self.fields, self.rows)


def _uncut(input: Input, encoding: str | None) -> Iterable[Piece]:
    return [Piece(0, input)]


@dataclass(frozen=True, eq=False)
class Format(Source):
    """Tagged text, a table or a page, mapped a `Publication` at a time.

    `pieces` cuts an input in one pass, and should be quick. `read` parses a piece's content, on any core. Both also get
    the encoding that the user or a byte-order mark gave. Without `pieces`, the content is the `Input` itself.
    """

    name: str
    source: str
    claims: Callable[[Head], bool]
    read: Callable[[Any, str | None], Iterable[Item]]
    _: KW_ONLY
    pieces: Callable[[Input, str | None], Iterable[Piece]] = _uncut
    kind: SourceKind = "export"
    additive: bool = True
    on_cluster: bool = True
    is_markup: bool = False

    def mapper(self, skip_bad: bool) -> PublicationMapper:
        return PublicationMapper(skip_bad, self)
