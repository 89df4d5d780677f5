"""Prose elements of a node table as their text, and as XML in one spelling however the input spelled them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.flatten.content import Content
from mr.model.arrays import Index, bytes_of, picked, ranges, spread

IN_TEXT = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
IN_VALUE = {**IN_TEXT, '"': "&quot;", "\n": "&#10;", "\t": "&#9;"}


def text_and_markup(content: Content, roots: Index) -> tuple[pa.Array, pa.Array]:
    """All the text of each element, and the element with a declaration of each prefix that it takes from outside.

    The roots' tags are numbered through. Each is written anew, and followed by its text unless it is a root's last:

        <p>   x   <b>   y   </b>   z   </p>   (nothing)   <p>   ...
    """
    nodes = content.nodes
    first, last = nodes.first_tag.take(roots), nodes.last_tag.take(roots)
    counts = last - first + 1
    tags, root_of_tag = ranges(first, counts), np.repeat(np.arange(len(roots)), counts)
    texts = content.texts_after(tags, tags != last.take(root_of_tag))

    sizes = nodes.first_tag.searchsorted(last, "right") - roots
    elements, root = ranges(roots, sizes), np.repeat(np.arange(len(roots)), sizes)
    shift = (first - counts.cumsum() + counts).take(root)
    begins, ends = nodes.first_tag.take(elements) - shift, nodes.last_tag.take(elements) - shift
    names, is_empty = nodes.name.take(elements), begins == ends
    having, attributes = _attributes(content, elements, roots, root)

    # Tags without attributes have few spellings, which come first.
    forms = ("<{}>", "<{0}></{0}>", "</{}>")
    plain = pa.array([form.format(name) for name in nodes.names for form in forms])
    endings = pa.array([form.format(name) for name in nodes.names for form in (">", "></{}>")])
    named = names.take(having)
    own = concatenated(
        "<", picked(pa.array(nodes.names), named), attributes, picked(endings, 2 * named + is_empty[having])
    )
    spelling = np.empty(len(tags), np.int32)
    spelling[ends], spelling[begins] = 3 * names + 2, 3 * names + is_empty
    spelling[begins.take(having)] = len(plain) + np.arange(len(having))

    pieces = pa.concat_arrays([plain, own, escaped(texts, IN_TEXT)])
    xml = picked(pieces, np.column_stack((spelling, len(plain) + len(own) + np.arange(len(tags)))).ravel())
    text = content.trimmed(roots, spread(texts, root_of_tag, len(roots)).fill_null(""))
    return text, spread(xml, np.repeat(root_of_tag, 2), len(roots))


def _attributes(content: Content, elements: Index, roots: Index, root: Index) -> tuple[Index, pa.Array]:
    """The places of the elements that have attributes, and those as text, the namespace declarations first."""
    nodes = content.nodes
    place_of = np.full(len(nodes.name), -1, np.int32)
    place_of[elements] = np.arange(len(elements))
    row = np.flatnonzero((owners := place_of.take(nodes.attribute_owner)) >= 0)
    place = owners.take(row)

    # Each root gets, once and in the order of the alphabet, the prefixes that are used in it and declared outside.
    prefixes = content.prefix.take(np.concatenate((nodes.name.take(elements), nodes.attribute_name.take(row))))
    is_bound = np.array([prefix not in ("", "xml", "xmlns") for prefix in content.prefixes]).take(prefixes)
    users, prefixes = np.concatenate((np.arange(len(elements)), place))[is_bound], prefixes[is_bound]
    declared, needy = content.declarations(prefixes, elements.take(users)), roots.take(root.take(users))
    outside = np.flatnonzero(declared >= 0)
    outside = outside[nodes.attribute_owner.take(declared[outside]) < needy[outside]]
    pairs = needy[outside].astype(np.int64) * len(content.prefixes) + prefixes[outside]
    once = outside[np.unique(pairs, return_index=True)[1]]
    row, place = np.concatenate((row, declared[once])), np.concatenate((place, place_of.take(needy[once])))

    order = (2 * place + ~content.declares_namespace.take(row)).argsort(kind="stable")
    row, (having, slot) = row.take(order), np.unique(place.take(order), return_inverse=True)
    name = picked(pa.array(nodes.names), nodes.attribute_name.take(row))
    written = concatenated(" ", name, '="', escaped(picked(nodes.attribute_value, row), IN_VALUE), '"')
    return having, spread(written, slot, len(having))


def escaped(texts: pa.Array, references: dict[str, str]) -> pa.Array:
    data = bytes_of(texts).tobytes()
    for character, reference in references.items():
        if character.encode() in data:
            texts = pc.replace_substring(texts, character, reference)
    return texts


def concatenated(*parts: str | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
