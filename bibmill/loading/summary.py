"""What a load reports."""

from dataclasses import dataclass, field


@dataclass
class Summary:
    """What a load did. `records` is the sum of the counts from `added` to `rejected`."""

    database: str  # without a password
    inputs: int = 0  # that were read
    skipped: int = 0  # inputs that were loaded before
    profiles: list[str] = field(default_factory=list)
    record_tags: list[str] = field(default_factory=list)  # of flattened XML
    records: int = 0  # read
    added: int = 0
    replaced: int = 0  # a stored record took the state that the load has
    repeated: int = 0  # the database or the load has the same record, or a later state of it
    deletions: int = 0  # orders to delete records, and the records of the load that they cancel
    supplements: int = 0  # abstracts and references that came apart from their records
    filtered: int = 0  # left out by --years or --keep
    rejected: int = 0
    deleted: int = 0  # stored records that went
    duplicates: int = 0  # in the database afterwards: records of a work that another record counts for
    doubtful: int = 0  # in the database afterwards: pairs of works that may be one
    outside: dict[str, int] = field(default_factory=dict)  # what was in the input and is not loaded, by name or path
    rows: dict[str, int] = field(default_factory=dict)  # that the load brought, by table
    seconds: float = 0
