"""Whether a folder's stored verdicts are good, and are those of the files that are there.

This runs on every job of a build server, so it imports nothing that is slow to load.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Literal

from hwnet.bundle.folder import BuildFolder, Report, has_hash
from hwnet.verification.verdict import Proof, Verification


@dataclass(frozen=True)
class Status:
    """What `status` found. It is true only if the verdict is "pass".

    Attributes
    ----------
    verdict : {"pass", "fail"}
        Whether `verify` passed and `prove` proved on exactly the files that are there.
    problems : list of str
        With "fail": what is missing, failed or out of date.
    files : dict of str to str
        "proved" or "tested", for each file that a good and current report covers.
    assumptions : list of str
        What the proof assumes.
    tools : dict of str to str
        The version of each program and library that the verdicts rest on.
    not_judged : list of str
        Hardware files in the folder of which the verdicts say nothing.
    """

    verdict: Literal["pass", "fail"]
    problems: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    assumptions: list[str] = field(default_factory=list)
    tools: dict[str, str] = field(default_factory=dict)
    not_judged: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def as_json(self) -> dict[str, object]:
        return asdict(self)

    @property
    def summary(self) -> dict[str, str]:
        """Plain lines by their headings, of the verdicts that hold for the files as they are."""
        tools = ", ".join(f"{name} {version}" for name, version in self.tools.items())
        lines = {
            "Proved on every input": ", ".join(x for x in self.files if self.files[x] == "proved"),
            "Only tested, or compared with the source": ", ".join(
                x for x in self.files if self.files[x] == "tested"
            ),
            "Not judged": ", ".join(self.not_judged),
            "Assumed": "; ".join(["the source says what you mean", *self.assumptions]),
            "Trusted": f"{tools}, and your synthesis, placing and timing",
        }
        return {heading: text for heading, text in lines.items() if text and self.files}


def status_of(folder: BuildFolder) -> Status:
    verification = folder.read_report("verify", Verification)
    proof = folder.read_report("prove", Proof)
    problems: list[str] = []
    files: dict[str, str] = {}
    tools: dict[str, str] = {}
    not_judged: set[str] = set()
    netlists = _proved_netlists(folder)
    reports: dict[Report, Verification | Proof | None] = {"verify": verification, "prove": proof}
    for command, report in reports.items():
        if problem := next(_problems(folder, command, report, netlists), None):
            problems.append(problem)
        elif report:
            files |= {
                x: "proved" if report.files[x] == "proved" else "tested" for x in report.files
            }
            tools |= report.tools
            not_judged.update(name for name in report.not_judged if (folder.path / name).is_file())
    assumptions = proof.assumptions if proof and "proved" in files.values() else []
    files |= dict.fromkeys(netlists, "proved")
    verdict: Literal["pass", "fail"] = "fail" if problems else "pass"
    return Status(verdict, problems, files, assumptions, tools, sorted(not_judged - files.keys()))


def _proved_netlists(folder: BuildFolder) -> list[str]:
    """The folder's copies of the synthesised netlist that was last proved."""
    proof = folder.read_report("netlist", Proof)
    if not (proof and proof.netlist) or folder.changed_since(proof.hashes):
        return []
    proved = proof.netlist.get("sha256")
    return [name for name in folder.hardware_files() if has_hash(folder.path / name, proved)]


def _problems(
    folder: BuildFolder, command: Report, report: Verification | Proof | None, netlists: list[str]
) -> Iterator[str]:
    """Only the first counts."""
    path, again = folder.report_path(command), f"run `hwnet {command}`"
    if report is None:
        yield f"{path.name} is {'damaged' if path.exists() else 'missing'}; {again}"
        return
    if not report.tools:
        yield f"{path.name} is of an earlier release, which judged fewer files; {again}"
    if isinstance(report, Proof) and report.netlist:
        yield f"{path.name} is the proof of a netlist, not of the folder; {again}"
    if changed := folder.changed_since(report.hashes):
        states = (
            f"{x} {'has changed' if (folder.path / x).exists() else 'is gone'}" for x in changed
        )
        yield f"{path.name} is out of date: {', '.join(states)}; {again}"
    if not report:
        culprits = ", ".join(name for name in report.files if report.files[name] == report.verdict)
        details = "".join(f", {x}" for x in (culprits and f"for {culprits}", report.reason) if x)
        yield f"the verdict of {command} is {report.verdict}{details}"
    if isinstance(report, Verification) and report.quick:
        yield f"there is only the build's quick verification; {again}"
    if foreign := [name for name in report.not_judged if name in folder.manifest.file_names]:
        yield f"{command} could not judge {', '.join(foreign)}; upgrade hwnet, and {again}"
    # Tools leave copies of the core in their work folders, and those are no news.
    known, judged = {*report.hashes, *report.not_judged, *netlists}, report.hashes.values()
    others = (name for name in folder.hardware_files() if name not in known)
    if new := [name for name in others if not has_hash(folder.path / name, *judged)]:
        yield f"{path.name} does not know of {', '.join(new)}; move that away, or {again}"
