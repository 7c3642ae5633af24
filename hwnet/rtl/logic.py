"""From layers to optimised logic: the passes on steps, lowering, and the passes on logic."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import TextIO, TypeVar

from hwnet.netlist.layers import Layer
from hwnet.netlist.netlist import INPUT, Netlist
from hwnet.rtl import passes
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.counters import lut_size_for
from hwnet.rtl.ir import Goal, Logic, Steps, Values
from hwnet.rtl.lowering import lower
from hwnet.rtl.numbers import number_of, word_of

IR = TypeVar("IR", Steps, Logic)

_log = logging.getLogger(__name__)
_dump: ContextVar[TextIO | None] = ContextVar("dump", default=None)


@contextmanager
def dumping_to(stream: TextIO | None) -> Iterator[None]:
    """Print the IR before the first pass and after each."""
    token = _dump.set(stream)
    try:
        yield
    finally:
        _dump.reset(token)


def query_values(circuit: Circuit, netlist: Netlist, fields: Sequence[Cell]) -> Values:
    """The input vector, from a word for each of its fields."""
    values = Values(circuit, netlist.vectors)
    if netlist.vectors[INPUT].is_bits:
        values.write_bits(INPUT, list(fields))
    else:
        values.integers[INPUT] = [
            number_of(circuit, circuit.name(word, f"{INPUT}_{field.name}"), field.signed)
            for field, word in zip(netlist.signature.inputs, fields, strict=True)
        ]
    return values


def split_query(circuit: Circuit, netlist: Netlist, query: Cell) -> list[Cell]:
    with circuit.section("The fields of the query"):
        ends = accumulate(field.width for field in netlist.signature.inputs)
        return [circuit.slice(query, low, high - low) for low, high in pairwise([0, *ends])]


def answer_words(
    netlist: Netlist, layers: Iterable[Layer], given: Values, goal: Goal
) -> list[Cell]:
    """A word for each wired output, from some vectors and the layers that remain."""
    results = logic_for(layers, given, netlist.wired_outputs, goal)
    words = []
    for name in netlist.wired_outputs:
        with given.circuit.section(f"Layer {name}"), given.circuit.scope(name):
            words.append(given.circuit.concat(results[name]))
    return words


def logic_for(
    layers: Iterable[Layer], given: Values, wanted: Sequence[str], goal: Goal
) -> dict[str, list[Cell]]:
    """For each wanted vector, its elements as their types write them."""
    layers = tuple(layers)
    goal = goal._replace(lut_size=lut_size_for(layers, goal.pipelined))
    steps = Steps(layers, given.vectors, tuple(wanted), goal)
    steps = _through(passes.BEFORE_LOWERING, steps, "the netlist")

    values = replace(given, bits=dict(given.bits), integers=dict(given.integers), settled=set())
    lower(steps.steps, values, goal)
    inputs = [
        number.word for name in (*given.bits, *given.integers) for number in given.numbers(name)
    ]
    roots = [word for name in wanted for word in _words(values, name)]
    logic = Logic(given.circuit, tuple(inputs), tuple(roots), frozenset(values.settled), goal)

    remaining = iter(_through(passes.AFTER_LOWERING, logic, "lowering").roots)
    return {name: [next(remaining) for _ in given.vectors[name].names] for name in wanted}


def _words(values: Values, name: str) -> list[Cell]:
    if name in values.bits:
        return values.bits[name]
    with values.circuit.section(f"Layer {name}"), values.circuit.scope(name):
        pairs = zip(values.integers[name], values.vectors[name].types, strict=True)
        return [word_of(values.circuit, number, kind) for number, kind in pairs]


def _through(listed: Iterable[Callable[[IR], IR]], ir: IR, origin: str) -> IR:
    _show(f"from {origin}", ir.lines())
    for run in listed:
        _log.info("pass %s", run.__name__)
        before, ir = ir, run(ir)
        _show(f"after {run.__name__}", ["unchanged"] if ir is before else ir.lines())
    return ir


def _show(title: str, lines: Iterable[str]) -> None:
    if stream := _dump.get():
        print(f"== IR {title} ==", *lines, sep="\n", file=stream)
