"""The second layer: JSON in a page's scripts, schema.org's JSON-LD or the state of the site's own application."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from bibmill.pages.bylines import Person
from bibmill.pages.text import Element, letters, plain_text
from bibmill.pages.values import Texts
from mr.clean.names import organisation, stated_name

Record = dict[str, Any]

# Keys in lower case and without `_`; a dot goes down into a value.
_KEYS = {
    "title": "title headline articletitle displaytitle name",
    "authors": "authors author creators creator authorlist",
    "year": "publicationyear pubyear publishyear year datepublished publicationdate pubdate publishdate published",
    "venue": "publicationtitle journaltitle journalname containertitle journal venue booktitle"
    " ispartof.ispartof.ispartof ispartof.ispartof ispartof",
    "volume": "volume volumenumber ispartof.volumenumber ispartof.ispartof.volumenumber",
    "number": "issue issuenumber ispartof.issuenumber",
    "pages": "startpage pagestart firstpage pagination",
    "last_page": "endpage pageend lastpage",
    "doi": "doi identifier @id sameas url",
    "abstract": "abstract abstracttext",
    "teaser": "description",
    "keywords": "authorkeywords keywords keyword",
    "pdf": "pdfurl pdfpath",
}
_NAME_PARTS = (("givenname", "firstname", "given"), ("familyname", "lastname", "family", "surname"))
_SCHOLARLY = {"ScholarlyArticle", "MedicalScholarlyArticle", "Thesis", "Chapter"}
_WRITTEN = _SCHOLARLY | {"Article", "Report", "Book", "CreativeWork", "Dataset", "TechArticle", "NewsArticle"}
_OBJECT_START = re.compile(r"""(?:^|[=(])\s*(?=[{\[]\s*["{])""")
_DECODER = json.JSONDecoder(strict=False)


class Scripts:
    """The records that describe this page's paper. Nothing is parsed until one is asked for."""

    def __init__(self, root: Element, title: str | None, head_titles: list[str]) -> None:
        self._scripts = [(script.get("type", ""), script.text or "") for script in root.iter("script")]
        self._title, self._head_titles = title, head_titles

    def __call__(self, field: str) -> Iterator[Texts]:
        for record in self._records:
            for path in _KEYS.get(field, "").split():
                value: Any = record
                for key in path.split("."):
                    value = _record(value).get(key)
                if value:
                    yield _people(value) if field == "authors" else _texts(_author_keywords(value))

    @property
    def declare_a_paper(self) -> bool:
        return any(_types(record) & _SCHOLARLY or "abstract" in record for record in self._records)

    @cached_property
    def _records(self) -> list[Record]:
        found: list[Record] = []
        for kind, text in self._scripts:
            if "ld+json" in kind:
                found += [each for each in _objects(text, ("@graph", "mainentity")) if _types(each) & _WRITTEN]
            elif '"abstract' in text:
                papers = (each for each in _objects(text) if each.get("abstract") or each.get("abstracttext"))
                found += [each for each in papers if _title(each) and ("authors" in each or "doi" in each)]
        # A page also embeds the papers that it recommends or lists.
        page = letters(" ".join([self._title or "", *self._head_titles])) if found else ""
        named = [record for record in found if _title(record) and _title(record)[:80] in page]
        is_shell = not self._title and len(page) < 40  # an application that sets its title only once it runs
        return named or (found if len(found) == 1 and is_shell else [])


def _objects(script: str, only_under: tuple[str, ...] = ()) -> Iterator[Record]:
    """Every object in the JSON values that a script holds or assigns."""
    end = 0
    for start in islice(_OBJECT_START.finditer(script), 50):
        if start.end() < end:
            continue
        try:
            value, end = _DECODER.raw_decode(script, start.end())
        except (ValueError, RecursionError):
            continue
        waiting = [value]
        while waiting:
            value = waiting.pop()
            if isinstance(value, list):
                waiting += reversed(value)
            elif isinstance(value, dict):
                yield (record := _record(value))
                waiting += [inner for key, inner in record.items() if not only_under or key in only_under]


def _record(value: Any) -> Record:
    if isinstance(value, list) and value:
        value = value[0]
    return {key.lower().replace("_", ""): inner for key, inner in value.items()} if isinstance(value, dict) else {}


def _types(record: Record) -> set[str]:
    return {name.rpartition("/")[2] for name in _texts(record.get("@type"))}


def _title(record: Record) -> str:
    return letters(plain_text(next((text for key in _KEYS["title"].split() for text in _texts(record.get(key))), "")))


def _texts(value: Any, depth: int = 4) -> list[str]:
    """The texts in a value, however it is wrapped: `"a"`, `["a"]`, `{"value": "a"}`, `[{"name": "a"}]`."""
    if isinstance(value, str | int) and not isinstance(value, bool):
        # JSON can spell half a surrogate pair, which no database takes.
        return [str(value).encode(errors="replace").decode()]
    if isinstance(value, list) and depth:
        return [text for inner in value for text in _texts(inner, depth - 1)]
    record = _record(value) if depth else {}
    key = next((key for key in ("value", "@value", "name", "fullname", "title", "text", "kwd") if key in record), None)
    return _texts(record[key], depth - 1) if key else []


def _author_keywords(value: Any) -> Any:
    """Of several groups of keywords, the authors'."""
    groups = value if isinstance(value, list) else []
    return [group for group in groups if "author" in str(_record(group).get("type")).lower()] or value


def _people(value: Any) -> list[str]:
    people: list[str] = []
    for entry in value if isinstance(value, list) else [value]:
        record = _record(entry)
        given, family = (plain_text(" ".join(_texts([record.get(key) for key in keys]))) for keys in _NAME_PARTS)
        stated = stated_name(family, given)
        names = _texts(record.get("name") or stated.text or entry)
        if not record or len(names) != 1:
            people += names
            continue
        person = Person(names[0])
        if "Organization" in _types(record):
            person.stated = organisation(plain_text(person))
        elif stated.given:
            person.stated = stated
        person.affiliation = "; ".join(map(plain_text, _texts(record.get("affiliation")))) or None
        person.orcid = " ".join(_texts([record.get(key) for key in ("orcid", "@id", "sameas", "identifier", "url")]))
        people.append(person)
    return people
