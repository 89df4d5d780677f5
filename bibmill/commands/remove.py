"""`bibmill remove`."""

import dataclasses
import json
from typing import Annotated

import typer

from bibmill.commands.options import Db, Prefix
from bibmill.progress import Console

app = typer.Typer()


@app.command()
def remove(
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="[INPUT...]", help="Files, folders or globs that were loaded.")
    ] = None,
    load: Annotated[list[int] | None, typer.Option(metavar="N", help="The load with this number. Repeatable.")] = None,
    source: Annotated[list[str] | None, typer.Option(metavar="NAME", help="All loads of this source.")] = None,
    db: Db = None,
    prefix: Prefix = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the outcome as JSON on stdout.")] = False,
) -> None:
    """Undo loads: drop the records that no other input has."""
    from bibmill import removal

    with Console() as console:
        done = removal.remove(inputs or (), db, load=load or (), source=source or (), prefix=prefix, progress=console)
    if as_json:
        print(json.dumps(dataclasses.asdict(done)))
        return
    console.say(f"Removed {done.inputs}. Records deleted from {done.database}: {done.deleted:,}.")
    if done.orphaned:
        console.say(
            f"Records that another input has too, and that keep the state that the removed one gave them: "
            f"{done.orphaned:,}. Their earlier states do not come back until you load that other input again."
        )
    if done.deletions:
        console.say("The records that it deleted do not come back until you load their inputs again.")
