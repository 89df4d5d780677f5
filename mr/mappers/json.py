"""The mapper of JSON: a record to a line, or documents such as API replies that hold a list of records."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np

from mr.errors import BibmillError
from mr.inputs.byte_sources import CHUNK, ByteSource
from mr.mappers.base import FILTERED, Mapped, Split, Unreadable, exact_split
from mr.mappers.condition import Condition
from mr.mappers.json_columns import JsonFields, Parsed, Text, dumped, loaded
from mr.mappers.ranges import RangeMapper
from mr.model.arrays import Index, is_among
from mr.model.batch import Batch, UnfitRecords
from mr.xmlscan.layout import Context, Place

if TYPE_CHECKING:
    from mr.pipeline.spec import InputSpec

MAX_LINE, MAX_DOCUMENT = 64 << 20, 512 << 20
MOST_RECORDS, _MOST_BYTES = 1 << 16, 24 << 20  # in a batch
_LARGER = 2  # than other splits, since most of a record is skipped and every batch has a fixed cost
_SHORTEST = 8  # bytes of a record with an id; so orders suffice for 8 TB of lines
_BOM = b"\xef\xbb\xbf"
_DOCUMENT = re.compile(rb'\s*(?:\[|\{\s*?\n|\{\s*"(?:items|meta|results|status|message|total|offset|token|data)"\s*:)')
_LISTS = ("message", "items", "results", "data")  # where a reply has its records


class _Record(NamedTuple):
    spec: InputSpec
    order: int
    offset: int | Callable[[], int]  # in a document it is looked for only when it is needed
    text: Text


@dataclass(frozen=True)
class JsonMapper(RangeMapper):
    fields: JsonFields
    rows: Callable[[Parsed, Index], Batch]

    def order_span(self, size: int) -> int:
        return max(_LARGER * size // _SHORTEST, MAX_DOCUMENT >> 7)

    def splits(self, spec: InputSpec, size: int, files: ExitStack) -> Iterator[Split]:
        if _is_document(spec):  # it is read here, where a file of an archive can be read, and parsed by a worker
            yield exact_split(partial(self._of_contents, [(spec, _all_of(spec))]), spec.input.size)
        else:
            yield from super().splits(spec, _LARGER * size, files)

    def whole(self, specs: Sequence[InputSpec], most: int | None) -> Mapped:
        return self._of_contents([(spec, _all_of(spec)) for spec in specs], most)

    def _of_contents(self, contents: list[tuple[InputSpec, bytes]], most: int | None) -> Mapped:
        records: list[_Record] = []
        for spec, data in contents:
            records += _listed(spec, data) if _DOCUMENT.match(data.removeprefix(_BOM)) else _lines(spec, data, 0)
        return self._map(records[:most], Mapped())

    def from_place(
        self, spec: InputSpec, byte_source: ByteSource, place: Place, end: int, most: int | None = None
    ) -> Mapped:
        start = place.offset
        if start >= end or not byte_source.reaches(start):
            return Mapped(place, place)
        if not start and _is_document(spec):  # all of it belongs to the first range
            mapped = self._of_contents([(spec, data := _all_of(spec))], most)
            mapped.begin, mapped.end = place, Place(len(data), place.context)
            return mapped
        data = byte_source.read(start, _next_line(byte_source, end) - start)
        return self._map(_lines(spec, data, start)[:most], Mapped(place, Place(start + len(data), place.context)))

    def from_guess(
        self, spec: InputSpec, byte_source: ByteSource, context: Context, start: int, end: int
    ) -> Mapped | None:
        """The guess is sure, since JSON has no raw line end within a text."""
        if start and spec.splittable and _is_document(spec):
            return None
        start = start and _next_line(byte_source, start)
        is_within = start < end and byte_source.reaches(start)
        return self.from_place(spec, byte_source, Place(start, context), end) if is_within else None

    def _map(self, records: list[_Record], mapped: Mapped) -> Mapped:
        mapped.records.update(record.spec.number for record in records)
        sizes = np.cumsum([len(record.text) for record in records], dtype=np.int64) // _MOST_BYTES
        starts = np.flatnonzero(np.diff(sizes + np.arange(len(records)) // MOST_RECORDS, prepend=-1)).tolist()
        for start, end in zip(starts, [*starts[1:], None], strict=False):
            self._add(records[start:end], mapped)
        return mapped

    def _add(self, records: list[_Record], mapped: Mapped) -> None:
        texts: dict[int, Text] = {number: record.text for number, record in enumerate(records)}
        faults: dict[int, str] = {}
        is_repaired = False
        while texts:
            try:
                orders = np.array([records[number].order for number in texts])
                self._add_kept(list(texts.values()), orders, records[0].spec.condition, is_repaired, mapped)
                break
            except _NeedsRepair:
                for number, text in texts.items():
                    try:
                        texts[number] = self.fields.repaired(text, records[number].spec.encoding or "utf-8")
                    except ValueError as error:
                        faults[number] = str(error)
                is_repaired = True
            except UnfitRecords as unfit:
                numbers = list(texts)
                faults |= {numbers[place]: reason for place, reason in unfit.reasons.items()}
            texts = {number: text for number, text in texts.items() if number not in faults}
        for number, reason in sorted(faults.items()):
            spec, _, offset, text = records[number]
            shown = bytes(text).decode("utf-8", "backslashreplace").strip()
            self.reject(spec, Unreadable(max(offset(), 0) if callable(offset) else offset, reason, shown), mapped)

    def _add_kept(
        self, texts: list[Text], orders: Index, condition: Condition | None, is_repaired: bool, mapped: Mapped
    ) -> None:
        """The large fields that a condition does not read are parsed only for the records that meet it."""
        costly = self.fields.costly.items()
        unread = frozenset(name for name, uses in costly if condition and not any(map(condition.reads, uses)))
        batch = self.rows(self._parsed(texts, is_repaired, unread), orders)
        if not (condition and unread):
            mapped.add(batch, condition)
            return
        kept = np.flatnonzero(~is_among(orders, condition.unmet(batch)))
        if len(kept):
            try:
                mapped.add(self.rows(self._parsed([texts[number] for number in kept], is_repaired), orders[kept]))
            except UnfitRecords as unfit:
                raise UnfitRecords({int(kept[place]): reason for place, reason in unfit.reasons.items()}) from None
        mapped.outside[FILTERED] += len(orders) - len(kept)

    def _parsed(self, texts: list[Text], is_repaired: bool, without: frozenset[str] = frozenset()) -> Parsed:
        try:
            return self.fields.parse(texts, without)
        except (ValueError, RecursionError) as error:
            if is_repaired:
                raise
            raise _NeedsRepair from error


class _NeedsRepair(Exception):
    pass


def _is_document(spec: InputSpec) -> bool:
    return _DOCUMENT.match(spec.input.head(1024, spec.recode).removeprefix(_BOM)) is not None


def _all_of(spec: InputSpec) -> bytes:
    if len(data := spec.input.head(MAX_DOCUMENT + 1, spec.recode)) > MAX_DOCUMENT:
        limit = f"{MAX_DOCUMENT >> 20} MB, the limit for one JSON document"
        raise BibmillError(f"{spec.input.name} is larger than {limit}. Save it with a record to a line.")
    return data


def _next_line(byte_source: ByteSource, offset: int) -> int:
    """Where the first line from an offset on begins. If there is none, an offset at or past the input's end."""
    start, size = offset - 1, CHUNK >> 4
    while start - offset < MAX_LINE:
        if (found := (data := byte_source.read(start, size)).find(b"\n")) >= 0:
            return start + found + 1
        if len(data) < size:
            return start + len(data)
        start, size = start + size, min(2 * size, CHUNK)
    limit = f"{MAX_LINE >> 20} MB, the limit for a record"
    raise BibmillError(f"{byte_source.input.name}: the line at byte {offset} is longer than {limit}.")


def _lines(spec: InputSpec, data: bytes, start: int) -> list[_Record]:
    view, records, at = memoryview(data), [], 0
    while at < len(data):
        end = data.find(b"\n", at) + 1 or len(data)
        if data[at] == ord("{") or data[at:end].removeprefix(_BOM).strip():
            records.append(_Record(spec, spec.order((start + at) // _SHORTEST), start + at, view[at:end]))
        at = end
    if records and data[-1] != ord("\n") and not _is_whole(records[-1].text):
        raise BibmillError(f"{spec.input.name} is cut off at byte {start + len(data)}. Get the whole file.")
    return records


def _is_whole(text: Text) -> bool:
    """Whether every bracket and quote is closed."""
    bare = re.sub(rb'"(?:[^"\\]++|\\.)*+"', b"", bytes(text))
    return b'"' not in bare and bare.count(b"{") + bare.count(b"[") <= bare.count(b"}") + bare.count(b"]")


def _listed(spec: InputSpec, data: bytes) -> list[_Record]:
    """The records of one document, or of several end to end."""
    try:
        documents = msgspec.json.Decoder(msgspec.Raw).decode_lines(data.removeprefix(_BOM))
    except (ValueError, RecursionError):
        if not _is_whole(data):
            raise BibmillError(f"{spec.input.name} is cut off at byte {len(data)}. Get the whole file.") from None
        try:
            encoding = spec.encoding or "utf-8"
            documents = [msgspec.Raw(dumped(loaded(data, encoding)).encode(encoding, "replace"))]
        except ValueError as error:
            raise BibmillError(f"{spec.input.name} cannot be read: {error}.") from None
    texts = [text for document in documents for text in _records_in(document)]
    return [_Record(spec, spec.order(n), partial(data.find, text), text) for n, text in enumerate(texts)]


_Reply = msgspec.defstruct("_Reply", [(name, msgspec.Raw, msgspec.Raw(b"null")) for name in _LISTS])


def _records_in(value: msgspec.Raw) -> list[msgspec.Raw]:
    if _first_byte(value) == b"[":
        return msgspec.json.decode(value, type=list[msgspec.Raw])
    if _first_byte(value) == b"{":
        for inner in msgspec.structs.astuple(msgspec.json.decode(value, type=_Reply)):
            if _first_byte(inner) in b"[{":
                return _records_in(inner)
    return [value]


def _first_byte(value: msgspec.Raw) -> bytes:
    return bytes(memoryview(value)[:1])
