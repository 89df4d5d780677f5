"""OpenAlex's works: the snapshot's JSON lines, and the API's replies."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.dois import dois
from mr.clean.fields import glued, listed, matched, orcids
from mr.clean.values import read_dates, squeezed
from mr.mappers.condition import OF_AUTHORS
from mr.mappers.json_columns import JsonFields, Parsed
from mr.model.arrays import Index
from mr.model.batch import Batch, Rows
from mr.model.tables import AFFILIATIONS, CITATIONS, MAX_ID_LENGTH
from mr.sources.json.inverted_index import abstracts
from mr.sources.json.items import (
    Items,
    add_extras,
    add_keywords,
    bylines,
    counts,
    is_one_of,
    plain,
    translated,
    without,
)
from mr.sources.source import Head, JsonSource

SITE = "https://openalex.org/"
_NAMED = {"display_name": str}
_VENUE = {**_NAMED, "type": str, "issn": [str], "host_organization_name": str}
_FIELDS = {
    **dict.fromkeys(("id", "doi", "title", "display_name", "type", "language", "updated_date"), str),
    **dict.fromkeys(("publication_year", "cited_by_count"), int),
    **dict.fromkeys(("is_retracted", "is_authors_truncated", "is_xpac"), bool),
    "ids": {"pmid": str, "pmcid": str},
    "biblio": dict.fromkeys(("volume", "issue", "first_page", "last_page"), str),
    "primary_location": {
        "source": _VENUE,
        **dict.fromkeys(("landing_page_url", "pdf_url", "raw_source_name", "raw_type"), str),
    },
    "host_venue": _NAMED,  # until 2023
    "best_oa_location": {"pdf_url": str},
    "authorships": [
        {
            "author": {**_NAMED, "id": str, "orcid": str},
            **dict.fromkeys(("raw_author_name", "raw_orcid", "raw_affiliation_string"), str),
            "raw_affiliation_strings": [str],
            "institutions": [{**_NAMED, "ror": str, "country_code": str}],
        }
    ],
    "keywords": [_NAMED],
    "topics": [{**_NAMED, "subfield": _NAMED, "field": _NAMED}],
    "mesh": [{"descriptor_name": str}],
    "referenced_works": [str],
}
_COSTLY = {
    "abstract_inverted_index": ("abstract",),
    "authorships": OF_AUTHORS,
    **dict.fromkeys(("keywords", "mesh"), ("keywords",)),
    "topics": ("topics",),
    "referenced_works": (),
}
_TYPES = {
    "book": "book",
    **dict.fromkeys(("book-chapter", "reference-entry"), "incollection"),
    **dict.fromkeys(("conference-paper", "conference-abstract", "proceedings-article"), "inproceedings"),
    "dissertation": "thesis",
    **dict.fromkeys(("dataset", "software"), "data"),
}
_SUBTYPES = {
    **dict.fromkeys(("preprint", "posted-content", "report"), "informal"),
    **{kind: kind for kind in ("erratum", "retraction", "editorial", "letter")},
    "conference-abstract": "abstract",
    "review": "survey",
    "reference-entry": "encyclopedia",
}
_NOBODY = (f"{SITE}A9999999999", f"{SITE}A5317838346")  # stand for every unknown and every deleted author


def claims(head: Head) -> bool:
    """The head may end within a long list of authors, before the work's id."""
    return head.is_json_with(
        rb'"id"\s*:\s*"https:\\?/\\?/openalex\.org\\?/W\d|"author_position"\s*:', rb"openalex\.org"
    )


def rows(parsed: Parsed, orders: Index) -> Batch:
    works = Items.of(parsed.records)
    ids = glued("openalex:", matched(works["id"], r"(?:^|/)(?P<it>W\d+)$"))
    rows = Rows(ids, orders, "openalex", abridged=pc.struct_field(parsed.records, "authorships").is_null())
    kind, location = works["type"], Items.of(works["primary_location"])
    at_conference = pc.or_(
        is_one_of(location["source.type"], "conference"), is_one_of(location["raw_type"], "proceedings-article")
    )
    first, last = works["biblio.first_page"], works["biblio.last_page"]
    rows.add_publications(
        works.owners,
        type=pc.if_else(
            pc.and_(at_conference, is_one_of(kind, "article")), "inproceedings", translated(kind, _TYPES, "article")
        ),
        subtype=pc.if_else(works["is_retracted"].fill_null(False), "retracted", translated(kind, _SUBTYPES)),
        title=plain(pc.coalesce(works["title"], works["display_name"])),
        year=counts(works["publication_year"], 9999),
        venue=plain(
            pc.coalesce(location["source.display_name"], location["raw_source_name"], works["host_venue.display_name"])
        ),
        volume=works["biblio.volume"],
        number=works["biblio.issue"],
        pages=pc.if_else(pc.equal(first, last).fill_null(False), first, listed(first, last, by="-")),
        doi=dois(works["doi"]),
        url=pc.coalesce(location["landing_page_url"], works["doi"], works["id"]),
        abstract=plain(squeezed(abstracts(parsed.raw))) if parsed.raw else None,
        modified=read_dates(pc.utf8_slice_codeunits(works["updated_date"], 0, 10)),
        cited_by=counts(works["cited_by_count"]),
    )
    _add_authors(rows, works.each("authorships"))
    add_keywords(rows, openalex=works.each("keywords.display_name"), mesh=works.each("mesh.descriptor_name").distinct())
    cited = works.each("referenced_works")
    cited = cited.where(pc.less_equal(pc.binary_length(cited.values), MAX_ID_LENGTH))
    rows.add(CITATIONS, cited.owners, cited_id=without(cited.values, SITE, "openalex:"))
    extras = {
        "openalex_type": kind,
        "publisher": location["source.host_organization_name"],
        "issn": location.each("source.issn"),
        "language": works["language"],
        "pmid": matched(works["ids.pmid"], r"(?P<it>\d+)/?$"),
        "pmcid": glued("PMC", matched(works["ids.pmcid"], r"(?P<it>\d+)/?$")),
        "pdf": pc.coalesce(works["best_oa_location.pdf_url"], location["pdf_url"]),
        "topic": works.each("topics.display_name"),
        "subfield": works["topics.subfield.display_name"],
        "field": works["topics.field.display_name"],
        "authors_truncated": pc.if_else(works["is_authors_truncated"], "True", None),
        "xpac": pc.if_else(works["is_xpac"], "True", None),
    }
    add_extras(rows, works, extras)
    return rows.batch


def _add_authors(rows: Rows, authorships: Items) -> None:
    """The name is the byline's. The profile's `display_name` may be another spelling, or another person's."""
    names = plain(pc.coalesce(authorships["raw_author_name"], authorships["author.display_name"]))
    authorships, names = authorships.where(names.is_valid()), names.drop_null()
    authors, count = Items.of(authorships.values), len(names)
    places, ids = authors.each("institutions"), authors["author.id"]
    written = (
        authors.each("raw_affiliation_strings").joined(count, "; "),
        authors["raw_affiliation_string"],
        places.each("display_name").joined(count, "; "),
    )
    rows.add_authorships(
        authorships.owners,
        np.zeros(count, bool),
        **bylines(names),
        orcid=orcids(pc.coalesce(authors["raw_orcid"], authors["author.orcid"])),
        affiliation=pc.coalesce(*written),
        author_id=pc.if_else(is_one_of(ids, *_NOBODY), pa.scalar(None, pa.string()), without(ids, SITE, "openalex:")),
    )
    rows.add(
        AFFILIATIONS,
        authorships.owners.take(places.owners),
        position=authorships.positions.take(places.owners),
        institution=places["display_name"],
        country=pc.ascii_upper(places["country_code"]),
        ror=without(places["ror"], "https://ror.org/"),
    )


SOURCE = JsonSource("openalex", "openalex", claims, JsonFields(_FIELDS, "abstract_inverted_index", _COSTLY), rows)
