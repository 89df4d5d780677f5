"""`--years` and `--keep`: which records of a batch are loaded."""

import re
import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.years import YearRange
from mr.errors import UsageError
from mr.model.arrays import CODED, arrow, flags, is_among
from mr.model.batch import ORDER, Batch
from mr.model.tables import AFFILIATIONS, AUTHORSHIPS, EXTRAS, KEYWORDS, PUBLICATIONS

# The lists that a condition has beside the columns of `publications`: each one's table, column and choice of rows.
_LISTS = {
    "authors": (AUTHORSHIPS, "name", "role = 'author'"),
    "keywords": (KEYWORDS, "keyword", "true"),
    "institutions": (AFFILIATIONS, "institution", "true"),
    "countries": (AFFILIATIONS, "country", "true"),
    "rors": (AFFILIATIONS, "ror", "true"),
    "topics": (EXTRAS, "value", "name IN ('topic', 'subfield', 'field')"),
}
OF_AUTHORS = tuple(name for name, (table, _, _) in _LISTS.items() if table in (AUTHORSHIPS, AFFILIATIONS))
_local = threading.local()


@dataclass(frozen=True)
class Condition:
    years: YearRange
    sql: str | None

    def __post_init__(self) -> None:
        if self.sql is not None:  # a mistake in it shows before anything is read
            tables = {PUBLICATIONS, *(table for table, _, _ in _LISTS.values())}
            self._unmet({table.name: _empty(table.schema) for table in tables})

    def __str__(self) -> str:
        first, last = self.years
        terms = [f"year >= {first}"] * (first is not None) + [f"year <= {last}"] * (last is not None)
        return " AND ".join([*terms, *[f"({self.sql})" if terms else self.sql or ""] * bool(self.sql)])

    def reads(self, name: str) -> bool:
        """Whether it may depend on a column or list."""
        return re.search(rf"(?i)\b(?:{name}|columns)\b", self.sql or "") is not None

    def unmet(self, batch: Batch) -> np.ndarray:
        """The orders of the publications that are left out, rising. Deletions and dblp's persons never are."""
        if PUBLICATIONS.name not in batch:
            return np.empty(0, np.int64)
        publications = batch[PUBLICATIONS.name]
        orders, years = publications[ORDER].to_numpy(), publications["year"]
        is_met = np.ones(len(orders), bool)
        for compare, year in zip((pc.greater_equal, pc.less_equal), self.years, strict=True):
            if year is not None:
                is_met &= flags(compare(years, year))
        return np.union1d(orders[~is_met], self._unmet(batch) if self.sql else orders[:0])

    def _unmet(self, batch: Batch) -> np.ndarray:
        import duckdb

        if not hasattr(_local, "engine"):
            _local.engine = duckdb.connect(config={"threads": 1, "enable_external_access": False})
        engine: Any = _local.engine
        tables = {PUBLICATIONS.name: PUBLICATIONS}
        lists = ""
        for name in filter(self.reads, _LISTS):
            table, column, choice = _LISTS[name]
            tables[table.name] = table
            items = f"SELECT list({column} ORDER BY position) FROM _{table.name} WHERE {choice} AND {column} NOT NULL"
            lists += f", coalesce(({items} AND {ORDER} = p.{ORDER}), []) AS {name}"
        for name, table in tables.items():
            engine.register(f"_{name}", pa.table(batch.get(name) or _empty(table.schema)))
        try:
            records = engine.sql(f"SELECT *{lists} FROM _publications p")
            judged = records.select(ORDER, duckdb.SQLExpression(self.sql or "").alias("is_met"))
            if judged.types[1] != "BOOLEAN":
                raise UsageError(f"--keep {self.sql!r} is no condition. Write one such as \"type = 'article'\".")
            return judged.filter("is_met IS NOT TRUE").fetchnumpy()[ORDER]
        except duckdb.Error as error:
            reason = str(error).partition("\n")[0]
            columns = ", ".join(name for name in PUBLICATIONS.names if name != "duplicate_of")
            raise UsageError(
                f"--keep {self.sql!r} cannot be applied: {reason}\nIt has the columns {columns} and the lists "
                f"{', '.join(_LISTS)}, as in \"type = 'article' AND 'NL' IN countries\"."
            ) from None
        finally:
            for name in tables:
                engine.unregister(f"_{name}")


def without_records(batch: Batch, orders: np.ndarray) -> Batch:
    return {name: _without(rows, orders) if ORDER in rows.schema.names else rows for name, rows in batch.items()}


def _without(rows: pa.RecordBatch, orders: np.ndarray) -> pa.RecordBatch:
    """A dictionary is made anew, or it would keep the texts of all the rows."""
    rows = rows.filter(arrow(~is_among(rows[ORDER].to_numpy(), orders)))
    columns = [each.dictionary_decode().dictionary_encode() if each.type == CODED else each for each in rows.columns]
    return pa.RecordBatch.from_arrays(columns, schema=rows.schema)


def _empty(schema: pa.Schema) -> pa.RecordBatch:
    return pa.RecordBatch.from_pylist([], schema.append(pa.field(ORDER, pa.int64())))
