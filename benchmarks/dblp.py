"""Time `bibmill load` beside the peers on generated dumps, and check that all arrive at the same `author_year`.

    python -m benchmarks.dblp [CASE...] [--megabytes N] [--repeats N] [--folder DIR]

It needs the `dev` extra and a JDK; the `mariadb` case also Debian's mariadb-server and libmariadb-java, and the
`postgresql` case postgresql and libpostgresql-jdbc-java.

The peers' rules are simpler than bibmill's. They count a record's editors into its authors' shares and positions,
fold a name that several persons list, keep both records of a repeated key, and leave white space as it is. Generated
dumps have none of these, so every count must be equal. One difference remains: bibmill rounds each share to 9 places
and the peers do not, so `fractional_papers` may differ by half a billionth per share, of which a paper
that lists an author twice gives two.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import pyarrow as pa

from benchmarks.generate import generate
from benchmarks.timing import BIBMILL, Contender, compare, machine, remove, table
from tests.servers import PostgresServer, Server

ROOT = Path(__file__).parent.parent
PEERS = [sys.executable, ROOT / "benchmarks" / "peers" / "peers.py"]
# Each is a method of Bench, with its size in MB.
CASES = {"duckdb": 400, "mariadb": 100, "postgresql": 100, "inline": 400, "scale": 5500}
COLUMNS = ["author", "year", "papers", "first_author_papers", "fractional_papers"]
DIFFERENCES = """
SELECT * FROM ours FULL JOIN theirs ON ours.author = theirs.author AND ours.year IS NOT DISTINCT FROM theirs.year
WHERE ours.papers IS DISTINCT FROM theirs.papers
   OR ours.first_author_papers IS DISTINCT FROM theirs.first_author_papers
   OR (abs(ours.fractional_papers - theirs.fractional_papers) <= ours.papers * 1.001e-9) IS NOT TRUE
LIMIT 5
"""


def author_year(database: Path) -> pa.Table:
    with duckdb.connect(database, read_only=True) as db:
        return db.table("author_year").to_arrow_table()


def check(name: str, ours: pa.Table, theirs: pa.Table) -> None:
    db = duckdb.connect()
    db.register("ours", ours)
    db.register("theirs", theirs)
    differences = db.sql(DIFFERENCES)
    if len(differences) or not 0 < len(ours) == len(theirs):
        sys.exit(f"author_year differs: bibmill has {len(ours):,} rows, {name} {len(theirs):,}.\n{differences}")
    print(f"- {name}: the same {len(ours):,} rows of `author_year`")


class Bench:
    """The cases. Dumps stay in `folder` for the next run; databases go to `scratch`."""

    def __init__(self, folder: Path, scratch: Path, repeats: int) -> None:
        self.folder, self.scratch, self.repeats = folder, scratch, repeats

    def dump(self, megabytes: int, suffix: str = "") -> Path:
        path = self.folder / f"dblp-{megabytes}mb.xml{suffix}"
        if not path.exists():
            print(f"Generating {path}", file=sys.stderr)
            generate(path, megabytes)
        return path

    def database(self, name: str) -> Path:
        return self.scratch / ("".join(filter(str.isalnum, name)) + ".duckdb")

    def into_duckdb(self, name: str, *command: str | Path) -> Contender:
        """The command's last argument is added here: a new database."""
        return Contender(name, [*command, self.database(name)], before=lambda: remove(self.database(name)))

    def load(self, name: str, source: Path) -> Contender:
        return self.into_duckdb(name, BIBMILL, "load", source, "--db")

    def sax(self, source: Path) -> Contender:
        return self.into_duckdb("Java SAX, TSV, DuckDB", *PEERS, "sax", source)

    def check_all(self, first: Contender, *others: Contender) -> None:
        ours = author_year(self.database(first.name))
        for other in others:
            check(other.name, ours, author_year(self.database(other.name)))

    def duckdb(self, megabytes: int) -> None:
        print(f"\n## {megabytes} MB into DuckDB\n\nGoals: Java SAX at least 2, the .gz at most 1.25.\n")
        dump = self.dump(megabytes)
        contenders = [
            self.load("bibmill load", dump),
            self.load("bibmill load, .gz", self.dump(megabytes, ".gz")),
            self.sax(dump),
            self.into_duckdb("lxml iterparse, Arrow, DuckDB", *PEERS, "iterparse", dump),
        ]
        print(table(compare(contenders, self.repeats)), end="\n\n")
        self.check_all(*contenders)

    def mariadb(self, megabytes: int) -> None:
        print(f"\n## {megabytes} MB into MariaDB\n\nGoal: JDBC at least 3. CPU and memory leave out the server.\n")
        self.into_server(Server("mariadb"), "jdbc", self.dump(megabytes))

    def postgresql(self, megabytes: int) -> None:
        print(f"\n## {megabytes} MB into PostgreSQL\n\nGoal: JDBC at least 2. CPU and memory leave out the server.\n")
        self.into_server(PostgresServer(), "jdbc_postgresql", self.dump(megabytes))

    def into_server(self, server: Server | PostgresServer, jdbc: str, dump: Path) -> None:
        def into(name: str, database: str, *command: str | Path) -> Contender:
            return Contender(name, command, before=lambda: server.run(f"DROP DATABASE IF EXISTS {database}"))

        def stored(database: str) -> pa.Table:
            rows = server.run(f"SELECT {', '.join(COLUMNS)} FROM author_year", database=database)
            return pa.table(list(zip(*rows, strict=True)), names=COLUMNS)

        with server:
            ours = into("bibmill load", "bibmill", BIBMILL, "load", dump, "--db", server.url("bibmill"))
            peer = into("Java SAX, JDBC batches", "peer", *PEERS, jdbc, dump, str(server.port))
            print(table(compare([ours, peer], self.repeats)), end="\n\n")
            check(peer.name, stored("bibmill"), stored("peer"))

    def inline(self, megabytes: int) -> None:
        print(f"\n## {megabytes} MB through mrjob\n\nGoal: at most 3.\n")
        dump, parts = self.dump(megabytes), self.scratch / "parts"
        direct = self.load("bibmill load", dump)
        command = [sys.executable, ROOT / "mr" / "extract.py", "-r", "inline", dump, "--output-dir", parts]
        job = Contender("mr/extract.py -r inline", command, before=lambda: remove(parts))
        loaded = self.load("bibmill load of its output", parts)
        print(table(compare([direct, job, loaded], self.repeats)), end="\n\n")
        self.check_all(direct, loaded)

    def scale(self, megabytes: int) -> None:
        print(f"\n## From the bundled sample to {megabytes} MB, one run each\n")
        print("Goals: the sample in under a second, under 2,000 MB of memory, level seconds per GB.\n")
        dumps = [self.dump(min(400, megabytes // 2)), self.dump(megabytes)]
        sample = self.load("bibmill load, the sample", ROOT / "examples" / "dblp-sample.xml")
        loads = [self.load(f"bibmill load, {dump.stat().st_size / 1e6:.0f} MB", dump) for dump in dumps]
        peer = self.sax(dumps[-1])
        timings = compare([*reversed(loads), sample, peer], 1)
        print(table(timings), end="\n\n")
        for timing, dump in zip(timings, reversed(dumps), strict=False):
            print(f"- {timing.name}: {timing.wall / dump.stat().st_size * 1e9:.1f} s per GB")
        self.check_all(loads[-1], peer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}; all by default")
    parser.add_argument("--megabytes", type=int, help="in place of each case's own size")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="where to keep the generated dumps for the next run")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    subprocess.run([*PEERS, "compile_java"], check=True)
    # An editable install comes without the bytecode that a user's has.
    subprocess.run([sys.executable, "-m", "compileall", "-q", "bibmill", "loaders", "mr"], cwd=ROOT, check=True)
    print(machine())
    for case in options.cases or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            folder = options.folder or Path(scratch)
            folder.mkdir(parents=True, exist_ok=True)
            run_case = getattr(Bench(folder, Path(scratch), options.repeats), case)
            run_case(options.megabytes or CASES[case])


if __name__ == "__main__":
    main()
