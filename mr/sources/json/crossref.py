"""Crossref's works: the public data file in both its layouts, and the API's replies."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.affiliations import read_affiliations
from mr.clean.dois import dois
from mr.clean.fields import full_names, glued, listed, matched, orcids
from mr.clean.publication_types import thesis_type
from mr.clean.values import each_distinct, read_dates
from mr.mappers.condition import OF_AUTHORS
from mr.mappers.json_columns import JsonFields, Parsed
from mr.model.arrays import Index, arrow, flags, starts_group
from mr.model.batch import Batch, Rows
from mr.model.tables import AFFILIATIONS, CITATIONS
from mr.sources.json.items import Items, add_extras, add_keywords, counts, is_one_of, merged, plain, translated
from mr.sources.source import Head, JsonSource

_DATE = {"date-parts": [[int]]}
_DATES = ("issued", "published", "approved")  # a thesis may have only the last
_PEOPLE = [
    {
        **dict.fromkeys(("given", "family", "suffix", "name", "ORCID"), str),
        "affiliation": [{"name": str, "id": [{"id": str}]}],
    }
]
_TITLES = ("title", "subtitle", "original-title", "container-title")
_CITED = ("DOI", "unstructured", "author", "year", "volume", "first-page")
_CITED_TITLES = ("article-title", "journal-title", "volume-title", "series-title")
_UPDATES = [{"type": str, "DOI": str}]
_FIELDS = {
    **dict.fromkeys(("DOI", "URL", "type", "publisher", "abstract", "language"), str),
    **dict.fromkeys(("volume", "issue", "page", "article-number"), str),
    **{name: [str] for name in (*_TITLES, "subject", "degree", "ISSN", "ISBN")},
    **dict.fromkeys(_DATES, _DATE),
    **dict.fromkeys(("author", "editor"), _PEOPLE),
    **dict.fromkeys(("update-to", "updated-by"), _UPDATES),
    **{name: [{"name": str}] for name in ("institution", "funder")},
    "is-referenced-by-count": int,
    "deposited": {"date-time": str},
    "event": {"name": str},
    "license": [{"URL": str}],
    "reference": [dict.fromkeys((*_CITED, *_CITED_TITLES), str)],
}
_COSTLY = {"abstract": ("abstract",), "author": OF_AUTHORS, "editor": OF_AUTHORS, "reference": ()}
_BOOKS = ("book", "monograph", "edited-book", "reference-book", "book-set")
_TYPES = {
    "proceedings-article": "inproceedings",
    "proceedings": "proceedings",
    **dict.fromkeys(_BOOKS, "book"),
    **dict.fromkeys(("book-chapter", "book-section", "book-part", "reference-entry"), "incollection"),
    **dict.fromkeys(("dataset", "database", "component"), "data"),
}
_SUBTYPES = {"posted-content": "informal", "report": "informal", "reference-entry": "encyclopedia"}


def claims(head: Head) -> bool:
    """CSL-JSON has the same form, but not these fields. The head may end within a long list of authors."""
    own = rb'"(?:deposited|is-referenced-by-count|message-type|doi-asserted-by|content-domain|reference-count)"\s*:'
    return head.is_json_with(rb'"DOI"\s*:', own) or (
        head.is_json_with(rb'"sequence"\s*:\s*"first"')
        and head.data.count(b'"sequence"') > 200
        and b'"issued"' not in head.data
    )


def rows(parsed: Parsed, orders: Index) -> Batch:
    works, count = Items.of(parsed.records), len(orders)
    rows = Rows(
        glued("crossref:", pc.utf8_lower(works["DOI"])), orders, "crossref", abridged=works["deposited"].is_null()
    )
    kind, containers = works["type"], works.each("container-title")
    # A chapter has its series first and then its book. All that a book has is its series.
    in_journal = flags(is_one_of(kind, "journal-article")).take(containers.owners)
    is_venue = np.where(in_journal, starts_group(containers.owners), starts_group(containers.owners[::-1])[::-1])
    is_venue &= ~flags(is_one_of(kind, *_BOOKS)).take(containers.owners)
    containers = Items(plain(containers.values), containers.owners)
    venue = containers.where(is_venue).present().joined(count, "")
    theses = each_distinct(works["degree"].fill_null(""), thesis_type, pa.string())
    rows.add_publications(
        works.owners,
        type=pc.if_else(is_one_of(kind, "dissertation"), theses, translated(kind, _TYPES, "article")),
        subtype=_subtypes(works),
        title=_titles(plain(works["title"]), plain(works["subtitle"])),
        year=counts(pc.coalesce(*(works[f"{name}.date-parts"] for name in _DATES)), 9999),
        venue=pc.coalesce(venue, plain(pc.coalesce(works["institution.name"], works["publisher"]))),
        volume=works["volume"],
        number=works["issue"],
        pages=pc.coalesce(works["page"], works["article-number"]),
        doi=dois(works["DOI"]),
        url=works["URL"],
        abstract=plain(works["abstract"]),
        modified=read_dates(pc.utf8_slice_codeunits(works["deposited.date-time"], 0, 10)),
        cited_by=counts(works["is-referenced-by-count"]),
    )
    _add_people(rows, works)
    _add_references(rows, works.each("reference"))
    add_keywords(rows, subject=works.each("subject"))
    extras = {
        "crossref_type": kind,
        "publisher": plain(works["publisher"]),
        "original_title": works.each("original-title"),
        "series": containers.where(~is_venue & ~in_journal).present(),
        "event": works["event.name"],
        "issn": works.each("ISSN"),
        "isbn": works.each("ISBN"),
        "language": works["language"],
        "license": works.each("license.URL").distinct(),
        "funder": works.each("funder.name"),
    }
    add_extras(rows, works, extras)
    return rows.batch


def _subtypes(works: Items) -> pa.Array:
    count, notices = len(works.owners), works.each("update-to")
    about_itself = pc.equal(pc.utf8_lower(notices["DOI"]), pc.utf8_lower(works["DOI"]).take(arrow(notices.owners)))

    def has(updates: Items, *types: str) -> pa.Array:
        return updates.where(is_one_of(updates["type"], *types)).any(count)

    others = notices.where(~flags(about_itself))
    retracted = pc.or_(has(works.each("updated-by"), "retraction"), has(notices.where(about_itself), "retraction"))
    conditions = [retracted, has(others, "retraction"), has(others, "correction", "erratum", "corrigendum")]
    return pc.case_when(
        pc.make_struct(*conditions), "retracted", "retraction", "erratum", translated(works["type"], _SUBTYPES)
    )


def _titles(titles: pa.Array, subtitles: pa.Array) -> pa.Array:
    wanted = pc.and_(titles.is_valid(), subtitles.is_valid())
    whole = [
        title if subtitle.lower() in title.lower() else f"{title}{':' * (title[-1] not in ':?!.')} {subtitle}"
        for title, subtitle in zip(titles.filter(wanted).to_pylist(), subtitles.filter(wanted).to_pylist(), strict=True)
    ]
    return pc.replace_with_mask(titles, wanted, pa.array(whole, pa.string()))


def _add_people(rows: Rows, works: Items) -> None:
    people, roles = merged(works.each("author"), works.each("editor"))
    given, family, body = (plain(people[part]) for part in ("given", "family", "name"))
    names = pc.coalesce(body, full_names(given, family, people["suffix"]))
    is_named = names.is_valid()
    people, is_editor = people.where(is_named), roles[flags(is_named)] == 1
    places = Items.of(people.values).each("affiliation")
    written = plain(places["name"])
    rows.add_authorships(
        people.owners,
        is_editor,
        name=names.drop_null(),
        family=pc.coalesce(body, family).filter(is_named),
        given=pc.if_else(pc.and_(body.is_null(), family.is_valid()), given, None).filter(is_named),
        orcid=orcids(people["ORCID"]),
        affiliation=places.having(written).joined(len(is_editor), "; "),
    )

    # An affiliation's ROR id goes with the first institution in its text, or stands alone if there is none.
    read = read_affiliations(written)
    ids = Items.of(places.values).each("id.id")
    ids = ids.having(matched(ids.values, r"ror\.org/(?P<it>\w+)"))
    rors = ids.where(starts_group(ids.owners)).joined(len(written), "")
    alone = np.setdiff1d(ids.owners, read.owners)
    found, _ = merged(
        Items(arrow(np.arange(len(read.owners))), read.owners), Items(pa.nulls(len(alone), pa.int64()), alone)
    )
    found = found.where(~is_editor.take(places.owners.take(found.owners)))
    person = places.owners.take(found.owners)
    rows.add(
        AFFILIATIONS,
        people.owners.take(person),
        position=people.positions.take(person),  # authors come before editors
        institution=read.institutions.take(found.values),
        country=read.countries.take(found.values),
        ror=rors.take(arrow(found.owners, valid=starts_group(found.owners))),
    )


def _add_references(rows: Rows, references: Items) -> None:
    """One that comes only in parts is written as Web of Science does, with its title at the end."""
    title, *containers = (references[name] for name in _CITED_TITLES)
    volume, page = glued("V", references["volume"]), glued("P", references["first-page"])
    parts = listed(references["author"], references["year"], pc.coalesce(*containers), volume, page, title, by=", ")
    texts = plain(pc.coalesce(references["unstructured"], parts))
    rows.add(CITATIONS, references.owners, doi=dois(references["DOI"]), text=texts)


SOURCE = JsonSource("crossref", "crossref", claims, JsonFields(_FIELDS, costly=_COSTLY), rows)
