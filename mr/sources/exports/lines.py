"""An export as lines of text. Exports declare no encoding."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mr.errors import BibmillError
from mr.inputs.encoding import keeps_ascii
from mr.inputs.files import Input
from mr.sources.source import Head

MAX_EXPORT = 256 << 20
MAX_REFERENCE = 8 << 20  # a paper with 15,000 authors and their addresses has about 2 MB
_LINE = re.compile(rb"(?!\Z)([^\r\n]*+)(?:\r?\n|\r|\Z)")
_MARKUP = re.compile(rb"[\s\xef\xbb\xbf]*<[A-Za-z!?]")


class Line(NamedTuple):
    offset: int  # in bytes
    text: str  # without its end


def read_lines(input: Input, encoding: str | None) -> Iterator[Line]:
    """UTF-16 and the like are read, and their offsets counted, as UTF-8."""
    recode = encoding if encoding and not keeps_ascii(encoding) else None
    encoding = "utf-8" if recode or not encoding else encoding
    data = input.head(MAX_EXPORT + 1, recode)
    if len(data) > MAX_EXPORT:
        raise BibmillError(f"{input.name} is larger than {MAX_EXPORT >> 20} MB, the limit for an export. Split it.")
    for number, line in enumerate(_LINE.finditer(data), 1):
        try:
            # Files that were joined end to end have a byte-order mark at each joint.
            yield Line(line.start(), line[1].decode(encoding).lstrip("\ufeff"))
        except UnicodeDecodeError:
            raise BibmillError(
                f"{input.name}, line {number}: the text is not {encoding}.\n"
                "Name its encoding, such as --encoding gb18030 for Chinese or --encoding cp1252 for Western text."
            ) from None


def check_length(input: Input, start: int, last: Line) -> None:
    """For a record that began at `start` and has got to a line."""
    if last.offset + len(last.text) - start > MAX_REFERENCE:
        limit = f"{MAX_REFERENCE >> 20} MB, the limit for a record of an export"
        raise BibmillError(f"{input.name}: the record at byte {start} is longer than {limit}.")


def has_line(head: Head, start: str) -> bool:
    """Whether the input is not markup and has a line that starts so."""
    if _MARKUP.match(head.data):
        return False
    text = head.data.decode("utf-8", "replace").lstrip("\ufeff")
    return re.search(rf"(?:^|[\r\n])[ \t]*{start}", text) is not None


def no_records(input: Input, name: str) -> BibmillError:
    return BibmillError(f"{input.name} has no {name} record.")
