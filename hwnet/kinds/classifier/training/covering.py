"""What merging and elimination share: boxes as dendrites, and cutting them down to a budget."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from hwnet.base.bits import Booleans, Integers
from hwnet.base.errors import warn
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite, Neuron, Synapse
from hwnet.kinds.classifier.training.samples import Samples, synapse_on


def enclosing(low: Integers, high: Integers, top: int) -> Dendrite:
    """The dendrite of a box, open wherever the box reaches the end of the codes."""
    biases = np.r_[-low, high]
    faces = np.flatnonzero(np.r_[low > 0, high < top]).tolist()
    synapses = tuple(synapse_on(side, biases[side], len(low)) for side in faces)
    return Dendrite(synapses or (Synapse(0, 0),))


def never_winning(top: int) -> Dendrite:
    """For a class whose rows were all outvoted: τ is below that of any box."""
    return Dendrite((Synapse(0, -2 * top - 1),))


def greedy_cover(excludes: Booleans) -> list[int]:
    """Few columns that together exclude every row that any column does, the most useful first."""
    chosen = []
    while (counts := excludes.sum(axis=0)).any():
        chosen.append(int(counts.argmax()))
        excludes = excludes[~excludes[:, chosen[-1]]]
    return chosen


def assemble(
    groups: Sequence[Sequence[Dendrite]],
    combine: Literal["max", "min"],
    samples: Samples,
    budget: int | None,
) -> SLLP:
    """A neuron from each class's dendrites, of which the first is the most important."""
    needed = sum(len(dendrite.synapses) for group in groups for dendrite in group)
    if budget is not None and needed > budget:
        warn(
            f"this method needs {needed:,} synapses and was cut down to at most {budget:,}; "
            "the gradient method makes better use of a budget"
        )
        thinned = [
            [_thinned(dendrite, samples.outside_class(label)) for dendrite in group]
            for label, group in enumerate(groups)
        ]
        groups = _most_useful(thinned, samples, budget)
    return SLLP(tuple(Neuron(tuple(group), combine) for group in groups))


def _contributions(dendrite: Dendrite, codes: Integers) -> Integers:
    shifted = codes[:, [synapse.feature for synapse in dendrite.synapses]]
    shifted += [synapse.weight for synapse in dendrite.synapses]
    return np.where([synapse.excitatory for synapse in dendrite.synapses], shifted, -shifted)


def _thinned(dendrite: Dendrite, foreign: Integers) -> Dendrite:
    """A box with only the faces that keep other classes out."""
    if not dendrite.excitatory:
        return dendrite
    needed = greedy_cover(_contributions(dendrite, foreign) < 0) or [0]
    return Dendrite(tuple(dendrite.synapses[index] for index in needed))


def _most_useful(
    groups: list[list[Dendrite]], samples: Samples, budget: int
) -> list[list[Dendrite]]:
    """Each class's first dendrite, then those that hold the most rows for each synapse."""
    lengths = np.array([len(group[0].synapses) for group in groups])
    while lengths.sum() > budget:
        lengths[lengths.argmax()] -= 1
    kept = [[Dendrite(group[0].synapses[:n])] for group, n in zip(groups, lengths, strict=True)]
    left = budget - int(lengths.sum())

    def rows_per_synapse(entry: tuple[int, Dendrite]) -> float:
        dendrite = entry[1]
        least = _contributions(dendrite, samples.codes).min(axis=1)
        return float((least >= (0 if dendrite.excitatory else 1)).sum() / len(dendrite.synapses))

    others = [(label, dendrite) for label, group in enumerate(groups) for dendrite in group[1:]]
    for label, dendrite in sorted(others, key=rows_per_synapse, reverse=True):
        if len(dendrite.synapses) <= left:
            kept[label].append(dendrite)
            left -= len(dendrite.synapses)
    return kept
