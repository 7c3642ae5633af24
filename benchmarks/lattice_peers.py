"""The programs that the lattice benchmark compares, each timed in a process of its own."""

import multiprocessing
import re
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hwnet.kinds.closure.analysis.lattice import concept_lattice
from hwnet.kinds.closure.definition.context import Context

Counts = tuple[int, int | None]
"""Concepts, and edges if the program finds them."""
Job = Callable[[], Counts]


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    concepts: int
    edges: int | None


def _hwnet(context: Context, **options: object) -> Job:
    # Loading numba and the cached kernel is measured apart, as the peers' imports are left out.
    concept_lattice(Context(np.eye(2)), method="fast")

    def job() -> Counts:
        lattice = concept_lattice(context, **options)
        return len(lattice), len(lattice.edges)

    return job


def _pyfim(context: Context) -> Job:
    import fim

    cells = context.incidence
    transactions = [np.flatnonzero(row).tolist() for row in cells]

    def job() -> Counts:
        spectrum = fim.fpgrowth(transactions, target="c", supp=-1, report="#")
        # It leaves out the top concept, and the bottom unless an object has every attribute.
        return int(sum(dict(spectrum).values())) + 1 + (not cells.all(axis=1).any()), None

    return job


def _concepts(context: Context) -> Job:
    import concepts

    objects = [f"object {index}" for index in range(len(context.objects))]
    peer = concepts.Context(objects, context.attributes, context.incidence.tolist())
    return lambda: (len(peer.lattice), sum(len(each.upper_neighbors) for each in peer.lattice))


PROGRAMS: dict[str, Callable[[Context], Job]] = {
    "hwnet": _hwnet,
    "hwnet, one thread": partial(_hwnet, threads=1),
    "hwnet, the paper's steps": partial(_hwnet, method="paper"),
    "pyfim (counts only)": _pyfim,
    "concepts": _concepts,
}


def run(program: str, context: Context, most_seconds: float) -> Run | None:
    """None if it takes too long."""
    processes = multiprocessing.get_context("spawn")
    results, sender = processes.Pipe(duplex=False)
    process = processes.Process(target=_measure, args=(program, context, sender))
    process.start()
    sender.close()
    try:
        results.recv()
        return results.recv() if results.poll(most_seconds) else None
    finally:
        process.kill()
        process.join()


def _measure(program: str, context: Context, results: Connection) -> None:
    job = PROGRAMS[program](context)
    results.send("ready")
    start, cpu_start = time.perf_counter(), time.process_time()
    counts = job()
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    kilobytes = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    results.send(Run(seconds, cpu_seconds, int(kilobytes) * 1024 / 1e6, *counts))
