"""Score and time the finding of duplicates: beside BibDedupe on labelled sets, and on ever larger generated exports.

    python -m benchmarks.duplicates [--labelled FOLDER [--peer PYTHON]] [--records N ...]

A labelled set is NAME.ris, whose records have a name in C1, and NAME.labels.tsv, with a name and its true group on each
line. PYTHON is an interpreter that has bib-dedupe and rispy. Times are of whole commands, from the file to the result.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from random import Random

import networkx as nx

import bibmill
from benchmarks.exports import Paper, papers
from benchmarks.timing import BIBMILL, Contender, Timing, machine, remove, run

PEER = Path(__file__).parent / "peers" / "bib_dedupe_peer.py"
HEADER = """\
| set | tool | records | duplicates | missed | false | doubtful | missed after review | wall, s | CPU, s | peak, MB |
|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|"""
Pairs = list[tuple[str, str]]


def scores(truth: dict[str, str], groups: Iterable[list[str]], doubtful: Pairs) -> list[int]:
    """`missed` and `false` count the joins and the splits that would put the result right."""
    work = {name: name for name in truth} | {name: group[0] for group in groups for name in group}
    parts = nx.empty_graph({(work[name], label) for name, label in truth.items()})
    labels = defaultdict(set)
    for name, label in parts:
        labels[name].add(label)
    for a, b in ((work[a], work[b]) for a, b in doubtful):
        parts.add_edges_from(((a, label), (b, label)) for label in labels[a] & labels[b])
    true, left = len(set(truth.values())), nx.number_connected_components(parts)
    return [len(truth), len(truth) - true, len(parts) - true, len(parts) - len(labels), len(doubtful), left - true]


def ours(path: Path, db: Path) -> tuple[Timing, Iterable[list[str]], Pairs]:
    timing = run(Contender("bibmill", [BIBMILL, "load", path, "--db", db], partial(remove, db)))
    with bibmill.connect(db) as connection:
        names = dict(_rows(connection.sql("SELECT record_id, value FROM extras WHERE name = 'C1'")))
        groups = defaultdict(list)
        for id, work in _rows(connection.sql("SELECT id, COALESCE(duplicate_of, id) FROM publications")):
            groups[work].append(names[id])
        return timing, groups.values(), [(names[a], names[b]) for a, b, *_ in _rows(connection.doubtful())]


def theirs(path: Path, python: str) -> tuple[Timing, Iterable[list[str]], Pairs]:
    timing = run(Contender("BibDedupe", [python, PEER, path]))
    return timing, *json.loads(timing.output).values()


def _rows(table) -> Iterable[tuple]:
    return zip(*(column.to_pylist() for column in table.columns), strict=True)


def report(name: str, truth: dict[str, str], timing: Timing, groups: Iterable[list[str]], doubtful: Pairs) -> None:
    counts = (f"{count:,}" for count in scores(truth, groups, doubtful))
    costs = f"{timing.wall:.1f}", f"{timing.cpu:.1f}", f"{timing.memory / 1e6:,.0f}"
    print("| " + " | ".join([name, timing.name, *counts, *costs]) + " |", flush=True)


def generate(path: Path, count: int) -> dict[str, str]:
    """Writes invented works, each as one to three databases would. One in a hundred is an `Editorial`."""
    rng, truth = Random(1), {}
    with path.open("w", encoding="utf-8") as file:
        for number, paper in enumerate(papers(count)):
            place = rng.randint(1, 90), rng.randint(1, 12), int(3000 * rng.random() ** 2) + 1
            paper = paper._replace(title="Editorial") if number % 100 == 0 else paper
            for style in rng.sample(range(3), rng.choice((1, 1, 1, 2, 3))):
                if len(truth) == count:
                    return truth
                truth[name := f"r{len(truth)}"] = str(number)
                file.write(_entry(name, paper, style, *place))
    return truth


def _entry(name: str, paper: Paper, style: int, volume: int, issue: int, page: int) -> str:
    fields = [
        ("TY", "JOUR"),
        ("TI", (paper.title, f"{paper.title}. [Chinese]", paper.title.upper())[style]),
        *(("AU", author) for author in paper.authors[: (None, None, 3)[style]]),
        ("T2", paper.journal.replace("Journal of", "J").replace("Research", "Res") if style == 1 else paper.journal),
        *[("PY", paper.year), ("VL", volume), ("IS", issue), ("SP", page), ("EP", page + 7)],
        *([("DO", paper.doi), ("AB", paper.abstract[:600])] if style < 2 else []),
        *[("C1", name), ("ER", "")],
    ]
    return "".join(f"{tag}  - {value}\n" for tag, value in fields) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--labelled", type=Path, metavar="FOLDER")
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--records", type=int, nargs="*", default=[10_000, 30_000, 100_000], metavar="N")
    options = parser.parse_args()
    print(f"{machine()}\n\n{HEADER}")
    with tempfile.TemporaryDirectory() as scratch:
        db, generated = Path(scratch, "out.duckdb"), Path(scratch, "generated.ris")
        for path in sorted(options.labelled.glob("*.ris")) if options.labelled else ():
            truth = dict(line.split("\t") for line in path.with_suffix(".labels.tsv").read_text("utf-8").splitlines())
            report(path.stem, truth, *ours(path, db))
            if options.peer:
                report(path.stem, truth, *theirs(path, options.peer))
        for count in options.records:
            report("generated", generate(generated, count), *ours(generated, db))


if __name__ == "__main__":
    main()
