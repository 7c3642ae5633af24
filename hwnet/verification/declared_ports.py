"""Comparing the ports that a file declares with those of the manifest."""

from collections.abc import Iterable, Mapping

from hwnet.base.ports import Port
from hwnet.verification.verdict import Counterexample

PORTS_ARE_RIGHT = "has the ports of the manifest"


def first_wrong_port(
    declared: Mapping[str, tuple[str, int]], expected: Iterable[Port]
) -> Counterexample | None:
    """`declared` has the direction and the width of each."""
    for name, direction, width, _ in expected:
        if declared.get(name) != (direction, width):
            return {
                "check": PORTS_ARE_RIGHT,
                "port": name,
                "expected": _shape(direction, width),
                "got": _shape(*declared[name]) if name in declared else "no such port",
            }
    return None


def _shape(direction: str, width: int) -> str:
    return f"an {direction} of {width} {'bit' if width == 1 else 'bits'}"
