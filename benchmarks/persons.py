"""Score the matching of persons by pairwise precision, recall and F1.

    python -m benchmarks.persons FILE...

Beside a file of PubMed's may lie NAME.labels.tsv, with `PMID position`, a tab and the person on each line. Labels
of the form `name/person` make the figures means over the names. Any other file is scored against its own author ids,
which are hidden from the matcher.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

import pyarrow as pa

import bibmill
from mr.match import persons
from mr.model.derived import DECISIONS
from mr.model.tables import AFFILIATIONS, AUTHORSHIPS, PUBLICATIONS

Persons = dict[tuple[str, int], str]  # by publication and position


def pairwise(items: list[tuple]) -> tuple[float, float, float]:
    """Of pairs of a true and a found person."""
    columns = (*zip(*items, strict=True), items)
    true, found, both = (sum(n * (n - 1) for n in Counter(column).values()) for column in columns)
    precision, recall = both / found if found else 1, both / true if true else 1
    return precision, recall, 2 * precision * recall / (precision + recall or 1)


def by_authorship(rows: pa.Table, column: str) -> Persons:
    return {(row["publication_id"], row["position"]): row[column] for row in rows.to_pylist() if row[column]}


def without_author_ids(db) -> Persons:
    records = {table.name: db.sql(f"FROM {table.name}") for table in (PUBLICATIONS, AUTHORSHIPS, AFFILIATIONS)}
    records[AUTHORSHIPS.name] = db.sql("SELECT * REPLACE (NULL::TEXT AS author_id) FROM authorships")
    works = db.sql("SELECT unnest([id, duplicate_of]) AS id, duplicate_of AS work FROM bibmill_duplicates")
    decisions, dblp = DECISIONS.schema.empty_table(), db.sql("SELECT '' name, '' author, '' person_id LIMIT 0")
    members, clusters = persons.cluster(persons.mentions(records, works), decisions)
    return by_authorship(members.join(persons.identify(clusters, dblp), "cluster"), "author")


def score(path: Path, folder: Path) -> tuple[float, ...]:
    bibmill.load(path, db=folder / "scored.duckdb")
    with bibmill.connect(folder / "scored.duckdb") as db:
        if (labels := path.with_suffix(".labels.tsv")).exists():
            lines = (line.split(maxsplit=2) for line in labels.read_text("utf-8").splitlines())
            truth = {(f"pmid:{pmid}", int(position)): person for pmid, position, person in lines}
            found = by_authorship(db.sql("FROM credits"), "author")
        else:
            truth = by_authorship(db.sql("FROM authorships WHERE role = 'author'"), "author_id")
            found = without_author_ids(db)
    names = defaultdict(list)
    for authorship, person in truth.items():
        names[person.rpartition("/")[0]].append((person, found[authorship]))
    return tuple(map(fmean, zip(*map(pairwise, names.values()), strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    paths = parser.parse_args().files
    print("| set | precision | recall | F1 |\n|---|--:|--:|--:|")
    for path in paths:
        with tempfile.TemporaryDirectory() as folder:
            print(f"| {path.stem} |", *(f"{figure:.3f} |" for figure in score(path, Path(folder))))


if __name__ == "__main__":
    main()
