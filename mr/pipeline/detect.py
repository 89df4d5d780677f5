"""Works out, from an input's first bytes, how it is to be read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import xxhash

from mr.clean.years import Years, year_range
from mr.errors import BibmillError, UsageError
from mr.inputs.archives import is_tar
from mr.inputs.encoding import codec, declared_encoding, keeps_ascii, marked_encoding
from mr.inputs.files import ByteSource, Input
from mr.mappers.condition import Condition
from mr.model.batch import first_order
from mr.model.output import BIBLIOGRAPHIC_KINDS, Origin
from mr.pipeline.unknown import unknown_file
from mr.sources import PROFILES
from mr.sources.source import Head, Source
from mr.xmlscan.layout import Context, Layout, Place, local

HEAD = 128 << 10
_LONG_HEAD = 8 << 20  # for a root beyond a long DOCTYPE or comment
_SAMPLED = 8  # files of one root tag, at most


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


def plan(
    inputs: Sequence[Input],
    options: Options,
    known: Sequence[Source] = PROFILES,
    familiar: Collection[str] = (),
) -> list[InputSpec]:
    """How to read each input, by the options or else by its content. See `detect_records` for the `familiar` tags."""
    from mr.pipeline.archives import Archive, Contents

    named = {profile.name: profile for profile in known}
    if options.profile and options.profile not in (*named, "flat"):
        raise UsageError(f"There is no profile '{options.profile}'. Choose from {', '.join(named)}, flat.")
    chosen = named.get(options.profile or "") or _own_profile(options)
    detector = Detector(
        () if options.profile else known, chosen, options.encoding, options.mark, options.condition, familiar
    )
    specs: list[InputSpec] = []
    archives: list[tuple[InputSpec, Contents, list[InputSpec]]] = []
    for number, input in enumerate(inputs):
        if spec := detector.look(input, number):
            specs.append(spec)
            continue
        contents = Contents(input)
        first = [spec for member in contents.sample()[0] if (spec := detector.look(member, number))]
        if not first:
            raise nothing_to_read(input.name)
        specs.append(InputSpec(input, number, first[0].profile, mark=detector.mark, condition=detector.condition))
        specs[-1].root = first[0].root
        archives.append((specs[-1], contents, detector.thinned(first)))
    detector.flatten_the_rest()
    for spec, contents, first in archives:
        sources = list({file.profile: None for file in first})
        # A cluster's nodes cannot even unpickle the other sources.
        usable = [source for source in detector.known if source.on_cluster or source in sources]
        spec.profile = Archive(contents, replace(detector, known=usable), sources)
    specs.sort(key=lambda spec: spec.profile.supplements)
    for number, spec in enumerate(specs):
        spec.number = number
    return specs


@dataclass
class Detector:
    """Finds each input's source. XML that none claims is flattened, and files of one root tag get the same tables."""

    known: Sequence[Source]
    chosen: Source | None
    encoding: str | None
    mark: str
    condition: Condition | None
    familiar: Collection[str]
    flattened: dict[str, Source] = field(default_factory=dict)  # by root tag
    waiting: dict[str, list[InputSpec]] = field(default_factory=dict)  # for `flatten_the_rest`, by root tag

    def look(self, input: Input, number: int) -> InputSpec | None:
        """None for an archive."""
        if input.compression == "zip":
            return None
        head, encoding, recode = read_head(input, self.encoding)
        if is_tar(head.data):
            return None
        profile = self.chosen or claimant(head, self.known)
        if (not profile or profile.xml_layout) and not head.root and not head.is_prolog:
            raise BibmillError(f"{input.name} is not XML.") if profile else unknown_file(input.name, head.data)
        profile, length = profile or self.flattened.get(head.root), len(head.data)
        spec = InputSpec(
            input, number, profile or PROFILES[0], encoding, recode, length < HEAD, self.mark, length, self.condition
        )
        spec.root = head.root
        if self.condition and (not profile or profile.kind not in BIBLIOGRAPHIC_KINDS):
            raise UsageError(f"--years and --keep choose among publications, and {input.name} would be flattened.")
        if not profile:
            self.waiting.setdefault(head.root, []).append(spec)
        return spec

    def alone(self, input: Input, number: int) -> InputSpec:
        """For a file that cannot wait for the others."""
        spec = self.look(input, number)
        assert spec
        self.flatten_the_rest()
        return spec

    def thinned(self, specs: list[InputSpec]) -> list[InputSpec]:
        """Enough of an archive's first files to stand for them all. The others' bytes are let go."""
        kept, given = [], set(map(id, specs))
        for group in self.waiting.values():
            own = [spec for spec in group if id(spec) in given]
            given -= set(map(id, own))
            kept += _sampled(own)
            group[len(group) - len(own) :] = _sampled(own)
        return [*{spec.profile: spec for spec in specs if id(spec) in given}.values(), *kept]

    def flatten_the_rest(self) -> None:
        while self.waiting:
            from mr.flatten.detect_records import detect_records
            from mr.flatten.sources import flattened

            group = self.waiting.pop(root := next(iter(self.waiting)))
            layout = detect_records([spec.sample for spec in _sampled(group)], self.familiar)
            if not layout.tags:
                raise BibmillError(f"{group[0].input.name} has no record, or is cut off before its first.")
            self.flattened[root] = flattened(layout)
            for spec in group:
                spec.profile = self.flattened[root]


def claimant(head: Head, sources: Sequence[Source]) -> Source | None:
    is_markup = head.root[:1].isalpha()  # Ovid's exports start with `<1>`
    for source in sources:
        if (source.is_markup or not is_markup) and source.claims(head):
            return source
    return None


def _sampled(specs: list[InputSpec]) -> list[InputSpec]:
    return specs[:: len(specs) // _SAMPLED + 1]


def nothing_to_read(name: str) -> BibmillError:
    return BibmillError(f"{name} has no file that bibmill reads, such as *.xml.gz, *.ris, *.csv or *.html.")


def _own_profile(options: Options) -> Source | None:
    if not options.mapping and not options.record:
        return None
    from mr.flatten.mapping import mapping_text
    from mr.flatten.sources import flattened, mapped

    if options.mapping:
        return mapped(mapping_text(options.mapping), options.mapping)
    return flattened(Layout(frozenset(map(local, options.record))))


def no_records(spec: InputSpec, tags: Collection[str] = ()) -> BibmillError:
    """The error for an input that has no record, or none with some tags."""
    from mr.flatten.detect_records import likely_records

    layout = spec.profile.xml_layout
    if not layout or (not tags and spec.profile.kind not in ("flattened", "mapped")):
        return BibmillError(f"{spec.input.name} has no {spec.profile.name} record.")
    missing = " or ".join(f"<{tag}>" for tag in sorted(tags or layout.tags))
    likely = ", ".join(likely_records(spec.sample(16 * HEAD)[0]))
    return BibmillError(f"{spec.input.name} has no {missing} record." + f" Likely ones: {likely}." * bool(likely))


def is_known(input: Input, any_xml: bool) -> bool:
    """Whether a source claims a file whose name does not tell."""
    if input.compression == "zip" or not input.head(1024).strip():
        return False
    head, _, _ = read_head(input, None)
    return (any_xml and bool(head.root or is_tar(head.data))) or bool(claimant(head, PROFILES))


def read_head(input: Input, label: str | None) -> tuple[Head, str | None, str | None]:
    """An input's head, and the `encoding` and `recode` of its `InputSpec`."""
    data = input.head(HEAD)
    if not data or data.isspace():
        raise BibmillError(f"{input.name} is empty.")
    encoding = marked_encoding(data) or (codec(label, input.name) if label else None)
    actual = encoding or declared_encoding(data, input.name)
    recode = None if keeps_ascii(actual) else actual
    head = Head(input.head(HEAD, recode) if recode else data)
    if not head.root and head.is_prolog:
        head = Head(input.head(_LONG_HEAD, recode))
    return head, "utf-8" if recode else encoding, recode
