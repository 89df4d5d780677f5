"""BibDedupe with its defaults on a RIS file. It prints its groups and "maybe" pairs, by each record's C1 tag.

It needs an environment of its own: `python -m venv peer && peer/bin/pip install bib-dedupe rispy`.
"""

import contextlib
import json
import sys
from pathlib import Path

import pandas as pd
import rispy
from bib_dedupe.bib_dedupe import block, cluster, match, prep

FIELDS = {"title": "title", "year": "year", "journal": "secondary_title"}
FIELDS |= {name: name for name in ("volume", "number", "abstract", "doi")}


def record(entry: dict) -> dict[str, str]:
    return {
        "ID": entry["custom1"],
        "ENTRYTYPE": "article",
        "author": " and ".join(entry.get("authors", [])),
        "pages": "-".join(entry[end] for end in ("start_page", "end_page") if end in entry),
        **{name: entry.get(key, "") for name, key in FIELDS.items()},
    }


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        pairs = match(block(prep(pd.DataFrame(map(record, rispy.load(Path(sys.argv[1]), encoding="utf-8"))))))
        groups = cluster(pairs)
    maybe = pairs[pairs["duplicate_label"] == "maybe"]
    print(json.dumps({"groups": groups, "doubtful": maybe[["ID_1", "ID_2"]].to_numpy().tolist()}))
