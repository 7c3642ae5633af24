"""The vectors of the Verilog test bench. The answers come from the source's own definition."""

import random
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from hwnet import bits
from hwnet.bundle.manifest import Manifest
from hwnet.dendritic.classifier import Classifier
from hwnet.fca.context import Context
from hwnet.fca.rules import Rules
from hwnet.formats import Source

_FEWEST, _MOST = 4, 512
_MOST_BITS = 2**20
# Each takes Icarus a few seconds.
_MOST_VERILOG_BYTES_EVALUATED = 10**8
_MOST_MEMORY_BITS_READ = 3 * 10**7
_BITS_LIKE_ONE_CYCLE = 100


class Vector(NamedTuple):
    query: int
    data: int
    flag: bool


def vector_count(manifest: Manifest, verilog_bytes: int) -> int:
    if manifest.arch == "scan":
        each_cycle = _BITS_LIKE_ONE_CYCLE + (manifest.lanes or 1) * manifest.input_width
        affordable = _MOST_MEMORY_BITS_READ // (manifest.latency * each_cycle)
    else:
        affordable = _MOST_VERILOG_BYTES_EVALUATED // verilog_bytes
    return max(_FEWEST, min(_MOST, affordable, _MOST_BITS // manifest.input_width))


def vectors_of(source: Source, width: int, most: int) -> list[Vector]:
    """Every input if there are no more than `most`, and otherwise those near the source's rows."""
    chance = random.Random(0)
    if 1 << width <= most:
        queries = list(range(1 << width))
    else:
        drawn = _codes(source, chance) if isinstance(source, Classifier) else _sets(source, chance)
        queries = list(dict.fromkeys(islice(drawn, 4 * most)))[:most]
    if not isinstance(source, Classifier):
        return [Vector(query, *source.close(query)) for query in queries]
    shifts = range(0, width, source.bits)
    top = source.quantiser.top
    decision = source.sllp.decide(np.array([[q >> at & top for at in shifts] for q in queries]))
    return [*map(Vector, queries, decision.label.tolist(), decision.accepted.tolist())]


def vectors_text(vectors: list[Vector], manifest: Manifest) -> str:
    """As `$readmemh` reads it. The leading 1 shows the bench that a line was really read."""
    query_digits, data_digits = (-(-w // 4) for w in (manifest.input_width, manifest.output_width))
    lines = [f"1_{q:0{query_digits}x}_{d:0{data_digits}x}_{flag:d}" for q, d, flag in vectors]
    return "\n".join(["// 1_x_{}_{}".format(*manifest.output_names), *lines, ""])


def _sets(source: Context | Rules, chance: random.Random) -> Iterator[int]:
    """Uniformly random sets nearly all close to everything, and would test nothing."""
    width = len(source.attributes)
    size = len(source.objects if isinstance(source, Context) else source.rules)
    attributes, places = chance.sample(range(width), width), chance.sample(range(size), size)
    yield from (0, bits.full_mask(width))
    for turn in count():
        seed = 0
        if size and isinstance(source, Context):
            seed = bits.to_masks(source.rows[[places[turn % size]]])[0]
        elif size and isinstance(source, Rules):
            seed = bits.mask_of(source.rules[places[turn % size]].premise)
        one = 1 << attributes[turn % width]
        yield from (seed, seed & chance.getrandbits(width), seed | one, one)


def _codes(source: Classifier, chance: random.Random) -> Iterator[int]:
    """Points in a dendrite's box, every other one moved onto one of its faces or just beside it."""
    top, dendrites = source.quantiser.top, source.sllp.dendrites
    for turn in count():
        synapses = chance.choice(dendrites).synapses
        ends = [[0, top] for _ in source.features]
        for synapse in synapses:
            ends[synapse.feature][not synapse.excitatory] = -synapse.weight
        point = [chance.randint(*sorted(pair)) for pair in ends]
        if turn % 2:
            face = chance.choice(synapses)
            point[face.feature] = chance.randint(-1, 1) - face.weight
        yield sum(min(max(code, 0), top) << i * source.bits for i, code in enumerate(point))
