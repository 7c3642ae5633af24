"""Random SLLPs and committees of every form, and their scores in plain Python."""

from itertools import product

from hypothesis import strategies as st

from hwnet.base.quantiser import Quantiser, span_of
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee, Member
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite, Neuron, Synapse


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


@st.composite
def committees(draw, most_members=8, types=("u1", "u3", "s1", "s4")):
    names = draw(some(st.sampled_from(types), 3))
    classes = draw(st.integers(1, 4))

    @st.composite
    def boxes(draw):
        box = {}
        for feature in draw(st.sets(st.integers(0, len(names) - 1))):
            least, most = span_of(names[feature])
            low, high = sorted(draw(st.integers(least - 1, most + 1)) for _ in range(2))
            box[feature] = draw(st.sampled_from([(low, high), (low, None), (None, high)]))
        return box

    votes = st.dictionaries(st.integers(0, classes - 1), st.integers(-5, 9))
    members = st.lists(st.builds(Member.of, some(boxes(), 3), votes), max_size=most_members)
    return Classifier(
        Committee(draw(members), [draw(st.integers(-6, 3)) for _ in range(classes)]),
        Quantiser(6, (0.0,) * len(names), (1.0,) * len(names), names),
        tuple(f"x{index}" for index in range(len(names))),
        tuple(f"c{index}" for index in range(classes)),
    )


def every_code(model):
    return list(product(*(range(low, high + 1) for low, high in model.quantiser.spans)))


def plain_scores(committee, x):
    def within(feature, low, high):
        return (low is None or x[feature] >= low) and (high is None or x[feature] <= high)

    scores = list(committee.biases)
    for member in committee.members:
        if any(all(within(*interval) for interval in box) for box in member.boxes):
            for label, vote in member.votes:
                scores[label] += vote
    return scores


def plain_tau(neuron, x):
    def signed(part, value):
        return value if part.excitatory else -value

    dendrites = [
        signed(dendrite, min(signed(s, x[s.feature] + s.weight) for s in dendrite.synapses))
        for dendrite in neuron.dendrites
    ]
    return signed(neuron, {"min": min, "max": max}[neuron.combine](dendrites))
