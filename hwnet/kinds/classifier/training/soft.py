"""Unions of boxes with soft min and max, which have gradients.

Inputs are sides (codes and their negatives) divided by the top code. At temperature T a dendrite
is `-T log Σ exp(-(side + bias) / T)`, and the sum is one matrix product of exponentials. A neuron
is `T log Σ exp(τ / T)`. The loss is the cross-entropy of the neurons times a gain.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hwnet.base.bits import Booleans, Integers

Reals = NDArray[np.float64]

BIAS_RANGE = 1.5
"""With sides within ±1, this keeps every exponential finite down to a temperature of 0.005."""

_NEARLY_ZERO = 1e-12


class Pass(NamedTuple):
    """The parts of a forward pass that gradients and costs are made of."""

    inputs: Reals
    """exp(-side / T), rows × sides."""
    synapses: Reals
    """exp(-bias / T), or 0 where there is no synapse, dendrites × sides."""
    dendrites: Reals
    """exp(τ / T), rows × dendrites."""
    shares: Reals
    """Each dendrite's part in its neuron, rows × dendrites."""
    scores: Reals
    probabilities: Reals
    sharpness: float
    """The gain times T."""


@dataclass
class SoftBoxes:
    biases: Reals
    """Dendrites × sides."""
    present: Booleans
    owners: Integers
    """Each dendrite's class, rising. Every class has a dendrite, and every dendrite a synapse."""

    def forward(self, sides: NDArray[np.floating], temperature: float, gain: float) -> Pass:
        inputs = np.exp(sides * np.float64(-1 / temperature))
        synapses = np.exp(self.biases / -temperature) * self.present
        dendrites = 1 / (inputs @ synapses.T)
        firsts = np.searchsorted(self.owners, np.arange(self.owners[-1] + 1))
        neurons = np.add.reduceat(dendrites, firsts, axis=1)
        scores = temperature * np.log(neurons)
        odds = np.exp(gain * (scores - scores.max(axis=1, keepdims=True)))
        probabilities = odds / odds.sum(axis=1, keepdims=True)
        shares = dendrites / neurons[:, self.owners]
        return Pass(inputs, synapses, dendrites, shares, scores, probabilities, gain * temperature)

    def gradient(self, forward: Pass, errors: Reals) -> Reals:
        """By each bias, given the derivative by each score."""
        by_sum = errors[:, self.owners] * forward.shares * forward.dendrites
        return forward.synapses * (by_sum.T @ forward.inputs)

    def prune(self, forward: Pass, budget: int) -> None:
        """Take away the synapses and dendrites whose loss changes the predictions least."""
        synapse_costs, dendrite_costs = self._removal_costs(forward)
        synapses = np.argwhere(self.present)
        sizes = self.present.sum(axis=1)
        costs = np.r_[dendrite_costs / sizes, synapse_costs[self.present]]
        excess = int(sizes.sum()) - budget
        # Twin dendrites each look dispensable, so a class loses at most one in the first sweep.
        spared: set[int] = set()
        for sweep in range(2):
            for candidate in np.argsort(costs, kind="stable"):
                if excess <= 0:
                    return
                if candidate >= len(sizes):
                    dendrite, side = synapses[candidate - len(sizes)]
                    if sizes[dendrite] > 1 and self.present[dendrite, side]:
                        self.present[dendrite, side] = False
                        sizes[dendrite] -= 1
                        excess -= 1
                    continue
                owner = int(self.owners[candidate])
                siblings = np.count_nonzero(sizes[self.owners == owner])
                if siblings > 1 and (sweep or owner not in spared):
                    spared.add(owner)
                    self.present[candidate] = False
                    excess -= sizes[candidate]
                    sizes[candidate] = 0

    def _removal_costs(self, forward: Pass) -> tuple[Reals, Reals]:
        """The Kullback-Leibler divergence that each removal alone would cause.

        The change in the loss itself is a much worse guide: its first-order term is mostly noise.
        """
        synapse_costs = np.zeros(self.biases.shape)
        dendrite_costs = np.zeros(len(self.biases))
        for dendrite, owner in enumerate(self.owners):
            sides = np.flatnonzero(self.present[dendrite])
            share = forward.shares[:, dendrite, None]
            parts = forward.inputs[:, sides] * forward.synapses[dendrite, sides]
            parts *= forward.dendrites[:, dendrite, None]
            growth = np.c_[share * parts / np.maximum(1 - parts, _NEARLY_ZERO), -share]
            logits = forward.sharpness * np.log(np.maximum(1 + growth, _NEARLY_ZERO))
            belief = forward.probabilities[:, owner, None]
            normaliser = np.maximum(1 + belief * np.expm1(np.minimum(logits, 50)), _NEARLY_ZERO)
            costs = (np.log(normaliser) - belief * logits).mean(axis=0)
            synapse_costs[dendrite, sides], dendrite_costs[dendrite] = costs[:-1], costs[-1]
        return synapse_costs, dendrite_costs
