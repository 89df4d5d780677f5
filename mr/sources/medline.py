"""MEDLINE's tagged format, which PubMed's site saves as `.nbib` or `.txt`. Its columns are those of PubMed's XML."""

import datetime
import re
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from mr.clean.names import organisation, read_initials_last, read_name
from mr.model.publication import Author, Publication
from mr.sources.exports.mapping import publication_of
from mr.sources.exports.tagged import Dialect
from mr.sources.exports.tags import Tags, TagValues
from mr.sources.pubmed import NO_PMID, SITE, SUBTYPES

_TAGS = Tags(
    type="PMID",
    title="TI|TT|BTI",
    year="DP",
    venue="JT|TA|BTI",
    publisher="PB",
    volume="VI",
    number="IP",
    doi="AID|LID",
    abstract="AB",
)
_SHORT_FORMS = {"FAU": "AU", "FED": "ED"}  # these follow the full name, except in old files, which have only them
_LINKS = {"RIN": "RetractionIn", "ROF": "RetractionOf", "EFR": "ErratumFor"}
_ORCID = re.compile(r"ORCID: \D*(\d{4})[- ]?(\d{4})[- ]?(\d{4})[- ]?(\d{3}[\dX])/?")


def _publication(fields: TagValues, tags: Tags) -> Publication | str:
    fields = [(tag, " ".join(value.split())) for tag, value in fields]
    last = dict(fields)
    if not re.fullmatch(r"[0-9]{1,20}", pmid := last.get("PMID", "")):
        return NO_PMID
    people, rest = _people(fields)
    rest = [(tag, value) for tag, value in rest if tag not in ("PMID", "PG", "OT", "OTO")]
    signs = {value if tag == "PT" else _LINKS.get(tag) for tag, value in fields}
    return replace(
        publication_of(rest, tags),
        source="pubmed",
        id=f"pmid:{pmid}",
        type="article" if "BTI" not in last else "incollection" if "TI" in last else "book",
        subtype=next((subtype for subtype, words in SUBTYPES.items() if signs.intersection(words)), None),
        pages=last.get("PG"),
        url=f"{SITE}{pmid}/",
        modified=_date(last.get("LR", "")),
        authors=people,
        keywords=_keywords(fields),
        abridged=True,  # it has no references
    )


def _people(fields: TagValues) -> tuple[list[Author], TagValues]:
    """The authors and editors, and the fields that are not theirs."""
    people: list[Author] = []
    rest: TagValues = []
    person, previous = None, ""
    for tag, value in fields:
        if tag in ("FAU", "FED", "AU", "ED", "CN"):
            if tag != _SHORT_FORMS.get(previous):
                read = organisation if tag == "CN" else read_name if tag in _SHORT_FORMS else read_initials_last
                people.append(person := Author.named(read(value), "editor" if tag.endswith("ED") else "author"))
        elif person and tag == "AD":
            person.affiliation = "; ".join(filter(None, (person.affiliation, value)))
        elif person and tag == "AUID" and (orcid := _ORCID.fullmatch(value)):
            person.orcid = "-".join(orcid.groups())
        else:
            person = person if tag == "AUID" else None  # a later AD may be an investigator's
            rest.append((tag, value))
        previous = tag
    opening = dict(takewhile(lambda field: field[0] not in ("FAU", "AU", "CN"), fields))
    if people and "AD" in opening and not people[0].affiliation:  # until 2013 the first author's stood before the names
        people[0].affiliation = opening["AD"]
        rest.remove(("AD", opening["AD"]))
    return people, rest


def _keywords(fields: TagValues) -> TagValues:
    keywords, scheme = [], "nlm"
    for tag, value in fields:
        if tag == "OTO":
            scheme = "author" if value == "NOTNLM" else value.lower()
        elif tag == "OT":
            keywords.append((value.lstrip("*"), scheme))
        elif tag == "MH":
            keywords.append((value.partition("/")[0].lstrip("*"), "mesh"))
    return keywords


def _date(text: str) -> datetime.date | None:
    with suppress(ValueError):
        return datetime.date.fromisoformat(text)
    return None


_TAG = r" {0,5}([A-Z]{2,4})[^\S\n]{0,2}[-–]"  # a wrapped line starts with six spaces
FORMAT = Dialect(
    "medline", r"PMID- ?\d", (_TAG,), _TAGS, openers=("PMID",), source="pubmed", publication=_publication
).format
