"""How many fields of some labelled landing pages the reader gets right, and how long it takes over a page.

    python benchmarks/pages.py [EXPECTED.jsonl]

Each line of the file names a page (`file`, relative to it) and its answers; docs/pages.md says how they are compared.
"""

import json
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bibmill.pages import read_page
from bibmill.pages.text import letters
from mr.model.publication import Publication

DEFAULT = Path(__file__).parents[2] / "shared/data/web/expected.jsonl"
FIELDS = ("title", "authors", "year", "venue", "doi", "keywords", "abstract_start")


def is_right(field: str, found: Any, expected: Any) -> bool:
    if not found or not expected:
        return not found and not expected
    if field == "abstract_start":
        return letters(found).startswith(letters(expected))
    if field == "authors":
        return list(map(letters, found)) == list(map(letters, expected))
    if field == "keywords":
        return set(map(letters, found)) == set(map(letters, expected))
    return letters(str(found)) == letters(str(expected))


def checks(paper: Publication | None, answers: dict[str, Any]) -> Iterator[tuple[str, Any, bool]]:
    """Each field, what was read for it, and whether that is right."""
    paper = paper or Publication("web")
    authors, keywords = [author.name for author in paper.authors], [word for word, _ in paper.keywords]
    values = (paper.title, authors, paper.year, paper.venue, paper.doi, keywords, paper.abstract)
    for field, found in zip(FIELDS, values, strict=True):
        accepted = [answers[field], *answers.get("also_accept", {}).get(field, [])]
        yield field, found, any(is_right(field, found, expected) for expected in accepted)


def milliseconds(content: bytes) -> float:
    times = []
    for _ in range(15):
        start = time.process_time()
        read_page(content)
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times)


def main(path: Path) -> None:
    right: Counter[bool] = Counter()  # by whether the page has the field
    total: Counter[bool] = Counter()
    times, sizes = [], []
    for answers in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        content = (path.parent / answers["file"]).read_bytes()
        times.append(milliseconds(content))
        sizes.append(len(content) / 1000)
        print(f"{answers['file']:40} {sizes[-1]:5.0f} KB {times[-1]:6.1f} ms")
        for field, found, correct in checks(read_page(content).publication, answers):
            total[bool(answers[field])] += 1
            right[bool(answers[field])] += correct
            if not correct:
                print(f"    {field}: read {str(found)[:150]!r}, expected {answers[field]!r}")
    print(f"Fields that the pages have: {right[True]} of {total[True]} right ({right[True] / total[True]:.1%})")
    print(f"Fields that they lack: {right[False]} of {total[False]} left empty")
    print(f"Median page: {statistics.median(sizes):.0f} KB, {statistics.median(times):.1f} ms of CPU time")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT)
