"""Running MyHDL's converter on generated source."""

import linecache
import re
import tempfile
import threading
import warnings
from pathlib import Path
from typing import Any

import myhdl

from hwnet.backends.verilog.myhdl_source import MyHdlSource, myhdl_source
from hwnet.rtl.circuit import Circuit

_FILENAME = "<hwnet core>"
_CONVERTER = threading.Lock()  # MyHDL keeps its state in globals

_INITIAL_VALUE = re.compile(
    r"^(?P<target>reg (?:\[\d+:0\] )?(?P<register>\w+)| +(?P<memory>\w+)\[(?:\d+|i)\])"
    r" <?= (?:(?P<decimal>\d+)|\d+'h(?P<hex>\w+));$",
    re.MULTILINE,
)


def to_verilog(circuit: Circuit, module: str) -> str:
    source = myhdl_source(circuit, module)
    with _CONVERTER, tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        # It warns of the `unused` wire, and Python of the converter's use of `ast`.
        warnings.simplefilter("ignore")
        lines = source.text.splitlines(keepends=True)
        linecache.cache[_FILENAME] = (len(source.text), None, lines, _FILENAME)
        registry = myhdl._simulator
        signals_before, blocks_before = len(registry._signals), len(registry._blocks)
        try:
            scope = _scope(source)
            exec(compile(source.text, _FILENAME, "exec"), scope)
            instance = scope["core"](*(scope[port] for port in source.ports))
            instance.convert(
                "Verilog",
                path=folder,
                name=module,
                testbench=False,
                initial_values=True,
                no_myhdl_header=True,
                timescale="1ns/1ps",
            )
        finally:
            linecache.cache.pop(_FILENAME, None)
            # MyHDL lists each signal and block for its simulator, and would hold them for ever.
            del registry._signals[signals_before:], registry._blocks[blocks_before:]
        text = (Path(folder) / f"{module}.v").read_text()
    return re.sub(r"\n{3,}", "\n\n", _with_sized_initial_values(text, source))


def _scope(source: MyHdlSource) -> dict[str, Any]:
    def signal(width: int | None, initial: int) -> Any:
        return myhdl.Signal(bool(initial) if width is None else myhdl.intbv(initial)[width:])

    words = ("always", "always_comb", "block", "concat", "intbv")
    scope = {word: getattr(myhdl, word) for word in words} | {"__name__": "hwnet_core"}
    scope |= {name: signal(*declared) for name, declared in source.signals.items()}
    for name, memory in source.memories.items():
        scope[name] = [signal(memory.width, word) for word in memory.contents]
    return scope


def _with_sized_initial_values(text: str, source: MyHdlSource) -> str:
    """MyHDL sizes an initial value by its magnitude and fills memories by `<=`; linters mind."""

    def sized(found: re.Match[str]) -> str:
        if found["register"]:
            width = source.signals[found["register"]][0] or 1
        else:
            width = source.memories[found["memory"]].width
        value = int(found["hex"], 16) if found["hex"] else int(found["decimal"])
        return f"{found['target']} = {width}'h{value:x};"

    return _INITIAL_VALUE.sub(sized, text)
