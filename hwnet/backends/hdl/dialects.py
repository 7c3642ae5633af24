"""How to spell an operation in MyHDL, for its converter in each language and for its simulator."""

import re
from collections.abc import Iterable

from hwnet.base.bits import full_mask
from hwnet.base.identifiers import Namespace, is_basic_vhdl, python_names, suits_myhdl
from hwnet.rtl.cells import Op
from hwnet.rtl.circuit import Port


class ForVerilog:
    conditionals: tuple[Op, ...] = (Op.SELECT,)
    """The operations that become a conditional, which must be a whole assignment."""
    measures_gates = True
    """Whether MyHDL can tell that a gate on single bits is one bit wide."""
    checks_addresses = False
    """Whether a write past the end of a memory must be kept from happening."""

    def namespace(self, taken: Iterable[str]) -> Namespace:
        return Namespace(taken)

    def port_names(self, ports: list[Port], module: str, names: Namespace) -> dict[str, str]:
        """The name under which MyHDL knows each port."""
        return {
            port.name: port.name
            if suits_myhdl(port.name) and port.name != module
            else names.claim("hwnet_alias")
            for port in ports
        }

    def negation(self, operand: str, width: int) -> str:
        return f"(not {operand})" if width == 1 else f"(~{operand})"

    def operator(self, op: Op, width: int) -> str:
        logical, bitwise = (" and ", " & ") if op is Op.AND else (" or ", " | ")
        return logical if width == 1 else bitwise

    def sum(self, left: str, right: str, width: int) -> str:
        return f"({left} + {right})"

    def comparison(self, left: str, relation: str, right: str, width: int) -> str:
        """`width` is that of the operands."""
        return f"({left} {relation} {right})"

    def condition(self, bit: str) -> str:
        return bit

    def index(self, address: str, width: int) -> str:
        return address

    def as_vector(self, bit: str) -> str:
        """For a port that has a range of one bit."""
        return bit

    def as_bit(self, port: str) -> str:
        return f"{port}[0]"


class ForSimulation(ForVerilog):
    """Python's numbers have no width, so a sum and a complement need a mask."""

    checks_addresses = True

    def port_names(self, ports: list[Port], module: str, names: Namespace) -> dict[str, str]:
        return python_names(port.name for port in ports)

    def negation(self, operand: str, width: int) -> str:
        if width == 1 or re.fullmatch(r"\w+(\[\d+:\d+\])?", operand):
            return super().negation(operand, width)
        return f"({operand} ^ {full_mask(width):#x})"

    def sum(self, left: str, right: str, width: int) -> str:
        return f"({left} + {right}) & {full_mask(width):#x}"

    def as_bit(self, port: str) -> str:
        return port


class ForVhdl(ForVerilog):
    """No bit becomes a Boolean or a number, for which MyHDL would call a package of its own."""

    conditionals = (Op.SELECT, Op.COMPARE)
    measures_gates = False

    def namespace(self, taken: Iterable[str]) -> Namespace:
        return Namespace(taken, vhdl=True)

    def port_names(self, ports: list[Port], module: str, names: Namespace) -> dict[str, str]:
        """MyHDL adds a signal with the ending `_num` for each vector."""
        known = {}
        for port in ports:
            name = port.name
            fits = suits_myhdl(name) and is_basic_vhdl(name) and name.lower() != module.lower()
            if not fits or (port.is_vector and not names.reserve(f"{name}_num")):
                name = names.claim("hwnet_alias")
                while not names.reserve(f"{name}_num"):
                    name = names.claim("hwnet_alias")
            known[port.name] = name
        return known

    def negation(self, operand: str, width: int) -> str:
        return f"(~{operand})"

    def operator(self, op: Op, width: int) -> str:
        return " & " if op is Op.AND else " | "

    def sum(self, left: str, right: str, width: int) -> str:
        return f"({left} {'+' if width > 1 else '^'} {right})"

    def comparison(self, left: str, relation: str, right: str, width: int) -> str:
        if width > 1:
            return f"True if ({left} {relation} {right}) else False"
        if relation == "==":
            return f"(~({left} ^ {right}))"
        greater, lesser = (left, right) if ">" in relation else (right, left)
        return f"({greater} {'|' if '=' in relation else '&'} (~{lesser}))"

    def condition(self, bit: str) -> str:
        # An asynchronous reset is recognised only where the port itself is compared.
        inverted = re.fullmatch(r"\(~(\w+)\)", bit)
        return f"{inverted[1]} == 0" if inverted else f"{bit} == 1"

    def index(self, address: str, width: int) -> str:
        return address if width > 1 else self.as_vector(address)

    def as_vector(self, bit: str) -> str:
        return f"concat(False, {bit})"
