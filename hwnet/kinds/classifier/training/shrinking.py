"""An imported tree ensemble within a budget of LUTs: pruned, or trained anew on its answers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hwnet.base.bits import Booleans
from hwnet.base.errors import InputError
from hwnet.kinds.classifier import training
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee, Member
from hwnet.kinds.classifier.definition.model import Model
from hwnet.kinds.classifier.features.labelled import Labelled
from hwnet.kinds.classifier.training.area import Area
from hwnet.kinds.classifier.training.holdout import held_out_rows
from hwnet.kinds.classifier.training.measuring import Meter
from hwnet.kinds.classifier.trees.ensemble import Rows
from hwnet.kinds.classifier.trees.importing import Imported, Importer
from hwnet.kinds.classifier.trees.members import committee_of
from hwnet.kinds.classifier.trees.rounding import rounded
from hwnet.toolchain.yosys import YOSYS

_HELD_OUT = 0.2
_MOST_BITS_PRUNED = 4

_AIM = 0.82
"""The share of the budget for imported trees, whose estimate can be that much too low."""
_BOX = {6: 0.45, 4: 0.9}
"""LUTs for each box of a member that does not fit one LUT."""


def imported_luts(model: Model, single_tree: bool, lut_size: int) -> int:
    """An estimate: that of a trained committee, and more for members that do not fit one LUT."""
    committee, area = model.network, Area(lut_size, model.quantiser.spans)
    assert isinstance(committee, Committee)
    classes = len(committee.biases)
    if single_tree:
        leaves = sum(len(member.boxes) for member in committee.members)
        return round(area.tree(committee.comparisons, max(0, leaves - 1), classes))
    luts, counted = area.comparisons(committee.comparisons), [0] * classes
    for member in committee.members:
        luts += _BOX[lut_size] * len(member.boxes) * (len(member.comparisons) > lut_size)
        for label, vote in member.votes:
            counted[label] += vote.bit_count()
    return round(luts + area.votes(counted))


def within_budget(
    importer: Importer, leaf_bits: int | None, max_luts: int, lut_size: int
) -> Imported:
    """The model that fits and agrees most with the original.

    A model that is trained anew has seen the rows, so the choice is made on some that it has not.
    """
    settings = training.Settings(max_luts=max_luts, lut_size=lut_size)
    assert importer.rows is not None

    meter = Meter[Imported](
        lambda one: Classifier(**vars(one.model)), lambda one: one.luts or 0, lut_size, max_luts
    )

    def fits(imported: Imported) -> bool:
        """By Yosys, if it is at hand. The estimate has left a margin already."""
        return not YOSYS.find() or meter.most(imported) <= max_luts

    whole = importer.imported(leaf_bits)
    luts = imported_luts(whole.model, whole.leaf_bits is None, lut_size)
    if luts <= _AIM * max_luts and fits(whole := whole._replace(luts=luts)):
        return whole
    values = importer.coding.values(importer.rows)
    held = held_out_rows(values, importer.answers.astype(np.int64), _HELD_OUT, 0)
    if not held.any() or len(np.unique(importer.answers)) < 2:
        raise InputError("--max-luts needs more rows, and of at least two of the model's classes")

    def judged(imported: Imported) -> Imported:
        labels = Classifier(**vars(imported.model)).decide_despite_gaps(values[held]).label
        agreement = float((labels == importer.answers[held]).mean())
        return imported._replace(rows=int(held.sum()), agreement=agreement)

    trained = _trained_anew(importer, values, ~held, settings)
    # Classes that the original never gives were left out of the training, but take a few LUTs.
    while len(np.unique(importer.answers)) < len(trained.model.classes) and not fits(trained):
        if settings.max_luts == 1 or not trained.luts:
            raise InputError(f"no model of these trees fits {max_luts:,} LUTs; raise --max-luts")
        settings = replace(settings, max_luts=max(1, trained.luts * 4 // 5))
        trained = _trained_anew(importer, values, ~held, settings)
    candidates = [trained]
    if whole.leaf_bits:
        widths = [leaf_bits] if leaf_bits else range(1, min(whole.leaf_bits, _MOST_BITS_PRUNED) + 1)
        for bits in widths:
            candidates += _first_trees(importer, bits, max_luts, lut_size)
    ranked = sorted(map(judged, candidates), key=lambda one: (-(one.agreement or 0), one.luts))
    return next(one for one in ranked if one.model is trained.model or fits(one))


def _first_trees(importer: Importer, bits: int, max_luts: int, lut_size: int) -> Iterator[Imported]:
    """As many of the first rounds as fit. A booster's round has a tree for each class."""
    ensemble = importer.ensemble
    in_round = len({tree.classes for tree in ensemble.trees})
    best, fitting, too_many = None, 0, len(ensemble.trees) // in_round + 1
    while too_many - fitting > 1:
        rounds = min(2 * fitting + 1, (fitting + too_many) // 2)
        first = ensemble.trees[: rounds * in_round]
        whole, _ = rounded(replace(ensemble, trees=first), bits)
        model = importer.coding.model(committee_of(whole, importer.coding))
        if (luts := imported_luts(model, False, lut_size)) <= _AIM * max_luts:
            best, fitting = Imported(model, len(first), bits, luts=luts), rounds
        else:
            too_many = rounds
    if best:
        yield best


def _trained_anew(
    importer: Importer, values: Rows, rows: Booleans, settings: training.Settings
) -> Imported:
    """A committee learns the original's labels. A class that it never gives gets no votes."""
    coding, classes = importer.coding, importer.ensemble.classes
    given, labels = np.unique(importer.answers[rows], return_inverse=True)
    names = [classes[label] for label in given]
    data = Labelled(values[rows], labels, coding.features, names, coding.indicators)
    trained, _, luts, *_ = training.train(data, replace(settings, input_type=importer.input_type))
    assert isinstance(trained.network, Committee)
    members = (
        Member(member.boxes, tuple((int(given[label]), vote) for label, vote in member.votes))
        for member in trained.network.members
    )
    biases = np.full(len(classes), min(trained.network.biases) - 1)
    biases[given.astype(np.int64)] = trained.network.biases
    committee = Committee(tuple(members), tuple(biases.tolist()))
    return Imported(replace(trained, network=committee, classes=tuple(classes)), 0, None, luts=luts)
