"""The errors that a user can fix. Any other exception is a bug and keeps its traceback."""


class BibmillError(Exception):
    """A fault of the input, the options or the surroundings. Its text names the cause and the remedy."""


class UsageError(BibmillError):
    """Options that are wrong in themselves or contradict each other."""


def printable(text: str) -> str:
    """A message that is safe to show: names from a file may hold control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in text)
