"""Decisions on persons, and the pairs that may be one person."""

from collections import defaultdict
from typing import NamedTuple

import pyarrow as pa

from bibmill.queries import authors
from bibmill.queries.credits import aliases
from bibmill.queries.reader import Reader
from mr.errors import BibmillError
from mr.model.derived import DECISIONS, NAMESAKES

_MATCHED = """
SELECT c.publication_id, c.position, COALESCE(p.duplicate_of, p.id) AS work_id, c.cluster
FROM {bibmill_credits} c JOIN {publications} p ON p.id = c.publication_id WHERE c.author = {label}
"""
_DBLP = """
SELECT a.publication_id, a.position, COALESCE(p.duplicate_of, p.id) AS work_id, NULL AS cluster
FROM {authorships} a JOIN {publications} p ON p.id = a.publication_id
WHERE a.name IN {names} AND a.role = 'author' AND p.source = 'dblp'
"""
_SHARED_NAME = "SELECT 1 FROM {persons} WHERE name = {label} AND subtype = 'disambiguation'"
_PERSONS = "(SELECT DISTINCT cluster, person_id, author FROM {bibmill_credits} WHERE author IS NOT NULL)"
_DOUBTFUL = f"""
SELECT a.person_id AS id_a, a.author AS author_a, b.person_id AS id_b, b.author AS author_b, pair.score, pair.reason
FROM (
    SELECT cluster AS one, nearest AS other, score, 'names agree, but too little else' AS reason
    FROM {{bibmill_clusters}} WHERE nearest IS NOT NULL
    UNION
    SELECT x.cluster, y.cluster, 0.5, 'one identifier, but the names or the lists of authors disagree'
    FROM {{bibmill_clusters}} x JOIN {{bibmill_clusters}} y ON y.link = x.link AND y.cluster > x.cluster
    WHERE x.kind = 'id' AND y.kind = 'id'
) pair JOIN {_PERSONS} a ON a.cluster = pair.one JOIN {_PERSONS} b ON b.cluster = pair.other
WHERE a.author <> b.author
"""
_SPLIT = f"""
SELECT c.link, p.author FROM {{bibmill_clusters}} c JOIN {_PERSONS} p ON p.cluster = c.cluster
WHERE c.kind IN ('split', 'split off')
"""
_DOUBTFUL_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("id_a", "id_b", "author_a", "author_b")),
        ("score", pa.float64()),
        ("reason", pa.string()),
    ]
)


class _Authorship(NamedTuple):
    publication_id: str
    position: int
    work: str
    cluster: int | None  # dblp's have none


def person_decisions(reader: Reader, same: bool, a: str, b: str) -> pa.Table:
    """The DECISIONS row, without `number`, that joins or splits the person `a` and `b`.

    A person is given by label, `person_id` or ORCID. In a split, `b` may be a publication, which then leaves `a`.
    """
    works = reader.column("SELECT COALESCE(duplicate_of, id) FROM {publications} WHERE id = {id}", id=b)
    leaves = not same and bool(works)
    one, other = _split_off(reader, a, b, works[0]) if leaves else _two_persons(reader, same, a, b)
    values = ("person" if same or leaves else NAMESAKES, same, *one[:2], *other[:2])
    return pa.table([[value] for value in values], schema=DECISIONS.schema.remove(0))


def _two_persons(reader: Reader, same: bool, a: str, b: str) -> tuple[_Authorship, _Authorship]:
    labels = [authors.one(reader, name).name for name in (a, b)]
    if labels[0] == labels[1]:
        advice = "" if same else " To split them, name a publication that is someone else's."
        raise BibmillError(f"{a!r} and {b!r} are one person already: {labels[0]}.{advice}")
    one, other = (_authorships(reader, label) for label in labels)
    if not same:
        return one[0], other[0]
    if one[-1].cluster is None and other[-1].cluster is None:
        raise BibmillError(f"{labels[0]!r} and {labels[1]!r} are two persons in dblp, and stay as dblp has them.")
    for label, anchor in zip(labels, (one[0], other[0]), strict=True):
        if anchor.cluster is None and reader.rows(_SHARED_NAME, label=label):
            raise BibmillError(f"{label!r} is not one person: dblp has yet to tell these authors apart.")
    return one[0], other[0]


def _split_off(reader: Reader, person: str, publication: str, work: str) -> tuple[_Authorship, _Authorship]:
    label = authors.one(reader, person).name
    authorships = _authorships(reader, label)
    inside, rest = ([each for each in authorships if (each.work == work) is wanted] for wanted in (True, False))
    if not inside:
        raise BibmillError(f"{label} is no author of {publication}.")
    if inside[-1].cluster is None:
        raise BibmillError(f"dblp credits {label} with {publication}, and its persons stay as it has them.")
    if not rest:
        raise BibmillError(f"{publication} is the only publication of {label}, so there is nothing to split it from.")
    leaving = min(inside, key=lambda each: each.publication_id != each.work)
    return min(rest, key=lambda each: each.cluster != leaving.cluster), leaving


def _authorships(reader: Reader, label: str) -> list[_Authorship]:
    """In a fixed order, with dblp's last."""
    names = [label, *(alias for _, alias in aliases(reader, [label]))]
    found = (reader.rows(_MATCHED, label=label), reader.rows(_DBLP, names=names))
    return [_Authorship(*row) for rows in found for row in sorted(rows)]


def doubtful_persons(reader: Reader) -> pa.Table:
    """The pairs of persons that may be one, the likeliest first."""
    pairs: dict[tuple[str, str], tuple] = {}
    for id_a, a, id_b, b, score, reason in sorted(reader.rows(_DOUBTFUL), key=lambda row: row[4:]):
        if b < a:
            id_a, a, id_b, b = id_b, b, id_a, a
        pairs[a, b] = (id_a, id_b, a, b, float(score), reason)
    split = defaultdict(list)
    for link, author in sorted(reader.rows(_SPLIT)):
        split[link].append(author)
    for labels in split.values():
        pairs.pop((labels[0], labels[-1]), None)
    rows = sorted(pairs.values(), key=lambda row: (-row[4], row[2], row[3]))
    return pa.Table.from_pylist([dict(zip(_DOUBTFUL_SCHEMA.names, row, strict=True)) for row in rows], _DOUBTFUL_SCHEMA)
