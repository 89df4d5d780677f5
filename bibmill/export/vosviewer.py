"""A network as VOSviewer's JSON: https://app.vosviewer.com/docs/file-types/json-file-type/

It has no coordinates or clusters, since VOSviewer computes both when it opens the file.
"""

import html
import json
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from bibmill.export.destination import Text
from bibmill.networks import Network
from mr.errors import BibmillError

# Every item must have each weight, but may lack a score.
_WEIGHTS = {"papers": "Documents", "citations": "Citations", "references": "References"}
_SCORES = {"year": "Pub. year", "mean_year": "Avg. pub. year", "cited_by": "Citations in the source"}
_BRACES = str.maketrans("{}", "()")  # in a description they would name a field of the item


def write(network: Network, file: Text) -> None:
    if len(network.nodes) < 3 or not network.links:
        raise BibmillError(
            f"VOSviewer needs three nodes and a link, and this network has {len(network.nodes):,} and "
            f"{len(network.links):,}. Widen the filters or the bounds, or use --format graphml."
        )
    rows = (row for batch in network.nodes.to_batches(50_000) for row in batch.to_pylist())
    file.write('{"network": {\n"items": [\n')
    _list(file, (json.dumps(_item(number, row)) for number, row in enumerate(rows, 1)))  # it refuses the id 0
    file.write('\n],\n"links": [\n')
    link = '{{"source_id": {}, "target_id": {}, "strength": {}}}'.format
    _list(file, (",\n".join(map(link, *columns)) for columns in network.numbered_links(first=1)))
    info = {"title": network.kind.title(), "description": " ".join(["Made with bibmill.", *network.left_out])}
    file.write(f'\n]}},\n"info": {json.dumps(info)}}}\n')


def _list(file: Text, parts: Iterable[str]) -> None:
    for number, part in enumerate(parts):
        file.write(f",\n{part}" if number else part)


def _item(number: int, row: dict[str, Any]) -> dict[str, Any]:
    about = ". ".join(text.rstrip(".") for text in (row.get("title"), row.get("venue")) if text)
    item = {
        "id": number,
        "label": row["label"],
        "description": html.escape(about.translate(_BRACES)),
        "url": row.get("doi") and f"https://doi.org/{quote(row['doi'])}",
        "weights": {name: row[column] for column, name in _WEIGHTS.items() if column in row},
        "scores": {name: row[column] for column, name in _SCORES.items() if row.get(column) is not None},
    }
    return {key: value for key, value in item.items() if value}
