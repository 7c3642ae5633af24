"""Gradient training of unions of boxes under a budget of synapses.

Boxes start as k-means centres with a face on every side. Adam moves the faces while the
temperature falls, the least useful ones are pruned, and the rest are rounded a share at a time.
"""

import numpy as np
from sklearn.cluster import KMeans

from hwnet.base import progress
from hwnet.base.bits import Integers
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite, Neuron
from hwnet.kinds.classifier.training.augmentation import augmented
from hwnet.kinds.classifier.training.polishing import ABSENT, polish
from hwnet.kinds.classifier.training.rows import Floats
from hwnet.kinds.classifier.training.samples import Samples, sides, synapse_on
from hwnet.kinds.classifier.training.soft import BIAS_RANGE, Reals, SoftBoxes
from hwnet.kinds.classifier.training.tidying import class_shifts, without_dominated

_STEPS = 3_000
_BATCH = 256
_LEARNING_RATE = 0.015
_GAIN = 12.0
_GAIN_RATE = 0.005
_POOL_ROWS = 40_000
_POOL_CELLS = 8_000_000
_PRUNING_ROWS = 1_500
_PRUNINGS = 24
_ROUNDINGS = 8
_DENSITY = 0.72
_SHORT_CODES = 2.4
_POLISHED_TOP = 7
_ACCEPTED = 0.99

# The phases, as shares of the steps.
_PRUNING = (0.15, 0.65)
_ROUNDING = (0.8, 0.98)
_COOLING = {0.0: 0.06, 0.65: 0.025, 0.9: 0.008}


def descend(samples: Samples, positions: Floats, budget: int, seed: int) -> SLLP:
    random = np.random.default_rng(seed)
    count = min(max(len(samples.codes), _POOL_ROWS), _POOL_CELLS // samples.features)
    pool = augmented(samples, positions, count, random)
    descent = _Descent(_initial_boxes(samples, budget, seed), pool, random)

    start = int(descent.boxes.present.sum())
    remaining = np.linspace(1, 0, _PRUNINGS + 1)[1:] ** 1.5
    budgets = _spread(_PRUNING, np.rint(budget * (start / budget) ** remaining))
    roundings = _spread(_ROUNDING, np.linspace(0, 1, _ROUNDINGS + 1)[1:])
    with progress.task("training", _STEPS) as update:
        for step in range(_STEPS):
            done = step / _STEPS
            temperature = np.exp(np.interp(done, list(_COOLING), np.log(list(_COOLING.values()))))
            if step in budgets:
                descent.prune(int(budgets[step]), temperature)
            if step in roundings:
                descent.round(roundings[step])
            descent.step(temperature, _LEARNING_RATE * min(1, (1 - done) / 0.4 + 0.02))
            update(step + 1)
    biases = np.full((len(descent.boxes.owners), 2 * samples.features), ABSENT)
    whole = np.rint(descent.boxes.biases * samples.top)
    biases[:, descent.sides] = np.where(descent.boxes.present, whole, ABSENT)
    if samples.top <= _POLISHED_TOP:
        biases = polish(biases, descent.boxes.owners, pool, budget)
    biases, owners = without_dominated(biases, descent.boxes.owners)
    shifts = class_shifts(biases, owners, samples)[owners, None]
    return _calibrated(np.where(biases == ABSENT, ABSENT, biases + shifts), owners, samples)


def _spread(phase: tuple[float, float], values: Reals) -> dict[int, float]:
    steps = (np.linspace(*phase, len(values)) * _STEPS).astype(int)
    return dict(zip(steps.tolist(), values.tolist(), strict=True))


def _initial_boxes(samples: Samples, budget: int, seed: int) -> SoftBoxes:
    # Short codes say less about where a row lies in a box, so they want more and smaller boxes.
    density = _DENSITY * (1 + _SHORT_CODES / samples.top)
    per_class = max(1, round(density * budget / samples.classes / np.sqrt(samples.features)))
    centres = []
    for label in range(samples.classes):
        points = samples.of_class(label) / samples.top
        count = min(per_class, max(1, len(points) // 3), len(np.unique(points, axis=0)))
        centres.append(KMeans(count, n_init=1, random_state=seed).fit(points).cluster_centers_)
    owners = np.repeat(np.arange(samples.classes), list(map(len, centres)))
    biases = -np.hstack([np.vstack(centres), -np.vstack(centres)])
    varies = np.ptp(samples.codes, axis=0) > 0
    present = np.tile(varies if varies.any() else np.arange(len(varies)) == 0, (len(biases), 2))
    return SoftBoxes(biases, present, owners)


class _Descent:
    """Adam's state. Dendrites and sides that have lost their last synapse are dropped from it."""

    def __init__(self, boxes: SoftBoxes, pool: Samples, random: np.random.Generator) -> None:
        self.boxes, self.random, self.top = boxes, random, pool.top
        self.inputs = sides(pool.codes.astype(np.int32)).astype(np.float32) / pool.top
        self.labels = pool.labels
        self.sides = np.arange(2 * pool.features)
        self.free = np.ones_like(boxes.present)
        self.mean, self.square = np.zeros((2, *boxes.biases.shape))
        self.gain = _GAIN
        self.steps = 0

    def _rows(self, count: int) -> slice:
        first = self.random.integers(max(1, len(self.inputs) - count + 1))
        return slice(first, first + count)

    def step(self, temperature: float, rate: float) -> None:
        rows = self._rows(_BATCH)
        forward = self.boxes.forward(self.inputs[rows], temperature, self.gain)
        errors = forward.probabilities.copy()
        errors[np.arange(len(errors)), self.labels[rows]] -= 1
        gradient = self.boxes.gradient(forward, errors)
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.01 * (gradient**2 - self.square)
        deviation = np.sqrt(self.square / (1 - 0.99**self.steps)) + 1e-3
        self.boxes.biases -= rate * self.free * self.mean / deviation
        self.boxes.biases.clip(-BIAS_RANGE, BIAS_RANGE, out=self.boxes.biases)
        self.gain *= np.exp(-_GAIN_RATE * self.gain * (errors * forward.scores).sum() / len(errors))

    def prune(self, budget: int, temperature: float) -> None:
        boxes = self.boxes
        if boxes.present.sum() <= budget:
            return
        inputs = self.inputs[self._rows(_PRUNING_ROWS)]
        boxes.prune(boxes.forward(inputs, temperature, self.gain), budget)
        dendrites, used = boxes.present.any(axis=1), boxes.present.any(axis=0)
        kept = np.ix_(dendrites, used)
        self.boxes = SoftBoxes(boxes.biases[kept], boxes.present[kept], boxes.owners[dendrites])
        self.free, self.mean, self.square = self.free[kept], self.mean[kept], self.square[kept]
        if not used.all():
            self.inputs, self.sides = self.inputs.compress(used, axis=1), self.sides[used]

    def round(self, share: float) -> None:
        """Fix that share of the biases, those nearest to whole codes, for the rest to adapt to."""
        whole = np.rint(self.boxes.biases * self.top) / self.top
        distances = np.abs(whole - self.boxes.biases)
        self.free &= distances > np.quantile(distances[self.boxes.present], share)
        self.boxes.biases = np.where(self.free, self.boxes.biases, whole)


def _calibrated(biases: Integers, owners: Integers, samples: Samples) -> SLLP:
    """Moving all faces alike changes no label. Move them until nearly every row is accepted."""

    def moved(shift: int) -> SLLP:
        groups: list[list[Dendrite]] = [[] for _ in range(samples.classes)]
        for owner, row in zip(owners, biases, strict=True):
            faces = np.flatnonzero(row != ABSENT).tolist()
            synapses = (synapse_on(side, row[side] + shift, samples.features) for side in faces)
            groups[owner].append(Dendrite(tuple(synapses)))
        return SLLP(tuple(Neuron(tuple(group)) for group in groups))

    best = moved(0).decide(samples.codes).scores.max(axis=1)
    return moved(-int(np.quantile(best, 1 - _ACCEPTED, method="lower")))
