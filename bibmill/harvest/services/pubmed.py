"""PubMed, through NCBI's E-utilities: esearch for the ids, then efetch for their records."""

import os

from bibmill.harvest.client import AGENT, Reply, contact
from bibmill.harvest.errors import RequestError, TemporaryError, quoted
from bibmill.harvest.services.replies import read_json, read_records, read_xml
from bibmill.harvest.services.service import Query
from bibmill.harvest.services.windows import Slice, Window, WindowedService

# In `errorlist` and `warninglist`. PubMed answers the rest of the query as if that part were not there.
_WARNINGS = {
    "phrasesnotfound": "did not find, and left out, the term",
    "quotedphrasesnotfound": "did not find the phrase",
    "phrasesignored": "ignored the term",
    "fieldsnotfound": "does not know, and ignored, the field",
}


class PubMed(WindowedService):
    name, source = "PubMed", "pubmed"
    default_address = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
    page_size = 200  # as many ids as a GET may have
    cap = 9_999
    first_year = 1781
    abridged = False  # efetch gives the records of the dump
    delay = 0.35  # it allows 3 requests a second, and 10 with a key

    def __init__(self, query: Query) -> None:
        super().__init__(query)
        self.key = os.environ.get("NCBI_API_KEY", "").strip() or None
        if self.key:
            self.delay *= 3 / 10
        self._found: tuple[Window | None, int, list[str]] | None = None
        self._warnings: list[str] = []

    async def slice(self, window: Window | None, offset: int, size: int) -> Slice:
        if self._found is None or self._found[0] != window:  # one search a window, so that its order holds still
            self._found = (window, *await self._search(window))
        _, total, found = self._found
        ids = found[offset : offset + size]
        if not ids:
            self._found = None
            return Slice(total, 0, [], self._warnings)
        reply = await self._call("efetch", {"id": ",".join(ids), "retmode": "xml"})
        root = read_xml(reply, "PubmedArticleSet", "eFetchResult", record="Pubmed(?:Book)?Article")
        reply.check(root.findtext("ERROR", ""))
        if root.tag == "eFetchResult":
            raise TemporaryError(quoted(root.findtext("ERROR", "an error without a reason")))
        return Slice(total, len(ids), read_records(reply.body, "pubmed"), self._warnings)

    async def _search(self, window: Window | None) -> tuple[int, list[str]]:
        parameters = {"term": self.query.words, "retmax": self.cap, "sort": "relevance", "retmode": "json"}
        if window:
            parameters |= {"datetype": "pdat", "mindate": f"{window[0]:%Y/%m/%d}", "maxdate": f"{window[1]:%Y/%m/%d}"}
        answer = read_json(await self._call("esearch", parameters))
        result = answer.get("esearchresult", {}) if isinstance(answer, dict) else {}
        if "count" not in result or "ERROR" in result:  # with status 200
            complaint = quoted(str(result.get("ERROR", "a reply without a count")))
            raise (RequestError if "Invalid query" in complaint or "Empty term" in complaint else TemporaryError)(
                complaint
            )
        said = {**(result.get("errorlist") or {}), **(result.get("warninglist") or {})}
        self._warnings = [
            f"PubMed {words} {quoted(str(term))}." for kind, words in _WARNINGS.items() for term in said.get(kind) or ()
        ]
        return int(result["count"]), result.get("idlist", [])

    async def _call(self, tool: str, parameters: dict[str, object]) -> Reply:
        credentials = {"tool": AGENT, "email": contact(), "api_key": self.key}
        reply = await self.get({"db": "pubmed", **parameters, **credentials}, f"{tool}.fcgi")
        if reply.status >= 400 and reply.body.startswith(b"{"):
            complaint = str(read_json(reply).get("error", ""))
            reply.check(complaint + ("; check NCBI_API_KEY" if "key invalid" in complaint else ""))
        if reply.status == 400 and tool == "efetch":  # NCBI's answer when its back end times out
            raise TemporaryError("HTTP 400 Bad Request")
        return reply
