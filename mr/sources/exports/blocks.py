"""An export's text in blocks of whole records, which can be read apart from each other."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from mr.errors import BibmillError
from mr.inputs.encoding import keeps_ascii
from mr.inputs.files import Input
from mr.sources.source import Head

BLOCK = 2 << 20
MAX_RECORD = 8 << 20  # a paper with 15,000 authors and their addresses has about 2 MB
MAX_WHOLE = 256 << 20  # for the formats that cannot be read in blocks
_START = 128 << 10
_MARKUP = re.compile(rb"[\s\xef\xbb\xbf]*<[A-Za-z!?]")


@dataclass
class Block:
    name: str  # of the input
    offset: int  # in bytes; UTF-16 and the like are read, and their offsets counted, as UTF-8
    line: int
    data: bytes
    encoding: str

    def __post_init__(self) -> None:
        self._counted = (0, self.offset)

    @cached_property
    def decoded(self) -> str:
        try:
            return self.data.decode(self.encoding)
        except UnicodeDecodeError as error:
            line = self.line + self.data.count(b"\n", 0, error.start)
            raise BibmillError(
                f"{self.name}, line {line}: the text is not {self.encoding}.\n"
                "Name its encoding, such as --encoding gb18030 for Chinese or --encoding cp1252 for Western text."
            ) from None

    @cached_property
    def text(self) -> str:
        """With `\\n` for every line end and without byte-order marks at the joints of files, but of the same length."""
        text = self.decoded
        if "\r" in text:
            text = text.replace("\r\r\n", "  \n").replace("\r\n", " \n").replace("\r", "\n")
        return re.sub("\ufeff(?:(?<![^\n]\ufeff)|(?=[A-Z]{2}[ :]|[%@{]))", "\n", text) if "\ufeff" in text else text

    def offset_of(self, place: int) -> int:
        """The byte offset of a place in the text. It counts on from the place that was asked for before."""
        start, offset = self._counted if self._counted[0] <= place else (0, self.offset)
        self._counted = place, offset + len(self.decoded[start:place].encode(self.encoding))
        return self._counted[1]


def read_blocks(input: Input, encoding: str | None, cut_for: Callable[[Block], re.Pattern[bytes]]) -> Iterator[Block]:
    """`cut_for` gets the input's start, and gives a pattern whose matches end where one record is over."""
    recode = encoding if encoding and not keeps_ascii(encoding) else None
    encoding = "utf-8" if recode or not encoding else encoding
    offset, line = 0, 1
    with input.byte_source(recode) as source:
        start = source.read(0, _START).decode(encoding, "ignore").encode(encoding)  # in whole characters
        cut = cut_for(Block(input.name, 0, 1, start, encoding))
        while source.reaches(offset):
            data, size = b"", BLOCK + BLOCK // 8
            while not data:
                window = source.read(offset, size)
                found = cut.search(window, BLOCK)
                if found or len(window) < size:
                    data = window[: found.end()] if found else window
                elif size > BLOCK + MAX_RECORD:
                    raise too_long(input.name, offset + max((each.end() for each in cut.finditer(window)), default=0))
                size += BLOCK
            yield Block(input.name, offset, line, data, encoding)
            offset, line = offset + len(data), line + data.count(b"\n")
            source.forget(offset)


def read_whole(input: Input, encoding: str | None) -> Block:
    recode = encoding if encoding and not keeps_ascii(encoding) else None
    data = input.head(MAX_WHOLE + 1, recode)
    if len(data) > MAX_WHOLE:
        raise BibmillError(f"{input.name} is larger than {MAX_WHOLE >> 20} MB, the limit for its format. Split it.")
    return Block(input.name, 0, 1, data, "utf-8" if recode or not encoding else encoding)


def too_long(name: str, offset: int) -> BibmillError:
    limit = f"{MAX_RECORD >> 20} MB, the limit for a record of an export"
    return BibmillError(f"{name}: the record at byte {offset} is longer than {limit}.")


def text_of(head: Head) -> str:
    """The text of an input's start, or none if it is markup."""
    return "" if _MARKUP.match(head.data) else head.data.decode("utf-8", "replace").lstrip("\ufeff")


def has_line(head: Head, start: str) -> bool:
    """Whether the input is not markup and has a line that starts so."""
    return re.search(rf"[\r\n][ \t]*{start}", "\n" + text_of(head)) is not None
