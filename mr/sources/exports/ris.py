"""RIS. Databases give some of its tags meanings of their own."""

import re
from dataclasses import replace

from mr.model.publication import Publication
from mr.sources.exports.citations import split_scopus
from mr.sources.exports.mapping import publication_of
from mr.sources.exports.sites import EMBASE_ADDRESSES, NOTES, SCOPUS_LINK
from mr.sources.exports.tagged import Dialect
from mr.sources.exports.tags import PerAuthor, Tags, TagValues

_OVID_YEAR = re.compile(r" \d{4}//\s*")
_PSYCINFO_ID = re.compile(r" \d{4}-\d{5}-\d{3}\s*")
TAGS = Tags(
    type="TY",
    genre="M3",
    title="TI|T1|CT|BT",
    authors="AU|A1",
    editors="ED",
    secondary_authors="A2",
    year="PY|Y1",
    date="DA|C6",  # Web of Science has the date of early access in C6
    venue="JF|BT|JO|T2|JA|J2",  # beside one of the first three, T2 is a subtitle, a special issue or a series
    proceedings="C3",  # Cochrane and Web of Science use it for other things
    publisher="PB",
    volume="VL",
    number="IS",
    pages="SP",
    last_page="EP",
    doi="DO|DI|M3|L3",
    key="ID",
    url="UR|L2|LK",
    abstract="AB|N2",
    keywords="KW",
    references="CR",
    addresses="AD",
    pmid="PMID|PM",
    pmcid="PMCID|C2",
    accession="AN",
    issn="SN",
    isbn="SN",
    split_references=split_scopus,
    within={
        "N1": rf"^(?:Cited )?References: (?P<references>(?s:.+))|{NOTES}",
        "C3": r"PUBMED (?P<pmid>\d+)",
        "U1": r"(?P<pmid>\d+) \[PMID\]|(?P<pmcid>PMC\d+) \[PMCID\]",
        "AN": r"PMID: ?(?P<pmid>\d+)",
    },
)
_SCOPUS = replace(TAGS, pmid="C2", within={**TAGS.within, "UR": SCOPUS_LINK})
_PUBMED = replace(TAGS, pmid="AN")
_EMBASE = replace(
    TAGS,
    keywords="",
    index_terms="KW",
    proceedings="",
    addresses="",  # AD is the address for letters
    author_addresses="M1",
    pmid="C5",
    accession="U2",
    per_author={"author_addresses": EMBASE_ADDRESSES},
)
_EBSCO = replace(
    TAGS,
    keywords="",
    mixed_terms="KW",
    within={
        "N1": r"^Accession Number: (?P<accession>[^;. ]+)|Author-Supplied Keyword: (?P<keywords>[^;]+)"
        r"|(?:Affiliations?:|;) \d+ ?: (?P<addresses>[^;]+)"
    },
)
_OVID = replace(
    TAGS,
    genre="M3|PT",
    keywords="",
    index_terms="KW",
    addresses="",  # AD is the address for letters, or the publisher's town
    author_addresses="M1",
    orcids="AI",
    accession="ID|AN",
    per_author={
        # `(Vell, Tarn) Reed University, Bath, UK`, perhaps without the names
        "author_addresses": PerAuthor(r"^(?:\((?P<names>[^)]+)\) )?(?P<value>[^,]+,[^,]+,.+)", families=True),
        "orcids": PerAuthor(r"(?P<names>[^;,/]{1,99}, [^;,]{1,99}); ORCID: (?P<value>\S+\d{3}[\dX])"),
    },
)
_OVID_MEDLINE = replace(
    _OVID,
    index_terms="",
    mesh="KW",
    pmid="ID|AN",
    author_addresses="M2",
    per_author={**_OVID.per_author, "author_addresses": PerAuthor(r"^(?:(?P<names>[^,.]+, [^,.]+)\. )?(?P<value>.+)")},
)
_OVID_PSYCINFO = replace(
    _OVID,
    genre="PT",  # M3 is a subject class
    secondary_authors="",  # A2 has the authors of the references
    references="M1",
    split_references=str.splitlines,
    author_addresses="AD",
    per_author={**_OVID.per_author, "author_addresses": PerAuthor(r"^(?P<names>[^:]+): (?P<value>[^,]+,.+)")},
)


def _publication(fields: TagValues, tags: Tags) -> Publication:
    return publication_of(fields, _tags_of(dict(fields)))


def _tags_of(last: dict[str, str]) -> Tags:
    """By the marks of the database that wrote a record, given the last value of each tag."""
    database, link = last.get("DB", "").strip(), last.get("L2", "")
    if database == "Scopus":
        return _SCOPUS
    if "embase.com" in last.get("UR", "") and "U2" in last:
        return _EMBASE
    if (
        "ovidsp" in link
        or database.startswith("Ovid")
        or ("ID" in last and "A1" in last and "JF" in last and _OVID_YEAR.fullmatch(last.get("Y1", "")))
    ):
        if "&D=psy" in link or _PSYCINFO_ID.fullmatch(last.get("ID", "")):
            return _OVID_PSYCINFO
        return _OVID_MEDLINE if "MEDLINE" in database or "&D=med" in link else _OVID
    if database == "PubMed" or last.get("DP", "").strip() == "NLM":
        return _PUBMED
    return _EBSCO if "Subject Term: " in last.get("N1", "") else TAGS


_SPACED = r"[A-Za-z][A-Za-z0-9](?=[^\S\n]{2}|\t)|PMC?ID"
_BARE_END = r"ER(?=[ \t]*(?:\n[ \t]*(?:\n|TY\b|\Z)|\Z))"  # but a wrapped keyword may be `ER` too
_DASH = r"(?:[^\S\n]*[-–]|(?<=ER))"
_KNOWN = "|".join(sorted(TAGS.known - {"TY"}))
FORMAT = Dialect(
    "ris",
    r"(?i:TY)[ \t\xa0]+-",
    (
        # Where tags have two spaces after them, `T2 - weighted` and `CI - 1.2` are wrapped lines.
        rf"[ \t]*({_SPACED}|(?:{_KNOWN})(?= - (?:[^a-z]|http))|ER(?= -[ \t]*(?:\n|\Z))|{_BARE_END}){_DASH}",
        rf"[ \t]*({_SPACED}|(?!ER - \S)[A-Z][A-Z0-9](?=[^\S\n]-(?:\s|\Z))|{_BARE_END}){_DASH}",
    ),
    TAGS,
    openers=("TY",),
    end="ER",
    joint=r"TY  -(?:(?<=ER  -TY  -)|(?<=ER  - TY  -))",
    publication=_publication,
).format
