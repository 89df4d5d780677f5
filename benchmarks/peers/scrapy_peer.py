"""The crawl of benchmarks/crawl.py in Scrapy, with bibmill's own page reader: scrapy_peer.py URL OUT.jsonl"""

import dataclasses
import sys

import scrapy
from scrapy.crawler import CrawlerProcess

from bibmill.pages import read_page


class Papers(scrapy.Spider):
    name = "papers"

    def parse(self, response):
        page = read_page(response.body, response.url, "utf-8")
        if page.publication:
            yield dataclasses.asdict(page.publication)
            return
        for link in page.links():
            if (link.entry or link.pagination) and not link.nofollow:
                yield scrapy.Request(link.url, priority=int(link.pagination))


if __name__ == "__main__":
    url, out = sys.argv[1:]
    process = CrawlerProcess(
        {
            "CONCURRENT_REQUESTS": 64,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 64,
            "DOWNLOAD_DELAY": 0,
            "FEEDS": {out: {"format": "jsonlines"}},
            "LOG_LEVEL": "ERROR",
            "ROBOTSTXT_OBEY": True,
            "TELNETCONSOLE_ENABLED": False,
        }
    )
    process.crawl(Papers, start_urls=[url])
    process.start()
