"""`bibmill info`."""

import dataclasses
import json
from typing import Annotated

import typer

from bibmill.commands.options import Db, Prefix
from bibmill.progress import some

app = typer.Typer()


@app.command()
def info(
    db: Db = None,
    prefix: Prefix = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
) -> None:
    """Show what the database holds, with each input's counts for a PRISMA flow diagram."""
    import pyarrow as pa

    from bibmill.connection import connect
    from bibmill.queries.formats import show

    with connect(db, prefix) as connection:
        found = connection.info()
    if as_json:
        print(json.dumps(dataclasses.asdict(found)))
        return
    print(f"{found.database}, format {found.format}")
    if "publications" in found.tables:
        works, duplicates = some(found.works, "work"), some(found.duplicates, "duplicate")
        print(f"{some(found.records, 'record')}: {works} and {duplicates}.")
        print(f"Doubtful pairs: {found.doubtful:,}. Decisions: {found.decisions:,}.")
    inputs = [
        vars(each) | {"sources": ", ".join(each.sources), "loads": ", ".join(map(str, each.loads))}
        for each in found.inputs
    ]
    for rows in filter(None, (inputs, [{"table": name, "rows": count} for name, count in found.tables.items()])):
        print()
        show(pa.Table.from_pylist(rows))
