"""Joins clusters across partitions into persons, and gives each person an id and a label."""

import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA

from mr.match.persons.frequency import without_umlauts
from mr.match.persons.groups import Groups, claim, components, pairs_within, runs
from mr.match.persons.names import LABEL_NUMBER, is_numbered, unnumbered
from mr.match.persons.schema import IDENTITY
from mr.match.persons.text import column, hashes, schemes, unaccented
from mr.model.arrays import Index, arrow, counted_within, cut, flags, is_among, starts_group


def identify(clusters: pa.Table, dblp: pa.Table, decisions: pa.Table) -> pa.Table:
    """A row of `IDENTITY` per cluster, in rising order. `clusters` already has the `decisions`, as links."""
    if not clusters:
        return IDENTITY.empty_table()
    rows = _Rows(clusters)
    person = _persons(rows)
    names = rows.of_kind("name")
    theirs = _dblp_persons(rows, person, dblp)
    their = arrow(theirs[person], theirs[person] >= 0)
    labels = _labels(rows, names[theirs[person[rows.node[names]]] < 0], person, dblp)
    author = pc.coalesce(column(dblp, "author").take(their), labels.take(arrow(person)))
    # A name that dblp lists without a home page has no id there, and has none here.
    person_id = pc.if_else(
        their.is_valid(), column(dblp, "person_id").take(their), _ids(rows, person).take(arrow(person))
    )
    return pa.table([arrow(rows.ids), person_id, author], schema=IDENTITY)


def identify_each(
    partitions: Callable[[], Iterable[pa.Table]], dblp: pa.Table, decisions: pa.Table
) -> Iterator[pa.Table]:
    """`identify` for more clusters than fit in memory: a table for each of `partitions()`, which is read three times.

    A cluster's rows are all in one partition. Only the few that links tie to another partition are held together.
    """
    links = np.concatenate([np.empty(0, np.int64), *(_rising(rows["link"].to_numpy()) for rows in partitions())])
    links.sort()
    shared = links[~starts_group(links)]
    del links
    tied = [rows.filter(arrow(_tied_to(rows, shared))) for rows in partitions()]
    across = identify(pa.concat_tables(tied), dblp, decisions) if tied else IDENTITY.empty_table()
    ids = across["cluster"].to_numpy()
    for rows, own in zip(partitions(), [_rising(rows["cluster"].to_numpy()) for rows in tied], strict=True):
        rest = rows.filter(arrow(~is_among(rows["cluster"].to_numpy(), own)))
        yield pa.concat_tables([identify(rest, dblp, decisions), across.take(arrow(ids.searchsorted(own)))])


def _rising(numbers: np.ndarray) -> np.ndarray:
    numbers = np.sort(numbers)
    return numbers[starts_group(numbers)]


def _tied_to(rows: pa.Table, links: np.ndarray) -> np.ndarray:
    """Which rows are of clusters that can be reached from some of the rising `links`."""
    cluster, link = (np.unique(rows[name].to_numpy(), return_inverse=True)[1] for name in ("cluster", "link"))
    component = components(cluster, link + len(rows), 2 * len(rows))[cluster]
    return np.bincount(component, is_among(rows["link"].to_numpy(), links))[component] > 0


class _Rows:
    """The rows of CLUSTERS. A node is a cluster's place among the sorted ids."""

    def __init__(self, clusters: pa.Table) -> None:
        self.table = clusters
        self.ids, self.node = np.unique(clusters["cluster"].to_numpy(), return_inverse=True)
        self.link, self.key, self.team = (clusters[name].to_numpy() for name in ("link", "name_key", "team"))
        self.counts, self.rare = clusters["authorships"].to_numpy(), flags(clusters["rare"].combine_chunks())
        self.spelling = column(clusters, "spelling")
        self.split_off = np.zeros(len(self.ids), bool)  # by node: the user has said that it is someone else's
        self.split_off[self.node[self.of_kind("split off")]] = True

    def of_kind(self, *kinds: str) -> Index:
        return np.flatnonzero(flags(pc.is_in(self.table["kind"], pa.array(kinds)).combine_chunks()))

    def spellings(self, rows: Index) -> pa.Array:
        return self.spelling.take(arrow(rows))

    def identifiers(self, rows: Index) -> pa.Array:
        return self.table["identifier"].take(arrow(rows)).cast(pa.string()).combine_chunks()

    def across(self, *kinds: str, apart: np.ndarray | None = None) -> tuple[Index, Index]:
        """Pairs of rows with one link that differ in `apart`: by default, that are in different partitions."""
        key = self.key if apart is None else apart
        rows = self.of_kind(*kinds)
        rows = rows[self.link[rows].argsort()]
        link = self.link[rows]
        rows = rows[np.isin(link, link[starts_group(key[rows]) & ~starts_group(link)])]
        rows = rows[np.lexsort((hashes(self.spellings(rows)), self.node[rows], -self.counts[rows], self.link[rows]))]
        a, b = (rows[places] for places in pairs_within(*runs(self.link[rows]), 8))
        return a[key[a] != key[b]], b[key[a] != key[b]]


def _persons(rows: _Rows) -> Index:
    """For each node, the lowest node of its person."""
    ids = rows.of_kind("id")
    claimed = [rows.of_kind("dblp"), *(ids[having] for having in schemes(rows.identifiers(ids)))]
    claims = np.zeros((len(claimed), len(rows.ids)), np.int32)
    np.maximum.at(claims[0], rows.node[claimed[0]], claim(hashes(rows.spellings(claimed[0]))))
    for values, chosen in zip(claims[1:], claimed[1:], strict=True):
        np.maximum.at(values, rows.node[chosen], claim(rows.link[chosen]))
    groups, node = Groups(claims), rows.node
    groups.force(*(node[ends] for ends in rows.across("join", apart=node)))
    split = rows.of_kind("split", "split off")
    groups.keep_apart(node[split], rows.link[split])

    a, b = rows.across("id", apart=rows.key ^ rows.split_off[node])
    is_orcid = flags(pc.starts_with(rows.identifiers(a), "orcid:"))
    sure = ~is_orcid | _each_pair(_could_be_renamed, rows, a, b) & ~_are_coauthors(rows, a, b)
    groups.join(node[a[sure]], node[b[sure]], slots=())

    # Who is in the same records of a work as the other has only changed places with them.
    a, b = rows.across("place")
    a, b = a[rows.team[a] != rows.team[b]], b[rows.team[a] != rows.team[b]]
    sure = _each_pair(_are_alike, rows, a, b)
    groups.join(node[a[sure]], node[b[sure]])

    a, b = rows.across("name", "variant")
    written = np.zeros(len(node), bool)
    written[rows.of_kind("name")] = True
    sure = written[a] & written[b] & rows.rare[a] & rows.rare[b] | (written[a] | written[b]) & _share_team(rows, a, b)
    a, b = a[sure], b[sure]
    sure = _each_pair(_are_alike, rows, a, b) | written[a] & written[b]
    sure &= ~_are_coauthors(rows, a, b)
    groups.join(node[a[sure]], node[b[sure]])
    return groups.of


def _team(rows: _Rows, chosen: Index) -> np.ndarray:
    return rows.team[chosen].astype("<i8").view("<u2").reshape(-1, 4)


def _share_team(rows: _Rows, a: Index, b: Index) -> np.ndarray:
    one, other = _team(rows, a)[:, :, None], _team(rows, b)[:, None, :]
    return ((one == other) & (one != 0)).any(axis=(1, 2))


def _are_coauthors(rows: _Rows, a: Index, b: Index) -> np.ndarray:
    named = [
        (_team(rows, one) == (rows.key[other] >> 3 & 0xFFFF)[:, None]).any(axis=1) for one, other in ((a, b), (b, a))
    ]
    return named[0] | named[1]


def _each_pair(test: Callable[[list[str], list[str]], bool], rows: _Rows, a: Index, b: Index) -> np.ndarray:
    """A test of the words of two names. Only names in two partitions that a link ties together come here."""
    one, other = (without_umlauts(pc.utf8_lower(unaccented(unnumbered(rows.spellings(ends))))) for ends in (a, b))
    pairs = zip(one.to_pylist(), other.to_pylist(), strict=True)
    return np.array([test(*(re.findall(r"[^\W_]+", name) or [""] for name in pair)) for pair in pairs], bool)


def _are_alike(one: list[str], other: list[str]) -> bool:
    """Whether two names may be one that is misspelt, cut short, turned round or in another script."""
    if one[0].isascii() != other[0].isascii() or OSA.distance("".join(one), "".join(other)) <= len("".join(one)) // 4:
        return True
    few, many = sorted((one, other), key=lambda words: (len(words), words))
    whole = [word for word in few if len(word) > 1 and any(_is_same_word(word, each) for each in many)]
    initials = {word[:1] for word in many}
    fitting = [word for word in few if word in whole or word[:1] in many or (len(word) < 3 and word[:1] in initials)]
    return bool(whole) and len(fitting) == len(few)


def _is_same_word(one: str, other: str) -> bool:
    shorter = min(len(one), len(other))
    return (
        one == other or shorter > 3 and (one in other or other in one or OSA.distance(one, other) <= (shorter + 1) // 5)
    )


def _could_be_renamed(one: list[str], other: list[str]) -> bool:
    """Whether one ORCID under two names is one person. If the names have nothing in common, a source has erred."""
    return one[0][:1] == other[0][:1] or any(len(word) > 1 and word in other for word in one) or _are_alike(one, other)


def _best(owners: Index, *ranks: np.ndarray) -> Index:
    """The place of each owner's row with the highest ranks, of which the first counts most."""
    rows = np.arange(len(owners))
    for rank in ranks:
        top = np.full(owners.max(initial=0) + 1, np.iinfo(np.int64).min)
        np.maximum.at(top, owners[rows], rank[rows].astype(np.int64))
        rows = rows[rank[rows] == top[owners[rows]]]
    first = np.full(owners.max(initial=0) + 1, -1)
    first[owners[rows]] = rows
    return first[first >= 0]


def _dblp_persons(rows: _Rows, person: Index, dblp: pa.Table) -> Index:
    """For each person, the row of `dblp` that is theirs, or -1."""
    theirs = np.full(len(person), -1)
    if not dblp:
        return theirs
    listed = pc.index_in(rows.spelling, column(dblp, "name")).fill_null(-1).to_numpy()
    one_person = np.append(~flags(pc.equal(column(dblp, "subtype"), "disambiguation")), False)[listed]
    in_work, written = (chosen[one_person[chosen]] for chosen in (rows.of_kind("dblp"), rows.of_kind("name")))
    numbered = is_numbered(rows.spellings(written))
    sure, guessed = np.append(in_work, written[numbered]), written[rows.rare[written] & ~numbered]
    # By the name alone dblp's person goes to one claimant, and only if no shared work has shown who it is.
    guessed = guessed[~np.isin(listed[guessed], listed[sure])]
    guessed = guessed[
        _best(listed[guessed], ~rows.split_off[rows.node[guessed]], rows.counts[guessed], rows.node[guessed])
    ]
    claims = np.append(sure, guessed)
    owners = person[rows.node[claims]]
    best = _best(owners, np.arange(len(claims)) < len(sure), rows.counts[claims], hashes(rows.spellings(claims)))
    theirs[owners[best]] = listed[claims[best]]

    kept, left = rows.across("split", "split off", apart=rows.node)
    kept, left = (
        person[rows.node[ends]] for ends in np.where(rows.split_off[rows.node[kept]], (left, kept), (kept, left))
    )
    author = np.append(hashes(column(dblp, "author")), 0)[theirs]
    theirs[left[(author[kept] == author[left]) & (kept != left)]] = -1
    return theirs


def _ids(rows: _Rows, person: Index) -> pa.Array:
    """By node: an ORCID, else a source's id, else the id of the person's first cluster."""
    ids = rows.of_kind("id")
    # Where two persons have one identifier, it names the one that has it most often.
    identifier = np.unique(rows.link[ids], return_inverse=True)[1]
    holder = np.unique(identifier << 32 | person[rows.node[ids]], return_inverse=True)[1]
    counts = np.bincount(holder, rows.counts[ids] * ~rows.split_off[rows.node[ids]])[holder]
    ids = ids[_best(identifier, counts, rows.node[ids])]
    is_orcid = flags(pc.starts_with(rows.identifiers(ids), "orcid:"))
    ids = ids[_best(person[rows.node[ids]], is_orcid, rows.counts[ids], rows.link[ids])]
    chosen = np.full(len(person), -1)
    chosen[person[rows.node[ids]]] = np.arange(len(ids))
    digits = np.frombuffer(rows.ids.astype(">i8").tobytes().hex().encode(), np.uint8)
    made = pc.binary_join_element_wise("person:", cut(digits, np.arange(len(person) + 1) * 16), "")
    return pc.coalesce(rows.identifiers(ids).take(arrow(chosen, chosen >= 0)), made)


def _labels(rows: _Rows, names: Index, person: Index, dblp: pa.Table) -> pa.Array:
    """By node: the fullest of the spellings `names`. The namesake with most authorships has it without a number."""
    owners = person[rows.node[names]]
    sizes = np.bincount(owners, rows.counts[names] * ~rows.split_off[rows.node[names]]).astype(np.int64)
    several = np.bincount(owners)[owners] > 1
    fullness = np.zeros((2, len(names)), np.int64)
    fullness[:, several] = _fullness(rows.spellings(names[several]))
    best = _best(owners, fullness[0], rows.counts[names], fullness[1])
    owners, spellings = owners[best], unnumbered(rows.spellings(names[best]), LABEL_NUMBER)

    text = hashes(spellings)
    order = np.lexsort((-sizes[owners], text))
    number = np.empty(len(order), np.int32)
    number[order] = counted_within(text[order])
    number += flags(pc.is_in(spellings, column(dblp, "name")))
    later = arrow(number > 1)
    numbered = pc.binary_join_element_wise(
        spellings.filter(later), " (", arrow(number[number > 1]).cast(pa.string()), ")", ""
    )
    chosen = np.full(len(person), -1)
    chosen[owners] = np.arange(len(owners))
    return pc.replace_with_mask(spellings, later, numbered).take(arrow(chosen, chosen >= 0))


def _fullness(spellings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """A rank by dblp's number, then by letters, then by case and accents; and a hash that breaks ties."""
    plain = without_umlauts(pc.utf8_lower(unaccented(spellings)))
    letters = pc.utf8_length(pc.replace_substring_regex(plain, r"[^\pL]+", "")).to_numpy()
    cased = flags(pc.invert(pc.match_substring_regex(spellings, r"\p{Lu}{3}|^\P{Lu}*$")))
    accented = ~flags(pc.string_is_ascii(spellings))
    return 1000 * is_numbered(spellings) + 4 * letters + 2 * cased + accented, hashes(spellings)
