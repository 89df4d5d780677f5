"""The layers together: a field comes from the first layer that has a good value for it."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TypeVar

from bibmill.pages.labels import Labels
from bibmill.pages.layout import Layout
from bibmill.pages.scripts import Scripts
from bibmill.pages.sites import Site
from bibmill.pages.tags import Tags
from bibmill.pages.text import Element, plain_text, strip_invisible
from bibmill.pages.values import Texts, citation_parts, first_text

# Given a field's name, a layer offers its candidates, best first. It does no work until it is asked.
Layer = Callable[[str], Iterator[Texts]]
Value = TypeVar("Value")


def find(
    field: str, read: Callable[[Texts], Value | None], *layers: Layer, is_good: Callable[[Value], object] = bool
) -> Value | None:
    """The first good value, else the first of any quality."""
    poor = None
    for layer in layers:
        for texts in layer(field):
            if texts and (value := read(texts)):
                if is_good(value):
                    return value
                poor = poor or value
    return poor


class Layers:
    """A page's layers, and its title, from which the later layers locate the other fields."""

    def __init__(self, root: Element, head_title: str, site: Site | None) -> None:
        self.root, self.site = root, site
        self.tags = tags = Tags(root, head_title)
        self.head_titles = [*map(plain_text, tags["og:title"][:1]), head_title]
        self.scripts = Scripts(root, first_text(next(tags.sure("title"), [])), self.head_titles)
        strip_invisible(root)
        self.labels, self.layout = Labels(root), Layout(root, self.head_titles)
        self.own: list[Layer] = [partial(site.texts, root)] if site else []
        self.stated: list[Layer] = [*self.own, tags.sure, self.scripts]  # for machines
        self.shown: list[Layer] = [self.labels, self.layout]  # for people
        self.title = self.layout.title = find("title", first_text, *self.stated, *self.shown) or ""

    def labelled(self, field: str) -> Layer:
        """A layer that answers with what stands after a less certain label, such as `Tags` for keywords."""
        return lambda _: self.labels(field)

    def issue(self, field: str) -> Iterator[Texts]:
        """A layer: the lines that are said to name the journal's issue."""
        yield from ([parts[field]] for parts in self._issues if field in parts)

    def cited(self, field: str) -> Iterator[Texts]:
        """A layer: the paper's citation, and the lines that only look as if they named its issue."""
        yield from ([parts[field]] for parts in self._citations if field in parts)

    @cached_property
    def _issues(self) -> list[dict[str, str]]:
        return [citation_parts(line, self.title) for line in _lines("citation", *self.own, self.labels)]

    @cached_property
    def _citations(self) -> list[dict[str, str]]:
        cited = [line for line in _lines("cite", self.labels) if self.title in line]
        return [citation_parts(line, self.title) for line in cited + _lines("citation", self.tags.loose, self.layout)]


def _lines(field: str, *layers: Layer) -> list[str]:
    return [plain_text(line[:1000]) for layer in layers for texts in layer(field) for line in texts]
