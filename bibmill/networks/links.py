"""From the tables `nodes` and `members` to weighted links, within bounds."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from bibmill.queries.reader import limited
from loaders.merge.scratch_db import ScratchDB


@dataclass(frozen=True)
class Bounds:
    """0 is no bound."""

    min_weight: int = 1
    max_nodes: int = 0
    max_links: int = 0
    max_authors: int = 0


_KEPT = """
CREATE TABLE kept AS SELECT * EXCLUDE (size), (row_number() OVER (ORDER BY size DESC, id) - 1)::INTEGER AS place
FROM (FROM nodes ORDER BY size DESC, id {limit});
CREATE TABLE shares AS SELECT via, place FROM members JOIN kept ON kept.id = node;
CREATE TABLE crowded AS SELECT via FROM shares GROUP BY via HAVING count(*) > nullif({most}, 0)
"""
_DIRECTED = "SELECT kept.place AS a, shares.place AS b, 1 AS weight FROM shares JOIN kept ON kept.id = via"
# A crowded work makes no links, but adds to the weight of those that other works make. So every weight is exact.
_UNDIRECTED = """
WITH few AS (FROM shares ANTI JOIN crowded USING (via)), pairs AS (
    SELECT one.place AS a, other.place AS b, count(*) AS weight
    FROM few one JOIN few other ON other.via = one.via AND one.place < other.place GROUP BY ALL
), crowds AS (SELECT place, list(hash(via)) AS vias FROM shares SEMI JOIN crowded USING (via) GROUP BY place)
SELECT a, b, (weight + coalesce(len(list_intersect(one.vias, other.vias)), 0))::INTEGER AS weight
FROM pairs LEFT JOIN crowds one ON one.place = a LEFT JOIN crowds other ON other.place = b
"""
_HEAVIEST = "(FROM links ORDER BY weight DESC, greatest(a, b), a, b {limit})"


def linked(scratch: ScratchDB, bounds: Bounds, noun: str, directed: bool) -> tuple[pa.Table, pa.Table, list[str]]:
    """The nodes, the links, and a sentence for each bound that left something out."""

    def count(table: str) -> int:
        return scratch.ask(f"SELECT count(*) FROM {table}")[0][0].as_py()

    if bounds.min_weight > 1:  # no link is heavier than its nodes
        scratch.ask(f"DELETE FROM nodes WHERE size < {bounds.min_weight}")
    scratch.ask(_KEPT.format(limit=limited(bounds.max_nodes).text, most=bounds.max_authors))
    scratch.ask(
        f"CREATE TABLE links AS FROM ({_DIRECTED if directed else _UNDIRECTED}) WHERE weight >= {bounds.min_weight}"
    )
    left_out = [
        f"Left out {total - most:,} of {total:,} {what}, the {which}. --max-{table} 0 keeps all."
        for table, most, what, which in (
            ("nodes", bounds.max_nodes, noun, "smallest"),
            ("links", bounds.max_links, "links", "lightest"),
        )
        if 0 < most < (total := count(table))
    ]
    if crowded := count("crowded"):
        left_out.append(
            f"Left out the links between authors who share only works with more than {bounds.max_authors:,} authors "
            f"({crowded:,} of the works). --max-authors 0 keeps all."
        )
    chosen = _HEAVIEST.format(limit=limited(bounds.max_links).text) if bounds.max_links else "links"
    links = scratch.ask(f"FROM {chosen} ORDER BY a, b")
    nodes = scratch.ask("SELECT * EXCLUDE (place) FROM kept ORDER BY place")
    ends = [links[end].to_numpy() for end in "ab"]
    if bounds.min_weight > 1:
        places = np.union1d(*ends)
        nodes, ends = nodes.take(places), [places.searchsorted(end).astype(np.int32) for end in ends]
    ids = nodes["id"].combine_chunks()
    source, target = (pa.DictionaryArray.from_arrays(end, ids) for end in ends)
    return nodes, pa.table({"source": source, "target": target, "weight": links["weight"]}), left_out
