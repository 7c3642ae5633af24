"""What a verification or a proof found, and what that rests on."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Check:
    """One property of one file, `target`, tried on `vectors` inputs."""

    target: Literal["verilog", "onnx"]
    name: str
    vectors: int
    mismatches: int
    exhaustive: bool = False


@dataclass(frozen=True)
class Verification:
    """It is true only if the verdict is "pass". `reason` says why a verdict is "unknown"."""

    verdict: Literal["pass", "fail", "unknown"]
    checks: list[Check]
    counterexample: dict[str, Any] | None = None
    reason: str | None = None
    details: dict[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def as_json(self) -> dict[str, Any]:
        entries = asdict(self)
        entries |= entries.pop("details")
        return {key: value for key, value in entries.items() if value is not None}


@dataclass(frozen=True)
class Proof:
    """It is true only if the verdict is "proved": then `claims` hold, given `assumptions`."""

    verdict: Literal["proved", "refuted", "unknown"]
    method: str
    claims: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    counterexample: dict[str, Any] | None = None
    reason: str | None = None

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}
