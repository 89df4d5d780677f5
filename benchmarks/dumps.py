"""Time JSON dumps against their peers. The input is made by repeating real works under new ids and names.

    python -m benchmarks.dumps [openalex] [crossref] [--megabytes N] [--repeats N] [--samples DIR] [--a3k PROGRAM]

The samples' folder has `openalex-works.jsonl.gz`, and `crossref/*.json.gz` as in Crossref's public data file.
`--a3k` is the command of alexandria3k, the peer for Crossref; without it only bibmill is timed there.
"""

import argparse
import gzip
import json
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, cycle
from pathlib import Path
from string import ascii_lowercase

from xopen import xopen

from benchmarks.timing import BIBMILL, Contender, compare, machine, remove, table

PEERS = Path(__file__).parent / "peers"
FILE_SIZE = 50_000_000
_GENERATIONS = 4  # copies of a work that share their authors, so that a person has several papers


def letters(number: int) -> str:
    return "".join(random.Random(number).choices(ascii_lowercase, k=5))


def openalex_copy(work: dict, copy: int, number: int) -> dict:
    team = copy // _GENERATIONS
    authorships = [
        each
        | {
            "raw_author_name": f"{each['raw_author_name']}{letters(team)}",
            "author": {"id": each["author"].get("id") and f"{each['author']['id']}{team}", "orcid": None},
            "raw_orcid": None,
        }
        for each in work["authorships"]
    ]
    return work | {
        "id": f"https://openalex.org/W{number}",
        "doi": work["doi"] and f"{work['doi']}.{copy}",
        "ids": {"openalex": f"https://openalex.org/W{number}"},
        "title": f"{letters(copy)} {work['title']}",
        "publication_year": 1926 + number % 100,
        "authorships": authorships,
        "referenced_works": [f"{cited}{copy}" for cited in work["referenced_works"]],
    }


def crossref_copy(work: dict, copy: int, number: int) -> dict:
    ending = letters(copy // _GENERATIONS)
    authors = [each | {"family": each.get("family", "") + ending, "ORCID": None} for each in work.get("author", ())]
    titles = [f"{letters(copy)} {title}" for title in work.get("title", ())]
    return work | {"DOI": f"{work['DOI']}.{number}", "title": titles, "author": authors}


def copies(works: list[dict], copied: Callable[[dict, int, int], dict]) -> Iterator[str]:
    return (json.dumps(copied(work, n // len(works), n + 1)) for n, work in zip(count(), cycle(works), strict=False))


def write(lines: Iterator[str], folder: Path, megabytes: int) -> Path:
    folder.mkdir()
    for number, start in enumerate(range(0, megabytes * 10**6, FILE_SIZE)):
        with xopen(folder / f"{number}.jsonl.gz", "wt", encoding="utf-8", threads=0) as file:
            left = min(FILE_SIZE, megabytes * 10**6 - start)
            while left > 0:
                left -= file.write(next(lines) + "\n")
    return folder


def write_openalex(samples: Path, folder: Path, megabytes: int) -> Path:
    works = map(json.loads, gzip.decompress((samples / "openalex-works.jsonl.gz").read_bytes()).splitlines())
    return write(copies(list(works), openalex_copy), folder, megabytes)


def write_crossref(samples: Path, folder: Path, megabytes: int) -> Path:
    files = sorted((samples / "crossref").glob("*.json.gz"))
    works = [work for file in files for work in json.loads(gzip.decompress(file.read_bytes()))["items"]]
    return write(copies(works, crossref_copy), folder, megabytes)


def contenders(kind: str, options: argparse.Namespace, scratch: Path) -> list[Contender]:
    out = scratch / "out.duckdb"
    contender = partial(Contender, before=partial(remove, out))
    dump = (write_openalex if kind == "openalex" else write_crossref)(
        options.samples, scratch / kind, options.megabytes
    )
    ours = contender("bibmill", [BIBMILL, "load", dump, "--db", out])
    if kind == "crossref":
        return [ours] + [contender("alexandria3k", [options.a3k, "populate", out, "crossref", dump])] * bool(
            options.a3k
        )
    return [
        ours,
        contender("bibmill, keeping 1%", [*ours.command, "--years", "2000"]),
        contender("DuckDB SQL", [sys.executable, PEERS / "openalex_duckdb.py", dump / "*.gz", out]),
        contender("json.loads to CSV", [sys.executable, PEERS / "openalex_script.py", dump / "*.gz", out]),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kinds", nargs="*", default=["openalex", "crossref"])
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--samples", type=Path, default=Path(__file__).parents[2] / "shared/data/json")
    parser.add_argument("--a3k")
    options = parser.parse_args()
    for kind in options.kinds:
        with tempfile.TemporaryDirectory() as scratch:
            timings = compare(contenders(kind, options, Path(scratch)), options.repeats)
        print(f"\n{kind}, {options.megabytes:,} MB; {machine()}\n\n{table(timings)}")


if __name__ == "__main__":
    main()
