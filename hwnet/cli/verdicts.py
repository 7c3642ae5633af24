"""Verdicts as text."""

import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hwnet.verification.verdict import Verification

_TARGETS = {"verilog": "Verilog", "onnx": "ONNX"}


def check_lines(verification: "Verification") -> Iterator[str]:
    for check in verification.checks:
        mark = f"{check.mismatches:,} WRONG" if check.mismatches else "ok"
        yield f"{_TARGETS[check.target]:8}{check.vectors:>9,} vectors  {check.name}: {mark}"


def summary(verification: "Verification") -> str:
    first_checks = {check.target: check for check in reversed(verification.checks)}
    bases = [
        f"{name} on {'all' if check.exhaustive else 'a sample of'} {check.vectors:,} inputs"
        for target, name in _TARGETS.items()
        for check in first_checks.values()
        if check.target == target
    ]
    return f"{verification.verdict} ({', '.join(bases)})" if bases else verification.verdict


def counterexample_lines(counterexample: Mapping[str, Any]) -> Iterator[str]:
    yield "Counterexample:"
    for key, value in counterexample.items():
        yield f"  {key.replace('_', ' '):19}{_shown(value)}"


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return "{" + ", ".join(map(_name, value)) + "}"
    if isinstance(value, dict):
        return ", ".join(f"{_name(name)}={entry}" for name, entry in value.items())
    return "unknown bits (X or Z)" if value is None else _name(str(value))


def _name(name: str) -> str:
    return name if name.isprintable() else json.dumps(name)
