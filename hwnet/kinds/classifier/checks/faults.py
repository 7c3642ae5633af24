"""Wrong weights of a classifier: one synapse's weight is one too high, or one too low."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hwnet.base import bits, progress
from hwnet.base.limits import MAX_WEIGHT
from hwnet.kinds.classifier.checks.claims import differences
from hwnet.kinds.classifier.checks.committee_faults import committee_faults
from hwnet.kinds.classifier.checks.packing import Packing
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.kinds.classifier.definition.sllp import SLLP
from hwnet.verification.plan import Tally
from hwnet.verification.proof.graph import Graph
from hwnet.verification.proof.sat import may_be_satisfiable

_MOST_FAULTS = 100
_FEWEST_FAULTS = 20
# Synapses times vectors times faults, and for SAT levels in place of vectors: a few seconds each.
_WORK = 2_000_000_000
_WORK_FOR_SAT = 100_000
_CONFLICTS_FOR_A_FAULT = 300
_MOST_VECTORS = 20_000


def classifier_faults(source: Classifier, queries: Sequence[int], seed: int) -> Tally | None:
    """A fault that no vector catches counts, unless SAT quickly shows that it changes nothing."""
    packing = Packing(source.quantiser)
    codes = source.levels(packing.codes(queries[:_MOST_VECTORS]))
    exhaustive = len(codes) == 1 << packing.width
    if isinstance(source.network, Committee):
        return committee_faults(source, source.network, codes, exhaustive, seed)
    return _weight_faults(source, source.network, codes, exhaustive, seed)


def _weight_faults(
    source: Classifier, sllp: SLLP, codes: bits.Integers, exhaustive: bool, seed: int
) -> Tally | None:
    count = min(_MOST_FAULTS, _WORK * len(source.classes) // (len(codes) * source.synapses))
    if count < _FEWEST_FAULTS:
        return None
    right = sllp.decide(codes)
    faults = [
        (n, d, s, step)
        for n, neuron in enumerate(sllp.neurons)
        for d, dendrite in enumerate(neuron.dendrites)
        for s, synapse in enumerate(dendrite.synapses)
        for step in (-1, 1)
        if abs(synapse.weight + step) <= MAX_WEIGHT
    ]
    chosen = random.Random(seed).sample(faults, min(count, len(faults)))
    missed = []
    with progress.task("rating the vectors", len(chosen)) as update:
        for done, fault in enumerate(chosen):
            wrong, scores = _mutant(sllp, *fault), right.scores.copy()
            scores[:, fault[0]] = wrong.neurons[fault[0]].tau(codes)
            same_label = np.array_equal(scores.argmax(axis=1), right.label)
            if same_label and np.array_equal(scores.max(axis=1) >= 0, right.accepted):
                missed.append(wrong)
            update(done)
    caught = len(chosen) - len(missed)
    changing = 0 if exhaustive else sum(_may_differ(source, sllp, missed))
    return Tally(caught, caught + changing, len(codes), sampled=len(chosen) < len(faults))


def _may_differ(source: Classifier, sllp: SLLP, others: list[SLLP]) -> list[bool]:
    if not others or source.synapses << source.bits > _WORK_FOR_SAT:
        return [True] * len(others)
    graph = Graph()
    return may_be_satisfiable(
        graph, differences(graph, source, sllp, others), _CONFLICTS_FOR_A_FAULT
    )


def _mutant(sllp: SLLP, n: int, d: int, s: int, step: int) -> SLLP:
    neurons = list(sllp.neurons)
    dendrites = list(neurons[n].dendrites)
    synapses = list(dendrites[d].synapses)
    synapses[s] = replace(synapses[s], weight=synapses[s].weight + step)
    dendrites[d] = replace(dendrites[d], synapses=tuple(synapses))
    neurons[n] = replace(neurons[n], dendrites=tuple(dendrites))
    return SLLP(tuple(neurons))
