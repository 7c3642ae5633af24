"""Outside programs: where they are, how to get them, and running them under a time limit."""

import logging
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hwnet.base.errors import ToolError
from hwnet.toolchain import ulimits

_log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.25
# What follows the last traceback's indented lines, without the name of the exception's class.
_PYTHON_EXCEPTION = re.compile(
    r"(?s:.*)^Traceback \(most recent call last\):\n(?: .*\n)*(?:[\w.]+: )?((?s:.+))", re.MULTILINE
)
_OUT_OF_MEMORY = re.compile("allocate memory|out of memory|bad_alloc|MemoryError|mmap failed")


class TimeLimitError(ToolError):
    """A program ran out of time, so there is no verdict."""


@dataclass(frozen=True)
class Program:
    command: str
    purpose: str
    install: str
    version_flag: str = "--version"

    def find(self) -> str | None:
        found = shutil.which(self.command)
        return found and str(Path(found).absolute())

    def require(self) -> str:
        if found := self.find():
            return found
        raise ToolError(f"{self.command} is not on the PATH; install it with {self.install}")

    def version(self) -> str:
        output = run([self.require(), self.version_flag], seconds=600, check=False)
        return output.strip().partition("\n")[0]


def _package(name: str) -> str:
    brew = "icarus-verilog" if name == "iverilog" else name
    return f"`apt install {name}`, `brew install {brew}` or `conda install -c conda-forge {name}`"


IVERILOG = Program("iverilog", "verify", _package("iverilog"), "-V")
VVP = Program("vvp", "verify", _package("iverilog"), "-V")
CC = Program(
    "cc", "verify, with --emit c or --bus", "`apt install gcc` or `xcode-select --install`"
)
GHDL = Program(
    "ghdl", "verify and prove, with --emit vhdl", "`apt install ghdl` or `brew install ghdl`"
)
VERILATOR = Program("verilator", "verify --simulator verilator", _package("verilator"))


def run(
    command: Sequence[str | Path],
    *,
    seconds: float,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    advanced: Callable[[], bool] = lambda: False,
    check: bool = True,
    name: str | None = None,
    output: Path | None = None,
) -> str:
    """What the program prints on both streams, unless `output` takes its standard output.

    `advanced` is asked now and then; whenever it says yes, the time limit starts anew.
    """
    name = name or Path(command[0]).name
    place = f"cd {shlex.quote(str(folder))} && " if folder else ""
    _log.info("$ %s%s", place, shlex.join(map(str, command)))
    started = time.monotonic()
    with tempfile.TemporaryFile() as log, output.open("wb") if output else log as printed:
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=log,
                process_group=0 if os.name == "posix" else None,
            )
        except OSError as error:
            raise ToolError(f"cannot start {name}: {error.strerror}") from None
        try:
            _wait(process, name, seconds, advanced)
        finally:
            _stop(process)
        log.seek(0)
        text = log.read().decode(errors="replace")
    status = process.returncode
    _log.info("%s ended with status %d after %.2f s", name, status, time.monotonic() - started)
    if check and status:
        raise ToolError(f"{name} failed: {_cause(status, text)}")
    return text


def telling_line(output: str) -> str:
    """A Python program's exception, or the first line that speaks of an error, or else the last."""
    if exception := _PYTHON_EXCEPTION.match(output):
        return " ".join(exception[1].split())[:300]
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    return next((line for line in lines if "error" in line.lower()), "".join(lines[-1:]))[:300]


def _cause(status: int, output: str) -> str:
    cause = telling_line(output)
    if status < 0:
        cause = f"{signal.strsignal(-status)} (signal {-status}){cause and ', after: '}{cause}"
    most = ulimits.address_space_bytes()
    if most is not None and _OUT_OF_MEMORY.search(output):
        cause += f"; `ulimit -v` allows only {most / 1e9:.1f} GB of address space, so raise it"
    return cause or f"exit status {status}"


def _wait(
    process: subprocess.Popen[bytes], name: str, seconds: float, advanced: Callable[[], bool]
) -> None:
    deadline = time.monotonic() + seconds
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(min(seconds, _SECONDS_BETWEEN_LOOKS))
            return
        if advanced():
            deadline = time.monotonic() + seconds
        elif time.monotonic() > deadline:
            raise TimeLimitError(f"{name} was stopped at its time limit of {seconds:g} s")


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Together with its children, since most of these programs are wrappers."""
    if process.poll() is None:
        if os.name == "posix":
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
        process.wait()
