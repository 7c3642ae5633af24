"""What a verification found, and what that rests on."""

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
