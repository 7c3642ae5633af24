from hypothesis import given
from hypothesis import strategies as st

from hwnet.kinds.closure.analysis import pira
from hwnet.kinds.closure.analysis.antichain import AntichainNeuron
from tests.kinds.closure.analysis import lattice_oracle as oracle


@given(st.lists(st.integers(0, 31), max_size=5))
def test_the_neuron_fires_outside_its_learned_patterns(patterns):
    neuron = AntichainNeuron(5)
    for pattern in patterns:
        neuron.learn(pattern)
    for query in range(32):
        assert neuron.fires(query) == all(query | pattern != pattern for pattern in patterns)


@given(oracle.contexts())
def test_the_climb_meets_every_rectangle_once(context):
    found = [
        (frozenset(context.names_of(concept.intent)), concept.extent)
        for concept, _ in pira.climb(context)
    ]
    expected = {
        intent: sum(1 << context.objects.index(name) for name in extent)
        for intent, extent in oracle.concepts(context).items()
    }
    assert len(found) == len(expected)
    assert dict(found) == expected
