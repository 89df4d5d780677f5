"""The text of JATS elements, whose markup stands for spaces and punctuation."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.fields import glued
from mr.clean.values import squeezed
from mr.model.arrays import arrow, ranges, spread
from mr.sources.xml_fields import Texts, texts_of
from mr.xmlscan.elements import Elements

_BLOCKS = "p|sec|title|list-item|break|td|th|addr-line|institution|country|city|state|postal-code|email"
INLINE = ("italic", "bold", "sup", "sub", "sc", "underline", "monospace", "inline-formula", "named-content", "xref")


def prose(elements: Elements, *leaving: str, between: str = " ", spaced: Elements | None = None) -> Texts:
    """Their texts without what is at some paths, with `between` between paragraphs and a colon after a heading.

    Two of the `spaced` elements that touch get a space between them, unless they are inline markup.
    """
    nodes = elements.nodes
    first = nodes.first_tag.take(elements.index)
    counts = nodes.last_tag.take(elements.index) - first
    tags = ranges(first, counts)  # a piece of text follows each
    hidden = np.zeros(len(tags), bool)
    for path in (*leaving, "//alternatives/tex-math"):
        index = elements.find(path).index
        starts = nodes.first_tag.take(index)
        hidden |= np.isin(tags, ranges(starts, nodes.last_tag.take(index) - starts))
    blocks, headings = elements.find(f"//{_BLOCKS}").index, elements.find("//sec/title").index
    is_edge = np.isin(tags, nodes.first_tag.take(blocks)) | np.isin(tags, nodes.last_tag.take(blocks))
    # Control characters, which XML cannot hold, mark the places until it is known what stands around them.
    kinds = np.where(np.isin(tags, nodes.last_tag.take(headings)), 2, is_edge)
    if spaced is not None:
        index = spaced[~spaced.named(*INLINE)].index
        kinds[np.isin(tags, nodes.first_tag.take(index)) | np.isin(tags, nodes.last_tag.take(index))] = 3
    marks = pa.array(["", "\x01", "\x02", "\x03"]).take(arrow(kinds))
    pieces = glued(marks, nodes.pieces.take(arrow(2 * tags + 1))).filter(arrow(~hidden))
    texts = spread(pieces, np.repeat(np.arange(len(elements)), counts)[~hidden], len(elements))
    for pattern, replacement in (
        (r"\x03{2,}([\pL\pN])", r" \1"),
        (r"\x03", ""),
        (r"[:.]?\s*\x02", ": "),
        (r"\x01+([,;.)])", r"\1"),
        (r"^\s*\x01+|([,;]\s*)\x01+|\x01+\s*$", r"\1 "),
        (r"\x01[\x01\s]*", between),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts_of(elements, squeezed(texts))
