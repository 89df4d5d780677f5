"""Dublin Core records in OAI-PMH replies."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.affiliations import is_affiliation
from mr.clean.dois import dois
from mr.clean.fields import glued, matched
from mr.clean.markup import strip_markup
from mr.clean.names import Name, has_initials_last, read_initials_last, read_name
from mr.clean.publication_types import kind_of
from mr.clean.values import each_distinct, read_dates, squeezed
from mr.model.arrays import Index
from mr.model.batch import Batch, Rows, UnfitRecords
from mr.sources.source import Head, Profile
from mr.sources.xml_fields import Fields, Texts
from mr.xmlscan.elements import Elements
from mr.xmlscan.layout import Layout

_DC = "metadata/dc|qualifieddc"
_TAG = rb"<(?:[\w.-]+:)?"
_RECORD = re.compile(_TAG + rb"record\b[^>]*>\s*" + _TAG + rb"header\b[^>]*>\s*" + _TAG + rb"identifier>\s*([^<]*)")
_METADATA = re.compile(_TAG + rb"metadata(?:\s[^>]*)?>(?:\s|<!--.*?-->|<\?.*?\?>)*+" + _TAG + rb"([\w.-]+)", re.DOTALL)
# `dc:source` as Open Journal Systems writes it: `First Monday; Vol. 25 No. 3 (2020); 1-10`.
_VENUE = r"^(?P<it>[^;]*?)(?:;|,? (?:[Vv]ol(?:ume)?\b|v\. ?\d)|, \d|,? \(\d{4}\)|$)"
_NO_VENUE = r"(?i)^(?:\w+://|(?:e-?|p-?)?is[sb]n\b|doi:|urn:|reponame:|instname:|[\dX -]+$|10\.\d{4})"
_CREATOR = pa.struct([(name, pa.string()) for name in ("name", "family", "given", "affiliation")])
_ONE_WORD = re.compile(r"[A-Z][\w&/-]+(?: ?[-/(] ?[A-Z]+\)?)?")  # `UFMG`, `Embrapa`, `USP - SP`
_NUMBERS = {
    "volume": r"(?i)[;, ] ?(?:vol(?:ume)?\.?|v\.) ?(?P<it>\d+)",
    "number": r"(?i)[;, ] ?(?:no\.?|n\.|issue|number) ?(?P<it>\d[\d/-]*)",
    "pages": r"(?:\); |\b[Pp]p?\.? ?)(?P<it>\d+(?:-\d+)?)\b",
}


def metadata_format(head: Head) -> str | None:
    """The root of the first record's metadata, if the input has OAI-PMH records, in a reply or taken out of one."""
    is_oai = head.root == "OAI-PMH" or head.body.find(b"openarchives.org/OAI/2.0") >= 0
    if not is_oai or not (record := _RECORD.search(head.body)):
        return None
    if found := _METADATA.search(head.body, record.start()):
        return found[1].decode()
    # Only deletions in sight. A reply names the format that was asked for, unless it resumes a list.
    if asked := re.search(rb"""metadataPrefix=["']([\w.-]+)""", head.body):
        return asked[1].decode().removeprefix("oai_")
    return "arXiv" if record[1].startswith(b"oai:arXiv.org:") else "dc"


def claims(head: Head) -> bool:
    """An error reply too, so that it is said to have no records."""
    is_error = head.root == "OAI-PMH" and re.search(_TAG + rb"error\s+code", head.body[:4096]) is not None
    return is_error or metadata_format(head) in ("dc", "qualifieddc")


def open_records(records: Elements, orders: Index, ids: pa.Array, source: str, body: str) -> tuple[Rows, Fields]:
    """The rows of some records, and the fields of those that are not deleted, which must have a `body`."""
    deleted = records.has("header[@status='deleted']")
    if (odd := records.named("record") & ~deleted & ~records.has(body)).any():
        reason = f"it is not deleted, and has no metadata that the profile {source} reads"
        raise UnfitRecords(dict.fromkeys(np.flatnonzero(odd).tolist(), reason))
    rows = Rows(ids, orders, source, deleted=deleted)
    fields = Fields(records[~deleted])
    fields.take(fields.find("header/identifier"))
    return rows, fields


def rows(records: Elements, orders: Index) -> Batch:
    ids = records.value("header/identifier")
    ids = pc.if_else(pc.starts_with(ids, "oai:"), ids, glued("oai:", ids))
    rows, fields = open_records(records, orders, ids, "oai", _DC)
    kinds = fields.records.joined(f"{_DC}/type", " ").fill_null("")
    cited = fields.column(f"{_DC}/source", read=_citations, take=False)
    publications = dict(
        type=each_distinct(kinds, lambda words: kind_of(words).type, pa.string()),
        subtype=each_distinct(kinds, lambda words: kind_of(words).subtype, pa.string()),
        title=fields.column(f"{_DC}/title", read=_unmarked),
        # The days of deposit, release and revision are dates too, in any order, and those are later.
        year=pc.coalesce(fields.earliest_year(f"{_DC}/issued"), fields.earliest_year(f"{_DC}/date|created")),
        venue=pc.coalesce(matched(cited, _VENUE), fields.column(f"{_DC}/publisher", take=False)),
        doi=fields.column(f"{_DC}/identifier", read=dois, take=False),
        url=fields.column(f"{_DC}/identifier", read=lambda texts: matched(texts, r"^(?P<it>https?://\S+)$")),
        abstract=fields.column(f"{_DC}/abstract", f"{_DC}/description", read=_unmarked),
        modified=read_dates(fields.column("header/datestamp")),
        **{name: matched(cited, pattern) for name, pattern in _NUMBERS.items()},
    )
    creators = fields.texts(f"{_DC}/creator")
    lists = each_distinct(creators.texts, _creators, pa.list_(_CREATOR))
    columns = dict(zip(_CREATOR.names, lists.flatten().flatten(), strict=True))
    people = creators.elements[lists.value_parent_indices().to_numpy()]
    fields.take_authorships(Texts(people, columns.pop("name")), **columns)
    references = fields.texts(f"{_DC}/references")
    fields.take(references.elements)
    fields.set_citations(references.elements, doi=dois(references.texts), text=references.texts)
    fields.take_keywords(fields.texts(f"{_DC}/subject").split("[;；]"), "subject")
    return fields.batch(rows, publications)


def _creators(text: str) -> list[tuple[str | None, ...]]:
    """Semicolons separate names, but Open Journal Systems also writes `Vell, Ann; Lagoon University`."""
    people: list[tuple[Name, list[str]]] = []
    for part in filter(None, map(str.strip, re.split("[;；]", text))):
        follows_person = bool(people) and (people[-1][0].given or not people[-1][0].family)
        if follows_person and (is_affiliation(part) or (people[-1][0].given and _ONE_WORD.fullmatch(part))):
            people[-1][1].append(part)
        elif (name := read_initials_last(part) if has_initials_last(part) else read_name(part)).text:
            people.append((name, []))
    return [(*name, "; ".join(places) or None) for name, places in people]


def _unmarked(texts: pa.Array) -> pa.Array:
    """Repositories pass on the HTML of their editors' forms, escaped."""
    marked = pc.match_substring_regex(texts, "[<&]")
    plain = pa.array(map(strip_markup, texts.filter(marked).to_pylist()), pa.string())
    return squeezed(pc.replace_with_mask(texts, marked, plain))


def _citations(sources: pa.Array) -> pa.Array:
    return pc.if_else(pc.match_substring_regex(sources, _NO_VENUE), None, sources)


PROFILE = Profile("oai", "oai", True, Layout(frozenset({"record"})), claims, rows)
