"""From the inputs of a load and its options to a spec for each input."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from mr.errors import UsageError
from mr.inputs.files import Input
from mr.pipeline.archives import Archive, Contents
from mr.pipeline.detect import Detector, nothing_to_read
from mr.pipeline.spec import InputSpec, Options
from mr.sources import PROFILES
from mr.sources.source import Source
from mr.xmlscan.layout import Layout, local


def plan(
    inputs: Sequence[Input],
    options: Options,
    known: Sequence[Source] = PROFILES,
    familiar: Collection[str] = (),
) -> list[InputSpec]:
    """How to read each input, by the options or else by its content. See `detect_records` for the `familiar` tags."""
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


def _own_profile(options: Options) -> Source | None:
    if not options.mapping and not options.record:
        return None
    from mr.flatten.mapping import mapping_text
    from mr.flatten.sources import flattened, mapped

    if options.mapping:
        return mapped(mapping_text(options.mapping), options.mapping)
    return flattened(Layout(frozenset(map(local, options.record))))
