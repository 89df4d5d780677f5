"""The encoding of an XML file, as its byte-order mark or its declaration gives it."""

import codecs
import re

from mr.errors import BibmillError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
    b"<\0?\0": "utf-16-le",
    b"\0<\0?": "utf-16-be",
}
_MARK = re.compile(b"|".join(map(re.escape, _MARKS)))
_DECLARATION = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"']*)""")
# Text under these labels often has characters of the larger set, so browsers read it as that.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949", "utf-8-sig": "utf-8"}


def marked_encoding(head: bytes) -> str | None:
    """The encoding that a file's first bytes prove. It overrules the declaration, which editors leave as it was."""
    found = _MARK.match(head)
    return _MARKS[found[0]] if found else None


def declared_encoding(head: bytes, file: str) -> str:
    found = _DECLARATION.match(head)
    name = codec(found[1].decode("ascii", "replace"), file) if found else "utf-8"
    # A declaration that can be read as ASCII is not in UTF-16: .NET and Java write that label over UTF-8 text.
    return "utf-8" if name.startswith(("utf-16", "utf-32")) else name


def codec(label: str, file: str) -> str:
    """Python's name for an encoding."""
    try:
        "".encode(label)
        name = codecs.lookup(label).name
    except (LookupError, ValueError):
        raise BibmillError(f"{file}: the encoding '{label}' is unknown. Name the right one with --encoding.") from None
    return _SUPERSETS.get(name, name)


def keeps_ascii(encoding: str) -> bool:
    """Whether `<` and `>` are the ASCII bytes and part of no other character, so that tags can be found in bytes."""
    return not encoding.startswith(("utf-16", "utf-32", "utf-7", "iso2022", "hz", "johab", "cp037", "cp500"))
