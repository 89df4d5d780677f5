"""bibmill's MapReduce job: XML dumps into part files that `bibmill load` stores.

python mr/extract.py [-r inline|local|hadoop] INPUT... --output-dir OUT
"""

import argparse
import os
import shlex
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import pyarrow as pa
from mrjob.job import MRJob
from mrjob.protocol import BytesProtocol, BytesValueProtocol
from mrjob.step import MRStep

from mr.errors import BibmillError, UsageError, printable
from mr.job import stock
from mr.job.client import Client, explained
from mr.job.folder import Folder
from mr.job.manifest import Manifest
from mr.job.parts import FORMATS, JobOutput
from mr.job.shuffle import Pair, from_line
from mr.job.splits import Report
from mr.job.steps import Task
from mr.model.tables import Table
from mr.pipeline.discover import find_inputs, is_pipe, saved
from mr.pipeline.mapper import Mapper
from mr.pipeline.plan import plan
from mr.pipeline.spec import InputSpec, Options

_OF_MRJOB = "-c --no-conf -D --python-bin --hadoop-bin --hadoop-streaming-jar --hadoop-tmp-dir --local-tmp-dir -q -v -h"


class Extract(MRJob):
    """Reads dumps and exports into part files and a manifest. Then: bibmill load OUT"""

    INPUT_PROTOCOL = BytesValueProtocol
    INTERNAL_PROTOCOL = OUTPUT_PROTOCOL = BytesProtocol

    def configure_args(self) -> None:
        super().configure_args()
        self._first_own = len(self.arg_parser._actions)
        client, everywhere = self.arg_parser.add_argument, self.add_passthru_arg
        client("--profile", metavar="NAME", help="read the input as this source, whatever it looks like")
        client("--record", metavar="TAG", action="append", default=[], help="the record element")
        client("--mapping", metavar="FILE", type=Path, help="your own tables, from a TOML file")
        client("--encoding", metavar="NAME", help="for input that declares none, or a wrong one")
        client("--years", metavar="FROM-TO", help="read only these years: 2020, 2010-2019, 2010- or -1999")
        client("--keep", metavar="CONDITION", help="read only the records that meet it, in SQL")
        client("--split-size", metavar="MB", type=_megabytes, help="input for each mapper (default: 256)")
        client("--reducers", metavar="N", type=_count, help="reducers in each step (default: one for each 512 MB)")
        client("--workers", metavar="N", type=_count, help="cores for -r inline and -r local (default: up to 8)")
        everywhere("--skip-bad", action="store_true", help="set bad records aside in the table rejects")
        everywhere("--output-format", choices=FORMATS, default="tsv", help="of the part files (default: tsv)")
        everywhere("--reader", choices=["own", "stock"], default="own", help="stock: Hadoop's StreamXmlRecordReader")

    def _usage(self) -> str:
        return "%(prog)s [options] INPUT... --output-dir OUT"

    def _print_help(self, options: argparse.Namespace) -> None:
        """mrjob's would list its runners for clouds, and options for output that this job does not have."""
        shown = argparse.ArgumentParser(usage=self._usage(), description=self.__doc__, add_help=False)
        add = shown.add_argument
        add("-r", "--runner", choices=["inline", "local", "hadoop"], help="where the job runs (default: inline)")
        add("-o", "--output-dir", metavar="OUT", help="a new or empty folder; under -r hadoop it is on HDFS")
        borrowed = shown.add_argument_group("options of mrjob")
        for action in self.arg_parser._actions[self._first_own :]:
            shown._add_action(action)
        for name in _OF_MRJOB.split():
            borrowed._add_action(self.arg_parser._option_string_actions[name])
        shown.print_help()

    def steps(self) -> list[MRStep]:
        return [
            MRStep(mapper=self.map_split, reducer=self.reduce_by_id),
            MRStep(mapper=self.map_keys, reducer=self.reduce_by_key),
            MRStep(mapper=self.map_names, reducer=self.reduce_by_name),
            MRStep(mapper=self.map_credits, reducer=self.reduce_by_author),
        ]

    def pick_protocols(self, step_num: int, step_type: str) -> tuple:
        """A line that the client wrote for a mapper has no key."""
        read, write = super().pick_protocols(step_num, step_type)
        return (BytesValueProtocol().read if step_type == "mapper" else read), write

    def map_split(self, _: None, line: bytes) -> Iterator[Pair]:
        return self.task.map_split(from_line(_value(line)))

    def reduce_by_id(self, key: bytes, lines: Iterable[bytes]) -> Iterator[Pair]:
        return self.task.reduce_by_id(key, lines)

    def map_keys(self, _: None, line: bytes) -> Iterator[Pair]:
        return self.task.map_keys(*from_line(_value(line)))

    def reduce_by_key(self, key: bytes, lines: Iterable[bytes]) -> None:
        self.task.reduce_by_key(key, lines)

    def map_names(self, _: None, line: bytes) -> Iterator[Pair]:
        return self.task.map_names(*from_line(_value(line)))

    def reduce_by_name(self, key: bytes, lines: Iterable[bytes]) -> Iterator[Pair]:
        return self.task.reduce_by_name(key, lines)

    def map_credits(self, _: None, line: bytes) -> Iterator[Pair]:
        return self.task.map_credits(_value(line))

    def reduce_by_author(self, key: bytes, lines: Iterable[bytes]) -> None:
        self.task.reduce_by_author(key, lines)

    def map_pairs(self, pairs: Iterable, step_num: int = 0) -> Iterator[Pair]:
        """The stock reader's records span lines, so they are not read as pairs."""
        if step_num or self.options.reader != "stock":
            yield from super().map_pairs(pairs, step_num)
            return
        reader, report = from_line(Path(stock.PLAN).read_bytes()), Report()
        file, start, length = (os.environ[f"mapreduce_map_input_{name}"] for name in ("file", "start", "length"))
        split = reader.split(file, int(start), int(length))
        yield from self.task.shuffle(reader.map(split, self.stdin, self.task.mapper, report), report)
        self.task.write_report(split.name, report)

    @cached_property
    def task(self) -> Task:
        options = self.options
        pa.set_cpu_count(options.workers)
        output = Folder.at(os.environ["mapreduce_task_output_dir"])  # noqa: SIM112
        return Task(
            output, options.output_format, options.reducers, options.workers, Mapper(options.skip_bad), self._count
        )

    def _count(self, name: str, amount: int) -> None:
        self.increment_counter("bibmill", name, amount)

    def execute(self) -> None:
        with explained():  # in the tasks too
            super().execute()

    def run_job(self) -> None:
        given = self.options
        if not given.args or not given.output_dir:
            raise UsageError("Name the input, and a new folder for the output with --output-dir.")
        if given.cat_output or given.step_output_dir:
            raise UsageError("This job writes only to --output-dir. Leave out --cat-output and --step-output-dir.")
        if given.reader == "stock" and given.runner != "hadoop":
            raise UsageError("--reader stock is Hadoop's own reader, and needs -r hadoop.")
        options = Options(
            given.profile, tuple(given.record), given.mapping, given.encoding, (), given.years, given.keep
        )
        if given.verbose:
            self.set_up_logging(verbose=True, stream=sys.stderr)
        with Client(self, self._say) as client:
            inputs = find_inputs([saved(a, client.scratch) if is_pipe(a) else a for a in given.args], self._say)
            specs = stock.stock_specs(inputs, options) if given.reader == "stock" else plan(inputs, options)
            output = client.runner.folder(given.output_dir)
            self._say(_summary(client.run(specs, output), output))

    def _say(self, text: str) -> None:
        if not self.options.quiet:
            print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def on_hadoop(
    specs: Sequence[InputSpec],
    skip_bad: bool = False,
    say: Callable[[str], None] = lambda notice: None,
    stored: Sequence[Table] = (),
) -> Iterator[JobOutput]:
    """Run the job on the configured cluster and yield its output, which is removed afterwards.

    `stored` has the flattened tables that the rows are to join.
    """
    with Client(Extract(["-r", "hadoop", *["--skip-bad"] * skip_bad]), say) as client:
        client.run(specs, client.work / "output", stored)
        yield JobOutput(client.work / "output")


def _value(line: bytes) -> bytes:
    """Without the key before it, which for the client's lines on Hadoop is their offset."""
    return line.rpartition(b"\t")[2]


def _summary(manifest: Manifest, output: Folder) -> str:
    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)

    rows = {name: count for name, count in manifest.rows.items() if not name.startswith("bibmill_")}
    lines = [f"Read {manifest.records:,} records. Wrote {listed(rows)}."]
    if manifest.outside:
        lines.append(f"Outside the records lay {listed(manifest.outside)}.")
    if manifest.left_out:
        lines.append(
            f"Hadoop's reader takes one tag, so other record types were left out: {listed(manifest.left_out)}."
        )
    return "\n".join([*lines, f"Next: bibmill load {shlex.quote(output.address)}"])


def _count(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 1 << 16:
        raise argparse.ArgumentTypeError("must be a whole number from 1 to 65535")
    return int(text)


def _megabytes(text: str) -> int:
    if not 0 < float(text) < 1 << 20:
        raise argparse.ArgumentTypeError("must be a number above 0")
    return max(1, round(float(text) * (1 << 20)))


def main() -> None:
    stops = []

    def stop(number: int, _: object) -> None:
        stops.append(number)
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):  # the second, so that the job on the cluster is stopped too
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        Extract.run()
    except BaseException as error:
        if stops:  # DuckDB and Arrow pass Ctrl-C on as errors of their own
            sys.exit(130)
        if not isinstance(error, BibmillError):
            raise
        print(f"bibmill: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)


if __name__ == "__main__":
    main()
