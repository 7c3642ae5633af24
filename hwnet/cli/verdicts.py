"""Verdicts as text."""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

import typer

from hwnet.base.errors import ToolError
from hwnet.base.names import counted
from hwnet.cli import traces
from hwnet.cli.queries import printable

if TYPE_CHECKING:
    from hwnet.reasoning.results import Comparison, Findings
    from hwnet.verification.verdict import Check, Proof, Verification

_MOST_NAMES = 8


def exit_by(result: "Verification | Proof | Findings | Comparison") -> NoReturn:
    if result.verdict == "unknown":
        raise ToolError(result.reason)
    raise typer.Exit(0 if result else 1)


def _title(role: str) -> str:
    from hwnet.targets import TARGETS

    return TARGETS[role].title[0].upper() + TARGETS[role].title[1:]


def verification_lines(verification: "Verification") -> Iterator[str]:
    for check in verification.checks:
        mark = f"{check.mismatches:,} WRONG" if check.mismatches else "ok"
        yield f"{_title(check.target):8}{check.vectors:>9,} vectors  {check.name}: {mark}"
    yield from file_lines(verification, "pass", "Files that pass")
    if coverage := verification.details.get("fault_coverage"):
        yield coverage_line(coverage)
    if verification.counterexample:
        yield from counterexample_lines(verification.counterexample)
    yield f"Verdict: {summary(verification)}"


def file_lines(verdict: "Verification | Proof", passed: str, heading: str) -> Iterator[str]:
    if names := [name for name, found in verdict.files.items() if found == passed]:
        yield f"{heading}: {', '.join(names)}"
    if names := [*map(printable, verdict.not_judged)]:
        more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
        yield f"Not judged: {', '.join(names[:_MOST_NAMES])}{more}"


def coverage_line(coverage: Mapping[str, Any]) -> str:
    percent = math.floor(1000 * coverage["share"]) / 10  # never rounded up to 100
    faults = f"{'a sample of ' if coverage['sampled'] else ''}{coverage['faults']:,}"
    return (
        f"Fault coverage: {percent:g}% ({coverage['vectors']:,} vectors catch "
        f"{coverage['caught']:,} of {faults} wrong weights that change the function)"
    )


def proof_lines(proof: "Proof") -> Iterator[str]:
    yield from (f"Proved: {claim}" for claim in proof.claims)
    yield from (f"Assumed: {assumption}" for assumption in proof.assumptions)
    if names := [name for name, found in proof.files.items() if found == "proved"]:
        yield f"Files that are proved: {', '.join(names)}"
    yield from file_lines(proof, "tested", "Compared with the source")
    if proof.counterexample:
        yield from counterexample_lines(proof.counterexample)
        yield from (f"Cause: {reason}" for reason in [proof.reason] if reason)
    method = "" if proof.verdict == "unknown" else f" (by {proof.method})"
    yield f"Verdict: {proof.verdict}{method}"


def summary(verification: "Verification") -> str:
    first_checks: dict[str, Check] = {}
    for check in verification.checks:
        if check.vectors:
            first_checks.setdefault(check.target, check)
    bases = [
        f"{_title(role)} on {'all' if check.exhaustive else 'a sample of'} "
        + counted(check.vectors, "step" if "timers" in verification.details else "input")
        for role, check in first_checks.items()
    ]
    return f"{verification.verdict} ({', '.join(bases)})" if bases else verification.verdict


def counterexample_lines(counterexample: Mapping[str, object]) -> Iterator[str]:
    yield "Counterexample:"
    for key, value in counterexample.items():
        if key not in ("trace", "held", "shortest"):
            yield f"  {key.replace('_', ' '):19}{_shown(value)}"
    if "held" in counterexample:
        yield from traces.lines(counterexample)


def _shown(value: object) -> str:
    if isinstance(value, list):
        return "{" + ", ".join(map(printable, value)) + "}"
    if isinstance(value, dict):
        return ", ".join(f"{printable(name)}={entry}" for name, entry in value.items())
    return "unknown bits (X or Z)" if value is None else printable(str(value))
