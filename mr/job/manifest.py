"""The one file that says what a job's output folder holds, and whether the job got to its end."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from mr.errors import BibmillError
from mr.job.folder import MANIFEST, Folder
from mr.model.derived import DERIVED
from mr.model.output import Origin
from mr.model.tables import BIBLIOGRAPHIC, RECORDS, REJECTS, SUPPLEMENTS, Table, table_data, table_from

FORMAT = 2
_DECLARED = {table.name: table for table in (*BIBLIOGRAPHIC, *DERIVED, REJECTS, RECORDS, SUPPLEMENTS)}


@dataclass(frozen=True)
class Part:
    """The rows of one table that one reducer wrote."""

    table: str
    partition: int
    rows: int
    bytes: int
    xxh3: str


@dataclass
class Manifest:
    state: str = "running"  # then "failed" or "done"
    error: str | None = None
    origins: list[Origin] = field(default_factory=list)
    profiles: list[str] = field(default_factory=list)
    records: int = 0  # read, the rejected ones too
    rejected: int = 0
    outside: dict[str, int] = field(default_factory=dict)  # elements that lay outside the records
    left_out: dict[str, int] = field(default_factory=dict)  # records of other tags than the stock reader's
    rows: dict[str, int] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    output_format: str = "tsv"
    format: int = FORMAT

    def write(self, folder: Folder) -> None:
        (folder / MANIFEST).write(to_json(self, format=self.format))

    @staticmethod
    def read(folder: Folder) -> "Manifest":
        try:
            fields = json.loads((folder / MANIFEST).read())
            if (version := fields["format"]) > FORMAT:
                raise BibmillError(f"{folder} is a job's output of format {version}. Load it with a newer bibmill.")
            fields["origins"] = [Origin(**origin) for origin in fields["origins"]]
            fields["tables"] = list(map(declared, fields["tables"]))
            fields["parts"] = [Part(**part) for part in fields["parts"]]
            return Manifest(**fields)
        except FileNotFoundError:
            raise BibmillError(f"{folder} has no {MANIFEST}, so it is not a job's whole output.") from None
        except OSError as error:
            raise BibmillError(f"{folder / MANIFEST} cannot be read: {error.strerror or error}.") from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise BibmillError(f"{folder / MANIFEST} is damaged. Copy it again, or run the job again.") from error


def to_json(holder: Any, **first: Any) -> bytes:
    """Of a dataclass that has `tables`."""
    fields = first | asdict(holder) | {"tables": list(map(table_data, holder.tables))}
    return json.dumps(fields, indent=1).encode() + b"\n"


def declared(data: dict[str, Any]) -> Table:
    """A table from JSON. A bibliographic one is the very object that the loaders know."""
    table = table_from(data)
    known = _DECLARED.get(table.name)
    return known if known and known.schema == table.schema else table
