"""Counts the values of a block that a mapping has no column for."""

from collections import Counter

import numpy as np
import pyarrow as pa

from mr.flatten.content import Content
from mr.flatten.paths import Paths, without_namespaces
from mr.model.arrays import Index, offsets_of
from mr.xmlscan.elements import Elements
from mr.xmlscan.paths import PARENT, Test, parse_path


class Unmapped:
    """Set `elements` and `attributes` for those that a column has taken."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self.elements = np.zeros(len(content.nodes.name), bool)
        self.attributes = np.zeros(len(content.nodes.attribute_name), bool)

    def take_tests(self, path: str, found: Index) -> None:
        """A value that chose some elements, as in `subfield[@code='a']`, counts as taken."""
        nodes = self._content.nodes
        for step in reversed(parse_path(path).steps):
            for test in step.tests:
                if isinstance(test, Test) and test.value is not None and not test.negated:
                    tested = Elements(nodes, np.unique(found)).find(test.path)
                    if attribute := parse_path(test.path).attribute:
                        self.attributes[tested.attribute_rows(attribute)[0]] = True
                    else:
                        self.elements[tested.index] = True
            if step.deep or step == PARENT:
                break
            if step.names != (".",):
                found = nodes.parent.take(found)

    def counts(self) -> pa.RecordBatch:
        """By path."""
        nodes, numbered = self._content.nodes, Paths(self._content, into_prose=True)
        is_taken, has_text = self.elements.copy(), self._content.has_value | self._content.is_prose
        for level in self._content.levels[1:]:  # an element's text is that of all that lies in it
            is_taken[level] |= is_taken.take(nodes.parent.take(level))
        has_value = np.diff(offsets_of(nodes.attribute_value)) > 0
        paths = np.concatenate(
            (numbered.path[has_text & ~is_taken], numbered.attribute_path[has_value & ~self.attributes])
        )
        counts = Counter[str]()
        for path, count in zip(numbered.paths, np.bincount(paths[paths >= 0]).tolist(), strict=False):
            if count:
                counts[without_namespaces(path)] += count
        return pa.record_batch({"path": pa.array(counts, pa.string()), "count": pa.array(counts.values(), pa.int64())})
