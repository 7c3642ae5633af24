"""Training by elimination: from each class's bounding box, cut out the foreign points."""

import numpy as np

from hwnet.base import progress
from hwnet.base.bits import Integers
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite
from hwnet.kinds.classifier.training.covering import (
    assemble,
    enclosing,
    greedy_cover,
    never_winning,
)
from hwnet.kinds.classifier.training.samples import Samples, sides, synapse_on


def eliminate(samples: Samples, budget: int | None) -> SLLP:
    samples = samples.consistent()
    groups: list[list[Dendrite]] = []
    with progress.task("cutting out boxes", samples.classes) as update:
        for label in range(samples.classes):
            points, foreign = samples.of_class(label), samples.outside_class(label)
            if not len(points):
                groups.append([never_winning(samples.top)])
                continue
            low, high = points.min(axis=0), points.max(axis=0)
            dendrites = [enclosing(low, high, samples.top)]
            own = sides(points)
            intruders = sides(foreign[((foreign >= low) & (foreign <= high)).all(axis=1)])
            # Holes around far points come out large, and swallow the nearer ones.
            distances = np.square(intruders - own.mean(axis=0)).sum(axis=1)
            intruders = intruders[np.argsort(-distances, kind="stable")]
            while len(intruders):
                faces, stops = _hole(intruders[0], own)
                synapses = (
                    synapse_on(side, -stop, samples.features)
                    for side, stop in zip(faces, stops, strict=True)
                )
                dendrites.append(Dendrite(tuple(synapses), excitatory=False))
                intruders = intruders[(intruders[:, faces] <= stops).any(axis=1)]
                update(label)
            groups.append(dendrites)
    return assemble(groups, "min", samples, budget)


def _hole(intruder: Integers, own: Integers) -> tuple[Integers, Integers]:
    """A box `sides[faces] > stops` around the intruder, with an own point on each of its faces."""
    faces = np.array(greedy_cover(own < intruder))
    gaps = intruder[faces] - own[:, faces]
    # Each own point is left to the face that it is farthest beyond, which makes the hole wide.
    keeper = gaps.argmax(axis=1)
    used = np.unique(keeper)
    stops = np.array([own[keeper == face, faces[face]].max() for face in used])
    return faces[used], stops
