"""Tensors for a batch of any size, and the operators that only move their elements.

One row stands for all. That is sound because every operator refuses to mix or reorder rows.
An operator's keyword-only parameters are its supported attributes.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Self

import numpy as np

from hwnet.verification.onnx.floats import Array
from hwnet.verification.proof.limits import Inconclusive, TooLarge
from hwnet.verification.proof.numbers import Number

_MOST_ELEMENTS = 2**30
_MOST_UNKNOWNS = 2**24
_TO_THE_END = 2**63 - 1


class MixesRows(Inconclusive):
    def __init__(self) -> None:
        super().__init__("a row's answer may depend on the rest of the batch")


@dataclass(frozen=True)
class RowCount:
    """The size of the batch, plus `added`."""

    added: int


@dataclass(frozen=True, eq=False)
class Tensor:
    """`values` holds objects, unless all are constants. Its `batch` axis has length 1."""

    values: Array
    dtype: np.dtype[np.generic]
    batch: int | None = None
    added: int = 0
    """The rows of padding before those of the batch."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    @property
    def elements(self) -> list[object]:
        return list(self.values.ravel().tolist())

    @property
    def constants(self) -> Array:
        if self.values.dtype != object:
            return self.values
        known = [x.low if isinstance(x, Number) and x.low == x.high else x for x in self.elements]
        if self.batch is not None or not all(isinstance(x, int | float) for x in known):
            raise Inconclusive("an operand that must be constant depends on the input")
        return np.array(known, self.dtype).reshape(self.shape)

    @property
    def integers(self) -> list[int]:
        return list(self.constants.ravel().tolist())

    def axis(self, number: int) -> int:
        """Counted from the front. It is not the batch's."""
        axis = range(len(self.shape))[number]
        if axis == self.batch:
            raise MixesRows
        return axis

    def without(self, axes: Sequence[int]) -> Self:
        """Those axes must have length 1."""
        batch = self.batch and self.batch - sum(axis < self.batch for axis in axes)
        return replace(self, values=self.values.squeeze(tuple(axes)), batch=batch)


def objects(elements: Iterable[object], shape: Sequence[int]) -> Array:
    return np.fromiter(elements, object, _size(shape, _MOST_UNKNOWNS)).reshape(shape)


def _size(shape: Sequence[int], most: int) -> int:
    if prod(shape) > most:
        raise TooLarge(f"a tensor has more than {most:,} elements for a row")
    return prod(shape)


def broadcast(tensors: Sequence[Tensor]) -> list[Tensor]:
    shape = np.broadcast_shapes(*(tensor.shape for tensor in tensors))
    _size(shape, _MOST_UNKNOWNS)
    batches = {
        (tensor.batch + len(shape) - len(tensor.shape), tensor.added)
        for tensor in tensors
        if tensor.batch is not None
    }
    if len(batches) > 1 or any(shape[axis] != 1 for axis, _ in batches):
        raise MixesRows
    batch, added = batches.pop() if batches else (None, 0)
    return [Tensor(np.broadcast_to(t.values, shape), t.dtype, batch, added) for t in tensors]


def _transpose(data: Tensor, *, perm: Sequence[int] = ()) -> Tensor:
    order = list(perm or reversed(range(len(data.shape))))
    batch = None if data.batch is None else order.index(data.batch)
    return replace(data, values=data.values.transpose(order), batch=batch)


def _reshape(data: Tensor, shape: Tensor) -> Tensor:
    sizes, batch = shape.integers, None
    if 0 in sizes or min(sizes, default=1) < -1:
        raise Inconclusive(f"the shape {sizes} is not supported")
    values = data.values.reshape(sizes)
    if data.batch is not None:
        batch = sizes.index(-1) if -1 in sizes else None
        if batch is None or values.shape[batch] != 1:
            raise MixesRows
        if prod(sizes[:batch]) != prod(data.shape[: data.batch]):
            raise MixesRows
    return replace(data, values=values, batch=batch)


def _unsqueeze(data: Tensor, axes: Tensor) -> Tensor:
    values = np.expand_dims(data.values, axes.integers)
    new = {axis % values.ndim for axis in axes.integers}
    old = [axis for axis in range(values.ndim) if axis not in new]
    return replace(data, values=values, batch=None if data.batch is None else old[data.batch])


def _squeeze(data: Tensor, axes: Tensor) -> Tensor:
    if not axes.integers:
        raise MixesRows
    return data.without([*map(data.axis, axes.integers)])


def _concat(*parts: Tensor, axis: int) -> Tensor:
    if len({(part.batch, part.added) for part in parts}) > 1:
        raise MixesRows
    values = np.concatenate([part.values for part in parts], parts[0].axis(axis))
    return replace(parts[0], values=values)


def gather(data: Tensor, indices: Tensor, axis: int) -> Tensor:
    axis, batch = data.axis(axis), data.batch
    shape = data.shape[:axis] + indices.shape + data.shape[axis + 1 :]
    _size(shape, _MOST_UNKNOWNS)
    if batch is not None and batch > axis:
        batch += len(indices.shape) - 1
    values = data.values.take(indices.integers, axis).reshape(shape)
    return replace(data, values=values, batch=batch)


def _slice(
    data: Tensor,
    starts: Tensor,
    ends: Tensor,
    axes: Tensor | None = None,
    steps: Tensor | None = None,
) -> Tensor:
    if steps and set(steps.integers) != {1}:
        raise Inconclusive("steps other than 1 are not supported")
    every = range(len(data.shape))
    chosen = [every[axis] for axis in (axes.integers if axes else range(len(starts.integers)))]
    if len(set(chosen)) < len(chosen):
        raise Inconclusive("an axis is named twice")
    parts, added = [slice(None) for _ in every], data.added
    for axis, start, end in zip(chosen, starts.integers, ends.integers, strict=True):
        if axis != data.batch:
            parts[axis] = slice(start, end)
        elif 0 <= start <= added and end == _TO_THE_END:
            added -= start
        else:
            raise MixesRows
    return replace(data, values=data.values[tuple(parts)], added=added)


def _pad(data: Tensor, pads: Tensor) -> Tensor:
    before, after = np.reshape(pads.integers, (2, len(data.shape))).tolist()
    if min(before + after) < 0:
        raise Inconclusive("negative pads are not supported")
    added = data.added
    if data.batch is not None:
        if after[data.batch]:
            raise MixesRows
        added, before[data.batch] = added + before[data.batch], 0
    shape = [*map(sum, zip(before, data.shape, after, strict=True))]
    _size([*shape, 1 + added], _MOST_UNKNOWNS if data.values.dtype == object else _MOST_ELEMENTS)
    values = np.zeros(shape, data.values.dtype)
    inside = (slice(start, start + size) for start, size in zip(before, data.shape, strict=True))
    values[tuple(inside)] = data.values
    return replace(data, values=values, added=added)


def _shape(data: Tensor) -> Tensor:
    sizes = (RowCount(data.added) if at == data.batch else n for at, n in enumerate(data.shape))
    return Tensor(objects(sizes, [len(data.shape)]), np.dtype(np.int64))


def _expand(data: Tensor, shape: Tensor) -> Tensor:
    rows = [(at, x.added) for at, x in enumerate(shape.elements) if isinstance(x, RowCount)]
    if len(rows) > 1:
        raise MixesRows
    sizes = objects((1 if isinstance(x, RowCount) else x for x in shape.elements), shape.shape)
    blank = np.broadcast_to(0, replace(shape, values=sizes).integers)
    expanded, _ = broadcast([data, Tensor(blank, blank.dtype, *(rows[0] if rows else (None, 0)))])
    return replace(expanded, values=expanded.values.astype(object))


MOVES: dict[str, Callable[..., Tensor]] = {
    "Identity": lambda data: data,
    "Transpose": _transpose,
    "Reshape": _reshape,
    "Unsqueeze": _unsqueeze,
    "Squeeze": _squeeze,
    "Concat": _concat,
    "Slice": _slice,
    "Pad": _pad,
    "Shape": _shape,
    "Expand": _expand,
}
