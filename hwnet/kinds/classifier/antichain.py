"""PIRA's antichain neuron as a classifier, so that it can be built into a core."""

from itertools import groupby

from hwnet.base import bits
from hwnet.base.errors import InputError, warn
from hwnet.base.limits import Limit
from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite, Neuron
from hwnet.kinds.closure.analysis.antichain import AntichainNeuron
from hwnet.kinds.closure.definition.context import Context

SYNAPSES = Limit(2_000_000, "synapses")


def antichain_classifier(context: Context) -> Classifier:
    """A one-class, one-bit classifier that accepts exactly the sets under no maximal row.

    As in PIRA, rows with every attribute belong to the bottom concept and are not learned, so the
    dendrites stand for that concept's upper covers.

    >>> model = antichain_classifier(Context([[1, 1, 0], [1, 0, 0], [1, 0, 1]]))
    >>> model.dendrites, model.decide([[1, 1, 0], [0, 0, 1], [0, 1, 1]]).accepted.tolist()
    (2, [False, False, True])
    """
    width = len(context.attributes)
    if not width:
        raise InputError("the context has no attributes")
    rows = dict.fromkeys(context.row_masks)
    if bits.full_mask(width) in rows:
        warn("rows with every attribute are left out, since every input lies under them")
        del rows[bits.full_mask(width)]
    neuron, synapses = AntichainNeuron(width), 0
    for size, patterns in groupby(sorted(rows, key=int.bit_count, reverse=True), int.bit_count):
        # Distinct rows of one size cannot lie under one another.
        for pattern in list(filter(neuron.fires, patterns)):
            synapses += width - size
            SYNAPSES.check(synapses)
            neuron.learn(pattern)
    # A set lies under a row when it is 0 wherever the row is.
    dendrites = tuple(
        Dendrite.outside(dict.fromkeys(bits.members(zeros), (None, 0)))
        for zeros in neuron.dendrites
    )
    always = (Dendrite.inside({0: (0, None)}),)
    sllp = SLLP((Neuron(dendrites or always, "min"),))
    return Classifier(sllp, Quantiser.identity(1, width), context.attributes, ("novel",))
