"""Runs the kernels on all cores, a few milliseconds at a time.

Between those slices the main thread shows progress, checks the limit, hears Ctrl-C and divides
the work that is left. A slice is a run of consecutive concepts, so sorting the slices gives the
same lattice however the work was divided.
"""

from concurrent.futures import FIRST_COMPLETED, Executor, ThreadPoolExecutor, wait
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from hwnet import bits, progress
from hwnet.fca.hasse import Hasse, Indices, TooManyConcepts, lectic_key
from hwnet.fca.kernels import numbering
from hwnet.fca.kernels.descent import descend
from hwnet.fca.kernels.primitives import LANES
from hwnet.fca.kernels.stack import Stack, first_frame

_SLICE_CONCEPTS = 16384
_SLICE_COVERS = 131072
_SLICE_WORK = 20_000_000
_ATTEMPTS = 32
"""One fails about once in 3,000 lattices of 5,000,000 concepts."""


class _Slice(NamedTuple):
    intents: bits.Words
    fingerprints: bits.Integers
    degrees: Indices
    covers: bits.Integers


def fast_lattice(
    columns: bits.Words, object_count: int, min_support: int, max_concepts: int, threads: int
) -> Hasse:
    """The intents and their covers, from a context's packed columns."""
    pool = ThreadPoolExecutor(threads)
    try:
        for attempt in range(_ATTEMPTS):
            keys = _random_keys(len(columns), attempt)
            slices = _walk(pool, threads, columns, object_count, keys, min_support, max_concepts)
            if hasse := _join(pool, slices):
                return hasse
        raise AssertionError("fingerprints collide whatever the keys")
    finally:
        pool.shutdown(cancel_futures=True)


def _random_keys(width: int, attempt: int) -> bits.Integers:
    return np.random.default_rng(attempt).integers(-(2**63), 2**63, width)


def _walk(
    pool: Executor,
    threads: int,
    columns: bits.Words,
    object_count: int,
    keys: bits.Integers,
    min_support: int,
    max_concepts: int,
) -> list[_Slice]:
    width, bottom_fingerprint = len(columns), int(keys.sum())
    scratch_words = 3 * (width + LANES) + columns.shape[1] + 1
    advance = partial(
        _advance, bits.word_count(width), scratch_words, min_support, bottom_fingerprint
    )
    running = {pool.submit(advance, Stack.of([first_frame(columns, object_count, keys)]))}
    slices, total = [], 0
    with progress.task("finding concepts") as update:
        while running and total <= max_concepts:
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                found, rest = future.result()
                if len(found.intents):
                    slices.append(found)
                    total += len(found.intents)
                # Some stacks wait in the queue, so that no thread has to wait for this one.
                for stack in _continuations(rest, divide=len(running) < 2 * threads):
                    running.add(pool.submit(advance, stack))
            update(total)

    slices.sort(key=lambda found: lectic_key(found.intents[0]))
    bottom = bits.from_masks([bits.full_mask(width)], width)
    if min_support == 0 and not np.array_equal(slices[-1].intents[-1], bottom[0]):
        fingerprints = np.array([bottom_fingerprint], np.int64)
        slices.append(_Slice(bottom, fingerprints, np.zeros(1, np.int32), fingerprints[:0]))
        total += 1
    if total > max_concepts:
        raise TooManyConcepts(max_concepts)
    return slices


def _advance(
    words: int, scratch_words: int, min_support: int, bottom_fingerprint: int, stack: Stack
) -> tuple[_Slice, Stack]:
    intents = np.empty((_SLICE_CONCEPTS, words), np.int64)
    fingerprints, degrees = np.empty(_SLICE_CONCEPTS, np.int64), np.empty(_SLICE_CONCEPTS, np.int32)
    covers = np.empty(_SLICE_COVERS + 64 * words + 1, np.int64)
    scratch = np.empty(scratch_words, np.int64)
    top, concepts, edges = descend(
        *stack, scratch, min_support, bottom_fingerprint, _SLICE_WORK,
        intents, fingerprints, degrees, covers,
    )  # fmt: skip
    found = _Slice(
        intents[:concepts].view(np.uint64).copy(),
        fingerprints[:concepts].copy(),
        degrees[:concepts].copy(),
        covers[:edges].copy(),
    )
    return found, Stack(stack.words, top)


def _continuations(stack: Stack, divide: bool) -> list[Stack]:
    if stack.top >= 0 and stack.has_room and not divide:
        return [stack]
    frames = stack.open_frames()
    parts = [frames[:1], frames[1:]] if divide else [frames]
    return [Stack.of(part) for part in parts if part]


def _join(pool: Executor, slices: list[_Slice]) -> Hasse | None:
    """None in the rare case that two concepts' fingerprints cannot be told apart."""
    numbers = list(accumulate((len(found.intents) for found in slices), initial=0))
    starts = list(accumulate((len(found.covers) for found in slices), initial=0))
    intents = pool.submit(np.concatenate, [found.intents for found in slices])
    table = np.zeros(min(3 * numbers[-1], 2**31 - 1), np.int64)
    for found, number in zip(slices, numbers, strict=False):
        if not numbering.enter(table, found.fingerprints, number):
            return None
    edges = np.empty((starts[-1], 2), np.int32)

    def link(found: _Slice, number: int, start: int) -> None:
        numbering.link(table, found.covers, found.degrees, number, edges[start:])

    list(pool.map(link, slices, numbers, starts))
    return Hasse(intents.result(), edges)
