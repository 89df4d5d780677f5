"""`bibmill.records`: the record reader, for those who want the elements and not the tables."""

import os
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import chain, groupby

from lxml import etree

from mr.errors import BibmillError
from mr.mappers.base import BadRecord
from mr.pipeline.archives import unpacked
from mr.pipeline.detect import no_records
from mr.pipeline.discover import find_inputs
from mr.pipeline.plan import plan
from mr.pipeline.spec import InputSpec, Options
from mr.xmlscan.entities import Malformed
from mr.xmlscan.layout import Layout, Run
from mr.xmlscan.normalise import tree
from mr.xmlscan.record_reader import Reader, Record

_SPLIT = 128 << 10  # its tree fits the processor's cache


def records(
    path: str | os.PathLike, tag: str | Sequence[str] = (), encoding: str | None = None
) -> Iterator[etree._Element]:
    """The records of a file, folder or glob, one lxml element at a time and in flat memory.

    `tag` is a local name or several; without it, the records are those that `load` would read. Entities are
    expanded as in a load. Raises BibmillError at a bad record, at a cut-off file, and if there is no record.
    """
    tags = (tag,) if isinstance(tag, str) else tuple(tag)
    specs = plan(find_inputs([os.fspath(path)]), Options(record=tags, encoding=encoding))
    for spec in chain.from_iterable(map(unpacked, specs)):
        if not (layout := spec.profile.xml_layout):
            raise BibmillError(f"{spec.input.name} is not XML.")
        place, count = spec.start, 0
        with spec.byte_source() as byte_source:
            while True:
                reader = Reader(byte_source, layout, place.offset, place.offset + _SPLIT, spec.encoding)
                if count and (guess := reader.run(place)) and (parsed := _at_once(guess[0], layout)):
                    yield from map(copy, parsed)
                    place = guess[1]
                walk = reader.walk(place, past_faults=False)
                yield from _elements(spec, walk.records)
                place, count = walk.end, count + len(walk.records)
                if not byte_source.reaches(place.offset) and not place.context.ancestors:
                    break
                byte_source.forget(place.offset)
        if not count:
            raise no_records(spec)


def _at_once(guess: Run, layout: Layout) -> list[etree._Element]:
    """The fast way: the elements of a guessed run, if it proves to be good records and nothing else."""
    try:
        parent, *more = tree([guess])
    except Malformed:
        return []
    elements = list(parent)
    for element in elements:
        if (element.tail or "").strip(" \t\n"):
            return []
        element.tail = None
    names = {str(element.tag).rpartition("}")[2] for element in elements}
    return [] if more or not all(layout.is_record(name, guess.context.parent) for name in names) else elements


def _elements(spec: InputSpec, records: list[Record]) -> Iterator[etree._Element]:
    """Parsed together, which is quicker, and each copied into a document of its own. Around a bad one, by halves."""
    try:
        if fault := next((record.fault for record in records if record.fault), None):
            raise Malformed(fault)
        parsed = []
        for _, runs in groupby((record.run for record in records), lambda run: run.context.doctype):
            parsed += [element for run in tree(list(runs)) for element in run]
        if len(parsed) != len(records):
            raise Malformed("its tags do not pair up")
    except Malformed as error:
        if len(records) == 1:
            raise BadRecord(spec, records[0].offset, error.reason, error.line) from None
        yield from _elements(spec, records[: len(records) // 2])
        yield from _elements(spec, records[len(records) // 2 :])
    else:
        yield from map(copy, parsed)
