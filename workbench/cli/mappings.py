"""export, import, audit and rewrite."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from workbench.cli import options
from workbench.cli.output import line, plural, some, warn
from workbench.exports import FORMATS, format_for

if TYPE_CHECKING:
    from crosscheck import Dictionary
    from db.database import Database
    from workbench.rewrite.plan import Inexact
    from workbench.tables.matching import Table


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
@options.fonts
@options.dictionary
def export(
    db: str,
    output: Path,
    name: str | None,
    include: str | None,
    source: str | None,
    fonts: Sequence[Path],
    dictionary: Path | None,
) -> None:
    """Write the verified mappings, one row for each source and file.

    \b
    gaiji export -o mapping.csv
    gaiji export -o proof.html --include agreed
    gaiji export -o private.ttf
    """
    if not (name := name or format_for(output.suffix)):
        raise click.UsageError(f"{output.name} has no known extension; choose a --format")
    from crosscheck.locate import find_dictionary
    from db.database import Database
    from db.progress import progress
    from db.sources import source_names
    from workbench.display.composing import Composer
    from workbench.display.fonts import find_fonts
    from workbench.exports.artwork import Artwork
    from workbench.exports.export import export as write
    from workbench.sources.belongings import refuse_to_replace

    for parameter, option in (("fonts", "--font"), ("dictionary", "--dictionary")):
        if options.was_typed(parameter) and name != "html":
            warn(f"{option} applies only to the html format")
    refuse_to_replace(output, filter(None, (*fonts, dictionary)))
    with Database(db) as database:
        known = {label: number for number, label in source_names(database).items()}
        if source is not None and source not in known:
            raise click.BadParameter(f"the sources are {some(known, 20)}", param_hint="--source")
        count = write(
            Artwork(database, lambda: Composer(find_fonts(fonts), find_dictionary(dictionary))),
            output,
            name,
            include,
            known.get(source or ""),
        )
        agreed = 0 if include else progress(database).agreed
    hint = f"; --include agreed adds the {agreed:,} that only the models accepted" if agreed else ""
    warn(f"wrote {plural(count, 'row')} to {output}{hint}")


_table = click.argument("file", type=options.PATH)


def _matched(database: Database, dictionary: Dictionary, file: Path, encoding: str | None) -> Table:
    from crosscheck.errors import GaijiError
    from workbench.tables.matching import match_table
    from workbench.tables.reading import WORKBOOKS

    if encoding and file.suffix.lower() in WORKBOOKS:
        warn("--encoding does not apply to a workbook")
    table = match_table(database, dictionary, file, encoding or "utf-8")
    for record, why in table.unmatched:
        warn(f"line {record.line}: {record['file']}: {why}")
    if table.unmatched and not table.rows:
        raise GaijiError(
            f"no row of {file} fits a file in {database.name}; run gaiji check on its images first"
        )
    return table


@click.command("import")
@_table
@options.database
@options.editor
@options.encoding
@options.dictionary
@click.option(
    "--override", is_flag=True, help="Overrule the decisions that the table clashes with."
)
def import_(
    file: Path, db: str, editor: str, encoding: str | None, dictionary: Path | None, override: bool
) -> None:
    """Take a mapping table (CSV, TSV, XLSX, JSONL) in as decisions.

    It needs the column file, and one of char, codepoint, ids and standard.

    \b
    gaiji import earlier-work.xlsx --editor Mei
    """
    from crosscheck.locate import find_dictionary
    from db.database import Database
    from workbench.tables.importing import carry_out, plan_import

    with Database(db) as database:
        table = _matched(database, find_dictionary(dictionary), file, encoding)
        done = carry_out(database, plan_import(database, table, editor, override))
    for row, note in done.notes:
        warn(f"line {row.line}: {row.file}: {note}")
    for row, why in done.clashes:
        warn(f"line {row.line}: {row.file}: clash: {why}")
    click.echo(
        f"{plural(len(done.granted), 'decision')} imported; {done.unchanged:,} already "
        f"there, {done.undecided:,} with no "
        f"decision, {len(table.unmatched):,} unknown, {len(done.clashes):,} clashing"
        + (" (--override overrules editors)" if done.clashes and not override else "")
    )


@click.command()
@_table
@options.database
@options.encoding
@options.dictionary
def audit(file: Path, db: str, encoding: str | None, dictionary: Path | None) -> None:
    """Check a mapping table against the models, and queue the rows that they dispute.

    Prints file, claim, suggestion and doubt, most doubtful first.

    \b
    gaiji check images/ && gaiji audit published.tsv
    """
    from crosscheck.locate import find_dictionary
    from db.database import Database
    from workbench.sources.base import printable
    from workbench.tables import audit as auditing

    with Database(db) as database:
        chosen = find_dictionary(dictionary)
        table = _matched(database, chosen, file, encoding)
        done = auditing.audit(database, chosen, table, printable(file.name))
        withdrawn = auditing.queue_disputes(database, done)
    for dispute in done.disputes:
        claim, best = dispute.claim, dispute.suggestion
        line(
            dispute.row.file, claim.char or claim.ids, best.char or best.ids, f"{dispute.doubt:.3f}"
        )
    warn(
        f"{len(done.disputes):,} of {plural(done.checked, 'claim')} disputed and queued; "
        f"{len(table.rows) - done.checked:,} rows had nothing to check"
        + (f"; {plural(withdrawn, 'earlier dispute')} withdrawn" if withdrawn else "")
    )


@click.command()
@click.argument("source", type=options.PATH)
@click.option("-o", "--output", type=options.PATH, required=True, metavar="OUT")
@options.database
@click.option(
    "--include", type=click.Choice(["agreed"]), help="Also write what only the models accepted."
)
@click.option(
    "--inexact",
    type=click.Choice(["image", "ids", "standard", "pua"]),
    default="image",
    show_default=True,
    help="For variant and unencoded glyphs: keep the image, or write the IDS, the standard "
    "form, or a private-use character with a font traced from the image.",
)
@click.option("--normalise", is_flag=True, help="Write the standard form wherever there is one.")
@click.option("--embed-font", is_flag=True, help="Add a web font of the characters written.")
@click.option(
    "--text", type=options.PATH, metavar="FILE", help="For a font SOURCE: the text set in it."
)
@options.known_as
@options.encoding
@options.fonts
def rewrite(
    source: Path,
    output: Path,
    db: str,
    include: str | None,
    inexact: Inexact,
    normalise: bool,
    embed_font: bool,
    text: Path | None,
    known_as: str,
    encoding: str | None,
    fonts: Sequence[Path],
) -> None:
    """Write a copy of a dictionary in which each verified glyph is text.

    Prints each change: file, headword, status, text or alt, and what was written.

    \b
    gaiji rewrite big.mdx -o new/big.mdx --embed-font > changes.tsv
    gaiji rewrite book.epub -o new.epub --inexact pua
    gaiji rewrite EUDC.TTE --text book.txt -o book-unicode.txt
    """
    from crosscheck.errors import GaijiError
    from db.database import Database
    from workbench.rewrite.plan import Options
    from workbench.rewrite.run import rewrite as run
    from workbench.sources import open_source

    if options.was_typed("fonts") and not embed_font:
        raise GaijiError("--font does not apply without --embed-font")
    chosen = Options(
        output, bool(include), inexact, embed_font, tuple(fonts), text, known_as, normalise
    )
    with Database(db) as database:
        report = run(database, open_source(source, encoding=encoding), chosen)
    for warning in report.warnings:
        warn(warning)
    for file, use, change in report.changes:
        line(
            file, use.headword, change.status, "alt" if change.keeps_image else "text", change.text
        )
    warn(
        f"wrote {output}: {plural(report.written, 'occurrence')} became text, "
        f"{len(report.changes) - report.written:,} gained an alt; "
        f"{plural(len(report.kept), 'image')} still in use"
    )
