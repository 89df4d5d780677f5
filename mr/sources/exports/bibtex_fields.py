"""The fields of a BibTeX or BibLaTeX entry as a `Publication`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mr.clean.markup import unescape
from mr.clean.names import Name, is_organisation, organisation, read_name, stated_name
from mr.clean.tex import from_tex
from mr.model.publication import Publication
from mr.sources.exports.citations import split_scopus
from mr.sources.exports.mapping import publication_of
from mr.sources.exports.names import family_first, one_name_or_list, somebody, with_initials_first
from mr.sources.exports.sites import NOTES, SCOPUS_LINK, WOS_ORCIDS
from mr.sources.exports.tags import PerAuthor, Tags, TagValues

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_BRACED = re.compile(rf"(?!\{{\\[^A-Za-z]){_GROUP}")
_BRACED_FAMILY = re.compile(r"([^,]+) (\{[^\\{}][^{}]* [^{}]*\})")
_NAME_PART = re.compile(rf"([a-z-]+) ?= ?((?:{_GROUP}|[^,])*)")
_PROTECTED_COMMA = re.compile(r"\{[^{},]*,[^{},]*\}")  # `silt, {Carcinoma, Renal Cell}` is two keywords
_INITIALS = re.compile(r"[A-Z][A-Z. -]*")
_VERBATIM = frozenset({"key", "doi", "url", "file", "eprint", "biburl", "crossref"})
_NAMES = frozenset({"author", "editor"})
_ITEM_TO_A_LINE = frozenset({"cited-references", "affiliation", "orcid-numbers"})  # of Web of Science


def _read_names(texts: Sequence[str]) -> list[Name]:
    return with_initials_first(somebody(name for text in texts for name in _names(text)))


def _names(text: str) -> Iterator[Name]:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    listed = split_multiple_persons_names(text.removesuffix(" and"))
    for written in listed:
        written = written.strip(", ")
        plain = unescape(from_tex(written))
        if _BRACED.fullmatch(written):
            yield from _braced_names(plain)
        elif "=" in written and "family" in (parts := dict(_NAME_PART.findall(written))):
            prefix, family, given, suffix = (
                from_tex(parts.get(each, "")) for each in ("prefix", "family", "given", "suffix")
            )
            yield stated_name(prefix + ("" if prefix.endswith("'") else " ") + family, given, suffix)
        elif found := _BRACED_FAMILY.fullmatch(written):
            yield stated_name(from_tex(found[2]), from_tex(found[1]))
        else:
            yield from one_name_or_list(plain, is_alone=len(listed) == 1)


def _braced_names(text: str) -> list[Name]:
    """Braces mark an organisation, unless they hold what can only be people: `Tarn, B and Orm, CD`."""
    names = [read_name(part) for part in re.split(" and |; ", text)]
    if len(names) == 1:
        are_people = _INITIALS.fullmatch(names[0].given or "") and not is_organisation(text)
    else:
        are_people = all(
            name.given or (len(names) > 2 and not name.family and " " in name.text) for name in somebody(names)
        )
    return names if are_people else [organisation(text)]


_TAGS = Tags(
    type="entrytype",
    genre="type|document_type",
    title="title",
    authors="author",
    editors="editor",
    year="year",
    date="date|earlyaccessdate|early access date",
    venue="journal|journaltitle|booktitle|eventtitle",
    publisher="school|publisher|institution",
    volume="volume",
    number="number|issue",
    pages="pages",
    doi="doi",
    key="key",
    url="url|howpublished",
    abstract="abstract",
    keywords="keywords|keyword",
    index_terms="keywords-plus",
    cited_by="times-cited",
    addresses="affiliation|affiliations",
    pmid="pmid|pubmed_id|pubmed-id|pubmed",
    pmcid="pmcid",
    arxiv="eprint|arxiv|arxivid",
    accession="unique-id",
    issn="issn|eissn",
    isbn="isbn",
    read_names=_read_names,
    comma_lists=True,
    within={"note": NOTES},
)
_SCOPUS = replace(
    _TAGS,
    keywords="author_keywords",
    index_terms="keywords",
    references="references",
    split_references=split_scopus,
    within={"note": NOTES, "url": SCOPUS_LINK},
)
_WOS = replace(
    _TAGS,
    references="cited-references",
    addresses="",
    author_addresses="affiliation",
    orcids="orcid-numbers",
    read_names=lambda texts: family_first(_read_names(texts)),
    split_references=re.compile(r"\.?(?:\n|$)").split,
    comma_lists=False,
    per_author={
        # `Vell, Ann; Tarn, Bo, Reed Univ, Bath, England.`, perhaps without names, below the address for letters
        "author_addresses": PerAuthor(
            r"(?m)^(?!.*\((?:Corresponding|Reprint) Author\).*\n)"
            r"(?P<unnamed>(?:(?P<names>(?:[^;\n]+; )*[^,;\n]+"
            r"(?:, (?![^,\n]*\b(?:Univ|Inst|Coll|Acad|Hosp|Ctr)\b)[^,;(\n]+)?(?:, (?:[JS]r\.|[IVX]+))?)"
            r"(?:\(\w+ Author\))?, )?(?P<value>.+?))\.?$"
        ),
        "orcids": WOS_ORCIDS,
    },
)


def entry_publication(fields: TagValues) -> Publication:
    last = dict(fields)
    tags = _TAGS
    if last["key"].startswith(("WOS:", "ISI:")) or "cited-references" in last:
        tags = _WOS
        if last.get("title", "").startswith("{") and last.get("year", "{").startswith("{"):  # its older habit
            fields = [(name, value[1:-1] if _BRACED.fullmatch(value) else value) for name, value in fields]
    elif "author_keywords" in last or last.get("source") == "Scopus":
        tags = _SCOPUS
    elif last.get("eprinttype", "").lower() in ("pubmed", "pmid"):
        fields = [*fields, ("pmid", last.get("eprint", ""))]
    return publication_of([(name, _plain(name, value, tags)) for name, value in fields], tags)


def _plain(name: str, value: str, tags: Tags) -> str:
    if tags is _WOS and name in _ITEM_TO_A_LINE:
        return "\n".join(from_tex(line).strip() for line in value.split("\n"))
    value = " ".join(value.split())
    if name in _VERBATIM:
        return re.sub(r"\\url\b|\\(?=[_%&#~])|[{}]", "", value)
    if name == "keywords" and ";" not in value and _PROTECTED_COMMA.search(value):
        value = re.sub(rf"({_GROUP})|,", lambda found: found[1] or ";", value) + ";"
    return value if name in _NAMES else from_tex(value)
