"""dblp's word for a kind of work, from the words of repositories and reference managers."""

import re
from functools import lru_cache
from typing import NamedTuple


class Kind(NamedTuple):
    type: str
    subtype: str | None = None


# The first that matches counts. The anchored ones are RIS's codes and BibTeX's entry types.
_KINDS = (
    (r"master|bachelor|硕士|学士|^mathesis$", Kind("mastersthesis")),
    (r"thesis|dissertation|博士|学位|^thes$", Kind("phdthesis")),
    (r"^(mv)?proceedings$", Kind("proceedings")),
    (r"conference|proceeding|会议|^(conf|cpaper)$", Kind("inproceedings")),
    (r"encyclopedia|dictionary|^(encyc|dict|inreference)$", Kind("incollection", "encyclopedia")),
    (r"book\W*(part|section|chapter)|chapter|^(e?chap|inbook|incollection)$", Kind("incollection")),
    (r"book(?!\W*review)|monograph|图书|^collection$", Kind("book")),
    (r"data\W*set|database|software|computer program|^(data|dbase|aggr|comp)$", Kind("data")),
    (r"web\W*(page|site)|^(elec|web|blog|online|electronic|www)$", Kind("www")),
    (r"preprint|report|working\W*paper|unpublished|manuscript|^(rprt|unpb)$", Kind("article", "informal")),
)


@lru_cache(maxsize=1000)
def kind_of(words: str) -> Kind:
    """An article, unless the words say otherwise.

    >>> kind_of("info:eu-repo/semantics/bookPart").type, kind_of("Thesis 硕士").type
    ('incollection', 'mastersthesis')
    """
    return next((kind for pattern, kind in _KINDS if re.search(pattern, words.lower())), Kind("article"))
