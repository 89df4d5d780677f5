"""BibTeX and BibLaTeX: entries, with their strings and cross-references resolved."""

import logging
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from mr.errors import BibmillError
from mr.inputs.encoding import codec
from mr.inputs.files import Input
from mr.sources.exports.bibtex_fields import entry_publication
from mr.sources.exports.blocks import MAX_RECORD, Block, has_line, read_blocks, read_whole, too_long
from mr.sources.exports.tags import TagValues
from mr.sources.source import Format, Head, Item, Piece, Stray, Unreadable

MAX_GROWTH = 10  # times the file, past the first megabyte, by @string and crossref: each string can double the last
_INHERITED = ("booktitle", "year", "date", "editor", "publisher", "volume")
_CONTAINERS = ("set", "xdata")  # entries that are no publications
_DECLARED = re.compile(rb"(?m)^% ?(?:Encoding:|!BibTeX encoding =|!TeX encoding =) ?([\w-]+)")
_CUT = re.compile(rb"[\r\n](?=[ \t]*@\w+[ \t]*[{(])")
_LINKED = re.compile(rb"@\s*(?:string|comment)|crossref\s*=|xdata\s*=")
_START = re.compile(r"(?m)^[ \t]*@\w+[ \t]*[{(]")
_COMMENT = re.compile(r"(?i)@comment\s*\{")
_BRACE = re.compile("[{}]")
_REMARKS = re.compile(r"(?m)^[ \t]*(?:%.*|Scopus|EXPORT DATE:.*) *$|\A[\s,}]+\Z")
_SPACED_START = re.compile(r"(?m)^([ \t]*)@[ \t]*(\w+)(\s*)\{(?=[^{}=]{0,300}=)")  # BibTeX allows it, the splitter not
_LOOSE_FIELDS = re.compile(r"""(?m)^[ \t]*@(?i:(?!comment))\w+[^\n]*,\s*\w+\s*=|\A[,\s]*\w+\s*=\s*[{"]""")
_NO_KEY = re.compile(r"(?im)^([ \t]*@(?!string|comment|preamble)\w+[ \t]*\{)(?=\s*\w+\s*=)")  # as Wanfang writes
_COMMAS_IN_KEY = re.compile(r"\A([ \t]*@\w+\{)([^\n{}=%]*,[^\n{}=%]*\w)(?=,[ \t]*\n)")  # as Scopus writes

logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # its failures are reported as bad records


def claims(head: Head) -> bool:
    return has_line(head, r"@[ \t]*\w+\s*[{(][^{}=;]{0,300}=")


def pieces(input: Input, encoding: str | None) -> Iterator[Piece]:
    """The whole file if its entries may depend on each other, and else blocks of them."""
    if not encoding and (declared := _DECLARED.search(input.head(1000))):
        encoding = _python_name(declared[1].decode(), input.name)
    if any(_LINKED.search(block.data.lower()) for block in read_blocks(input, encoding, lambda _: _CUT)):
        yield Piece(0, read_whole(input, encoding))
    else:
        yield from (Piece(block.offset, block) for block in read_blocks(input, encoding, lambda _: _CUT))


def _python_name(label: str, file: str) -> str:
    """JabRef writes Java's names. A line that can be read as ASCII is not in UTF-16."""
    name = codec(label.removeprefix("x-"), file)
    return "utf-8" if name.startswith(("utf-16", "utf-32")) else name


def read(block: Block, encoding: str | None) -> Iterator[Item]:
    return _Library(block).items()


class _Entry(NamedTuple):
    key: str  # in lower case
    fields: TagValues


class _Library:
    """All entries of a block are kept, since a `crossref` may name a later one."""

    def __init__(self, block: Block) -> None:
        self._block, self._room = block, (1 << 20) + MAX_GROWTH * len(block.data)
        self._strings: dict[str, str] = {}

    def items(self) -> Iterator[Item]:
        text = _without_comments(self._block.text)
        starts = [0, *(found.start() for found in _START.finditer(text)), len(text)]
        items = [item for start, end in pairwise(starts) for item in self._parse(text[start:end], start)]
        by_key = {item.key: item.fields for item in items if isinstance(item, _Entry)}
        for item in items:
            if not isinstance(item, _Entry):
                yield item
            elif item.fields[0][1] not in _CONTAINERS:
                yield entry_publication(self._with_inherited(item.fields, by_key))

    def _parse(self, written: str, start: int) -> Iterator[_Entry | Unreadable | Stray]:
        """From one `@` at the start of a line to the next, past which the splitter lets no block go."""
        from bibtexparser import model, splitter

        if len(written) > MAX_RECORD:
            raise too_long(self._block.name, self._block.offset_of(start))
        text = _SPACED_START.sub(r"\1@\2{\3", written)
        text = _COMMAS_IN_KEY.sub(lambda found: found[1] + found[2].replace(",", ""), _NO_KEY.sub(r"\1,", text))
        lines = written.split("\n")
        places = list(accumulate((len(line) + 1 for line in lines), initial=start))
        is_broken = False  # what the splitter leaves of a bad entry is not a second one
        for block in splitter.Splitter(text).split().blocks:
            while getattr(block, "ignore_error_block", None):  # a repeated key or field, which exports are full of
                block = block.ignore_error_block  # type: ignore[attr-defined]
            line = block.start_line or 0
            try:
                if isinstance(block, model.ImplicitComment):
                    rest = "" if is_broken else block.comment
                    rest = rest if "%0 " in rest else _REMARKS.sub("", rest)  # EndNote's tags look like remarks
                    if _LOOSE_FIELDS.search(rest):
                        raise ValueError("fields stand outside an entry, so a brace is missing or one too many")
                    if rest.strip():
                        yield Stray(self._block.offset_of(places[line]), rest)
                elif lines[line].lstrip().startswith("%"):
                    is_broken = True  # the rest of an entry that is commented out
                elif isinstance(block, model.String):
                    self._strings[block.key.lower()] = self._value(block.value)
                elif isinstance(block, model.Entry):
                    yield _Entry(block.key.lower(), self._fields(block))
                    is_broken = False
                elif isinstance(block, model.ParsingFailedBlock):
                    reason = getattr(block.error, "abort_reason", "").strip(". ")
                    raise ValueError("a brace or a quote is never closed" if "end of file" in reason else reason)
            except ValueError as error:
                yield Unreadable(
                    self._block.offset_of(places[line]), f"it is not valid BibTeX: {error}", block.raw or ""
                )
                is_broken = True

    def _with_inherited(self, fields: TagValues, by_key: dict[str, TagValues]) -> TagValues:
        """With every field of its `xdata`, and those of its `crossref` that a part shares with the whole."""
        own = dict(fields)
        more: dict[str, str] = {}
        keys = own.get("xdata", "").lower().split(",")
        for key in keys:
            if data := dict(by_key.get(key.strip(), ()) if key else ()):
                self._spend(sum(map(len, data.values())))
                keys += data.get("xdata", "").lower().split(",")
                more = data | more
        if parent := dict(by_key.get(own["crossref"].lower(), ()) if own.get("crossref") else ()):
            parent.setdefault("booktitle", parent.get("title", ""))
            shared = (name for name in _INHERITED if name in parent and not (name == "year" and "date" in own))
            more = {name: parent[name] for name in shared} | more
            self._spend(sum(map(len, more.values())))
        return fields + [(name, value) for name, value in more.items() if name not in own]

    def _fields(self, entry: Any) -> TagValues:
        # A comment's line may come before a name.
        named = ((field.key.rpartition("\n")[2].strip().lower(), field.value) for field in entry.fields)
        fields = [(name, self._value(value)) for name, value in named if not name.startswith("%")]
        if not all(name for name, _ in fields):
            raise ValueError("a field has no name")
        return [("entrytype", entry.entry_type.lower()), ("key", entry.key), *fields]

    def _value(self, written: str) -> str:
        """The text of `{a}`, `"a"`, a @string's name, or several of them with `#` between."""
        texts = [
            part[1:-1] if part[:1] + part[-1:] in ("{}", '""') else self._strings.get(part.lower(), part)
            for part in _parts(written)
        ]
        self._spend(sum(map(len, texts)))
        return "".join(texts)

    def _spend(self, length: int) -> None:
        self._room -= length
        if self._room < 0:
            limit = f"{MAX_GROWTH} times its size, which is the limit"
            raise BibmillError(f"{self._block.name}: @string and crossref expand to more than {limit}.")


def _parts(written: str) -> list[str]:
    """What stands between the `#` of a value."""
    last_equals = written.rfind("=")
    parts, start, depth, quoted = [], 0, 0, False
    for mark in re.finditer(r'\\.|[{}"#=%]', written):
        if mark[0] == "%" and not depth and not quoted and last_equals < mark.start():
            written = written[: mark.start()]  # a comment after the last field
            break
        if mark[0] == "=" and not depth and not quoted:
            raise ValueError("a comma is missing between two fields")
        depth += (mark[0] == "{") - (mark[0] == "}")
        quoted ^= mark[0] == '"' and not depth
        if mark[0] == "#" and not depth and not quoted:
            parts.append(written[start : mark.start()].strip())
            start = mark.end()
    return [*parts, written[start:].strip()]


def _without_comments(text: str) -> str:
    """Each `@comment{…}` made spaces, with any entries inside it. One that is never closed stays."""
    parts, end = [], 0
    for found in _COMMENT.finditer(text):
        if found.start() < end:
            continue
        depth = 1
        for brace in _BRACE.finditer(text, found.end()):
            if not (depth := depth + (1 if brace[0] == "{" else -1)):
                parts += [text[end : found.start()], " " * (brace.end() - found.start())]
                end = brace.end()
                break
        else:
            break
    return "".join([*parts, text[end:]])


FORMAT = Format("bibtex", "file", claims, read, pieces=pieces)
