"""Where a search gets its postings: from the index, or by indexing the texts that may be hits."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bibmill.queries import lookup
from bibmill.queries.credits import INDEXED_CREDITS
from bibmill.queries.indexed_works import IndexedWorks
from bibmill.queries.reader import Sql, joined
from bibmill.queries.search_syntax import Query, Term, required, terms
from bibmill.queries.selection import Selection
from loaders.index import postings
from loaders.index.definitions import TEXTS_SQL
from loaders.index.tables import WORDS
from loaders.views import CHOSEN_CREDITS_SQL
from mr.model.tuples import rows_of

_LAST = "\U0010ffff"
_HINTS = 3  # by which the database narrows a scan. More gain little, and DuckDB takes minutes to plan hundreds


class Source(ABC):
    """Each gives the works numbers of its own."""

    @abstractmethod
    def rows(self, word: str, or_longer: bool) -> pa.Table:
        """Rows of WORDS."""

    @abstractmethod
    def works(self, numbers: np.ndarray) -> np.ndarray:
        """The works that some postings' numbers stand for, or -1 for those that are not selected."""

    @abstractmethod
    def ids(self, works: list[int]) -> list[str]: ...

    @abstractmethod
    def credits(self, works: list[int]) -> list[tuple]:
        """Rows that start with id, position and author."""


class Index(IndexedWorks, Source):
    def __init__(self, selection: Selection) -> None:
        super().__init__(selection.reader, selection.facets, selection.authors)

    def rows(self, word: str, or_longer: bool) -> pa.Table:
        query = "SELECT word, postings FROM {bibmill_index_words} WHERE word >= {word} AND word <= {last}"
        return self._reader.table(query, word=word, last=word + _LAST * or_longer)

    def ids(self, works: list[int]) -> list[str]:
        ids = dict(
            rows_of(self._reader.look_up("SELECT work, id FROM {bibmill_index_works} WHERE work IN {keys}", works))
        )
        return [ids[work] for work in works]

    def credits(self, works: list[int]) -> list[tuple]:
        return rows_of(self._reader.look_up(INDEXED_CREDITS, works))


class Scan(Source):
    """A posting's number is that of a row of texts."""

    def __init__(self, selection: Selection, query: Query) -> None:
        self._selection, self._reader = selection, selection.reader
        self._has_keywords = bool(self._reader.rows("SELECT 1 FROM {keywords} LIMIT 1"))
        words = pa.array({word for term, _ in terms(query) for word in term})
        starts = {term[-1] for term, _ in terms(query)}
        ids, rows, count = [], [WORDS.schema.empty_table()], 0
        hints = map(self._may_have_any, required(query)[:_HINTS])
        for texts in self._texts(joined("AND", [selection.where, *hints])):
            ids += texts["work"].chunks
            numbered = texts.set_column(0, "work", pa.array(np.arange(count, count := count + len(texts))))
            for found, places in postings.occurrences(numbered):
                needed = pc.is_in(found, words).to_numpy(zero_copy_only=False)
                for start in starts:
                    needed |= pc.starts_with(found, start).to_numpy(zero_copy_only=False)
                rows.append(postings.packed(found.filter(needed), places[needed]))
        self._rows = pa.concat_tables(rows)
        self._ids = pa.chunked_array(ids, pa.string()).combine_chunks().dictionary_encode()

    def rows(self, word: str, or_longer: bool) -> pa.Table:
        return self._rows.filter((pc.starts_with if or_longer else pc.equal)(self._rows["word"], word))

    def works(self, numbers: np.ndarray) -> np.ndarray:
        return self._ids.indices.to_numpy()[numbers]

    def ids(self, works: list[int]) -> list[str]:
        return self._ids.dictionary.take(pa.array(works, pa.int64())).to_pylist()

    def credits(self, works: list[int]) -> list[tuple]:
        query = CHOSEN_CREDITS_SQL.replace("{where}", "p.id IN {keys}")
        return rows_of(self._reader.look_up(query, self.ids(works), columns=Sql("")))

    def _texts(self, where: Sql) -> Iterator[pa.Table]:
        for table, query in TEXTS_SQL.items():
            if table != "keywords" or self._has_keywords:
                for batch in self._reader.stream(query, work=Sql("p.id"), where=where):
                    yield pa.table(batch)

    def _may_have_any(self, alternatives: list[Term]) -> Sql:
        def within(*columns: str) -> Sql:
            return joined("OR", (lookup.may_have(self._reader, it, term) for it in columns for term in alternatives))

        places = [within("p.title", "p.abstract")]
        if self._has_keywords:
            keyword = "p.id IN (SELECT publication_id FROM {keywords} WHERE {it})"
            places.append(self._reader.sql(keyword, it=within("keyword")))
        return self._selection.any_record(joined("OR", places))
