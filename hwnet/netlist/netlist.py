"""The netlist as users hold it."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, write_file
from hwnet.base.stepping import STATE
from hwnet.netlist.evaluate import Batch, evaluate
from hwnet.netlist.file import netlist_bytes, read_netlist
from hwnet.netlist.layers import Fixpoint, walk
from hwnet.netlist.printing import describe
from hwnet.netlist.structure import INPUT as INPUT
from hwnet.netlist.structure import Structure
from hwnet.netlist.threshold_form import wires_of


class Netlist(Structure):
    """Integer-weight layers that compute what a source computes.

    `print` shows each neuron. `hwnet.compile` and `hwnet.load` make netlists.

    Attributes
    ----------
    inputs : tuple of str
        The names of the attributes, features or inputs, in order.
    network : str
        The kind of network, such as "negative", "rules" or "dendritic".
    hidden : int
        The number of hidden neurons.
    """

    @property
    def wires(self) -> int:
        """The weights that are not 0, counted in each layer that uses them."""
        return sum(map(wires_of, walk(self.layers)))

    @property
    def passes(self) -> int:
        """The most times that a query goes through the hidden layer."""
        return 1 + sum(layer.bound for layer in self.layers if isinstance(layer, Fixpoint))

    def run(self, x: ArrayLike, state: ArrayLike | None = None) -> dict[str, Batch]:
        """Evaluate the netlist.

        Parameters
        ----------
        x : array-like
            A batch of rows, or a single row, with a value for each of `inputs`.
        state : array-like, optional
            For a clocked program, the `next_state` of the step before. Without it, this is step 0.

        Returns
        -------
        dict
            The outputs by name, as in the ONNX file.

        Examples
        --------
        >>> import hwnet
        >>> hwnet.compile(hwnet.Rules([("owl", "bird")])).run([1, 0])["y"].tolist()
        [True, True]
        """
        try:
            # NumPy would make floats of integers that mix signs with values past int64.
            given = np.asarray(x, object if self.types and not self.quantiser else None)
        except ValueError:
            raise InputError("the rows of x differ in length") from None
        if given.ndim not in (1, 2) or given.shape[-1] != len(self.inputs):
            raise InputError(f"x must hold rows of {len(self.inputs)} values, not {given.shape}")
        known = {INPUT: self._checked(np.atleast_2d(given))}
        if self.stepping or state is not None:
            known[STATE] = self._checked_state(state, len(known[INPUT]))
        results = self._tensors(evaluate(self.layers, known))
        return results if given.ndim == 2 else {name: rows[0] for name, rows in results.items()}

    def _checked_state(self, state: ArrayLike | None, rows: int) -> Batch:
        if not self.stepping:
            raise InputError("only a clocked program has a state")
        shape = rows, self.vectors[STATE].width
        bits = np.zeros(shape, np.bool_) if state is None else np.atleast_2d(np.asarray(state))
        if bits.shape != shape or not np.isin(bits, (0, 1)).all():
            raise InputError(f"state must hold {shape[1]} bits for each row of x")
        return bits.astype(np.bool_)

    def _checked(self, batch: Batch) -> Batch:
        if self.quantiser:
            return self.quantiser.codes(batch)
        if self.vectors[INPUT].is_bits:
            if batch.dtype.kind in "biufO" and ((batch == 0) | (batch == 1)).all():
                return batch.astype(np.bool_)
            raise InputError("x may hold only Booleans, 0 and 1")
        columns = zip(self.inputs, self.vectors[INPUT].spans, batch.T, strict=True)
        for name, (low, high), column in columns:
            whole = all(isinstance(value, int | np.integer | np.bool_) for value in column)
            if not whole or not all(low <= int(value) <= high for value in column):
                raise InputError(f"x must hold whole numbers from {low} to {high} for {name!r}")
        integers = np.asarray(np.frompyfunc(int, 1, 1)(batch))
        return integers if self.vectors[INPUT].magnitude >= 2**63 else integers.astype(np.int64)

    def _tensors(self, vectors: Mapping[str, Batch]) -> dict[str, Batch]:
        results: dict[str, Batch] = {}
        for name in self.outputs:
            values = vectors[name]
            if values.dtype == object:  # int64 holds the bits of a u64, as in ONNX
                values = (values % 2**64).astype(np.uint64).view(np.int64)
            in_columns = self.is_scalar(name) or self.form(name) == "split"
            results |= zip(self.tensors(name), values.T if in_columns else [values], strict=True)
        return results | ({"codes": vectors[INPUT]} if self.quantiser else {})

    def save(self, path: PathLike) -> None:
        """Write the netlist as a `.hwnet` file, which `hwnet.load` reads.

        Parameters
        ----------
        path : path
            The file to write.
        """
        write_file(path, netlist_bytes(self))

    def __str__(self) -> str:
        return "\n".join([repr(self), *describe(self.layers, self.vectors)])

    def __repr__(self) -> str:
        return (
            f"<Netlist {self.network}: {len(self.inputs)} inputs, {self.hidden} hidden, "
            f"{self.wires} wires>"
        )


def load(path: PathLike) -> Netlist:
    """Read a `.hwnet` file of any released format.

    Parameters
    ----------
    path : path
        A file from `Netlist.save`, or from a build folder.

    Returns
    -------
    Netlist

    Examples
    --------
    >>> import hwnet
    >>> hwnet.compile("examples/animals.rules").save("animals.hwnet")
    >>> hwnet.load("animals.hwnet").inputs[:2]
    ('monkey', 'donkey')
    """
    return read_netlist(path, Netlist)
