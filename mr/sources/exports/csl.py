"""CSL-JSON, as Zotero, Pandoc and doi.org write it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from mr.clean.names import Name, organisation, read_name, stated_name
from mr.errors import BibmillError
from mr.inputs.files import Input
from mr.model.publication import Author, Publication
from mr.sources.exports.authors import ORCID
from mr.sources.exports.blocks import read_whole, text_of
from mr.sources.exports.mapping import publication_of
from mr.sources.exports.names import NOBODY
from mr.sources.exports.sites import NOTES
from mr.sources.exports.tags import Tags
from mr.sources.source import Format, Head, Item, Unreadable

_TAGS = Tags(
    type="type",
    genre="genre",
    title="title",
    year="issued",
    date="available-date|original-date",
    venue="container-title|container-title-short|journalAbbreviation",
    proceedings="event-title|event",
    publisher="publisher",
    volume="volume",
    number="issue",
    pages="page|page-first",
    doi="DOI",
    url="URL",
    abstract="abstract",
    keywords="keyword|categories",
    cited_by="is-referenced-by-count",
    pmid="PMID",
    pmcid="PMCID",
    arxiv="number",
    issn="ISSN",
    isbn="ISBN",
    comma_lists=True,
    within={"note": NOTES + r"|DOI: (?P<doi>10\.\S+)"},
)
_TYPES = (
    "article(?:-[a-z]+)?|journal-article|book|chapter|paper-conference|thesis|report|webpage|document|manuscript"
    "|dataset|software|patent|speech|entry[a-z-]*|post[a-z-]*"
)
_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_TYPE = re.compile(rf'"type"\s*:\s*"(?:{_TYPES})"')
_VARIABLE = re.compile(r'"(?:issued|container-title|family|literal|citation-key)"\s*:|"title"\s*:\s*"')
_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")  # so an array, one item, an item to a line and joined files are all read


def claims(head: Head) -> bool:
    text = text_of(head)
    return bool(_START.match(text) and _TYPE.search(text) and _VARIABLE.search(text))


def read(input: Input, encoding: str | None) -> Iterator[Item]:
    block = read_whole(input, encoding)
    text, end, decoder = block.decoded, 0, json.JSONDecoder(strict=False)
    while (start := _BETWEEN.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        try:
            item, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise BibmillError(f"{input.name} is cut off or is not valid JSON: {error}.") from None
        is_wrapped = isinstance(item, dict) and isinstance(item.get("items"), list)
        for each in item["items"] if is_wrapped else [item]:
            if isinstance(each, dict) and ("type" in each or "title" in each):
                yield _publication(each)
            else:
                yield Unreadable(
                    block.offset_of(start), "it is no CSL item, which has a type or a title", json.dumps(each)
                )


def _publication(item: dict[str, Any]) -> Publication:
    people = [
        author
        for role in ("author", "editor")
        if isinstance(item.get(role), list)
        for person in item.pop(role)
        if not NOBODY.fullmatch((author := _author(person, role)).name)
    ]
    publication = publication_of([(name, text) for name in item if name for text in _texts(item[name])], _TAGS)
    if item.get("type") == "article" and "container-title" not in item:  # as CSL calls a preprint
        publication.subtype = publication.subtype or "informal"
    publication.authors = people
    return publication


def _author(person: Any, role: str) -> Author:
    if not isinstance(person, dict):
        return Author.named(read_name(str(person or "")), role)
    listed = person.get("affiliation")
    places = [each.get("name") for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    orcid = ORCID.search(str(person.get("ORCID")))
    affiliation = "; ".join(map(str, filter(None, places))) or None
    return Author.named(_name(person), role, orcid=orcid and orcid[0], affiliation=affiliation)


def _name(person: dict[str, Any]) -> Name:
    def joined(*parts: str) -> str:
        return re.sub(r"(?<=\bd['’]) ", "", " ".join(str(person[part]) for part in parts if person.get(part)))

    if literal := joined("literal") or joined("name"):
        return organisation(literal)
    return stated_name(
        joined("non-dropping-particle", "family"), joined("given", "dropping-particle"), joined("suffix")
    )


def _texts(value: Any) -> list[str]:
    """A date as `2019-7-1`; a list as its items."""
    match value:
        case None:
            return []
        case {"date-parts": [[*parts], *_]} if any(parts):
            return ["-".join(map(str, parts))]
        case {"raw": str(text)} | {"literal": str(text)} | str(text):
            return [text]
        case list():
            return [each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in value]
    return [json.dumps(value, ensure_ascii=False)]


FORMAT = Format("csl-json", "file", claims, read)
