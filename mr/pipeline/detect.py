"""Works out, from an input's first bytes, how it is to be read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import xxhash

from mr.errors import BibmillError, UsageError
from mr.inputs.encoding import codec, declared_encoding, keeps_ascii, marked_encoding
from mr.inputs.files import ByteSource, Input
from mr.model.output import Origin
from mr.sources import PROFILES
from mr.sources.source import Head, Source
from mr.xmlscan.layout import Context, Layout, Place, local

HEAD = 128 << 10
_LONG_HEAD = 8 << 20  # for a root beyond a long DOCTYPE or comment
_SURVEYED = 8  # files of one root tag, at most


@dataclass(frozen=True)
class Options:
    """What the user said about the inputs. At most one of `profile`, `record` and `mapping` is given."""

    profile: str | None = None
    record: tuple[str, ...] = ()
    mapping: Path | None = None
    encoding: str | None = None
    sites: tuple[Path, ...] = ()  # files of selectors for saved pages

    def __post_init__(self) -> None:
        if sum(map(bool, (self.profile, self.record, self.mapping))) > 1:
            raise UsageError("--profile, --record and --mapping each say how to read the input. Give only one.")

    @property
    def mark(self) -> str:
        """Goes after a file's digest, since the same bytes give other rows under other such options."""
        files = (Input(str(file), str(file)).digest for file in (self.mapping, *self.sites) if file)
        said = ("".join(files) + (self.encoding or "").lower()).encode()
        return f"+{xxhash.xxh3_64_hexdigest(said)}" if said else ""


@dataclass(frozen=True)
class InputSpec:
    """An input and how to read it. It can be pickled."""

    input: Input
    number: int  # among the inputs of a load
    profile: Source
    encoding: str | None = None  # of the byte source, where the user or a byte-order mark overrules any declaration
    recode: str | None = None  # the file's encoding, where the byte source is its translation into UTF-8
    small: bool = False  # all of it was seen in its head
    mark: str = ""  # see `Options.mark`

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
        profile, digest = self.profile, self.input.digest + self.mark
        return [
            Origin(self.input.name, source, profile.additive, digest, partial, kind=profile.kind)
            for source in (profile.source, *profile.more_sources)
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
    """How to read each input, by the options or else by its content. See `survey` for the `familiar` tags."""
    named = {profile.name: profile for profile in known}
    if options.profile and options.profile not in (*named, "flat"):
        raise UsageError(f"There is no profile '{options.profile}'. Choose from {', '.join(named)}, flat.")
    chosen = named.get(options.profile or "") or _own_profile(options)
    specs: list[InputSpec] = []
    unknown: dict[str, list[InputSpec]] = {}  # by root tag: such files are surveyed together, to get the same tables
    mark = options.mark
    for number, input in enumerate(inputs):
        head, encoding, recode = read_head(input, options.encoding)
        profile = chosen or next((p for p in known if not options.profile and p.claims(head)), None)
        if (not profile or profile.xml_layout) and not head.root and not head.is_prolog:
            kinds = "XML" if profile else "XML, nor an export or a page that bibmill knows"
            raise BibmillError(f"{input.name} is not {kinds}. It starts with {head.data[:30]!r}.")
        specs.append(InputSpec(input, number, profile or known[0], encoding, recode, len(head.data) < HEAD, mark))
        if profile is None:
            unknown.setdefault(head.root, []).append(specs[-1])
    for group in unknown.values():
        from mr.flatten.detect_records import detect_records
        from mr.flatten.sources import flattened

        layout = detect_records([spec.sample for spec in group[:: len(group) // _SURVEYED + 1]], familiar)
        if not layout.tags:
            raise BibmillError(f"{group[0].input.name} has no record, or is cut off before its first.")
        profile = flattened(layout)
        for spec in group:
            specs[spec.number] = replace(spec, profile=profile)
    return specs


def _own_profile(options: Options) -> Source | None:
    if not options.mapping and not options.record:
        return None
    from mr.flatten.sources import flattened, mapped

    return mapped(options.mapping) if options.mapping else flattened(Layout(frozenset(map(local, options.record))))


def no_records(spec: InputSpec, tags: Collection[str] = ()) -> BibmillError:
    """The error for an input that has no record, or none with some tags."""
    from mr.flatten.detect_records import likely_records

    layout = spec.profile.xml_layout
    if not layout or (not tags and spec.profile.kind not in ("flattened", "mapped")):
        return BibmillError(f"{spec.input.name} has no {spec.profile.name} record.")
    missing = " or ".join(f"<{tag}>" for tag in sorted(tags or layout.tags))
    likely = ", ".join(likely_records(spec.sample(16 * HEAD)[0]))
    return BibmillError(f"{spec.input.name} has no {missing} record." + f" Likely ones: {likely}." * bool(likely))


def is_known(input: Input) -> bool:
    """Whether a file whose name says nothing is XML or an export."""
    if input.size == 0 or input.compression == "zip":
        return False
    head, _, _ = read_head(input, None)
    return bool(head.root) or any(profile.claims(head) for profile in PROFILES)


def read_head(input: Input, label: str | None) -> tuple[Head, str | None, str | None]:
    """An input's head, and the `encoding` and `recode` of its reading."""
    data = input.head(HEAD)
    if not data.strip():
        raise BibmillError(f"{input.name} is empty.")
    encoding = marked_encoding(data) or (codec(label, input.name) if label else None)
    actual = encoding or declared_encoding(data, input.name)
    recode = None if keeps_ascii(actual) else actual
    head = Head(input.head(HEAD, recode) if recode else data)
    if head.is_prolog and not head.root:
        head = Head(input.head(_LONG_HEAD, recode))
    return head, "utf-8" if recode else encoding, recode
