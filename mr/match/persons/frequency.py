"""How common a family name is, from a fixed table. Counts in the database would change with every load.

A level is ten times the common logarithm of the number of bearers: 64 for Smith, 35 for a name that is not listed.

    python -m mr.match.persons.frequency Names_2010Census.csv > mr/match/persons/family_names.txt
"""

import csv
import math
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

UNLISTED, LOWEST, HIGHEST = 35, 40, 70
# Asian names are far more common among the world's authors than in the United States.
_ASIAN_WEIGHT = 60
_HEADING = "# Level, 1 if most bearers are Asian, names. From the US Census Bureau's 2010 surnames (public domain)."


def without_umlauts(words: pa.Array) -> pa.Array:
    """`mueller` as `muller`, which is how `Müller` reads without its accent. The `ue` of `xue` stays.

    So too `aa` for `å`, `dj` for `đ`, and the final sigma, which capitals do not have.
    """
    for spelled, plain in (("aa", "a"), ("dj", "d"), ("ς", "σ")):
        words = pc.replace_substring(words, spelled, plain)
    words = pc.replace_substring_regex(words, r"\bl(?:v|yu)$", "lu")  # pinyin's ways to write `Lü`
    return pc.replace_substring_regex(words, "([aou])e([b-df-hj-np-tv-z])", r"\1\2")


def family_levels(words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """For names in lower case, `without_umlauts`: the level, and whether most bearers are Asian."""
    names, levels, asian = table()
    rows = pc.index_in(words, names).fill_null(len(names)).to_numpy()
    return levels[rows], asian[rows]


@cache
def table() -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The names; and for each, and last for any other, the level and whether it is Asian."""
    lines = [line.split() for line in Path(__file__).with_name("family_names.txt").read_text("ascii").splitlines()[1:]]
    counts = [len(line) - 2 for line in lines] + [1]
    levels = np.repeat(np.array([int(line[0]) for line in lines] + [UNLISTED], np.int8), counts)
    asian = np.repeat([line[1] == "1" for line in lines] + [False], counts)
    return without_umlauts(pa.array([name for line in lines for name in line[2:]])), levels, asian


def table_text(census: Path) -> str:
    with census.open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["name"].isalpha()]
    names = without_umlauts(pa.array([row["name"].lower() for row in rows])).to_pylist()
    everyone: Counter[str] = Counter()
    asians: Counter[str] = Counter()
    for name, row in zip(names, rows, strict=True):
        everyone[name] += int(row["count"])
        asians[name] += round(int(row["count"]) * float(row["pctapi"].replace("(S)", "0")) / 100)
    lines: dict[tuple[int, int], list[str]] = {}
    for name, count in sorted(everyone.items()):
        # Some Asians bear every name. Only a share above that tells where a name is from.
        abroad = _ASIAN_WEIGHT * max(asians[name] - count / 20, 0)
        if (level := min(round(10 * math.log10(count + abroad)), HIGHEST)) >= LOWEST:
            lines.setdefault((level, int(asians[name] > count / 3)), []).append(name)
    return "\n".join([_HEADING, *(" ".join([*map(str, key), *lines[key]]) for key in sorted(lines, reverse=True))])


if __name__ == "__main__":
    print(table_text(Path(sys.argv[1])))
