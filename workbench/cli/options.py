"""Options that several commands share."""

from __future__ import annotations

import functools
import glob
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path, readable=False)
FOLDER = click.Path(path_type=Path, exists=True, file_okay=False)

database = click.option(
    "--db",
    default="gaiji.db",
    show_default=True,
    metavar="DB",
    help="A file, or an SQLAlchemy URL.",
)
dictionary = click.option(
    "--dictionary",
    type=PATH,
    help="A copy of ids_lv1.txt. [default: $GAIJI_DICTIONARY, or a download]",
)
fonts = click.option(
    "--font",
    "fonts",
    type=click.Path(path_type=Path, exists=True),
    multiple=True,
    envvar="GAIJI_FONTS",
    help="A font, or a folder of fonts. [default: $GAIJI_FONTS]",
)
device = click.option("--device", default="cpu", show_default=True, help="cpu, cuda, cuda:1 …")
agree_at = click.option(
    "--agree-at",
    type=click.FloatRange(0.5, 1),
    metavar="P",
    help="The least confidence for agree; higher is stricter. [default: 0.98]",
)


def wildcards(_: click.Context, __: click.Parameter, paths: Sequence[Path]) -> list[Path]:
    """Expand ``*`` and ``?``, which Windows's shells leave to the program."""

    def matches(path: Path) -> list[Path]:
        pattern = str(path).replace("[", "[[]")
        return [] if path.exists() else sorted(map(Path, glob.glob(pattern)))  # noqa: PTH207

    return [found for path in paths for found in matches(path) or [path]]


def _editor_name(_: click.Context, __: click.Parameter, name: str | None) -> str:
    import getpass

    if name is not None and not (name.strip() and name.isprintable()):
        raise click.BadParameter("a name is needed")
    return name.strip() if name else getpass.getuser()


editor = click.option(
    "--editor",
    metavar="NAME",
    callback=_editor_name,
    help="Who decides. [default: the system's user]",
)


def _source_name(_: click.Context, __: click.Parameter, name: str | None) -> str:
    if name is None:
        return ""
    from db.sources.catalogue import valid_name

    return valid_name(name)


known_as = click.option(
    "--as",
    "known_as",
    metavar="NAME",
    callback=_source_name,
    help="The source that this book is an edition of.",
)


def _codec(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
    except LookupError:
        raise click.BadParameter(f"{name} is no known encoding") from None
    return name


encoding = click.option(
    "--encoding",
    metavar="NAME",
    callback=_codec,
    help="The encoding of a table, text or HTML file, or of a zip's names. [default: utf-8]",
)


def coded(command: Callable[..., Any]) -> Callable[..., Any]:
    glyphs = click.option(
        "--glyphs",
        type=PATH,
        metavar="FOLDER_OR_FONT",
        help="The images that the text names by code, or that lie outside it. [default: as last checked]",
    )
    pattern = click.option(
        "--pattern",
        metavar="REGEX",
        help="What a code looks like, with a group around the image's name. [default: as last checked]",
    )
    return glyphs(pattern(command))


def was_typed(parameter: str) -> bool:
    """Whether an option of the running command was on the command line, and not a default."""
    found = click.get_current_context().get_parameter_source(parameter)
    return found == click.core.ParameterSource.COMMANDLINE


def checker(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options that choose the dictionary and the models, handed over as one `checker`."""

    @dictionary
    @agree_at
    @device
    @click.option(
        "--weights", type=FOLDER, help="Weights from gaiji train. [default: the shipped ones]"
    )
    @click.option("--ids-model", type=FOLDER, help="The published pp-ocrv6-hanzi-ids-ocr.")
    @click.option("--unicode-model", type=FOLDER, help="The published pp-ocrv6-hanzi-unicode-ocr.")
    @click.option("--trust-model-code", is_flag=True, help="Run the Python code in --ids-model.")
    @functools.wraps(command)
    def with_checker(**given: Any) -> Any:
        from crosscheck.verdicts.verdict import AGREE_AT
        from models.folder import ModelChoice, WeightsFolder
        from workbench.checking.checker import Checker

        weights = WeightsFolder(folder) if (folder := given.pop("weights")) else WeightsFolder()
        others = (
            given.pop(name) for name in ("ids_model", "unicode_model", "trust_model_code", "device")
        )
        chosen = Checker(
            given.pop("dictionary"),
            ModelChoice(weights, *others),
            given.pop("agree_at") or AGREE_AT,
        )
        return command(checker=chosen, **given)

    return with_checker
