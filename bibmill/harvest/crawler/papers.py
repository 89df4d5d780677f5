"""A crawl's papers: one record each, however many pages show it, with all that any of them gave."""

import datetime
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any

from bibmill.harvest.crawler.keys import work_ids
from bibmill.harvest.job import Holdings
from bibmill.harvest.journal import Journal
from mr.model.batch import Batch
from mr.model.publication import Author, Publication, to_batch
from mr.model.tables import AUTHORSHIPS, EXTRAS, KEYWORDS, MAX_ID_LENGTH, PUBLICATIONS, Table

BATCH_SIZE = 1000
_SAVE = "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET work = excluded.work"
_FIELDS = [field.name for field in fields(Publication)]


class Papers:
    """The caller commits.

    A paper's alias is the id that it would have without its DOI. By that, a page without the DOI still finds it.
    """

    def __init__(self, journal: Journal) -> None:
        self._db = journal.db
        self.count: int = journal.value("SELECT count(*) FROM records")

    def add(self, works: Sequence[Publication]) -> None:
        if not works:
            return
        ids = work_ids([*works, *(replace(work, doi=None) for work in works)])
        for work, own, alias in zip(works, ids, ids[len(works) :], strict=False):
            own = own if len(own) <= MAX_ID_LENGTH else alias
            if own == alias:
                fuller = self._db.execute("SELECT id FROM records WHERE alias = ? LIMIT 2", (alias,)).fetchall()
                own = fuller[0][0] if len(fuller) == 1 else own
            earlier = self._db.execute("SELECT id, work FROM records WHERE id IN (?, ?)", (own, alias)).fetchall()
            for known, text in earlier:
                work = merged(_decoded(text), work) if text else work
                if known != own:
                    self._db.execute("DELETE FROM records WHERE id = ?", (known,))
            self._db.execute(_SAVE, (own, None if own == alias else alias, json.dumps(work, default=_encoded)))
            self.count += 1 - len(earlier)

    def unstored(self, holdings: Holdings) -> Iterator[Batch]:
        """Each paper is merged with what the database has of it, from an earlier run, crawl or saved page."""
        waiting, order = self._db.execute("SELECT id, alias, work FROM records WHERE work IS NOT NULL"), 0
        while rows := waiting.fetchmany(BATCH_SIZE):
            stored = _stored_works(holdings, [key for row in rows for key in row[:2] if key])
            works = []
            for own, alias, text in rows:
                work = _decoded(text)
                if own in stored:
                    work = merged(stored[own], work)
                if alias in stored and stored[alias].source == work.source:
                    work = merged(stored[alias], work)
                    works.append(Publication(work.source, alias, deleted=True))
                work.id = own
                works.append(work)
            yield to_batch(works, order)
            order += len(works)


def merged(old: Publication, new: Publication) -> Publication:
    """The richer of two readings of one paper, or of one page the newer, with its blanks filled from the other."""
    lead, other = (new, old) if new.url == old.url or _richness(new) >= _richness(old) else (old, new)
    work = Publication(**{name: getattr(lead, name) or getattr(other, name) for name in _FIELDS})
    work.source = new.source
    for name in ("title", "abstract"):  # a teaser is the start of the whole
        text, fuller = getattr(work, name) or "", getattr(other, name) or ""
        if len(fuller) > len(text) and fuller.startswith(re.sub(r"\s*(?:…|\.\.\.)$", "", text)):
            setattr(work, name, fuller)
    authors, rest = sorted((lead.authors, other.authors), key=len, reverse=True)
    twins = {author.name: author for author in rest}
    pairs = [(author, twins.get(author.name, author)) for author in authors]
    work.authors = [Author(a.name, a.role, a.orcid or b.orcid, a.affiliation or b.affiliation) for a, b in pairs]
    work.keywords = max(lead.keywords, other.keywords, key=len)
    names = {name for name, _ in lead.extras}
    work.extras = lead.extras + [extra for extra in other.extras if extra[0] not in names]
    return work


def _richness(work: Publication) -> tuple[int, int]:
    return sum(bool(getattr(work, name)) for name in _FIELDS if name != "id"), len(work.abstract or "")


def _encoded(value: object) -> object:
    return value.isoformat() if isinstance(value, datetime.date) else vars(value)


def _decoded(text: str) -> Publication:
    work = json.loads(text)
    work["authors"] = [Author(**author) for author in work["authors"]]
    work["modified"] = work["modified"] and datetime.date.fromisoformat(work["modified"])
    return Publication(**work)


def _stored_works(holdings: Holdings, ids: Sequence[str]) -> dict[str, Publication]:
    works = {
        row["id"]: Publication(**{name: value for name, value in row.items() if name in _FIELDS})
        for row in holdings(PUBLICATIONS, ids)
    }

    def in_order(table: Table) -> list[dict[str, Any]]:
        return sorted(holdings(table, list(works)), key=lambda row: row["position"])

    for row in in_order(AUTHORSHIPS):
        works[row["publication_id"]].authors.append(Author(row["name"], row["role"], row["orcid"], row["affiliation"]))
    for row in in_order(KEYWORDS):
        works[row["publication_id"]].keywords.append((row["keyword"], row["scheme"]))
    for row in in_order(EXTRAS):
        works[row["record_id"]].extras.append((row["name"], row["value"]))
    return works
