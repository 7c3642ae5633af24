"""The `hwnet` program: its commands, and how errors become one line and an exit status."""

import importlib
import inspect
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

import hwnet
from hwnet.base import progress
from hwnet.base.errors import HwnetError, HwnetWarning, LimitError, ToolError
from hwnet.cli import display, options
from hwnet.cli.verbosity import Verbose, log_shown_if_asked, with_verbose
from hwnet.kinds.reading import takes_reading

_COMMANDS = {
    "Make hardware (start here)": {
        "build": "Compile a source to Verilog and ONNX. Try this first.",
        "verify": "Simulate a build against its source.",
        "prove": "Prove a build's Verilog right for every input.",
        "status": "Say whether a build is still the one that was proved.",
        "synth": "Measure a build's area and clock rate.",
        "image": "Make the memory image of a source for a loadable core.",
        "doctor": "List the outside tools, found or missing.",
    },
    "Work with a source": {
        "run": "Answer queries in software, and say which rules fire.",
        "check": "Decide properties; find idle rules and shadowed rows.",
        "diff": "Prove two sources the same, or show where they differ.",
        "convert": "Change a source's format, or import a tree ensemble.",
    },
    "Machine learning": {
        "train": "Train a dendritic classifier on a table.",
        "predict": "Classify the rows of a table.",
        "show": "Print a classifier's rules, and plot its boxes.",
        "attach": "Append a closure or a repair to another ONNX model.",
    },
    "Formal concept analysis": {
        "closure": "Print what follows from some attributes.",
        "lattice": "Count or draw the concept lattice.",
        "implications": "List implications with their support and confidence.",
        "antichain": "Make PIRA's antichain neuron from a context.",
    },
}
_INTERRUPTED = 128 + signal.SIGINT


class _GroupedCommands(TyperGroup):
    """Typer's own groups need its slow, rich help."""

    def format_commands(self, ctx: object, formatter: Any) -> None:
        for heading, commands in _COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(f"{name:12}", text) for name, text in commands.items()])


app = typer.Typer(
    cls=_GroupedCommands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    # Plain help starts faster and leaves users' brackets alone.
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"hwnet {hwnet.__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
    verbose: Verbose = False,
) -> None:
    """Compile knowledge to hardware that is proved equal to it.

    A source is a formal context, a rule set or taxonomy, a logic program, a decision table, a
    dendritic classifier or an imported tree ensemble. `hwnet COMMAND --help` says more.

    \b
    Try first:
      hwnet build examples/animals.rules -o out
      hwnet prove out
    """


for _name in (name for group in _COMMANDS.values() for name in group):
    _command = getattr(importlib.import_module(f"hwnet.cli.commands.{_name}"), _name)
    if "reading" in inspect.signature(_command).parameters:
        _command = takes_reading(_command, options.READING)
    app.command()(with_verbose(_command))


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    display.prepare_streams()
    # As an exception, a request to stop also ends simulators and removes scratch files.
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with (
        warnings.catch_warnings(),
        progress.shown_on(display.progress_display()),
        log_shown_if_asked(),
    ):
        warnings.simplefilter("always", HwnetWarning)
        warnings.showwarning = display.each_warning_once()
        try:
            app(arguments, prog_name="hwnet")
        except HwnetError as error:
            display.notice(f"error: {error}")
            sys.exit(error.exit_status)
        except SystemExit as stop:  # as which typer passes on Ctrl-C
            if stop.code == _INTERRUPTED:
                display.notice("interrupted")
            raise
        except MemoryError:
            display.notice("error: this input needs more memory than the machine has")
            sys.exit(LimitError.exit_status)
        except OSError as error:  # Users' own files give an InputError, so this is the machine.
            place = f"{error.filename}: " if error.filename else ""
            display.notice(f"error: the system refused: {place}{error.strerror or error}")
            sys.exit(ToolError.exit_status)
        finally:
            signal.signal(signal.SIGTERM, earlier)
    sys.exit(0)
