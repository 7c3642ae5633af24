"""hwnet's ONNX file beside the same network as two float32 products, on one thread.

Run as `python -m benchmarks.onnx_speed`. The runs of both sides are interleaved.
"""

import time
from collections.abc import Iterator
from statistics import median

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

import hwnet
from benchmarks.inputs import DATA, random_context
from hwnet.backends.onnx.model import onnx_model

BATCH = 2048
ROUNDS = 21


def float_model(weights: np.ndarray) -> onnx.ModelProto:
    """The negative network. It computes no `conflict`, which favours it."""
    node = helper.make_node
    nodes = [
        node("Cast", ["x"], ["inputs"], to=TensorProto.FLOAT),
        node("MatMul", ["inputs", "forward"], ["sums"]),
        node("Greater", ["sums", "threshold"], ["fires"]),
        node("Cast", ["fires"], ["hidden"], to=TensorProto.FLOAT),
        node("MatMul", ["hidden", "backward"], ["output_sums"]),
        node("Greater", ["output_sums", "threshold"], ["y"]),
    ]
    constants = {"forward": weights.T, "backward": weights, "threshold": -0.5}
    tensors = [numpy_helper.from_array(np.array(v, np.float32), k) for k, v in constants.items()]
    x, y = (
        helper.make_tensor_value_info(n, TensorProto.BOOL, ["N", weights.shape[1]]) for n in "xy"
    )
    graph = helper.make_graph(nodes, "float", [x], [y], tensors)
    return helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", 13)])


def sources() -> Iterator[tuple[str, hwnet.Context | hwnet.Rules]]:
    for objects, attributes in ((1000, 100), (20_000, 256)):
        yield f"random {objects:,} × {attributes}", random_context(objects, attributes)
    if DATA.is_dir():
        yield "mushroom", hwnet.read(DATA / "contexts/mushroom.cxt")
        yield "gene ontology", hwnet.read(DATA / "rules/gene-ontology.rules")


def main() -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    print("| Source | float32, ms | hwnet, ms | Speed ratio | float32, kB | hwnet, kB |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, source in sources():
        netlist = hwnet.compile(source, "negative")
        width = len(netlist.inputs)
        x = np.random.default_rng(1).random((BATCH, width)) < 2 / width
        models = [float_model(netlist.layers[0].weights.dense()), onnx_model(netlist, "core")]
        sessions = [onnxruntime.InferenceSession(m.SerializeToString(), options) for m in models]
        assert np.array_equal(*(session.run(["y"], {"x": x})[0] for session in sessions))
        times: list[list[float]] = [[], []]
        for _ in range(ROUNDS):
            for session, taken in zip(sessions, times, strict=True):
                start = time.perf_counter()
                session.run(None, {"x": x})
                taken.append(1000 * (time.perf_counter() - start))
        theirs, ours = map(median, times)
        sizes = " | ".join(f"{model.ByteSize() // 1000:,}" for model in models)
        print(f"| {name} | {theirs:.1f} | {ours:.1f} | {theirs / ours:.1f} | {sizes} |", flush=True)


if __name__ == "__main__":
    main()
