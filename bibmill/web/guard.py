"""Keeps other sites out. The site has no login, so whatever can send it a request can change the database."""

import re

from flask import Response, request

_LOCAL = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]+)?", re.I)  # any port, for the sake of SSH tunnels
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def refusal() -> Response | None:
    """A page from the internet can point its own name at loopback, or send requests and forms here."""
    host = request.headers.get("Host", "")
    if not _LOCAL.fullmatch(host):
        reason = "bibmill answers only as 127.0.0.1 or localhost."
    elif (
        request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        or request.headers.get("Origin", f"http://{host}") != f"http://{host}"
        or not request.headers.get("Referer", f"http://{host}/").startswith(f"http://{host}/")
    ):
        reason = "bibmill takes no requests from other sites. Put its address into the address bar, and press Enter."
    else:
        return None
    return Response(reason, 403, mimetype="text/plain")


def protected(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")  # Back must not show a pair that is decided
    return response
