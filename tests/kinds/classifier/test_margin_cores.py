"""A committee that accepts a label only if it is far enough ahead."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from hwnet.kinds.classifier.frontend import classifier_network
from tests.kinds.classifier.strategies import committees, every_code, plain_scores
from tests.support.hardware import emit, simulate_ports


def with_margin(model, margin):
    return replace(model, network=replace(model.network, margin=margin))


@settings(max_examples=8)
@given(committees().filter(lambda model: len(model.classes) > 1), st.integers(1, 6))
def test_any_margin_in_icarus(tmp_path, model, margin):
    model = with_margin(model, margin)
    netlist, inputs = classifier_network(model), every_code(model)[:300]
    fields, expected = netlist.fields["x"], []
    for x in inputs:
        scores = plain_scores(model.network, x)
        second, best = sorted(scores)[-2:]
        expected.append([scores.index(best), best >= 0 and best - second >= margin])
    ports = {name: sum(f.width for f in fields) for name, fields in netlist.fields.items()}
    rows = [[sum(v % 2**f.width << f.lsb for f, v in zip(fields, x, strict=True))] for x in inputs]
    path = emit(netlist, tmp_path)
    assert simulate_ports(path, {"x": ports.pop("x")}, ports, rows) == expected
