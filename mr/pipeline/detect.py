"""Works out, from an input's first bytes, how it is to be read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from mr.errors import BibmillError, UsageError
from mr.inputs.archives import is_tar
from mr.inputs.encoding import codec, declared_encoding, keeps_ascii, marked_encoding
from mr.inputs.files import Input
from mr.mappers.condition import Condition
from mr.model.output import BIBLIOGRAPHIC_KINDS
from mr.pipeline.spec import InputSpec
from mr.pipeline.unknown import unknown_file
from mr.sources import PROFILES
from mr.sources.source import Head, Source

HEAD = 128 << 10
_LONG_HEAD = 8 << 20  # for a root beyond a long DOCTYPE or comment
_SAMPLED = 8  # files of one root tag, at most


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
