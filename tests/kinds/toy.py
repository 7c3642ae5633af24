"""A kind of source from outside the package: a thermostat with three outputs."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from hwnet.base.signature import Field, Type
from hwnet.kinds.kind import Compilation, Kind
from hwnet.netlist.layers import Compare, Sum
from hwnet.netlist.netlist import Netlist
from hwnet.reasoning.results import Answer, Findings
from hwnet.reasoning.subject import Subject
from hwnet.verification.function import FunctionSpecification
from hwnet.verification.proof.graph import constant


@dataclass(frozen=True)
class Thermostat:
    """It heats below `low` and cools above `high`. `gap` is the distance from a target."""

    low: int
    high: int


class ThermostatSpecification(FunctionSpecification):
    inputs = (Field("temperature", 7, signed=True), Field("target", 5))
    outputs = (Field("heat"), Field("cool"), Field("gap", 8, signed=True))

    def __init__(self, source):
        self.source = source

    def evaluate(self, rows):
        return [(now < self.source.low, now > self.source.high, now - goal) for now, goal in rows]

    def formula(self, graph, inputs):
        now, goal = inputs
        raised = [*now[:-1], now[-1] ^ 1]  # 64 more than the temperature
        negated = graph.add([bit ^ 1 for bit in goal + constant(0, 3)], [1])
        return [
            [graph.at_least(raised, self.source.low + 64) ^ 1],
            [graph.at_least(raised, self.source.high + 65)],
            graph.add([*now, now[-1]], negated)[:8],
        ]


class ThermostatSubject(Subject):
    noun, inputs, outputs = "a thermostat", ("temperature", "target"), ("heat", "cool", "gap")

    def __init__(self, source):
        self.source = source

    def run(self, given, explain=False):
        row = [int(given.get(name, 0)) for name in self.inputs]
        (values,) = ThermostatSpecification(self.source).evaluate([row])
        return Answer(dict(zip(self.outputs, map(int, values), strict=True)))

    def distinguish(self, new, outputs, deadline, notes):
        queries = ({"temperature": now, "target": 0} for now in range(-64, 64))
        return next((query for query in queries if self.run(query) != new.run(query)), None)

    def check(self, deadline):
        """It must never heat and cool at once."""
        return Findings(
            "proved" if self.source.low <= self.source.high + 1 else "refuted", [], [], []
        )


class ThermostatKind(Kind):
    name, noun, source_type, suffixes = "thermostat", "a thermostat", Thermostat, (".thermostat",)
    writers: Mapping = {".thermostat": lambda source: json.dumps(asdict(source)).encode()}

    def compile(self, source, options):
        terms, bounds = (((0, -1),), ((0, 1),)), (1 - source.low, source.high + 1)
        layers = (
            Compare("x", "switches", terms, bounds, ("heat", "cool")),
            Sum("x", "gap", (((0, 1), (1, -1)),), (0,), ("gap",)),
        )
        types, forms = (Type(7, True), Type(5)), {"x": "split", "switches": "split"}
        names, outputs = ("temperature", "target"), ("switches", "gap")
        return Compilation(Netlist(names, layers, outputs, "toy", 0, types=types, forms=forms))

    def specification(self, source, extras):
        return ThermostatSpecification(source)

    def read(self, path, reading):
        return Thermostat(**json.loads(Path(path).read_text(reading["encoding"])))

    def subject(self, source):
        return ThermostatSubject(source)
