"""A netlist as checked data, and the signature that follows from it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from hwnet.base.errors import InputError
from hwnet.base.identifiers import port_names
from hwnet.base.ports import names_beside_steps
from hwnet.base.quantiser import Quantiser
from hwnet.base.signature import Field, Signature, Type, placed
from hwnet.base.stepping import NEXT_STATE, STATE, Stepping
from hwnet.netlist.check import Vector, vectors_of
from hwnet.netlist.layers import Layer

INPUT = "x"

Form = Literal["row", "word", "scalar", "flag", "split", "software"]
"""How the input or an output vector shows in Verilog and in ONNX.

    row       one port with a field for each element; a tensor [N, width]
    word      bits as one field of one port; a tensor [N, width]
    scalar    a single element as a port; a tensor [N]
    flag      a scalar bit that a stream carries beside its data
    split     each element as a scalar under its own name
    software  no port; a tensor [N, width]
"""

_WIDEST_INPUT = 64


@dataclass(frozen=True, eq=False, repr=False)
class Structure:
    """Integer-weight layers from the vector `x` to the vectors named in `outputs`.

    `inputs` names the elements of `x`, and `types` gives each a type, or None for a plain bit.
    Without `types` they are bits or, with a `quantiser`, the codes of raw features.
    `network` and `hidden` describe the netlist to people; nothing is computed from them.
    With `stepping`, the layers also read the bits `state`, and write the output `next_state`.
    """

    inputs: tuple[str, ...]
    layers: tuple[Layer, ...]
    outputs: tuple[str, ...]
    network: str
    hidden: int
    quantiser: Quantiser | None = None
    types: tuple[Type | None, ...] | None = None
    forms: Mapping[str, Form] = field(default_factory=dict)
    stepping: Stepping | None = None

    def __post_init__(self) -> None:
        if not self.inputs:
            raise InputError("there are no attributes, so there is nothing to compute")
        if cause := next(self._faults(), None):
            raise InputError(f"not a valid netlist: {cause}")

    def _faults(self) -> Iterator[str]:
        if self.quantiser and len(self.quantiser.scales) != len(self.inputs):
            yield "the quantiser does not fit the inputs"
        widths = [kind.width for kind in self.input_types if kind]
        if len(self.input_types) != len(self.inputs) or max(widths, default=1) > _WIDEST_INPUT:
            yield "the types do not fit the inputs"
        if not self.outputs or not set(self.outputs) <= self.vectors.keys() - {INPUT}:
            yield "an output is never written"
        if self.form(INPUT) not in (("row",) if self.quantiser else ("row", "split")):
            yield f"the input cannot be a {self.form(INPUT)}"
        for name in self.outputs:
            vector, form = self.vectors[name], self.form(name)
            if not vector.width or (form in ("scalar", "flag") and vector.width > 1):
                yield f"{name!r} has the wrong width for a {form}"
            if form in ("word", "flag") and not vector.is_bits:
                yield f"{name!r} is not bits, as a {form} must be"
        if all(self.form(name) in ("flag", "software") for name in self.outputs):
            yield "no output carries data"
        tensors = [tensor for name in (INPUT, *self.outputs) for tensor in self.tensors(name)]
        if self.quantiser:
            tensors.append("codes")
        if self.stepping:
            tensors.append(STATE)
            if not self._takes_steps(self.stepping):
                yield "the registers and synchronisers do not fit the layers"
        if len(set(tensors)) < len(tensors) or "" in tensors:
            yield "the inputs and outputs need distinct names"

    def _takes_steps(self, stepping: Stepping) -> bool:
        bits = {x for x, kind in zip(self.inputs, self.input_types, strict=False) if not kind}
        return (
            NEXT_STATE in self.outputs
            and self.form(NEXT_STATE) == "software"
            and self.vectors[NEXT_STATE].is_bits
            and self.vectors[NEXT_STATE].width == self.vectors[STATE].width
            and bits.issuperset(stepping.asynchronous)
        )

    @cached_property
    def input_types(self) -> tuple[Type | None, ...]:
        if self.types is not None:
            return self.types
        if self.quantiser:
            return tuple(Type.holding(*span) for span in self.quantiser.spans)
        return (None,) * len(self.inputs)

    @cached_property
    def vectors(self) -> dict[str, Vector]:
        spans = tuple((kind.low, kind.high) if kind else (0, 1) for kind in self.input_types)
        given = {INPUT: Vector(self.inputs, spans if any(self.input_types) else None)}
        if self.stepping:
            given[STATE] = Vector(state_names(self.stepping))
        return vectors_of(self.layers, given)

    def form(self, vector: str) -> Form:
        is_single = vector != INPUT and self.vectors[vector].width == 1
        return self.forms.get(vector, "scalar" if is_single else "row")

    def is_scalar(self, output: str) -> bool:
        """Whether an output has one value for each query, as `conflict` has, or a row of them."""
        return self.form(output) in ("scalar", "flag")

    def tensors(self, vector: str) -> tuple[str, ...]:
        """The names under which a vector shows, which its ports have too where Verilog allows."""
        return self.vectors[vector].names if self.form(vector) == "split" else (vector,)

    @cached_property
    def wired_outputs(self) -> tuple[str, ...]:
        return tuple(name for name in self.outputs if self.form(name) != "software")

    @cached_property
    def fields(self) -> dict[str, tuple[Field, ...]]:
        """Those of the input and of each wired output, in the ports of a core without a clock."""
        shown = (INPUT, *self.wired_outputs)
        legal = names_beside_steps if self.stepping else port_names
        ports = iter(legal(tensor for name in shown for tensor in self.tensors(name)))
        result = {}
        for name in shown:
            vector, form = self.vectors[name], self.form(name)
            names = (name,) if self.is_scalar(name) else vector.names
            pairs = zip(names, vector.types, strict=True)
            fields = [Field(element, kind.width, kind.signed) for element, kind in pairs]
            own = [next(ports) for _ in self.tensors(name)]
            result[name] = placed(
                [Field(name, vector.width)] if form == "word" else fields,
                own if form == "split" else own * len(fields),
            )
        return result

    @cached_property
    def signature(self) -> Signature:
        outputs = (field for name in self.wired_outputs for field in self.fields[name])
        return Signature(self.fields[INPUT], tuple(outputs))


def state_names(stepping: Stepping) -> tuple[str, ...]:
    names = [
        f"{register.name}_{place}" if register.width > 1 else register.name
        for register in stepping.registers
        for place in range(register.width)
    ]
    return tuple(names or ["unused"])
