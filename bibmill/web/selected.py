"""The pages of a selection: its works, charts, rankings and network, and its download."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

from flask import Blueprint, Response, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue

from bibmill import report
from bibmill.export import export
from bibmill.queries.listing import Listing
from bibmill.queries.top import Subject, rank
from bibmill.report.facts import gather
from bibmill.web import charts
from bibmill.web.graph import graph
from bibmill.web.question import Question, number
from bibmill.web.site import current
from mr.errors import BibmillError

pages = Blueprint("selected", __name__)

PAGE = 20
RANKED = 100
NETWORK_SIZES = (30, 60, 120)
DOWNLOADS = {
    "ris": "RIS, for screening tools",
    "bib": "BibTeX",
    "json": "CSL-JSON",
    "csv": "CSV",
    "xlsx": "Excel",
    "graphml": "Co-authors as GraphML",
    "html": "The report",
}


@pages.context_processor
def _shared() -> dict[str, Any]:
    return {"question": Question.asked()}


@pages.errorhandler(BibmillError)
def _beside_the_form(error: BibmillError) -> ResponseReturnValue:
    """A mistake in the words or filters is shown where it can be corrected."""
    return render_template("selection.html", problem=str(error)), 400


@pages.get("/")
def search() -> str:
    question = Question.asked()
    with current().reading() as reader:
        return render_template("search.html", **listed(Listing(question.filtered(reader), question.words)))


def listed(listing: Listing) -> dict[str, Any]:
    """What a template needs to show one page of works, and the counts of all."""
    page, counts = number("page"), listing.counts()
    return {
        "total": len(listing),
        "works": listing.page((page - 1) * PAGE, page * PAGE),
        "page": page,
        "pages": -(-len(listing) // PAGE),
        "counts": counts,
        "bars": charts.per_year(counts.years),
    }


@pages.get("/charts")
def overview() -> str:
    with current().reading() as reader:
        selection = Question.asked().selection(reader)
        selection.require_some()
        facts = gather(selection)
    return render_template("charts.html", facts=facts, **charts.of_report(facts))


@pages.get("/rankings")
def rankings() -> str:
    of: Any = request.args.get("of", "authors")
    by: Any = request.args.get("by")
    rows, lack = [], "No selected work has any."
    with current().reading() as reader:
        selection = Question.asked().selection(reader)
        try:
            rows = rank(selection, of, by, None, RANKED).to_pylist()
        except BibmillError as error:
            lack = str(error)
    return render_template("rankings.html", subjects=get_args(Subject), of=of, by=by, rows=rows, lack=lack)


@pages.get("/network")
def network() -> str:
    question, size = Question.asked(), min(number("size", NETWORK_SIZES[1]), NETWORK_SIZES[-1])
    kind: Any = request.args.get("kind", "coauthors")
    drawn, lack = None, "No two of the largest nodes are linked."
    with current().reading() as reader:
        selection = question.selection(reader)
        try:
            drawn = graph(question, selection, kind, size)
        except BibmillError as error:
            lack = str(error)
    return render_template("network.html", graph=drawn, lack=lack, kind=kind, size=size, sizes=NETWORK_SIZES)


@pages.get("/download")
def download() -> Response:
    """The file is written whole before it is sent, so a slow browser does not hold the database."""
    if (ending := request.args.get("format")) not in DOWNLOADS:
        abort(400, f"The format must be one of {', '.join(DOWNLOADS)}.")
    site = current()
    kind: Any = request.args.get("network")
    with TemporaryDirectory(prefix="bibmill-", ignore_cleanup_errors=True) as folder, site.reading() as reader:
        selection, path = Question.asked().selection(reader), Path(folder, f"works.{ending}")
        if ending == "html":
            report.write(selection, path)
        else:
            export(selection, path, None, kind)
        return send_file(path.open("rb"), as_attachment=True, download_name=f"{Path(site.name).stem}.{ending}")


def csv_file(name: str, text: str) -> Response:
    return Response(text, mimetype="text/csv", headers={"Content-Disposition": f"attachment; filename={name}"})
