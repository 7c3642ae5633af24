"""`--arch serial`: its answers against plain Python, its proof, and faults that must be refuted."""

from dataclasses import replace

import pytest
from hypothesis import given, settings

import hwnet
from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.checks import specification
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.model import Window
from hwnet.kinds.classifier.definition.sllp import SLLP, Neuron
from hwnet.rtl.core import build_core
from hwnet.rtl.schedule import Schedule
from tests.backends.test_any_netlist import assert_simulated
from tests.kinds.classifier.strategies import classifiers, every_code, plain_tau
from tests.rtl.test_classifier import random_boxes
from tests.support.hardware import lint

HOLES = Classifier(
    SLLP(
        (
            Neuron.with_holes({0: (2, 12), 1: (None, 9)}, [{0: (5, 7), 1: (3, None)}]),
            *[Neuron.union([{0: (4, 8)}, {1: (11, 13)}])] * 2,
            replace(Neuron.union([{0: (1, 14), 1: (0, 12)}]), excitatory=False),
        )
    ),
    Quantiser.identity(4, 2),
    ("x", "y"),
    ("ring", "bars", "twin", "outside"),
)
RAW = replace(
    HOLES,
    quantiser=Quantiser(4, (0, 0), (1, 1), ("s6", "u1")),
    windows=(Window(0, 1, -5), Window(1, 0, 0)),
)
FAR = {"a": [{"x": (2**20 - 3, None)}], "b": [{"y": (2**20, None)}]}
SURE = {"a": [{"x": (-5, None)}], "b": [{"y": (-6, None)}]}
MODELS = {
    "holes and twins": HOLES,
    "raw inputs": RAW,
    "never accepted": Classifier.from_boxes(FAR, bits=3),
    "always accepted": Classifier.from_boxes(SURE, bits=3),
    "one class": random_boxes(1, bits=3),
    "one bit": random_boxes(3, bits=1),
}


def assert_answers(model, optimize=True):
    netlist, rows, expected = hwnet.compile(model), every_code(model), []
    for row in rows:
        levels = list(row)
        for feature, shift, start in model.windows:
            levels[feature] = min(max(row[feature] // 2**shift - start, 0), 2**model.bits - 1)
        taus = [plain_tau(neuron, levels) for neuron in model.network.neurons]
        expected.append({"label": [taus.index(max(taus))], "accepted": [int(max(taus) >= 0)]})
    core = build_core(netlist, Schedule("serial", optimize))
    assert core.latency <= 3 * model.bits + 4
    assert_simulated(netlist, core, rows, expected)


@pytest.fixture
def shortcuts(monkeypatch):
    """For each proof so far, whether it followed from the tries."""
    outcomes, follows = [], specification.follows_from_tries

    def watched(*arguments):
        outcomes.append(follows(*arguments))
        return outcomes[-1]

    monkeypatch.setattr(specification, "follows_from_tries", watched)
    return outcomes


@settings(max_examples=25)
@given(classifiers(most_features=2, most_classes=5))
def test_any_sllp_on_every_input(model):
    assert_answers(model, optimize=model.synapses % 3 > 0)


@pytest.mark.parametrize("name", MODELS)
def test_each_form_is_right_and_proved(build, name):
    assert_answers(MODELS[name])
    folder = build(MODELS[name], arch="serial")
    lint(folder / "core.v")
    assert hwnet.prove(folder).verdict == "proved"


def test_the_short_proof_serves_each_language(build, shortcuts):
    options = {"emit": "vhdl,myhdl", "tlast": True, "tid": 2, "reset": "async-low"}
    assert hwnet.prove(build(RAW, arch="serial", **options)).verdict == "proved"
    assert shortcuts == [True] * 3


def test_the_short_proof_serves_wide_codes(build, shortcuts):
    assert hwnet.prove(build(random_boxes(2, 11, features=1), arch="serial")).verdict == "proved"
    assert shortcuts == [True]


def test_a_wrong_hint_only_makes_the_proof_longer(build, shortcuts):
    path = build(HOLES, arch="serial") / "core.v"
    path.write_text(path.read_text().replace("level_plus_", "level_plus_1"))
    assert (hwnet.prove(path.parent).verdict, shortcuts) == ("proved", [False])


FAULTS = {
    "a result comes early": (r"valid <= \(steps\[0\]", "valid <= (steps[1]"),
    "a reset leaves the search running": (r"steps <= \d+'h0;", ""),
    "the leader is cleared late": (r"if \(accept\)( begin\s+leader)", r"if (trying[0])\1"),
    "a failed try gives a leader": (r"improves = \(deciding && found", "improves = (deciding"),
    "the last try gives no leader": (r"improves = \(deciding", "improves = (deciding && !steps[0]"),
    "a leader comes from any cycle": (r"improves = \(deciding", "improves = (|steps"),
    "the first try never subtracts": (r"subtracting <= .*;", "subtracting <= deciding;"),
    "a sum stays from the last query": (r"moved_x <= ", "if (!steps[11]) moved_x <= "),
    "a failed bit stays": (r"\(~trying\)", "(~(trying >> 1))"),
    "the search starts too low": (r"(level_plus_\d+ <= \d'h)\w+;", r"\g<1>1;"),
    "the query is not held": (r"if \(accept\)( begin\s+query_)", r"if (s_axis_tvalid)\1"),
    "a class is wrong for one query": (
        r"assign reached = (.*);",
        r"assign reached = \1 ^ {3'b0, query_x == 4'd13 && query_y == 4'd2};",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_refuted(build, fault):
    assert hwnet.prove(build(HOLES, FAULTS[fault], arch="serial")).verdict == "refuted"


@pytest.mark.parametrize(
    ("source", "options", "advice"),
    [
        ("pumps.sllp", {"scores": True}, "leave out --scores"),
        ("../tests/fixtures/version-2-committee.sllp", {}, "train with --method gradient"),
        ("shapes.cxt", {}, "use --arch pipelined$"),
    ],
)
def test_anything_else_is_refused(build, examples, source, options, advice):
    with pytest.raises(hwnet.InputError, match=f"--arch serial needs .*{advice}"):
        build(examples / source, arch="serial", **options)


def test_a_sweep_has_it(build):
    swept = hwnet.synth(build(MODELS["one bit"]), device="ice40", sweep=True).sweep
    assert [core.arch for core in swept] == ["pipelined", "serial"]
