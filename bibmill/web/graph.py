"""A selection's network, as `network.js` draws it."""

import re
from collections import Counter
from typing import Any

from flask import url_for

from bibmill import networks
from bibmill.progress import some
from bibmill.queries import coauthors, ranking
from bibmill.queries.network_options import Kind
from bibmill.queries.selection import Selection
from bibmill.queries.work import Row
from bibmill.report.communities import communities
from bibmill.web.charts import colour
from bibmill.web.question import Question
from bibmill.web.wording import doi_address, phrase
from mr.model.tuples import rows_of

_LINKS = 5  # for each node; more would only blacken the picture
_COUNTS = {"papers": "work", "citations": "citation", "references": "reference"}


def graph(question: Question, selection: Selection, kind: Kind, size: int) -> dict[str, Any]:
    """Of the `size` largest nodes, those that have a link. Each group's stand together."""
    if kind == "coauthors":  # from the index, whereas `build` reads all of the selection
        leaders = ranking.top(selection, limit=size).select(["author", "papers"])
        rows = [{"id": name, "label": name, "papers": papers} for name, papers in rows_of(leaders)]
        weights = coauthors.shared_works(selection, leaders["author"].to_pylist())
    else:
        network = networks.build(selection, kind, {"max_nodes": size})
        rows, weights = network.nodes.to_pylist(), Counter({(a, b): weight for a, b, weight in rows_of(network.links)})
    links = _strongest(weights)
    linked = {id for pair in links for id in pair}
    nodes = {row["id"]: _node(question, kind, size, row) for row in rows if row["id"] in linked}
    groups = communities(list(nodes), links)
    return {
        "nodes": [nodes[id] | {"colour": colour(place)} for place, group in enumerate(groups) for id in group],
        "links": [[*pair, weight] for pair, weight in links.items()],
        "loners": len(rows) - len(nodes),
    }


def _strongest(links: Counter[tuple[str, str]]) -> dict[tuple[str, str], int]:
    """The links that are among the strongest of one of their ends."""
    kept, seen = {}, Counter[str]()
    for pair, weight in links.most_common():
        seen.update(pair)
        if min(seen[end] for end in pair) <= _LINKS:
            kept[pair] = weight
    return kept


def _node(question: Question, kind: Kind, size: int, row: Row) -> Row:
    """`pages` has the label and address of each place that the node leads to."""
    id, label = row["id"], row["label"]
    count, noun = next((row[name], noun) for name, noun in _COUNTS.items() if name in row)
    if kind == "coauthors":
        around = question.url("network", author=id, size=size)
        pages = [("Their page", url_for("details.person", name=id)), ("Their network", around)]
    elif kind == "keywords":
        words = f"({question.words}) {phrase(id)}" if question.words else phrase(id)
        pages = [("Search for it", question.url(q=words)), ("Its network", question.url("network", q=words, kind=kind))]
    elif row["title"] or kind != "cocitation":
        pages = [("Its page", url_for("details.work", id=id))]
    else:
        pages = [("Its DOI", doi_address(row["doi"]))] if row["doi"] else []
    short = re.sub(r"(, \d{4}), .*", r"\1", label)  # of a reference, its author and year
    about = some(count, noun) + " in the selection" * (noun != "reference")
    return {"id": id, "label": short, "title": row.get("title") or label, "size": count, "about": about, "pages": pages}
