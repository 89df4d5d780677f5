"""The front matter of JATS and NLM articles, as publishers and PubMed Central give them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.dois import dois
from mr.clean.fields import dates, full_names, glued, listed, matched, orcids
from mr.clean.values import each_distinct, squeezed
from mr.model.arrays import Index, arrow, flags, ranges, spread, starts_group
from mr.model.batch import Batch, Rows, UnfitRecords
from mr.model.publication import Author, Publication, content_id
from mr.sources.exports.references import NAMELESS
from mr.sources.source import Head, Profile
from mr.sources.xml_fields import Fields, Texts, texts_of
from mr.xmlscan.elements import Elements, joined
from mr.xmlscan.layout import Layout

_META, _JOURNAL = "front/article-meta", "front/journal-meta"
_SUBTYPES = {
    "review-article": "survey",
    "systematic-review": "survey",
    "retraction": "retraction",
    "preprint": "informal",
}
_BLOCKS = "p|sec|title|list-item|break|td|th|addr-line|institution|country|city|state|postal-code|email"
_INLINE = ("italic", "bold", "sup", "sub", "sc", "underline", "monospace", "inline-formula", "named-content", "xref")
_START = re.compile(rb"<article[\s>](?:(?!</article>).){0,5000}?<front[\s>].{0,500}?<(?:journal|article)-meta", re.S)


def claims(head: Head) -> bool:
    return head.root in ("article", "articles", "pmc-articleset") and _START.search(head.body, 0, 16_000) is not None


def rows(records: Elements, orders: Index) -> Batch:
    fields = Fields(records)
    parts = fields.find("*")
    fields.take(parts[~parts.named("front")])
    first_authors = _authorships(fields)
    fields.take_keywords(fields.texts(f"{_META}/kwd-group//kwd"), "author")
    for found in (fields.find(f"{_META}/pub-date"), fields.find(f"{_META}/history/date")):
        fields.take_extras(texts_of(found, dates(found, "year", "month", "day")), "date")
    publications = _publications(fields)
    rows = Rows(_ids(fields, publications, first_authors), orders, "file")
    return fields.batch(rows, publications, groups=("name",), inline=_INLINE)


def _publications(fields: Fields) -> dict:
    titles = [fields.find(f"{_META}/title-group/{name}").firsts() for name in ("article-title", "subtitle")]
    fields.take(*titles)
    first, last = (fields.column(f"{_META}/{name}") for name in ("fpage", "lpage"))
    last = pc.if_else(pc.equal(first, last).fill_null(False), None, last)
    links = fields.find(f"{_META}/self-uri|ext-link")
    published = f"{_META}/pub-date[@pub-type!='pmc-release'][@pub-type!='nihms-submitted']"
    issued = (f"{_META}/pub-date[{test}]" for test in ("@pub-type='ppub'", "@publication-format='print'"))
    return {
        "type": "article",
        "subtype": each_distinct(fields.records.attribute("article-type"), _SUBTYPES.get, pa.string()),
        "title": listed(*(fields.first(_prose(title, "//xref|fn")) for title in titles), by=": "),
        "year": pc.coalesce(*(fields.earliest_year(f"{date}/year") for date in (*issued, published))),
        "venue": fields.column(f"{_JOURNAL}//journal-title", f"{_JOURNAL}//abbrev-journal-title"),
        "volume": fields.column(f"{_META}/volume"),
        "number": fields.column(f"{_META}/issue"),
        "pages": pc.coalesce(listed(first, last, by="-"), fields.column(f"{_META}/elocation-id")),
        "doi": fields.column(f"{_META}/article-id[@pub-id-type='doi']", read=dois),
        "url": fields.first(texts_of(links, matched(links.attribute("href"), r"^(?P<it>https?://\S+)$"))),
        "abstract": _abstracts(fields),
    }


def _abstracts(fields: Fields) -> pa.Array:
    """The first that has no type, such as `teaser`, else the first. The others are extras."""
    found = _prose(fields.find(f"{_META}/abstract|trans-abstract"), "title|label", "//object-id")
    owners = found.elements.owners
    rank = 2 * found.elements.named("trans-abstract") + flags(found.elements.attribute("abstract-type").is_valid())
    ranked = np.lexsort((rank, owners))
    chosen = np.zeros(len(owners), bool)
    chosen[ranked[starts_group(owners.take(ranked))]] = True
    fields.take(found.elements)
    fields.take_extras(found.where(~chosen), found.elements[~chosen].tags())
    return fields.first(found.where(chosen))


def _ids(fields: Fields, publications: dict, first_authors: pa.Array) -> pa.Array:
    """The DOI, else the number in PubMed Central, else the hash that an export of the article would get."""
    pmc = fields.column(*(f"{_META}/article-id[@pub-id-type='{kind}']" for kind in ("pmc", "pmcid")), take=False)
    ids = pc.coalesce(glued("doi:", publications["doi"]), glued("pmc:", matched(pmc, r"(?P<it>\d+)")))
    if not ids.null_count:
        return ids
    described = pa.table({name: publications[name] for name in ("title", "year", "venue", "pages")}).to_pylist()
    works = [
        Publication("file", id, authors=[Author(name)] if name else [], **columns)
        for id, name, columns in zip(ids.to_pylist(), first_authors.to_pylist(), described, strict=True)
    ]
    if nameless := [number for number, work in enumerate(works) if not (work.id or work.title or work.authors)]:
        raise UnfitRecords(dict.fromkeys(nameless, NAMELESS))
    return pa.array([work.id or content_id(work) for work in works])


def _names(people: Elements) -> Texts:
    groups = _prose(people.find("collab|string-name").firsts(), "contrib-group|xref|email|address|aff")
    places = ("name", "name-alternatives/name", "string-name")
    parts = (people.value(*(f"{at}/{part}" for at in places)) for part in ("given-names", "surname", "suffix"))
    return texts_of(people, pc.coalesce(full_names(*parts), spread(groups.texts, groups.elements.owners, len(people))))


def _authorships(fields: Fields) -> pa.Array:
    """Gives each record's first author. Reviewers and their like are left for `extras`."""
    people = fields.find(f"{_META}/contrib-group/contrib")
    roles = people.attribute("contrib-type").fill_null("author")
    named = _names(people[flags(pc.is_in(roles, pa.array(["author", "editor"])))])
    people = named.elements
    is_editor = flags(pc.equal(people.attribute("contrib-type"), "editor"))
    orcid = orcids(people.value("contrib-id[@contrib-id-type='orcid']"))
    fields.take_authorships(named, is_editor, orcid=orcid, affiliation=_affiliations(fields, people))
    others = _prose(people.find("email|role|degrees|address|bio|on-behalf-of|author-comment|uri|ext-link"))
    fields.take_extras(others, glued("contrib/", others.elements.tags()))
    fields.take_extras(_names(people.find("collab//contrib")), "collab/contrib")
    return fields.first(named.where(~is_editor))


def _affiliations(fields: Fields, people: Elements) -> pa.Array:
    """Those in a person's element, else those it points to, else the article's only one, if nobody points to that."""
    leaving = ("label", "//institution-id")
    own = _prose(people.find("aff"), *leaving)
    places = _prose(fields.find(f"{_META}//aff"), *leaving)
    pointers = people.find("xref[@ref-type='aff']")
    links = texts_of(pointers, pointers.attribute("rid")).split(" ")
    keys = glued(arrow(places.elements.owners).cast(pa.string()), places.elements.attribute("id"), by=" ")
    wanted = glued(arrow(people.owners.take(links.elements.owners)).cast(pa.string()), links.texts, by=" ")
    found = pc.index_in(wanted, keys)
    linked = texts_of(links.elements, places.texts.take(found))
    is_alone = np.bincount(places.elements.owners, minlength=len(fields.records)).take(places.elements.owners) == 1
    is_linked = np.isin(np.arange(len(keys)), found.drop_null().to_numpy())
    is_free = ~is_linked & ~np.isin(places.elements.index, own.elements.index)
    fields.take(places.elements[is_linked])
    fields.take_extras(places.where(is_free), "aff")
    lists = (joined(each.elements.owners, each.texts, len(people), "; ") for each in (own, linked))
    return pc.coalesce(*lists, fields.first(places.where(is_alone & is_free)).take(arrow(people.owners)))


def _prose(elements: Elements, *leaving: str) -> Texts:
    """Their texts without what is at some paths, with a space between paragraphs and a colon after a heading."""
    nodes = elements.nodes
    first = nodes.first_tag.take(elements.index)
    counts = nodes.last_tag.take(elements.index) - first
    tags = ranges(first, counts)  # a piece of text follows each
    hidden = np.zeros(len(tags), bool)
    for path in (*leaving, "//alternatives/tex-math"):
        index = elements.find(path).index
        starts = nodes.first_tag.take(index)
        hidden |= np.isin(tags, ranges(starts, nodes.last_tag.take(index) - starts))
    blocks, headings = elements.find(f"//{_BLOCKS}").index, elements.find("//sec/title").index
    is_edge = np.isin(tags, nodes.first_tag.take(blocks)) | np.isin(tags, nodes.last_tag.take(blocks))
    # Control characters, which XML cannot hold, mark the places until it is known what stands around them.
    marks = pa.array(["", "\x01", "\x02"]).take(
        arrow(np.where(np.isin(tags, nodes.last_tag.take(headings)), 2, is_edge))
    )
    pieces = glued(marks, nodes.pieces.take(arrow(2 * tags + 1))).filter(arrow(~hidden))
    texts = spread(pieces, np.repeat(np.arange(len(elements)), counts)[~hidden], len(elements))
    for pattern, replacement in ((r"[:.]?\s*\x02", ": "), (r"\x01+([,;.)])", r"\1"), (r"\x01", " ")):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts_of(elements, squeezed(texts))


PROFILE = Profile("jats", "file", True, Layout(frozenset({"article"}), nests=False), claims, rows, kind="export")
