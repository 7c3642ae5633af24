"""`prove` on the ONNX file and the C, as they are built and after edits."""

import json
import shutil
from dataclasses import replace

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import hwnet
from hwnet.api.folders import OpenBuild
from hwnet.targets import TARGETS
from hwnet.verification.proof import numbers
from tests.support.sources import one_tree, random_committee

RARE = 0x9E3779B97F
GUARD = "input key: u40\ninput level: s8\ninput on\noutput open\n"
GUARD += "key > 1000 and level < 3 -> open\non -> open\n"
IS_RARE = " && ".join(f"in[{at}] == {RARE >> 8 * at & 255}" for at in range(5))


def proof_of(role, folder):
    return TARGETS[role].prove(OpenBuild(folder).inspection())


def built(source, folder, **options):
    return hwnet.build(source, folder, name="core", emit=["c"], verify=False, **options).path


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guard")
    (folder / "guard.logic").write_text(GUARD)
    return built(folder / "guard.logic", folder / "out")


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "out")


def edit(path, old, new):
    text = path.read_bytes().decode()
    assert old in text
    path.write_bytes(text.replace(old, new, 1).encode())


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("examples/animals.rules", {}),
        ("examples/animals.rules", {"network": "rules"}),
        ("examples/shapes.cxt", {"network": "positive"}),
        ("examples/firewall.csv", {"first_match": True, "fired": True}),
        ("examples/interlock.logic", {"fired": True}),
        ("examples/starter.logic", {"fired": True}),
        ("tests/fixtures/version-2-windows.sllp", {"scores": True}),
        ("tests/fixtures/version-3-double.sllp", {}),
    ],
)
def test_each_kind_of_source_is_proved(examples, tmp_path, name, options):
    folder = built(examples.parent / name, tmp_path, **options)
    assert proof_of("onnx", folder) and proof_of("c", folder)


def test_the_c_of_a_pipelined_committee_is_proved_through_its_own_counters(tmp_path):
    folder = built(random_committee(2, 16, inputs=5), tmp_path, arch="pipelined")
    assert "counters" in proof_of("c", folder).method
    assert "IEEE 754" in proof_of("onnx", folder).assumptions[0]


def test_sums_beyond_64_bits_are_proved(tmp_path):
    rules = "1000003*b + 77777*a < 5 -> p\na == b -> q\n"
    (tmp_path / "m.logic").write_text("input a: u64\ninput b: s64\noutput p, q\n" + rules)
    assert proof_of("onnx", hwnet.build(tmp_path / "m.logic", tmp_path / "out", verify=False).path)


def test_the_report_has_a_verdict_for_each_file(folder):
    proof = hwnet.prove(folder)
    assert proof and {proof.files[f"core.{end}"] for end in ("v", "onnx", "c")} == {"proved"}
    assert {"pycparser", "onnx"} <= proof.tools.keys()


def plant(path, *nodes, **constants):
    """The nodes turn `was`, the output, into the new one."""
    model = onnx.load(path)
    (last,) = (node for node in model.graph.node if node.output == nodes[-1].output)
    last.output[0] = "was"
    model.graph.node.extend(nodes)
    model.graph.initializer.extend(numpy_helper.from_array(v, n) for n, v in constants.items())
    onnx.save(model, path)


def test_a_fault_on_one_input_in_a_trillion_is_refuted_in_onnx(folder):
    nodes = [("Equal", ["key", "rare"], ["hit"]), ("Xor", ["was", "hit"], ["open"])]
    plant(folder / "core.onnx", *(helper.make_node(*node) for node in nodes), rare=np.int64(RARE))
    proof = hwnet.prove(folder)
    assert (proof.verdict, proof.files["core.v"]) == ("refuted", "proved")
    assert proof.counterexample["input"]["key"] == RARE and "onnxruntime" in proof.method


@pytest.mark.parametrize("rare", [[0.1, -3e-40], [np.inf, 7.25]])
def test_a_fault_on_one_row_of_floats_is_refuted(tmp_path, rare):
    path = hwnet.build(one_tree(), tmp_path, name="core", verify=False).path / "core.onnx"
    nodes = [
        helper.make_node("Equal", ["x", "rare"], ["same"]),
        helper.make_node("Cast", ["same"], ["ones"], to=TensorProto.INT32),
        helper.make_node("ReduceMin", ["ones"], ["all"], axes=[1], keepdims=0),
        helper.make_node("Cast", ["all"], ["hit"], to=TensorProto.BOOL),
        helper.make_node("Xor", ["was", "hit"], ["accepted"]),
    ]
    plant(path, *nodes, rare=np.float32(rare))
    found = proof_of("onnx", tmp_path).counterexample
    assert [*map(float, found["input"].values())] == np.float32(rare).tolist()


def test_an_operator_without_a_model_is_named(folder):
    nodes = [
        helper.make_node("Cast", ["was"], ["number"], to=TensorProto.INT32),
        helper.make_node("Sign", ["number"], ["sign"]),
        helper.make_node("Cast", ["sign"], ["open"], to=TensorProto.BOOL),
    ]
    plant(folder / "core.onnx", *nodes)
    proof = hwnet.prove(folder)
    assert (proof.verdict, proof.files["core.onnx"]) == ("unknown", "unknown")
    assert "core.onnx: the operator 'Sign' is not supported" in proof.reason


def test_only_an_unedited_file_that_is_too_large_is_let_off_with_a_test(folder, monkeypatch):
    monkeypatch.setattr(numbers, "MOST_GATES", 10)
    proof = hwnet.prove(folder)
    assert (proof.verdict, proof.files["core.onnx"]) == ("proved", "tested")
    assert "core.onnx is right beyond the vectors" in proof.assumptions[-1]
    plant(folder / "core.onnx", helper.make_node("Identity", ["was"], ["open"]))
    assert proof_of("onnx", folder).verdict == "unknown"


def test_an_edited_file_is_unknown_after_the_time_limit(folder):
    edit(folder / "core.c", "\n}", "\n;}")
    inspection = replace(OpenBuild(folder).inspection(), time_limit=-1)
    assert "--time-limit" in TARGETS["c"].prove(inspection).reason


@pytest.mark.parametrize(
    ("code", "verdict", "cause"),
    [
        (f"const int hit = {IS_RARE}; STORE if (hit) out[0] ^= 1;", "refuted", None),
        (f"const int hit = {IS_RARE}; STORE if (hit) out[0] |= 2;", "refuted", None),
        ("const int hit = in[6] >> 1 == 42; STORE out[0] ^= hit;", "refuted", None),
        (f"if ({IS_RARE}) return; STORE", "refuted", None),
        ("int n = in[0] < 128 ? in[0] << 24 : 0; (void)n; STORE", "proved", None),
        ("out[CORE_OUT_OPEN_LSB] = 7; /* a\n*/ STORE // b", "proved", None),
        ("int n = in[0] << 24; STORE", "unknown", "a signed number overflows"),
        ("int n = -in[0] >> 1; STORE", "unknown", "a negative number is shifted"),
        ("uint64_t n = UINT64_C(1) << 64; STORE", "unknown", "whole width"),
        ("int n; int m = n & 0; STORE", "unknown", "read before it is written"),
        ("int n = in[7]; STORE", "unknown", "an index of in"),
        ("STORE out[0] |= in[0] & 0;", "unknown", "in is read after out"),
        ("static int n; STORE", "unknown", "Decl"),
        ("long n = 1; STORE", "unknown", "the type long"),
        ("STORE while (0) {}", "unknown", "While"),
        ("STORE // \\\n out[0] = 0;", "unknown", "line splice"),
        ("STORE // ??/\n out[0] = 0;", "unknown", "line splice"),
        (f"// \r if ({IS_RARE}) return;\nSTORE", "unknown", "line end"),
        ("STORE\n#ifdef __arm__\nout[0] = 0;\n#endif", "unknown", "#ifdef __arm__"),
        ("STORE\n%:define N 1\n", "unknown", "not C99"),
        (f"int hit = {IS_RARE};\n#define N /*\n*/ hit = 0;\nSTORE out[0] ^= hit;", "refuted", None),
        ("STORE }\nvoid other(void) {", "unknown", "void other(void)"),
    ],
)
def test_edits_of_the_c(folder, code, verdict, cause):
    (store,) = (x for x in (folder / "core.c").read_text().splitlines() if "out[0] =" in x)
    edit(folder / "core.c", store, code.replace("STORE", store))
    proof = proof_of("c", folder)
    assert proof.verdict == verdict, proof
    assert cause is None or cause in proof.reason


def test_the_header_counts_even_where_the_manifest_has_no_record_of_it(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    del manifest["written"]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert proof_of("c", folder)
    edit(
        folder / "core.h", "#define CORE_IN_BITS", "#define uint64_t uint32_t\n#define CORE_IN_BITS"
    )
    assert not proof_of("c", folder)


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("bits[0] = 0;", "bits[0] = 1;", "refuted"),
        ("bits[0] = (", "bits[0] = 128 | (", "refuted"),
        ("    out[0] = ", f"    out[0] = (state->bits[0] && {IS_RARE}) ^ ", "refuted"),
        ("bits[0] = 0;", "bits[0] &= 0;", "unknown"),
    ],
)
def test_edits_of_a_clocked_programs_c(tmp_path, old, new, verdict):
    (tmp_path / "m.logic").write_text("input key: u40\noutput y\n(key > 1000) for 2 -> y\n")
    folder = built(tmp_path / "m.logic", tmp_path / "out")
    edit(folder / "core.c", old, new)
    assert proof_of("c", folder).verdict == verdict


def test_a_clocked_program_without_registers_is_proved(tmp_path):
    (tmp_path / "m.logic").write_text("input a: async\noutput y\nnot a -> y\n")
    folder = built(tmp_path / "m.logic", tmp_path / "out")
    assert proof_of("onnx", folder) and proof_of("c", folder)
