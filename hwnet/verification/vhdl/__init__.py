"""The VHDL as a proof reads it: its ports, its doubts, and GHDL's synthesis of it."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from lark import Token, Tree

from hwnet.base.ports import Port
from hwnet.verification.declared_ports import first_wrong_port
from hwnet.verification.verdict import Counterexample
from hwnet.verification.vhdl import subset
from hwnet.verification.vhdl.subset import Declared, Outside
from hwnet.verification.vhdl.synthesis import synthesised


class Reading:
    is_plain = False
    """A signal starts as U."""

    def __init__(self, vhdl: Mapping[str, bytes], top: str) -> None:
        self._vhdl, self._top = vhdl, top
        self._texts = {name: subset.folded(text.decode("latin-1")) for name, text in vhdl.items()}
        self._entities: dict[str, Tree[Token]] = {}
        self._architectures: set[str] = set()
        self._clocked: dict[str, str] = {}
        """For each entity with a process in or below it, the place."""

    @cached_property
    def ports(self) -> dict[str, Declared] | None:
        """By their folded names. Only the entity must be in the subset for this."""
        entity = rf"\bentity\s+{re.escape(subset.key(self._top))}\s+is\b.*?\bend\b.*?;"
        for text in self._texts.values():
            if found := re.search(entity, re.sub("--.*", "", text), re.DOTALL):
                with suppress(Outside):
                    return subset.ports_of(subset.parsed(found[0], "entity"))
        return None

    def wrong_port(self, expected: Iterable[Port]) -> Counterexample | None:
        if self.ports is None:
            return None
        ports = list(expected)
        found = ((port.name, self.ports.get(subset.key(port.name))) for port in ports)
        return first_wrong_port({name: port[:2] for name, port in found if port}, ports)

    def doubt(self) -> str | None:
        return self._doubt

    def state(self) -> str | None:
        place = None if self._doubt else self._clocked.get(subset.key(self._top))
        return place and f"{place}: this process makes registers"

    def for_yosys(self, seconds: float) -> Mapping[str, bytes]:
        return {"synthesised.v": synthesised(self._vhdl, self._top, seconds)}

    @property
    def assumptions(self) -> list[str]:
        if any("to_integer" in text for text in self._texts.values()):
            return ["no index in the VHDL leaves its array, which would stop a simulator"]
        return []

    @cached_property
    def _doubt(self) -> str | None:
        for name, text in self._texts.items():
            try:
                for unit in subset.parsed(text).children:
                    assert isinstance(unit, Tree)
                    self._add(unit, name)
            except Outside as outside:
                return f"{name}:{outside.args[0]}: {outside.args[1]}"
        return None

    def _add(self, unit: Tree[Token], file: str) -> None:
        """Each unit comes once and after those that it needs, so that no tool has a choice."""
        name = unit.children[unit.data == "architecture"]
        assert isinstance(name, Token)
        if name in (self._entities if unit.data == "entity" else self._architectures):
            raise Outside(name.line, f"{name} has a second {unit.data}")
        if unit.data == "entity":
            self._entities[name] = unit
            return
        parts = [x for x in unit.children if isinstance(x, Tree)]
        below = [str(x.children[1]) for x in parts if x.data == "instance"]
        if name not in self._entities or not self._architectures.issuperset(below):
            raise Outside(name.line, f"{name} comes before a unit that it needs")
        subset.check_architecture(unit, self._entities[name], self._clocked)
        self._architectures.add(name)
        starts = [next(x.scan_values(bool)) for x in parts if x.data == "process"]
        places = [f"{file}:{start.line}" for start in starts]
        places += [self._clocked[entity] for entity in below if entity in self._clocked]
        if places:
            self._clocked[name] = places[0]
