"""The mapper of sources that give a `Publication` at a time: tagged text, tables and pages."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from mr.clean.publications import to_batch
from mr.errors import BibmillError
from mr.inputs.files import Input
from mr.mappers.base import Mapped, SourceMapper, Split, Unreadable, exact_split
from mr.mappers.processes import on_a_free_core
from mr.model.publication import Publication

if TYPE_CHECKING:
    from mr.pipeline.spec import InputSpec
    from mr.sources.source import Format

_BATCH = 5000  # publications: as Python objects they take many times the room of their rows
_IN_PIECE = 1 << 22  # records, at most, unless it is an input's only one


@dataclass(frozen=True)
class Stray:
    """A whole stretch of text that is in no record. It is read if it is an export of another format, else reported."""

    offset: int  # in bytes
    text: str


@dataclass(frozen=True)
class PassedOver:
    """A file of a folder or an archive that turned out to hold no record."""

    reason: str


class Piece(NamedTuple):
    """Some whole records of an input, with all that is needed to read them in another process."""

    offset: int  # in bytes, roughly: only for the progress bar
    content: Any


Item: TypeAlias = Publication | Unreadable | Stray | PassedOver


@dataclass(frozen=True)
class PublicationMapper(SourceMapper):
    format: Format
    # The format that claims some stray text, of those not yet tried. The pipeline, which knows all sources, sets it.
    format_of: Callable[[str, Sequence[Format]], Format | None] = lambda text, tried: None

    def splits(self, spec: InputSpec, size: int, files: ExitStack) -> Iterator[Split]:
        passed = 0
        for number, (offset, content) in enumerate(self.format.pieces(spec.input, spec.text_encoding)):
            step = min(max(offset, passed), spec.input.size) - passed
            yield exact_split(partial(on_a_free_core, self._map, [(spec, number * _IN_PIECE, [content])]), step)
            passed += step
        yield exact_split(lambda _: Mapped(), spec.input.size - passed)

    def order_span(self, size: int) -> int:
        return _IN_PIECE

    def whole(self, specs: Sequence[InputSpec], most: int | None) -> Mapped:
        return on_a_free_core(self._whole, specs, most)

    def _whole(self, specs: Sequence[InputSpec], most: int | None) -> Mapped:
        pieces = (
            (spec, 0, (piece.content for piece in self.format.pieces(spec.input, spec.text_encoding))) for spec in specs
        )
        return self._map(pieces, most)

    def _map(self, pieces: Iterable[tuple[InputSpec, int, Iterable]], most: int | None) -> Mapped:
        mapped, count = Mapped(), 0
        publications: dict[int, Publication] = {}  # by their order

        def flush(spec: InputSpec) -> None:
            if publications:
                mapped.add(to_batch(list(publications.values()), np.fromiter(publications, np.int64)), spec.condition)
            publications.clear()

        for spec, first, contents in pieces:
            items = (item for content in contents for item in self.format.read(content, spec.text_encoding))
            for order, item in enumerate(self._with_other_formats(items, spec, [self.format]), spec.order(first)):
                if count == most:
                    break
                if isinstance(item, Stray):
                    mapped.outside[f"lines of {spec.input.name}"] += sum(
                        map(bool, map(str.strip, item.text.split("\n")))
                    )
                elif isinstance(item, PassedOver):
                    mapped.passed_over.append((spec.number, f"Passed over {spec.input.name}: {item.reason}."))
                else:
                    mapped.records[spec.number] += 1
                    count += 1
                    if isinstance(item, Unreadable):
                        self.reject(spec, item, mapped)
                    else:
                        publications[order] = item
                if len(publications) == _BATCH:
                    flush(spec)
        flush(spec)
        mapped.outside = +mapped.outside
        return mapped

    def _with_other_formats(self, items: Iterable[Item], spec: InputSpec, formats: list[Format]) -> Iterator[Item]:
        """In files joined end to end, as by `cat`, one format's stray text may be another's records."""
        for item in items:
            if not isinstance(item, Stray) or not (other := self.format_of(item.text, formats)):
                yield item
                continue
            if other.source != formats[0].source:
                kinds = f"{formats[0].name} and, from byte {item.offset}, {other.name} records"
                raise BibmillError(f"{spec.input.name} has {kinds}. Save each format in a file of its own.")
            part = Input(spec.input.address, spec.input.name, content=item.text.encode())
            for piece in other.pieces(part, "utf-8"):
                for inner in self._with_other_formats(other.read(piece.content, "utf-8"), spec, [*formats, other]):
                    is_placed = isinstance(inner, Unreadable | Stray)
                    yield replace(inner, offset=item.offset + inner.offset) if is_placed else inner  # type: ignore
