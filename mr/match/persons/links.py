"""The stored rows of clusters: their spellings, and the links by which `identify` finds what belongs together."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.match.persons.decisions import Decisions
from mr.match.persons.evidence import Evidence, token
from mr.match.persons.groups import runs
from mr.match.persons.names import other_spellings, read_names
from mr.match.persons.schema import MEMBER, NAME_PARTS
from mr.match.persons.similarity import DOUBT, RARE, Pairs, name_level
from mr.match.persons.spellings import name_links
from mr.match.persons.text import column, hashes, mixed
from mr.model.arrays import Index, arrow, counted_within, filled, flags, starts_group
from mr.model.derived import CLUSTERS

# In the order of their strength.
REASONS = (None, "author id", "orcid", "same work", "co-authors", "affiliation, venue or subject", "rare name")
_TEAM = 4  # co-authors, of 16 bits each


class Clustered(NamedTuple):
    """Mentions in groups. The arrays have a value per mention."""

    mentions: pa.Table
    group: Index
    record: np.ndarray  # hashes
    authorship: np.ndarray
    name: np.ndarray
    reason: np.ndarray
    coauthors: tuple[Index, np.ndarray]  # mentions and tokens
    near_misses: Pairs  # of groups
    decisions: Decisions


def cluster_rows(found: Clustered) -> tuple[pa.Table, pa.Table]:
    mentions, group = found.mentions, found.group
    dblp = flags(mentions["dblp"].combine_chunks())
    own = np.flatnonzero(~dblp)
    # A cluster is named by its lowest authorship. dblp's count only if it has no other.
    ids = found.authorship.copy()
    ids[group[own[::-1]]] = found.authorship[own[::-1]]
    members = mentions.select(MEMBER.names[:-1]).append_column("cluster", arrow(ids[group])).filter(arrow(~dblp))
    names, keys, team = column(mentions, "name"), mentions["name_key"].to_numpy(), _teams(found)
    has = np.stack([mentions[part].to_numpy() != 0 for part in NAME_PARTS])
    rare = name_level(mentions["family_level"].to_numpy(), mentions["given_level"].to_numpy(), has) <= RARE

    def rows(kind: str, chosen: Index, link: np.ndarray, counts: Index | int = 1, **more: object) -> pa.Table:
        columns = {
            "cluster": ids[group[chosen]],
            "name_key": keys[chosen],
            "link": link,
            "kind": kind,
            "spelling": names.take(arrow(chosen)),
            "authorships": counts,
            "rare": rare[chosen],
            "team": team[group[chosen]],
        } | more
        made = [filled(columns.get(field.name), field.type, len(chosen)) for field in CLUSTERS.schema]
        return pa.table(made, schema=CLUSTERS.schema)

    def each(chosen: Index, value: np.ndarray) -> tuple[Index, Index]:
        """A mention for each group and value, the one with the strongest reason, and how many there are."""
        key = mixed(group[chosen], value[chosen])
        order = (key & ~7 | (found.reason[chosen] - 1) & 7).argsort(kind="stable")
        starts, counts = runs(key[order] >> 3)
        return chosen[order[starts]], counts

    chosen, counts = each(own, found.name)
    nearest, score = (values[group[chosen]] for values in _nearest(found.near_misses, ids))
    tables = [
        rows(
            "name",
            chosen,
            name_links(names.take(arrow(chosen))),
            counts,
            reason=pa.array(REASONS).take(arrow(found.reason[chosen])),
            nearest=arrow(nearest, nearest != 0),
            score=arrow(score, nearest != 0),
        )
    ]
    compound, given_level = (mentions[name].to_numpy()[chosen] for name in ("other_family", "given_level"))
    places, spellings = other_spellings(names.take(arrow(chosen)), compound != 0, given_level)
    free = ~_is_coauthor(found, chosen[places], spellings)
    tables.append(rows("variant", chosen[places[free]], name_links(spellings)[free]))
    chosen, counts = each(np.flatnonzero(dblp), found.name)
    tables.append(rows("dblp", chosen, name_links(names.take(arrow(chosen))), counts))
    for identifiers in (
        pc.binary_join_element_wise("orcid:", column(mentions, "orcid"), ""),
        column(mentions, "author_id"),
    ):
        hashed = hashes(identifiers)
        chosen, counts = each(np.flatnonzero(hashed), hashed)
        tables.append(rows("id", chosen, hashed[chosen], counts, identifier=identifiers.take(arrow(chosen))))

    work = mentions["work"].to_numpy()
    place, in_work = mixed(work, mentions["position"].to_numpy()), np.flatnonzero(work)
    _, slot = np.unique(mixed(group[in_work], work[in_work]), return_inverse=True)
    records, covered = np.zeros(len(in_work), np.int64), np.zeros(len(work), np.int64)
    np.add.at(records, slot, found.record[in_work])
    covered[in_work] = records[slot]
    chosen, counts = each(in_work, place)
    tables.append(rows("place", chosen, place[chosen], counts, team=covered[chosen]))

    same, leaves, a, b, link = found.decisions
    ends_of_joins = [("join", same, a), ("join", same, b)]
    for kind, wanted, ends in (
        *ends_of_joins,
        ("split", ~same, a),
        ("split", ~same & ~leaves, b),
        ("split off", leaves, b),
    ):
        here = wanted & (ends >= 0)
        tables.append(rows(kind, ends[here], link[here]))
    return members, pa.concat_tables(tables)


def _is_coauthor(found: Clustered, chosen: Index, spellings: pa.Array) -> np.ndarray:
    """Whether the group of each of some mentions has a co-author with such a name, who is someone else."""
    unstated = pa.nulls(len(spellings), pa.string())
    keys = token(read_names(spellings, unstated, unstated).key, Evidence.RARE_COAUTHOR)
    owners, tokens = found.coauthors
    asked = np.bincount(found.group[chosen], minlength=len(found.group))[found.group[owners]] > 0
    return np.isin(found.group[chosen] << 32 | keys, found.group[owners[asked]] << 32 | tokens[asked] & ~7)


def _teams(found: Clustered) -> np.ndarray:
    """For each group, its most frequent co-authors whose names are not common."""
    owners, tokens = found.coauthors
    telling = tokens & 7 < Evidence.COMMON_COAUTHOR
    rows = np.sort(found.group[owners[telling]] << 16 | tokens[telling] >> 3 & 0xFFFF)
    starts, counts = runs(rows)
    rows = np.sort(rows[starts] >> 16 << 32 | (0xFFFF - counts.clip(max=0xFFFF)) << 16 | rows[starts] & 0xFFFF)
    rank = counted_within(rows >> 32) - 1
    rows, rank = rows[rank < _TEAM], rank[rank < _TEAM]
    team = np.zeros((len(found.group), _TEAM), "<u2")
    team[rows >> 32, rank] = rows & 0xFFFF
    return team.view("<i8").ravel()


def _nearest(pairs: Pairs, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each group, the cluster that came closest to joining it, and how close."""
    lacking = np.tile(100 * (pairs.needed - pairs.found) / (2 * DOUBT), 2).astype(np.int64)
    rows = np.sort(np.append(pairs.a, pairs.b) << 38 | lacking << 31 | np.append(pairs.b, pairs.a))
    rows = rows[starts_group(rows >> 38)]
    nearest, score = np.zeros(len(ids), np.int64), np.zeros(len(ids))
    nearest[rows >> 38], score[rows >> 38] = ids[rows & 0x7FFFFFFF], (99 - (rows >> 31 & 127)) / 100
    return nearest, score
