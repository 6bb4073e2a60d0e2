"""export."""

from __future__ import annotations

from pathlib import Path

import click

from workbench.cli import options
from workbench.cli.output import plural, some, warn
from workbench.exports import FORMATS, format_for


@click.command()
@options.database
@click.option("-o", "--output", type=options.PATH, required=True, metavar="FILE")
@click.option(
    "--format", "name", type=click.Choice(list(FORMATS)), help="[default: by FILE's extension]"
)
@click.option(
    "--include", type=click.Choice(["agreed", "all"]), help="Add rows that no editor verified."
)
@click.option("--source", metavar="NAME", help="Only this source, as the column source names it.")
def export(
    db: str, output: Path, name: str | None, include: str | None, source: str | None
) -> None:
    """Write the verified mappings, one row for each source and file.

    \b
    gaiji export -o mapping.csv
    gaiji export -o proof.html --include agreed
    """
    if not (name := name or format_for(output.suffix)):
        raise click.UsageError(f"{output.name} has no known extension; choose a --format")
    from db.database import Database
    from db.progress import progress
    from db.queue import source_names
    from workbench.exports.export import export as write

    with Database(db) as database:
        known = {label: number for number, label in source_names(database).items()}
        if source is not None and source not in known:
            raise click.BadParameter(f"the sources are {some(known, 20)}", param_hint="--source")
        count = write(database, output, name, include, known.get(source or ""))
        agreed = 0 if include else progress(database).agreed
    hint = f"; --include agreed adds the {agreed:,} that only the models accepted" if agreed else ""
    warn(f"wrote {plural(count, 'row')} to {output}{hint}")
