"""A web server's listing of a folder, such as PubMed's `updatefiles/`."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from bibmill.loading.download import Download
from mr.pipeline.discover import natural_order
from mr.pipeline.selection import Selection, has_data_suffix

_TITLE = re.compile(r"(?i)index of |directory listing")


class Listing(NamedTuple):
    files: list[tuple[str, str | None]]  # the address of each, and of its MD5 checksum if that is listed
    notices: list[str]

    @classmethod
    def of(cls, download: Download) -> "Listing | None":
        """None if what was downloaded is no listing."""
        folder = urlsplit(download.final_name).path
        page = download.page() if folder.endswith("/") else None
        if page is None or page.kind in ("paper", "captcha", "login"):
            return None
        urls = (link.url.partition("?")[0] for link in page.links() if link.url.startswith(download.final_name))
        written = {unquote(name): name for url in urls if (name := url.removeprefix(download.final_name))}
        names = sorted((name for name in written if "/" not in name and has_data_suffix(name)), key=natural_order)
        if not names and not _TITLE.match(page.title):
            return None
        selection = Selection(download.name)
        for name in sorted(written.keys() - {*names, *(f"{name}.md5" for name in names)}):
            selection.pass_over(name, "other files and folders", most=5)
        # From the address as it was given, which has any password.
        base = urlsplit(download.url)._replace(query="", fragment="").geturl().removesuffix("/") + "/"
        sums = (base + written[f"{name}.md5"] if f"{name}.md5" in written else None for name in names)
        return cls(list(zip((base + written[name] for name in names), sums, strict=True)), list(selection.notices()))
