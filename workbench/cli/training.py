"""train and evaluate."""

from __future__ import annotations

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from workbench.cli import options
from workbench.cli.output import warn

if TYPE_CHECKING:
    from workbench.checking.checker import Checker
    from workbench.evaluation import Score

_PARTS = ("ids", "unicode", "calibration", "signs")
_POSITIVE = click.IntRange(1)


@click.command()
@click.argument(
    "parts", metavar="[ids|unicode|calibration|signs]...", nargs=-1, type=click.Choice(_PARTS)
)
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    required=True,
    metavar="FOLDER",
    help="Where the weights go.",
)
@click.option("--from", "start", type=options.FOLDER, help="Go on from the weights in this folder.")
@click.option(
    "--architecture",
    type=click.Choice(["compact", "wide", "card"]),
    default="compact",
    show_default=True,
    help="Of a new model. With --from, 'wide' widens those weights.",
)
@click.option(
    "--rough",
    is_flag=True,
    help="With --from, teach the IDS model mostly handwriting and scans, by default for 2400 steps.",
)
@click.option("--steps", type=_POSITIVE, help="Batches to learn from. [default: 8800 and 7600]")
@click.option("--batch", type=click.IntRange(4), help="Images in a step. [default: 128 and 192]")
@click.option(
    "--rate",
    type=click.FloatRange(0, min_open=True),
    help="The highest learning rate. [default: 0.0025]",
)
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Chooses the examples."
)
@click.option(
    "--sample", type=click.IntRange(50), metavar="N", help="Use only N characters, for a trial."
)
@click.option(
    "--processes",
    type=_POSITIVE,
    help="Each adds a batch to every step, or shares the calibration. For Linux. [default: 1]",
)
@click.option("--threads", type=_POSITIVE, default=1, show_default=True, help="For PyTorch.")
@options.device
@options.dictionary
@options.fonts
def train(
    parts: Sequence[str],
    output: Path,
    start: Path | None,
    architecture: str,
    rough: bool,
    sample: int | None,
    threads: int,
    device: str,
    dictionary: Path | None,
    fonts: Sequence[Path],
    **recipe: float | None,
) -> None:
    """Train the two models from open fonts, and fit their calibration.

    With no part named, those three are made in turn; the model of signs is trained only when it is named.
    The same command resumes an interrupted run.

    \b
    gaiji train -o mine
    gaiji train ids -o longer --from weights --steps 20000 --seed 1 --device cuda
    """
    if start and output.exists() and output.samefile(start):
        raise click.UsageError("--from is never modified; write to another folder")
    if rough and not start:
        raise click.UsageError("--rough goes on from other weights; name them with --from")
    import torch

    from crosscheck.dictionary.locate import find_dictionary
    from models.device import keep_freed_memory
    from models.folder import WeightsFolder
    from models.networks.architecture import CARD, COMPACT, WIDE
    from models.training.train import Trainer

    logging.getLogger("models.training").setLevel(logging.INFO)
    keep_freed_memory()
    torch.set_num_threads(threads)
    architectures = {"compact": COMPACT, "wide": WIDE, "card": CARD}
    trainer = Trainer(
        WeightsFolder(output),
        WeightsFolder(start) if start else architectures[architecture],
        find_dictionary(dictionary),
        _font_folders(fonts),
        {name: value for name, value in recipe.items() if value is not None},
        sample,
        device,
        wide=architecture == "wide",
        rough=rough,
    )
    for part in (part for part in _PARTS if part in (parts or _PARTS[:3])):
        warn(f"wrote {getattr(trainer, part)()}")


@click.command()
@click.argument("folders", metavar="[FOLDER]...", nargs=-1, type=options.FOLDER)
@click.option("--held-out", is_flag=True, help="Score the held-out characters and typeface.")
@click.option("--json", "as_json", is_flag=True, help="Every count, with the reliability table.")
@options.fonts
@options.checker
def evaluate(
    folders: Sequence[Path], held_out: bool, as_json: bool, fonts: Sequence[Path], checker: Checker
) -> None:
    """Score the models on each FOLDER, which holds images and a truth.tsv (file, char, ids, text).

    \b
    gaiji evaluate glyphs/koktai --held-out
    """
    if not folders and not held_out:
        raise click.UsageError("name a FOLDER, or ask for --held-out")
    from workbench import evaluation

    sets = {str(folder): evaluation.labelled(folder) for folder in folders}
    if held_out:
        places = _font_folders(fonts)
        sets["held-out typeface"] = evaluation.held_out_typeface(places)
        sets["held-out characters"] = evaluation.held_out_characters(places)
    for name, samples in sets.items():
        for kind, score in evaluation.evaluate(samples, checker).items():
            if as_json:
                click.echo(
                    json.dumps({"set": name, "kind": kind, **vars(score)}, ensure_ascii=False)
                )
            else:
                _show(name, kind, score)


def _show(name: str, kind: str, score: Score) -> None:
    counts = score.counts
    click.echo(f"{name}: {counts['glyphs']:,} {kind} glyphs")
    # An unencoded glyph without an IDS for its label can show only that it was not agreed.
    if labelled := counts["labelled"]:
        share = {key: f"{count / labelled:.1%}" for key, count in counts.items()}
        click.echo(f"  IDS         first {share['ids_first']}, in five {share['ids_in_five']}")
        if kind == "encoded":
            click.echo(
                f"  Unicode     first {share['unicode_first']}, in five {share['unicode_in_five']}"
            )
        click.echo(
            f"  suggestion  first {share['suggestion_first']}, listed {share['suggestion_listed']}"
        )
        if kind == "unencoded":
            click.echo(
                f"              first {share['suggestion_described']}, "
                f"listed {share['suggestion_described_listed']} with what is encoded by now"
            )
    if kind == "not Han":
        click.echo(f"  text        right for {counts['text_right'] / counts['glyphs']:.1%}")
    else:
        signs, pictures = counts["text"], counts["picture"]
        click.echo(f"  not Han     {signs:,} taken for signs, and {pictures:,} for pictures")
    agreed = counts["agree"]
    click.echo(
        f"  agree       on {agreed / counts['glyphs']:.1%}: {counts['agree_right']:,} of {agreed:,} right"
    )


def _font_folders(given: Sequence[Path]) -> list[Path]:
    """Where to look for the training typefaces. Only Jigmo has every character."""
    from models.images.render import SYSTEM_FOLDERS
    from models.training.data.fonts import JIGMO
    from workbench.display.fonts import fetch_jigmo

    folders = [*SYSTEM_FOLDERS, *(path if path.is_dir() else path.parent for path in given)]
    if not JIGMO.files(folders) and (jigmo := fetch_jigmo()):
        folders.append(jigmo)
    return folders
