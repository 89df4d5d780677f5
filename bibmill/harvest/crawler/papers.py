"""A crawl's records, as each page gave them. Those of one paper are joined later, like any other duplicates."""

import json
from collections.abc import Iterator, Sequence

from bibmill.harvest.journal import Journal
from mr.clean.publications import to_batch
from mr.model.batch import Batch
from mr.model.publication import Author, Citation, Publication, content_id

BATCH_SIZE = 1000


class Papers:
    """The caller commits."""

    def __init__(self, journal: Journal) -> None:
        self._db = journal.db
        self.count: int = journal.value("SELECT count(*) FROM records")

    def add(self, publications: Sequence[Publication]) -> None:
        rows = [(content_id(each), json.dumps(each, default=vars)) for each in publications]
        self.count += self._db.executemany("INSERT OR IGNORE INTO records VALUES (?, ?)", rows).rowcount

    def unstored(self) -> Iterator[Batch]:
        waiting, order = self._db.execute("SELECT publication FROM records WHERE publication IS NOT NULL"), 0
        while rows := waiting.fetchmany(BATCH_SIZE):
            yield to_batch([_decoded(text) for (text,) in rows], order)
            order += len(rows)


def _decoded(text: str) -> Publication:
    publication = Publication(**json.loads(text))
    publication.authors = [Author(**author) for author in publication.authors]  # type: ignore[arg-type]
    publication.citations = [Citation(*citation) for citation in publication.citations]
    return publication
