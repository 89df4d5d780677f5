"""Invented papers, and a short way from them to their persons."""

from collections import defaultdict
from dataclasses import dataclass, field

import pyarrow as pa

from mr.clean.names import read_name
from mr.match import persons
from mr.model.derived import DECISIONS
from mr.model.tables import AFFILIATIONS, AUTHORSHIPS, PUBLICATIONS

DBLP_NAMES = pa.schema(dict.fromkeys(("name", "author", "person_id", "subtype"), pa.string()))


@dataclass
class Paper:
    """An author is a name as an export writes it, or that with a dict of more columns."""

    authors: list
    title: str | None = None
    venue: str | None = None
    year: int | None = None
    source: str = "file"
    work: str | None = None
    institutions: list = field(default_factory=list)


def records_of(papers):
    """The papers' ids are `p0`, `p1` and so on."""
    publications, authorships, affiliations = [], [], []
    for number, paper in enumerate(papers):
        id = f"p{number}"
        publications.append({"id": id, **vars(paper)})
        affiliations += [{"publication_id": id, "institution": name} for name in paper.institutions]
        for position, author in enumerate(paper.authors, 1):
            written, more = (author, {}) if isinstance(author, str) else author
            parts = dict(zip(("name", "family", "given"), read_name(written), strict=True))
            authorships.append({"publication_id": id, "role": "author", "position": position, **parts, **more})
    tables = {PUBLICATIONS: publications, AUTHORSHIPS: authorships, AFFILIATIONS: affiliations}
    return {table.name: pa.Table.from_pylist(rows, table.schema) for table, rows in tables.items()}


def works_of(papers):
    rows = [{"id": f"p{number}", "work": paper.work} for number, paper in enumerate(papers) if paper.work]
    return pa.Table.from_pylist(rows, pa.schema({"id": pa.string(), "work": pa.string()}))


def decisions_of(decided):
    """Each is (same, paper, position, paper, position)."""
    rows = [
        dict(zip(DECISIONS.names, (number, "person", same, f"p{a}", at_a, f"p{b}", at_b), strict=True))
        for number, (same, a, at_a, b, at_b) in enumerate(decided)
    ]
    return pa.Table.from_pylist(rows, DECISIONS.schema)


def dblp_of(names):
    return pa.Table.from_pylist([dict(zip(DBLP_NAMES.names, row, strict=True)) for row in names], DBLP_NAMES)


def credits(papers, dblp=(), decided=()):
    """The (author, person_id) of each (paper, position)."""
    decisions = decisions_of(decided)
    members, clusters = persons.cluster(persons.mentions(records_of(papers), works_of(papers)), decisions)
    identified = persons.identify(clusters, dblp_of(dblp)).to_pylist()
    person = {row["cluster"]: (row["author"], row["person_id"]) for row in identified}
    found = {(int(row["publication_id"][1:]), row["position"]): person[row["cluster"]] for row in members.to_pylist()}
    labels, ids = (set(column) for column in zip(*found.values(), strict=True))
    assert None in ids or len(labels) == len(ids) == len(set(found.values()))
    return dict(sorted(found.items()))


def first_authors(papers, **more):
    return [author for (_, position), (author, _) in credits(papers, **more).items() if position == 1]


def grouped(papers, **more):
    """The papers of each person who is a first author."""
    groups = defaultdict(list)
    for number, author in enumerate(first_authors(papers, **more)):
        groups[author].append(number)
    return list(groups.values())
