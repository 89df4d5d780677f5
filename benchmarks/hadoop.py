"""Time the job on Hadoop beside a plain mrjob job, on a dump of articles, and check that both wrote the same rows.

    hadoop-conf/mini-cluster python -m benchmarks.hadoop [--megabytes N] [--repeats N] [--folder DIR]

Both start with the dump on HDFS and end with their tables there, under the same settings and with as many reducers.
A first job, on the bundled sample, packs the libraries; a second gives the fixed cost of a job.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import duckdb

from benchmarks.generate import generate
from benchmarks.timing import Contender, compare, machine, run, table
from mr.inputs.files import filesystem
from mr.job.client import PARTITION_SIZE, SPLIT_SIZE
from mr.job.folder import Folder
from mr.model.tables import AUTHOR_YEAR, AUTHORSHIPS, EXTRAS, PUBLICATIONS

ROOT = Path(__file__).parent.parent
HOME = Folder("hdfs:///tmp/bibmill-benchmark")


def ours(name: str, source: Folder | Path) -> Contender:
    command = [sys.executable, ROOT / "mr/extract.py", "-r", "hadoop", str(source), "--output-dir", str(HOME / "ours")]
    return Contender(name, command, before=(HOME / "ours").remove)


def peer(source: Folder, size: int) -> Contender:
    output = HOME / "peer"
    settings = {
        "mapreduce.job.reduces": -(-size // PARTITION_SIZE),
        "mapreduce.input.fileinputformat.split.minsize": SPLIT_SIZE,
    }
    command = [sys.executable, ROOT / "benchmarks/peers/mrjob_peer.py", "-r", "hadoop", str(source)]
    command += ["--step-output-dir", str(output / "steps"), "--output-dir", str(output / "author_year")]
    command += ["--python-bin", sys.executable, "--no-bootstrap-mrjob"]  # as if the nodes had its libraries installed
    command += [f"-D{name}={value}" for name, value in settings.items()]
    return Contender("plain mrjob, stock reader, lxml", command, before=output.remove)


def check(scratch: Path) -> None:
    """Compare each table's number of rows and the sum of their hashes."""
    hdfs, home = filesystem(HOME.address)
    for name in ("ours", "peer"):
        hdfs.get(f"{home}/{name}", str(scratch / name), recursive=True)

    def lines(files: str) -> str:
        dialect = "delim=chr(1), quote='', escape='', header=false, auto_detect=false, columns={line: 'TEXT'}"
        return f"SELECT string_split(line, chr(9)) AS row FROM read_csv('{scratch}/{files}', {dialect})"

    for checked in (PUBLICATIONS, AUTHORSHIPS, EXTRAS, AUTHOR_YEAR):
        theirs = lines("peer/steps/*/part-*")
        theirs = f"SELECT row[2:{len(checked.columns) + 1}] AS row FROM ({theirs}) WHERE row[1] = '{checked.name}'"
        value = "row"
        if checked is AUTHOR_YEAR:
            theirs, value = lines("peer/author_year/part-*"), "row[:4], row[5]::DOUBLE"
        sums = [
            duckdb.sql(f"SELECT count(*), sum(hash({value})) FROM ({rows})").fetchall()[0]
            for rows in (lines(f"ours/{checked.name}/part-*"), theirs)
        ]
        if sums[0] != sums[1]:
            sys.exit(f"{checked.name} differs: bibmill has {sums[0][0]:,} rows and the peer {sums[1][0]:,}.")
        print(f"- the same {sums[0][0]:,} rows of `{checked.name}`")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="where the dump is kept for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        dump = (options.folder or Path(scratch)) / f"dblp-articles-{options.megabytes}mb.xml"
        if not dump.exists():
            generate(dump, options.megabytes, articles_only=True)
        hdfs, path = filesystem((HOME / dump.name).address)
        try:
            hdfs.put_file(str(dump), path)
            sample = ours("the sample", ROOT / "examples/dblp-sample.xml")
            print(f"{machine()}\n\nThe first job on the sample took {run(sample).wall:.0f} s", end=", ")
            print(f"the next {run(sample).wall:.0f} s.\n\n## {options.megabytes} MB\n\nGoal: the peer at least 2.\n")
            contenders = [ours("mr/extract.py", HOME / dump.name), peer(HOME / dump.name, dump.stat().st_size)]
            print(table(compare(contenders, options.repeats)))
            print("\nCPU and memory are the client's alone.\n", flush=True)
            check(Path(scratch))
        finally:
            HOME.remove()


if __name__ == "__main__":
    main()
