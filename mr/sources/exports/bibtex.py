"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from mr.clean.keywords import COMMA
from mr.clean.tex import from_tex
from mr.errors import BibmillError
from mr.inputs.files import Input
from mr.model.publication import Publication
from mr.sources.exports.lines import Line, check_length, has_line, no_records, read_lines
from mr.sources.exports.references import NAMELESS, Tags, TagValues, work_of
from mr.sources.source import Format, Head, Unreadable

MAX_GROWTH = 10  # times the file, past the first megabyte, by @string and crossref: each string can double the last
_TAGS = Tags(
    type="entrytype",
    genre="type",
    title="title",
    authors="author",
    editors="editor",
    year="year",
    date="date",
    venue="journal|journaltitle|booktitle|eventtitle",
    publisher="school|publisher|institution",
    volume="volume",
    number="number|issue",
    pages="pages",
    doi="doi",
    key="key",
    url="url|howpublished",
    abstract="abstract",
    keywords="keywords|keyword|author_keywords",
)
_VERBATIM = ("key", "doi", "url", "file", "eprint", "biburl", "crossref")
_INHERITED = ("booktitle", "year", "date", "editor", "publisher", "volume")
_START = re.compile(r"[ \t]*@\w+[ \t]*[{(]")
_SPACED_START = re.compile(r"(?m)^([ \t]*)@[ \t]*(\w+)(\s*)\{(?=[^{}=]{0,300}=)")  # BibTeX allows it, the splitter not
_STRAY = re.compile(r"""(?m)^[ \t]*@(?i:(?!comment))\w+[^\n]*,\s*\w+\s*=|\A[,\s]*\w+\s*=\s*[{"]""")
_NO_KEY = re.compile(r"(?im)^([ \t]*@(?!string|comment|preamble)\w+[ \t]*\{)(?=\s*\w+\s*=)")  # as Wanfang writes
_COMMAS_IN_KEY = re.compile(r"\A([ \t]*@\w+\{)([^\n{}=%]*,[^\n{}=%]*\w)(?=,[ \t]*\n)")  # as Scopus writes

logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # its failures are reported as bad records


def claims(head: Head) -> bool:
    return has_line(head, r"@[ \t]*\w+\s*[{(][^{}=;]{0,300}=")


def works(input: Input, encoding: str | None) -> Iterator[Publication | Unreadable]:
    library = _Library(input)
    lines: list[Line] = []
    for line in read_lines(input, encoding):
        if lines and _START.match(line.text):
            library.read(lines)
            lines = []
        lines.append(line)
        check_length(input, lines[0].offset, line)
    library.read(lines)
    if not library.entries:
        raise no_records(input, "bibtex")
    yield from library.works()


class _Entry(NamedTuple):
    offset: int
    text: str
    fields: TagValues
    key: str = ""  # in lower case
    fault: str = ""


class _Library:
    """All entries are kept, since a `crossref` may name a later one."""

    def __init__(self, input: Input) -> None:
        self.entries: list[_Entry] = []
        self._input, self._room = input, 1 << 20
        self._strings: dict[str, str] = {}

    def read(self, lines: list[Line]) -> None:
        """From one `@` at the start of a line to the next, past which the splitter lets no block go."""
        from bibtexparser import model, splitter

        text = _SPACED_START.sub(r"\1@\2{\3", "\n".join(line.text for line in lines))
        text = _COMMAS_IN_KEY.sub(lambda start: start[1] + start[2].replace(",", ""), _NO_KEY.sub(r"\1,", text))
        self._room += MAX_GROWTH * len(text)
        is_broken = False  # what the splitter leaves of a bad entry is not a second one
        for block in splitter.Splitter(text).split().blocks:
            while getattr(block, "ignore_error_block", None):  # a repeated key or field, which exports are full of
                block = block.ignore_error_block  # type: ignore[attr-defined]
            offset, first_line = lines[block.start_line or 0]
            if first_line.lstrip().startswith("%"):
                continue
            try:
                if isinstance(block, model.String):
                    self._strings[block.key.lower()] = self._value(block.value)
                elif isinstance(block, model.Entry):
                    self.entries.append(_Entry(offset, block.raw or "", self._fields(block), block.key.lower()))
                    is_broken = False
                elif isinstance(block, model.ParsingFailedBlock):
                    reason = getattr(block.error, "abort_reason", "").strip(". ")
                    raise ValueError("a brace or a quote is never closed" if "end of file" in reason else reason)
                elif isinstance(block, model.ImplicitComment) and not is_broken and _STRAY.search(block.comment):
                    raise ValueError("fields stand outside an entry, so a brace is missing or one too many")
            except ValueError as error:
                self.entries.append(_Entry(offset, block.raw or "", [], fault=f"it is not valid BibTeX: {error}"))
                is_broken = True

    def works(self) -> Iterator[Publication | Unreadable]:
        parents = [dict(entry.fields).get("crossref", "").lower() for entry in self.entries]
        wanted = set(parents) - {""}
        by_key = {entry.key: dict(entry.fields) for entry in self.entries if entry.key in wanted}
        inherited = [_inherited(e.fields, by_key.get(key)) for e, key in zip(self.entries, parents, strict=True)]
        self._spend(sum(len(value) for fields in inherited for _, value in fields))
        for entry, more in zip(self.entries, inherited, strict=True):
            work = work_of(list(_plain(entry.fields + more)), _TAGS)
            yield work or Unreadable(entry.offset, entry.fault or NAMELESS, entry.text)

    def _fields(self, entry: Any) -> TagValues:
        # A comment's line may come before a name.
        named = ((field.key.rpartition("\n")[2].strip().lower(), field.value) for field in entry.fields)
        fields = [(name, self._value(value)) for name, value in named if not name.startswith("%")]
        return [("entrytype", entry.entry_type.lower()), ("key", entry.key), *fields]

    def _value(self, written: str) -> str:
        """The text of `{a}`, `"a"`, a @string's name, or several of them with `#` between."""
        texts = [
            part[1:-1] if part[:1] + part[-1:] in ("{}", '""') else self._strings.get(part.lower(), part)
            for part in _parts(written)
        ]
        self._spend(sum(map(len, texts)))
        return re.sub(r"[\t\n][ \t\n]*| [ \t\n]+", " ", "".join(texts))

    def _spend(self, length: int) -> None:
        self._room -= length
        if self._room < 0:
            limit = f"{MAX_GROWTH} times its size, which is the limit"
            raise BibmillError(f"{self._input.name}: @string and crossref expand to more than {limit}.")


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


def _inherited(fields: TagValues, parent: dict[str, str] | None) -> TagValues:
    if parent is None:
        return []
    own, title = dict(fields), parent.get("title", "")
    values = ((name, parent.get(name, title if name == "booktitle" else "")) for name in _INHERITED)
    return [(name, value) for name, value in values if name not in own]


def _plain(fields: TagValues) -> Iterator[tuple[str, str]]:
    """Without TeX, and with a field for each person and keyword."""
    from bibtexparser.middlewares.names import split_multiple_persons_names

    for name, value in fields:
        if name in ("author", "editor"):
            for person in split_multiple_persons_names(" ".join(value.split()).removesuffix(" and")):
                is_literal = re.fullmatch(r"\{(?!\\)(?:[^{}]|\{[^{}]*\})*\}", person)
                yield name, from_tex(person) + ("," if is_literal else "")
        elif name in ("keywords", "keyword") and not re.search("[;；]", value):
            yield name, COMMA.sub(";", from_tex(value))
        elif name in _VERBATIM:
            yield name, re.sub(r"\\url\b|\\(?=[_%&#~])|[{}]", "", value)
        else:
            yield name, from_tex(value)


FORMAT = Format("bibtex", "file", claims, works)
