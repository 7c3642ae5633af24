"""Seeded random netlists: evaluation, the file and each back end give the plain values."""

import ctypes
import re
import subprocess
from collections import Counter
from functools import cache

import numpy as np
import onnx
import onnxruntime
import pytest

import hwnet
from hwnet.backends.c.model import c_model
from hwnet.backends.constants import Constants
from hwnet.backends.hdl.converter import to_verilog, to_vhdl
from hwnet.backends.hdl.myhdl_block import to_myhdl
from hwnet.backends.hdl.myhdl_source import IMPORTS
from hwnet.backends.onnx.model import onnx_model
from hwnet.base.description import Description
from hwnet.bundle.manifest import Manifest
from hwnet.netlist.layers import Coarse, Layer, Threshold, outputs_of, walk
from hwnet.netlist.netlist import Netlist
from hwnet.netlist.threshold_form import threshold_form
from hwnet.netlist.weights import IntegerMatrix
from hwnet.rtl.architectures import ARCHITECTURES
from hwnet.rtl.core import build_core
from hwnet.rtl.schedule import Schedule
from hwnet.verification.benches import ghdl, icarus, myhdl_bench
from hwnet.verification.campaign import Campaign, run_shard
from hwnet.verification.myhdl import Reading as MyHdlReading
from hwnet.verification.vhdl import Reading
from tests.support.hardware import emit, lint, simulate_ports
from tests.support.netlists import plain_values, random_netlist, random_rows
from tests.support.tools import program

SEEDS = range(5, 125)
random_netlist = cache(random_netlist)


def expected_values(netlist, rows):
    bit_vectors = [name for name, vector in netlist.vectors.items() if vector.is_bits]
    return [plain_values(netlist.layers, {"x": row, "bit vectors": bit_vectors}) for row in rows]


def in_int64(values):
    return (np.array(values, object) % 2**64).astype(np.uint64).view(np.int64)


def assert_tensors(netlist, found, expected):
    for output in netlist.outputs:
        right = in_int64([values[output] for values in expected])
        got = np.column_stack([found[name] for name in netlist.tensors(output)])
        assert np.array_equal(got, right), output


def assert_onnx(netlist, rows, expected):
    model = onnx_model(netlist, "core")
    onnx.checker.check_model(model, full_check=True)
    session, x = onnxruntime.InferenceSession(model.SerializeToString()), in_int64(rows)
    types = {"tensor(bool)": bool, "tensor(int64)": np.int64, "tensor(float)": np.float32}
    columns = x.T if netlist.form("x") == "split" else [x]
    pairs = zip(session.get_inputs(), columns, strict=True)
    feeds = {port.name: column.astype(types[port.type]) for port, column in pairs}
    names = [port.name for port in session.get_outputs()]
    assert_tensors(netlist, dict(zip(names, session.run(None, feeds), strict=True)), expected)
    empty = session.run(None, {name: rows[:0] for name, rows in feeds.items()})
    assert {len(tensor) for tensor in empty} == {0}


def by_port(fields, values):
    words = Counter()
    for field, value in zip(fields, values, strict=True):
        assert field.type.low <= value <= field.type.high
        words[field.port] += value % 2**field.width << field.lsb
    return list(words.values())


def field_values(netlist, values):
    for name in netlist.wired_outputs:
        if netlist.form(name) == "word":
            yield sum(bit << place for place, bit in enumerate(values[name]))
        else:
            yield from values[name]


def assert_wires(netlist, path, rows, expected):
    inputs, outputs = netlist.signature.inputs, netlist.signature.outputs
    widths = ({x.port: x.lsb + x.width for x in fields} for fields in (inputs, outputs))
    got = simulate_ports(path, *widths, [by_port(inputs, row) for row in rows])
    assert got == [by_port(outputs, field_values(netlist, values)) for values in expected]


def joined(fields, values):
    pairs = reversed(list(zip(fields, values, strict=True)))
    return int("".join(f"{value % 2**x.width:0{x.width}b}" for x, value in pairs), 2)


def assert_simulated(netlist, core, rows, expected, vhdl=False, myhdl=False):
    manifest = Manifest(
        top="core", arch="", interface=core.interface, network="", optimized=True, files={},
        latency=core.latency, interval=core.interval, inputs=[], signature=core.signature,
        capacity=len(core.image) or None,
    )  # fmt: skip
    name, write = ("core.vhd", to_vhdl) if vhdl else ("core.v", to_verilog)
    files = {name: write(core.circuit, "core").encode()}
    assert not vhdl or Reading(files, "core").doubt() is None
    queries = [joined(core.signature.inputs, row) for row in rows]
    results = run_shard(ghdl.simulate if vhdl else icarus.plain, Campaign(manifest, files, queries))
    answers = [joined(core.signature.outputs, field_values(netlist, each)) for each in expected]
    assert (results.answers, results.last.violation) == (answers, None)
    if myhdl:
        files = {"core.py": (IMPORTS + to_myhdl(core.circuit, "core")).encode()}
        translated = MyHdlReading(files, manifest).for_yosys(0)
        for bench, sources in ((myhdl_bench.simulate, files), (icarus.plain, translated)):
            assert run_shard(bench, Campaign(manifest, sources, queries)).answers == answers


@pytest.mark.parametrize("seed", SEEDS)
def test_every_back_end_gives_the_plain_values(tmp_path, seed):
    netlist = random_netlist(seed)
    rows = random_rows(netlist, 40)
    expected = expected_values(netlist, rows)
    netlist.save(tmp_path / "n.hwnet")
    loaded = hwnet.load(tmp_path / "n.hwnet")
    assert (str(loaded), loaded.signature) == (str(netlist), netlist.signature)
    assert_tensors(netlist, loaded.run(rows), expected)
    assert_onnx(netlist, rows, expected)
    assert_wires(netlist, emit(netlist, tmp_path, optimize=seed % 3 > 0), rows, expected)


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_the_vhdl_gives_the_plain_values(seed):
    program("ghdl")
    netlist = random_netlist(seed)
    core, rows = build_core(netlist, Schedule(optimize=seed % 3 > 0)), random_rows(netlist, 40)
    assert_simulated(netlist, core, rows, expected_values(netlist, rows), vhdl=True)


@pytest.mark.parametrize("seed", SEEDS[::9])
def test_the_myhdl_and_the_proofs_reading_of_it_give_the_plain_values(seed):
    netlist = random_netlist(seed)
    core, rows = build_core(netlist, Schedule(optimize=seed % 3 > 0)), random_rows(netlist, 40)
    assert_simulated(netlist, core, rows, expected_values(netlist, rows), myhdl=True)


@pytest.mark.parametrize("arch", [name for name in ARCHITECTURES if name != "comb"])
def test_a_clocked_core_is_right_or_refused_by_name(arch):
    built = 0
    for seed in range(3000):
        netlist = random_netlist(seed)
        try:
            core = build_core(netlist, Schedule(arch, optimize=seed % 3 > 0))
        except hwnet.InputError as error:
            assert arch != "pipelined" and f"--arch {arch} needs" in str(error)
            continue
        rows = random_rows(netlist, 24)
        assert_simulated(
            netlist,
            core,
            rows,
            expected_values(netlist, rows),
            built % 4 == 3 and bool(program("ghdl")),
        )
        if (built := built + 1) == (20 if arch == "pipelined" else 4):
            return
    pytest.fail(f"only {built} netlists suit {arch}")


def test_the_c_gives_the_plain_values(tmp_path):
    for seed in SEEDS:
        netlist, name = random_netlist(seed), f"n{seed}"
        (tmp_path / f"{name}.h").write_text(
            Constants(name, netlist.signature, Description("")).c_header("")
        )
        with (tmp_path / "all.c").open("a") as whole:
            whole.write(c_model(netlist, name))
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "-o", "all.so", "all.c"], cwd=tmp_path, check=True)
    library = ctypes.CDLL(tmp_path / "all.so")
    for seed in SEEDS:
        netlist = random_netlist(seed)
        signature, rows = netlist.signature, random_rows(netlist, 40)
        out = ctypes.create_string_buffer(-(-signature.output_width // 8))
        for row, values in zip(rows, expected_values(netlist, rows), strict=True):
            query = joined(signature.inputs, row).to_bytes(signature.input_width // 8 + 1, "little")
            getattr(library, f"n{seed}_run")(query, out)
            right = joined(signature.outputs, field_values(netlist, values))
            assert int.from_bytes(out.raw, "little") == right, seed


def test_each_coarse_layer_equals_its_threshold_form():
    tried = Counter()
    for netlist in map(random_netlist, SEEDS):
        queries = expected_values(netlist, random_rows(netlist, 20))
        for layer in (layer for layer in netlist.layers if isinstance(layer, Coarse)):
            form = threshold_form(layer)
            assert not any(isinstance(part, Coarse) for part in form)
            tried[type(layer)] += 1
            for values in queries:
                found = plain_values(
                    form, {layer.input: values[layer.input], "bit vectors": ["fits"]}
                )
                assert all(found[name] == values[name] for name in outputs_of(layer))
    assert len(tried) == 4 and min(tried.values()) > 20


def test_the_seeds_hold_every_layer_before_and_behind_every_other():
    kinds = [[type(layer) for layer in walk(random_netlist(seed).layers)] for seed in SEEDS]
    pairs = {
        (first, later) for row in kinds for at, first in enumerate(row) for later in row[at + 1 :]
    }
    assert len(pairs) == len(Layer.__args__) ** 2


def test_a_threshold_layer_behind_a_classifier(tmp_path, examples):
    pumps = hwnet.compile(examples / "pumps.sllp")
    weights = IntegerMatrix(np.array([[-1]], np.int8))
    rejected = Threshold("accepted", "rejected", weights, np.zeros(1, np.int64), ("rejected",))
    for outputs in (("label", "rejected"), ("rejected",)):
        layers = (*pumps.layers, rejected)
        netlist = Netlist(pumps.inputs, layers, outputs, "test", 0, pumps.quantiser)
        rows = random_rows(netlist, 200)
        expected = expected_values(netlist, rows)
        assert {values["rejected"][0] for values in expected} == {0, 1}
        assert_wires(netlist, path := emit(netlist, tmp_path), rows, expected)
        assert re.search(r"output wire +rejected", path.read_text())
        lint(path)
