"""Crossref's REST API."""

import datetime
import re
from typing import Any

from bibmill.harvest.addresses import host_of
from bibmill.harvest.client import Reply, contact
from bibmill.harvest.faults import Passing
from bibmill.harvest.services.fields import bare_orcid, plain_text, present
from bibmill.harvest.services.replies import known_form, read_items, read_json
from bibmill.harvest.services.service import SearchService, Step
from mr.clean.markup import unescape
from mr.clean.names import person_name
from mr.model.publication import Author, Publication

_TYPES = {
    "proceedings-article": "inproceedings",
    "proceedings": "proceedings",
    "dissertation": "phdthesis",
    **dict.fromkeys(("book", "monograph", "edited-book", "reference-book", "book-set"), "book"),
    **dict.fromkeys(("book-chapter", "book-section", "book-part", "reference-entry"), "incollection"),
    **dict.fromkeys(("dataset", "database", "component"), "data"),
}
_SUBTYPES = {"posted-content": "informal", "report": "informal", "reference-entry": "encyclopedia"}


class Crossref(SearchService):
    """Its cursor can be the same on every page, with the place kept by the server, and it expires in minutes.

    So a reply that was lost, or a run that was stopped, may have used up a page. Who wants the best hits starts again
    then; who wants all goes on, and makes another pass if the list turns out short.
    """

    name, source = "Crossref", "crossref"
    default_address = "https://api.crossref.org"
    page_size = 1000
    delay = 1.0  # until its headers say
    _in_step = False  # the last request of this run was answered

    async def step(self, position: Any, gathered: int) -> Step:
        cursor, read, total = position or ("*", 0, 0)
        if not cursor:
            return self._again(gathered, total)
        if not self._in_step and self.limit and self.limit < total:
            cursor, read = "*", 0
        self._in_step = False
        years = {"from-pub-date": self.query.first_year, "until-pub-date": self.query.last_year}
        parameters = {
            "query": self.query.words,
            "filter": ",".join(f"{name}:{year}" for name, year in years.items() if year) or None,
            "sort": "score",  # not the default once there is a cursor
            "order": "desc",
            "rows": self.page_size,
            "cursor": cursor,
            "mailto": contact(),
        }
        reply = await self.ask(parameters, "works")
        self._obey_rate(reply)
        self._in_step = reply.status == 429  # turned away before the cursor moved
        if reply.status in (400, 404) and cursor != "*":
            return self._again(gathered, total)
        answer = read_json(reply)
        message = answer.get("message") if isinstance(answer, dict) else None
        reply.check(_complaint(message))
        if not isinstance(message, dict) or "items" not in message:
            raise Passing("a reply without a list of works")
        self._in_step = True
        with known_form():
            items, cursor, counted = message["items"], message.get("next-cursor"), int(message["total-results"])
            batches = read_items(items, _work)
        read, total = read + len(items), counted if items else max(total, counted)
        if not items and max(read, gathered) < total:
            return self._again(gathered, total)
        return Step(batches, [cursor, read, total], not items or read >= total, total)

    def _again(self, gathered: int, total: int) -> Step:
        return Step([], ["*", 0, total], gathered >= total or self.is_stuck(gathered), total)

    def _obey_rate(self, reply: Reply) -> None:
        limit = reply.headers.get("x-rate-limit-limit", "")
        interval = re.fullmatch(r"([0-9]+)s", reply.headers.get("x-rate-limit-interval", ""))
        if interval and limit.isdecimal() and int(limit):
            self.client.paces[host_of(reply.url)].delay = int(interval[1]) / int(limit)


def _complaint(message: object) -> str:
    if isinstance(message, list):
        return "; ".join(str(part.get("message", "")) for part in message if isinstance(part, dict))
    return message if isinstance(message, str) else ""


def _work(item: dict[str, Any]) -> Publication:
    def first(name: str) -> str | None:
        return plain_text(next(iter(item.get(name) or ()), None))

    title, subtitle = first("title"), first("subtitle")
    if title and subtitle and subtitle.lower() not in title.lower():
        title += f" {subtitle}" if title[-1] in ":?!." else f": {subtitle}"
    kind = item.get("type", "")
    retracted = any(update.get("type") == "retraction" for update in item.get("updated-by") or ())
    containers = item.get("container-title") or [None]  # a chapter has its series first, then its book
    institutions = item.get("institution") or [{}]
    venue = containers[0 if kind == "journal-article" else -1] or institutions[0].get("name") or item.get("publisher")
    deposited = (item.get("deposited") or {}).get("date-time")
    return Publication(
        "crossref",
        id=f"crossref:{item['DOI'].lower()}",
        type=_TYPES.get(kind, "article"),
        subtype="retracted" if retracted else _SUBTYPES.get(kind),
        title=title,
        year=_year(item),
        venue=plain_text(venue),
        volume=item.get("volume"),
        number=item.get("issue"),
        pages=item.get("page") or item.get("article-number"),
        doi=item["DOI"],
        url=item.get("URL"),
        abstract=plain_text(item.get("abstract")),
        modified=datetime.date.fromisoformat(deposited[:10]) if deposited else None,
        authors=[_author(person, role) for role in ("author", "editor") for person in item.get(role) or ()],
        keywords=[(subject, "subject") for subject in item.get("subject") or ()],
        extras=present(
            crossref_type=kind,
            publisher=item.get("publisher"),
            original_title=item.get("original-title"),
            series=containers[:-1] if kind != "journal-article" else None,
            event=(item.get("event") or {}).get("name"),
            issn=item.get("ISSN"),
            isbn=item.get("ISBN"),
            language=item.get("language"),
            cited_by=item.get("is-referenced-by-count"),
            license=list(dict.fromkeys(terms.get("URL") for terms in item.get("license") or ())),
            funder=[funder.get("name") for funder in item.get("funder") or ()],
            cite=[reference.get("DOI") for reference in item.get("reference") or ()],
        ),
    )


def _year(item: dict[str, Any]) -> int | None:
    """A date that is not known comes as `[[null]]`, and a thesis may have only the day of its approval."""
    dates = ((item.get(name) or {}).get("date-parts") or [[]] for name in ("issued", "published", "approved"))
    return next((parts[0][0] for parts in dates if parts[0] and parts[0][0]), None)


def _author(person: dict[str, Any], role: str) -> Author:
    given, family, suffix = (person.get(part) or "" for part in ("given", "family", "suffix"))
    spaced = f"{given} {family} {suffix}"
    name = person.get("name") or (spaced if spaced.isascii() or suffix else person_name(f"{family}, {given}"))
    places = "; ".join(place["name"] for place in person.get("affiliation") or () if place.get("name"))
    return Author(unescape(name), role, bare_orcid(person.get("ORCID")), unescape(places))
