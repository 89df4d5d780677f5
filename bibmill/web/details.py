"""The pages of a work, a person and a venue. Ids and names go in the query, since they hold slashes and dots."""

from collections import Counter
from typing import NamedTuple

from flask import Blueprint, render_template, request

from bibmill.queries import authors, ranking
from bibmill.queries.author_page import citation_line
from bibmill.queries.listing import Listing, described
from bibmill.queries.namesakes import Identity, identities, spellings
from bibmill.queries.papers import Paper, counted, papers, topics
from bibmill.queries.reader import Reader
from bibmill.queries.work import work as find_work
from bibmill.web import charts
from bibmill.web.comparison import side_by_side
from bibmill.web.question import Question, number
from bibmill.web.selected import listed
from bibmill.web.site import current

pages = Blueprint("details", __name__)

_LISTED = 200  # citing works, or authors to choose from
_PAPERS = 50  # on a page


class Person(NamedTuple):
    name: str
    identity: Identity
    spellings: dict[str, str]
    papers: list[Paper]

    @property
    def years(self) -> Counter[int]:
        return Counter(paper.year for paper in self.papers if paper.year is not None)

    @property
    def coauthors(self) -> Counter[str]:
        return Counter(
            name for paper in self.papers for name in dict.fromkeys(paper.authors) if name and name != self.name
        )

    @property
    def venues(self) -> Counter[str]:
        return counted([(paper.id, paper.venue) for paper in self.papers if paper.venue])

    @property
    def can_split(self) -> bool:
        """dblp's persons stay as it has them. Their ids, unlike all others, have no prefix."""
        return len(self.papers) > 1 and ":" in (self.identity.person_id or "")


def persons(reader: Reader, labels: list[str]) -> list[Person]:
    known, written, theirs = identities(reader, labels), spellings(reader, labels), papers(reader, labels)
    return [Person(it, known[it], written[it], [paper for paper in theirs if paper.author == it]) for it in labels]


@pages.get("/work")
def work() -> str:
    everything = "all" in request.args
    with current().reading() as reader:
        found = find_work(reader, request.args["id"], with_extras=everything)
        id = found.fields["id"]
        return render_template(
            "work.html",
            work=found,
            authors=described(reader, [id])[0]["authors"],
            keywords=sorted(topics(reader, [id]), key=str.casefold),
            rows=side_by_side(found.records, everything),
            everything=everything,
            cited=described(reader, found.cited),
            citing=described(reader, found.citing[:_LISTED]),
        )


@pages.get("/person")
def person() -> str:
    with current().reading() as reader:
        try:
            found = authors.find(reader, request.args["name"])
        except authors.NoSuchAuthor as error:
            if not error.similar:
                raise
            return _choice(reader, error.name, error.similar)
        if len(found.closest) > 1:
            return _choice(reader, found.name, found.namesakes)
        (one,), page = persons(reader, [found.closest[0].name]), number("page")
        keywords = topics(reader, [paper.id for paper in one.papers])
    return render_template(
        "person.html",
        person=one,
        question=Question("", {"author": [one.name]}),
        namesakes=[author for author in found.namesakes if author.name != one.name],
        citations=citation_line(one.papers),
        keywords=keywords,
        bars=charts.per_year(one.years),
        works=one.papers[(page - 1) * _PAPERS : page * _PAPERS],
        page=page,
        pages=-(-len(one.papers) // _PAPERS),
    )


def _choice(reader: Reader, name: str, candidates: list[authors.Author]) -> str:
    shown = sorted(candidates, key=lambda author: -author.papers)[:_LISTED]
    known = identities(reader, [author.name for author in shown])
    return render_template("namesakes.html", name=name, total=len(candidates), shown=shown, known=known)


@pages.get("/venue")
def venue() -> str:
    question = Question("", {"venue": [request.args["name"]]})
    with current().reading() as reader:
        selection = question.filtered(reader)
        return render_template(
            "venue.html",
            name=request.args["name"],
            question=question,
            leaders=ranking.top(selection, limit=15).to_pylist(),
            **listed(Listing(selection)),
        )
