"""How an input is read: the options that the user gave, and what was detected."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import xxhash

from mr.clean.years import Years, year_range
from mr.errors import UsageError
from mr.inputs.byte_sources import ByteSource
from mr.inputs.encoding import declared_encoding
from mr.inputs.files import Input
from mr.mappers.condition import Condition
from mr.model.batch import first_order
from mr.model.output import Origin
from mr.sources.source import Source
from mr.xmlscan.layout import Context, Place


@dataclass(frozen=True)
class Options:
    """What the user said about the inputs. At most one of `profile`, `record` and `mapping` is given."""

    profile: str | None = None
    record: tuple[str, ...] = ()
    mapping: Path | None = None
    encoding: str | None = None
    sites: tuple[Path, ...] = ()  # files of selectors for saved pages
    years: Years | None = None
    keep: str | None = None  # a condition in SQL

    def __post_init__(self) -> None:
        if sum(map(bool, (self.profile, self.record, self.mapping))) > 1:
            raise UsageError("--profile, --record and --mapping each say how to read the input. Give only one.")
        self.condition  # noqa: B018, to raise for a mistake in it

    @cached_property
    def condition(self) -> Condition | None:
        years = year_range(self.years)
        return None if years == (None, None) and self.keep is None else Condition(years, self.keep)

    @property
    def mark(self) -> str:
        """Goes after a file's digest, since the same bytes give other rows under other such options."""
        files = (Input(str(file), str(file)).digest for file in (self.mapping, *self.sites) if file)
        said = ("".join(files) + (self.encoding or "").lower()).encode()
        mark = f"+{xxhash.xxh3_64_hexdigest(said)}" if said else ""
        return f"{mark}?{xxhash.xxh3_64_hexdigest(str(self.condition).encode())}" if self.condition else mark


@dataclass
class InputSpec:
    """An input and how to read it. It can be pickled."""

    input: Input
    number: int  # among the inputs of a load
    profile: Source
    encoding: str | None = None  # of the byte source, where the user or a byte-order mark overrules any declaration
    recode: str | None = None  # the file's encoding, where the byte source is its translation into UTF-8
    small: bool = False  # all of it was seen in its head
    mark: str = ""  # see `Options.mark`
    length: int = 0  # of a small one, after decompression
    condition: Condition | None = None
    first_offset: int = 0  # of a file in an archive: where the orders of its records start
    root: str = ""  # of XML, or of the first file in an archive

    def order(self, offset: int) -> int:
        """The place among all the records of a load, for a record's offset or anything else that rises within it."""
        return first_order(self.number, self.first_offset + offset)

    def byte_source(self) -> ByteSource:
        return self.input.byte_source(self.recode)

    @property
    def splittable(self) -> bool:
        """Whether a range of it can be read without reading all that comes before."""
        return self.profile.has_ranges and self.input.seekable and not self.recode

    @property
    def text_encoding(self) -> str | None:
        """The file's own encoding, if the user or a byte-order mark gave it."""
        return self.recode or self.encoding

    @property
    def start(self) -> Place:
        return Place(0, Context(self.encoding or "utf-8"))

    def origins(self, partial: bool = False) -> list[Origin]:
        digest, kept = self.input.digest + self.mark, str(self.condition) if self.condition else None
        name, number, root = self.input.name, self.number, self.root
        return [
            Origin(name, source, part.additive, digest, partial, part.kind, number, kept=kept, root=root)
            for source, part in self.profile.by_source.items()
        ]

    def sample(self, size: int) -> tuple[str, bool]:
        """The text of the first bytes, and whether that is all."""
        data = self.input.head(size, self.recode)
        return data.decode(self.encoding or declared_encoding(data, self.input.name), "replace"), len(data) < size


def profile_names(specs: Iterable[InputSpec]) -> list[str]:
    return list(dict.fromkeys(part.name for spec in specs for part in spec.profile.parts))
