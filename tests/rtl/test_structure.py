"""A core's logic follows what its source says, and not how the netlist happens to be written."""

import difflib
import random
from dataclasses import replace

import numpy as np
import pytest

import hwnet
from hwnet.backends.hdl.converter import to_verilog
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.netlist.layers import Compare, Fixpoint, Join, Lut, Range, Sum, Union, outputs_of
from hwnet.rtl.cells import cone
from hwnet.rtl.core import build_core
from hwnet.rtl.schedule import Schedule
from tests.support.hardware import lowered
from tests.support.sources import one_tree, random_committee


def cells(netlist):
    _, roots, _ = lowered(netlist)
    return sorted((cell.op.name, cell.width, len(cell.operands)) for cell in cone(roots))


def verilog(source):
    return to_verilog(build_core(hwnet.compile(source), Schedule()).circuit, "core")


def copies(name, vector):
    """Each way to write a layer that changes nothing."""
    count, names = vector.width, vector.names
    each = tuple(((at, 1),) for at in range(count))
    yield Join((name,), "copy", tuple(range(count)), names)
    if vector.is_bits:
        yield Union((name, name), "copy")
        yield Compare(name, "copy", each, (1,) * count, names)
        yield Range(name, "copy", each, (1,) * count, (1,) * count, names)
        yield Lut(name, "copy", tuple((((at, True),),) for at in range(count)), names)
    else:
        yield Sum(name, "copy", each, (0,) * count, names)


def reading_the_copy(layer, name):
    if isinstance(layer, Join | Union):
        return replace(layer, inputs=tuple("copy" if x == name else x for x in layer.inputs))
    return replace(layer, input="copy") if layer.input == name else layer


@pytest.mark.parametrize(
    "source",
    [
        "firewall.csv",
        "interlock.logic",
        "shapes.cxt",
        "animals.rules",
        "pumps.sllp",
        "vote",
        "tree",
    ],
)
def test_a_layer_that_changes_nothing_changes_no_cell(examples, source):
    made = {"vote": random_committee(2, 4, inputs=5), "tree": one_tree()}
    netlist = hwnet.compile(
        made.get(source) or hwnet.read(examples / source, first_match="csv" in source)
    )
    layers, expected, rng = netlist.layers, cells(netlist), random.Random(0)
    written = [(0, "x")] + [(n, x) for n, layer in enumerate(layers, 1) for x in outputs_of(layer)]
    for place, name in written[:6]:
        for copy in rng.sample(list(copies(name, netlist.vectors[name])), 2):
            later = [reading_the_copy(layer, name) for layer in layers[place:]]
            assert cells(replace(netlist, layers=(*layers[:place], copy, *later))) == expected


def test_a_copy_inside_a_loop_changes_no_cell(examples):
    netlist = hwnet.compile(examples / "animals.rules", "rules")
    loop, *rest = netlist.layers
    assert isinstance(loop, Fixpoint)
    for place, name in enumerate(layer.output for layer in loop.body):
        later = [reading_the_copy(layer, name) for layer in loop.body[place + 1 :]]
        body = (*loop.body[: place + 1], Union((name,), "copy"), *later)
        assert cells(replace(netlist, layers=(replace(loop, body=body), *rest))) == cells(netlist)


def test_the_order_of_votes_and_members_leaves_the_area():
    model = random_committee(3, 20)
    netlist, members = hwnet.compile(model), model.network.members
    *before, scores, argmax = netlist.layers
    rotated = replace(scores, terms=tuple(terms[7:] + terms[:7] for terms in scores.terms))
    expected = cells(netlist)
    assert cells(replace(netlist, layers=(*before, rotated, argmax))) == expected
    reordered = replace(model, network=Committee(members[7:] + members[:7], model.network.biases))
    assert len(cells(hwnet.compile(reordered))) == pytest.approx(len(expected), rel=0.02)


@pytest.mark.parametrize(
    ("written", "emitted"),
    [
        *((same, same) for same in ("p1 >= limit", "p1 < limit", "p1 == limit")),
        # Yosys would add a test for equality to these two.
        ("p1 > limit", "limit < p1"),
        ("p1 <= limit", "limit >= p1"),
    ],
)
@pytest.mark.parametrize("inputs", ["p1: u12, limit: u12", "limit: u12, p1: u12"])
def test_a_comparison_of_two_inputs_reads_as_a_comparison(inputs, written, emitted):
    program = hwnet.parse_logic(f"input {inputs}\noutput trip\n{written} -> trip")
    assert f"= ({emitted});" in verilog(program)


def packet_filter(count):
    rng = np.random.default_rng(0)
    hosts = [f"10.{a}.{b}.{c}" for a, b, c in rng.integers(0, 256, (count // 2, 3))]
    rows = (
        f"{rng.choice(hosts)},{rng.choice(hosts)},{rng.integers(1, 80) * 21},{rng.integers(2)}"
        for _ in range(count)
    )
    return ["src:ipv4,dst:ipv4,dport:u16,action:out", *rows]


def test_one_changed_row_changes_few_lines():
    # Far smaller tables get a randomised search for shared gates, which any change sends elsewhere.
    lines = packet_filter(800)
    before = verilog(hwnet.parse_table("\n".join(lines))).splitlines()
    lines[300] = "10.1.2.3," + lines[300].partition(",")[2]
    after = verilog(hwnet.parse_table("\n".join(lines))).splitlines()
    diff = list(difflib.unified_diff(before, after, n=0))[2:]
    assert 0 < sum(line[0] in "+-" for line in diff) < 0.04 * len(before)
    assert any("rows_288_to_303" in line for line in diff)
