"""What tells namesakes apart, and which spellings each of them has."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from bibmill.queries.credits import aliases
from bibmill.queries.reader import Reader

SHARED = "Not one person: dblp has yet to tell these authors apart"
_HOME_PAGES = "SELECT id, name, subtype FROM {persons} WHERE name IN {names}"
_AFFILIATIONS = """
SELECT record_id, value FROM {extras}
WHERE record_id IN {ids} AND name = 'note' AND attributes LIKE {affiliation} ORDER BY position
"""
_WRITTEN = """
SELECT c.author, c.person_id, a.affiliation, p.venue FROM {bibmill_credits} c
JOIN {authorships} a ON a.publication_id = c.publication_id AND a.position = c.position AND a.role = 'author'
JOIN {publications} p ON p.id = c.publication_id WHERE c.author IN {names}
"""
_CLUSTERS = """
SELECT p.author, c.* FROM (SELECT DISTINCT author, cluster FROM {bibmill_credits} WHERE author IN {names}) p
JOIN {bibmill_clusters} c ON c.cluster = p.cluster
"""
# Why two clusters that share a link of some kind are one person, the strongest first.
_LINK_REASONS = {"join": "decision", "id": "identifier", "place": "same work", "name": "rare name or co-authors"}


class Identity(NamedTuple):
    person_id: str | None = None
    note: str | None = None  # the main affiliation, else the main venue


def identities(reader: Reader, names: list[str]) -> dict[str, Identity]:
    """By label. What dblp's home page says goes before what the records say."""
    found: dict[str, Identity] = defaultdict(Identity)
    counts: dict[tuple[str, str], Counter] = defaultdict(Counter)
    for author, person_id, affiliation, venue in reader.rows(_WRITTEN, names=names):
        counts[author, person_id][(0, affiliation) if affiliation else (1, venue and f"mostly in {venue}")] += 1
    for (author, person_id), notes in counts.items():
        ranked = sorted((kind, -count, note) for (kind, note), count in notes.items() if note)
        found[author] = Identity(person_id, ranked[0][2] if ranked else None)

    pages = sorted(reader.rows(_HOME_PAGES, names=names), reverse=True)
    affiliations = {}
    if len(names) > 1:  # DuckDB has to scan all of `extras`
        ids = [id for id, _, _ in pages]
        affiliations = dict(reversed(reader.rows(_AFFILIATIONS, ids=ids, affiliation='%"affiliation"%')))
    for id, name, subtype in pages:
        found[name] = Identity(id, SHARED if subtype == "disambiguation" else affiliations.get(id, found[name].note))
    return found


def spellings(reader: Reader, names: list[str]) -> dict[str, dict[str, str]]:
    """By label, the other ways in which the person's name is written, each with the reason why it is theirs."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for author, alias in aliases(reader, names):
        found[author][alias] = "dblp's home page"
    clusters = defaultdict(list)
    for row in reader.table(_CLUSTERS, names=names).to_pylist():
        clusters[row["author"]].append(row)
    for author, rows in clusters.items():
        for spelling, _, reason in spellings_of(rows):
            found[author].setdefault(spelling, reason or "")
    return {name: {other: found[name][other] for other in sorted(found[name].keys() - {name})} for name in names}


def spellings_of(rows: Iterable[Mapping[str, Any]]) -> list[tuple[str, int, str | None]]:
    """From one person's rows of `bibmill_clusters`: each spelling, its authorships, and why it is theirs."""
    rows = [
        {**row, "kind": "name" if row["kind"] == "variant" else row["kind"], "written": row["kind"] == "name"}
        for row in rows
    ]
    sharing = Counter(link for link, _ in {(row["link"], row["cluster"]) for row in rows})
    linked: dict[int, str] = {}
    for kind, reason in _LINK_REASONS.items():
        for row in rows:
            if row["kind"] == kind and sharing[row["link"]] > 1:
                is_orcid = (row["identifier"] or "").startswith("orcid:")
                linked.setdefault(row["cluster"], ("orcid" if is_orcid else "author id") if kind == "id" else reason)
    for row in rows:
        if row["kind"] == "dblp":
            linked.setdefault(row["cluster"], "same work")
    counts: Counter[str] = Counter()
    reasons: dict[str, str | None] = {}
    for row in sorted((row for row in rows if row["written"]), key=lambda row: (-row["authorships"], row["cluster"])):
        counts[row["spelling"]] += row["authorships"]
        reasons[row["spelling"]] = reasons.get(row["spelling"]) or row["reason"] or linked.get(row["cluster"])
    return sorted(((name, counts[name], reasons[name]) for name in counts), key=lambda row: (-row[1], row[0]))
