import os
import subprocess
import sys
import threading
from contextlib import nullcontext

import numpy as np
import pytest

from hwnet.base import progress
from hwnet.kinds.closure.analysis.kernels import stack, walk
from hwnet.kinds.closure.analysis.lattice import concept_lattice
from hwnet.kinds.closure.definition.context import Context
from tests.kinds.closure.analysis.lattice_oracle import (
    assert_identical,
    assert_is_the_lattice,
    random_context,
)

pytestmark = pytest.mark.usefixtures("auto_avoids_the_kernel")


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("slice_concepts", [1, 7, 16384])
def test_the_result_does_not_depend_on_how_the_work_is_divided(
    monkeypatch, threads, slice_concepts
):
    monkeypatch.setattr(walk, "_SLICE_CONCEPTS", slice_concepts)
    monkeypatch.setattr(walk, "_SLICE_COVERS", 3 * slice_concepts)
    context = random_context(150, 20, 0.25)
    fast = concept_lattice(context, method="fast", threads=threads)
    assert_identical(fast, concept_lattice(context))


@pytest.mark.parametrize("min_support", [0, 1, 2, 3])
@pytest.mark.parametrize(
    "shape", [(12, 40, 0.6), (32, 64, 0.2), (70, 65, 0.15), (200, 128, 0.06), (70, 128, 0.2)]
)
def test_frames_that_are_turned_into_rows(monkeypatch, shape, min_support):
    monkeypatch.setattr(walk, "_SLICE_CONCEPTS", 300)  # so that some branches do not fit
    cells = random_context(*shape, seed=min_support).incidence
    cells[1], cells[2], cells[3] = cells[0], cells[0] & cells[4], min_support == 1
    cells[:, -1], cells[:, 0] = cells[:, 1], cells[:, 2] & cells[:, 3]
    context = Context(cells)
    fast = concept_lattice(context, method="fast", min_support=min_support)
    assert_identical(fast, concept_lattice(context, min_support=min_support))


def test_the_stack_grows(monkeypatch):
    monkeypatch.setattr(stack, "_SPARE_WORDS", 0)
    # Each frame is nearly as long as its parent, and leaves a branch open.
    context = Context(np.hstack([np.eye(90), np.tri(90)])[:, ::-1].repeat(3, axis=0))
    assert_identical(concept_lattice(context, method="fast"), concept_lattice(context))


@pytest.mark.parametrize("min_support", [0, 5])
def test_frames_too_large_for_all_pairs(min_support):
    cells = random_context(40, 12, 0.4).incidence
    # Repeated and nested columns give the early-stopping test something to find.
    cells = np.hstack([cells, cells[:, :6] | cells[:, 6:]] * 6).repeat(400, axis=0)
    context = Context(np.random.default_rng(0).permutation(cells))
    support = 400 * min_support
    fast = concept_lattice(context, method="fast", min_support=support)
    expected = concept_lattice(Context(cells[::400].repeat(2, axis=0)), min_support=2 * min_support)
    assert_identical(fast, expected)


def test_colliding_fingerprints_are_noticed(monkeypatch):
    attempts, good_keys = [], walk._random_keys

    def keys(width, attempt):
        attempts.append(attempt)
        return good_keys(width, attempt) if attempt else np.ones(8, np.int64)

    monkeypatch.setattr(walk, "_random_keys", keys)
    context = random_context(12, 8, 0.5)
    assert_is_the_lattice(concept_lattice(context, method="fast"), context)
    assert attempts == [0, 1]


def test_progress_is_shown_and_an_interrupt_stops_every_thread():
    counts, threads_before = [], threading.active_count()

    def update(done):
        counts.append(done)
        if len(counts) == 3:
            raise KeyboardInterrupt

    with progress.shown_on(lambda *_: nullcontext(update)), pytest.raises(KeyboardInterrupt):
        concept_lattice(random_context(2000, 100, 0.3), method="fast", max_concepts=10**9)
    assert 0 < counts[0] < counts[-1]
    assert threading.active_count() == threads_before


def test_a_processor_without_special_instructions_and_the_cache(tmp_path):
    program = """
import numpy as np
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.analysis.kernels.descent import descend
from hwnet.kinds.closure.analysis.lattice import concept_lattice

context = Context(np.random.default_rng(0).random((100, 70)) < 0.1)
fast, plain = (concept_lattice(context, method=method) for method in ("fast", "paper"))
assert np.array_equal(fast.edges, plain.edges)
assert np.array_equal(fast.intent_rows, plain.intent_rows)
print(len(descend.stats.cache_hits))
"""
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    for cache_hits in ("0\n", "1\n"):
        command = [sys.executable, "-c", program]
        run = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        assert run.stdout == cache_hits, run.stderr
