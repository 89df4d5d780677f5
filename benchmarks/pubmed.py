"""Time `bibmill load` beside pubmed_parser on generated PubMed files, and check that both hold the same articles.

    python -m venv peer && peer/bin/pip install pubmed_parser duckdb pyarrow
    python -m benchmarks.pubmed peer/bin/python [--files N] [--records N] [--repeats N] [--folder DIR]

Both end in a DuckDB file. The peer keeps fewer fields, and applies neither versions nor deletions; generated files
have none of those.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import duckdb

from benchmarks.generate_pubmed import generate
from benchmarks.timing import BIBMILL, Contender, compare, machine, remove, table

PEER = Path(__file__).parent / "peers" / "pubmed_peer.py"
# What each must agree on: as bibmill has it, and as the peer has it.
SAME = {
    "articles": (
        "SELECT id, title, year, doi, pages FROM ours.publications",
        "SELECT 'pmid:' || pmid, title, year, lower(doi), pages FROM theirs.publications",
    ),
    "authors": (
        "SELECT publication_id, position, name, orcid FROM ours.authorships WHERE name NOT LIKE '% Study Group'",
        "SELECT 'pmid:' || pmid, position, forename || ' ' || lastname, nullif(identifier, '') "
        "FROM theirs.authorships WHERE lastname != ''",
    ),
    "keywords": (
        "SELECT publication_id, keyword, scheme FROM ours.keywords",
        "SELECT 'pmid:' || pmid, regexp_replace(keyword, '^D[0-9]+:', ''), scheme FROM theirs.keywords",
    ),
    "citations": (
        "SELECT publication_id, cited_id FROM ours.citations WHERE cited_id IS NOT NULL",
        "SELECT 'pmid:' || citing, 'pmid:' || pmid FROM theirs.cites WHERE pmid != ''",
    ),
}


def check(ours: Path, theirs: Path) -> None:
    db = duckdb.connect()
    db.execute(f"ATTACH '{ours}' AS ours (READ_ONLY); ATTACH '{theirs}' AS theirs (READ_ONLY)")
    for name, (mine, other) in SAME.items():
        differences = db.sql(f"({mine} EXCEPT ALL {other}) UNION ALL ({other} EXCEPT ALL {mine}) ORDER BY ALL LIMIT 6")
        if len(differences) or not (rows := len(db.sql(mine))):
            sys.exit(f"The {name} differ:\n{differences}")
        print(f"- the same {rows:,} {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", help="a Python that has pubmed_parser, duckdb and pyarrow")
    parser.add_argument("--files", type=int, default=os.cpu_count(), help="by default one for each core")
    parser.add_argument("--records", type=int, default=30_000, help="in each file")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="where to keep the generated files for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        files = [folder / f"pubmed-{options.records}-{number:04}.xml.gz" for number in range(1, options.files + 1)]
        with ProcessPoolExecutor() as pool:
            missing = [(path, number) for number, path in enumerate(files, 1) if not path.exists()]
            for writing in [pool.submit(generate, *file, options.records) for file in missing]:
                writing.result()
        ours, theirs = Path(scratch, "ours.duckdb"), Path(scratch, "theirs.duckdb")
        contenders = [
            Contender("bibmill", [BIBMILL, "load", *files, "--db", ours], lambda: remove(ours)),
            Contender("pubmed_parser into DuckDB", [options.python, PEER, theirs, *files], lambda: remove(theirs)),
            Contender("pubmed_parser, parsing only", [options.python, PEER, "-", *files]),
        ]
        print(f"{machine()}\n{len(files)} files of {options.records:,} records\n")
        print(table(compare(contenders, options.repeats)), end="\n\n")
        check(ours, theirs)


if __name__ == "__main__":
    main()
