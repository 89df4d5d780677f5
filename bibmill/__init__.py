"""bibmill: bibliographic XML dumps and web pages into SQL.

bibmill.load("dblp.xml.gz")
bibmill.connect().top()
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mr.errors import BibmillError

if TYPE_CHECKING:
    from bibmill import harvest
    from bibmill.connection import connect
    from bibmill.duplicates.decisions import join, read_decisions, split, take_back
    from bibmill.indexing import index
    from bibmill.inspection import inspect
    from bibmill.loading.load import load
    from bibmill.loading.summary import Summary
    from bibmill.progress import Progress
    from bibmill.removal import remove
    from bibmill.streaming import records

__all__ = ["BibmillError", "Progress", "Summary", "connect", "harvest", "inspect", "load", "records", "remove"]
__all__ += ["index", "join", "read_decisions", "split", "take_back"]

# Imported when first used, so that the command line starts at once.
_MODULES = {
    "Progress": "progress",
    "Summary": "loading.summary",
    "connect": "connection",
    "index": "indexing",
    "inspect": "inspection",
    "load": "loading.load",
    "records": "streaming",
    "remove": "removal",
    **dict.fromkeys(("join", "read_decisions", "split", "take_back"), "duplicates.decisions"),
}


def __getattr__(name: str) -> Any:
    if name == "harvest":
        return import_module("bibmill.harvest")
    if name not in _MODULES:
        raise AttributeError(f"module 'bibmill' has no attribute '{name}'")
    return getattr(import_module(f"bibmill.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
