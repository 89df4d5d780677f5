"""MEDLINE's tagged format, which PubMed's site saves as `.nbib` or `.txt`. Its columns are those of PubMed's XML."""

import datetime
import re
from contextlib import suppress

from mr.clean.names import person_name
from mr.model.publication import Author, Publication
from mr.sources.exports.references import Tags, TagValues, work_of
from mr.sources.exports.tagged import Dialect
from mr.sources.pubmed import NO_PMID, SITE, SUBTYPES

_TAGS = Tags(
    type="PMID",
    title="TI|TT|BTI",
    authors="",
    year="DP",
    venue="JT|TA|BTI",
    publisher="PB",
    volume="VI",
    number="IP",
    pages="",
    doi="AID|LID",
    abstract="AB",
    keywords="",
)
_ROLES = {"FAU": "author", "CN": "author", "FED": "editor"}
_LINKS = {"RIN": "RetractionIn", "ROF": "RetractionOf"}
_ORCID = re.compile(r"ORCID: \D*(\d{4})[- ]?(\d{4})[- ]?(\d{4})[- ]?(\d{3}[\dX])/?")


def _work(fields: TagValues, tags: Tags) -> Publication | str:
    fields = [(tag, " ".join(value.split())) for tag, value in fields]
    last = dict(fields)
    people: list[Author] = []
    keywords: TagValues = []
    rest: TagValues = []
    person, scheme = None, "nlm"
    for tag, value in fields:
        if tag in _ROLES:
            people.append(person := Author(value if tag == "CN" else person_name(value), _ROLES[tag]))
        elif person and tag == "AD":
            person.affiliation = "; ".join(filter(None, (person.affiliation, value)))
        elif person and tag == "AUID" and (orcid := _ORCID.fullmatch(value)):
            person.orcid = "-".join(orcid.groups())
        elif tag == "OTO":
            scheme = "author" if value == "NOTNLM" else value.lower()
        elif tag == "OT":
            keywords.append((value.lstrip("*"), scheme))
        elif tag not in ("PMID", "PG") and not (person and tag in ("AU", "ED")):  # those repeat a name with initials
            person = person if tag == "AUID" else None  # a later AD may be an investigator's
            keywords += [(value.partition("/")[0].lstrip("*"), "mesh")] * (tag == "MH")
            rest.append((tag, value))
    if not re.fullmatch(r"[0-9]{1,20}", pmid := last.get("PMID", "")):
        return NO_PMID
    work = work_of(rest, tags) or Publication("", extras=rest)
    signs = {value if tag == "PT" else _LINKS.get(tag) for tag, value in fields}
    work.source, work.id, work.url, work.pages = "pubmed", f"pmid:{pmid}", f"{SITE}{pmid}/", last.get("PG")
    work.type = "article" if "BTI" not in last else "incollection" if "TI" in last else "book"
    work.subtype = next((subtype for subtype, words in SUBTYPES.items() if signs.intersection(words)), None)
    work.authors, work.keywords = people, keywords
    with suppress(ValueError):
        work.modified = datetime.date.fromisoformat(last.get("LR", ""))
    return work


_TAG = re.compile(r" {0,5}([A-Z]{2,4})\s{0,2}[-–]")  # a wrapped line starts with six spaces
FORMAT = Dialect("medline", r"PMID- ?\d", _TAG, None, _TAGS, source="pubmed", work=_work).format
