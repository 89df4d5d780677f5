"""What a document's entities stand for: those of its DOCTYPE, of a DTD beside it, and HTML's and ISO Greek ones."""

import html.entities
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any, TypeAlias
from urllib.parse import quote, unquote

from lxml import etree

from mr.errors import BibmillError
from mr.inputs.files import DTD_SUFFIXES

MAX_EXPANSION = 5  # times what is parsed, past the first megabyte: libxml2's rule
MAX_DEPTH = 250  # of the elements above a record, and of those in it
TOO_DEEP = f"elements are nested more than {MAX_DEPTH} deep"
# Ends every file that the parser asks for. If it shows in an entity's value, that entity names a file.
_FILE_MARK = "<?bibmill-file?>"
_UNDEFINED_MARK = re.compile(r"<\?bibmill-undefined ([^?]+)")
_NAME = re.compile(r"[^\W\d][\w.:-]*")
_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_DOCTYPE = re.compile(
    rf"(?P<start><!DOCTYPE\s+[^\s\[>]+)\s*(?P<external>(?:SYSTEM|PUBLIC\s*{_QUOTED})\s*{_QUOTED})?"
    r"\s*(?:\[(?P<internal>.*)\]\s*)?>",
    re.DOTALL,
)


class Malformed(Exception):
    """XML that libxml2 refuses, with the reason and its line, counted from the start of what was parsed."""

    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.reason, self.line = reason, line


Replacements: TypeAlias = dict[str, str | Malformed]  # by an entity's name: XML without entities, or why there is none


def parse(xml: bytes, parser: etree.XMLParser, file: str) -> etree._Element:
    """Parse with a recovering parser and refuse what is not well-formed.

    A strict parser would also refuse a namespace name that is no valid URI, which well-formed files have.
    """
    try:
        root = etree.fromstring(xml, parser)
    except etree.XMLSyntaxError as error:
        raise _parse_error(error.msg, error.lineno or 1, file) from None
    for entry in parser.error_log:
        if entry.level_name == "FATAL":
            raise _parse_error(entry.message, entry.line, file)
    return root


def _parse_error(message: str, line: int, file: str) -> Exception:
    if "amplification" in message:  # no bad record: to find out which one it is would take as long as expanding all
        return BibmillError(f"{file}: entities expand to more than {MAX_EXPANSION} times its size, which is the limit.")
    if message.startswith("Excessive depth"):
        return Malformed(TOO_DEEP, line)
    return Malformed(re.sub(r" line \d+|, (see|use|try) (xml|XML).*", "", message.strip()), line)


@dataclass(frozen=True)
class Doctype:
    """A DOCTYPE with the DTD files that it needs, so that it can travel to another machine."""

    text: str = ""
    files: tuple[tuple[str, bytes], ...] = ()
    document: str = field(default="The input", compare=False)  # for messages
    fallbacks: tuple["Doctype", ...] = ()  # DTDs beside the document that it does not name

    @staticmethod
    def read(text: str, document: str, beside: Callable[[str], bytes | None], others: Sequence[str] = ()) -> "Doctype":
        """`beside` gives the content of a file in the document's folder, the only place that is looked in.

        If the DOCTYPE names none of the DTD files there, or there is no DOCTYPE, those `others` are used that parse.
        """
        doctype = Doctype._with_files(text, document, beside) if text else Doctype()
        if doctype.files or not others:
            return doctype
        usable: list[Doctype] = []
        for name in sorted(others, key=lambda name: not name.lower().endswith(".dtd")):
            if not any(name in dict(found.files) for found in usable):
                with suppress(Malformed, BibmillError):  # it may have nothing to do with this document
                    usable.append(Doctype._with_files(f'<!DOCTYPE r SYSTEM "{quote(name)}">', document, beside))
        return replace(doctype, document=document, fallbacks=tuple(found for found in usable if found.files))

    @staticmethod
    def _with_files(text: str, document: str, beside: Callable[[str], bytes | None]) -> "Doctype":
        files: dict[str, bytes | None] = {}
        while True:
            found = tuple((name, content) for name, content in files.items() if content is not None)
            wanted, fault = _wanted(doctype := Doctype(text, found, document))
            if not wanted - files.keys():
                break
            files |= {name: beside(name) for name in sorted(wanted - files.keys())}
        if fault:
            raise Malformed(f"{fault}, in the DOCTYPE{''.join(f' or {name}' for name, _ in found)}")
        return doctype if found or "<!ENTITY" in text else Doctype()


@lru_cache(maxsize=100)
def _wanted(doctype: Doctype) -> tuple[set[str], str | None]:
    """The DTD files that a DOCTYPE asks for when it is given its `files`, and what is then wrong with it."""
    asked: set[str] = set()
    fault = None
    try:
        _probe(doctype, "", [], asked)
    except Malformed as error:
        fault = error.reason
    return {name for name in asked if name.lower().endswith(DTD_SUFFIXES)}, fault


def replacements(doctype: Doctype, names: Collection[str]) -> Replacements:
    """The replacement text of some entities. New ones are expanded together, since a DTD takes long to parse."""
    known = _known(doctype)
    if new := [name for name in names if name not in known and _NAME.fullmatch(name)]:
        found: Replacements = {name: _default(name) for name in new}
        # The last that declares it counts.
        for source in (*reversed(doctype.fallbacks), *[doctype] * bool(doctype.text)):
            found |= {name: xml for name, xml in _declared(source, new).items() if str(xml) != str(_default(name))}
        known |= found
    return {name: known[name] for name in names if name in known}


@lru_cache(maxsize=100)
def _known(doctype: Doctype) -> Replacements:
    return {}


def _declared(doctype: Doctype, names: list[str]) -> Replacements:
    """An entity's first declaration counts, so the built-in ones follow the document's, and last come the marks."""
    marks = "".join(declaration(name, f"<?bibmill-undefined {name}?>") for name in names)
    try:
        contents, missed = _probe(doctype, _built_in_declarations() + marks, names, set())
        if missed:
            raise _undefined(missed[0])
    except Malformed as fault:
        half = len(names) // 2
        return _declared(doctype, names[:half]) | _declared(doctype, names[half:]) if half else {names[0]: fault}
    return {name: _unmarked(name, xml) for name, xml in zip(names, contents, strict=True)}


def _default(name: str) -> str | Malformed:
    """What an entity means without any declaration."""
    return _built_in().get(name) or _undefined(name)


def _unmarked(name: str, xml: str) -> str | Malformed:
    if _FILE_MARK[:-2] in xml:
        return Malformed(f"the entity &{name}; names a file, and input may not make bibmill read other files")
    return _undefined(mark[1]) if (mark := _UNDEFINED_MARK.search(xml)) else xml


def _undefined(name: str) -> Malformed:
    return Malformed(f"Entity '{name}' not defined")  # libxml2's words


def declaration(name: str, xml: str) -> str:
    """The declaration, on one line, of an entity with this content."""
    return f'<!ENTITY {name} "' + re.sub(r'[&%"\n]', lambda special: f"&#{ord(special[0])};", xml) + '">'


@cache
def _built_in() -> dict[str, str]:
    """HTML's named entities and the ISO Greek ones that HTML lacks, as XML."""
    named = {name[:-1]: text for name, text in html.entities.html5.items() if name.endswith(";")}
    return {name: html.escape(text, quote=False) for name, text in (_iso_greek() | named).items()}


def _iso_greek() -> dict[str, str]:
    """The sets isogrk1 and isogrk2 of ISO 8879: a letter's code, its accent, and `gr`, as in `&agr;` and `&EEacgr;`."""
    codes = "a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh"
    accents = {"": "", "ac": "\u0301", "di": "\u0308", "dia": "\u0308\u0301"}
    entities = {}
    for code, small in zip(codes.split(), "αβγδεζηθικλμνξοπρςστυφχψω", strict=True):
        for name, letter in ((code, small), (code.upper(), small.upper())):
            for accent, marks in accents.items():
                if len(composed := unicodedata.normalize("NFC", letter + marks)) == 1:
                    entities[f"{name}{accent}gr"] = composed
    del entities["SFgr"]  # a final sigma has no capital
    return entities


@cache
def _built_in_declarations() -> str:
    predefined = ("lt", "gt", "amp", "quot", "apos")
    return "".join(declaration(name, xml) for name, xml in _built_in().items() if name not in predefined)


def _probe(doctype: Doctype, more: str, names: Sequence[str], asked: set[str]) -> tuple[list[str], list[str]]:
    """What libxml2 makes of each name under a DOCTYPE and `more` declarations, and the entities that it missed."""
    files = dict(doctype.files)

    class Beside(etree.Resolver):
        def resolve(self, address: str, _public_id: str, context: Any) -> Any:  # type: ignore[override]
            asked.add(name := re.split(r"[/\\]", unquote(address or ""))[-1])
            return self.resolve_string(files.get(name, b"") + _FILE_MARK.encode(), context)  # type: ignore[call-arg]

    parser = etree.XMLParser(load_dtd=True, resolve_entities=True, no_network=True, recover=True)
    parser.resolvers.add(Beside())
    text = doctype.text
    if parts := _DOCTYPE.fullmatch(text):  # the DTD becomes a parameter entity, so that something can follow it
        external = parts["external"] or 'SYSTEM ""'
        text = f"{parts['start']} [{parts['internal'] or ''}<!ENTITY % bibmill.dtd {external}>%bibmill.dtd;{more}]>"
    root = parse(f"{text}<r>{''.join(f'<e>&{name};</e>' for name in names)}</r>".encode(), parser, doctype.document)
    missed = (re.match(r"Entity '(.*)' not defined", entry.message) for entry in parser.error_log)
    contents = [etree.tostring(element, encoding="unicode")[len("<e>") : -len("</e>")] for element in root]
    return contents, [found[1] for found in missed if found]
