"""The services' paging, caps and errors, as their documentation and recorded replies give them, over invented papers.

Each is the `answer` of a Server.
"""

import datetime
import re
from xml.sax.saxutils import escape

from tests.bibmill.harvest.web import Response


def day_of(number):
    """Paper N appeared 40 days after paper N - 1."""
    return datetime.date(2010, 1, 1) + datetime.timedelta(days=40 * number)


def between(count, first, last, day=day_of):
    """The papers from one day, month or year to another, given as digits with or without separators."""
    first, last = (re.sub(r"\D", "", str(limit or ""))[:8] for limit in (first, last))
    return [n for n in range(count) if first.ljust(8, "0") <= f"{day(n):%Y%m%d}" <= last.ljust(8, "9")]


class Crossref:
    """The cursor stays the same, and the server keeps the place."""

    def __init__(self, count, per_second=1000):
        self.count, self.places = count, {}
        self.headers = {"x-rate-limit-limit": per_second, "x-rate-limit-interval": "1s"}
        self.issued = 0

    def __call__(self, request):
        query, cursor = request.query, request.query["cursor"]
        if cursor == "*":
            self.issued += 1
            cursor = f"AoJ+/{self.issued}=="
            self.places[cursor] = 0
        if cursor not in self.places:
            complaint = [{"type": "cursor-invalid", "message": "Cursor specified but it is invalid"}]
            return Response({"status": "failed", "message": complaint}, 404)
        filters = dict(part.split(":") for part in query.get("filter", "").split(",") if part)
        hits = between(self.count, filters.get("from-pub-date"), filters.get("until-pub-date"))
        page = hits[self.places[cursor] :][: int(query["rows"])]
        self.places[cursor] += len(page)
        items = [
            {
                "DOI": f"10.5555/C.{n}",
                "type": "journal-article",
                "title": [f"Tides of coast {n}"],
                "author": [{"given": "Ada", "family": "Quill"}, {"given": "Bo", "family": "Reed"}],
                "issued": {"date-parts": [[day_of(n).year]]},
            }
            for n in page
        ]
        message = {"next-cursor": cursor, "total-results": len(hits), "items": items}
        return Response({"status": "ok", "message": message}, headers=self.headers)


def openalex(count):
    def answer(request):
        query = request.query
        if int(query["per_page"]) > 100:
            return Response({"error": "Pagination error.", "message": "per_page is at most 100"}, 400)
        hits = between(count, *query.get("filter", ":-").partition(":")[2].split("-"))
        start = 0 if query["cursor"] == "*" else int(query["cursor"].removeprefix("Il+"))
        page = hits[start : start + int(query["per_page"])]
        results = [
            {
                "id": f"https://openalex.org/W{n}",
                "doi": f"https://doi.org/10.5555/c.{n}",
                "title": f"Tides of coast {n}",
                "publication_year": day_of(n).year,
                "authorships": [{"author": {"display_name": name}} for name in ("Ada Quill", "Bo Reed")],
            }
            for n in page
        ]
        cursor = f"Il+{start + len(page)}" if page else None
        return {"meta": {"count": len(hits), "next_cursor": cursor}, "results": results}

    return answer


def arxiv_feed(total, entries=""):
    return (
        '<?xml version="1.0" encoding="UTF-8"?><feed xmlns="http://www.w3.org/2005/Atom" '
        'xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/" xmlns:arxiv="http://arxiv.org/schemas/atom">'
        f"<id>https://arxiv.org/api/x</id><opensearch:totalResults>{total}</opensearch:totalResults>{entries}</feed>"
    )


def arxiv(count, cap=30_000):
    def answer(request):
        query = request.query
        span = re.search(r"submittedDate:\[(\d{12}) TO (\d{12})]", query["search_query"])
        hits = between(count, *(span.groups() if span else (None, None)))
        hits = hits[::-1] if query["sortBy"] == "relevance" else hits
        start, size = int(query["start"]), int(query["max_results"])
        if start + size > cap:
            error = "<entry><id>https://arxiv.org/api/errors</id><summary>too deep</summary></entry>"
            return Response(arxiv_feed(1, error), 400)
        entries = (
            f"<entry><id>http://arxiv.org/abs/{day_of(n):%y%m}.{n:04}v1</id><title>Tides of coast {n}</title>"
            f"<published>{day_of(n)}T00:00:00Z</published><author><name>Ada Quill</name></author></entry>"
            for n in hits[start : start + size]
        )
        return arxiv_feed(len(hits), "".join(entries))

    return answer


def pubmed(count, cap=9999, day=day_of):
    def answer(request):
        query = request.query
        if request.path == "/esearch.fcgi":
            hits = between(count, query.get("mindate"), query.get("maxdate"), day)
            found = [str(n + 1) for n in hits[: min(cap, int(query["retmax"]))]]
            return {"esearchresult": {"count": str(len(hits)), "idlist": found}}
        articles = (
            f'<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID><Article><Journal><JournalIssue><PubDate>'
            f"<Year>{day(int(pmid) - 1).year}</Year></PubDate></JournalIssue><Title>Coasts</Title></Journal>"
            f"<ArticleTitle>Tides of coast {pmid}</ArticleTitle></Article></MedlineCitation></PubmedArticle>"
            for pmid in query["id"].split(",")
        )
        return f'<?xml version="1.0" ?>\n<PubmedArticleSet>{"".join(articles)}</PubmedArticleSet>'

    return answer


def dblp_result(total, infos):
    hits = "".join(f"<hit><info>{info}</info></hit>" for info in infos)
    return f'<result><status code="200">OK</status><hits total="{total}">{hits}</hits></result>'


def dblp(count, cap=10_000, most=1000):
    def answer(request):
        query = request.query
        years = re.findall(r"year:(\d+):", query["q"])
        hits = [n for n in range(count) if not years or str(day_of(n).year) in years]
        infos = (
            f"<authors><author>Ada Quill</author></authors><title>Tides of coast {n}.</title>"
            f"<year>{day_of(n).year}</year><type>Journal Articles</type><key>journals/coasts/Q{n}</key>"
            for n in hits[:cap][int(query["f"]) :][: min(most, int(query["h"]))]
        )
        return dblp_result(len(hits), infos)

    return answer


class Repository:
    """OAI-PMH. `records` has each number's datestamp and title; a title of None is a deletion."""

    def __init__(self, count, per_page=4, by_second=True):
        self.records = {n: ("2024-01-01T00:00:00Z", f"Tides of coast {n}") for n in range(count)}
        self.now, self.per_page, self.by_second = "2024-02-01T12:00:00Z", per_page, by_second
        self.tokens = {}

    def __call__(self, request):
        query = request.query
        if query["verb"] == "Identify":
            granularity = "YYYY-MM-DDThh:mm:ssZ" if self.by_second else "YYYY-MM-DD"
            return self.reply(f"<Identify><granularity>{granularity}</granularity></Identify>")
        if "resumptionToken" in query:
            if set(query) != {"verb", "resumptionToken"}:
                return self.error("badArgument")
            if query["resumptionToken"] not in self.tokens:
                return self.error("badResumptionToken")
            left, total = self.tokens[query["resumptionToken"]]
        else:
            since, until = query.get("from", ""), query.get("until", "9")
            if query.get("metadataPrefix") != "oai_dc":
                return self.error("cannotDisseminateFormat")
            if "T" in since and (not self.by_second or "until" in query):
                return self.error("badArgument")
            left = [n for n, (stamp, _) in self.records.items() if since <= stamp and stamp[:10] <= until]
            total = len(left)
        if not left:
            return self.error("noRecordsMatch")
        page, left = left[: self.per_page], left[self.per_page :]
        token = f"a&b=c/{len(self.tokens)}+{len(left)} %" if left else ""
        self.tokens[token] = left, total
        mark = f'<resumptionToken completeListSize="{total}">{escape(token)}</resumptionToken>'
        return self.reply(f"<ListRecords>{''.join(map(self._record, page))}{mark}</ListRecords>")

    def _record(self, number):
        stamp, title = self.records[number]
        header = f"<identifier>oai:coasts.test:{number}</identifier><datestamp>{stamp}</datestamp>"
        if title is None:
            return f'<record><header status="deleted">{header}</header></record>'
        return (
            f'<record><header>{header}</header><metadata><oai_dc:dc xmlns:dc="http://purl.org/dc/elements/1.1/" '
            f'xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/"><dc:title>{title}</dc:title>'
            "<dc:creator>Quill, Ada</dc:creator><dc:creator>Reed, Bo</dc:creator><dc:date>2020</dc:date>"
            "</oai_dc:dc></metadata></record>"
        )

    def reply(self, content, status=200):
        root = '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">'
        return Response(f"{root}<responseDate>{self.now}</responseDate>{content}</OAI-PMH>", status)

    def error(self, code):
        return self.reply(f'<error code="{code}">No.</error>', 422)
