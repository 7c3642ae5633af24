"""Programs of the open FPGA flow: a native one where it is recent enough, else its YoWASP build.

A YoWASP program cannot see every absolute path, so run it in a folder and name files relatively.
"""

import re
import shutil
import sysconfig
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hwnet.base.errors import ToolError, warn
from hwnet.toolchain.programs import Program, run

PORTABLE_PREFIX = "yowasp-"
_SECONDS_TO_COMPILE = 1800
_SECONDS_OF_A_WARM_START = 5


@dataclass(frozen=True)
class EdaProgram(Program):
    install: str = """`pip install ".[eda]"` in hwnet's clone"""
    oldest: tuple[int, int] = (0, 0)

    def find(self) -> str | None:
        native = super().find()
        if native and _release(native, self.version_flag) >= self.oldest:
            return native
        portable = PORTABLE_PREFIX + self.command
        # pip puts it beside the interpreter, whose environment need not be activated.
        found = shutil.which(portable) or shutil.which(portable, path=sysconfig.get_path("scripts"))
        return found and str(Path(found).absolute())

    def require(self) -> str:
        """Ready to run, so that no time limit has to allow for a first start."""
        found = self.find()
        if not found:
            recent = " {}.{} or later".format(*self.oldest) if any(self.oldest) else ""
            raise ToolError(
                f"{self.command}{recent} is not on the PATH; install it with {self.install}"
            )
        if Path(found).name.startswith(PORTABLE_PREFIX):
            _warm_up(found, self.version_flag)
        return found


@cache
def _release(program: str, version_flag: str) -> tuple[int, ...]:
    found = re.search(r"(\d+)\.(\d+)", run([program, version_flag], seconds=60, check=False))
    return tuple(map(int, found.groups())) if found else (0, 0)


@cache
def _warm_up(program: str, version_flag: str) -> None:
    moments = [time.monotonic() + _SECONDS_OF_A_WARM_START]

    def explain_once() -> bool:
        if moments and time.monotonic() > moments[0]:
            moments.clear()
            warn(f"the first call of {Path(program).name} compiles it, which can take minutes")
        return False

    run([program, version_flag], seconds=_SECONDS_TO_COMPILE, advanced=explain_once, check=False)
