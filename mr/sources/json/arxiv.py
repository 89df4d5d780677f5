"""arXiv's metadata snapshot, one file of JSON lines. Its rows are those of arXiv's XML."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.affiliations import read_affiliations
from mr.clean.dois import dois
from mr.clean.fields import full_names, glued
from mr.clean.names import ORGANISATION
from mr.clean.values import read_dates, squeezed
from mr.mappers.json_columns import JsonFields, Parsed
from mr.model.arrays import Index
from mr.model.batch import Batch, Rows
from mr.model.tables import AFFILIATIONS
from mr.sources.arxiv import first_dois, years_of
from mr.sources.json.items import Items, add_extras, add_keywords
from mr.sources.source import Head, JsonSource

_EXTRAS = ("submitter", "comments", "journal-ref", "report-no", "license")
_FIELDS = {
    **dict.fromkeys(("id", "title", "doi", "abstract", "categories", "update_date", *_EXTRAS), str),
    "authors_parsed": [[str]],  # family, given, suffix, and then any affiliations
    "versions": [{"created": str}],
}


def claims(head: Head) -> bool:
    return head.is_json_with(rb'"authors_parsed"\s*:', rb'"categories"\s*:')


def rows(parsed: Parsed, orders: Index) -> Batch:
    papers = Items.of(parsed.records)
    numbers = papers["id"]
    rows = Rows(glued("arxiv:", numbers), orders, "arxiv")
    rows.add_publications(
        papers.owners,
        type="article",
        subtype="informal",
        title=papers["title"],
        year=years_of(numbers),
        venue="arXiv",
        doi=pc.coalesce(dois(papers["doi"]), first_dois(papers["doi"])),
        url=glued("https://arxiv.org/abs/", numbers),
        abstract=papers["abstract"],
        modified=read_dates(papers["update_date"]),
    )
    _add_authors(rows, papers.each("authors_parsed"))
    categories = pa.StructArray.from_arrays([pc.split_pattern(papers["categories"], " ")], ["each"])
    add_keywords(rows, arxiv=Items.of(categories).each("each"))
    add_extras(rows, papers, {name: papers[name] for name in _EXTRAS} | {"version": papers.each("versions.created")})
    return rows.batch


def _add_authors(rows: Rows, authors: Items) -> None:
    def part(start: int, end: int | None) -> pa.Array:
        return squeezed(pc.binary_join(pc.list_slice(authors.values, start, end), "; "))

    authors = authors.where(part(0, 1).is_valid())
    family, given, written = part(0, 1), part(1, 2), part(3, None)
    names = full_names(given, family, part(2, 3))
    is_group = pc.match_substring_regex(names, ORGANISATION.pattern)
    rows.add_authorships(
        authors.owners,
        np.zeros(len(names), bool),
        name=names,
        family=pc.if_else(is_group, names, family),
        given=pc.if_else(is_group, None, given),
        affiliation=written,
    )
    read = read_affiliations(written)
    owners, positions = authors.owners.take(read.owners), authors.positions.take(read.owners)
    rows.add(AFFILIATIONS, owners, position=positions, institution=read.institutions, country=read.countries)


SOURCE = JsonSource("arxiv-json", "arxiv", claims, JsonFields(_FIELDS), rows)
