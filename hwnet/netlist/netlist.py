"""The netlist as a whole."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hwnet.dendritic.quantiser import Quantiser
from hwnet.errors import InputError
from hwnet.files import PathLike, write_file
from hwnet.netlist.check import Vector, vectors_of
from hwnet.netlist.evaluate import evaluate
from hwnet.netlist.layers import Dendritic, Fixpoint, Layer, Threshold, walk
from hwnet.netlist.printing import describe

INPUT = "x"


@dataclass(frozen=True, eq=False, repr=False)
class Netlist:
    """Integer-weight layers from the vector `x` to the vectors named in `outputs`.

    `inputs` names the elements of `x`: bits, or with a `quantiser` the codes of raw features.
    `network` and `hidden` describe the netlist to people; nothing is computed from them.
    """

    inputs: tuple[str, ...]
    layers: tuple[Layer, ...]
    outputs: tuple[str, ...]
    network: str
    hidden: int
    quantiser: Quantiser | None = None

    def __post_init__(self) -> None:
        if not self.inputs:
            raise InputError("there are no attributes, so there is nothing to compute")
        if not self.outputs or not set(self.outputs) <= self.vectors.keys() - {INPUT}:
            raise InputError("not a valid netlist: an output is never written")
        if self.quantiser and len(self.quantiser.scales) != len(self.inputs):
            raise InputError("not a valid netlist: the quantiser does not fit the inputs")

    @cached_property
    def vectors(self) -> dict[str, Vector]:
        given = Vector("codes" if self.quantiser else "bits", len(self.inputs))
        return vectors_of(self.layers, {INPUT: given})

    @property
    def wires(self) -> int:
        """The weights that are not 0, counted in each layer that uses them."""
        layers = list(walk(self.layers))
        return sum(layer.wires for layer in layers if isinstance(layer, Threshold)) + sum(
            len(layer.synapse_weights) for layer in layers if isinstance(layer, Dendritic)
        )

    @property
    def passes(self) -> int:
        """The most times that a query goes through the hidden layer."""
        return 1 + sum(layer.bound for layer in self.layers if isinstance(layer, Fixpoint))

    def is_scalar(self, output: str) -> bool:
        """Whether an output has one value for each query, as `conflict` has, or a row of them."""
        return output not in ("y", "scores", "codes") and self.vectors[output].width == 1

    def run(self, x: Any) -> dict[str, NDArray[Any]]:
        """The outputs by name, as in the ONNX file, for a batch of rows or for a single row."""
        try:
            given = np.asarray(x)
        except ValueError:
            raise InputError("the rows of x differ in length") from None
        if given.ndim not in (1, 2) or given.shape[-1] != len(self.inputs):
            raise InputError(f"x must hold rows of {len(self.inputs)} values, not {given.shape}")
        batch = np.atleast_2d(given)
        if self.quantiser:
            vectors = evaluate(self.layers, {INPUT: self.quantiser.codes(batch)})
        elif batch.dtype.kind in "biuf" and ((batch == 0) | (batch == 1)).all():
            vectors = evaluate(self.layers, {INPUT: batch.astype(np.bool_)})
        else:
            raise InputError("x may hold only Booleans, 0 and 1")
        results = {
            name: vectors[name][:, 0] if self.is_scalar(name) else vectors[name]
            for name in self.outputs
        }
        if self.quantiser:
            results["codes"] = vectors[INPUT]
        return results if given.ndim == 2 else {name: rows[0] for name, rows in results.items()}

    def save(self, path: PathLike) -> None:
        """Write the netlist as a `.hwnet` file, which `hwnet.load` reads."""
        from hwnet.netlist.file import netlist_bytes  # that module builds netlists

        write_file(path, netlist_bytes(self))

    def __str__(self) -> str:
        return "\n".join([repr(self), *describe(self.layers, {INPUT: self.inputs})])

    def __repr__(self) -> str:
        return (
            f"<Netlist {self.network}: {len(self.inputs)} inputs, {self.hidden} hidden, "
            f"{self.wires} wires>"
        )
