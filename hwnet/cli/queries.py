"""Queries on the command line: spelling a `hwnet run` to paste, and showing outputs."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any


def reading_flags(**options: Any) -> list[str]:
    """The keywords of `hwnet.read` as flags. Those at their defaults are left out."""
    flags = []
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if value and value != "utf-8":
            values = value if isinstance(value, list) else [value]
            flags += [flag] if value is True else [w for each in values for w in (flag, str(each))]
    return flags


def replay_lines(folder: Path, counterexample: Mapping[str, Any] | None) -> list[str]:
    """How to run a build's source on the input of a counterexample, if `run` takes it as it is."""
    from hwnet.api.folders import OpenBuild

    opened, query = OpenBuild(folder), (counterexample or {}).get("input")
    if opened.kind.run_flags is None or not isinstance(query, Mapping):
        return []
    arguments = opened.kind.subject(opened.source).arguments(query)
    return [f"  {run_command(opened.folder.file('source'), opened.kind.run_flags, arguments)}"]


def run_command(source: Path, flags: Sequence[str], arguments: Sequence[str]) -> str:
    if any(word.startswith("-") for word in (str(source), *arguments)):
        return shlex.join(["hwnet", "run", *flags, "--explain", "--", str(source), *arguments])
    return shlex.join(["hwnet", "run", str(source), *arguments, *flags, "--explain"])


def shown(name: str, outputs: Mapping[str, int], words: Mapping[str, str]) -> str:
    if name not in outputs:
        return "absent"
    return f"{outputs[name]} ({printable(words[name])})" if name in words else str(outputs[name])


def printable(name: str) -> str:
    return name if name.isprintable() else repr(name)
