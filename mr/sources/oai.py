"""Dublin Core records in OAI-PMH replies."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.dois import dois
from mr.clean.fields import glued, matched
from mr.clean.names import given_first, person_name
from mr.clean.publication_types import kind_of
from mr.clean.values import each_distinct, read_dates
from mr.model.arrays import Index
from mr.model.batch import Batch, Rows, UnfitRecords
from mr.sources.source import Head, Profile
from mr.sources.xml_fields import Fields
from mr.xmlscan.elements import Elements
from mr.xmlscan.layout import Layout

_DC = "metadata/dc|qualifieddc"
_TAG = rb"<(?:[\w.-]+:)?"
_RECORD = re.compile(_TAG + rb"record\b[^>]*>\s*" + _TAG + rb"header\b[^>]*>\s*" + _TAG + rb"identifier>\s*([^<]*)")
_METADATA = re.compile(_TAG + rb"metadata(?:\s[^>]*)?>(?:\s|<!--.*?-->|<\?.*?\?>)*+" + _TAG + rb"([\w.-]+)", re.DOTALL)
# `dc:source` as Open Journal Systems writes it: `First Monday; Vol. 25 No. 3 (2020); 1-10`.
_VENUE = r"^(?P<it>[^;]*?)(?:;|,? (?:[Vv]ol(?:ume)?\b|v\. ?\d)|, \d|,? \(\d{4}\)|$)"
_NO_VENUE = r"(?i)^(?:\w+://|(?:e-?|p-?)?is[sb]n\b|doi:|urn:|reponame:|instname:|[\dX -]+$|10\.\d{4})"
_NUMBERS = {
    "volume": r"(?i)[;, ] ?(?:vol(?:ume)?\.?|v\.) ?(?P<it>\d+)",
    "number": r"(?i)[;, ] ?(?:no\.?|n\.|issue|number) ?(?P<it>\d[\d/-]*)",
    "pages": r"(?:\); |\b[Pp]p?\.? ?)(?P<it>\d+(?:-\d+)?)\b",
}


def metadata_format(head: Head) -> str | None:
    """The root of the first record's metadata, if the input has OAI-PMH records, in a reply or taken out of one."""
    record = _RECORD.search(head.body)
    if record is None or not (head.root == "OAI-PMH" or b"openarchives.org/OAI/2.0" in head.body):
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
        title=fields.column(f"{_DC}/title"),
        # The days of deposit, release and revision are dates too, in any order, and those are later.
        year=pc.coalesce(fields.earliest_year(f"{_DC}/issued"), fields.earliest_year(f"{_DC}/date|created")),
        venue=pc.coalesce(matched(cited, _VENUE), fields.column(f"{_DC}/publisher", take=False)),
        doi=fields.column(f"{_DC}/identifier", read=dois, take=False),
        url=fields.column(f"{_DC}/identifier", read=lambda texts: matched(texts, r"^(?P<it>https?://\S+)$")),
        abstract=fields.column(f"{_DC}/abstract", f"{_DC}/description"),
        modified=read_dates(fields.column("header/datestamp")),
        **{name: matched(cited, pattern) for name, pattern in _NUMBERS.items()},
    )
    creators = fields.texts(f"{_DC}/creator").split("[;；]")
    fields.take_authorships(creators.read(lambda names: each_distinct(names, _name, pa.string())))
    fields.take_keywords(fields.texts(f"{_DC}/subject").split("[;；]"), "subject")
    return fields.batch(rows, publications)


def _name(text: str) -> str | None:
    return given_first(person_name(text)) or None


def _citations(sources: pa.Array) -> pa.Array:
    return pc.if_else(pc.match_substring_regex(sources, _NO_VENUE), None, sources)


PROFILE = Profile("oai", "oai", True, Layout(frozenset({"record"})), claims, rows)
