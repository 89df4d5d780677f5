"""What can be asked of a network, apart from the code that builds one, which is slow to import."""

from typing import Literal, TypeAlias, TypedDict, cast

from bibmill.queries.selection import Filters

Kind: TypeAlias = Literal["coauthors", "citations", "cocitation", "coupling", "keywords"]


class NetworkOptions(TypedDict, total=False):
    """None is the network's default, and a bound of 0 is no bound."""

    min_weight: int | None  # lighter links go, and above 1 so do the nodes that have no link then
    max_nodes: int | None  # the largest stay
    max_links: int | None  # the heaviest stay
    max_authors: int | None  # a work with more makes no co-author links
    scheme: str | None  # of the keywords, such as `author`


class NetworkFilters(NetworkOptions, Filters, total=False):
    pass


def split_options(given: NetworkFilters) -> tuple[NetworkOptions, Filters]:
    filters = dict(given)
    options = {name: value for name in NetworkOptions.__annotations__ if (value := filters.pop(name, None)) is not None}
    return cast(NetworkOptions, options), cast(Filters, filters)
