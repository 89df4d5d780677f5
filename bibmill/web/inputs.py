"""The page of the inputs: dropping and removing files, and the counts for a PRISMA flow diagram."""

import io
import json
import os
from pathlib import Path

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bibmill.contents import Info, InputCounts, info
from bibmill.export.csv import write_rows
from bibmill.progress import some
from bibmill.removal import remove as remove_loads
from bibmill.web.selected import csv_file
from bibmill.web.site import NothingLoaded, Occupied, current
from bibmill.web.uploads import Upload, discard
from mr.errors import BibmillError

pages = Blueprint("inputs", __name__, url_prefix="/inputs")


def _info() -> Info:
    try:
        with current().reading(publications=False) as reader:
            return info(reader, all_tables=False)
    except NothingLoaded:
        return Info(str(current().place))


@pages.app_template_filter()
def known_as(input: str) -> str:
    """A dropped file goes by its own name, and any other input by the one that it was loaded under."""
    return input.removeprefix(f"{current().folder}{os.sep}")


@pages.get("/")
def show() -> str:
    return render_template("inputs.html", info=_info())


@pages.get("/counts.csv")
def counts() -> Response:
    found = _info()
    rows = [(known_as(each.input), each.records, each.works, each.only_here) for each in found.inputs]
    rows.append(("(all inputs)", found.records, found.works, None))
    write_rows(text := io.StringIO(), ["input", "records", "works", "only_here"], rows)
    return csv_file("counts.csv", text.getvalue())


@pages.post("/load")
def load() -> Response:
    """Answers with a line of JSON for each of the load's events, as it happens."""
    if not (files := request.files.getlist("files")):
        abort(400, "No file was sent.")
    options = {"skip_bad": "skip_bad" in request.form, "encoding": request.form.get("encoding")}
    try:
        events = Upload(current(), files, **options).events()
    except (BibmillError, Occupied) as error:
        events = iter([{"outcome": "failed", "text": str(error)}])
    return Response((json.dumps(event) + "\n" for event in events), mimetype="application/jsonl")


@pages.post("/remove")
def remove() -> ResponseReturnValue:
    site, named = current(), (request.form["input"], request.form.getlist("load", int))
    with site.turn():
        inputs = _info().inputs
        # Another input may have got the numbers since the page was shown.
        if not (going := next((each for each in inputs if (each.input, each.loads) == named), None)):
            abort(409, "That input has changed or gone since the page was shown. Nothing was removed.")
        removal = remove_loads(db=site.db, load=going.loads, prefix=site.prefix)
        if (copy := _copy(going)) and copy not in (_copy(each) for each in inputs if each is not going):
            discard([copy], site.folder)
    site.notices.append(f"Removed {known_as(going.input)}, with {some(removal.deleted, 'record')} that only it had.")
    if removal.orphaned:
        site.notices.append(f"{some(removal.orphaned, 'record')} that it had replaced will keep its version.")
    return redirect(url_for(".show"), 303)


def _copy(input: InputCounts) -> Path | None:
    """The dropped file that an input is, or is a member of."""
    path = Path(input.input)
    return next((each for each in (path, *path.parents) if each.parent == current().folder and each.is_file()), None)
