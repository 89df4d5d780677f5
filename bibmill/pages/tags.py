"""The first layer: meta tags, in the vocabularies of Highwire, Dublin Core, PRISM, EPrints and Open Graph."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import cast

from bibmill.pages.bylines import Person
from bibmill.pages.text import HAN, Element, letters, plain_text
from bibmill.pages.values import Texts

# Tags that mean the field, best first.
SURE = {
    "title": "citation_title eprints.title dc.title prism.title",
    "authors": "citation_author citation_authors eprints.creators_name dc.creator dc.creator.personalname"
    " dc.contributor.author dc.contributor",
    "year": "citation_publication_date citation_cover_date citation_date citation_year prism.coverdate"
    " prism.publicationdate eprints.date dc.issued dc.date.issued dc.date",
    "venue": "citation_journal_title citation_conference_title citation_conference citation_inbook_title"
    " citation_book_title prism.publicationname eprints.publication eprints.book_title eprints.event_title"
    " citation_dissertation_institution eprints.institution",
    "volume": "citation_volume prism.volume eprints.volume dc.citation.volume dc.source.volume",
    "number": "citation_issue prism.number eprints.number dc.citation.issue dc.source.issue",
    "pages": "citation_firstpage prism.startingpage citation_pages prism.pagerange eprints.pagerange"
    " dc.citation.spage dc.identifier.pagenumber",
    "last_page": "citation_lastpage prism.endingpage dc.citation.epage",
    "doi": "citation_doi prism.doi dc.identifier.doi doi eprints.doi eprints.id_number dc.identifier dc.identifier.uri",
    "abstract": "citation_abstract dc.abstract dc.description.abstract eprints.abstract",
    "keywords": "citation_keywords citation_keyword dc.keywords eprints.keywords prism.keyword",
    "url": "citation_abstract_html_url citation_public_url og:url prism.url",
    "genre": "citation_dissertation_name eprints.thesis_type eprints.type citation_article_type dc.type",
    "pmid": "citation_pmid",
    "arxiv": "citation_arxiv_id",
    "pdf": "citation_pdf_url eprints.document_url",
}
# Tags that may mean it, or may hold a teaser, a shelf mark or the site's own name: asked when the page shows nothing.
LOOSE = {
    "authors": "authors author article:author",
    "year": "citation_online_date dc.created dc.date.created datepublished article:published_time date dc.available",
    "venue": "citation_journal_abbrev citation_technical_report_institution citation_series_title",
    "citation": "dc.bibliographiccitation dc.identifier.citation dc.source dc.relation.ispartof",
    "doi": "eprints.official_url",
    "abstract": "dc.description abstract",
    "teaser": "description og:description twitter:description",
    "subjects": "dc.subject keywords keyword article:tag",
    "site": "og:site_name application-name",
}
_BESIDE_AUTHOR = ("citation_author_institution", "citation_author_affiliation", "citation_author_orcid")
_NO_METADATA = re.compile(r"viewport|theme-color|format-detection|referrer|msapplication|apple-|.*(?:csrf|token|verif)")


class Tags:
    """A page's meta tags. Where they come in two languages, those in the language of the page's title count."""

    def __init__(self, root: Element, head_title: str) -> None:
        self._all: list[tuple[str, str, str]] = []  # key, name as written, value
        self._values: dict[str, list[tuple[str, str]]] = {}  # key: value, language
        person = None
        for meta in root.iter("meta"):
            tag = cast("dict[str, str]", dict(meta.items()))
            name = tag.get("name") or tag.get("property") or tag.get("itemprop") or tag.get("id")
            if not name or not (value := tag.get("content", "").strip()) or not (key := _key(name)):
                continue
            if key == "citation_author":
                value = person = Person(value)
            elif key in ("dc.creator", "dc.creator.personalname", "eprints.creators_name"):
                value = Person(value)
            elif person and key == "citation_author_orcid":
                person.orcid = value
            elif person and key in _BESIDE_AUTHOR:
                person.affiliation = "; ".join(filter(None, (person.affiliation, plain_text(value))))
            self._all.append((key, name, value))
            self._values.setdefault(key, []).append((value, tag.get("xml:lang", tag.get("lang", ""))[:2].lower()))
        titles = next((self._values[key] for key in SURE["title"].split() if key in self._values), [("", "")])
        shown = (title for title in titles if letters(plain_text(title[0])) in letters(head_title))
        self._title, self._language = next(shown, titles[0]) if len(titles) > 1 else titles[0]
        self._stored = {"citation_reference", *(_BESIDE_AUTHOR if person else ())}

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def __getitem__(self, key: str) -> list[str]:
        found = self._values.get(key, [])
        if len(found) > 1 and all(language for _, language in found):
            found = [pair for pair in found if pair[1] == self._language] or found
        values = [value for value, _ in found]
        if len(values) > 1 and not "".join(values).isascii():
            # Unmarked translations: as many values in Chinese as not.
            same = [value for value in values if bool(HAN.search(value)) == bool(HAN.search(self._title))]
            if len(same) * 2 == len(values) and (values[: len(same)] == same or values[len(same) :] == same):
                return same
        return values

    def count(self, key: str) -> int:
        return len({value for value, _ in self._values.get(key, [])})

    def sure(self, field: str) -> Iterator[Texts]:
        if field == "title" and self._title:
            yield [self._title]
        yield from self._among(SURE.get(field, ""))

    def loose(self, field: str) -> Iterator[Texts]:
        return self._among(LOOSE.get(field, ""))

    def _among(self, keys: str) -> Iterator[Texts]:
        return (self[key] for key in keys.split() if key in self._values)

    def references(self) -> list[str]:
        return [value for key, _, value in self._all if key == "citation_reference"]

    def others(self, stored: set[str | None]) -> list[tuple[str, str]]:
        """The tags that say something other than the `stored` texts, each once."""
        kept = ((name, value) for key, name, value in self._all if key not in self._stored and value not in stored)
        return list(dict.fromkeys((name, str(value)) for name, value in kept))


@lru_cache(maxsize=4096)
def _key(name: str) -> str | None:
    """One spelling for a tag's dialects; none for a tag that is a browser setting or holds a secret."""
    name = name.strip().lower()
    name = re.sub(r"^(?:dcterms|dc)[.:]", "dc.", re.sub(r"^(?:bepress_citation|wkhealth)_", "citation_", name))
    return None if _NO_METADATA.match(name) else name.replace("prism:", "prism.")
