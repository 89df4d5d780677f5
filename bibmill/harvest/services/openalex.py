"""OpenAlex's API."""

import datetime
import os
from typing import Any

from bibmill.harvest.addresses import host_of
from bibmill.harvest.client import Reply
from bibmill.harvest.faults import Halt, Passing
from bibmill.harvest.services.fields import bare_orcid, plain_text, present
from bibmill.harvest.services.replies import known_form, read_items, read_json
from bibmill.harvest.services.service import Query, SearchService, Step
from mr.clean.names import person_name
from mr.model.publication import Author, Publication

_TYPES = {
    "book": "book",
    "book-chapter": "incollection",
    "reference-entry": "incollection",
    "conference-paper": "inproceedings",
    "dissertation": "phdthesis",
    "dataset": "data",
    "software": "data",
}
_SUBTYPES = {"preprint": "informal", "report": "informal", "review": "survey", "reference-entry": "encyclopedia"}


class OpenAlex(SearchService):
    name, source = "OpenAlex", "openalex"
    default_address = "https://api.openalex.org"
    page_size = 100
    delay = 0.1

    def __init__(self, query: Query) -> None:
        super().__init__(query)
        self.key = os.environ.get("OPENALEX_API_KEY", "").strip() or None

    async def step(self, position: Any, gathered: int) -> Step:
        first, last = self.query.first_year, self.query.last_year
        parameters = {
            "search": self.query.words,
            "filter": f"publication_year:{first or 1}-{last or 9999}" if first or last else None,
            "per_page": self.page_size,
            "cursor": position or "*",
            "api_key": self.key,
        }
        reply = await self.ask(parameters, "works")
        if reply.status == 429 and _is_spent(reply):
            advice = "" if self.key else ", and a free key in OPENALEX_API_KEY has a larger one"
            raise Halt(host_of(reply.url), f"today's budget is spent; it is renewed at midnight UTC{advice}")
        answer = read_json(reply)
        answer = answer if isinstance(answer, dict) else {}
        reply.check(str(answer.get("message") or answer.get("error") or ""))
        if "results" not in answer:
            raise Passing("a reply without a list of works")
        with known_form():
            items, cursor = answer["results"], answer["meta"].get("next_cursor")
            return Step(read_items(items, _work), cursor, not items or not cursor, int(answer["meta"]["count"]))


def _is_spent(reply: Reply) -> bool:
    """Status 429 stands both for a spent budget and for too many requests in a second."""
    left = reply.headers.get("x-ratelimit-remaining")
    return left == "0" or any(word in reply.body.lower() for word in (b"budget", b"daily", b"credits"))


def _work(item: dict[str, Any]) -> Publication:
    location, biblio = item.get("primary_location") or {}, item.get("biblio") or {}
    venue, kind = location.get("source") or {}, item.get("type") or ""
    at_conference = venue.get("type") == "conference" or location.get("raw_type") == "proceedings-article"
    pages = dict.fromkeys(filter(None, (biblio.get("first_page"), biblio.get("last_page"))))
    mesh = dict.fromkeys(heading.get("descriptor_name") for heading in item.get("mesh") or ())
    keywords = [keyword.get("display_name") for keyword in item.get("keywords") or ()]
    return Publication(
        "openalex",
        id="openalex:" + item["id"].rpartition("/")[2],
        type="inproceedings" if at_conference and kind == "article" else _TYPES.get(kind, "article"),
        subtype="retracted" if item.get("is_retracted") else _SUBTYPES.get(kind),
        title=plain_text(item.get("title") or item.get("display_name")),
        year=item.get("publication_year"),
        venue=venue.get("display_name") or location.get("raw_source_name"),
        volume=biblio.get("volume"),
        number=biblio.get("issue"),
        pages="-".join(pages),
        doi=item.get("doi"),
        url=location.get("landing_page_url") or item.get("doi") or item["id"],
        abstract=plain_text(_abstract(item.get("abstract_inverted_index") or {})),
        modified=datetime.date.fromisoformat(item["updated_date"][:10]) if item.get("updated_date") else None,
        authors=[_author(authorship) for authorship in item.get("authorships") or ()],
        keywords=[(word, "openalex") for word in keywords if word] + [(word, "mesh") for word in mesh if word],
        extras=present(
            openalex_type=kind,
            publisher=venue.get("host_organization_name"),
            issn=venue.get("issn"),
            language=item.get("language"),
            cited_by=item.get("cited_by_count"),
            pmid=((item.get("ids") or {}).get("pmid") or "").rpartition("/")[2],
            pdf=(item.get("best_oa_location") or location).get("pdf_url"),
            topic=[topic.get("display_name") for topic in item.get("topics") or ()],
            authors_truncated=item.get("is_authors_truncated") or None,  # a list gives the first 100
            cite=["openalex:" + work.rpartition("/")[2] for work in item.get("referenced_works") or ()],
        ),
    )


def _abstract(index: dict[str, list[int]]) -> str:
    return " ".join(word for _, word in sorted((place, word) for word, places in index.items() for place in places))


def _author(authorship: dict[str, Any]) -> Author:
    author = authorship.get("author") or {}
    places = authorship.get("raw_affiliation_strings") or [
        place.get("display_name") or "" for place in authorship.get("institutions") or ()
    ]
    name = person_name(author.get("display_name") or authorship.get("raw_author_name") or "")
    return Author(name, "author", bare_orcid(author.get("orcid")), "; ".join(places))
