"""`--reader stock`: mappers get their records from Hadoop's own StreamXmlRecordReader.

That reader looks for two strings and knows nothing of XML, and where it goes wrong the job still succeeds. So what it
is known to get wrong is refused at the start, and each mapper checks what it gets against the file. That also gives
each record its offset, and the count of the records that were left out.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Any

from mr.errors import BibmillError, UsageError
from mr.inputs.byte_sources import CHUNK
from mr.inputs.files import Input
from mr.job.splits import Report, Split, first_place, follows
from mr.mappers.xml import XmlMapper
from mr.pipeline.detect import read_head
from mr.pipeline.mapper import Mapped, Mapper
from mr.pipeline.plan import plan
from mr.pipeline.runner import SPLIT, Runner
from mr.pipeline.spec import InputSpec, Options
from mr.sources import PROFILES
from mr.xmlscan.layout import Place, Run, local

INPUT_FORMAT = "org.apache.hadoop.streaming.StreamInputFormat"
PLAN = "stock-plan"  # in every mapper's working folder
_REMEDY = "Leave out --reader stock."


def stock_specs(inputs: Sequence[Input], options: Options) -> list[InputSpec]:
    """Here `--record` is the reader's tag. It flattens only an input that no profile knows."""
    if len(options.record) != 1:
        raise UsageError("Hadoop's reader takes one tag. Give one --record TAG, or leave out --reader stock.")
    head = read_head(inputs[0], options.encoding)[0]
    known = any(profile.claims(head) for profile in PROFILES)
    specs = plan(inputs, replace(options, record=()) if known else options)
    for spec in specs:
        if not spec.splittable or not spec.profile.xml_layout:
            kind = "is compressed" if not spec.input.seekable else "is not XML in an encoding like ASCII"
            raise BibmillError(f"{spec.input.name} {kind}, so Hadoop's reader would find no record. {_REMEDY}")
        # Hadoop's reader would drop the last record of a file that is cut off. Reading its end raises that.
        size, runner = spec.input.size, Runner(Mapper(skip_bad=True))
        first = first_place(spec)
        start = max(first.offset, size - SPLIT)
        list(runner.map_range(spec, start, size, first, exact=start == first.offset))
    return specs


@dataclass(frozen=True)
class Stock:
    tag: str
    specs: Sequence[InputSpec]

    def settings(self, split_size: int) -> dict[str, Any]:
        return {
            "stream.recordreader.class": "org.apache.hadoop.streaming.StreamXmlRecordReader",
            "stream.recordreader.begin": f"<{self.tag}",  # with or without attributes
            "stream.recordreader.end": f"</{self.tag}>",
            "mapreduce.input.fileinputformat.split.minsize": split_size,
            "mapreduce.job.maps": -(-sum(spec.input.size for spec in self.specs) // split_size),
        }

    def split(self, file: str, start: int, length: int) -> Split:
        """The split that Hadoop gave a mapper."""
        path = partial(re.sub, "^hdfs://[^/]*", "")
        spec = next(spec for spec in self.specs if path(spec.input.address) == path(file))
        return Split((spec,), start, start + length)

    def map(self, split: Split, stdin: IO[bytes], mapper: Mapper, report: Report) -> Iterator[Mapped]:
        (spec,), end, chunks = split.specs, split.end or 0, self._chunks(stdin)
        xml = mapper.of(spec)
        assert isinstance(xml, XmlMapper)
        with spec.byte_source() as byte_source:
            place: Place | None = spec.start
            if split.start:
                context = first_place(spec).context
                offset = xml.reader(spec, byte_source, split.start, split.start).guess(context, split.start, end)
                place = None if offset is None else Place(offset, context)
            while place and place.offset < end:
                walk = xml.reader(spec, byte_source, place.offset, min(place.offset + SPLIT, end)).walk(place)
                mapped, records = Mapped(place, walk.end, outside=walk.outside), []
                for record in walk.records:
                    context, data = record.run.context, bytes(record.run.data)
                    tag = local(re.split(rb"[\s/>]", data[1:200])[0].decode(context.encoding, "replace"))
                    if record.fault:
                        records.append((spec, record))
                    elif tag != local(self.tag):
                        report.left_out[tag] += 1
                    else:
                        chunk = self._chunk_of(data, chunks, f"{spec.input.name}, byte {record.offset}")
                        records.append((spec, record._replace(run=Run(context, chunk))))
                xml.records(records, mapped)
                yield mapped
                place = walk.end
        for _ in chunks:  # Hadoop fails a mapper that does not read all its input
            pass

    def _chunks(self, stdin: IO[bytes]) -> Iterator[bytes]:
        """Each comes as it is in the file, line ends and all, and then a tab and a line end."""
        end, rest = f"</{self.tag}>".encode(), b""
        while data := stdin.read(max(CHUNK, len(rest))):
            *whole, rest = (rest + data).split(end + b"\t\n")
            yield from (chunk + end for chunk in whole)

    def _chunk_of(self, record: bytes, chunks: Iterator[bytes], where: str) -> bytes:
        """The tag's text in a comment, or a longer tag that starts like it, makes a chunk too many or too long."""
        for chunk in chunks:
            if chunk.endswith(record):
                return chunk[-len(record) :]
        raise BibmillError(
            f"{where}: Hadoop's reader does not deliver this <{self.tag}> whole, as happens when the tag is empty, "
            f"nested or in CDATA. {_REMEDY}"
        )

    def check(self, reports: dict[str, Report]) -> None:
        """Hadoop chose the splits, and they cannot be corrected."""
        for spec in self.specs:
            starts = sorted(int(name.split("-")[1]) for name in reports if name.startswith(f"{spec.number}-"))
            place = spec.start
            for start, end in zip(starts, [*starts[1:], spec.input.size], strict=True):
                report = reports[f"{spec.number}-{start}"]
                if not follows(place, end, report):
                    raise BibmillError(f"{spec.input.name}: Hadoop's reader cut it wrongly at {start}. {_REMEDY}")
                place = report.end or place
            if not any(report.records[spec.number] for report in reports.values()):
                raise BibmillError(f"{spec.input.name} has no record <{self.tag}>.")
