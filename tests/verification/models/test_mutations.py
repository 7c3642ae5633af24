"""Seeded mutations of ONNX and C files. Each verdict is judged by running every input.

HWNET_MUTATIONS multiplies their number.
"""

import itertools
import os
import random
import re
import subprocess
from collections import Counter
from contextlib import suppress

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, numpy_helper

import hwnet
from hwnet.api.folders import OpenBuild
from hwnet.base.quantiser import Quantiser
from hwnet.targets import TARGETS
from tests.support.sources import one_tree
from tests.support.tools import program

TIMES = int(os.environ.get("HWNET_MUTATIONS", "1"))
TEXTS = {
    "m.logic": "input a: u3\ninput b: s3\ninput c\noutput p, q\n"
    "3*a - 2*b > 7 and not c -> p\na == b or p -> q\n",
    "m.csv": "a:u4,b:s3,r:out:u3\n1..5,-2..1,6\n4..9,*,3\n*,2,5\n",
    "m.rules": "a, b -> c\nc -> d\nd, e -> a\nd -> f\n",
}
OPERATORS = [
    "Add Sub Mul Max Min Div Mod",
    "Greater GreaterOrEqual Less Equal",
    "And Or Xor",
    "ReduceMax ReduceMin",
    "Round Neg Not Identity Transpose",
]
C_CHANGES = [
    (r"(?<=UINT64_C\()\w+", lambda x, rng: hex(int(x, 0) ^ 1 << rng.choice([0, 1, 2, 9, 40]))),
    (r"(?<= )[&|^+](?= )", lambda _, rng: rng.choice("&|^+-*")),
    (r"(?<= )([<>]=?|==)(?= )", lambda _, rng: rng.choice(["<", "<=", ">", ">=", "==", "!="])),
    (r"uint(8|64)_t(?! \*)", lambda _, rng: rng.choice(["int8_t", "uint8_t", "int", "int64_t"])),
    (r"(?<=<< |>> )\d+", lambda x, rng: str(int(x) + rng.choice([-1, 1, 31, 64]))),
    (r"<<|>>", lambda x, _: "<<" if x == ">>" else ">>"),
    (r"(?<=\[)\d(?=\])", lambda x, _: str(int(x) ^ 1)),
    (r"(?<!_t )\b\w+_v\b", None),
]


def source_of(name, folder):
    if name == "committee":
        tree = one_tree()
        quantiser = Quantiser(
            3, (0, 0), (1, 1), ("s4", "u3"), (None, 2), (None, (-1, 0.5, 2, 3, 7))
        )
        return hwnet.Classifier(tree.network, quantiser, tree.features, tree.classes), {}
    if name == "sllp":
        boxes = {"a": [{"u": (0, 3)}, {"u": (6, 7), "v": (1, 2)}], "b": [{"v": (4, 5)}]}
        plain = hwnet.Classifier.from_boxes(boxes, bits=3)
        quantiser = Quantiser(3, (-1, 0.5), (0.5, 2))
        return hwnet.Classifier(plain.network, quantiser, plain.features, plain.classes), {}
    (folder / name).write_text(TEXTS[name])
    options = {"m.csv": {"first_match": True}, "m.rules": {"network": "rules"}}
    return folder / name, options.get(name, {})


@pytest.fixture(scope="module", params=[*TEXTS, "committee", "sllp"])
def folder(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("mutations")
    source, options = source_of(request.param, path)
    return hwnet.build(source, path / "out", name="core", emit=["c"], verify=False, **options).path


def judge(folder, role, mutated, behaviour, count):
    path, rng, verdicts = folder / f"core.{role}", random.Random(0), Counter()
    original = path.read_bytes()
    right = behaviour(original)
    assert right
    while verdicts.total() < count:
        if (content := mutated(original, rng)) != original:
            path.write_bytes(content)
            proof = TARGETS[role].prove(OpenBuild(folder).inspection())
            found = behaviour(content)
            verdicts[proof.verdict if found else "does not run"] += 1
            if proof.verdict != "unknown":
                assert (found == right) == bool(proof), (proof, verdicts)
    path.write_bytes(original)
    print(role, dict(verdicts))
    assert verdicts["refuted"] >= count / 10


def mutated_onnx(content, rng):
    model = onnx.load_from_string(content)
    bodies = [x.g for node in model.graph.node for x in node.attribute if x.g.node]
    graph = rng.choice([model.graph, *bodies])
    at = rng.randrange(len(graph.node))
    node, kind = graph.node[at], rng.choice(["constant", *["operator"] * 4, "attribute", "input"])
    if kind == "constant":
        stored = rng.choice(model.graph.initializer)
        values = numpy_helper.to_array(stored).copy()
        old = values.flat[place := rng.randrange(values.size)]
        choices = [old.item() + 1, old.item() - 1, -old.item(), 0]
        new = np.nextafter(old, np.inf) if values.dtype.kind == "f" else rng.choice(choices)
        values.flat[place] = np.asarray(rng.choice([new, rng.choice(choices)])).astype(values.dtype)
        stored.CopyFrom(numpy_helper.from_array(values, stored.name))
    elif kind == "operator":
        for family in map(str.split, OPERATORS):
            node.op_type = rng.choice(family) if node.op_type in family else node.op_type
    elif kind == "attribute" and node.attribute:
        attribute = rng.choice(node.attribute)
        if attribute.name == "to":
            attribute.i = getattr(TensorProto, rng.choice(["BOOL", "INT8", "INT64", "FLOAT"]))
        elif attribute.ints:
            attribute.ints[:] = attribute.ints[::-1] if attribute.ints[1:] else [0]
        elif attribute.type == attribute.INT:
            attribute.i ^= 1
    elif kind == "input" and rng.random() < 0.5:
        node.input[:] = node.input[::-1]
    elif kind == "input" and at:
        node.input[0] = rng.choice(graph.node[max(0, at - 6) : at]).output[0]
    return model.SerializeToString()


def every_row(opened):
    fields, inputs = opened.specification.inputs, onnx.load(opened.folder.file("onnx")).graph.input
    kinds = [onnx.helper.tensor_dtype_to_np_dtype(x.type.tensor_type.elem_type) for x in inputs]
    if kinds == [np.float32]:  # both sides of each point at which a code may change
        points = np.arange(-9, 15, 0.25, np.float32)
        points = points[(points % 0.5 == 0) | (abs(points - 2) < 2)]
        near = [np.nextafter(points, np.float32(way)) for way in (-np.inf, np.inf)]
        values = np.concatenate([points, *near, np.float32([np.nan, np.inf, -np.inf, -0.0])])
        return {"x": np.stack(np.meshgrid(values, values), -1).reshape(-1, 2)}
    rows = np.array([*itertools.product(*(range(x.type.low, x.type.high + 1) for x in fields))])
    if len(inputs) == 1:
        return {"x": rows.astype(bool)}
    return {x.name: rows[:, at].astype(kinds[at]) for at, x in enumerate(inputs)}


def test_no_mutation_of_an_onnx_file_gets_a_wrong_verdict(folder):
    feeds, options = every_row(OpenBuild(folder)), onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4

    def behaviour(content):
        batches = ({name: rows[-size:] for name, rows in feeds.items()} for size in (0, 1, 2))
        with suppress(Exception):  # onnxruntime's errors have no common base
            session = onnxruntime.InferenceSession(content, options)
            return [
                (y.shape, y.astype(np.int64).tobytes())
                for x in batches
                for y in session.run(None, x)
            ]

    judge(folder, "onnx", mutated_onnx, behaviour, 24 * TIMES)


def mutated_c(content, rng):
    text, (pattern, change) = content.decode(), rng.choice(C_CHANGES)
    if not (places := list(re.finditer(pattern, text))):
        return content
    found = rng.choice(places)
    earlier = re.findall(r"(\w+_v) =", text[: found.start()].rpartition(";")[0])
    new = change(found[0], rng) if change else rng.choice(earlier)
    return (text[: found.start()] + new + text[found.end() :]).encode()


def test_no_mutation_of_the_c_gets_a_wrong_verdict(folder, tmp_path):
    manifest = OpenBuild(folder).manifest
    sizes = [-(-width // 8) for width in (manifest.input_width, manifest.output_width)]
    assert sizes == [1, 1]
    (tmp_path / "main.c").write_text(
        '#include <stdio.h>\n#include "core.c"\nint main(void) { for (int x = 0; x < 512; ++x) {'
        'uint8_t in[2] = {x}, out[2] = {x / 256 * 255}; core_run(in, out); printf("%d ", *out); }}'
    )
    traps = "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"

    def behaviour(_):
        subprocess.run(
            [program("cc"), "-w", *traps, f"-I{folder}", "main.c"], cwd=tmp_path, check=True
        )
        return subprocess.run(tmp_path / "a.out", capture_output=True, check=False).stdout

    judge(folder, "c", mutated_c, behaviour, 6 * TIMES)
