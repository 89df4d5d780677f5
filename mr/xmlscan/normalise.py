"""Turns runs of records into checked, normalised XML, the only form that the node table reads.

Normalised XML is UTF-8 with LF line ends and double-quoted attributes. It has no comment, CDATA section, processing
instruction or entity. Nearly all dumps have that form but for their entities, which `expanded` replaces in bulk, and
perhaps comments and instructions, which `without_comments` cuts out. Anything else lxml parses and writes out again, in
`rewritten`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree
from numpy.lib.stride_tricks import sliding_window_view

from mr.model.arrays import Index, arrow, bytes_of, cut, interleaved, offsets_of, picked, spans
from mr.xmlscan.entities import MAX_EXPANSION, Doctype, Malformed, declaration, parse, replacements
from mr.xmlscan.layout import Run

_OPEN, _CLOSE = b"<bibmill.block>", b"</bibmill.block>"
_PREDEFINED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
_SPECIAL = frozenset("<>&\"'\t\n\r]-?!")  # characters that mean more as themselves than as a reference
_LONGEST = 24  # bytes of a reference that `expanded` takes; the closing tags are longer, so there always are as many
_COMMENT_OR_INSTRUCTION = re.compile(rb"<!--.*?-->|<\?.*?\?>", re.DOTALL)
_MASK = "_"


class NotNormalised(Exception):
    """The XML needs lxml to rewrite it, or to say what is wrong with it."""


class Expanded(NamedTuple):
    """XML without entities. One that stood for a special character is masked until the structure is known."""

    data: np.ndarray
    places: Index  # where each entity was
    specials: np.ndarray  # for each entity, the byte under its mask, or 0


def wrapped(runs: Sequence[Run]) -> bytes:
    """One UTF-8 document: a root, a child with its namespaces for each guess or stretch of one context, and records."""
    parts: list[bytes | memoryview] = [_OPEN]
    context = None
    for run in runs:
        if run.guessed or (run.context is not context and run.context != context):
            parts.append(b"</bibmill.run>" * (context is not None))
            context = run.context
            parts.append(f"<bibmill.run{context.namespaces}{context.parent_attributes}>".encode())
        parts.append(_utf8(run))
    xml = b"".join([*parts, b"</bibmill.run>", _CLOSE])
    return xml.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in xml else xml


def _utf8(run: Run) -> bytes | memoryview:
    encoding = run.context.encoding
    if encoding == "utf-8" or (len(run.data) > 10_000 and np.frombuffer(run.data, np.uint8).max() < 128):
        return run.data
    return decoded(run).encode()


def decoded(run: Run) -> str:
    try:
        return str(run.data, run.context.encoding)
    except UnicodeDecodeError as error:
        reason = f"its bytes are not valid {run.context.encoding}; name the file's encoding with --encoding"
        raise Malformed(reason, bytes(run.data[: error.start]).count(b"\n") + 1) from None


def expanded(xml: bytes, doctype: Doctype) -> Expanded:
    """Replace the entities: the block is cut at each `&` and `;`, and put together from its pieces and their texts."""
    data = np.frombuffer(xml, np.uint8)
    starts = np.flatnonzero(data == ord("&"))
    if not len(starts):
        return Expanded(data, starts, np.empty(0, np.uint8))
    ends = starts + 1 + (sliding_window_view(data, _LONGEST)[starts] == ord(";")).argmax(axis=1)
    if (starts[1:] < ends[:-1]).any():
        raise NotNormalised
    pieces = cut(data, np.concatenate(([0], interleaved(starts, ends), [len(data)])))
    odd = np.arange(1, len(pieces), 2)
    references = picked(pieces, odd).view(pa.binary()).dictionary_encode()
    texts = _texts(doctype, references.dictionary.to_pylist())
    codes = references.indices.to_numpy()
    specials = np.array([ord(text) if text in _SPECIAL else 0 for text in texts], np.uint8)
    masked = pa.array([_MASK if special else text for text, special in zip(texts, specials, strict=True)])
    if np.diff(offsets_of(masked))[codes].sum() > MAX_EXPANSION * len(data):
        raise NotNormalised  # libxml2 decides
    joined = pc.replace_with_mask(pieces, arrow(np.arange(len(pieces)) % 2 == 1), picked(masked, codes))
    offsets = offsets_of(joined)
    return Expanded(np.frombuffer(joined.buffers()[2], np.uint8, offsets[-1]), offsets[odd], specials[codes])


def _texts(doctype: Doctype, references: list[bytes]) -> list[str]:
    """What each reference stands for, where that is one character or harmless text."""
    if not all(reference.endswith(b";") for reference in references):
        raise NotNormalised
    names = [reference[1:-1].decode("utf-8", "replace") for reference in references]
    known = replacements(doctype, [name for name in names if name not in _PREDEFINED])
    return [
        _character(name) if name[:1] == "#" else _PREDEFINED.get(name) or _harmless_text(known.get(name))
        for name in names
    ]


@lru_cache(maxsize=100_000)
def _character(number: str) -> str:
    found = re.fullmatch(r"#([0-9]{1,8})|#x([0-9a-fA-F]{1,8})", number)
    if not found or (code := int(found[1]) if found[1] else int(found[2], 16)) > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        raise NotNormalised
    return chr(code)


def _harmless_text(replacement: str | Malformed | None) -> str:
    """A fault counts only if the reference is a real one and not in a comment or CDATA, which lxml will tell."""
    if not isinstance(replacement, str) or not _SPECIAL.isdisjoint(replacement):
        raise NotNormalised
    return replacement


def without_comments(xml: Expanded, starts: Index) -> Expanded:
    """Checked XML without its comments and processing instructions, given the place of each `<!` and `<?`."""
    bounds, data = [0], xml.data.data
    for start in starts.tolist():
        if start >= bounds[-1]:
            if (comment := _COMMENT_OR_INSTRUCTION.match(data, start)) is None:
                raise NotNormalised
            bounds += comment.span()
    offsets = np.array([*bounds, len(data)])
    kept = spans(xml.data, offsets[0::2], offsets[1::2])
    piece = offsets.searchsorted(xml.places, "right") - 1
    outside = piece % 2 == 0
    shifts = (offsets_of(kept)[:-1] - offsets[0::2]).take(piece[outside] // 2)
    return Expanded(bytes_of(kept), xml.places[outside] + shifts, xml.specials[outside])


class _NoEvents:
    """A parser target that takes no events, so that libxml2 checks at full speed without the interpreter lock."""

    def close(self) -> None:
        pass


def check(data: np.ndarray) -> None:
    try:
        etree.fromstring(data.data, etree.XMLParser(target=_NoEvents(), huge_tree=True))  # type: ignore[call-overload, arg-type]
    except etree.XMLSyntaxError:
        raise NotNormalised from None


def rewritten(runs: Sequence[Run]) -> bytes:
    """The runs as lxml writes them, which is normalised but for references to special characters. Raises Malformed."""
    return etree.tostring(tree(runs), encoding="utf-8")


def tree(runs: Sequence[Run]) -> etree._Element:
    """The `wrapped` runs as lxml's tree, without comments and processing instructions. Raises Malformed."""
    xml, doctype = wrapped(runs), runs[0].context.doctype
    names = {name.decode("utf-8", "replace") for name in re.findall(rb"&([^\s#&;<>\"'%]++);", xml)} - {*_PREDEFINED}
    known = replacements(doctype, names)
    declared = "".join(declaration(name, text) for name, text in known.items() if isinstance(text, str))
    parser = etree.XMLParser(recover=True, huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False)
    try:
        return parse(f"<!DOCTYPE bibmill.block [{declared}]>".encode() + xml, parser, doctype.document)
    except Malformed as fault:
        for run in runs:
            decoded(run)
        missed = re.match(r"Entity '(.*)' not defined", fault.reason)
        cause = known.get(missed[1]) if missed else None
        raise Malformed(cause.reason if isinstance(cause, Malformed) else fault.reason, fault.line) from None
