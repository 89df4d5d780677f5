"""What lies outside the records, put together again from the mappers' pieces as one small document for each large one.

Those are flattened as records are, under the path `TAG#document` for each kind of record that their input has.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa

from mr.errors import BibmillError
from mr.flatten.infer import map_block
from mr.flatten.paths import DOCUMENT_MARK, is_of_document, parent_of
from mr.flatten.shape import Shape
from mr.model.arrays import Index, arrow
from mr.model.batch import ENVELOPE, ORDER, Batch, first_order
from mr.model.spool import Spool
from mr.xmlscan.elements import Elements
from mr.xmlscan.entities import Malformed
from mr.xmlscan.envelope import Piece
from mr.xmlscan.layout import Context, Run
from mr.xmlscan.nodes import parse_runs

_SIZE = 8 << 20  # characters in a block of documents, and in a row: a longer document continues in the next


@dataclass
class _Span:
    """The orders between which a document's records lie."""

    start: int
    end: int


class Documents:
    """Those with a value outside the records, of the inputs that have one kind of record."""

    def __init__(self, spool: Spool, tag: str, inputs: Collection[int]) -> None:
        self._spool, self._inputs, self.root = spool, inputs, tag + DOCUMENT_MARK
        self._starts = self._ends = np.empty(0, np.int64)  # of the span of each row

    def blocks(self) -> Iterator[Batch]:
        spans: list[_Span] = []
        rows: dict[int, str] = {}
        size = 0
        for order, xml, span in _joined(piece for piece in _pieces(self._spool) if _input(piece) in self._inputs):
            spans.append(span)
            rows[order] = xml
            if (size := size + len(xml)) > _SIZE:
                yield self._block(rows)
                rows, size = {}, 0
        if rows:
            yield self._block(rows)
        self._starts, self._ends = np.array([(span.start, span.end) for span in spans], np.int64).reshape(-1, 2).T

    def ids(self, orders: Index) -> pa.Array:
        """The `_id` of the first row of each record's document, once the `blocks` have been read."""
        rows = self._ends.searchsorted(orders, "right")
        return arrow(rows + 1, valid=np.append(self._starts, np.iinfo(np.int64).max).take(rows) <= orders)

    def _block(self, rows: dict[int, str]) -> Batch:
        try:
            nodes = parse_runs([Run(Context(), "".join(rows.values()).encode())])
        except Malformed as fault:
            raise BibmillError(f"What lies outside the records cannot be read: {fault.reason}.") from None
        return map_block(Elements(nodes), np.array(list(rows), np.int64), self.root)


def without_wrappers(shape: Shape) -> Shape:
    """Without the paths of documents that lead to no value, such as those of the elements that held the records."""
    kept: set[str] = set()
    for path, facts in shape.items():
        if facts.forms is not None or not is_of_document(path):
            while path and path not in kept:
                kept.add(path)
                path = parent_of(path)
    return {path: facts for path, facts in shape.items() if path.partition("[")[0] in kept}


def _input(piece: Piece) -> int:
    return piece.offset // first_order(1)


def _pieces(spool: Spool) -> Iterator[Piece]:
    """In the order of the input, with an order in place of each offset. Only a cluster mixes the batches up."""
    batches: Iterable[pa.RecordBatch] = spool.read(ENVELOPE)
    firsts = [batch[ORDER][0].as_py() for batch in spool.read(ENVELOPE)]
    if firsts != sorted(firsts):
        copies = (batch.take(arrow(np.arange(len(batch)))) for batch in batches)  # a mapped batch holds a file open
        batches = sorted(copies, key=lambda batch: batch[ORDER][0].as_py())
    return chain.from_iterable(map(Piece, *batch.to_pydict().values()) for batch in batches)


def _joined(pieces: Iterable[Piece]) -> Iterator[tuple[int, str, _Span]]:
    """The order, the XML and the span of each row."""
    held: list[Piece] = []
    span, size = _Span(0, 0), 0
    for piece in pieces:
        if held and (piece.starts or size > _SIZE):
            yield from _row(held, span)
            held, size = [], 0
        if piece.starts:
            span.end = min(span.end, piece.offset)
            span = _Span(piece.offset, first_order(_input(piece) + 1))
        if not piece.closing:
            span.end = piece.offset
        held.append(piece)
        size += len(piece.xml)
    yield from _row(held, span)


def _row(pieces: Sequence[Piece], span: _Span) -> Iterator[tuple[int, str, _Span]]:
    if any(piece.has_value for piece in pieces):
        yield pieces[0].offset, "".join((pieces[0].opening, *(p.xml for p in pieces), pieces[-1].closing)), span
