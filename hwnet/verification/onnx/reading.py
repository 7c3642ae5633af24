"""An ONNX file's outputs as numbers that depend on its inputs."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import onnx
from onnx import helper, numpy_helper

from hwnet.verification.onnx.operators import InSomeRow, Operators, as_number, dtype_of
from hwnet.verification.onnx.tensors import MixesRows, Tensor, objects
from hwnet.verification.proof.graph import Word
from hwnet.verification.proof.limits import Inconclusive, TooLarge
from hwnet.verification.proof.numbers import Arithmetic, Number
from hwnet.verification.proof.sat import may_be_satisfiable

OPSET = 13
_CONFLICTS_FOR_A_LOOP = 100_000
_DEFAULTS = {"mode": b"constant", "fmod": 0, "select_last_index": 0, "noop_with_empty_axes": 0}

Scope = dict[str, Tensor]


def row_of(elements: Sequence[object], dtype: type[np.generic], shape: Sequence[int]) -> Tensor:
    """An input, from the elements of any one row."""
    return Tensor(objects(elements, [1, *shape]), np.dtype(dtype), 0)


def outputs_of(
    content: bytes,
    arithmetic: Arithmetic,
    feeds: Mapping[str, Tensor],
    row_shapes: Mapping[str, tuple[int, ...]],
) -> dict[str, list[Number]]:
    """The elements of one row of each output. The file must have just these inputs and outputs."""
    reader = _Reader(arithmetic)
    graph = reader.checked(content)
    for side, declared, wanted in (("in", graph.input, feeds), ("out", graph.output, row_shapes)):
        if odd := {info.name for info in declared} ^ wanted.keys():
            raise Inconclusive(f"it and the source differ in the {side}put {min(odd)!r}")
    results = reader.run(graph, {}, [feeds[info.name] for info in graph.input])
    numbers = {}
    for info, tensor in zip(graph.output, results, strict=True):
        if (tensor.batch, tensor.added, tensor.shape) != (0, 0, (1, *row_shapes[info.name])):
            raise Inconclusive(f"the output {info.name!r} has the wrong shape")
        numbers[info.name] = [*map(as_number, tensor.elements)]
    return numbers


class _Reader:
    def __init__(self, arithmetic: Arithmetic) -> None:
        self.arithmetic = arithmetic
        self.operators = Operators(arithmetic).by_name | {"Constant": _constant}

    def checked(self, content: bytes) -> onnx.GraphProto:
        """ONNX's own checker sees to the operands' types, and that no name has two values."""
        try:
            model = onnx.load_model_from_string(content)
            self._check_operators(model.graph)
            versions = [x.version for x in model.opset_import if x.domain in ("", "ai.onnx")]
            if versions != [OPSET] or model.functions:
                raise Inconclusive(f"only opset {OPSET} is supported, without functions")
            onnx.checker.check_model(content, full_check=True)
        except Inconclusive:
            raise
        except Exception as error:  # protobuf's and the checker's have no common base
            raise Inconclusive(f"it is not valid: {' '.join(str(error).split())}") from None
        return model.graph

    def _check_operators(self, graph: onnx.GraphProto) -> None:
        if graph.sparse_initializer:
            raise Inconclusive("sparse constants are not supported")
        for node in graph.node:
            if node.domain or node.op_type not in (*self.operators, "Loop"):
                name = f"{node.domain}.{node.op_type}".lstrip(".")
                raise Inconclusive(f"the operator {name!r} is not supported")
            for attribute in node.attribute:
                self._check_operators(attribute.g)

    def run(self, graph: onnx.GraphProto, outer: Scope, inputs: Sequence[Tensor]) -> list[Tensor]:
        scope = dict(outer)

        def define(name: str, tensor: Tensor) -> None:
            if name in scope:
                raise Inconclusive(f"{name!r} has two values")
            scope[name] = tensor

        for info, tensor in zip(graph.input, inputs, strict=True):
            define(info.name, tensor)
        for stored in graph.initializer:
            define(stored.name, _constant(value=stored))
        for node in graph.node:
            self.arithmetic.check_limits()
            try:
                (name,) = node.output
                define(name, self._result(node, scope))
            except TooLarge:
                raise
            except (Inconclusive, ValueError, LookupError, OverflowError) as error:
                raise Inconclusive(f"{node.op_type} {node.output[0]!r}: {error}") from None
        for info in (*graph.input, *graph.value_info, *graph.output):
            if info.name in scope and not _is_as_declared(scope[info.name], info.type.tensor_type):
                raise Inconclusive(f"{info.name!r} is declared with another type or shape")
        return [scope[info.name] for info in graph.output]

    def _result(self, node: onnx.NodeProto, scope: Scope) -> Tensor:
        operator: Callable[..., Tensor] = (
            partial(self._loop, scope) if node.op_type == "Loop" else self.operators[node.op_type]
        )
        signature, attributes = inspect.signature(operator), {}
        for attribute in node.attribute:
            name, value = attribute.name, helper.get_attribute_value(attribute)
            if name in signature.parameters and name not in attributes:
                attributes[name] = value
            elif name not in _DEFAULTS or value != _DEFAULTS[name]:
                raise Inconclusive(f"the attribute {name!r} is not supported")
        try:
            bound = signature.bind(*(scope[name] for name in node.input), **attributes)
        except (TypeError, KeyError):
            raise Inconclusive("this choice of inputs is not supported") from None
        return operator(*bound.args, **bound.kwargs)

    def _loop(
        self, scope: Scope, trips: Tensor, goes_on: Tensor, start: Tensor, *, body: onnx.GraphProto
    ) -> Tensor:
        """Other rows decide when it stops. That does no harm if it stops only at a fixed point."""
        arithmetic, graph = self.arithmetic, self.arithmetic.graph
        (count,), state = trips.integers, self._bits(start)
        if goes_on.integers != [True]:
            raise Inconclusive("its first condition must be true")
        before = graph.variables(len(state))
        unread = [Tensor(objects([None], ()), given.dtype) for given in (trips, goes_on)]
        condition, result = self.run(body, scope, [*unread, self._with_bits(start, before)])
        if (result.shape, result.batch, result.added) != (start.shape, start.batch, start.added):
            raise MixesRows
        (changes,), after = condition.elements, self._bits(result)
        if not isinstance(changes, InSomeRow):
            raise Inconclusive("its condition must be that some row changes")
        differs = graph.any(sorted({*map(graph.xor, before, after)} - {0}))
        stops_early = graph.and_(differs, changes.literal ^ 1)
        if may_be_satisfiable(graph, [stops_early], _CONFLICTS_FOR_A_LOOP)[0]:
            raise MixesRows
        for _ in range(count):
            arithmetic.check_limits()
            known = {free >> 1: bit for free, bit in zip(before, state, strict=True)}
            earlier, state = state, graph.substituted(after, known)
            if state == earlier:
                break
        return self._with_bits(start, state)

    def _bits(self, tensor: Tensor) -> Word:
        numbers = [*map(as_number, tensor.elements)]
        if any(number.low < 0 or number.high > 1 for number in numbers):
            raise Inconclusive("its state must be bits")
        return [*map(self.arithmetic.nonzero, numbers)]

    def _with_bits(self, tensor: Tensor, bits: Word) -> Tensor:
        return replace(tensor, values=objects(map(self.arithmetic.bit, bits), tensor.shape))


def _constant(*, value: onnx.TensorProto) -> Tensor:
    if value.data_location or value.external_data:
        raise Inconclusive("constants in other files are not supported")
    dtype = dtype_of(value.data_type)
    try:
        values = numpy_helper.to_array(value)
    except ValueError as error:
        raise Inconclusive(f"the constant {value.name!r} is damaged: {error}") from None
    stored = [*value.int32_data, *value.uint64_data]
    is_odd = dtype == np.bool_ and (values.view(np.uint8) > 1).any()
    if is_odd or (stored and stored != values.ravel().tolist()):
        raise Inconclusive(f"the constant {value.name!r} has a value outside its type")
    return Tensor(values, dtype)


def _is_as_declared(tensor: Tensor, declared: onnx.TypeProto.Tensor) -> bool:
    """A runtime relies on it, and a fixed size for the batch would refuse other batches."""
    sizes = [None if axis == tensor.batch else size for axis, size in enumerate(tensor.shape)]
    dims = declared.shape.dim
    fits = len(dims) == len(sizes) and all(
        dim.dim_value == size
        for dim, size in zip(dims, sizes, strict=True)
        if dim.HasField("dim_value")
    )
    is_typed = declared.elem_type == helper.np_dtype_to_tensor_dtype(tensor.dtype)
    return is_typed and (fits or not declared.HasField("shape"))
