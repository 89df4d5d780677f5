"""The front matter and references of JATS and NLM articles, as publishers and PubMed Central give them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.dois import dois
from mr.clean.fields import dates, full_names, glued, listed, matched, orcids
from mr.clean.values import each_distinct, squeezed
from mr.model.arrays import Index, arrow, flags, ranges, spread, starts_group
from mr.model.batch import Batch, Rows, UnfitRecords
from mr.sources.source import Head, Profile
from mr.sources.xml_fields import Fields, Texts, texts_of, with_content_ids
from mr.xmlscan.elements import Elements, joined
from mr.xmlscan.layout import Layout

_META, _JOURNAL = "front/article-meta", "front/journal-meta"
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
_BLOCKS = "p|sec|title|list-item|break|td|th|addr-line|institution|country|city|state|postal-code|email"
_INLINE = ("italic", "bold", "sup", "sub", "sc", "underline", "monospace", "inline-formula", "named-content", "xref")
_UNPUNCTUATED = "element-citation|nlm-citation|citation"
_PARTS = ("given-names", "surname", "suffix")
_NUMBER = r"^(?:PMC)?(?P<it>\d{1,20})$"
_START = re.compile(rb"<article[\s>](?:(?!</article>).){0,5000}?<front[\s>].{0,500}?<(?:journal|article)-meta", re.S)


def claims(head: Head) -> bool:
    return head.root in ("article", "articles", "pmc-articleset") and _START.search(head.body, 0, 16_000) is not None


def rows(records: Elements, orders: Index) -> Batch:
    fields = Fields(records)
    parts = fields.find("*")
    fields.take(parts[~parts.named("front")])
    people = _authorships(fields)
    _citations(fields)
    _identifiers(fields)
    fields.take_keywords(fields.texts(f"{_META}/kwd-group//kwd"), "author")
    for found in (fields.find(f"{_META}/pub-date"), fields.find(f"{_META}/history/date")):
        fields.take_extras(texts_of(found, dates(found, "year", "month", "day")), "date")
    publications = _publications(fields)
    nameless = flags(pc.coalesce(publications["title"], publications["doi"]).is_null()) & ~fields.having(people)
    if nameless.any():
        raise UnfitRecords(dict.fromkeys(np.flatnonzero(nameless).tolist(), "it has no title, author or DOI"))
    rows = Rows(pa.repeat("", len(records)), orders, "file")
    return with_content_ids(fields.batch(rows, publications, groups=("name",), inline=_INLINE))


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


def _identifiers(fields: Fields) -> None:
    """Under the names that they have in every export, by which duplicates are found."""
    for kind, name, prefix in (("pmid", "pmid", ""), ("pmc", "pmcid", "PMC"), ("pmcid", "pmcid", "PMC")):
        found = fields.texts(f"{_META}/article-id[@pub-id-type='{kind}']")
        fields.take_extras(texts_of(found.elements, glued(prefix, matched(found.texts, _NUMBER))), name)


def _citations(fields: Fields) -> None:
    references = fields.find("back//ref")
    found = _prose(references, "label", f"//{_UNPUNCTUATED}/pub-id", parted=references.find("//*"))
    linked = references.value("//pub-id[@pub-id-type='doi']", "//ext-link[@ext-link-type='doi']/@href")
    fields.set_citations(
        references,
        cited_id=glued("pmid:", matched(references.value("//pub-id[@pub-id-type='pmid']"), _NUMBER)),
        doi=dois(linked),
        text=spread(found.texts, references.index.searchsorted(found.elements.index), len(references)),
    )


def _names(people: Elements) -> tuple[pa.Array, pa.Array, pa.Array]:
    """Each one's name, family name and given names. Of alternatives the first with stated parts counts."""

    def whole(*paths: str) -> pa.Array:
        found = (_prose(people.find(path).firsts(), "contrib-group|xref|email|address|aff") for path in paths)
        return pc.coalesce(*(spread(each.texts, each.elements.owners, len(people)) for each in found))

    names = people.find("name|string-name|name-alternatives").firsts()
    stated = names.find("//surname").firsts()
    parents = Elements(people.nodes, people.nodes.parent.take(stated.index))
    owners = names.owners.take(stated.owners)
    given, family, suffix = (spread(*_present(parents.value(part), owners), len(people)) for part in _PARTS)
    groups = whole("collab", "collab-alternatives/collab", "collab-wrap//collab-name")
    written = whole("string-name", "name-alternatives/string-name", "name", "name-alternatives/name")
    return pc.coalesce(full_names(given, family, suffix), groups, written), pc.coalesce(family, groups), given


def _present(texts: pa.Array, owners: Index) -> tuple[pa.Array, Index]:
    return texts.drop_null(), owners[flags(texts.is_valid())]


def _authorships(fields: Fields) -> Elements:
    """Gives the authors and editors. Reviewers and their like are left for `extras`."""
    people = fields.find(f"{_META}/contrib-group/contrib")
    roles = pc.ascii_lower(people.attribute("contrib-type")).fill_null("author")
    names, family, given = _names(people)
    wanted = pc.and_(pc.is_in(roles, pa.array(["author", "editor"])), names.is_valid())
    people = people[flags(wanted)]
    fields.take_authorships(
        Texts(people, names.filter(wanted)),
        flags(pc.equal(roles.filter(wanted), "editor")),
        family=family.filter(wanted),
        given=given.filter(wanted),
        orcid=orcids(people.value("contrib-id[@contrib-id-type='orcid']")),
        affiliation=_affiliations(fields, people),
    )
    others = _prose(people.find("email|role|degrees|address|bio|on-behalf-of|author-comment|uri|ext-link"))
    fields.take_extras(others, glued("contrib/", others.elements.tags()))
    members = people.find("//contrib")
    fields.take_extras(texts_of(members, _names(members)[0]), "collab/contrib")
    return people


def _affiliations(fields: Fields, people: Elements) -> pa.Array:
    """Those in a person's element, else those it points to, else the article's only one, if nobody points to that."""
    nodes, leaving = people.nodes, ("label", "//institution-id")
    found = fields.find(f"{_META}//aff")
    parents = Elements(nodes, nodes.parent.take(found.index))
    is_alternative = parents.named("aff-alternatives")
    found = found[~is_alternative | starts_group(parents.index)]  # the others are translations
    places, texts = _prose(found, *leaving)
    holders = Elements(nodes, nodes.parent.take(places.index))
    holders = Elements(nodes, np.where(holders.named("aff-alternatives"), holders.index, places.index))

    # Pairs of a person and a place: first by nesting, then by `xref`, then by default.
    inside = pc.index_in(arrow(nodes.parent.take(holders.index)), arrow(people.index).cast(pa.int32()))
    own = (inside.drop_null().to_numpy(), np.flatnonzero(flags(inside.is_valid())))
    pointers = people.find("xref[@ref-type='aff']")
    links = texts_of(pointers, pointers.attribute("rid")).split(" ")
    keys = glued(
        arrow(places.owners).cast(pa.string()), pc.coalesce(places.attribute("id"), holders.attribute("id")), by=" "
    )
    wanted = glued(arrow(people.owners.take(links.elements.owners)).cast(pa.string()), links.texts, by=" ")
    pointed = pc.index_in(wanted, keys)
    linked = (links.elements.owners[flags(pointed.is_valid())], pointed.drop_null().to_numpy())
    is_free = ~np.isin(np.arange(len(places)), np.concatenate((own[1], linked[1])))
    only = np.flatnonzero(is_free & (np.bincount(places.owners).take(places.owners) == 1))
    sharing = np.flatnonzero(np.isin(people.owners, places.owners.take(only)))
    shared = (sharing, only.take(places.owners.take(only).searchsorted(people.owners.take(sharing))))
    persons, rows = own
    for more_persons, more_rows in (linked, shared):
        new = ~np.isin(more_persons, persons)
        persons, rows = np.append(persons, more_persons[new]), np.append(rows, more_rows[new])
    order = persons.argsort(kind="stable")
    persons, rows = persons.take(order), rows.take(order)

    fields.take(places[~is_free])
    fields.take_extras(Texts(places, texts).where(is_free), "aff")
    nobodys = np.setdiff1d(np.flatnonzero(is_free), rows)
    every = np.append(rows, nobodys)
    fields.set_affiliations(
        places.owners.take(every),
        np.append(persons, np.full(len(nobodys), -1)),
        _prose(places, *leaving, between=", ").texts.take(arrow(every)),
        places.value(
            "//institution-id[@institution-id-type='ror']", "//institution-id[@institution-id-type='ROR']"
        ).take(arrow(every)),
    )
    return joined(persons, texts.take(arrow(rows)), len(people), "; ")


def _prose(elements: Elements, *leaving: str, between: str = " ", parted: Elements | None = None) -> Texts:
    """Their texts without what is at some paths, with `between` between paragraphs and a colon after a heading.

    Two of the `parted` elements that touch get a space between them, unless they are inline markup.
    """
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
    kinds = np.where(np.isin(tags, nodes.last_tag.take(headings)), 2, is_edge)
    if parted is not None:
        index = parted[~parted.named(*_INLINE)].index
        kinds[np.isin(tags, nodes.first_tag.take(index)) | np.isin(tags, nodes.last_tag.take(index))] = 3
    marks = pa.array(["", "\x01", "\x02", "\x03"]).take(arrow(kinds))
    pieces = glued(marks, nodes.pieces.take(arrow(2 * tags + 1))).filter(arrow(~hidden))
    texts = spread(pieces, np.repeat(np.arange(len(elements)), counts)[~hidden], len(elements))
    for pattern, replacement in (
        (r"\x03{2,}([\pL\pN])", r" \1"),
        (r"\x03", ""),
        (r"[:.]?\s*\x02", ": "),
        (r"\x01+([,;.)])", r"\1"),
        (r"^\s*\x01+|([,;]\s*)\x01+|\x01+\s*$", r"\1 "),
        (r"\x01[\x01\s]*", between),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts_of(elements, squeezed(texts))


PROFILE = Profile("jats", "file", True, Layout(frozenset({"article"}), nests=False), claims, rows, kind="export")
