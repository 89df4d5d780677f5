"""Time the pages of `bibmill serve` over HTTP, on a loaded dump that has its index.

    python -m benchmarks.web DB

The names and words to look for are drawn from the data. `python -m benchmarks.generate` makes a dump.
"""

import argparse
import re
import statistics
import subprocess
import time
from urllib.parse import urlencode

import requests

import bibmill
from benchmarks.timing import BIBMILL, machine


def pages(db: str) -> dict[str, str]:
    with bibmill.connect(db) as connection:
        busiest, most = connection.top(limit=1).select(["author", "papers"]).to_pylist()[0].values()
        names = connection.sql("SELECT MIN(author) FROM author_year WHERE year = 2020 AND papers = 3 AND author > 'M'")
        papers = connection.author(usual := names[0][0].as_py()).to_pylist()
    paper = next(paper for paper in papers if paper["venue"])
    words = " ".join(sorted(filter(str.isalpha, paper["title"].lower().split()), key=len)[-2:])
    asked = {
        "works, all": ("", {}),
        "works, one year": ("", {"years": 2020}),
        "works, one type": ("", {"type": "article"}),
        "works, two words of a title": ("", {"q": words}),
        "works, a common word": ("", {"q": "using"}),
        "a work": ("work", {"id": paper["id"]}),
        f"a person, {len(papers):,} works": ("person", {"name": usual}),
        f"a person, {most:,} works": ("person", {"name": busiest}),
        "a venue": ("venue", {"name": paper["venue"]}),
        "charts, all": ("charts", {}),
        "charts, a person": ("charts", {"author": usual}),
        "charts, a venue": ("charts", {"venue": paper["venue"]}),
        "rankings, authors": ("rankings", {}),
        "network, all": ("network", {}),
        "network, a person": ("network", {"author": usual}),
        "network, a venue": ("network", {"venue": paper["venue"]}),
        "review, works": ("review/", {}),
        "review, persons": ("review/persons", {}),
        "inputs": ("inputs/", {}),
    }
    return {name: f"{path}?{urlencode(parameters)}" for name, (path, parameters) in asked.items()}


def seconds(url: str) -> float:
    started = time.perf_counter()
    requests.get(url).raise_for_status()
    return time.perf_counter() - started


def main(db: str, repeats: int) -> None:
    print(machine(), "", "| page | median, s | range |", "|---|--:|--:|", sep="\n")
    with subprocess.Popen([BIBMILL, "serve", "--port", "0", "--db", db], stderr=subprocess.PIPE, text=True) as server:
        try:
            site = next(found[0] for line in server.stderr or () if (found := re.search(r"http://\S+", line)))
            for name, page in pages(db).items():
                times = [seconds(site + page) for _ in range(repeats)]
                print(f"| {name} | {statistics.median(times):.2f} | {min(times):.2f}–{max(times):.2f} |", flush=True)
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("db")
    parser.add_argument("--repeats", type=int, default=3)
    main(**vars(parser.parse_args()))
