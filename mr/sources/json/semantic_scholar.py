"""Semantic Scholar's Academic Graph: its datasets of papers, abstracts and citations, and the API's replies."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.dois import dois
from mr.clean.fields import glued, matched
from mr.clean.values import read_dates
from mr.mappers.json_columns import JsonFields, Parsed
from mr.model.arrays import Index, arrow, flags
from mr.model.batch import Batch, Rows, UnfitRecords, input_of
from mr.model.tables import SUPPLEMENTS
from mr.sources.json.items import Items, add_extras, add_keywords, bylines, counts, is_one_of, plain
from mr.sources.source import Head, JsonSource

_NAME = "semanticscholar"
_IDS = ("DOI", "PubMed", "PubMedCentral", "ArXiv", "DBLP", "CorpusId")
# As the API spells them. The dataset has them in lower case.
_FIELDS = {
    **dict.fromkeys(("corpusId", "year", "citationCount"), int),
    **dict.fromkeys(("paperId", "title", "venue", "url", "abstract", "updated"), str),
    "externalIds": dict.fromkeys(_IDS, str),
    "authors": [{"authorId": str, "name": str}],
    "journal": dict.fromkeys(("name", "volume", "pages"), str),
    "publicationTypes": [str],
    "s2FieldsOfStudy": [{"category": str}],
}
_SUPPLEMENT = JsonFields({"corpusid": int, "abstract": str, "citingcorpusid": int, "citedcorpusid": int})
# Of a paper's types, the first that is listed here counts.
_TYPES = {"Conference": "inproceedings", "BookSection": "incollection", "Book": "book", "Dataset": "data"}
_SUBTYPES = {"Editorial": "editorial", "LettersAndComments": "letter"}  # its `Review` is a guess from the text


def rows(parsed: Parsed, orders: Index) -> Batch:
    columns = [field.name.lower() for field in parsed.records.type]
    papers = Items.of(pa.StructArray.from_arrays(parsed.records.flatten(), columns))
    number = pc.coalesce(papers["corpusid"].cast(pa.string()), papers["externalids.CorpusId"], papers["paperid"])
    # Its abstract and its references are in other datasets, and outlast a new state of the paper.
    rows = Rows(glued("s2:", number), orders, _NAME, abridged=True)
    types, venue = papers.each("publicationtypes"), plain(pc.coalesce(papers["journal.name"], papers["venue"]))

    def first_of(meanings: dict[str, str], default: pa.Array | str) -> pa.Array:
        has = [types.where(is_one_of(types.values, name)).any(len(orders)) for name in meanings]
        return pc.case_when(pc.make_struct(*has), *meanings.values(), default)

    is_preprint = pc.match_substring_regex(venue, r"(?i)^(?:ar|bior|medr|chemr)xiv\b")
    rows.add_publications(
        papers.owners,
        type=first_of(_TYPES, "article"),
        subtype=first_of(_SUBTYPES, pc.if_else(is_preprint, "informal", None)),
        title=plain(papers["title"]),
        year=counts(papers["year"], 9999),
        venue=venue,
        volume=papers["journal.volume"],
        pages=pc.replace_substring(papers["journal.pages"], " - ", "-"),
        doi=dois(papers["externalids.DOI"]),
        url=papers["url"],
        abstract=plain(papers["abstract"]),
        modified=read_dates(papers["updated"]),
        cited_by=counts(papers["citationcount"]),
    )
    authors = papers.each("authors")
    authors = authors.where((names := plain(authors["name"])).is_valid())
    is_editor = np.zeros(len(authors.owners), bool)
    rows.add_authorships(
        authors.owners, is_editor, **bylines(names.drop_null()), author_id=glued("s2:", authors["authorId"])
    )
    add_keywords(rows, subject=papers.each("s2fieldsofstudy.category").distinct())
    extras = {
        "s2_type": types,
        "pmid": papers["externalids.PubMed"],
        "pmcid": glued("PMC", matched(papers["externalids.PubMedCentral"], r"(?P<it>\d+)")),
        "arxiv": papers["externalids.ArXiv"],
        "dblp": papers["externalids.DBLP"],
    }
    add_extras(rows, papers, extras)
    return rows.batch


def _supplements(parsed: Parsed, orders: Index) -> Batch:
    lines = Items.of(parsed.records)
    ids = pc.coalesce(lines["citingcorpusid"], lines["corpusid"])
    if ids.null_count:
        raise UnfitRecords(dict.fromkeys(np.flatnonzero(flags(ids.is_null())).tolist(), "it has no corpus id"))
    owners, cited = (glued("s2:", numbers.cast(pa.string())) for numbers in (ids, lines["citedcorpusid"]))
    columns = [owners, plain(lines["abstract"]), cited, arrow(input_of(orders))]
    return {SUPPLEMENTS.name: pa.record_batch(columns, SUPPLEMENTS.names).cast(SUPPLEMENTS.schema)}


def _claims_supplements(head: Head) -> bool:
    is_abstracts = head.is_json_with(rb'"corpusid"\s*:', rb'"abstract"\s*:') and not head.is_json_with(rb'"title"\s*:')
    return is_abstracts or head.is_json_with(rb'"citingcorpusid"\s*:')


def _claims_papers(head: Head) -> bool:
    return head.is_json_with(rb'"corpusid"\s*:', rb'"(?:citationcount|s2fieldsofstudy|venue)"\s*:')


def _claims_reply(head: Head) -> bool:
    return head.is_json_with(rb'"paperId"\s*:', rb'"title"\s*:')


SOURCES = (
    JsonSource(f"{_NAME}-supplements", _NAME, _claims_supplements, _SUPPLEMENT, _supplements, supplements=True),
    JsonSource(_NAME, _NAME, _claims_papers, JsonFields({name.lower(): kind for name, kind in _FIELDS.items()}), rows),
    JsonSource(f"{_NAME}-api", _NAME, _claims_reply, JsonFields(_FIELDS), rows),
)
