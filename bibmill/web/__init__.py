"""`bibmill serve`: a local site over the Python API."""

import logging
import os
import socket
from collections.abc import Callable

import waitress

from bibmill.web.app import create_app
from bibmill.web.site import NothingLoaded, Site
from mr.errors import BibmillError

_LOOPBACK = "127.0.0.1"
_LARGE = 50_000  # records


def serve(
    db: str | os.PathLike | None = None, prefix: str = "", port: int = 8765, say: Callable[[str], None] = print
) -> None:
    """Answer on loopback until Ctrl-C. The database need not exist yet: the first dropped file makes it."""
    site = Site(db, prefix)
    try:
        with site.reading() as reader:  # a wrong address or password shows here, in the terminal
            if not reader.has_index and reader.rows(f"SELECT 1 FROM {{publications}} LIMIT 1 OFFSET {_LARGE}"):
                say("Pages will be slow without an index. `bibmill index` builds one, and loads keep it current.")
    except NothingLoaded:
        say(f"{site.place} has no publications yet. Drop export files on the page to load them.")
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise BibmillError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Give --port another."
        ) from error
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    with listener:
        server = waitress.create_server(create_app(site), sockets=[listener], threads=8)
        say(f"Serving {site.place} at http://{_LOOPBACK}:{listener.getsockname()[1]}/ until Ctrl-C.")
        server.run()
