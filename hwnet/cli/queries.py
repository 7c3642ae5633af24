"""Queries on the command line: spelling a `hwnet run` to paste, and showing outputs."""

import inspect
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path


def as_flags(keywords: Mapping[str, object], function: Callable[..., object]) -> list[str]:
    """Keywords of a public function as its command's options. Defaults are left out."""
    flags, parameters = [], inspect.signature(function).parameters
    for name, value in keywords.items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            flags.append(flag)
        elif value != parameters[name].default:
            for each in value if isinstance(value, list) else [value]:
                flags += [flag, str(each)]
    return flags


def replay_lines(folder: Path, counterexample: Mapping[str, object] | None) -> list[str]:
    """How to run a build's source on the input of a counterexample, if `run` takes it as it is."""
    from hwnet.api.folders import OpenBuild

    opened, query = OpenBuild(folder), (counterexample or {}).get("input")
    if opened.kind.run_flags is None or not isinstance(query, Mapping):
        return []
    return [run_command(opened.source, opened.folder.file("source"), opened.kind.run_flags, query)]


def run_command(
    source: object, path: Path, flags: Sequence[str], query: Mapping[str, object]
) -> str:
    """As an indented line."""
    from hwnet.kinds.registry import kind_of

    words = [str(path), *kind_of(source).subject(source).arguments(query)]
    if any(word.startswith("-") for word in words):
        return "  " + shlex.join(["hwnet", "run", *flags, "--explain", "--", *words])
    return "  " + shlex.join(["hwnet", "run", *words, *flags, "--explain"])


def shown(name: str, outputs: Mapping[str, object], words: Mapping[str, str]) -> str:
    if name not in outputs:
        return "absent"
    return f"{outputs[name]} ({printable(words[name])})" if name in words else str(outputs[name])


def printable(name: str) -> str:
    return name if name.isprintable() else repr(name)
