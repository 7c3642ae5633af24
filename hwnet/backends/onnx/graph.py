"""A small builder of ONNX graphs that hides what changed between opsets."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike
from onnx import helper, numpy_helper

OLDEST_OPSET = 11

_AXES_ARE_AN_INPUT_FROM = {"ReduceSum": 13, "ReduceMin": 18, "ReduceMax": 18}


class Graph:
    """Every name that it makes starts with `prefix`, so that it can join another model."""

    def __init__(self, opset: int, prefix: str = "") -> None:
        assert opset >= OLDEST_OPSET
        self.opset = opset
        self.prefix = prefix
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[onnx.TensorProto] = []
        self._numbers: Iterator[int] = count()

    def subgraph(self) -> "Graph":
        """A graph for the body of a loop. Its constants live in the outer one."""
        inner = Graph(self.opset, self.prefix)
        inner.initializers = self.initializers
        inner._numbers = self._numbers
        return inner

    def fresh(self, hint: str) -> str:
        return f"{self.prefix}{hint}_{next(self._numbers)}"

    def constant(self, values: object, dtype: DTypeLike, hint: str = "constant") -> str:
        name = self.fresh(hint)
        self.initializers.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def integers(self, values: object) -> str:
        return self.constant(values, np.int64)

    def op(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        name = self.fresh(operator.lower())
        self.nodes.append(helper.make_node(operator, inputs, [output or name], name, **attributes))
        return output or name

    def cast(self, value: str, dtype: DTypeLike, output: str = "") -> str:
        to = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        return self.op("Cast", value, to=to, output=output)

    def reshape(self, value: str, shape: Sequence[int]) -> str:
        return self.op("Reshape", value, self.integers(shape))

    def reduce(self, operator: str, value: str, axis: int) -> str:
        if self.opset >= _AXES_ARE_AN_INPUT_FROM[operator]:
            return self.op(operator, value, self.integers([axis]), keepdims=0)
        return self.op(operator, value, axes=[axis], keepdims=0)

    def slice(self, value: str, axis: int, start: int, stop: int = 2**63 - 1) -> str:
        return self.op("Slice", value, *(self.integers([part]) for part in (start, stop, axis)))

    def pad(self, matrix: str, *, above: int = 0, below: int = 0, right: int = 0) -> str:
        if not (above or below or right):
            return matrix
        return self.op("Pad", matrix, self.integers([above, 0, below, right]))


def tensor(name: str, dtype: DTypeLike, shape: Sequence[int | str | None]) -> onnx.ValueInfoProto:
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, element, shape)
