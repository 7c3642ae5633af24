"""Proving the registers around a core: in every cycle they do what a model of the data sheet does.

The core is cut out, so its outputs may be anything. Simulation guesses which flip-flops always
equal which of the model's, and SAT checks the guess by induction.
"""

import random

from hwnet.base import registers
from hwnet.base.bits import full_mask
from hwnet.bundle.manifest import Manifest
from hwnet.verification.proof.bus_model import BusModel, Pins
from hwnet.verification.proof.claims import Claim
from hwnet.verification.proof.graph import FALSE, TRUE, Graph, Word
from hwnet.verification.proof.limits import Inconclusive
from hwnet.verification.proof.machine import Machine
from hwnet.verification.proof.simulation import Simulation

KEEPS_THE_MAP = "the bus has the data sheet's timing and register map, whatever the master does"

_CYCLES = 32
_FEWEST_RUNS, _RUNS_FOR_A_WORD = 4096, 64


def bus_claims(machine: Machine, manifest: Manifest) -> list[Claim]:
    graph, model = machine.graph, BusModel(machine.graph, manifest)
    inputs = {x.name: graph.variables(x.width) for x in manifest.ports if x.direction == "input"}
    inputs["rst"] = inputs.pop(manifest.pinout.reset_port)
    for pin in manifest.inner.ports:
        if pin.direction == "output":
            inputs[f"core.{pin.name}"] = graph.variables(pin.width)
    if manifest.inner.clocked:
        _require_plain_wires(machine, manifest)
    own = len(machine.any_state({}))

    def step(state: Word, inputs: Pins) -> tuple[list[tuple[int, int]], Word]:
        """What must never be, and the next state of the Verilog and then of the model."""
        outputs, following = machine.step(state[:own], inputs)
        expected, modelled = model.step(state[own:], inputs)
        faults = [(when, graph.unequal(outputs[x], word)) for x, (when, word) in expected.items()]
        return faults, following + modelled

    free = graph.variables(own + model.size)
    leaders = _leaders(graph, free, step(free, inputs)[1], inputs, manifest)

    def led(state: Word) -> Word:
        return [FALSE if leader is None else state[leader] for leader in leaders]

    _, after_reset = step(free, inputs | {"rst": [TRUE]})
    faults, following = step(led(free), inputs)
    for state in (after_reset, following):
        faults += [(TRUE, graph.xor(*pair)) for pair in zip(state, led(state), strict=True)]
    write = inputs["s_axil_wdata"] + inputs["s_axil_wstrb"] + inputs["s_axil_awaddr"]
    return [Claim(KEEPS_THE_MAP, fault, write) for fault in faults]


def _require_plain_wires(machine: Machine, manifest: Manifest) -> None:
    """Logic that equals them in every cycle could still pulse between two edges."""
    pinout = manifest.pinout
    for port in ["clk", pinout.reset_port] if pinout.resets_at_once else ["clk"]:
        if machine.core.outputs[f"core.{port}"] != machine.core.inputs[port]:
            raise Inconclusive(f"the core's {port} is not the top's own")


def _leaders(
    graph: Graph, state: Word, following: Word, inputs: Pins, manifest: Manifest
) -> list[int | None]:
    """For each flip-flop, the first that had its values in many runs, or None if it stayed 0."""
    count = max(_FEWEST_RUNS, _RUNS_FOR_A_WORD << manifest.register_map.address_width - 2)
    rng, nodes, ones = random.Random(0), graph.cone(following), full_mask(count)
    values, histories = [rng.getrandbits(count) for _ in state], [0] * len(state)
    for cycle in range(_CYCLES):
        given = {bit >> 1: rng.getrandbits(count) for word in inputs.values() for bit in word}
        given |= {bit >> 1: value for bit, value in zip(state, values, strict=True)}
        given[inputs["rst"][0] >> 1] = 0 if cycle else ones
        for name in ("s_axil_awvalid", "s_axil_wvalid", "s_axil_arvalid"):
            given[inputs[name][0] >> 1] |= rng.getrandbits(count)
        # Among many words, chance alone would seldom start a query.
        starts = rng.getrandbits(count) & rng.getrandbits(count)
        for place, bit in enumerate(inputs["s_axil_awaddr"]):
            given[bit >> 1] = given[bit >> 1] & ~starts | starts * (registers.CONTROL >> place & 1)
        simulation = Simulation(graph, count, given)
        simulation.evaluate(nodes)
        values = [simulation[bit] for bit in following]
        histories = [
            hash((past, value)) if past or value else 0
            for past, value in zip(histories, values, strict=True)
        ]
    first: dict[int, int | None] = {0: None}
    return [first.setdefault(history, index) for index, history in enumerate(histories)]
