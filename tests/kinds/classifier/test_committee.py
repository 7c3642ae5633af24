import numpy as np
from hypothesis import given

from hwnet.kinds.classifier.definition import sllp
from tests.kinds.classifier.strategies import committees, every_code, plain_scores


@given(committees())
def test_decisions_follow_the_definition(monkeypatch, model):
    monkeypatch.setattr(sllp, "_CELLS_AT_ONCE", 100)
    inputs = every_code(model)
    for x, label, accepted, scores in zip(inputs, *model.decide(inputs), strict=True):
        plain = plain_scores(model.network, x)
        assert (label, accepted, list(scores)) == (plain.index(max(plain)), max(plain) >= 0, plain)
    assert model.decide(np.empty((0, len(model.features)))).scores.shape == (0, len(model.classes))
