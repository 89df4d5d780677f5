"""The front matter and references of JATS and NLM articles, as publishers and PubMed Central give them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.dois import dois
from mr.clean.fields import glued, listed, matched
from mr.clean.values import each_distinct
from mr.model.arrays import Index, flags, spread, starts_group
from mr.model.batch import Batch, Rows, UnfitRecords
from mr.sources.jats.people import META, take_people
from mr.sources.jats.prose import INLINE, prose
from mr.sources.source import Head, Profile
from mr.sources.xml_fields import Fields, dates, texts_of, with_content_ids
from mr.xmlscan.elements import Elements
from mr.xmlscan.layout import Layout

_JOURNAL = "front/journal-meta"
_SUBTYPES = {
    "review-article": "survey",
    "systematic-review": "survey",
    "retraction": "retraction",
    "correction": "erratum",
    "preprint": "informal",
    "abstract": "abstract",
    "editorial": "editorial",
    "letter": "letter",
    "article-commentary": "comment",
    "reply": "comment",
}
_UNPUNCTUATED = "element-citation|nlm-citation|citation"
_NUMBER = r"^(?:PMC)?(?P<it>\d{1,20})$"
_START = re.compile(rb"<article[\s>](?:(?!</article>).){0,5000}?<front[\s>].{0,500}?<(?:journal|article)-meta", re.S)


def claims(head: Head) -> bool:
    return head.root in ("article", "articles", "pmc-articleset") and _START.search(head.body, 0, 16_000) is not None


def rows(records: Elements, orders: Index) -> Batch:
    fields = Fields(records)
    parts = fields.find("*")
    fields.take(parts[~parts.named("front")])
    people = take_people(fields)
    _citations(fields)
    _identifiers(fields)
    fields.take_keywords(fields.texts(f"{META}/kwd-group//kwd"), "author")
    for found in (fields.find(f"{META}/pub-date"), fields.find(f"{META}/history/date")):
        fields.take_extras(texts_of(found, dates(found, "year", "month", "day")), "date")
    publications = _publications(fields)
    nameless = flags(pc.coalesce(publications["title"], publications["doi"]).is_null()) & ~fields.having(people)
    if nameless.any():
        raise UnfitRecords(dict.fromkeys(np.flatnonzero(nameless).tolist(), "it has no title, author or DOI"))
    rows = Rows(pa.repeat("", len(records)), orders, "file")
    return with_content_ids(fields.batch(rows, publications, groups=("name",), inline=INLINE))


def _publications(fields: Fields) -> dict:
    titles = [fields.find(f"{META}/title-group/{name}").firsts() for name in ("article-title", "subtitle")]
    fields.take(*titles)
    first, last = (fields.column(f"{META}/{name}") for name in ("fpage", "lpage"))
    last = pc.if_else(pc.equal(first, last).fill_null(False), None, last)
    links = fields.find(f"{META}/self-uri|ext-link")
    published = f"{META}/pub-date[@pub-type!='pmc-release'][@pub-type!='nihms-submitted']"
    issued = (f"{META}/pub-date[{test}]" for test in ("@pub-type='ppub'", "@publication-format='print'"))
    return {
        "type": "article",
        "subtype": each_distinct(fields.records.attribute("article-type"), _SUBTYPES.get, pa.string()),
        "title": listed(*(fields.first(prose(title, "//xref|fn")) for title in titles), by=": "),
        "year": pc.coalesce(*(fields.earliest_year(f"{date}/year") for date in (*issued, published))),
        "venue": fields.column(f"{_JOURNAL}//journal-title", f"{_JOURNAL}//abbrev-journal-title"),
        "volume": fields.column(f"{META}/volume"),
        "number": fields.column(f"{META}/issue"),
        "pages": pc.coalesce(listed(first, last, by="-"), fields.column(f"{META}/elocation-id")),
        "doi": fields.column(f"{META}/article-id[@pub-id-type='doi']", read=dois),
        "url": fields.first(texts_of(links, matched(links.attribute("href"), r"^(?P<it>https?://\S+)$"))),
        "abstract": _abstracts(fields),
    }


def _abstracts(fields: Fields) -> pa.Array:
    """The first that has no type, such as `teaser`, else the first. The others are extras."""
    found = prose(fields.find(f"{META}/abstract|trans-abstract"), "title|label", "//object-id")
    owners = found.elements.owners
    rank = 2 * found.elements.named("trans-abstract") + flags(found.elements.attribute("abstract-type").is_valid())
    ranked = np.lexsort((rank, owners))
    chosen = np.zeros(len(owners), bool)
    chosen[ranked[starts_group(owners.take(ranked))]] = True
    fields.take(found.elements)
    fields.take_extras(found.where(~chosen), found.elements[~chosen].tags())
    return fields.first(found.where(chosen))


def _identifiers(fields: Fields) -> None:
    """Under the names that they have in every export, by which duplicates are found."""
    for kind, name, prefix in (("pmid", "pmid", ""), ("pmc", "pmcid", "PMC"), ("pmcid", "pmcid", "PMC")):
        found = fields.texts(f"{META}/article-id[@pub-id-type='{kind}']")
        fields.take_extras(texts_of(found.elements, glued(prefix, matched(found.texts, _NUMBER))), name)


def _citations(fields: Fields) -> None:
    references = fields.find("back//ref")
    found = prose(references, "label", f"//{_UNPUNCTUATED}/pub-id", spaced=references.find("//*"))
    linked = references.value("//pub-id[@pub-id-type='doi']", "//ext-link[@ext-link-type='doi']/@href")
    fields.set_citations(
        references,
        cited_id=glued("pmid:", matched(references.value("//pub-id[@pub-id-type='pmid']"), _NUMBER)),
        doi=dois(linked),
        text=spread(found.texts, references.index.searchsorted(found.elements.index), len(references)),
    )


PROFILE = Profile("jats", "file", True, Layout(frozenset({"article"}), nests=False), claims, rows, kind="export")
