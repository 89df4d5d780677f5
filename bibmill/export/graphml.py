"""A network as GraphML, for Gephi, Cytoscape, igraph and NetworkX."""

import re
from collections.abc import Iterator
from typing import Any

from bibmill.export.destination import Text
from bibmill.networks import Network

_TYPES = {"string": "string", "bool": "boolean", "double": "double", "int32": "int", "int64": "int"}
_SPECIAL = re.compile('[&<>"\x00-\x1f\ufffe\uffff]')
_ROWS = 50_000  # in one write


def write(network: Network, file: Text) -> None:
    file.write("".join(_head(network)))
    for batch in network.nodes.to_batches(_ROWS):
        file.write("".join(map(_node, batch.to_pylist())))
    ids = list(map(_escaped, network.nodes["id"].to_pylist()))
    for sources, targets, weights in network.numbered_links():
        file.write(
            "".join(
                f'<edge source="{ids[source]}" target="{ids[target]}"><data key="weight">{weight}</data></edge>\n'
                for source, target, weight in zip(sources, targets, weights, strict=True)
            )
        )
    file.write("</graph>\n</graphml>\n")


def _head(network: Network) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    if network.left_out:
        yield f"<desc>{_escaped(' '.join(network.left_out))}</desc>\n"
    for field in network.nodes.drop_columns("id").schema:
        type = _TYPES[str(field.type)]
        default = "<default>false</default>" if type == "boolean" else ""
        yield f'<key id="{field.name}" for="node" attr.name="{field.name}" attr.type="{type}">{default}</key>\n'
    yield '<key id="weight" for="edge" attr.name="weight" attr.type="int"/>\n'
    yield f'<graph edgedefault="{"directed" if network.is_directed else "undirected"}">\n'


def _node(row: dict[str, Any]) -> str:
    id = _escaped(row.pop("id"))
    data = (
        f'<data key="{key}">{"true" if value is True else _escaped(str(value))}</data>'
        for key, value in row.items()
        if value is not None and value is not False
    )
    return f'<node id="{id}">{"".join(data)}</node>\n'


def _escaped(text: str) -> str:
    """XML cannot hold most control characters in any way, so those are spelled out."""
    return _SPECIAL.sub(lambda c: f"&#{ord(c[0])};" if c[0] in '&<>"\t\n\r' else f"\\u{ord(c[0]):04x}", text)
