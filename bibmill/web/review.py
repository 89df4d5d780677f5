"""The queues of doubtful works and persons, and the decisions on them."""

import json

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bibmill.duplicates import decisions, lists
from bibmill.queries import formats
from bibmill.queries.reader import Reader
from bibmill.queries.work import Row, records
from bibmill.web.comparison import compared, side_by_side
from bibmill.web.details import persons
from bibmill.web.question import number
from bibmill.web.selected import csv_file
from bibmill.web.site import current
from mr.model.derived import decided

pages = Blueprint("review", __name__, url_prefix="/review")


def _pairs(reader: Reader, subject: str) -> dict[str, Row]:
    """The likeliest first, each by a key that tells whether a form still means it. A pair's `a` and `b` name its ends
    in a decision: persons by label, since two can have one ORCID."""
    rows = lists.doubtful(reader, with_records=False) if subject == "work" else lists.doubtful_persons(reader)
    end = "id" if subject == "work" else "author"
    pairs = [row | {"a": row[f"{end}_a"], "b": row[f"{end}_b"]} for row in rows.to_pylist()]
    return {json.dumps([pair[name] for name in ("a", "b", "id_a", "id_b")]): pair for pair in pairs}


def _stored_pairs(subject: str) -> dict[str, Row]:
    with current().reading() as reader:
        return _pairs(reader, subject)


@pages.get("/", defaults={"subject": "work"})
@pages.get("/persons", defaults={"subject": "person"})
def queue(subject: str) -> str:
    with current().reading() as reader:
        pairs = list(_pairs(reader, subject).items())
        at = min(number("at"), len(pairs))
        key, pair = pairs[at - 1] if pairs else (None, None)
        return render_template(
            "review.html",
            subject=subject,
            at=at,
            total=len(pairs),
            key=key,
            pair=pair,
            decided=decided(lists.decisions(reader), subject).to_pylist(),
            **(_sides(reader, subject, [pair["a"], pair["b"]]) if pair else {}),
        )


def _sides(reader: Reader, subject: str, ends: list[str]) -> Row:
    if subject == "work":
        both = records(reader, ends)
        return {"records": both, "rows": side_by_side(both)}
    two = persons(reader, ends)
    notes = compared("About", [person.identity.note or "" for person in two])
    return {"persons": two, "names": compared("Name", ends).cells, "notes": notes.cells}


@pages.post("/<any(work, person):subject>/<any(same, different):answer>")
def decide(subject: str, answer: str) -> ResponseReturnValue:
    """The next pair moves up to the place of the decided one."""
    site, at = current(), number("at")
    with site.turn():
        if pair := _stored_pairs(subject).get(request.form["pair"]):
            (decisions.join if answer == "same" else decisions.split)(pair["a"], pair["b"], site.db, prefix=site.prefix)
        else:
            site.notices.append("That pair had left the queue since the page was shown, so nothing was stored.")
    return redirect(url_for(".queue", subject=subject, at=at), 303)


@pages.post("/<any(work, person):subject>/undo")
def undo(subject: str) -> ResponseReturnValue:
    """Shows the pair that has come back. The form names the decision, so sending it twice takes back only one."""
    site, at = current(), number("at")
    with site.turn():
        before = _stored_pairs(subject)
        decisions.take_back(number("decision", 0), site.db, prefix=site.prefix)
        at = next((place for place, key in enumerate(_stored_pairs(subject), 1) if key not in before), at)
    return redirect(url_for(".queue", subject=subject, at=at), 303)


@pages.post("/<any(work, person):subject>/split")
def split_off(subject: str) -> ResponseReturnValue:
    """Corrects a wrong match on the page of a work or a person, and shows the record that has left them."""
    site, record = current(), request.form["record"]
    with site.turn():
        decisions.split(request.form["from"], record, site.db, prefix=site.prefix)
    now = "This record now stands apart from that work." if subject == "work" else "This work is now someone else's."
    site.notices.append(f"{now} Undo, under Review and {subject.title()}s, takes that back.")
    return redirect(url_for("details.work", id=record), 303)


@pages.get("/decisions.csv")
def saved() -> Response:
    """As `bibmill decisions --save` writes them."""
    with current().reading() as reader:
        return csv_file("decisions.csv", "".join(formats.csv(lists.decisions(reader).to_reader())))
