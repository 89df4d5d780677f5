"""What lies outside the records: declarations, the elements around them, and headers."""

import re
from collections import Counter

from mr.errors import BibmillError
from mr.inputs.encoding import declared_encoding
from mr.inputs.files import Input
from mr.xmlscan.entities import MAX_DEPTH, TOO_DEEP, Doctype, Malformed
from mr.xmlscan.layout import Ancestor, Context, Layout, Run
from mr.xmlscan.normalise import tree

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
_PLUMBING = re.compile("xmlns|xsi:|xml:")


def name_in(written: bytes, context: Context) -> str:
    return written.decode(context.encoding, "replace")


class Envelope:
    """Follows the context from token to token, and counts the outermost elements that hold no record."""

    def __init__(self, input: Input, layout: Layout, encoding: str | None) -> None:
        self._input, self._layout, self._encoding = input, layout, encoding
        self.outside = Counter[str]()
        self._strangers: list[Counter[str]] = []  # for each open element that has shown no record, what it has held

    def count(self, name: str) -> None:
        (self._strangers[-1] if self._strangers else self.outside)[name] += 1

    def meet_record(self) -> None:
        while self._strangers:
            self.outside.update(self._strangers.pop(0))

    def pass_over(self, token: re.Match[bytes], context: Context) -> Context:
        """The context after a token. Raises Malformed."""
        if token["open"]:
            if len(context.ancestors) >= MAX_DEPTH:
                raise BibmillError(f"{self._input.name}: {TOO_DEEP} outside the records, which is the limit.")
            names = (name_in(found, context) for found in _ATTRIBUTE.findall(token["attributes"]))
            tag = name_in(token["open"], context)
            self._strangers.append(Counter(f"{tag}/@{name}" for name in names if not _PLUMBING.match(name)))
            namespaces = name_in(b"".join(_NAMESPACE.findall(token["attributes"])), context)
            others = name_in(_NAMESPACE.sub(b"", token["attributes"]), context) if self._layout.inherits else ""
            ancestor = Ancestor(tag, namespaces, re.sub(r"\r?\n", " ", others))
            return Context(context.encoding, context.doctype, (*context.ancestors, ancestor))
        if token["close"]:
            name = name_in(token["close"], context)
            if not context.ancestors or context.ancestors[-1].name != name:
                raise Malformed(f"</{name}> has no begin tag")
            if self._strangers:
                self._strangers.pop()
                self.count(name)
            return Context(context.encoding, context.doctype, context.ancestors[:-1])
        if token["broken"]:
            raise Malformed(BROKEN_TAG)
        if context.ancestors:
            if token["declaration"] or token["doctype"]:
                raise Malformed(f"a new document starts before </{context.ancestors[-1].name}>")
            tree([Run(context, token[0])])  # text, comments and instructions have rules too
            if token["text"]:
                self.count("text")
        elif token["text"]:
            raise Malformed("there is text outside the root element")
        elif token["declaration"]:
            return Context(self._encoding or declared_encoding(token["declaration"], self._input.name))
        elif token["doctype"]:
            doctype = Doctype.read(name_in(token["doctype"], context), self._input.name, self._input.beside)
            return Context(context.encoding, doctype)
        return context
