"""Runs the kernels on all cores, a few milliseconds at a time.

Between those slices the main thread shows progress, checks the limit, hears Ctrl-C and divides
the work that is left. A slice is a run of consecutive concepts, so sorting the slices gives the
same lattice however the work was divided.
"""

import threading
from concurrent.futures import FIRST_COMPLETED, Executor, ThreadPoolExecutor, wait
from typing import NamedTuple

import numpy as np

from hwnet.base import bits, progress
from hwnet.kinds.closure.analysis.hasse import Hasse, TooManyConcepts, lectic_key
from hwnet.kinds.closure.analysis.kernels import by_rows, numbering
from hwnet.kinds.closure.analysis.kernels.descent import descend
from hwnet.kinds.closure.analysis.kernels.primitives import LANES
from hwnet.kinds.closure.analysis.kernels.stack import Stack, aligned, first_frame

_SLICE_CONCEPTS = 16384
_SLICE_COVERS = 131072
_SLICE_WORK = 20_000_000
_BLOCK_WORDS = 2**22
"""Slices are cut from blocks so large that they get huge pages, and go back to the system."""
_ATTEMPTS = 32
"""One fails about once in 400 lattices of 5,000,000 concepts."""


class _Slice(NamedTuple):
    intents: bits.Words
    fingerprints: bits.Integers
    degrees: bits.Integers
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
    count = max(2, bits.word_count(width)) * 64 // by_rows.KEY_SHARERS
    return np.random.default_rng(attempt).integers(-(2**63), 2**63, count)


def _walk(
    pool: Executor,
    threads: int,
    columns: bits.Words,
    object_count: int,
    shared_keys: bits.Integers,
    min_support: int,
    max_concepts: int,
) -> list[_Slice]:
    width = len(columns)
    keys = (shared_keys[:, None] << np.arange(by_rows.KEY_SHARERS)).ravel()[:width]
    bottom_fingerprint = int(keys.sum())
    advance = _Walker(columns, shared_keys, min_support, bottom_fingerprint).advance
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
                divide = threads > 1 and len(running) < 2 * threads
                for stack in _continuations(rest, bits.word_count(width), divide):
                    running.add(pool.submit(advance, stack))
            update(total)

    bottom = bits.from_masks([bits.full_mask(width)], width)
    if min_support == 0 and not any((found.intents[-1] == bottom).all() for found in slices):
        fingerprints = np.array([bottom_fingerprint], np.int64)
        slices.append(_Slice(bottom, fingerprints, np.zeros(1, np.int64), fingerprints[:0]))
        total += 1
    if total > max_concepts:
        raise TooManyConcepts(max_concepts)
    return slices


class _Walker(threading.local):
    """Takes a stack one slice further. Each thread has arrays of its own."""

    def __init__(
        self, columns: bits.Words, keys: bits.Integers, min_support: int, bottom_fingerprint: int
    ) -> None:
        self.settings = keys, min_support, bottom_fingerprint
        self.words = bits.word_count(len(columns))
        lists = 2 * (len(columns) + 2 * LANES) + columns.shape[1]
        self.scratch = aligned(by_rows.WORKSPACE_WORDS + lists)
        self.free = dict.fromkeys(_Slice._fields, np.empty(0, np.int64))

    def advance(self, stack: Stack) -> tuple[_Slice, Stack]:
        most = min(_SLICE_CONCEPTS, _BLOCK_WORDS // self.words)
        intents = self._room("intents", most * self.words).reshape(-1, self.words)
        fingerprints = self._room("fingerprints", most)
        degrees = self._room("degrees", most)
        covers = self._room("covers", _SLICE_COVERS + 64 * self.words + 1)
        top, count, edge_count = descend(
            *stack,
            self.scratch,
            *self.settings,
            _SLICE_WORK,
            intents,
            fingerprints,
            degrees,
            covers,
        )
        found = _Slice(
            intents[:count].view(np.uint64),
            fingerprints[:count],
            degrees[:count],
            covers[:edge_count],
        )
        for name, used in found._asdict().items():
            self.free[name] = self.free[name][used.size :]
        return found, Stack(stack.words, top)

    def _room(self, name: str, length: int) -> bits.Integers:
        if len(self.free[name]) < length:
            self.free[name] = np.empty(length + _BLOCK_WORDS, np.int64)
        return self.free[name][:length]


def _continuations(stack: Stack, intent_words: int, divide: bool) -> list[Stack]:
    branch_count = stack.branch_count
    others = [stack.give_away(intent_words)] if divide and branch_count > 1 else []
    return [stack.with_room(), *others] if branch_count else []


def _join(pool: Executor, slices: list[_Slice]) -> Hasse | None:
    """None in the rare case that two concepts' fingerprints cannot be told apart.

    Empties `slices` in the order in which they were made, so that the edges reuse their memory.
    """
    order = sorted(range(len(slices)), key=lambda index: lectic_key(slices[index].intents[0]))
    intents = [slices[index].intents for index in order]
    firsts, concept_count, edge_count = {}, 0, 0
    for index in order:
        firsts[index] = concept_count, edge_count
        concept_count += len(slices[index].intents)
        edge_count += len(slices[index].covers)

    table = aligned((concept_count // numbering.CONCEPTS_PER_BUCKET + 1) * LANES, np.zeros)
    if not all(numbering.enter(table, slices[at].fingerprints, firsts[at][0]) for at in order):
        return None
    edges = np.empty((edge_count, 2), np.int32)
    links = [
        pool.submit(numbering.link, table, found.covers, found.degrees, number, edges[start:])
        for found, (_, (number, start)) in zip(slices, sorted(firsts.items()), strict=True)
    ]
    slices.clear()
    for link in links:
        link.result()
    return Hasse(np.concatenate(intents), edges)
