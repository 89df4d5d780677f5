"""dblp's type and subtype of a publication, from the words of databases, repositories and reference managers."""

import re
from functools import lru_cache
from typing import NamedTuple


class Kind(NamedTuple):
    type: str
    subtype: str | None = None


THESES = ("thesis", "mastersthesis", "phdthesis")
_DEGREES = {
    "mastersthesis": re.compile(r"(?i)master|bachelor|\bM\.?(?:Sc|Phil|A|S)(?:\b|thesis)|[硕学]士"),
    "phdthesis": re.compile(r"(?i)doctor|\b(?:Ph\.? ?D|D\.?Phil)(?:\b|thesis)|博士"),
}
# In both lists the first that matches counts. Short anchored words are the codes of RIS, BibTeX and Web of Science.
_KINDS = (
    (r"(?<!syn)(?<!hypo)thesis|dissertation|\b(master|bachelor)(\W?s)?\b|[硕博学]士|学位|^thes$", Kind("thesis")),
    (r"^(mv)?proceedings$|conference review", Kind("proceedings")),
    (r"conference(?!\W*abstract)|proceeding|会议|^(conf|cpaper|c)$", Kind("inproceedings")),
    (
        r"encyclopedia|dictionary|reference\W*(work\W*)?entry|^(encyc|dict|inreference)$",
        Kind("incollection", "encyclopedia"),
    ),
    (r"book\W*(part|section|chapter)|chapter|^(e?chap|inbook|incollection)$", Kind("incollection")),
    (r"book(?!\W*review)|monograph|图书|^collection$", Kind("book")),
    (r"data\W*set|database|software(?!\W*review)|computer\W*program|^(data|dbase|aggr|comp)$", Kind("data")),
    (r"web\W*(page|site)|weblog|blog\W*post|^(elec|web|blog|online|electronic|www)$", Kind("www")),
    (r"preprint|(?<!case.)report|working\W*paper|unpublished|manuscript|^(rprt|unpb)$", Kind("article", "informal")),
)
_SUBTYPES = (
    (r"retracted( publication)?", "retracted"),
    (r"retraction( notice| of publication)?", "retraction"),
    (r"(published |correction )?erratum|correction|errt", "erratum"),
    (r"((conference|meeting) )?abstract|abst", "abstract"),
    (r"preprint|posted content", "informal"),
    (r"(systematic )?review( article)?|(short )?survey", "survey"),
    (r"editorial( material)?", "editorial"),
    (r"letter( to( the)? editor)?", "letter"),
    (r"comment(ary)?|note", "comment"),
)


@lru_cache(maxsize=1000)
def kind_of(words: str, genre: str = "") -> Kind:
    """An article, unless the words say otherwise. A genre is a list of a database's finer document types.

    >>> kind_of("info:eu-repo/semantics/bookPart").type, kind_of("Thesis", "硕士").type
    ('incollection', 'mastersthesis')
    >>> tuple(kind_of("JOUR", "Conference Abstract")), tuple(kind_of("", "Review; Proceedings Paper"))
    (('article', 'abstract'), ('article', 'survey'))
    """
    kind, finer = _named(words), _named(genre)
    items = [" ".join(re.findall(r"[^\W_]+", item)) for item in re.split("[;,|]", f"{words};{genre}".lower())]
    # A journal prints conference papers and case reports too, but an `Article; Book Chapter` is in a book.
    in_journal = {"article", "journal article", "review"}.intersection(items[1:]) and finer.type != "incollection"
    if kind == Kind("article") and not in_journal:
        kind = finer
    if kind.type == "thesis":
        kind = Kind(thesis_type(f"{words} {genre}"))
    subtypes = (subtype for pattern, subtype in _SUBTYPES if any(re.fullmatch(pattern, item) for item in items))
    return Kind(kind.type, next(subtypes, kind.subtype))


def thesis_type(text: str) -> str:
    """By the degree that the text names, if any."""
    return next((kind for kind, degree in _DEGREES.items() if degree.search(text)), "thesis")


def _named(words: str) -> Kind:
    return next((kind for pattern, kind in _KINDS if re.search(pattern, words.lower())), Kind("article"))
