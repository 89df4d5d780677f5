"""The weighted networks of some works. They are computed in a scratch database, whatever the target."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import pyarrow as pa

from bibmill.networks import members
from bibmill.networks.links import Bounds, linked
from bibmill.networks.works import described
from bibmill.queries.network_options import Kind, NetworkOptions
from bibmill.queries.selection import Selection
from bibmill.queries.subjects import scratch_db
from mr.errors import BibmillError, UsageError


@dataclass(frozen=True)
class Network:
    kind: Kind
    nodes: pa.Table  # `id`, `label`, a count and what else the kind has; the largest first
    links: pa.Table  # `source`, `target`, `weight`; the ends are ids, dictionary-encoded by their rows in `nodes`
    left_out: tuple[str, ...]  # a sentence for each bound that cut something

    @property
    def noun(self) -> str:
        """What the nodes are."""
        return _KINDS[self.kind].noun

    @property
    def is_directed(self) -> bool:
        return self.kind == "citations"

    def numbered_links(self, first: int = 0) -> Iterator[tuple[list[int], list[int], list[int]]]:
        """Sources, targets and weights, a part at a time. The nodes are numbered in their order."""
        for batch in self.links.to_batches(50_000):
            sources, targets = ((batch[end].indices.to_numpy() + first).tolist() for end in ("source", "target"))
            if len(batch):
                yield sources, targets, batch["weight"].to_pylist()


class _Definition(NamedTuple):
    fill: Callable[..., list[str]]
    noun: str
    bounds: Bounds
    needs: str


# These networks grow with the square of the input. The other two grow as it does, and so are whole by default.
_DENSE = Bounds(max_nodes=5_000, max_links=1_000_000)
_REFERENCES = "references. Load records with their cited references, as Web of Science, Scopus or OpenAlex give them"
_KINDS = {
    "coauthors": _Definition(members.coauthors, "authors", Bounds(max_authors=200), ""),
    "citations": _Definition(members.citations, "works", Bounds(), "a citation of another selected work"),
    "cocitation": _Definition(members.cocitation, "references", _DENSE, _REFERENCES),
    "coupling": _Definition(members.coupling, "works", _DENSE, _REFERENCES),
    "keywords": _Definition(members.keywords, "keywords", _DENSE, "keywords"),
}


def build(selection: Selection, kind: Kind, options: NetworkOptions) -> Network:
    _check(kind, options)
    selection.require_some()
    fill, noun, defaults, needs = _KINDS[kind]
    numbers = {name: value for name, value in options.items() if isinstance(value, int)}
    scheme = options.get("scheme")
    with scratch_db() as scratch:
        left_out = fill(selection, scratch, scheme) if scheme else fill(selection, scratch)
        if needs and not scratch.ask("FROM nodes LIMIT 1"):
            raise BibmillError(f"No selected work has {needs}{f' of the scheme {scheme!r}' if scheme else ''}.")
        nodes, links, cut = linked(scratch, replace(defaults, **numbers), noun, directed=kind == "citations")
        if noun in ("works", "references"):
            nodes = described(selection.reader, scratch, nodes)
    return Network(kind, nodes, links, (*left_out, *cut))


def _check(kind: Kind, options: NetworkOptions) -> None:
    if kind not in _KINDS:
        raise UsageError(f"There is no network {kind!r}. Choose from {', '.join(_KINDS)}.")
    for name, value in options.items():
        option = f"--{name.replace('_', '-')}"
        if (only := {"max_authors": "coauthors", "scheme": "keywords"}.get(name, kind)) != kind:
            raise UsageError(f"{option} goes with --network {only}.")
        if name != "scheme" and not (isinstance(value, int) and 0 <= value < 2**63):
            raise UsageError(f"{option} takes a whole number from 0, not {value!r}.")
    if kind == "citations" and (options.get("min_weight") or 1) > 1:
        raise UsageError("Every citation has the weight 1. For a smaller network use --max-nodes.")
