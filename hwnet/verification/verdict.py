"""What a verification or a proof found, and what that rests on."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypedDict

Target = str
"""A role in the manifest, such as "verilog"."""


class Counterexample(TypedDict, total=False):
    """Each kind of source has its own way to show an input and an answer."""

    target: Target
    check: str
    file: str
    port: str
    property: str
    last_write: object
    input: object
    output: str
    expected: object
    got: object
    expected_conflict: bool
    got_conflict: bool | None
    steps: int
    cycle: int
    last_edges: dict[str, list[int]]
    skipped: str


@dataclass(frozen=True)
class Check:
    """One property of one file, `target`, tried on `vectors` inputs."""

    target: Target
    name: str
    vectors: int
    mismatches: int
    exhaustive: bool = False


@dataclass(frozen=True)
class Verification:
    """What `verify` found. It is true only if the verdict is "pass".

    Attributes
    ----------
    verdict : {"pass", "fail", "unknown"}
        Whether all files were right on every vector.
    checks : list of Check
        Each property, with the file and the number of vectors on which it was tried.
    counterexample : dict or None
        With "fail": the input, and what was expected and got.
    reason : str or None
        Why a file could not be judged.
    details : dict
        The simulator, the seed, and the fault coverage where it was rated.
    hashes : dict of str to str
        The SHA-256 of each file of the build, as it was judged.
    files : dict of str to str
        For each file that was judged: "pass", "fail" or "unknown".
    not_judged : list of str
        Hardware files in the folder of which the verdict says nothing.
    tools : dict of str to str
        The version of each program and library that the verdict rests on.
    quick : bool
        Whether this is a build's quick verification, which tries far less than `verify`.
    """

    verdict: Literal["pass", "fail", "unknown"]
    checks: list[Check]
    counterexample: dict[str, Any] | None = None
    reason: str | None = None
    details: dict[str, Any] = field(default_factory=dict)
    hashes: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    not_judged: list[str] = field(default_factory=list)
    tools: dict[str, str] = field(default_factory=dict)
    quick: bool = False

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def as_json(self) -> dict[str, Any]:
        entries = asdict(self)
        entries |= entries.pop("details")
        return {key: value for key, value in entries.items() if value is not None}


@dataclass(frozen=True)
class Proof:
    """What `prove` found. It is true only if the verdict is "proved".

    Attributes
    ----------
    verdict : {"proved", "refuted", "unknown"}
        Whether the hardware, the ONNX file and any C equal the source on all inputs.
    method : str
        The arguments that were used.
    claims, assumptions : list of str
        With "proved": what holds, and given what.
    counterexample : dict or None
        With "refuted": the input, and what was expected and got.
    reason : str or None
        Why there is no proof, with the file and line where a line is the cause.
    hashes : dict of str to str
        The SHA-256 of each file of the build, as it was judged.
    files : dict of str to str
        For each file that was judged: "proved", "tested", "refuted" or "unknown".
    not_judged : list of str
        Hardware files in the folder of which the verdict says nothing.
    properties : list of dict
        A program's properties and assumptions, each with `kind`, `text`, `line` and `verdict`.
    tools : dict of str to str
        The version of each program and library that the verdict rests on.
    netlist : dict or None
        The `file` and the `sha256` of the synthesised netlist, if the verdict is on one.
    """

    verdict: Literal["proved", "refuted", "unknown"]
    method: str
    claims: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    counterexample: dict[str, Any] | None = None
    reason: str | None = None
    hashes: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    not_judged: list[str] = field(default_factory=list)
    properties: list[dict[str, Any]] = field(default_factory=list)
    tools: dict[str, str] = field(default_factory=dict)
    netlist: dict[str, str] | None = None

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}
