"""Patterns for what a database writes the same way in several of its formats."""

from mr.sources.exports.tags import PerAuthor

# The notes of Scopus, Web of Science, Zotero and Publish or Perish.
NOTES = (
    r"(?:Cited [Bb]y|Times Cited(?: in Web of Science(?: Core Collection)?)?) ?:? *(?P<cited_by>\d+)"
    r"|(?:Comment|Erratum|Retraction|Update) (?:in|on|of|for)\b.*"  # passed over, since its PMID is another paper's
    r"|PMID: ?(?P<pmid>\d+)|PMCID: ?(?P<pmcid>PMC\d+)|arXiv: ?(?P<arxiv>[\w./-]*\d{4}(?:v\d+)?)"
)
SCOPUS_LINK = r"(?<=[?&]eid=)(?P<accession>2-s2\.0-\d+)"
# `(Vell A.; Tarn B., bo@example.org) Reed University, Bath, United Kingdom`
EMBASE_ADDRESSES = PerAuthor(
    r"(?:^|(?<=[.;] )|(?<=;))(?:\((?P<names>[^()]*)\) ?)?(?P<value>(?:(?![.;] ?\([^()]*\.[),;]).)+)"
)
# `Vell A., Reed University, Bath; Tarn, B., …`
SCOPUS_ADDRESSES = PerAuthor(
    r"(?P<names>[^,;]+?(?: \S+\.(?=,)|, [^,;]+)|[^;]+)(?:, (?P<value>[^;]+))?(?:; ?|$)", in_order=True
)
WOS_ORCIDS = PerAuthor(r"(?P<names>[^;/\n]{1,200})/(?P<value>[\dX-]{19})")
