"""Puts the pages together, and turns errors into pages."""

import jinja2
from flask import Flask, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from bibmill.queries.work import NoSuchWork
from bibmill.web import details, guard, inputs, review, selected
from bibmill.web.site import NothingLoaded, Occupied, Site
from bibmill.web.wording import FAULT, FILTERS, is_web_address
from mr.errors import BibmillError


def create_app(site: Site) -> Flask:
    app = Flask(__name__)
    app.extensions["bibmill"] = site
    app.jinja_options = {"undefined": jinja2.StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters |= FILTERS
    app.jinja_env.tests["web_address"] = is_web_address
    app.jinja_env.globals |= {"site": site, "request": request, "DOWNLOADS": selected.DOWNLOADS}
    app.before_request(guard.refusal)
    app.after_request(guard.protected)
    for module in (selected, details, review, inputs):
        app.register_blueprint(module.pages)
    app.register_error_handler(NothingLoaded, lambda error: redirect(url_for("inputs.show")))
    for kind in (BibmillError, Occupied, HTTPException):
        app.register_error_handler(kind, _explained)
    return app


def _explained(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        status, text = error.code or 500, error.description
        if status == 500:
            text = FAULT
    else:
        status, text = {Occupied: 503, NoSuchWork: 404}.get(type(error), 400), str(error)
    return render_template("error.html", status=status, text=text), status
