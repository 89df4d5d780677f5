"""A user's words as a query that arXiv's API takes and that means what the user meant."""

import re
from collections.abc import Iterator

from mr.errors import UsageError

_FIELD = r"(?:ti|title|au|abs|co|jr|cat|rn|id|doi|all|submittedDate|lastUpdatedDate):"
_TOKEN = re.compile(rf'{_FIELD}|[()]|"[^"]*"|\[[^]]*\]|[^\s()"]+')
_OPERATORS = {"AND": "AND", "OR": "OR", "ANDNOT": "ANDNOT", "NOT": "ANDNOT"}
_PROSE = ("all:", "ti:", "abs:", "co:")
# Lucene's list. arXiv does not index them in prose, so a query that demands one finds nothing.
_STOP_WORDS = re.compile(
    r"(?i)(?:\W|\b(?:a|an|and|are|as|at|be|but|by|for|if|in|into|is|it|no|not|of|on|or|such|that|the|their|then|there"
    r"|these|they|this|to|was|will|with)\b)*"
)


def search_query(words: str) -> str:
    """Every term gets a field and an operator, since arXiv would take bare words as alternatives.

    >>> search_query('theory of mind ti:(graph OR "social network") NOT planar')
    'all:theory AND all:mind AND ( ti:graph OR ti:"social network" ) ANDNOT all:planar'
    """
    tokens, query = iter(_TOKEN.findall(words)), ""
    for group in iter(lambda: _group(tokens, "all:"), None):  # more than one only after a stray `)`
        query = f"{query} AND {group}" if query and group else query or group
    if not query:
        raise UsageError(f"arXiv does not index any of the words {words!r}; add a less common one")
    return query


def _group(tokens: Iterator[str], default: str) -> str | None:
    """The terms up to the next `)`. None if no token is left."""
    parts: list[str] = []
    operator, field, token = "AND", default, None
    for token in tokens:
        if token == ")":
            break
        if token in _OPERATORS:
            operator = _OPERATORS[token]
        elif re.fullmatch(_FIELD, token):
            field = token.replace("title:", "ti:")
        else:
            if term := _term(token, tokens, field):
                parts += [operator, term] if parts or operator == "ANDNOT" else [term]
            # In `graph OR the network` the operator belongs to the word after the one that is dropped.
            operator, field = "AND" if term else operator, default
    return None if token is None else " ".join(parts)


def _term(token: str, tokens: Iterator[str], field: str) -> str | None:
    if token == "(":
        return (inner := _group(tokens, field)) and f"( {inner} )"
    return None if field in _PROSE and _STOP_WORDS.fullmatch(token) else field + token.strip(":")
