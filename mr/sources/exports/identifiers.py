"""A record's identifiers as extras, under the same names whichever format gave them."""

import re

from mr.model.publication import Publication
from mr.sources.exports.tags import Fields, TagValues

_PMID = re.compile(r"(?i)(?:pmid:? ?|medline:|\S*(?:/pubmed|pubmed\.ncbi\.nlm\.nih\.gov)/)?([1-9]\d{0,8})/?")
_PMCID = re.compile(r"(?i)(?<![a-z])PMC\d+")
_ARXIV_ID = r"(\d{4}\.\d{4,5}(?!\d)|[a-z-]+(?:\.[A-Z]{2})?/\d{7})"
_EPRINT = re.compile(rf"(?i:arxiv: ?)?{_ARXIV_ID}(?:v\d+)?(?: .*)?")
_MENTION = re.compile(rf"(?i:arxiv(?:\.org/(?:abs|pdf)/|[:. ] ?)|^abs/){_ARXIV_ID}", re.MULTILINE)
_ISSN = re.compile(r"(?<![\w-])(\d{4})-?(\d{3}[\dXx])(?![\w-])")
_ISBN = re.compile(r"(?<![\w-])(?:97[89]-?)?(?:\d-?){9}[\dXx](?![\w-])")


def identifiers(publication: Publication, fields: Fields) -> TagValues:
    """They are added beside the fields that have them, which keep their own names."""
    links = "\n".join([publication.url or "", *fields.all("url", take=False)])
    numbers = {
        "pmid": fields.first("pmid", _pmid, take=False) or ("pubmed" in links and _pmid_in_links(links)),
        "pmcid": fields.first("pmcid", _pmcid, take=False),
        "arxiv": fields.first("arxiv", _eprint, take=False) or _mentioned_eprint(publication, links),
        "accession": fields.first("accession", take=False),
    }
    found = [(name, value) for name, value in numbers.items() if value]
    if issns := fields.all("issn", take=False):
        found += [
            ("issn", f"{start}-{end.upper()}") for start, end in _ISSN.findall(" ".join(issns).replace("N-", "N "))
        ]
    if isbns := fields.all("isbn", take=False):
        found += [("isbn", isbn) for isbn in _ISBN.findall(" ".join(isbns))]
    if publisher := fields.first("publisher", take=False):
        found.append(("publisher", publisher))
    return list(dict.fromkeys(found))


def _pmid(text: str) -> str | None:
    return found[1] if (found := _PMID.fullmatch(text)) else None


def _pmid_in_links(links: str) -> str | None:
    return next((pmid for link in links.split() if "pubmed" in link and (pmid := _pmid(link))), None)


def _pmcid(text: str) -> str | None:
    return found[0].upper() if (found := _PMCID.search(text)) else None


def _eprint(text: str) -> str | None:
    return found[1] if (found := _EPRINT.fullmatch(text)) else None


def _mentioned_eprint(publication: Publication, links: str) -> str | None:
    """As in `arXiv preprint arXiv:2301.00001`, arXiv's own DOIs, and the volume `abs/2301.00001` of dblp's CoRR."""
    text = f"{links}\n{publication.venue}\n{publication.doi}\n{publication.volume}"
    return found[1] if ("arxiv" in text.lower() or "\nabs/" in text) and (found := _MENTION.search(text)) else None
