"""`bibmill duplicates`, `join`, `split` and `decisions`."""

from pathlib import Path
from typing import Annotated

import typer

import bibmill
from bibmill.commands.options import Db, Prefix
from bibmill.commands.query_options import Format
from mr.errors import UsageError

app = typer.Typer()

First = Annotated[str, typer.Argument(metavar="ID", help="A record's id; or a person's id, name or ORCID.")]


@app.command()
def duplicates(
    doubtful: Annotated[bool, typer.Option("--doubtful", help="List the pairs of works that may be one.")] = False,
    persons: Annotated[bool, typer.Option("--persons", help="List the pairs of persons who may be one.")] = False,
    format: Format = "table",
    db: Db = None,
    prefix: Prefix = "",
) -> None:
    """List the works that have several records, with the reasons."""
    from bibmill.duplicates import layout
    from bibmill.queries import formats

    with bibmill.connect(db, prefix) as connection:
        rows = (
            connection.doubtful_persons() if persons else connection.doubtful() if doubtful else connection.duplicates()
        )
    if format != "table" or (persons and rows):
        formats.show(rows, format, decimals=2)
    elif rows:
        formats.write(layout.pairs(rows) if doubtful else layout.works(rows))
    else:
        typer.echo("No pair is doubtful." if doubtful or persons else "No record is a duplicate.", err=True)


@app.command()
def join(
    a: First,
    b: Annotated[str, typer.Argument(metavar="OTHER", help="The same of the other record or person.")],
    db: Db = None,
    prefix: Prefix = "",
) -> None:
    """Say that two records are one work, or two persons one person."""
    bibmill.join(a, b, db, prefix=prefix)
    typer.echo(f"Joined {a} and {b}.", err=True)


@app.command()
def split(
    a: First,
    b: Annotated[str, typer.Argument(metavar="OTHER", help="A record's id, or another person.")],
    db: Db = None,
    prefix: Prefix = "",
) -> None:
    """Say that two records are not one work, two persons not one, or a publication not a person's."""
    bibmill.split(a, b, db, prefix=prefix)
    typer.echo(f"Split {b} from {a}.", err=True)


@app.command()
def decisions(
    take_back: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Forget the decision with this number. Repeatable.")
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the decisions to a CSV file.")] = None,
    read: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the decisions of a CSV or Excel file.")
    ] = None,
    format: Format = "table",
    db: Db = None,
    prefix: Prefix = "",
) -> None:
    """List, take back, save or read the decisions of join and split."""
    from bibmill.queries import formats

    if sum(map(bool, (take_back, save, read))) > 1:
        raise UsageError("Give only one of --take-back, --save and --read.")
    if take_back:
        bibmill.take_back(take_back, db, prefix=prefix)
        typer.echo(f"Decisions taken back: {len(set(take_back)):,}.", err=True)
    elif read:
        typer.echo(f"Decisions read from {read}: {bibmill.read_decisions(read, db, prefix=prefix):,}.", err=True)
    else:
        with bibmill.connect(db, prefix) as connection:
            if save:
                typer.echo(f"Decisions saved to {save}: {connection.save_decisions(save):,}.", err=True)
            elif (rows := connection.decisions()) or format != "table":
                formats.show(rows, format)
            else:
                typer.echo("There are no decisions. `bibmill join` and `bibmill split` make them.", err=True)
