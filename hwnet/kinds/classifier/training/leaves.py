"""A tree's leaves as an SLLP, for classes that follow sharp rules which gradient training blurs."""

import math

import numpy as np

from hwnet.base.bits import Integers
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite, Neuron
from hwnet.kinds.classifier.training.area import Area
from hwnet.kinds.classifier.training.covering import never_winning
from hwnet.kinds.classifier.training.rows import Floats, Rows
from hwnet.kinds.classifier.training.samples import Samples
from hwnet.kinds.classifier.training.tree import Tree

FEWEST_ERRORS = 10
"""With fewer wrong rows, nothing can be shown to be better."""

_MOST_SPLITS = 40


def better_leaves(
    samples: Samples,
    positions: Floats,
    weights: Floats,
    errors: float,
    budget: int,
    seed: int,
    groups: Integers | None = None,
    in_order: bool = False,
) -> SLLP | None:
    """The leaves, if they clearly make fewer `errors` on held-out rows than a model on its own."""
    scales = np.ones(samples.features, np.float32)
    rows = Rows(positions, samples.labels, weights, samples.classes, scales, None, groups, in_order)
    tree = Tree(rows, Area(6, [(0, samples.top)] * samples.features), _MOST_SPLITS, seed)

    def neurons(splits: int) -> SLLP:
        owned = [[never_winning(samples.top)] for _ in range(samples.classes)]
        for member in tree.committee(splits).members:
            boxes = ({f: (low, high) for f, low, high in box} for box in member.boxes)
            owned[member.votes[0][0]] = [Dendrite.inside(box or {0: (0, None)}) for box in boxes]
        return SLLP(tuple(Neuron(tuple(group)) for group in owned))

    if not (folds := rows.folds(np.random.default_rng(seed))):
        return None
    splits, held_out = tree.best_size(folds, lambda count: len(neurons(count).synapses) <= budget)
    held_out *= len(rows) / sum(len(judged) for _, judged in folds)
    return neurons(splits) if held_out + 2 * math.sqrt(held_out + errors) < errors else None
