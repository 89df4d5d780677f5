"""Which works of the index meet some filters, by their numbers there."""

import numpy as np

from bibmill.queries.reader import Reader
from loaders.index import postings
from loaders.index.tables import key


class IndexedWorks:
    def __init__(self, reader: Reader, by_filter: list[list[int]], authors: list[str]) -> None:
        """A work must have one facet of each filter, and one of the authors if any are given."""
        self._reader = reader
        filters = [self.numbers([f"{postings.FACET}{facet}" for facet in facets]) for facets in by_filter]
        if authors:
            query = "SELECT work FROM {bibmill_index_credits} WHERE person IN {persons}"
            filters.append(np.array(reader.column(query, persons=list(map(key, authors))), int))
        gone = self.numbers([postings.GONE])
        # By number. The last place stands for all higher ones.
        self._is_selected = np.ones(max(int(works.max(initial=0)) for works in (gone, *filters)) + 2, bool)
        self._is_selected[gone] = False
        for works in filters:
            meets = np.zeros_like(self._is_selected)
            meets[works] = True
            self._is_selected &= meets

    def works(self, numbers: np.ndarray) -> np.ndarray:
        """The same numbers, with -1 for those that are not selected."""
        return np.where(self._is_selected.take(numbers, mode="clip"), numbers.astype(np.int32), -1)

    def selected(self) -> np.ndarray:
        """The numbers of all selected works, rising."""
        count = self._reader.column("SELECT COALESCE(MAX(work) + 1, 0) FROM {bibmill_index_works}")[0]
        return np.flatnonzero(np.pad(self._is_selected, (0, max(count - len(self._is_selected), 0)), "edge")[:count])

    def numbers(self, words: list[str]) -> np.ndarray:
        """The postings of some facets' words."""
        values = self._reader.column("SELECT postings FROM {bibmill_index_words} WHERE word IN {words}", words=words)
        return postings.unpacked(values, postings.NUMBER)
