"""What can go wrong with a request, by what is to be done about it."""

from mr.errors import BibmillError


class Fault(BibmillError):
    """Asking again will not help."""


class Passing(Fault):
    """Worth another try."""


class Unavailable(Passing):
    """The host is down or busy, whichever page is asked for."""


class Refused(Fault):
    """bibmill's own rules forbid the request."""


class Halt(BibmillError):
    """A host wants no more requests for now."""

    def __init__(self, host: str, reason: str) -> None:
        super().__init__(reason)
        self.host = host


def quoted(text: str) -> str:
    """A server's words, fit for one line of a terminal."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text[:2000]).split())[:300]
