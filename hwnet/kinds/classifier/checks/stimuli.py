"""Inputs that can tell a wrong classifier core from a right one.

A core shows only `label` and `accepted`, so a wrong weight stays hidden unless its synapse decides
one of them. Each synapse is therefore tried from several points deep in its box, moving along its
feature alone: across the face, and across the place where the label changes, which is where the
scores tie.
"""

from collections.abc import Iterator
from itertools import chain, count
from random import Random

import numpy as np
from numpy.typing import NDArray

from hwnet.base.bits import Integers
from hwnet.base.quantiser import to_float32, to_floats
from hwnet.kinds.classifier.checks.committee_stimuli import CommitteeStimuli
from hwnet.kinds.classifier.checks.packing import Packing
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite, Neuron, Synapse

ROWS_FOR_A_SYNAPSE = 5

_TRIES = 8
_MOST_AT_ONCE = 64
_CELLS_AT_ONCE = 2**21
_EXTREMES = 64
_MOST_EDGES = 256


def stimuli(source: Classifier, seed: int) -> Iterator[Integers]:
    """Blocks of rows of codes, without end."""
    if isinstance(source.network, Committee):
        return CommitteeStimuli(source.network, source.quantiser.spans, seed).blocks()
    random = np.random.default_rng(seed)
    blocks = _LevelStimuli(source, source.network, seed).blocks()
    return (_codes_of(source, levels, random) for levels in blocks)


def _codes_of(source: Classifier, levels: Integers, random: np.random.Generator) -> Integers:
    """Codes with those levels: at either end of their step, or beyond the window's ends."""
    for feature, shift, start in source.windows:
        (least, most), level = source.quantiser.spans[feature], levels[:, feature]
        low, high = (start + level << shift).clip(max=most), (start + level + 1 << shift) - 1
        high = high.clip(max=most)
        # Distances of every size, so that each of the upper bits alone decides some row.
        far = random.integers(
            1 << random.integers(source.quantiser.widths[feature] + 1, size=len(low))
        )
        beyond = np.where(level == 0, low - far, high + far).clip(least, most)
        inner = np.where(level % source.quantiser.top, random.integers(low, high + 1), beyond)
        levels[:, feature] = np.choose(random.integers(3, size=len(low)), [low, high, inner])
    return levels


class _LevelStimuli:
    def __init__(self, source: Classifier, sllp: SLLP, seed: int) -> None:
        self.sllp, self.top, self.width = sllp, source.quantiser.top, len(source.features)
        self.random = np.random.default_rng(seed)
        self.at_once = max(1, min(_MOST_AT_ONCE, _CELLS_AT_ONCE // (_TRIES * self.width)))
        self.synapses = [
            (neuron, dendrite, synapse)
            for neuron in self.sllp.neurons
            for dendrite in neuron.dendrites
            for synapse in dendrite.synapses
        ]
        self._labels = {id(neuron): label for label, neuron in enumerate(self.sllp.neurons)}
        self._bounding = {id(neuron): self._common_faces(neuron) for neuron in self.sllp.neurons}

    def blocks(self) -> Iterator[Integers]:
        """Rows of codes without end. The first round has every face; later ones try them anew."""
        yield np.outer([0, self.top], np.ones(self.width, np.int64))
        while True:
            order = self.random.permutation(len(self.synapses))
            for start in range(0, len(order), self.at_once):
                yield self._around([self.synapses[i] for i in order[start : start + self.at_once]])
                if not start:
                    yield self.top * self.random.integers(2, size=(_EXTREMES, self.width))
            yield self._between_classes()
            yield self.random.integers(self.top + 1, size=(_EXTREMES, self.width))

    @staticmethod
    def _common_faces(neuron: Neuron) -> list[Synapse]:
        """A hole shows only within the boxes that it is cut from."""
        if (neuron.combine == "max") == neuron.excitatory:
            return []
        boxes = (d for d in neuron.dendrites if d.excitatory == neuron.excitatory)
        return [synapse for dendrite in boxes for synapse in dendrite.synapses]

    def _deep_points(self, neuron: Neuron, dendrite: Dendrite) -> Integers:
        """In the box shrunk by a random depth: two opposite corners, and random points."""
        faces = [*dendrite.synapses, *self._bounding[id(neuron)]]
        features, bounds = np.array([(face.feature, -face.weight) for face in faces]).T
        lower = np.array([face.excitatory for face in faces])
        low, high = np.full((2, self.width), [[-(2**40)], [2**40]])
        np.maximum.at(low, features[lower], bounds[lower])
        np.minimum.at(high, features[~lower], bounds[~lower])
        deepest = int(min((self.top - low).min(), high.min(), (high - low).min() // 2))
        depths = deepest - self.random.integers(self.top // 2 + 1, size=(_TRIES, 1))
        depths[:3] = deepest
        low, high = (low + depths).clip(0, self.top), (high - depths).clip(0, self.top)
        points: Integers = self.random.integers(low, high, low.shape, endpoint=True)
        points[0], points[1] = low[0], high[1]
        return self.random.permutation(points)

    def _around(self, chosen: list[tuple[Neuron, Dendrite, Synapse]]) -> Integers:
        starts = np.stack([self._deep_points(neuron, dendrite) for neuron, dendrite, _ in chosen])
        features, faces, outwards = np.array(
            [(s.feature, -s.weight, -1 if s.excitatory else 1) for *_, s in chosen]
        ).T
        rows = np.arange(len(chosen))

        def moved_to(codes: Integers) -> Integers:
            points = starts.copy()
            points[rows, :, features] = codes.clip(0, self.top)[:, None]
            return points

        def flat(points: Integers) -> Integers:
            return points.reshape(-1, self.width)

        def best_try(merits: NDArray[np.integer | np.bool_], *points: Integers) -> list[Integers]:
            tries = merits.reshape(-1, _TRIES).argmax(axis=1)
            return [part.reshape(starts.shape)[rows, tries] for part in points]

        inner, face, outer = (flat(moved_to(faces + step * outwards)) for step in (-1, 0, 1))
        crosses = self.sllp.decide(inner).accepted != self.sllp.decide(outer).accepted
        near, far = self._boundary(flat(starts), flat(moved_to(outwards * self.top)))
        before, after = self.sllp.decide(near), self.sllp.decide(far)
        # The synapse decides where its own value is a score that moves as the label turns.
        depths = np.abs(far.reshape(starts.shape)[rows, :, features] - faces[:, None]).ravel()
        owners = np.repeat([self._labels[id(neuron)] for neuron, *_ in chosen], _TRIES)
        own_before, own_after = (d.scores[np.arange(len(far)), owners] for d in (before, after))
        moves = (np.abs(own_after) == depths) & (own_after != own_before)
        turns = (before.label != after.label) * (1 + moves)
        points = best_try(crosses, inner, face, outer) + best_try(turns, near, far)
        return flat(np.stack(points, axis=1))

    def _between_classes(self) -> Integers:
        chosen = self.random.integers(len(self.synapses), size=2 * self.at_once)
        points = np.stack([self._deep_points(*self.synapses[index][:2])[0] for index in chosen])
        return np.vstack(self._boundary(points[::2], points[1::2]))

    def _boundary(self, near: Integers, far: Integers) -> list[Integers]:
        """Neighbouring points on the way, of which only the first still has the label of `near`."""
        labels = self.sllp.decide(near).label
        for _ in range(self.top.bit_length()):
            middle = (near + far) // 2
            same = (self.sllp.decide(middle).label == labels)[:, None]
            near, far = np.where(same, middle, near), np.where(same, far, middle)
        return [near, far]


def examples(source: Classifier, rng: Random) -> Iterator[int]:
    """Points in a dendrite's box, every other one moved onto one of its faces or just beside it."""
    if isinstance(source.network, Committee) or source.windows:
        blocks = map(Packing(source.quantiser).queries, stimuli(source, rng.randrange(2**32)))
        yield from chain.from_iterable(blocks)
        return
    top, dendrites = source.quantiser.top, source.network.dendrites
    for turn in count():
        synapses = rng.choice(dendrites).synapses
        ends = [[0, top] for _ in source.features]
        for synapse in synapses:
            ends[synapse.feature][not synapse.excitatory] = -synapse.weight
        point = [rng.randint(*sorted(pair)) for pair in ends]
        if turn % 2:
            face = rng.choice(synapses)
            point[face.feature] = rng.randint(-1, 1) - face.weight
        yield sum(min(max(code, 0), top) << i * source.bits for i, code in enumerate(point))


def awkward_values(source: Classifier, seed: int) -> NDArray[np.floating]:
    """Raw rows for the quantiser: on and beside the edges of steps, and far out of range."""
    quantiser, random = source.quantiser, np.random.default_rng(seed)
    most = max(1, min(_MOST_EDGES, _CELLS_AT_ONCE // (4 * len(source.features))))
    lows, highs = np.transpose(quantiser.spans)
    turns = random.permutation(min(most, int((highs - lows).max()) + 2))[:, None]
    steps = np.where(
        highs - lows + 2 <= most, turns, random.integers(2**25, size=(len(turns), len(lows)))
    )
    on = raw_values(source, lows - 0.5 + steps % (highs - lows + 2))
    far = raw_values(source, (highs - lows + 1) * np.array([[-1], [2], [2**16], [-(2**33)]]))
    limits = to_float32([[np.inf], [np.finfo(np.float32).max], [2**32], [1e-45], [0]])
    limits = np.broadcast_to(np.vstack([limits, -limits]), (2 * len(limits), on.shape[1]))
    return np.vstack([on, np.nextafter(on, -np.inf), np.nextafter(on, np.inf), far, limits])


def raw_values(source: Classifier, codes: NDArray[np.number]) -> NDArray[np.floating]:
    quantiser = source.quantiser
    values = to_floats(
        codes / np.array(quantiser.scales) + quantiser.offsets, quantiser.input_dtype
    )
    for feature in range(len(quantiser.edges)):
        if len(edges := quantiser.input_edges(feature)):
            below = np.nextafter(edges[0], -np.inf)
            places = np.ceil(codes[:, feature]).clip(0, len(edges)).astype(np.int64)
            values[:, feature] = np.append(below, edges)[places]
    return values
