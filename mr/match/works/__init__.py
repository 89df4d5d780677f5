"""Finds the records that are one work. Each step is a pure function of Arrow tables, and runs on partitions.

records ─▶ keys, doi_keys ─┐
        └▶ describe ───────┴▶ compare (by key) ─▶ group (by connected component) ─▶ filled (by work)
"""

from mr.match.works.blocking import doi_keys, keys
from mr.match.works.candidates import compare
from mr.match.works.descriptions import describe
from mr.match.works.grouping import filled, group
from mr.match.works.schema import CATALOGUE_KEY_COLUMNS, DESCRIPTION

__all__ = ["CATALOGUE_KEY_COLUMNS", "DESCRIPTION", "compare", "describe", "doi_keys", "filled", "group", "keys"]
