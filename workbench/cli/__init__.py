"""The ``gaiji`` command. Commands import what they need when they run, so that --help is instant."""

from __future__ import annotations

import gc
import io
import logging
import os
import signal
import sys
import threading

import click

from workbench.cli import checking, dictionary, maintenance, mappings, reviewing, tables, training

_INTERRUPTED = 130


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="gaiji")
def gaiji() -> None:
    """Turn the images of rare CJK characters in dictionaries back into text.

    \b
    gaiji demo                 try it on the bundled glyphs
    gaiji check images/        read and cross-check a source
    gaiji review               settle the doubtful glyphs in a browser
    gaiji export -o map.csv    write the verified mappings
    """


for module in (checking, reviewing, mappings, tables, maintenance, dictionary, training):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            gaiji.add_command(command)


def _interrupt(*_: object) -> None:
    """The first Ctrl-C winds the work down. The second ends it at once, which is as safe as a kill."""
    signal.signal(signal.SIGINT, lambda *_: os._exit(_INTERRUPTED))
    raise KeyboardInterrupt


def _arguments() -> list[str]:
    """On Windows, click would take every argument for a wildcard, even ``-o "book[1].mdx"``."""
    arguments = sys.argv[1:]
    return list(map(os.path.expanduser, arguments)) if sys.platform == "win32" else arguments


def main() -> None:
    # NumPy's threads spin after each search for look-alikes, on the core that the browser needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # Imports and the matcher's caches are large, with few cycles.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logging.basicConfig(format="gaiji: %(message)s")
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    in_charge = threading.current_thread() is threading.main_thread()
    if in_charge and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        sys.exit(gaiji.main(args=_arguments(), prog_name="gaiji", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt) as stop:
        if isinstance(stop.__cause__, EOFError):  # Click takes any early end for Ctrl-D.
            sys.exit(f"gaiji: a file is truncated or damaged ({stop.__cause__})")
        click.echo("gaiji: interrupted; what was already stored is kept", err=True)
        sys.exit(_INTERRUPTED)
    except OSError as error:
        sys.exit(
            f"gaiji: {error.filename}: {error.strerror}" if error.filename else f"gaiji: {error}"
        )
    except Exception as error:
        from crosscheck.messages import GaijiError

        if not isinstance(error, GaijiError):
            raise
        sys.exit(f"gaiji: {error}")
