"""dblp: publications, and the home pages that list each person's names."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.dois import known_dois
from mr.clean.values import read_dates, read_years
from mr.model.arrays import Index, arrow, bytes_of, counted_within, flags, offsets_of, spans, spread, starts_group
from mr.model.batch import Batch, Rows
from mr.model.tables import CITATIONS, EXTRAS, MAX_ID_LENGTH, PERSON_NAMES, PERSONS
from mr.sources.source import Head, Profile
from mr.xmlscan.elements import Elements
from mr.xmlscan.layout import Layout

# dblp.org shows plain clients a challenge page. The monthly releases are served without one; their day varies.
RELEASE = "https://drops.dagstuhl.de/storage/artifacts/dblp/xml/2026/dblp-2026-11-01.xml.gz"
TAGS = ("article", "inproceedings", "proceedings", "book", "incollection", "phdthesis", "mastersthesis", "www", "data")
_VENUES = ("journal", "booktitle", "school", "publisher")
_RESOLVERS = ("https://doi.org/", "http://dx.doi.org/", "https://dx.doi.org/", "http://doi.org/")
_RECORD = re.compile(rf"""<(?:{"|".join(TAGS)})\s[^>]*?\bkey\s*=\s*["']([^"'>]*)[^>]*>\s*(<author|<title)?""".encode())


def claims(head: Head) -> bool:
    """The root is `dblp`, or the file is an excerpt, with another root or none."""
    found = _RECORD.search(head.body, 0, 4096) if head.body.find(b"key", 0, 4096) >= 0 else None
    looks_right = found is not None and (b"/" in found[1] or b"mdate" in found[0] or (found.start() == 0 and found[2]))
    return head.root in ("dblp", "dblpperson") or bool(looks_right)


class _Fields:
    """The children of the records. Those that no column takes are left for `extras`."""

    def __init__(self, records: Elements, is_person: np.ndarray) -> None:
        self.all = records.find("*")
        self.left = np.ones(len(self.all), bool)
        self.of_person = is_person.take(self.all.owners)
        self._row = np.cumsum(~is_person) - 1  # of each record in `publications`
        self._rows = len(records) - int(is_person.sum())

    def take(self, wanted: np.ndarray) -> tuple[Elements, pa.Array]:
        """Some fields with their texts, but not the empty ones."""
        places = np.flatnonzero(wanted)
        fields = self.all[places]
        texts = fields.text()
        if texts.null_count:
            present = flags(texts.is_valid())
            places, fields, texts = places[present], fields[present], texts.drop_null()
        self.left[places] = False
        return fields, texts

    def column(self, *names: str) -> pa.Array:
        """For each publication, its first field of the first of these names that it has."""
        places = np.flatnonzero(self.all.named(*names) & ~self.of_person)
        fields = self.all[places]
        texts, chosen = fields.text(), starts_group(fields.owners)
        if texts.null_count or not chosen.all():
            rank = sum(number * fields.named(name) for number, name in enumerate(names))
            best = np.flatnonzero(flags(texts.is_valid()))
            best = best[(fields.owners * len(names) + rank)[best].argsort(kind="stable")]
            best = best[starts_group(fields.owners[best])]
            places, fields, texts = places[best], fields[best], texts.take(arrow(best))
        self.left[places] = False
        return self.by_publication(fields.owners, texts)

    def by_publication(self, owners: Index, texts: pa.Array) -> pa.Array:
        return spread(texts, self._row.take(owners), self._rows)


def rows(records: Elements, orders: Index) -> Batch:
    keys = records.attribute("key")
    rows = Rows(keys, orders, source="dblp")
    is_person = flags(pc.starts_with(keys, "homepages/"))
    fields = _Fields(records, is_person)
    modified = read_dates(records.attribute("mdate"))
    subtypes = records.attribute("publtype")

    papers = arrow(np.flatnonzero(~is_person))
    written_years = fields.column("year")
    years = read_years(written_years)
    if years.null_count > written_years.null_count:
        unread = np.zeros(len(records), bool)
        unread[papers] = flags(years.is_null())
        fields.left |= fields.all.named("year") & unread.take(fields.all.owners)
    url, doi = _links(fields)
    rows.add_publications(
        papers.to_numpy(),
        type=records.coded_tags().take(papers),
        subtype=subtypes.take(papers),
        year=years,
        venue=fields.column(*_VENUES),
        venue_key=_venue_keys(keys.take(papers)),
        url=url,
        doi=doi,
        modified=modified.take(papers),
        **{name: fields.column(name) for name in ("title", "volume", "number", "pages")},
    )

    people, names = fields.take(fields.all.named("author", "editor") & ~fields.of_person)
    rows.add_authorships(people.owners, people.named("editor"), True, name=names, orcid=people.attribute("orcid"))

    listed, names = fields.take(fields.all.named("author") & fields.of_person)
    rows.add(PERSON_NAMES, listed.owners, name=names)
    persons, primary = np.flatnonzero(is_person), starts_group(listed.owners)
    names = spread(names.filter(arrow(primary)), persons.searchsorted(listed.owners[primary]), len(persons))
    rows.add(PERSONS, persons, name=names, subtype=subtypes.take(arrow(persons)))

    _add_citations(rows, fields)

    left = np.flatnonzero(fields.left)
    extras = fields.all[left]
    rows.add(
        EXTRAS,
        extras.owners,
        position=counted_within(fields.all.owners).take(left),
        name=extras.coded_tags(),
        value=extras.text(),
        attributes=extras.attribute_objects(),
    )
    return rows.batch


def _add_citations(rows: Rows, fields: _Fields) -> None:
    """A `cite` holds a key, or `...` for a publication that dblp lacks. Few records have any."""
    places = np.flatnonzero(fields.all.named("cite"))
    if len(places):
        keys = fields.all[places].text()
        fits = ~fields.of_person.take(places) & ~flags(pc.greater(pc.utf8_length(keys), MAX_ID_LENGTH))
        cited, keys = fields.all[places[fits]], keys.filter(arrow(fits))
        fields.left[places[fits]] = False
        keys = pc.if_else(pc.equal(keys, "..."), None, keys)
        rows.add(CITATIONS, cited.owners, cited_id=keys, text=cited.attribute("label"))


def _links(fields: _Fields) -> tuple[pa.Array, pa.Array]:
    """Each publication's first `ee`, and the DOI in its first `ee` at a resolver."""
    links = fields.all[fields.all.named("ee") & ~fields.of_person]
    texts = links.text()
    skip = np.zeros(len(links), np.int32)
    for resolver in _RESOLVERS:
        skip[flags(pc.starts_with(texts, resolver))] = len(resolver)

    def firsts(among: np.ndarray) -> Index:
        places = np.flatnonzero(among)
        return places[starts_group(links.owners.take(places))]

    first, first_doi = firsts(flags(texts.is_valid())), firsts(skip > 0)
    offsets = offsets_of(texts)
    dois = known_dois(spans(bytes_of(texts), (offsets[:-1] + skip).take(first_doi), offsets.take(first_doi + 1)))
    return (
        fields.by_publication(links.owners.take(first), texts.take(arrow(first))),
        fields.by_publication(links.owners.take(first_doi), dois),
    )


def _venue_keys(keys: pa.Array) -> pa.Array:
    """`conf/vldb` from `conf/vldb/Codd70`: a key of a conference or journal up to its second slash."""
    starts = offsets_of(keys)
    slashes = np.append(np.flatnonzero(bytes_of(keys) == ord("/")), [starts[-1]] * 2)
    ends = slashes.take(slashes.searchsorted(starts[:-1]) + 1)
    wanted = flags(pc.starts_with(keys, "conf/")) | flags(pc.starts_with(keys, "journals/"))
    rows = np.flatnonzero(wanted & (ends < starts[1:]))
    return spread(spans(bytes_of(keys), starts.take(rows), ends.take(rows)), rows, len(keys))


PROFILE = Profile("dblp", "dblp", False, Layout(frozenset(TAGS), marker="key", nests=False), claims, rows)
