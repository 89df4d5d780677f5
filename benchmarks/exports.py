"""Time loads of exports: RIS against rispy's parse alone, and BibTeX with TeX in each abstract against plain BibTeX.

    python -m benchmarks.exports [--records N] [--repeats N]

The records are invented, and have the fields and the size (2.5 kB) of those that Scopus exports with abstracts.
"""

import argparse
import html
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.generate import Vocabulary
from benchmarks.timing import BIBMILL, Contender, compare, machine, remove, table

RISPY = "import rispy, sys; print(len(rispy.load(open(sys.argv[1], encoding='utf-8'))))"
COUNTRIES = ["United States", "China", "United Kingdom", "Germany", "India", "Australia", "Canada", "Spain", "Brazil"]
TEX = [r"\emph{in vitro}", r"na\"{\i}ve", r"5\,\textmu m", r"$O(n \log n)$", r"\textcopyright{} 2020", r"caf\'{e}"]


class Paper(NamedTuple):
    title: str
    journal: str
    year: int
    doi: str
    authors: list[str]
    addresses: list[str]
    abstract: str
    keywords: list[str]


def papers(count: int) -> Iterator[Paper]:
    rng, words = Random(1), Vocabulary(1)

    def prose(length: int) -> str:
        start = rng.randrange(len(words.prose) - length)
        return html.unescape(" ".join(words.prose[start : start + length]).lower().capitalize())

    def one_of(names: list[str], common: int) -> str:
        """A few come often, and most seldom."""
        return html.unescape(names[int(common * rng.random() ** 2)])

    def address() -> str:
        town = int(4000 * rng.random() ** 2)
        name, country = html.unescape(words.family[town]), COUNTRIES[town % len(COUNTRIES)]
        return f"Department of {one_of(words.given, 60)} Sciences, University of {name}, {name}, {country}"

    for number in range(count):
        people = [int(3 * count * rng.random() ** 2) for _ in range(rng.randint(1, 8))]
        yield Paper(
            prose(rng.randint(7, 18)),
            f"Journal of {one_of(words.family, 1500)} Research",
            rng.randint(1995, 2025),
            f"10.5555/j.{number}.{rng.randrange(10**6)}",
            [html.unescape(f"{words.family[n % len(words.family)]}, {words.given[n % 997][0]}.") for n in people],
            [address() for _ in range(rng.randint(1, 5))],
            prose(rng.randint(140, 260)),
            [prose(2) for _ in range(rng.randint(3, 7))],
        )


def ris(number: int, paper: Paper) -> str:
    fields = [
        *[("TY", "JOUR"), ("TI", paper.title), ("T2", paper.journal), ("VL", paper.year - 1990), ("IS", number % 12)],
        *[("SP", number % 900), ("EP", number % 900 + 11), ("PY", paper.year), ("DO", paper.doi)],
        *(("AU", name) for name in paper.authors),
        *(("AD", address) for address in paper.addresses),
        ("AB", paper.abstract),
        *(("KW", keyword) for keyword in paper.keywords),
        *[("N1", f"Cited By :{number % 70}"), ("N1", "Export Date: 7 May 2025"), ("M3", "Article"), ("DB", "Scopus")],
        ("UR", f"https://example.org/inward/record.uri?eid=2-s2.0-{85 * 10**9 + number}&doi={paper.doi}&md5={0:032}"),
        ("ER", ""),
    ]
    return "".join(f"{tag}  - {value}\n" for tag, value in fields) + "\n"


def bibtex(number: int, paper: Paper, tex: str = "") -> str:
    fields = {
        "title": paper.title,
        "author": " and ".join(paper.authors),
        "journal": paper.journal,
        "year": paper.year,
        "doi": paper.doi,
        "keywords": ", ".join(paper.keywords),
        "abstract": paper.abstract.replace(" of ", f" {tex} of ", 1)
        if " of " in paper.abstract
        else f"{paper.abstract} {tex}",
    }
    return (
        f"@article{{key{number},\n" + "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items()) + "}\n\n"
    )


def write(folder: Path, count: int) -> None:
    made = list(enumerate(papers(count)))
    (folder / "all.ris").write_text("".join(ris(*each) for each in made), "utf-8")
    (folder / "plain.bib").write_text("".join(bibtex(*each) for each in made), "utf-8")
    (folder / "tex.bib").write_text("".join(bibtex(n, paper, TEX[n % len(TEX)]) for n, paper in made), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=20_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, db = Path(scratch), Path(scratch, "out.duckdb")
        write(folder, options.records)

        def load(name: str, file: str) -> Contender:
            return Contender(name, [BIBMILL, "load", folder / file, "--db", db], partial(remove, db))

        print(f"{options.records:,} records, {(folder / 'all.ris').stat().st_size / 1e6:.0f} MB of RIS; {machine()}\n")
        peer = Contender("rispy, parse only", [sys.executable, "-c", RISPY, folder / "all.ris"])
        print(table(compare([peer, load("bibmill, RIS", "all.ris")], options.repeats)), end="\n\n")
        print(table(compare([load("plain BibTeX", "plain.bib"), load("BibTeX with TeX", "tex.bib")], options.repeats)))


if __name__ == "__main__":
    main()
