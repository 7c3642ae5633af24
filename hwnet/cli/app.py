"""The `hwnet` program: its commands, and how errors become one line and an exit status."""

import importlib
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from hwnet import progress
from hwnet.cli import commands, display
from hwnet.errors import HwnetError, HwnetWarning

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    # Plain help starts faster and leaves users' brackets alone.
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"hwnet {version('hwnet')}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Compile contexts, rules and dendritic classifiers to exact, verified hardware.

    \b
    Example:
      hwnet build examples/animals.rules -o out
    """


for _module in pkgutil.iter_modules(commands.__path__):
    app.command()(
        getattr(importlib.import_module(f"{commands.__name__}.{_module.name}"), _module.name)
    )


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    display.prepare_streams()
    with warnings.catch_warnings(), progress.shown_on(display.progress_display()):
        warnings.simplefilter("always", HwnetWarning)
        warnings.showwarning = lambda message, *_, **__: display.notice(f"warning: {message}")
        try:
            app(arguments, prog_name="hwnet")
        except HwnetError as error:
            display.notice(f"error: {error}")
            sys.exit(error.exit_status)
    sys.exit(0)
