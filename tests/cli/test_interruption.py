"""What a long command writes to a log, and how it ends on Ctrl-C."""

import signal
import subprocess
import sys
import time
from itertools import count

from hwnet.cli import display

# Twenty pigeons do not fit into nineteen holes, and no SAT solver will find that out.
ENDLESS_PROOF = """
import sys
from pysat.examples.genhard import PHP
from pysat.solvers import Cadical195
from hwnet.api import proving
from hwnet.cli.app import main

def endless(*_):
    with Cadical195(PHP(19).clauses) as solver:
        print("solving", flush=True)
        solver.solve()

proving.judging = endless
main(["prove", "out", "--jobs", "1"])
"""


def test_an_interrupt_inside_the_sat_solver_is_one_line():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", ENDLESS_PROOF], **pipes) as command:
        assert command.stdout.readline() == "solving\n"
        time.sleep(0.2)  # an interrupt that comes before the solver starts must end alike
        command.send_signal(signal.SIGINT)
        assert (command.stderr.read().strip(), command.wait()) == ("hwnet: interrupted", 130)


def test_progress_in_a_log_is_rare_and_never_repeated(capsys, monkeypatch):
    seconds = count()
    monkeypatch.setattr(display.time, "monotonic", lambda: next(seconds))
    with display.progress_display()("solving", 500) as update:
        for done in [*range(200), *[200] * 5000]:
            update(done)
    lines = capsys.readouterr().err.splitlines()
    assert 3 <= len(lines) == len(set(lines)) <= 6
