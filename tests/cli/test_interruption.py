"""What a long command writes to a log, and how it ends on Ctrl-C."""

import signal
import subprocess
import sys
import time
from itertools import count

from hwnet.cli import display

# Twenty pigeons do not fit into nineteen holes, and no SAT solver will find that out.
ENDLESS_PROOF = """
import signal
from pysat.examples.genhard import PHP
from hwnet.api import proving
from hwnet.cli.app import main
from hwnet.toolchain.solver import Solver

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it

def endless(*_):
    with Solver() as solver:
        solver.add_clauses(PHP(19).clauses)
        print("solving", flush=True)
        solver.solve_within([], conflicts=10**9)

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


def test_a_program_can_be_interrupted_again_after_the_solver_was():
    program = ENDLESS_PROOF.split("proving.judging")[0] + (
        "try: endless()\n"
        "except KeyboardInterrupt: print('first')\n"
        "try: signal.raise_signal(signal.SIGINT)\n"
        "except KeyboardInterrupt: print('second')\n"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as command:
        assert command.stdout.readline() == b"solving\n"
        time.sleep(0.2)
        command.send_signal(signal.SIGINT)
        assert command.stdout.read().split() == [b"first", b"second"]


def test_progress_in_a_log_is_rare_and_never_repeated(capsys, monkeypatch):
    seconds = count()
    monkeypatch.setattr(display.time, "monotonic", lambda: next(seconds))
    with display.progress_display()("solving", 500) as update:
        for done in [*range(200), *[200] * 5000]:
            update(done)
    lines = capsys.readouterr().err.splitlines()
    assert 3 <= len(lines) == len(set(lines)) <= 6
