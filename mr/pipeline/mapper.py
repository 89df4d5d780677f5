"""The mapper of a load: its settings, and the way to the mapper of each input's source."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from mr.mappers.base import Mapped, SourceMapper, Split, exact_split
from mr.mappers.publications import PublicationMapper
from mr.mappers.ranges import RangeMapper
from mr.pipeline.spec import InputSpec
from mr.sources import text_format_of

__all__ = ["Mapped", "Mapper"]

_GROUP = 4000  # small inputs in one split, at most


@dataclass(frozen=True)
class Mapper:
    skip_bad: bool = False

    def of(self, spec: InputSpec) -> SourceMapper:
        mapper = spec.profile.mapper(self.skip_bad)
        return replace(mapper, format_of=text_format_of) if isinstance(mapper, PublicationMapper) else mapper

    def by_ranges(self, spec: InputSpec) -> RangeMapper:
        """For an input whose source `has_ranges`."""
        mapper = self.of(spec)
        assert isinstance(mapper, RangeMapper)
        return mapper

    def splits(self, specs: Iterable[InputSpec], size: int, files: ExitStack) -> Iterator[Split]:
        """Large inputs in splits of about `size` bytes, and small ones many to a split."""
        group: list[InputSpec] = []
        gathered = 0
        for spec in specs:
            if group and (not spec.small or gathered > size or len(group) == _GROUP):
                yield self._together(group)
                group, gathered = [], 0
            if spec.small:
                group.append(spec)
                gathered += spec.length
            else:
                opened = files.enter_context(ExitStack())
                yield from self.of(spec).splits(spec, size, opened)
                yield Split(lambda: None, partial(_finished, spec, opened))
        if group:
            yield self._together(group)

    def _together(self, specs: list[InputSpec]) -> Split:
        return exact_split(partial(self.whole, specs), sum(spec.input.size for spec in specs))

    def whole(self, specs: Sequence[InputSpec], most: int | None = None) -> Mapped:
        """All the records of some small inputs, or the first `most`."""
        mapped = Mapped(finished=specs)
        for _, grouped in groupby(specs, lambda spec: spec.profile):
            group = list(grouped)
            mapped.extend(self.of(group[0]).whole(group, None if most is None else most - mapped.records.total()))
        return mapped


def _finished(spec: InputSpec, files: ExitStack, *_: object) -> Mapped:
    files.close()
    return Mapped(finished=[spec])
