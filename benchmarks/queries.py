"""Time the commands that read a database, each as a whole process.

    python -m benchmarks.queries [--megabytes N] [--server mariadb|mysql|postgresql]
    python -m benchmarks.queries DB [--exports]

The first loads a generated dump, and times `bibmill index` and the questions with it; in DuckDB also without it. dblp's
full size is 5600 MB. The second times a loaded dump as it is. The names and words to look for are drawn from the data.
"""

import argparse
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import bibmill
from benchmarks.generate import generate
from benchmarks.timing import BIBMILL, Contender, compare, machine, table
from tests.servers import PostgresServer, Server

LARGEST_VENUE = "SELECT venue, COUNT(*) AS papers FROM publications GROUP BY venue ORDER BY papers DESC LIMIT 1"


def questions(db: str, out: Path, exports: bool) -> dict[str, list[str]]:
    with bibmill.connect(db) as connection:
        busiest, most = connection.top(limit=1).select(["author", "papers"]).to_pylist()[0].values()
        name = connection.sql("SELECT MIN(author) FROM author_year WHERE year = 2020 AND papers = 3 AND author > 'M'")
        usual = name[0][0].as_py()
        papers = connection.author(usual)
        venue, title = papers["venue"][0].as_py(), papers["title"][0].as_py()
        largest = connection.sql(LARGEST_VENUE).to_pylist()[0]
        shared = busiest.rstrip(" 0123456789")
        namesakes = len(connection.author(shared)["author"].unique())
    words = sorted(filter(str.isalpha, title.rstrip(".").lower().split()), key=len)[-2:]
    if exports:
        formats = ("bibtex", "ris", "csv", "xlsx", "graphml", "parquet", "sqlite")
        return {f"export --format {name}": ["export", "--format", name, "--out", str(out / name)] for name in formats}
    return {
        "top": ["top"],
        "top --by first": ["top", "--by", "first"],
        "top --by fractional --years 2015-2020": ["top", "--by", "fractional", "--years", "2015-2020"],
        "top --by first --years -2020": ["top", "--by", "first", "--years=-2020"],
        "top --years 2000-2002": ["top", "--years", "2000-2002"],
        "top --years 1990-2010": ["top", "--years", "1990-2010"],
        "top --venue": ["top", "--venue", venue],
        f"top --venue, {largest['papers']:,} papers": ["top", "--venue", largest["venue"]],
        "top --type article": ["top", "--type", "article"],
        f"top --author, {len(papers):,} papers": ["top", "--author", usual],
        f"author, {len(papers):,} papers": ["author", usual.lower()],
        f"author, {most:,} papers": ["author", busiest.lower()],
        f"author, {namesakes} namesakes": ["author", shared.lower()],
        "search, two words of a title": ["search", *words],
        "search, a common word": ["search", "using"],
        "search, a common word, --type article": ["search", "using", "--type", "article"],
        "search, OR and NOT": ["search", f"({' OR '.join(words)}) NOT using"],
        "search, no hit": ["search", "qqxz"],
        "report": ["report", "--out", str(out / "report.html")],
        "report --venue": ["report", "--venue", venue, "--out", str(out / "report.html")],
    }


def measure(db: str, out: Path, exports: bool, repeats: int) -> None:
    asked = {"--help": ["--help"]} | questions(db, out, exports)
    contenders = [Contender(name, [BIBMILL, *rest], env={"BIBMILL_DB": db}) for name, rest in asked.items()]
    timings = compare(contenders, repeats)
    print("| bibmill | wall, s | range | peak memory, MB |", "|---|--:|--:|--:|", sep="\n")
    for timing in timings:
        spread = f"{min(timing.walls):.2f}–{max(timing.walls):.2f}"
        print(f"| {timing.name} | {timing.wall:.2f} | {spread} | {timing.memory / 1e6:.0f} |")


def main(db: str | None, megabytes: float, server: str | None, memory: int, exports: bool, repeats: int) -> None:
    print(machine(), end="\n\n")
    with ExitStack() as stack:
        out = Path(stack.enter_context(TemporaryDirectory()))
        if not db:
            db = str(out / "dblp.duckdb")
            if server == "postgresql":
                db = stack.enter_context(PostgresServer(f"--shared_buffers={memory}GB")).url()
            elif server:
                sizes = (f"--innodb-buffer-pool-size={memory}G", "--innodb-log-file-size=1G")
                db = stack.enter_context(Server(server, *sizes)).url()
            generate(out / "dblp.xml", megabytes)
            timings = compare([Contender("load", [BIBMILL, "load", out / "dblp.xml", "--db", db])], 1)
            if not server:
                print("## Without the index\n")
                measure(db, out, exports, 1)
            timings += compare([Contender("index", [BIBMILL, "index", "--db", db])], 1)
            print("\n## With the index", table(timings), sep="\n\n", end="\n\n")
        measure(db, out, exports, repeats)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("db", nargs="?")
    parser.add_argument("--megabytes", type=float, default=200)
    parser.add_argument("--server", choices=["mariadb", "mysql", "postgresql"], help="to start, in the place of DuckDB")
    parser.add_argument("--memory", type=int, default=2, help="the server's cache, in GB")
    parser.add_argument("--exports", action="store_true", help="time each export of the whole database instead")
    parser.add_argument("--repeats", type=int, default=3)
    main(**vars(parser.parse_args()))
