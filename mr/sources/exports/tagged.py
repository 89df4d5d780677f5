"""The reader of formats that have a tag at the start of each field's line."""

import re
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import pairwise

from mr.inputs.files import Input
from mr.model.output import SourceKind
from mr.model.publication import Publication
from mr.sources.exports.blocks import MAX_RECORD, Block, has_line, read_blocks, too_long
from mr.sources.exports.mapping import publication_of
from mr.sources.exports.tags import Tags, TagValues
from mr.sources.source import Format, Head, Item, Piece, Stray, Unreadable

_BLANK = re.compile(r"\n[ \t]*(?:\n|\Z)")
# What sites write before and between their records.
_HEADINGS = re.compile(
    r"(?:\s*+(?:<?\d+[.>]|EF"
    r"|(?:FN|VR|Record #\d|Link to the |(?:Provider|Database|Content|Tagformat):).*)(?=\s|\Z))*+\s*"
)
_OTHER_FORMAT = re.compile(
    r"\n(?=TY  - |@\w+ ?\{.*,\s*\w+ *=|%0 \w|PMID- \d|FN (?:Clarivate|Thomson|ISI)|\{Reference Type\})"
)


@dataclass(frozen=True)
class Dialect:
    name: str
    opening: str  # a pattern for the start of a line by which the format is recognised
    # Patterns for the start of a field's line, with the tag as their one group. The first that finds an opener counts.
    starts: tuple[str, ...]
    tags: Tags
    _: KW_ONLY
    openers: tuple[str, ...]  # the tags with which a record may begin
    end: str | None = None  # the tag that closes a record
    joint: str | None = None  # a pattern for a field that starts within a line, as when files are joined end to end
    source: str = "file"
    publication: Callable[[TagValues, Tags], Publication | str] = publication_of  # a text says what is wrong

    @property
    def format(self) -> Format:
        kind: SourceKind = "export" if self.source == "file" else "catalogue"
        return Format(self.name, self.source, self.claims, self.read, pieces=self.pieces, kind=kind)

    def claims(self, head: Head) -> bool:
        return has_line(head, self.opening)

    def pieces(self, input: Input, encoding: str | None) -> Iterator[Piece]:
        return (Piece(block.offset, block) for block in read_blocks(input, encoding, self._cut))

    def _cut(self, start: Block) -> re.Pattern[bytes]:
        """After an end tag and the few fields that may follow it, or before the tag that the file begins with."""
        if self.end:
            end, opener = self.end, self.openers[0]
            line = r"[^\r\n]*+(?:\r*\n|\r)"
            after = rf"(?:(?:(?!{opener})\S{line}){{0,3}}(?=[ \t]*[\r\n])|(?={opener}\s))"
            return re.compile(rf"(?i)[\r\n] *{end}(?:\s+-)?[ \t]*(?:\r*\n|\r){after}".encode())
        tag, written = _Parsed(self, start).first_tag or (self.openers[0], self.openers[0])
        before = r"[\r\n]" if tag in self.openers else r"(?:\n\s*\n|\r\r)"
        return re.compile(rf"{before}(?={re.escape(written)})".encode(start.encoding))

    def read(self, block: Block, encoding: str | None) -> Iterator[Item]:
        parsed = _Parsed(self, block)
        yield from parsed.stray(parsed.lead, 0)
        for start, stop in parsed.ended_records() if self.end else parsed.open_records():
            yield from parsed.record(start, stop)

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The known tags by their lower case. Only EndNote gives the cases different meanings."""
        return {tag.lower(): tag for tag in (*self.tags.known, *self.openers, self.end or "") if tag[:1].isalpha()}


class _Parsed:
    """A block as the tag and the value of each field. A record is a range of their numbers."""

    def __init__(self, dialect: Dialect, block: Block) -> None:
        self._dialect, self._block = dialect, block
        self._text = "\n" + (re.sub(dialect.joint, r"\n\g<0>", block.text) if dialect.joint else block.text)
        for start in dialect.starts:
            self._start = re.compile(rf"\n{start}")
            self.lead, *parts = self._start.split(self._text)
            spelled = {tag: dialect.spellings.get(tag.lower(), tag) for tag in set(parts[::2])}
            if any(tag in dialect.openers for tag in spelled.values()):
                break
        self.tags: list[str] = list(map(spelled.__getitem__, parts[::2]))
        self._values: list[str] = parts[1::2]
        self._titles = dialect.tags.by_meaning["title"]
        self._needed = {*dialect.openers, *self._titles}

    @property
    def first_tag(self) -> tuple[str, str] | None:
        """And how its line starts."""
        found = self._start.search(self._text)
        return found and (self.tags[0], found[0][1:] + " " * self._values[0].startswith(" "))

    def open_records(self) -> Iterator[tuple[int, int]]:
        """Some sites put the type anywhere in a record, and then only a blank line separates two."""
        if not self.tags:
            return iter(())
        if self.tags[0] in self._dialect.openers:
            starts = [number for number, tag in enumerate(self.tags) if tag == self.tags[0]]
        else:
            starts = [0, *(n for n, value in enumerate(self._values[:-1], 1) if value.rstrip(" \t").endswith("\n"))]
        return pairwise([*starts, len(self.tags)])

    def ended_records(self) -> Iterator[tuple[int, int]]:
        """A record has one opener and one end. Fields outside them are its own too, if they stand next to it."""
        opener, end = self._dialect.openers[0], self._dialect.end
        marks = [number for number, tag in enumerate(self.tags) if tag in (opener, end)]
        start = 0
        for mark, following in pairwise([*marks, len(self.tags)]):
            if self.tags[mark] == end:
                stop = self._after_end(mark, following)
            elif self.tags[following : following + 1] == [opener]:
                stop = following
            else:
                continue
            yield start, stop
            start = stop
        if start < len(self.tags):
            yield start, len(self.tags)

    def _after_end(self, end: int, following: int) -> int:
        """Where the next record begins, given the next opener or end.

        Of the fields between, the record that ends keeps those before the last blank line, as Ovid's `NL`. Without
        such a line it keeps all, unless they have a title or run to another end: then they are the next record's.
        """
        if following == end + 1:
            return following
        stop = next((n for n in range(end + 1, following) if self.tags[n] in self._titles), following)
        blanks = [n + 1 for n in range(end, stop) if _BLANK.search(self._values[n])]
        if stop == len(self.tags):
            return stop
        is_whole = stop < following or self.tags[following] == self._dialect.end
        return blanks[-1] if blanks else end + 1 if is_whole else following

    def record(self, start: int, stop: int) -> Iterator[Item]:
        tags, values, end = self.tags[start:stop], self._values[start:stop], self._dialect.end
        if tags[0] == end or (not end and self._needed.isdisjoint(tags)):  # lines that only look like fields
            yield from self.stray(self._text[self._places[start] : self._places[stop]], stop)
            return
        last, rest = values[-1], ""
        if end and tags[-1] == end:
            tags.pop()
            rest = values.pop()
        elif found := (_BLANK if end else _OTHER_FORMAT).search(last):
            values[-1], rest = last[: found.start()], last[found.start() :]
        if len(self._text) > MAX_RECORD and sum(map(len, values)) > MAX_RECORD:
            raise too_long(self._block.name, self._block.offset_of(self._places[start]))
        read = self._fault(start, stop) or self._dialect.publication(
            list(zip(tags, values, strict=True)), self._dialect.tags
        )
        if isinstance(read, str):
            text = self._text[self._places[start] + 1 : self._places[stop] - len(rest)]
            yield Unreadable(self._block.offset_of(self._places[start]), read, text.strip())
        else:
            yield read
        if rest.strip():
            yield from self.stray(rest, stop)

    def _fault(self, start: int, stop: int) -> str | None:
        tags, end = self.tags[start:stop], self._dialect.end
        if end:
            return None if end in tags else f"it has no {end} line, so it may be cut off"
        titles = [start + place for place, tag in enumerate(tags) if tag == self._titles[0]]
        if titles and any(_BLANK.search(value) for value in self._values[titles[0] : titles[-1]]):
            return f"it runs into the next record, which has no {self._dialect.openers[0]} line"
        return None

    def stray(self, text: str, before: int) -> Iterator[Stray]:
        """Text that ends where a field begins."""
        if not _HEADINGS.fullmatch(text):
            yield Stray(self._block.offset_of(max(self._places[before] - len(text), 0)), text[before == 0 :])

    @cached_property
    def _places(self) -> list[int]:
        """Of the line end before each field, which is also where its line starts in the block's own text."""
        return [*(found.start() for found in self._start.finditer(self._text)), len(self._text)]
