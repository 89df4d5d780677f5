"""Records as flattening reads them, path by path: from a block of XML, or from rows that are stored already."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.flatten.forms import forms_of
from mr.flatten.named_fields import MAX_LENGTH, MAX_NAMES, NAMING, NamedField, named_field
from mr.flatten.paths import is_attribute, parent_of
from mr.flatten.shape import EXAMPLE, Facts, Shape
from mr.model.arrays import Index, arrow, offsets_of, starts_group

Places = Index | slice  # among the elements or attributes at one path, which are in document order
ALL = slice(None)


class Tree(ABC):
    """Subclasses know the paths of elements and attributes. The paths of named fields are added here."""

    def __init__(self) -> None:
        self._names: dict[tuple[str, str, str], dict[str, Index]] = {}

    @abstractmethod
    def count(self, path: str) -> int: ...

    @abstractmethod
    def _owners(self, path: str, places: Places, ancestor: str) -> Index: ...

    @abstractmethod
    def _texts(self, path: str, places: Places) -> pa.Array: ...

    @abstractmethod
    def prose(self, path: str, places: Places) -> tuple[pa.Array, pa.Array]:
        """All the text of some elements, and their XML."""

    def owners(self, path: str, ancestor: str) -> Index:
        """For each element or attribute at a path, the place of its ancestor, or of itself, at another."""
        return self._owners(*self._resolved(path), ancestor)

    def texts(self, path: str, part: slice = ALL) -> pa.Array:
        """The trimmed text of each. One that has none, or has children, gets an empty one."""
        path, places = self._resolved(path)
        return self._texts(path, part if isinstance(places, slice) else places[part])

    def values(self, path: str) -> pa.Array:
        """The texts that are not empty."""
        texts = self.texts(path)
        return texts.filter(arrow(np.diff(offsets_of(texts)) > 0))

    def named_fields(self, shape: Shape) -> Shape:
        """The facts of the named fields in these records, given the facts of their other paths."""
        below = defaultdict(list)
        for path in shape:
            below[parent_of(path)].append(path[len(parent_of(path)) :])
        found = {}
        for items, steps in below.items():
            if "/" in items and not shape[items].prose and all(map(is_attribute, steps)):
                for naming in (step[1:] for step in steps if step[2:].lower() in NAMING):
                    for rank, field in enumerate(self._fields(items, naming, steps)):
                        count = len(self._by_name(items, naming, field.attribute)[field.name])
                        values = self.values(field.path)
                        first, written = [*shape[items].first, rank], shape[items + field.attribute].written
                        forms, example = (forms_of(values), values[0].as_py()[:EXAMPLE]) if values else (None, None)
                        found[field.path] = Facts(first, written, count, count, forms, False, len(values), example)
        return found

    def _fields(self, items: str, naming: str, steps: list[str]) -> Iterable[NamedField]:
        """Of a list whose elements all have a name, which none shares with a sibling; else nothing."""
        names = self.texts(f"{items}/{naming}")
        lengths = np.diff(offsets_of(names))
        if len(names) < self.count(items) or lengths.min() == 0 or lengths.max() > MAX_LENGTH:
            return
        if pc.count_distinct(names).as_py() > MAX_NAMES:
            return
        parents, groups = self.owners(items, parent_of(items)), self._by_name(items, naming, "")
        if all(starts_group(parents.take(places)).all() for places in groups.values()):
            for name in groups:
                for step in ("", *(step for step in steps if step != f"/{naming}")):
                    if len(self._by_name(items, naming, step)[name]):
                        yield NamedField(items, naming, name, step)

    def _resolved(self, path: str) -> tuple[str, Places]:
        if not (field := named_field(path)):
            return path, ALL
        places = self._by_name(field.items, field.naming, field.attribute).get(field.name, np.empty(0, np.int64))
        return field.items + field.attribute, places

    def _by_name(self, items: str, naming: str, attribute: str) -> dict[str, Index]:
        """The places of a list's elements, or of one of their attributes, by name."""
        if (key := (items, naming, attribute)) not in self._names:
            names = self.texts(f"{items}/{naming}").dictionary_encode()
            codes = names.indices.to_numpy().astype(np.uint8).take(self.owners(items + attribute, items))
            ends = np.bincount(codes, minlength=len(names.dictionary)).cumsum()
            groups = np.split(codes.argsort(kind="stable"), ends)
            self._names[key] = dict(zip(names.dictionary.to_pylist(), groups, strict=False))
        return self._names[key]
