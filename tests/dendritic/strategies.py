"""Random SLLPs of every form, and their τ in plain Python."""

from hypothesis import strategies as st

from hwnet.dendritic.classifier import Classifier
from hwnet.dendritic.quantiser import Quantiser
from hwnet.dendritic.sllp import SLLP, Dendrite, Neuron, Synapse


def some(elements, most):
    return st.lists(elements, min_size=1, max_size=most).map(tuple)


@st.composite
def classifiers(draw, most_features=3, most_bits=3, most_classes=4):
    features, bits = draw(st.integers(1, most_features)), draw(st.integers(1, most_bits))
    weights = st.integers(-(2**bits) - 2, 3)
    synapses = st.builds(Synapse, st.integers(0, features - 1), weights, st.booleans())
    dendrites = st.builds(Dendrite, some(synapses, 4), st.booleans())
    neurons = st.builds(Neuron, some(dendrites, 3), st.sampled_from(["max", "min"]), st.booleans())
    sllp = SLLP(draw(some(neurons, most_classes)))
    return Classifier(
        sllp,
        Quantiser.identity(bits, features),
        tuple(f"x{index}" for index in range(features)),
        tuple(f"c{index}" for index in range(len(sllp.neurons))),
    )


def plain_tau(neuron, x):
    def signed(part, value):
        return value if part.excitatory else -value

    dendrites = [
        signed(dendrite, min(signed(s, x[s.feature] + s.weight) for s in dendrite.synapses))
        for dendrite in neuron.dendrites
    ]
    return signed(neuron, {"min": min, "max": max}[neuron.combine](dendrites))
