"""A search as typed, such as `(youth OR adolescent) "screen time" NOT adult`, as a tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TypeAlias

from loaders.index.folding import fold
from loaders.index.postings import LONGEST
from mr.errors import UsageError

Term: TypeAlias = tuple[str, ...]  # folded words that follow each other; the last is the start of a word


@dataclass(frozen=True)
class Not:
    part: "Query"


@dataclass(frozen=True)
class Joined:
    operator: str  # AND or OR
    parts: list["Query"]


Query: TypeAlias = Term | Not | Joined

_TOKEN = re.compile(r'["“„]([^"“”]+)["”“]|([()（）])|([^\s"“”()（），、；。：？！]+)')
_OPERATORS = ("AND", "OR", "NOT")
_DEEPEST = 50
_MOST_WORDS = 500  # each is a condition in one statement


def parse(text: str) -> Query:
    """NOT binds most tightly, then AND, which may be left out, then OR."""
    tokens = list(_tokens(text))
    if not (words := sum(len(token) for token in tokens if isinstance(token, tuple))):
        raise UsageError("There is no word to search for.")
    if words > _MOST_WORDS:
        raise UsageError(f"The search has {words:,} words, and may have {_MOST_WORDS}. Divide it into several.")
    tokens.reverse()
    query = _any(tokens, 0)
    if tokens:
        raise UsageError("The search closes a bracket that is not open. Put text with a lone bracket in double quotes.")
    if not required(query):
        raise UsageError("NOT only takes hits away from other words. Write `graph NOT neural`.")
    return query


def terms(query: Query, wanted: bool = True) -> Iterator[tuple[Term, bool]]:
    """Each term, and whether it is to occur or not."""
    if isinstance(query, Joined):
        for part in query.parts:
            yield from terms(part, wanted)
    else:
        yield from terms(query.part, not wanted) if isinstance(query, Not) else [(query, wanted)]


def required(query: Query) -> list[list[Term]]:
    """Lists of terms such that every hit has a term of each. The short lists of long words come first."""
    if not isinstance(query, Joined):
        return [] if isinstance(query, Not) else [[query]]
    parts = list(map(required, query.parts))
    if query.operator == "OR" and len(parts) > 1:
        return [[term for lists in parts for term in lists[0]]] if all(parts) else []
    return sorted(chain.from_iterable(parts), key=lambda terms: (len(terms), -max(map(len, terms[0]))))


def _tokens(text: str) -> Iterator[Term | str]:
    for phrase, bracket, word in _TOKEN.findall(text):
        if bracket:
            yield "(" if bracket in "(（" else ")"
        elif word in _OPERATORS:
            yield word
        elif term := tuple(fold(phrase or word).split()):
            if max(map(len, term)) >= LONGEST:
                raise UsageError(f"A word to search for must have fewer than {LONGEST} letters. Give its start.")
            yield term


def _any(tokens: list[Term | str], depth: int) -> Query:
    parts = [_all(tokens, depth)]
    while tokens and tokens[-1] == "OR":
        tokens.pop()
        parts.append(_all(tokens, depth))
    return Joined("OR", parts)


def _all(tokens: list[Term | str], depth: int) -> Query:
    parts = [_one(tokens, depth)]
    while tokens and tokens[-1] not in ("OR", ")"):
        if tokens[-2:] == [")", "("]:  # as in `main()`
            del tokens[-2:]
            continue
        if tokens[-1] == "AND":
            tokens.pop()
        parts.append(_one(tokens, depth))
    return Joined("AND", parts)


def _one(tokens: list[Term | str], depth: int) -> Query:
    if depth > _DEEPEST:
        raise UsageError(f"The search is nested more than {_DEEPEST} deep. Use fewer brackets.")
    token = tokens.pop() if tokens else None
    if isinstance(token, tuple):
        return token
    if token == "NOT":
        return Not(_one(tokens, depth + 1))
    if token != "(":
        raise UsageError(
            f"The search lacks a word {f'before {token}' if token else 'at its end'}. "
            "To search for the word AND, OR or NOT, write it in small letters."
        )
    inner = _any(tokens, depth + 1)
    if not tokens:
        raise UsageError("The search leaves a bracket open. Put text with a lone bracket in double quotes.")
    tokens.pop()
    return inner
