"""The begin/end-tag record reader: finds whole records in a file's bytes, without parsing them.

A split owns the records whose `<` lies in it. `guess` finds a record's begin tag from any offset, at once, and can be
wrong: the tag may sit in a comment, in CDATA or in a record. `walk` goes from a known place, token by token between
records and from begin tag to end tag within them, and is exact.
"""

import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from mr.errors import BibmillError
from mr.inputs.byte_sources import ByteSource, InMemory
from mr.xmlscan.entities import MAX_DEPTH, Malformed
from mr.xmlscan.envelope import ATTRIBUTES, TOKEN, Envelope, Piece, name_in
from mr.xmlscan.layout import Context, Layout, Place, Run, local

MAX_RECORD = 128 << 20  # the reducers, in the memory that they are given, cannot take a value of twice that
MAX_MARKUP = 10_000_000  # tags, attributes and entities in a record, each of which takes 100 to 200 bytes of memory
_PAUSE = 4 << 20  # a walk stops this far past its split if it has met no record there
_LOOKAHEAD = 64 << 10  # read past a split's end at first; also how far a guess is followed to test it
_MAX_UNCLOSED = 50  # begin tags inside a record, where records do not nest, that show its end tag to be missing

_NEW_DOCUMENT = re.compile(rb"<\?xml\s")
_MARKUP = (b"<", b"&", b'="', b"='")
_SPACE = re.compile(rb"\s*")
_OPENING = re.compile(rb"\s*+(<!--|<!\[CDATA\[|<\?)")
_ENDS = {b"<!--": re.compile(b"-->"), b"<![CDATA[": re.compile(rb"\]\]>"), b"<?": re.compile(rb"\?>")}


class Record(NamedTuple):
    offset: int
    run: Run
    fault: str | None = None  # why these bytes are not a whole record


@dataclass
class Walk:
    end: Place
    records: list[Record] = field(default_factory=list)
    outside: Counter[str] = field(default_factory=Counter)  # the elements that are not records and hold none
    envelope: list[Piece] = field(default_factory=list)  # in place of `outside`, if the layout keeps it
    paused: bool = False  # it ends neither at a record nor at the file's end

    def add(self, offset: int, run: Run, fault: str | None) -> None:
        self.records.append(Record(offset, run, fault))


class Reader:
    """Reads the split from `start` to `end`, and as far past it as its last record goes."""

    def __init__(
        self,
        byte_source: ByteSource | InMemory,
        layout: Layout,
        start: int,
        end: int | None,
        encoding: str | None = None,
    ) -> None:
        """Without an `end` the split is all the rest. `encoding` overrules the declarations in it."""
        self.byte_source, self.layout, self.start, self.end = (
            byte_source,
            layout,
            start,
            sys.maxsize if end is None else end,
        )
        self._forced_encoding = encoding
        self._clear = 0  # no record begins before this, from where the walk is
        # What was found to have no end within the limit: the places of begin tags, and openings such as `<!--`.
        self._unterminated: set[int | bytes] = set()
        self._planned = _LOOKAHEAD if end is None else end - start
        self._data = byte_source.read(start, self._planned + _LOOKAHEAD)
        self._complete = len(self._data) < self._planned + _LOOKAHEAD

    def run(self, place: Place) -> tuple[Run, Place] | None:
        """The bytes from a record to a guessed cut near the split's end, and that cut. A parser must confirm it."""
        # The file's tail is walked.
        last = self.start + len(self._data) - _LOOKAHEAD // 4 if self._complete else self.end
        at = min(self.end, last)
        cut = self.guess(place.context, at, at + self.end - self.start) if at > place.offset else None
        if cut is None or (not place.context.ancestors and _NEW_DOCUMENT.search(self._slice(place.offset, cut))):
            return None
        return Run(place.context, self._slice(place.offset, cut), guessed=True), Place(cut, place.context)

    def guess(self, context: Context, start: int, end: int) -> int | None:
        """The offset of what seems to be the first record from `start` on, if it is before `end`."""
        at, begin = start - self.start, _begin_tags(self.layout.tags, context.encoding)
        while (found := self._search(begin, at, end - self.start)) and found.start() < end - self.start:
            inner_end = self._enclosed(found.start(), context) if self.layout.nests else None
            if inner_end is None:
                return self.start + found.start()
            at = inner_end
        return None

    def _enclosed(self, at: int, context: Context) -> int | None:
        """Where the element around a begin tag ends, if that comes soon and the element is not the records' parent."""
        reach = min(at + _LOOKAHEAD // 2, len(self._data))
        while at < reach and not self._opens_unterminated(at):
            if not (token := TOKEN.match(self._data, at, reach + _LOOKAHEAD)) or token["end"] is not None:
                break
            if token["close"]:
                return None if local(name_in(token["close"], context)) == context.parent else token.end()
            is_open = token["open"] and not token["empty"]
            at = (self._end_of(token, reach) or reach) if is_open else token.end()
        return None

    def walk(self, place: Place, most: int | None = None, past_faults: bool = True) -> Walk:
        """The records from a known place up to the first that begins past the split, or the first `most` of them.

        A caller that will stop at a broken stretch turns `past_faults` off, and gets that stretch last.
        """
        at, context = place.offset - self.start, place.context
        walk = Walk(place)
        envelope = Envelope(self.byte_source.input, self.layout, self._forced_encoding, walk.add)
        context = context if place.offset else envelope.at_start(context)
        gap = at, context  # where the bytes that are in no record began
        while True:
            token = self._token(at)
            try:
                if token is None:
                    raise Malformed(
                        f"a comment, CDATA section, declaration or text does not end{self._within_limit(at)}"
                    )
                name = name_in(token["open"], context) if token["open"] else None
                if name and self.layout.is_record(local(name), context.parent, token["attributes"]):
                    at = token.start("open") - 1
                    gap = at, context
                    envelope.meet_record()
                    if self.start + at >= self.end or (most is not None and len(walk.records) >= most):
                        break
                    after = token.end() if token["empty"] else self._end_of(token)
                    if after is None:
                        raise Malformed(f"<{name}> has no end tag{self._within_limit(at)}")
                    run = Run(context, memoryview(self._data)[at:after])
                    walk.add(self.start + at, run, self._excess(at, after))
                    at, gap = after, (after, context)
                elif token["end"] is not None:
                    if context.ancestors:
                        raise Malformed(f"</{context.ancestors[-1].name}> is missing")
                    at = token.end()
                    break
                elif self.start + at - _PAUSE > self.end:
                    walk.paused = True
                    break
                elif name and (after := self._end_of_non_record(token, context)):
                    envelope.pass_element(name, self.start + at, self._data[at:after], context)
                    at = after
                else:
                    at, context = token.end(), envelope.pass_over(token, self.start + at, context)
            except Malformed as fault:
                begin, context = gap
                envelope.meet_fault()
                at = self._recover(_SPACE.match(self._data, at).end(), context, fault.reason)  # type: ignore[union-attr]
                bad = self._data[begin:at].lstrip()
                walk.add(self.start + at - len(bad), Run(context, bad), fault.reason)
                gap = at, context
                if not past_faults:
                    break
        envelope.meet_record()
        walk.end, walk.outside, walk.envelope = Place(self.start + at, context), envelope.outside, envelope.pieces
        return walk

    def _end_of_non_record(self, begin: re.Match[bytes], context: Context) -> int | None:
        """Where an element below the root ends, if it does so before anything that looks like a record begins."""
        if begin["empty"]:
            return begin.end()
        if not context.ancestors or self.layout.marker or self.layout.parent is not None:
            return None
        if self._clear < begin.end():
            found = _begin_tags(self.layout.tags, context.encoding).search(self._data, begin.end())
            self._clear = found.start() if found else len(self._data)
        end = self._end_of(begin, self._clear - _LOOKAHEAD)
        return end if end and end <= self._clear else None

    def _recover(self, at: int, context: Context, reason: str) -> int:
        """Where to resume after a fault at `at`: at the next record, else at the parent's end tag or the file's end."""
        offset = self.guess(context, self.start + at + 1, self.start + at + MAX_RECORD)
        if offset is not None:
            return offset - self.start
        name, rest = self.byte_source.input.name, self._data[at:].strip()
        if not self._complete:
            raise BibmillError(f"{name}, byte {self.start + at}: {reason}, and no record follows.")
        if context.ancestors:
            closing = self._data.rfind(f"</{context.ancestors[-1].name}".encode(context.encoding), at)
            if closing >= 0 and (closing > at or not rest.startswith(b"</")) and b">" in self._data[closing:]:
                return closing
        elif not rest.startswith(b"<") or (rest.startswith(b"</") and rest.endswith(b">")):
            return len(self._data)
        raise BibmillError(f"{name} is cut off at byte {self.start + len(self._data)}: {reason}. Get the whole file.")

    def _within_limit(self, at: int) -> str:
        too_long = len(self._data) - at > MAX_RECORD
        return f" within {MAX_RECORD >> 20} MB, the limit for a record" if too_long else ""

    def _excess(self, start: int, end: int) -> str | None:
        if end - start > MAX_MARKUP and sum(self._data.count(mark, start, end) for mark in _MARKUP) > MAX_MARKUP:
            return f"it has more than {MAX_MARKUP:,} tags, attributes and entities, the limit for a record"
        return None

    def _end_of(self, begin: re.Match[bytes], reach: int | None = None) -> int | None:
        """Where the element of a begin tag ends. Without a `reach` it is followed as far as a record may go."""
        tags, at, unclosed = _inner_tags(begin["open"]), begin.end(), [begin.end()]
        if at in self._unterminated:
            return None
        deepest = _MAX_UNCLOSED if not self.layout.nests else MAX_RECORD if reach is None else MAX_DEPTH
        limit = begin.start() + MAX_RECORD if reach is None else reach
        unterminated = self._unterminated if reach is None else set()
        while found := self._search(tags, at, limit):
            if (tag := found[0]) in _ENDS:
                if tag in unterminated or not (found := self._search(_ENDS[tag], found.end(), limit)):
                    unterminated.add(tag)
                    break
            elif tag.startswith(b"</"):
                unclosed.pop()
                if not unclosed:
                    return found.end()
            elif not tag.endswith(b"/>"):
                unclosed.append(found.end())
                if len(unclosed) > deepest:
                    return None
            at = found.end()
        unterminated.update(unclosed)
        return None

    def _search(self, pattern: re.Pattern[bytes], at: int, reach: int) -> re.Match[bytes] | None:
        while (
            not (found := pattern.search(self._data, at, reach + _LOOKAHEAD)) and len(self._data) < reach + _LOOKAHEAD
        ):
            if not self._grow():
                break
        return found

    def _token(self, at: int) -> re.Match[bytes] | None:
        if self._opens_unterminated(at):
            return None
        while not (token := TOKEN.match(self._data, at)) or token.end() == len(self._data):
            if len(self._data) - at > MAX_RECORD:
                return None
            if not self._grow():
                break
        if not token and (opening := _OPENING.match(self._data, at)):
            self._unterminated.add(opening[1])
        return token

    def _opens_unterminated(self, at: int) -> bool:
        return bool(
            self._unterminated and (opening := _OPENING.match(self._data, at)) and opening[1] in self._unterminated
        )

    def _grow(self) -> bool:
        if self._complete:
            return False
        size = min(3 * (len(self._data) - self._planned), MAX_RECORD // 4)
        more = self.byte_source.read(self.start + len(self._data), size)
        self._data, self._complete = self._data + more, len(more) < size
        return True

    def _slice(self, start: int, end: int) -> memoryview:
        return memoryview(self._data)[start - self.start : end - self.start]


@lru_cache
def _begin_tags(tags: frozenset[str], encoding: str) -> re.Pattern[bytes]:
    names = b"|".join(re.escape(tag.encode(encoding, "replace")) for tag in sorted(tags))
    return re.compile(rb"<(?:[\w.-]++:)?(?:%s)[\s/>]" % (names or b"(?!)"))


@lru_cache(maxsize=1000)
def _inner_tags(name: bytes) -> re.Pattern[bytes]:
    name = re.escape(name)
    return re.compile(rb"<(?:/%s\s*>|%s%s\s*+/?>|!--|!\[CDATA\[|\?)" % (name, name, ATTRIBUTES))
