"""The operators of opset 13 that compute, on numbers that depend on the input.

Integers wrap. A float may hold a whole number for as long as its range keeps it exact.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from math import prod

import numpy as np
from onnx import helper

from hwnet.base.signature import Type
from hwnet.verification.onnx.floats import Array, Scaled, Steps, tabulated
from hwnet.verification.onnx.tensors import MOVES, MixesRows, Tensor, broadcast, gather, objects
from hwnet.verification.proof.limits import Inconclusive
from hwnet.verification.proof.numbers import Arithmetic, Number, fixed, total, weighted

DType = np.dtype[np.generic]

BOOL = np.dtype(np.bool_)
_EXACT_BITS = {"float32": 24, "float64": 53}
_COMPARISONS: dict[str, Callable[..., Array]] = {
    "Equal": np.equal,
    "Greater": np.greater,
    "GreaterOrEqual": np.greater_equal,
    "Less": np.less,
    "LessOrEqual": np.less_equal,
}
_ON_STEPS: dict[str, Callable[..., Array]] = {
    "Add": np.add,
    "Mul": np.multiply,
    "And": np.logical_and,
    "Or": np.logical_or,
    **_COMPARISONS,
}


@dataclass(frozen=True)
class InSomeRow:
    """Not 0 if the literal holds in any row of the batch. Only a loop's condition may be one."""

    literal: int


def dtype_of(code: int) -> DType:
    dtype: DType = helper.tensor_dtype_to_np_dtype(code)
    if dtype.isbuiltin != 1 or not (dtype.kind in "biu" or dtype.name in _EXACT_BITS):
        raise Inconclusive(f"the type {dtype} is not supported")
    return dtype


@cache
def range_of(dtype: DType) -> Type:
    """The whole numbers that it holds exactly."""
    if dtype.kind == "f":
        return Type(1 + _EXACT_BITS[dtype.name], True)
    return Type(1 if dtype == BOOL else 8 * dtype.itemsize, dtype.kind == "i")


def as_number(element: object) -> Number:
    if isinstance(element, Number):
        return element
    if isinstance(element, int) or (isinstance(element, float) and element.is_integer()):
        return fixed(int(element))
    if isinstance(element, Steps):
        feature, values = element.feature, [as_number(x).low for x in element.values.tolist()]
        steps = zip(element.points[1:-1], values, values[1:], strict=False)
        rises = [(feature.reaches(point), b - a) for point, a, b in steps if a != b]
        number = weighted([*rises, (feature.is_nan, values[-1] - values[0])]).plus(values[0])
        return number.known_within(min(values), max(values))
    if isinstance(element, Scaled | float):
        raise Inconclusive("floating point is supported only as a classifier's quantiser")
    raise MixesRows


def _exactly(number: Number, kind: Type) -> Number:
    if number.low < kind.low or number.high > kind.high:
        raise Inconclusive(f"a value may reach {max(number.low, number.high, key=abs)}")
    return number


def _operand(element: object, dtype: DType) -> Scaled | Steps | Array:
    if isinstance(element, Scaled | Steps):
        return element
    return Tensor(objects([element], ()), dtype).constants


class Operators:
    def __init__(self, arithmetic: Arithmetic) -> None:
        self.arithmetic = arithmetic
        graph, bit, nonzero = arithmetic.graph, arithmetic.bit, arithmetic.nonzero
        self._on_numbers: dict[str, Callable[..., Number]] = {
            "Add": lambda a, b: total([a, b]),
            "Sub": Number.minus,
            "Mul": arithmetic.product,
            "Div": self._divided,
            "Mod": lambda a, b: arithmetic.remainder(a, self._divisor(b)),
            "Neg": lambda a: a.times(-1),
            "Round": lambda a: a,
            "Max": lambda *numbers: arithmetic.greatest(numbers),
            "Min": lambda *numbers: arithmetic.least(numbers),
            "Equal": lambda a, b: bit(nonzero(a.minus(b)) ^ 1),
            "Greater": lambda a, b: bit(arithmetic.reaches(a.minus(b), 1)),
            "GreaterOrEqual": lambda a, b: bit(arithmetic.reaches(a.minus(b), 0)),
            "Less": lambda a, b: bit(arithmetic.reaches(a.minus(b), 0) ^ 1),
            "LessOrEqual": lambda a, b: bit(arithmetic.reaches(a.minus(b), 1) ^ 1),
            "Not": lambda a: bit(nonzero(a) ^ 1),
            "And": lambda a, b: bit(graph.and_(nonzero(a), nonzero(b))),
            "Or": lambda a, b: bit(graph.or_(nonzero(a), nonzero(b))),
            "Xor": lambda a, b: bit(graph.xor(nonzero(a), nonzero(b))),
        }
        self.by_name: dict[str, Callable[..., Tensor]] = {
            **MOVES,
            **{name: self._elementwise(name) for name in self._on_numbers},
            "ArgMax": self._argmax,
            "Cast": self._cast,
            "Clip": lambda x, low, high: self.by_name["Min"](self.by_name["Max"](x, low), high),
            "Gather": self._gather,
            "IsNaN": lambda x: self._map(self._is_nan, [x], BOOL),
            "QLinearConv": self._convolution,
            "ReduceMax": self._reduce_max,
            "ReduceMin": self._reduce_min,
            "ReduceSum": self._reduce_sum,
            "Where": lambda c, a, b: self._map(partial(self._where, a.dtype), [c, a, b], a.dtype),
        }

    def _map(
        self, function: Callable[..., object], tensors: Sequence[Tensor], dtype: DType
    ) -> Tensor:
        first, *_ = tensors = broadcast(tensors)
        results = map(function, *(tensor.elements for tensor in tensors))
        return replace(first, values=objects(results, first.shape), dtype=dtype)

    def _elementwise(self, name: str) -> Callable[..., Tensor]:
        def operator(*tensors: Tensor) -> Tensor:
            given = tensors[0].dtype
            if name in ("Div", "Mod") and given.kind == "f":
                raise Inconclusive("it is supported only on integers")
            result = BOOL if name in _COMPARISONS else given
            return self._map(partial(self._element, name, given), tensors, result)

        return operator

    def _element(self, name: str, dtype: DType, *operands: object) -> object:
        kinds, (first, *rest) = set(map(type, operands)), operands
        if isinstance(first, Scaled) and name not in _COMPARISONS:
            if len(rest) == (name != "Round") and all(isinstance(other, float) for other in rest):
                return first.after(name, *(x for x in rest if isinstance(x, float)))
        elif (Scaled in kinds and name in _COMPARISONS) or (
            Steps in kinds and Scaled not in kinds and name in _ON_STEPS
        ):
            is_fixed = all(x.low == x.high for x in operands if isinstance(x, Number))
            if is_fixed and all(x.is_raw for x in operands if isinstance(x, Scaled)):
                return tabulated(_ON_STEPS[name], [_operand(x, dtype) for x in operands])
        return self._held(self._on_numbers[name](*map(as_number, operands)), dtype)

    def _held(self, number: Number, dtype: DType) -> Number:
        fit = _exactly if dtype.kind == "f" else self.arithmetic.wrapped
        return fit(number, range_of(dtype))

    def _divisor(self, number: Number) -> int:
        if number.low < number.high:
            raise Inconclusive("the divisor depends on the input")
        return number.low

    def _divided(self, dividend: Number, divisor: Number) -> Number:
        """Towards 0."""
        arithmetic, by = self.arithmetic, self._divisor(divisor)
        if arithmetic.remainder(dividend, by).high:
            is_negative = arithmetic.bit(arithmetic.reaches(dividend, 0) ^ 1)
            dividend = weighted([(dividend, 1), (is_negative, by - 1)])
        return arithmetic.quotient(dividend, by)

    def _is_nan(self, element: object) -> object:
        if isinstance(element, Scaled) and element.is_raw:
            return Steps.is_nan(element.feature)
        as_number(element)
        return 0

    def _where(self, dtype: DType, condition: object, then: object, otherwise: object) -> object:
        if isinstance(condition, Steps) and isinstance(then, float):
            if not isinstance(otherwise, Scaled):
                return tabulated(
                    np.where, [condition, *(_operand(x, dtype) for x in (then, otherwise))]
                )
            if condition.feature is otherwise.feature and condition.values.tolist() == [0, 1]:
                return otherwise.with_nan_as(then)
        holds = as_number(condition)
        if holds.low == holds.high:
            return then if holds.low else otherwise
        a, b = as_number(then), as_number(otherwise)
        chosen = total([b, self.arithmetic.product(holds, a.minus(b))])
        return chosen.known_within(min(a.low, b.low), max(a.high, b.high))

    def _cast(self, data: Tensor, *, to: int) -> Tensor:
        dtype, is_float = dtype_of(to), data.dtype.kind == "f"

        def cast(element: object) -> object:
            if isinstance(element, InSomeRow) and dtype == BOOL:
                return element
            if isinstance(element, Steps) and not is_float:
                return replace(element, values=element.values.astype(dtype))
            if isinstance(element, Scaled) and dtype == np.float32:
                return element.after("Cast")
            if isinstance(element, Scaled | Steps) and dtype.kind in "iu":
                element = element.feature.code(element)
            number = as_number(element)
            if dtype == BOOL:
                return self.arithmetic.bit(self.arithmetic.nonzero(number))
            return _exactly(number, range_of(dtype)) if is_float else self._held(number, dtype)

        return data if dtype == data.dtype else self._map(cast, [data], dtype)

    def _gather(self, data: Tensor, indices: Tensor, *, axis: int = 0) -> Tensor:
        if indices.batch is None:
            return gather(data, indices, axis)
        if len(data.shape) != 1 or not all(isinstance(x, Steps) for x in indices.elements):
            raise Inconclusive("its indices depend on the input")
        table = data.constants
        return self._map(lambda at: replace(at, values=table[at.values]), [indices], data.dtype)

    def _along(
        self,
        function: Callable[[list[Number]], Sequence[object]],
        data: Tensor,
        axes: Sequence[int],
        length: int = 1,
    ) -> Tensor:
        """The function gives `length` results along the first of the axes, for all of them."""
        ends = range(-len(axes), 0)
        moved = np.moveaxis(data.values, axes, ends)
        others = moved.shape[: moved.ndim - len(axes)]
        groups = moved.reshape(prod(others), -1).tolist()
        results = (x for group in groups for x in function([*map(as_number, group)]))
        values = objects(results, [*others, *(1 if at else length for at in range(len(axes)))])
        return replace(data, values=np.moveaxis(values, ends, axes))

    def _reduced(
        self,
        function: Callable[[list[Number]], object],
        data: Tensor,
        axes: Sequence[int],
        keepdims: int,
    ) -> Tensor:
        if keepdims not in (0, 1):
            raise Inconclusive(f"keepdims = {keepdims} is not supported")
        axes = [*map(data.axis, axes or range(len(data.shape)))]
        result = self._along(lambda numbers: [function(numbers)], data, axes)
        return result if keepdims else result.without(axes)

    def _reduce_max(self, data: Tensor, *, axes: Sequence[int] = (), keepdims: int = 1) -> Tensor:
        def in_some_row(numbers: list[Number]) -> InSomeRow:
            return InSomeRow(self.arithmetic.reaches(self.arithmetic.greatest(numbers), 1))

        if data.batch is not None and not axes:
            return self._reduced(in_some_row, Tensor(data.values, data.dtype), axes, keepdims)
        return self._reduced(self.arithmetic.greatest, data, axes, keepdims)

    def _reduce_min(self, data: Tensor, *, axes: Sequence[int] = (), keepdims: int = 1) -> Tensor:
        return self._reduced(self.arithmetic.least, data, axes, keepdims)

    def _reduce_sum(self, data: Tensor, axes: Tensor | None = None, *, keepdims: int = 1) -> Tensor:
        # Some runtimes add integers as doubles and saturate, so no partial sum may come near that.
        kind = range_of(data.dtype)
        exact = min(kind, range_of(np.dtype(np.float64)), key=lambda each: each.width)

        def summed(numbers: list[Number]) -> Number:
            _exactly(fixed(sum(min(0, number.low) for number in numbers)), exact)
            _exactly(fixed(sum(max(0, number.high) for number in numbers)), exact)
            return total(numbers)

        return self._reduced(summed, data, axes.integers if axes else (), keepdims)

    def _argmax(self, data: Tensor, *, axis: int = 0, keepdims: int = 1) -> Tensor:
        result = self._reduced(self.arithmetic.first_greatest, data, [axis], keepdims)
        return replace(result, dtype=np.dtype(np.int64))

    def _convolution(self, image: Tensor, *given: Tensor) -> Tensor:
        """Of bits by a 1 × 1 kernel, unscaled. Runtimes saturate or round on anything more."""
        x_scale, x_zero, kernel, w_scale, w_zero, y_scale, y_zero, *bias = given
        scaling = ((x_scale, w_scale, y_scale), 1), ((x_zero, w_zero, y_zero), 0)
        if any(each.constants.tolist() != value for group, value in scaling for each in group):
            raise Inconclusive("only scales of 1 and zero points of 0 are supported")
        if kernel.shape[1:] != (image.shape[1], 1, 1):
            raise Inconclusive("only a 1 × 1 kernel is supported")
        weights, kind = kernel.constants[:, :, 0, 0], range_of(y_zero.dtype)
        biases = bias[0].integers if bias else [0] * len(weights)

        def neurons(numbers: list[Number]) -> list[Number]:
            bits, results = [_exactly(number, Type()) for number in numbers], []
            for row, offset in zip(weights, biases, strict=True):
                read = np.flatnonzero(row)
                terms = zip(map(bits.__getitem__, read.tolist()), row[read].tolist(), strict=True)
                excess = _exactly(weighted(terms).plus(offset), Type(31, True))
                results.append(self.arithmetic.clipped(excess, kind.low, kind.high))
            return results

        result = self._along(neurons, image, [image.axis(1)], len(weights))
        return replace(result, dtype=y_zero.dtype)
