"""The mapper of a load: its settings, and the way to the mapper of each input's source."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from mr.mappers.base import Mapped, SourceMapper
from mr.mappers.ranges import RangeMapper
from mr.pipeline.detect import InputSpec

__all__ = ["Mapped", "Mapper"]


@dataclass(frozen=True)
class Mapper:
    skip_bad: bool = False

    def of(self, spec: InputSpec) -> SourceMapper:
        return spec.profile.mapper(self.skip_bad)

    def by_ranges(self, spec: InputSpec) -> RangeMapper:
        """For an input whose source `has_ranges`."""
        mapper = self.of(spec)
        assert isinstance(mapper, RangeMapper)
        return mapper

    def whole(self, specs: Sequence[InputSpec], most: int | None = None) -> Mapped:
        """All the records of some small inputs, or the first `most`."""
        mapped = Mapped(finished=specs)
        for _, grouped in groupby(specs, lambda spec: spec.profile):
            group = list(grouped)
            mapped.extend(self.of(group[0]).whole(group, None if most is None else most - mapped.records.total()))
        return mapped
