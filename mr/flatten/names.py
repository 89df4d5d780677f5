"""Names for tables and columns that every target takes, and that do not depend on the order of the input."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, pairwise
from typing import Self, TypeAlias

from mr.model.batch import ORDER
from mr.model.tables import BIBLIOGRAPHIC, RECORDS, REJECTS

MAX_BYTES = 63  # PostgreSQL's limit
# Only a database that has publications needs these names.
WITH_PUBLICATIONS = ("citations", "affiliations", "works", "work_citations", "record_inputs")
_OWN_TABLES = {*(table.name for table in (*BIBLIOGRAPHIC, RECORDS, REJECTS)), "credits", "documents", "loads"}
_OWN_STARTS = ("bibmill_", "_")  # of the metadata tables, and of what passes between the stages
_OWN_COLUMNS = ("_id", "_parent_id", "_position", "_row_number", "_load", "_document_id", "_deleted", ORDER)
_TARGETS_COLUMNS = ("DB_ROW_ID", "DB_TRX_ID", "DB_ROLL_PTR", "FTS_DOC_ID")  # InnoDB's
_SYSTEM_COLUMNS = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")  # PostgreSQL's
_FILLERS = ("and", "data", "for", "in", "info", "list", "of", "the")

Candidates: TypeAlias = list[list[str]]  # the names that a path could have, the best first, each as its steps


def joined(steps: Iterable[str]) -> str:
    """`us-patent-grant` and `@id` give `us_patent_grant_id`."""
    return re.sub(r"[^\w\u0300-\uffff]|[\U00010000-\U0010ffff]", "_", "_".join(step.lstrip("@") for step in steps))


def is_plural(name: str, of: str) -> bool:
    """Whether an element is named as a list of others, as `labels` and `label-list` are of `label`."""
    name, of = (re.sub("[-_.]", "", text).lower() for text in (name, of))
    return name in (f"{of}s", f"{of}es", f"{of[:-1]}ies", f"{of}set", f"{of}list")


def _mark(path: str) -> str:
    return hashlib.sha256(path.encode()).hexdigest()


def _folded(name: str) -> str:
    """The same text for names that some database takes for one."""
    plain = unicodedata.normalize("NFKD", name).casefold().upper()  # both, for ẞ and for the dotless ı
    return "".join(c for c in plain if not "\u0300" <= c < "\u0370").lower()


def _shorter(steps: list[str], keep_first: bool) -> Iterator[list[str]]:
    """Ever fewer words for a path. First go lists around their items, then repeats and fillers, then leading steps.

    study/events/serious_events/item_list/item: study_events_serious_events_item, study_events_serious_item, …
    """
    yield steps
    steps = [*steps[:keep_first], *(a for a, b in pairwise(steps[keep_first:]) if not is_plural(a, b)), *steps[-1:]]
    yield steps
    for start in range(keep_first, len(steps)):
        yield from (_without_repeats(steps[:keep_first] + steps[start:], said) for said in ((), _FILLERS))
    yield steps[-1:]


def _without_repeats(steps: list[str], needless: Iterable[str] = ()) -> list[str]:
    """Without the words that an earlier step has, or that are `needless`. The last step stays whole."""
    said, kept = set(needless), []
    for step in steps[:-1]:
        words = [word for word in joined([step]).split("_") if word.lower() not in said]
        said.update(word.lower() for word in words)
        kept += words
    return [*kept, steps[-1]]


def _distinguishing(steps: list[str], rivals: Iterable[list[str]], keep_first: bool) -> Iterator[list[str]]:
    """Ever fewer steps, which keep the first and the last in which the path differs from each of its rivals."""
    kept = {len(steps) - 1}
    for rival in rivals:
        own = [place for place, step in enumerate(steps) if step not in rival]
        kept.update(own[:1] + own[-1:])
    for start in range(keep_first, len(steps)):
        fewer = [step for place, step in enumerate(steps) if place < keep_first or place >= start or place in kept]
        yield from (fewer, _without_repeats(fewer))
    yield [steps[place] for place in sorted(kept)]


class Names:
    """Assigns names that no database takes for one that was assigned before."""

    def __init__(self, taken: Iterable[str], room: int, is_table: bool) -> None:
        self._taken, self._room, self._is_table = set(map(_folded, taken)), room, is_table

    @classmethod
    def for_tables(cls, taken: Iterable[str] = (), prefix: str = "") -> Self:
        return cls((*(_OWN_TABLES - {*WITH_PUBLICATIONS}), *taken), MAX_BYTES - len(prefix.encode()), True)

    @classmethod
    def for_columns(cls, chosen: bool = False) -> Self:
        """A name that a user has `chosen` is refused only by the target that cannot have it."""
        return cls((*_OWN_COLUMNS, *_TARGETS_COLUMNS, *_SYSTEM_COLUMNS * (not chosen)), MAX_BYTES, False)

    def is_free(self, name: str) -> bool:
        return _folded(name) not in self._taken and not self._starts_as_ours(name)

    def keep(self, name: str) -> str:
        """Take a name as it is."""
        self._taken.add(_folded(name))
        return name

    def give_all(self, candidates_by_path: dict[str, Candidates], named: Collection[str] = ()) -> dict[str, str]:
        """A name for each path that is not `named` yet. In a clash, the earlier path wins.

        A long name is shortened by its own path alone, so that it is the same whatever else the input has. Only
        where two paths then meet does each keep the steps that tell it from the other.
        """
        short = {path: self._short(candidates[0]) for path, candidates in candidates_by_path.items()}
        meeting: dict[str | None, list[str]] = {}
        for path, name in short.items():
            meeting.setdefault(name and _folded(name), []).append(path)
        for paths in (paths for name, paths in meeting.items() if name and len(paths) > 1):
            for path in (path for path in paths if short[path] != joined(candidates_by_path[path][0])):
                rivals = [candidates_by_path[other][0] for other in paths[:20] if other != path]
                short[path] = self._first_fit(_distinguishing(candidates_by_path[path][0], rivals, self._is_table))
        due = [path for path in candidates_by_path if path not in named]
        given = {path: self.keep(name) for path in due if (name := short[path]) and self.is_free(name)}
        return given | {path: self.give(path, candidates_by_path[path]) for path in due if path not in given}

    def give(self, path: str, candidates: Candidates) -> str:
        """The first name that is free; as a last resort, the best with some digits of the path's hash."""
        if self._starts_as_ours(joined(candidates[0])):
            candidates = [["x", steps[0].lstrip("_"), *steps[1:]] for steps in candidates]
        mark, best = _mark(path), self._short(candidates[0]) or joined(candidates[0])
        marked = (self._cut(best, mark[:length]) for length in (4, 8, 16))
        return self.keep(next(filter(self.is_free, chain(filter(None, map(self._short, candidates)), marked))))

    def _short(self, steps: list[str]) -> str | None:
        return self._first_fit(_shorter(steps, self._is_table and len(steps) > 1))

    def _first_fit(self, choices: Iterable[list[str]]) -> str | None:
        return next((name for name in map(joined, choices) if len(name.encode()) <= self._room), None)

    def _cut(self, name: str, mark: str) -> str:
        """With the mark at its end; if it is then too long, with the mark in place of its middle."""
        data, room = name.encode(), self._room - len(mark) - 2
        if len(data) <= room + 1:
            return f"{name}_{mark}"
        start, end = (part.decode(errors="ignore") for part in (data[: room // 3], data[room // 3 - room :]))
        return f"{start.rstrip('_')}_{mark}_{end.lstrip('_')}"

    def _starts_as_ours(self, name: str) -> bool:
        return self._is_table and _folded(name).startswith(_OWN_STARTS)
