"""The errors of a request, by how they are handled."""

from mr.errors import BibmillError


class RequestError(BibmillError):
    """Asking again will not help."""


class TemporaryError(RequestError):
    """Worth another try."""


class HostUnavailable(TemporaryError):
    """The host is down or busy, whichever page is asked for."""


class NotAllowed(RequestError):
    """bibmill's own rules forbid the request."""


class WebPage(RequestError):
    """A service sent a page for people in the place of its records."""


class HostStopped(BibmillError):
    """A host wants no more requests for now."""

    def __init__(self, host: str, reason: str) -> None:
        super().__init__(reason)
        self.host = host


def quoted(text: str) -> str:
    """A server's words, fit for one line of a terminal."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text[:2000]).split())[:300]
