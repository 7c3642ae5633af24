"""A netlist as an ONNX model of its own."""

import json

import numpy as np
import onnx
from onnx import helper

from hwnet.backends.onnx.classifier import emit_classifier
from hwnet.backends.onnx.closure import emit_closure
from hwnet.backends.onnx.graph import Graph, tensor
from hwnet.netlist.layers import Dendritic
from hwnet.netlist.netlist import INPUT, Netlist

# The onnx package's defaults are newer than what released runtimes load.
IR_VERSION = 7
OPSET = 13


def onnx_model(netlist: Netlist, name: str) -> onnx.ModelProto:
    graph = Graph(OPSET)
    shape: list[int | str] = ["N", len(netlist.inputs)]
    metadata = {"inputs": json.dumps(netlist.inputs), "network": netlist.network}
    first = netlist.layers[0]
    if isinstance(first, Dendritic):
        x = tensor(INPUT, np.float32, shape)
        outputs = emit_classifier(graph, netlist)
        metadata["classes"] = json.dumps(first.neurons)
    else:
        x = tensor(INPUT, np.bool_, shape)
        emit_closure(graph, netlist, INPUT, {output: output for output in netlist.outputs})
        outputs = [
            tensor(
                out,
                np.bool_,
                ["N"] if netlist.is_scalar(out) else ["N", netlist.vectors[out].width],
            )
            for out in netlist.outputs
        ]
    model = helper.make_model(
        helper.make_graph(graph.nodes, name, [x], outputs, graph.initializers),
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
        producer_name="hwnet",
    )
    helper.set_model_props(model, metadata)
    return model
