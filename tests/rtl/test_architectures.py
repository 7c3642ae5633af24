"""Every architecture, through `build`, whose verification simulates it on Icarus."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hwnet
from tests.support.hardware import lint
from tests.support.sources import contexts, cross_table, random_context, rule_sets

ONE_PASS = [
    {"arch": "comb"},
    {"arch": "tied"},
    {"arch": "tied", "loadable": True},
    {"arch": "pipelined"},
    {"arch": "scan"},
    {"arch": "scan", "lanes": 3},
    {"arch": "scan", "lanes": 2, "loadable": True, "capacity": 21},
]
EVERY_CORE = [
    *({"network": network, **core} for network in ("negative", "positive") for core in ONE_PASS),
    *({"network": "rules", "arch": arch} for arch in ("comb", "pipelined", "recurrent")),
]


def label(options):
    return "-".join(str(value if value is not True else key) for key, value in options.items())


def assert_right_on_every_input(source, folder, **options):
    built = hwnet.build(source, folder, name="core", **options)
    first = built.verification.checks[0]
    assert built.verification.verdict == "pass"
    assert (first.target, first.exhaustive) == ("verilog", True)
    lint(folder / "core.v")
    return built.manifest


@pytest.mark.parametrize("options", EVERY_CORE, ids=label)
def test_the_animals_on_every_network_and_architecture(tmp_path, examples, options):
    assert_right_on_every_input(examples / "animals.rules", tmp_path, **options)


@pytest.mark.parametrize(
    "arch", [pytest.param("comb", marks=pytest.mark.pictures), "tied", "scan", "pipelined"]
)
@pytest.mark.parametrize(
    "context",
    [
        cross_table("X.X.", "X...", "X.XX"),
        cross_table("XXX", "X.."),
        cross_table("XX"),
        cross_table("."),
        hwnet.Context(np.zeros((0, 3), bool)),
    ],
    ids=["full and empty column", "full row", "only a full row", "one attribute", "no objects"],
)
def test_degenerate_contexts(tmp_path, context, arch):
    assert_right_on_every_input(context, tmp_path, arch=arch)


@settings(max_examples=15)
@given(st.one_of(contexts(), rule_sets()), st.sampled_from(EVERY_CORE), st.booleans())
def test_random_sources_on_random_cores(tmp_path, source, options, optimize):
    options = options | {"capacity": 40} if "capacity" in options else options
    assert_right_on_every_input(source, tmp_path, optimize=optimize, **options)


@pytest.mark.parametrize("stages", [1, 3, 9])
def test_a_pipeline_has_the_stages_asked_for(tmp_path, stages):
    context = random_context(30, 6, 0.6)
    manifest = assert_right_on_every_input(context, tmp_path, arch="pipelined", stages=stages)
    assert (manifest["latency"], manifest["interval"]) == (stages + 1, 1)


def test_lanes_divide_the_latency(tmp_path):
    context = hwnet.Context(~np.eye(24, dtype=bool))
    latencies = [
        hwnet.build(context, tmp_path, arch="scan", lanes=lanes).manifest["latency"]
        for lanes in (1, 4)
    ]
    assert latencies == [24 + 3, 6 + 3]


def test_a_scan_wider_than_any_constant(tmp_path):
    built = hwnet.build(random_context(3, 4200, 0.5), tmp_path, arch="scan", loadable=True)
    assert built.verification.verdict == "pass"


def test_the_tied_machine_answers_from_its_input_register(tmp_path):
    hwnet.build(random_context(12, 8, 0.5), tmp_path, arch="tied", verify=False)
    assert "assign m_axis_tdata = attributes;" in (tmp_path / "core.v").read_text()


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"arch": "tied", "network": "rules"}, "needs the tied weights"),
        ({"arch": "recurrent", "network": "negative"}, "needs --network rules"),
        ({"arch": "fast"}, "--arch must be one of"),
        ({"lanes": 2}, "--lanes needs --arch scan"),
        ({"arch": "pipelined", "stages": 0}, "--stages must be"),
        ({"loadable": True}, "--loadable needs"),
        ({"arch": "scan", "capacity": 9}, "--capacity needs --loadable"),
        ({"arch": "scan", "loadable": True, "lanes": 3}, "power of two"),
        ({"arch": "scan", "loadable": True, "capacity": 2}, "5 rows do not fit"),
    ],
)
def test_options_that_do_not_go_together(tmp_path, examples, options, cause):
    with pytest.raises(hwnet.InputError, match=cause):
        hwnet.build(examples / "animals.rules", tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
