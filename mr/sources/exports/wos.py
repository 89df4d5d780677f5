"""Web of Science's plain text. Its tab-delimited export has the same tags for columns."""

import re
from collections.abc import Sequence

from mr.clean.names import Name
from mr.model.publication import Publication
from mr.sources.exports.citations import split_plain
from mr.sources.exports.mapping import publication_of
from mr.sources.exports.names import family_first, names_between, with_initials_first
from mr.sources.exports.sites import WOS_ORCIDS
from mr.sources.exports.tagged import Dialect
from mr.sources.exports.tags import PerAuthor, Tags, TagValues


def _names(texts: Sequence[str]) -> list[Name]:
    return family_first(with_initials_first(names_between(";", texts)))


TAGS = Tags(
    type="PT",
    genre="DT",
    title="TI",
    authors="AF",
    short_authors="AU",
    group_authors="CA",
    editors="BE",
    year="PY",
    date="EA|EY|PD",
    venue="SO",
    proceedings="CT",
    publisher="PU",
    volume="VL",
    number="IS",
    pages="BP",
    last_page="EP",
    doi="DI",
    url="DL",
    abstract="AB",
    keywords="DE",
    index_terms="ID",
    cited_by="TC",
    references="CR",
    author_addresses="C1",
    orcids="OI",
    pmid="PM",
    accession="UT",
    issn="SN|EI",
    isbn="BN",
    read_names=_names,
    split_references=split_plain,
    comma_lists=False,
    per_author={
        # `[Vell, Ann; Tarn, Bo] Reed Univ, Bath, England`; before 2008 without the names
        "author_addresses": PerAuthor(r"(?:\[(?P<names>[^\]]*)\] ?)?(?P<value>[^;]+?)\.?(?:; ?|$)"),
        "orcids": WOS_ORCIDS,
    },
)
_ITEM_TO_A_LINE = frozenset({"AU", "AF", "BA", "BF", "BE", "CA", "GP", "C1"})
_WRAP = re.compile(r" *\n\s*")


def _publication(fields: TagValues, tags: Tags) -> Publication:
    """The lines of a field are joined as the tab-delimited export has them."""
    joints = (("\n" if tag == "CR" else "; " if tag in _ITEM_TO_A_LINE else " ") for tag, _ in fields)
    joined = [(tag, _WRAP.sub(joint, text.strip())) for (tag, text), joint in zip(fields, joints, strict=True)]
    return publication_of(joined, tags)


FORMAT = Dialect(
    "wos",
    r"PT [A-Z][a-z]*[ \t]*[\r\n]+[A-Z][A-Z0-9] ",
    (r"(?!FN |VR |EF\b)([A-Z][A-Z0-9])(?=\s|\Z)",),
    TAGS,
    openers=("PT",),
    end="ER",
    joint=r"(?:FN|PT) (?<=\nE[FR].. )",
    publication=_publication,
).format
