"""Between fields and the ports that hold them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from hwnet.base.signature import Field, runs
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit


def field_words(circuit: Circuit, fields: Sequence[Field], ports: Mapping[str, Cell]) -> list[Cell]:
    with circuit.section("The fields of the query"):
        return [circuit.slice(ports[field.port], field.lsb, field.width) for field in fields]


def port_words(
    circuit: Circuit, fields: Sequence[Field], answer: Sequence[Cell]
) -> dict[str, Cell]:
    bits = [bit for word in answer for bit in circuit.bits(word)]
    held: dict[str, list[Cell]] = defaultdict(list)
    for run in runs(fields):
        held[run.port] += bits[run.start : run.start + run.width]
    with circuit.section("Outputs"):
        words = {}
        for port, parts in held.items():
            with circuit.scope(port):
                words[port] = circuit.concat(parts)
        return words
