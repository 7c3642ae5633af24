"""The `hwnet` program: its commands, and how errors become one line and an exit status."""

import importlib
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

import hwnet
from hwnet.base import progress
from hwnet.base.errors import HwnetError, HwnetWarning, LimitError, ToolError
from hwnet.cli import display
from hwnet.cli.verbosity import Verbose, log_shown_if_asked, with_verbose

_COMMANDS = {
    "build": "Compile a source to Verilog and ONNX.",
    "verify": "Simulate a build against its source.",
    "prove": "Prove a build's Verilog right for every input.",
    "synth": "Measure a build's area and clock rate.",
    "image": "Make the memory image of a source for a loadable core.",
    "run": "Answer one query in software, and say which rules fire.",
    "check": "Decide a program's properties; find idle rules and shadowed rows.",
    "diff": "Prove two sources the same, or show where they differ.",
    "closure": "Print what follows from some attributes.",
    "lattice": "Count or draw the concept lattice.",
    "implications": "List implications with their support and confidence.",
    "convert": "Convert between formats, and between contexts and rules.",
    "attach": "Append a closure or a repair to another ONNX model.",
    "train": "Train a dendritic classifier on a table.",
    "predict": "Classify the rows of a table.",
    "show": "Print a classifier's rules, and plot its boxes.",
    "antichain": "Make PIRA's antichain neuron from a context.",
    "doctor": "List the outside tools, found or missing.",
}
_INTERRUPTED = 128 + signal.SIGINT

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
        print(f"hwnet {hwnet.__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
    verbose: Verbose = False,
) -> None:
    """Compile contexts, rules and dendritic classifiers to exact, verified hardware.

    \b
    Example:
      hwnet build examples/animals.rules -o out
    """


for _name, _summary in _COMMANDS.items():
    _module = importlib.import_module(f"hwnet.cli.commands.{_name}")
    app.command(short_help=_summary)(with_verbose(getattr(_module, _name)))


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
        except Exception as error:
            if str(error) != "Caught keyboard interrupt":  # as the SAT solvers report Ctrl-C
                raise
            display.notice("interrupted")
            sys.exit(_INTERRUPTED)
        finally:
            signal.signal(signal.SIGTERM, earlier)
    sys.exit(0)
