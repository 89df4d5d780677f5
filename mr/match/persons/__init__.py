"""Which authorships are one person.

`mentions` describes each authorship, `cluster` groups the mentions of one partition of names, and `identify` joins
clusters across partitions and gives each person an id and a label.
"""

from mr.match.persons.clustering import cluster
from mr.match.persons.identities import identify, identify_each
from mr.match.persons.mentioning import mentions
from mr.match.persons.schema import IDENTITY, MEMBER, MENTION
from mr.match.persons.spellings import name_links
from mr.model.derived import CLUSTERS

__all__ = [
    "CLUSTERS",
    "IDENTITY",
    "MEMBER",
    "MENTION",
    "cluster",
    "identify",
    "identify_each",
    "mentions",
    "name_links",
]
