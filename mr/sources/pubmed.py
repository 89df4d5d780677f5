"""PubMed: baseline and update files, the replies of efetch, and the MEDLINE files from before 2017."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.dois import dois
from mr.clean.fields import full_names, glued, listed, orcids, years
from mr.clean.values import each_distinct, read_dates, read_years
from mr.model.arrays import Index, arrow, flags, spread, starts_group
from mr.model.batch import Batch, Rows, UnfitRecords
from mr.sources.source import Head, Profile
from mr.sources.xml_fields import Fields, Read, Texts, dates, texts_of
from mr.xmlscan.elements import Elements, joined
from mr.xmlscan.layout import Layout

NO_PMID = "its PMID is missing or not a number"
SITE = "https://pubmed.ncbi.nlm.nih.gov/"
_RECORDS = ("PubmedArticle", "PubmedBookArticle")
_CITATION, _DATA = "MedlineCitation|BookDocument", "PubmedData|PubmedBookData"
_ARTICLE, _CHAPTER, _BOOK = "MedlineCitation/Article", "BookDocument", "BookDocument/Book"
_ISSUE = f"{_ARTICLE}/Journal/JournalIssue"
_LINKS = "MedlineCitation/CommentsCorrectionsList/CommentsCorrections"
_EITHER = (_ARTICLE, _CHAPTER)
_GROUPS = ("Grant", "Chemical", "PubDate", "OtherAbstract", "MedlineJournalInfo", "Reference", "ReferenceList")
_INLINE = ("b", "i", "u", "sub", "sup", "math", "DispFormula")
# From publication types and from the kinds of link to other records. The first that applies counts.
SUBTYPES = {
    "retracted": ("Retracted Publication", "RetractionIn"),
    "retraction": ("Retraction of Publication", "Retraction Notice", "RetractionOf"),
    "erratum": ("Published Erratum", "ErratumFor"),
    "informal": ("Preprint",),
    "abstract": ("Meeting Abstract", "Meeting Abstracts"),
    "survey": ("Review", "Systematic Review", "Scoping Review"),
    "editorial": ("Editorial",),
    "letter": ("Letter",),
    "comment": ("Comment",),
}


def claims(head: Head) -> bool:
    return head.root in ("PubmedArticleSet", "PubmedBookArticleSet", *_RECORDS)


def claims_old(head: Head) -> bool:
    return head.root in ("MedlineCitationSet", "MedlineCitation")


def rows(records: Elements, orders: Index, own_name: str | None = None) -> Batch:
    is_deletion = records.named("DeleteCitation")
    pmids = records.find("PMID" if own_name else f"{_CITATION}/PMID").firsts()
    pmids = pmids[~is_deletion.take(pmids.owners)]
    index, owners = pmids.index, pmids.owners
    if is_deletion.any():
        dropped = records.find("PMID")
        dropped = dropped[is_deletion.take(dropped.owners)]
        index = np.sort(np.concatenate((index, dropped.index)))
        owners = records.index.searchsorted(index) - 1
    pmids = Elements(records.nodes, index, owners)
    numbers, deleted = pmids.text(), is_deletion.take(owners)
    _check(records, owners, numbers, is_deletion)
    versions = each_distinct(pmids.attribute("Version"), _version, pa.int32()).fill_null(1)
    rows = Rows(glued("pmid:", numbers), orders.take(owners), "pubmed", versions, deleted)

    fields = Fields(records[~is_deletion], own_name)
    fields.take(pmids, fields.find(f"{_DATA}/ArticleIdList/ArticleId[@IdType='pubmed']"))
    _authorships(fields)
    _keywords(fields)
    _extras(fields)
    _citations(fields)
    return fields.batch(rows, _publications(fields, numbers.filter(arrow(~deleted))), _GROUPS, _INLINE)


def _version(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None


def _check(records: Elements, owners: Index, numbers: pa.Array, is_deletion: np.ndarray) -> None:
    unfit = ~is_deletion
    unfit[owners] = False
    unfit[owners[flags(_numbers(numbers).is_null())]] = True
    if unfit.any():
        raise UnfitRecords(dict.fromkeys(np.flatnonzero(unfit).tolist(), NO_PMID))


def _publications(fields: Fields, pmids: pa.Array) -> dict:
    is_book, is_chapter = fields.having(fields.find(_BOOK)), fields.having(fields.find(f"{_CHAPTER}/ArticleTitle"))
    titles = (f"{at}/{name}" for name in ("ArticleTitle", "VernacularTitle") for at in _EITHER)
    book = fields.column(f"{_BOOK}/BookTitle")
    published = (f"{_ISSUE}/PubDate", f"{_BOOK}/PubDate")
    year = pc.coalesce(
        fields.column(*(f"{at}/Year" for at in published), read=years),
        fields.column(*(f"{at}/MedlineDate" for at in published), read=years, take=False),
    )
    revised = fields.find(f"{_CITATION}/DateRevised").firsts()
    modified = read_dates(spread(dates(revised, "Year", "Month", "Day"), revised.owners, len(pmids)))
    fields.take(revised[flags(modified.is_valid()).take(revised.owners)])
    ends = (fields.column(*(f"{at}/Pagination/{end}Page" for at in _EITHER)) for end in ("Start", "End"))
    return dict(  # noqa: C408
        type=pa.array(["article", "book", "incollection"]).take(arrow(is_book.astype(np.int8) + is_chapter)),
        subtype=_subtypes(fields),
        title=pc.coalesce(fields.column(*titles), book),
        year=read_years(year),
        venue=pc.if_else(
            arrow(is_chapter),
            book,
            pc.coalesce(
                fields.column(f"{_ARTICLE}/Journal/Title", f"{_ARTICLE}/Journal/ISOAbbreviation"),
                fields.column(f"{_BOOK}/Publisher/PublisherName", take=False),
            ),
        ),
        volume=fields.column(f"{_ISSUE}/Volume", f"{_BOOK}/Volume"),
        number=fields.column(f"{_ISSUE}/Issue"),
        pages=pc.coalesce(fields.column(*(f"{at}/Pagination/MedlinePgn" for at in _EITHER)), listed(*ends, by="-")),
        doi=dois(
            fields.column(
                *(f"{at}/ArticleIdList/ArticleId[@IdType='doi']" for at in (_DATA, _CHAPTER)),
                f"{_ARTICLE}/ELocationID[@EIdType='doi'][@ValidYN!='N']",
            )
        ),
        url=glued(SITE, pmids, "/"),
        abstract=pc.coalesce(*(_abstracts(fields, f"{at}/Abstract/AbstractText") for at in _EITHER)),
        modified=modified,
    )


def _subtypes(fields: Fields) -> pa.Array:
    links = fields.find(_LINKS)
    signs = (
        fields.texts(f"{_ARTICLE}/PublicationTypeList/PublicationType"),
        fields.texts(f"{_CHAPTER}/PublicationType"),
        Texts(links, links.attribute("RefType")),
    )
    ranks = {sign: rank for rank, words in enumerate(SUBTYPES.values()) for sign in words}
    best = np.full(len(fields.records), len(SUBTYPES))
    for elements, texts in signs:
        found = each_distinct(texts, ranks.get, pa.int64()).fill_null(len(SUBTYPES))
        np.minimum.at(best, elements.owners, found.to_numpy())
    return pa.array([*SUBTYPES, None]).take(arrow(best))


def _abstracts(fields: Fields, path: str) -> pa.Array:
    """`BACKGROUND: … METHODS: …`."""
    parts = fields.find(path)
    if not len(parts):
        return pa.nulls(len(fields.records), pa.string())
    fields.take(parts)
    labels = each_distinct(parts.attribute("Label"), _label, pa.string())
    found = texts_of(parts, listed(labels, parts.text(), by=" "))
    return joined(found.elements.owners, found.texts, len(fields.records), " ")


def _label(text: str) -> str | None:
    return None if text == "UNLABELLED" else f"{text.rstrip(': ')}:"


def _names(people: Elements) -> Texts:
    names = full_names(people.value("ForeName", "Initials"), people.value("LastName"), people.value("Suffix"))
    return texts_of(people, pc.coalesce(names, people.value("CollectiveName")) if names.null_count else names)


def _authorships(fields: Fields) -> None:
    people = fields.find(f"{_ARTICLE}/AuthorList/Author")
    if len(fields.find(_CHAPTER)):
        # The authors of a book count for a chapter only if it has none of its own.
        own, of_book = fields.find(f"{_CHAPTER}/AuthorList/Author"), fields.find(f"{_BOOK}/AuthorList/Author")
        outranked = fields.having(own).take(of_book.owners) & ~_are_editors(of_book)
        fields.take_extras(_names(of_book[outranked]), "Book/Author")
        people = fields.merged(people, own, of_book[~outranked])
    named = _names(people)
    misspelt = flags(pc.equal(named.elements.attribute("ValidYN"), "N"))  # an erratum has given the right name
    fields.take_extras(named.where(misspelt), "Author")
    named = named.where(~misspelt)
    people = named.elements
    fields.take_extras(named.where(flags(pc.equal(people.attribute("EqualContrib"), "Y"))), "Author")

    identifiers = texts_of(people.find("Identifier|NameID"))
    is_orcid = flags(pc.equal(identifiers.elements.attribute("Source"), "ORCID"))
    texts = orcids(identifiers.texts)
    is_orcid = is_orcid & flags(texts.is_valid())
    found = Texts(identifiers.elements, texts).where(is_orcid)
    found = found.where(starts_group(found.elements.owners))
    fields.take_extras(identifiers.where(~is_orcid), "Author/Identifier")
    family = people.value("LastName")
    fields.take_authorships(
        named,
        _are_editors(people) if len(fields.find(_CHAPTER)) else None,
        family=pc.coalesce(family, named.texts),
        given=pc.if_else(family.is_valid(), people.value("ForeName", "Initials"), None),
        orcid=spread(found.texts, found.elements.owners, len(people)),
        affiliation=_affiliations(fields, people),
    )


def _affiliations(fields: Fields, people: Elements) -> pa.Array:
    """Each person's, joined. Until 2014 an `Affiliation` stood in the author, and before that in the article."""
    places = people.find("AffiliationInfo|Affiliation")
    fields.take_extras(texts_of(places.find("Identifier")), "AffiliationInfo/Identifier")
    texts, rors = places.value("Affiliation"), places.value("Identifier[@Source='ROR']")
    if (is_bare := places.named("Affiliation")).any():
        texts = pc.if_else(arrow(is_bare), places.text(), texts)
    owners = places.owners
    if len(old := fields.find(f"{_ARTICLE}/Affiliation")):  # it is the first author's
        old = old[fields.having(people).take(old.owners)]
        fields.take(old)
        owners = np.concatenate((owners, people.owners.searchsorted(old.owners)))
        texts, rors = pa.concat_arrays([texts, old.text()]), pa.concat_arrays([rors, pa.nulls(len(old), pa.string())])
    rows = np.flatnonzero(flags(texts.is_valid()))
    rows = rows.take(owners.take(rows).argsort(kind="stable"))
    owners, texts, rors = owners.take(rows), texts.take(arrow(rows)), rors.take(arrow(rows))
    fields.set_affiliations(people.owners.take(owners), owners, texts, rors)
    return joined(owners, texts, len(people), "; ")


def _are_editors(people: Elements) -> np.ndarray:
    lists = Elements(people.nodes, people.nodes.parent.take(people.index))
    return flags(pc.equal(lists.attribute("Type"), "editors"))


def _keywords(fields: Fields) -> None:
    lists = fields.find(f"{_CITATION}/KeywordList")
    keywords = texts_of(lists.find("Keyword"))
    owners = lists.attribute("Owner").fill_null("NLM")
    schemes = each_distinct(owners, lambda owner: "author" if owner == "NOTNLM" else owner.lower(), pa.string())
    headings = fields.find("MedlineCitation/MeshHeadingList/MeshHeading")
    mesh = texts_of(headings.find("DescriptorName"))
    fields.take(lists)
    fields.take_keywords(keywords, schemes.take(arrow(keywords.elements.owners)))
    fields.take_keywords(mesh, "mesh")

    fields.take_extras(mesh.where(flags(pc.equal(mesh.elements.attribute("MajorTopicYN"), "Y"))), "MeshHeading")
    qualifiers = texts_of(headings.find("QualifierName"))
    qualified = spread(mesh.texts, mesh.elements.owners, len(headings))
    pairs = listed(qualified.take(arrow(qualifiers.elements.owners)), qualifiers.texts, by="/")
    fields.take_extras(Texts(qualifiers.elements, pairs), "MeshHeading")


def _extras(fields: Fields) -> None:
    """Fields that would be of no use in pieces: dates, people, and links to other records."""
    for path in (
        f"{_CITATION}/DateCreated|DateCompleted|ContributionDate",
        f"{_ARTICLE}/ArticleDate",
        f"{_BOOK}/BeginningDate|EndingDate",
        f"{_DATA}/History/PubMedPubDate",
    ):
        if len(found := fields.find(path)):
            fields.take_extras(Texts(found, dates(found, "Year", "Month", "Day")), found.tags())
    for name in ("Investigator", "PersonalNameSubject"):
        if len(people := fields.find(f"{_CITATION}/{name}List/{name}")):
            fields.take_extras(_names(people), name)
            fields.take_extras(texts_of(people.find("//Affiliation")), f"{name}/Affiliation")
            fields.take_extras(texts_of(people.find("//Identifier")), f"{name}/Identifier")

    links = fields.find(f"{_LINKS}[@RefType!='Cites']")
    parts = texts_of(links.find("*"))
    kinds = links.attribute("RefType").fill_null("CommentsCorrections").take(arrow(parts.elements.owners))
    fields.take(links)
    fields.take_extras(parts, glued(kinds, parts.elements.tags(), by="/"))


def _citations(fields: Fields) -> None:
    """Until 2018 the references were links of the kind `Cites`."""
    paths = (f"{_DATA}/ReferenceList//Reference", f"{_CHAPTER}/ReferenceList//Reference", f"{_LINKS}[@RefType='Cites']")
    references = fields.merged(*map(fields.find, paths))
    if not len(references):
        return
    fields.take(references)
    ids = texts_of(references.find("ArticleIdList/ArticleId"))
    kinds, left = ids.elements.attribute("IdType"), np.ones(len(ids.texts), bool)

    def first(kind: str, read: Read) -> pa.Array:
        places = np.flatnonzero(flags(pc.equal(kinds, kind)))
        texts = read(ids.texts.take(arrow(places)))
        places, texts = places[flags(texts.is_valid())], texts.drop_null()
        starts = starts_group(ids.elements.owners.take(places))
        left[places[starts]] = False
        return spread(texts.filter(arrow(starts)), ids.elements.owners.take(places[starts]), len(references))

    pmids = pc.coalesce(first("pubmed", _numbers), _numbers(references.value("PMID")))
    columns = {"cited_id": glued("pmid:", pmids), "doi": first("doi", dois)}
    fields.set_citations(references, text=references.value("Citation|RefSource"), **columns)
    fields.take_extras(ids.where(left), "Reference/ArticleId")


def _numbers(texts: pa.Array) -> pa.Array:
    return pc.if_else(pc.and_(pc.ascii_is_decimal(texts), pc.less(pc.binary_length(texts), 21)), texts, None)


PROFILE = Profile("pubmed", "pubmed", True, Layout(frozenset((*_RECORDS, "DeleteCitation")), nests=False), claims, rows)
OLD_PROFILE = replace(
    PROFILE,
    name="medline-xml",
    layout=Layout(frozenset(("MedlineCitation", "DeleteCitation")), nests=False),
    claims=claims_old,
    rows=partial(rows, own_name="MedlineCitation"),
)
