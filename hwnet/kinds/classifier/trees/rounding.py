"""Leaves as small whole numbers, with nearly the same winner or the same sum."""

import math
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hwnet.base.bits import Integers
from hwnet.kinds.classifier.definition.readout import Readout, finest_scale
from hwnet.kinds.classifier.trees.ensemble import Ensemble, Floats, Tree

_SHIFTS = np.array([0, 1, -1, 2, -2, 3, -3, 3.99, -3.99]) / 8
"""By less than half a step, so that the lowest leaf still rounds to 0 and the highest fits."""
_FINE = 255
_STEPS_OF_A_USUAL_TREE = 3.5
_PRICE_OF_A_SPLIT = 0.014
"""In squared steps over all rows. Rounding adds 1/12 to each tree anyway."""
_COMPARISON_IN_SPLITS = 2
"""What a comparison costs, beside the multiplexer of each split that shares it."""
_FARTHEST_MOVE = 2.5
"""In steps. It keeps a leaf that holds few rows but decides them, as for a rare class."""


def labelled(ensemble: Ensemble) -> Ensemble:
    """A single tree, exactly: each leaf has one vote for its label."""
    (tree,) = ensemble.trees
    count = len(ensemble.classes)
    labels = ensemble.labels([np.arange(len(tree.values))]).astype(np.int64)
    voting = tree._replace(values=np.eye(count)[labels], classes=tuple(range(count)))
    return replace(ensemble, trees=[voting], base=np.zeros(count))


def rounded(ensemble: Ensemble, bits: int) -> tuple[Ensemble, bool]:
    """With leaves from 0 to 2**bits - 1 and bases from 0, and whether no leaf lost anything.

    All trees share one scale. What a tree's leaves have in common, and their mean rounding error,
    go into the base, where they cost no logic.
    """
    binary, top = len(ensemble.classes) == 2, (1 << bits) - 1
    trees = [_margins(tree) if binary else tree for tree in ensemble.trees]
    values = [tree.values[tree.leaves()] for tree in trees]
    spans = [np.ptp(table, axis=0).max() for table in values]
    # A forest's votes often tie, and do so still if halves, thirds and fifths of a vote are whole.
    keeps_ties = not ensemble.base.any() and top >= _FINE
    step = coarse = (max(spans) or 1.0) / (top - top % 60 if keeps_ties else top)
    every_step = np.concatenate([(table - table.min(axis=0)).ravel() / step for table in values])
    exact = _is_whole(every_step)
    if not exact:
        # A booster's first trees are far wider than the rest, which their step would round away.
        usual = float(np.median([span for span in spans if span]))
        step = min(step, usual / min(top, _STEPS_OF_A_USUAL_TREE))
    # A part of what the finer step gains is spent on dropping splits that hardly matter.
    price = _PRICE_OF_A_SPLIT * (1 - (step / coarse) ** 2) * (top > 1)
    uses = Counter(split[:2] for tree in trees for split in tree.splits.values())
    base, errors, whole = ensemble.base / step, np.zeros(len(ensemble.base)), []
    for tree, table in zip(trees, values, strict=True):
        lowest = table.min(axis=0)
        prices = np.zeros((len(tree.values), 1))
        for node, split in tree.splits.items() if price else ():
            prices[node] = price * (1 + _COMPARISON_IN_SPLITS / uses[split[:2]])
        votes, lost = _votes(tree, (table - lowest) / step, top, prices)
        base[list(tree.classes)] += lowest / step
        errors[list(tree.classes)] += lost
        whole.append(tree._replace(values=votes))
    if _is_whole(base - base[0]) and keeps_ties:
        base = np.rint(base - base[0])
    else:
        base += errors
        exact &= binary or _is_whole(base - base[0])
    # A whole number exceeds t if and only if it exceeds floor(t).
    base = np.array([math.floor(base[0] - base[1]), 0.0]) if binary else np.rint(base - base.max())
    # A class that trails by more than all votes together loses anyway.
    base = np.maximum(base - base.max(), -top * len(trees) - 1)
    return replace(ensemble, trees=whole, base=base - base.min()), exact


class FixedPoint(NamedTuple):
    whole: Ensemble
    readout: Readout
    error: float
    """On no input is the prediction further from the library's."""


def fixed_point(ensemble: Ensemble, bits: int) -> FixedPoint:
    """A regressor with leaves from 0 to 2**bits - 1, and a field that holds every sum of them."""
    values, top = [tree.values[tree.leaves(), 0] for tree in ensemble.trees], (1 << bits) - 1
    raised = [own - own.min() for own in values]
    offset = float(ensemble.base[0]) + math.fsum(own.min() for own in values)
    widest = max(float(own.max()) for own in raised)
    step = 1.0 if widest <= top and not any((own % 1).any() for own in raised) else widest / top
    step = max(step, finest_scale(abs(offset) + widest * len(values)))
    whole, total, error = [], 0, ensemble.noise
    for tree, own in zip(ensemble.trees, raised, strict=True):
        votes = np.zeros_like(tree.values)
        votes[tree.leaves(), 0] = steps = np.rint(own / step)
        lost = own - steps * step
        offset += float(lost.max() + lost.min()) / 2
        error += float(np.ptp(lost)) / 2
        total += int(steps.max())
        whole.append(tree._replace(values=votes))
    readout = Readout(max(1, total.bit_length()), 0, step, offset)
    return FixedPoint(replace(ensemble, trees=whole, base=np.zeros(1)), readout, error)


def _is_whole(steps: Floats) -> bool:
    return np.allclose(steps, np.rint(steps), rtol=0, atol=1e-6)


def _margins(tree: Tree) -> Tree:
    """Between two classes only the difference counts, so one sum is enough."""
    signs = np.array([1.0 if label else -1.0 for label in tree.classes])
    return tree._replace(values=tree.values @ signs[:, None], classes=(1,))


def _votes(tree: Tree, steps: Floats, top: int, prices: Floats) -> tuple[Floats, Floats]:
    """The nodes' votes for the leaves' steps, and for each class their mean error."""
    leaves = tree.leaves()
    shares = np.maximum(tree.weights[leaves], 1e-9)[:, None]
    shares /= shares.sum()
    aims = (steps + _SHIFTS[:, None, None]).clip(0, top)
    errors = steps - np.rint(aims)
    variances = ((errors - (errors * shares).sum(axis=1, keepdims=True)) ** 2 * shares).sum(axis=1)
    aim = aims[variances.argmin(axis=0), :, np.arange(steps.shape[1])].T
    votes = _merged(tree, aim, shares, prices) if prices.any() else np.rint(aim)
    every = np.zeros_like(tree.values)
    every[leaves] = votes - votes.min(axis=0)
    return every, ((steps - every[leaves]) * shares).sum(axis=0)


def _merged(tree: Tree, aim: Floats, shares: Floats, prices: Floats) -> Floats:
    """The leaves' votes with the least squared error, plus the price of each split left."""
    leaves, levels = tree.leaves(), _levels(tree)
    share, total, square, low, high, vote, cost = np.zeros((7, *tree.values.shape))
    share[leaves], total[leaves], square[leaves] = shares, shares * aim, shares * aim**2
    low[leaves], high[leaves], vote[leaves] = aim, aim, np.rint(aim)
    cost[leaves] = shares * (aim - vote[leaves]) ** 2
    is_whole = np.zeros(tree.values.shape, bool)
    for nodes, sides in reversed(levels):
        for sums in (share, total, square):
            sums[nodes] = sums[sides].sum(axis=0)
        low[nodes], high[nodes] = low[sides].min(axis=0), high[sides].max(axis=0)
        vote[nodes] = common = np.rint(total[nodes] / share[nodes])
        together = square[nodes] - 2 * common * total[nodes] + common**2 * share[nodes]
        apart = cost[sides].sum(axis=0) + prices[nodes]
        is_near = np.maximum(high[nodes] - common, common - low[nodes]) < _FARTHEST_MOVE
        is_whole[nodes] = is_near & (together <= apart)
        cost[nodes] = np.where(is_whole[nodes], together, apart)
    for nodes, sides in levels:
        vote[sides] = np.where(is_whole[nodes], vote[nodes], vote[sides])
        is_whole[sides] |= is_whole[nodes]
    votes: Floats = vote[leaves]
    return votes


def _levels(tree: Tree) -> list[tuple[Integers, Integers]]:
    """For each depth the splits, and two rows of their children."""
    levels, nodes = [], [0]
    while found := [(n, s.outside, s.inside) for n in nodes if (s := tree.splits.get(n))]:
        columns = np.array(found).T
        levels.append((columns[0], columns[1:]))
        nodes = [child for _, *children in found for child in children]
    return levels
