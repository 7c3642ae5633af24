import json
import shutil
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hwnet
from hwnet.base import limits
from hwnet.netlist.file import netlist_bytes
from tests.support.netlists import integer_network
from tests.support.paths import FIXTURES
from tests.support.sources import closure_of, contexts, every_input, rule_sets


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["netlist.json"])
    change(index)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"netlist.json": json.dumps(index)}).items():
            archive.writestr(name, content)
    return path


@pytest.fixture
def saved(tmp_path, examples):
    hwnet.compile(examples / "animals.rules", "rules").save(tmp_path / "a.hwnet")
    return tmp_path / "a.hwnet"


@given(st.one_of(contexts(), rule_sets()), st.sampled_from(["negative", "positive", "rules"]))
def test_a_saved_netlist_computes_the_same(tmp_path, source, network):
    netlist = hwnet.compile(source, network)
    netlist.save(tmp_path / "n.hwnet")
    loaded = hwnet.load(tmp_path / "n.hwnet")
    x = every_input(len(source.attributes))
    assert np.array_equal(loaded.run(x)["y"], closure_of(source, x)[0])
    assert (str(loaded), netlist_bytes(loaded)) == (str(netlist), netlist_bytes(netlist))


def test_tied_weights_are_stored_once_and_stay_tied(tmp_path, examples):
    hwnet.compile(examples / "shapes.cxt").save(tmp_path / "n.hwnet")
    hidden, y, _ = hwnet.load(tmp_path / "n.hwnet").layers
    assert hidden.weights is y.weights and y.transposed


def test_general_weights_survive(tmp_path):
    netlist, reference = integer_network(3)
    netlist.save(tmp_path / "n.hwnet")
    x = every_input(7)
    assert np.array_equal(hwnet.load(tmp_path / "n.hwnet").run(x)["y"], reference(x)[0])


def test_a_newer_format_is_refused(saved):
    with pytest.raises(hwnet.InputError, match=r"a\.hwnet: .*format 4.*upgrade"):
        hwnet.load(rewritten(saved, lambda index: index.update(format=4)))


def test_an_oversized_archive_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "n.hwnet", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("netlist.json", bytes(10**6))
    monkeypatch.setattr(limits, "FILE_BYTES", limits.Limit(10**5, "bytes"))
    with pytest.raises(hwnet.LimitError, match="1,000,000 bytes"):
        hwnet.load(tmp_path / "n.hwnet")


def places(node):
    for key in range(len(node)) if isinstance(node, list) else node:
        yield node, key
        if isinstance(node[key], list | dict):
            yield from places(node[key])


@settings(max_examples=300)
@given(st.data(), st.sampled_from([None, -1, 0, 1, 10**12, 1.5, "x", "arrays/0", [], {}, True]))
def test_a_damaged_index_gives_our_error_or_a_netlist_that_runs(tmp_path, examples, data, value):
    source = data.draw(st.sampled_from(["animals.rules", "shapes.cxt", "pumps.sllp", "coarse"]))
    network = "rules" if source == "animals.rules" else "auto"
    if source == "coarse":
        shutil.copyfile(FIXTURES / "coarse-3.hwnet", tmp_path / "n.hwnet")
    else:
        hwnet.compile(examples / source, network).save(tmp_path / "n.hwnet")

    def damage(index):
        options = list(places(index))
        node, key = options[data.draw(st.integers(0, len(options) - 1))]
        node[key] = value

    try:
        netlist = hwnet.load(rewritten(tmp_path / "n.hwnet", damage))
    except hwnet.InputError as error:
        assert error.path == tmp_path / "n.hwnet"
    else:
        assert set(netlist.run(np.zeros((2, len(netlist.inputs)), int))) >= set(netlist.outputs)


def test_damaged_bytes_give_our_error(saved):
    whole = saved.read_bytes()
    for content in (b"", whole[:-30], whole[:60] + bytes(40) + whole[100:]):
        saved.write_bytes(content)
        with pytest.raises(hwnet.InputError, match="damaged"):
            hwnet.load(saved)


def test_format_3_opens():
    netlist = hwnet.load(FIXTURES / "coarse-3.hwnet")
    assert str(netlist).splitlines()[1:] == [
        "tests = range(x)",
        "  above: 1 <= a - b",
        "  small: -3 <= a <= 3",
        "one = lut(tests)",
        "  one: above & !small | !above & small",
        "rule, matched, word = first_match(x)",
        "  0: a in -8..-1, 5..5 & b in 0..3 -> 10",
        "  1: b in 2..9 -> 01",
    ]
    outputs = netlist.run([[5, 2], [0, 9], [2, 0]])
    assert {name: rows.tolist() for name, rows in outputs.items()} == {
        "one": [True, True, False],
        "rule": [0, 1, 0],
        "matched": [True, True, False],
        "word": [[False, True], [True, False], [False, False]],
    }


def test_a_committee_of_format_2_answers_as_its_source():
    folder = FIXTURES / "build-eeffe64/committee"
    old, new = (
        hwnet.load(folder / "committee.hwnet"),
        hwnet.compile(folder / "committee.source.sllp"),
    )
    x = np.random.default_rng(0).normal(0, 9, (200, len(old.inputs)))
    assert old.wires == new.wires and np.array_equal(old.run(x)["scores"], new.run(x)["scores"])


def test_format_2_opens():
    netlist = hwnet.load(FIXTURES / "typed-2.hwnet")
    assert [str(field.type) for field in netlist.signature.inputs] == ["s7", "u5"]
    outputs = {name: rows.tolist() for name, rows in netlist.run([[-4, 20], [25, 3]]).items()}
    assert outputs == {"heat": [True, False], "cool": [False, True], "gap": [-24, 22]}


def test_format_1_opens():
    context = hwnet.load(FIXTURES / "context-1.hwnet")
    assert context.inputs == ("p", "q", "r")
    assert context.run([[0, 0, 0], [0, 1, 0]])["y"].tolist() == [[1, 0, 0], [1, 1, 0]]
    rules = hwnet.load(FIXTURES / "rules-1.hwnet").run([[1, 0, 0, 0], [0, 1, 0, 1]])
    assert rules["y"].tolist() == [[1, 1, 1, 0], [1, 1, 1, 1]]
    assert rules["conflict"].tolist() == [False, True]
    classifier = hwnet.load(FIXTURES / "classifier-1.hwnet").run([[4], [9], [11]])
    assert classifier["label"].tolist() == [0, 1, 1]
    assert classifier["accepted"].tolist() == [True, False, True]
