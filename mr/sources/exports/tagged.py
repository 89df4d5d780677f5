"""Exports that have a tag at the start of each field's line: RIS, EndNote's tagged format, RefWorks and NoteExpress."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from mr.inputs.files import Input
from mr.model.publication import Publication
from mr.sources.exports.lines import Line, check_length, has_line, no_records, read_lines
from mr.sources.exports.references import NAMELESS, Tags, TagValues, work_of
from mr.sources.source import Format, Head, Unreadable


@dataclass
class _Record:
    offset: int
    lines: list[str] = field(default_factory=list)
    fields: list[tuple[str, list[str]]] = field(default_factory=list)  # each tag with its lines


@dataclass(frozen=True)
class Dialect:
    name: str
    opening: str  # a pattern for the line of a record's type, by which the format is recognised
    tag: re.Pattern[str]  # for the start of a field's line; its last group is the tag
    joint: re.Pattern[str] | None  # for where a line starts within another, as when files are joined end to end
    tags: Tags
    end: str | None = None  # the tag that closes a record
    source: str = "file"
    work: Callable[[TagValues, Tags], Publication | str | None] = work_of  # a text says what is wrong with the record

    @property
    def format(self) -> Format:
        return Format(
            self.name, self.source, self.claims, self.works, kind="export" if self.source == "file" else "catalogue"
        )

    def claims(self, head: Head) -> bool:
        return has_line(head, self.opening)

    def works(self, input: Input, encoding: str | None) -> Iterator[Publication | Unreadable]:
        record = None
        for record in self._records(input, encoding):
            read = self._read(record.fields)
            yield (
                read
                if isinstance(read, Publication)
                else Unreadable(record.offset, read, "\n".join(record.lines).strip())
            )
        if record is None:
            raise no_records(input, self.name)

    def _lines(self, input: Input, encoding: str | None) -> Iterator[Line]:
        for line in read_lines(input, encoding):
            if self.joint and self.joint.search(line.text):
                yield from (Line(line.offset, part) for part in self.joint.split(line.text))
            else:
                yield line

    def _field(self, line: str) -> tuple[str | None, str]:
        found = self.tag.match(line)
        if found is None:
            return None, line
        tag = found[found.lastindex or 0]
        return self._spellings.get(tag.lower(), tag), line[found.end() :]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """The known tags by their lower case. Only EndNote gives the cases different meanings."""
        return {tag.lower(): tag for tag in "|".join((*self.tags, self.end or "")).split("|") if tag[:1].isalpha()}

    def _records(self, input: Input, encoding: str | None) -> Iterator[_Record]:
        """A record starts at its type, or after an end tag. Untagged lines between records are headings."""
        record = by_blanks = None
        for line in self._lines(input, encoding):
            tag, text = self._field(line.text)
            if tag and by_blanks is None:  # some sites put the type anywhere, and then only a blank line parts records
                by_blanks = not self.end and tag != self.tags.type
            if record and tag and (not record.lines[-1].strip() if by_blanks else tag == self.tags.type):
                yield record
                record = None
            if not record and (not tag or tag == self.end):
                continue
            record = record or _Record(line.offset)
            check_length(input, record.offset, line)
            record.lines.append(line.text)
            if tag:
                record.fields.append((tag, []))
            record.fields[-1][1].append(text)
            if tag and tag == self.end:
                yield record
                record = None
        if record:
            yield record

    def _read(self, fields: list[tuple[str, list[str]]]) -> Publication | str:
        """The work, or what is wrong with the record."""
        if self.end and fields.pop()[0] != self.end:
            return f"it has no {self.end} line, so it may be cut off"
        if not self.end:
            titles = [place for place, (tag, _) in enumerate(fields) if tag == self.tags.title]
            between = fields[titles[0] : titles[-1]] if titles else []
            if not all(text.strip() for _, texts in between for text in texts[1:]):  # a blank line between two titles
                return f"it runs into the next record, which has no {self.tags.type} line"
        return self.work([(tag, "\n".join(texts)) for tag, texts in fields], self.tags) or NAMELESS


RIS = Dialect(
    "ris",
    r"(?i:TY)[ \t\xa0]+-",
    # A wrapped abstract may have a line such as `In - vitro`, so one space is enough only after capitals.
    re.compile(r"\s*(?:([A-Za-z][A-Za-z0-9])(?:\s{2,}|\t)[-–]|([A-Z][A-Z0-9])\s-(?=\s|$)|(ER)\s*$)"),
    re.compile(r"(?<=^ER  -)\s*\ufeff?(?=TY  -)"),
    Tags(
        type="TY",
        genre="M3",
        title="TI|T1|CT|BT",
        authors="AU|A1",
        editors="ED",
        secondary_authors="A2",
        year="PY|Y1",
        date="DA",
        venue="JF|BT|JO|T2|JA|J2",  # beside one of the first three, T2 is a subtitle, a special issue or a series
        proceedings="C3",  # Cochrane and Web of Science use it for other things
        publisher="PB",
        volume="VL",
        number="IS",
        pages="SP",
        last_page="EP",
        doi="DO|DI|M3|L3",
        key="ID",
        url="UR|L2|LK",
        abstract="AB|N2",
        keywords="KW",
    ),
    end="ER",
)
ENDNOTE = Dialect(
    "endnote",
    r"%0 +\w",
    re.compile(r"[ \t]*(%[!-~])(?:\s|$|(?<=[A-Z])(?=[^\x00-\x7f]))"),
    re.compile(r"\ufeff(?=%0 )|(?<=[^\s\ufeff])(?=%0 [A-Z][A-Za-z ]+$)|(?<=\S) (?=%A )"),
    Tags(
        type="%0",
        genre="%9",
        title="%T",
        authors="%A",
        secondary_authors="%E",
        year="%D",
        date="%8",
        venue="%J|%B",
        proceedings="%S",  # as the ACL Anthology writes
        publisher="%I",
        volume="%V",
        number="%N",
        pages="%P",
        doi="%R",
        url="%U",
        abstract="%X",
        keywords="%K",
    ),
)
REFWORKS = Dialect(
    "refworks",
    r"RT \w[\w \t,/()-]{1,40}[\r\n]\s*(?:[A-Z][A-Z0-9]\s(?!\s*[-=])|A1)",  # and not a wrapped line of another format
    # CNKI writes `vo` for the volume, and at times no space before a Chinese value.
    re.compile(r"[ \t]*(?:([A-Z][A-Z0-9]|vo|U1\d|URL|PMC?ID)(?:\s|$)|([ATK]\d)(?=[^\x00-\x7f]))"),
    re.compile(r"\ufeff(?=RT )|(?<=[^\s\ufeff])(?=RT (?:Journal Article|Dissertation|Conference Proc))"),
    Tags(
        type="RT",
        genre="CL",
        title="T1",
        authors="A1",
        secondary_authors="A2",
        year="YR",
        date="FD",
        venue="JF|T2|JO",
        publisher="PB",
        volume="VO",
        number="IS",
        pages="SP",
        last_page="OP",
        doi="DO",
        url="LK|UL|URL",
        abstract="AB",
        keywords="K1",
    ),
)
NOTEEXPRESS = Dialect(
    "noteexpress",
    r"(?i:\{Reference Type\})",
    re.compile(r"[ \t]*\{([^{}]{1,60}?),?\} ?[:：]"),
    re.compile(r"(?<=[^\s\ufeff])\ufeff?(?=\{Reference Type\})"),
    Tags(
        type="Reference Type",
        genre="Type of Work",
        title="Title",
        authors="Author",
        editors="Editor",
        secondary_authors="Secondary Author",
        year="Year",
        date="Date",
        venue="Journal|Secondary Title|Tertiary Title",
        publisher="Publisher",
        volume="Volume",
        number="Issue",
        pages="Pages",
        doi="DOI",
        url="URL",
        abstract="Abstract",
        keywords="Keywords",
    ),
)
FORMATS = tuple(dialect.format for dialect in (RIS, ENDNOTE, REFWORKS, NOTEEXPRESS))
