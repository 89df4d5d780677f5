"""An archive that is read in one pass, as one input. Each of its files is recognised and mapped as it goes by."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial

from mr.errors import BibmillError
from mr.inputs.archives import Member, Unpacking, members
from mr.inputs.files import Input
from mr.mappers.base import Mapped, SourceMapper, Split
from mr.pipeline.detect import Detector
from mr.pipeline.mapper import Mapper
from mr.pipeline.selection import Selection
from mr.pipeline.spec import InputSpec
from mr.sources.source import Source

# The sources of a load must be known before it starts, so this much of an archive is looked at first.
SAMPLE_FILES, SAMPLE_BYTES = 2000, 64 << 20


class Contents:
    """The files of an archive that are to be read."""

    def __init__(self, archive: Input) -> None:
        self.unpacking, self.selection = Unpacking(archive), Selection(archive.name)

    def sample(self) -> tuple[list[Member], bool]:
        """The first files, and whether they are all."""
        first: list[Member] = []
        with closing(members(self.unpacking)) as every:  # type: ignore[type-var]
            for member in every:
                self.selection.note(self._name(member))
                first.append(member)
                if len(first) >= SAMPLE_FILES or self.unpacking.inflated > SAMPLE_BYTES:
                    if chosen := list(filter(self._takes, first)):
                        return chosen, False
                    first.clear()
        return list(filter(self._takes, first)), True

    def again(self, archive: Input) -> "Contents":
        """For another pass, which knows the DTDs and saved pages that this one met. The archive may be a copy."""
        fresh = Contents(archive)
        fresh.unpacking.dtds |= self.unpacking.dtds
        fresh.selection.pages |= self.selection.pages
        return fresh

    def __iter__(self) -> Iterator[Member]:
        for member in members(self.unpacking):
            self.selection.note(self._name(member))
            if self._takes(member):
                yield member

    def _name(self, member: Member) -> str:
        return member.name[len(self.unpacking.archive.name) + 1 :]

    def _takes(self, member: Member) -> bool:
        return self.selection.takes(self._name(member), member)


@dataclass(eq=False)
class Archive(Source):
    """It stands for the sources of the archive's first files."""

    contents: Contents
    detector: Detector
    sources: Sequence[Source]
    claims: Callable = field(default=bool, init=False)

    def __post_init__(self) -> None:
        first = self.sources[0]
        self.name, self.source, self.kind, self.additive = first.name, first.source, first.kind, first.additive
        self.on_cluster = all(source.on_cluster for source in self.sources)

    @property
    def parts(self) -> Sequence[Source]:
        return self.sources

    def mapper(self, skip_bad: bool) -> SourceMapper:
        return _ArchiveMapper(skip_bad, self)

    def files(self, spec: InputSpec, contents: Contents) -> Iterator[InputSpec]:
        expected = {source.source for source in self.sources}
        for member in contents:
            found = self.detector.alone(member, spec.number)
            if found.profile.source not in expected and not (found.profile.kind == self.kind == "flattened"):
                raise BibmillError(
                    f"{member.name} is {found.profile.name}, unlike the first files of its archive, by which a load is "
                    "planned. Unpack the archive and load the folder."
                )
            yield found


def unpacked(spec: InputSpec) -> Iterator[InputSpec]:
    """The files of an archive, each to be read before the next is taken. Any other input stands for itself."""
    archive = spec.profile
    return archive.files(spec, archive.contents.again(spec.input)) if isinstance(archive, Archive) else iter([spec])


@dataclass(frozen=True)
class _ArchiveMapper(SourceMapper):
    archive: Archive

    def splits(self, spec: InputSpec, size: int, files: ExitStack) -> Iterator[Split]:
        """All files have the archive's number, and each a stretch of its orders."""
        mapper, contents = Mapper(self.skip_bad), self.archive.contents.again(spec.input)
        first = reported = 0
        large: InputSpec | None = None

        def placed() -> Iterator[InputSpec]:
            nonlocal first, large
            for file in files.enter_context(closing(self.archive.files(spec, contents))):  # type: ignore[type-var]
                file.first_offset, large = first, None if file.small else file
                first += file.small * (file.length + 1)
                yield file

        for split in mapper.splits(placed(), size, files):
            first += mapper.of(large).order_span(size) if large else 0
            if first >> 40:
                raise BibmillError(f"{spec.input.name} holds more than 1 TB, the limit for one input. Unpack it.")
            read = contents.unpacking.progress
            yield Split(split.attempt, partial(_confirmed, split, read - reported))
            reported = read
        notices = [(spec.number, notice) for notice in contents.selection.notices()]
        yield Split(lambda: None, lambda *_: Mapped(passed_over=notices, stored_bytes=spec.input.size - reported))

    def whole(self, specs: Sequence[InputSpec], most: int | None) -> Mapped:
        raise NotImplementedError  # an archive is never taken for small


def _confirmed(split: Split, stored_bytes: int, mapped: Mapped | None, most: int | None) -> Mapped | None:
    mapped = split.confirm(mapped, most)
    return mapped and replace(mapped, finished=(), stored_bytes=stored_bytes)
