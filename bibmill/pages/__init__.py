"""Reading a web page: what kind it is, the paper that it presents, and its links."""

from bibmill.pages.links import Link, refresh_address
from bibmill.pages.page import Page, is_page, read_page
from bibmill.pages.sites import BUILT_IN, Site, load_sites

__all__ = ["BUILT_IN", "Link", "Page", "Site", "is_page", "load_sites", "read_page", "refresh_address"]
