"""arXiv: its formats `arXiv` and `arXivRaw` in OAI-PMH replies, and the Atom feed of its API."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.dois import dois
from mr.clean.fields import full_names, glued, matched
from mr.clean.names import ORGANISATION
from mr.clean.tex import from_tex
from mr.clean.values import each_distinct, read_dates
from mr.model.arrays import Index, arrow, flags
from mr.model.batch import Batch, UnfitRecords
from mr.sources.oai import metadata_format, open_records
from mr.sources.source import Head, Profile
from mr.sources.xml_fields import Fields, texts_of
from mr.xmlscan.elements import Elements
from mr.xmlscan.layout import Layout

_BODY = "metadata/arXiv|arXivRaw"
_ID = r"(?:^oai:arXiv\.org:|arxiv\.org/abs/)(?P<it>\S+?)(?:v\d+)?$"


def claims(head: Head) -> bool:
    is_feed = head.root == "feed" and re.search(rb"<id>\s*https?://arxiv\.org/(?:api|abs)/", head.body) is not None
    return is_feed or metadata_format(head) in ("arXiv", "arXivRaw")


def rows(records: Elements, orders: Index) -> Batch:
    numbers = matched(records.value("header/identifier", "id"), _ID)
    if numbers.null_count:
        said = records.value("summary").to_pylist()  # the API's errors come as entries
        unfit = np.flatnonzero(flags(numbers.is_null())).tolist()
        raise UnfitRecords({n: "it has no arXiv id" + (f" ({said[n][:200]})" if said[n] else "") for n in unfit})
    rows, fields = open_records(records, orders, glued("arxiv:", numbers), "arxiv", _BODY)
    numbers = numbers.filter(arrow(~records.has("header[@status='deleted']")))
    fields.take(fields.find(f"{_BODY}/id"))
    doi = (f"{_BODY}/doi", "doi")
    publications = dict(  # noqa: C408
        type="article",
        subtype="informal",
        title=fields.column(f"{_BODY}/title", "title"),
        year=years_of(numbers),
        venue="arXiv",
        doi=pc.coalesce(fields.column(*doi, read=dois), fields.column(*doi, read=first_dois, take=False)),
        url=glued("https://arxiv.org/abs/", numbers),
        abstract=fields.column(f"{_BODY}/abstract", "summary"),
        modified=read_dates(fields.column("header/datestamp", "updated")),
    )
    _authorships(fields)
    categories = fields.find("category")
    fields.take_keywords(fields.texts(f"{_BODY}/categories").split(" "), "arxiv")
    fields.take_keywords(texts_of(categories, categories.attribute("term")), "arxiv")
    return fields.batch(rows, publications, groups=("version",))


def years_of(numbers: pa.Array) -> pa.Array:
    return each_distinct(matched(numbers, r"(?:^|/)(?P<it>\d\d)"), _year, pa.int32())


def _year(digits: str) -> int:
    """An id starts with the year of its first announcement, which is the one date that all three forms have."""
    return int(digits) + (1900 if digits >= "91" else 2000)


def first_dois(texts: pa.Array) -> pa.Array:
    """An erratum's DOI may follow the paper's."""
    return dois(matched(texts, r"^(?P<it>\S+?)[,;]? "))


def _authorships(fields: Fields) -> None:
    paths = ("metadata/arXiv/authors/author", "author", "metadata/arXivRaw/authors")
    people = fields.merged(*map(fields.find, paths))
    names = full_names(people.value("forenames"), people.value("keyname", "name"), people.value("suffix"))
    named = texts_of(people, names)
    is_line = people.named("authors")
    if is_line.any():
        lines = each_distinct(pc.if_else(arrow(is_line), people.text(), None), names_in, pa.string())
        named = texts_of(people, pc.coalesce(names, lines)).split("\n")
        fields.take_extras(texts_of(people[is_line]), "authors")  # only there are the affiliations
    people = named.elements
    groups = pc.if_else(pc.match_substring_regex(named.texts, ORGANISATION.pattern), named.texts, None)
    fields.take_authorships(
        named,
        family=pc.coalesce(groups, people.value("keyname")),
        given=pc.if_else(groups.is_null(), people.value("forenames"), None),
        affiliation=people.joined("affiliation", "; "),
    )


def names_in(line: str) -> str:
    r"""A name to a line, from `J. M\"uller (1), A. Li, Jr and B. Wu ((1) MIT)`."""
    line, count = from_tex(line), 1
    while count:
        line, count = re.subn(r"\([^()]*\)", " ", line)
    line = re.sub(r",\s*(?=(?:[JS]r|II|III|IV)\b)", " ", line)
    return "\n".join(re.split(r"[,;]|\s(?:and|&)\s|\bet al\b\.?", line))


PROFILE = Profile("arxiv", "arxiv", True, Layout(frozenset({"record", "entry"})), claims, rows)
