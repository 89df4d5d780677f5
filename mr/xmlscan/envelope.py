"""What lies outside the records: declarations, the elements around them, and headers."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import pyarrow as pa
from lxml import etree

from mr.errors import BibmillError
from mr.inputs.encoding import declared_encoding
from mr.inputs.files import Input
from mr.model.batch import ENVELOPE, ORDER, Batch
from mr.xmlscan.entities import MAX_DEPTH, TOO_DEEP, Doctype, Malformed
from mr.xmlscan.layout import Ancestor, Context, Layout, Run
from mr.xmlscan.normalise import decoded, tree

BROKEN_TAG = "a tag is broken"
_NAME = rb"""[^\s<>/!?="'&]++"""
ATTRIBUTES = rb"""(?:\s++%s\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'))*+""" % _NAME
TOKEN = re.compile(
    rb"""(?:\s++|\xef\xbb\xbf)*+(?:
        <(?P<open>%s)(?P<attributes>%s)\s*+(?P<empty>/?)>
      | </(?P<close>%s)\s*+>
      | (?P<text>[^<]++ | <!\[CDATA\[.*?\]\]>)
      | (?P<declaration><\?xml\s.*?\?>)
      | <\?.*?\?> | <!--.*?-->
      | (?P<doctype><!DOCTYPE(?:"[^"]*"|'[^']*'|\[(?:<!--.*?-->|<\?.*?\?>|"[^"]*"|'[^']*'|[^\]"'])*+\]|[^\[>"'])*+>)
      | (?P<broken><(?!\?|!--|!\[CDATA\[|!DOCTYPE)[^<]*+)
      | (?P<end>\Z)
    )"""
    % (_NAME, ATTRIBUTES, _NAME),
    re.VERBOSE | re.DOTALL,
)
_NAMESPACE = re.compile(rb"""\s(?:xmlns(?::[^\s=]+)?|xml:space)\s*=\s*(?:"[^"]*"|'[^']*')""")
_ATTRIBUTE = re.compile(rb"""(%s)\s*=\s*(?:"[^"]*"|'[^']*')""" % _NAME)
_XML_OWN_ATTRIBUTE = re.compile("xmlns|xsi:|xml:")
_VALUE = re.compile(
    r"""(?:^|>)\s*+[^<\s]|\s(?!xmlns|xml:space)[^\s=<>]++="[^"]"""
)  # a text or an attribute, as lxml writes them


def name_in(written: bytes, context: Context) -> str:
    return written.decode(context.encoding, "replace")


def _serialised(run: Run) -> str:
    """Some content as lxml writes it. Raises Malformed."""
    return etree.tostring(tree([run])[0], encoding="unicode").partition(">")[2].rpartition("<")[0]


class Piece(NamedTuple):
    """A stretch of a document between its records, as UTF-8 without entities or comments."""

    offset: int
    xml: str
    opening: str  # the begin tags of the elements that are open before it
    closing: str  # the end tags of those that are open after it
    has_value: bool

    @property
    def starts(self) -> bool:
        """Whether a document starts with it."""
        return not self.opening

    def ending(self, offset: int) -> "Piece":
        """The piece that follows this one in a document that has only end tags after its records."""
        return Piece(offset, self.closing, self.xml, "", False)


def in_order(pieces: list[Piece], first: int) -> list[Piece]:
    """With an order in place of each offset, given that of the input's first byte."""
    return [Piece(first + piece.offset, *piece[1:]) for piece in pieces]


def as_batches(pieces: list[Piece]) -> list[Batch]:
    """One batch, or none for no pieces."""
    columns = list(map(pa.array, zip(*pieces, strict=True)))
    return [{ENVELOPE: pa.record_batch(columns, [ORDER, *Piece._fields[1:]])}] if pieces else []


class Envelope:
    """Tracks the open elements between records. Keeps the XML there if the layout asks, else counts its elements."""

    def __init__(
        self, input: Input, layout: Layout, encoding: str | None, report: Callable[[int, Run, str], None]
    ) -> None:
        """`report` is called with the offset, the bytes and the fault of content that cannot be kept."""
        self._input, self._layout, self._encoding, self._report = input, layout, encoding, report
        self.outside = Counter[str]()
        self._held: list[Counter[str]] = []  # for each open element that has shown no record, what it has held
        self._doctypes: dict[str, Doctype] = {}
        self._elements: list[tuple[int, Run]] = []  # side by side, and not yet among the `_kept`
        self.pieces: list[Piece] = []
        self._kept: list[tuple[int, str, Context, Context]] = []  # since the last record, with the contexts around

    def meet_record(self) -> None:
        while self._held:
            self.outside.update(self._held.pop(0))
        if self._layout.keeps_envelope:
            self.outside.clear()
        self._keep_elements()
        start = 0
        for end, (*_, after) in enumerate(self._kept, 1):
            if not after.ancestors or end == len(self._kept):
                offset, _, before, _ = self._kept[start]
                xml = "".join(kept[1] for kept in self._kept[start:end])
                opening = "".join(f"<{ancestor.name}{ancestor.namespaces}>" for ancestor in before.ancestors)
                closing = "".join(f"</{ancestor.name}>" for ancestor in reversed(after.ancestors))
                self.pieces.append(Piece(offset, xml, opening, closing, bool(_VALUE.search(xml))))
                start = end
        self._kept.clear()

    def meet_fault(self) -> None:
        """Drop what was kept since the last record: it belongs to the bad one."""
        self._elements.clear()
        self._kept.clear()

    def pass_element(self, name: str, offset: int, data: bytes | memoryview, context: Context) -> None:
        """A whole element that holds no record."""
        self._count(name)
        if self._layout.keeps_envelope:
            self._elements.append((offset, Run(context, data)))

    def pass_over(self, token: re.Match[bytes], offset: int, context: Context) -> Context:
        """The context after a token. Raises Malformed."""
        self._keep_elements()
        after = self._after(token, context)
        if self._layout.keeps_envelope and (context.ancestors or after.ancestors):
            data = token[0] if context.ancestors else token[0][token[0].index(b"<") :]  # no byte-order mark
            if token["close"] or (token["open"] and not token["attributes"]):
                xml = decoded(Run(context, data))
            elif token["open"]:
                bare = f"<{after.ancestors[-1].name}{after.ancestors[-1].namespaces}/>"
                xml = (self._checked(offset, Run(context, data[:-1] + b"/>")) or bare)[:-2] + ">"
            else:
                xml = self._checked(offset, Run(context, data))
            self._kept.append((offset, xml, context, after))
        return after

    def _keep_elements(self) -> None:
        """They are parsed together, and one by one only to find a bad one."""
        if self._elements:
            offset, (context, _, _) = self._elements[0]
            try:
                xml = _serialised(Run(context, b"".join(run.data for _, run in self._elements)))
            except Malformed:
                xml = "".join(self._checked(place, run) for place, run in self._elements)
            self._kept.append((offset, xml, context, context))
            self._elements.clear()

    def _checked(self, offset: int, run: Run) -> str:
        """What is not well-formed is a bad record, and gives nothing."""
        try:
            return _serialised(run)
        except Malformed as fault:
            self._report(offset, run, fault.reason)
            return ""

    def _count(self, name: str) -> None:
        (self._held[-1] if self._held else self.outside)[name] += 1

    def _after(self, token: re.Match[bytes], context: Context) -> Context:
        if token["open"]:
            if len(context.ancestors) >= MAX_DEPTH:
                raise BibmillError(f"{self._input.name}: {TOO_DEEP} outside the records, which is the limit.")
            names = (name_in(found, context) for found in _ATTRIBUTE.findall(token["attributes"]))
            tag = name_in(token["open"], context)
            self._held.append(Counter(f"{tag}/@{name}" for name in names if not _XML_OWN_ATTRIBUTE.match(name)))
            namespaces = name_in(b"".join(_NAMESPACE.findall(token["attributes"])), context)
            others = name_in(_NAMESPACE.sub(b"", token["attributes"]), context) if self._layout.inherits else ""
            ancestor = Ancestor(tag, namespaces, re.sub(r"\r?\n", " ", others))
            return Context(context.encoding, context.doctype, (*context.ancestors, ancestor))
        if token["close"]:
            name = name_in(token["close"], context)
            if not context.ancestors or context.ancestors[-1].name != name:
                raise Malformed(f"</{name}> has no begin tag")
            if self._held:
                self._held.pop()
                self._count(name)
            return Context(context.encoding, context.doctype, context.ancestors[:-1])
        if token["broken"]:
            raise Malformed(BROKEN_TAG)
        if context.ancestors:
            if token["declaration"] or token["doctype"]:
                raise Malformed(f"a new document starts before </{context.ancestors[-1].name}>")
            if not self._layout.keeps_envelope:
                tree([Run(context, token[0])])  # text, comments and instructions have rules too
            if token["text"]:
                self._count("text")
        elif token["text"]:
            raise Malformed("there is text outside the root element")
        elif token["declaration"]:
            return Context(
                self._encoding or declared_encoding(token["declaration"], self._input.name), self._doctype("")
            )
        elif token["doctype"]:
            return Context(context.encoding, self._doctype(name_in(token["doctype"], context)))
        return context

    def at_start(self, context: Context) -> Context:
        """The context of a file's first byte."""
        return Context(context.encoding, self._doctype(""))

    def _doctype(self, text: str) -> Doctype:
        if text not in self._doctypes:
            self._doctypes[text] = Doctype.read(text, self._input.name, self._input.beside, self._input.dtds)
        return self._doctypes[text]
