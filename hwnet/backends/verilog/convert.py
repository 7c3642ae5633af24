"""Running MyHDL's converter on generated source."""

import ast
import inspect
import linecache
import re
import tempfile
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import takewhile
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
    with _CONVERTER, tempfile.TemporaryDirectory() as folder, _borrowed(source, module, folder):
        scope = _scope(source)
        exec(compile(source.text, _FILENAME, "exec"), scope)
        # The block's own `convert` would elaborate it a second time.
        myhdl.toVerilog(scope["core"](*(scope[port] for port in source.ports)))
        text = (Path(folder) / f"{module}.v").read_text()
    return re.sub(r"\n{3,}", "\n\n", _with_sized_initial_values(text, source))


@contextmanager
def _borrowed(source: MyHdlSource, module: str, folder: str) -> Iterator[None]:
    """Sets up MyHDL's global state, and gives it back as a user's own designs need it."""
    settings = {
        "name": module,
        "directory": folder,
        "timescale": "1ns/1ps",
        "initial_values": True,
        "no_testbench": True,
        "no_myhdl_header": True,
        "header": "",
    }
    with ExitStack() as restore, warnings.catch_warnings():
        # It warns of the `unused` wire, and Python of the converter's use of `ast`.
        warnings.simplefilter("ignore")
        for name, value in settings.items():
            restore.callback(setattr, myhdl.toVerilog, name, getattr(myhdl.toVerilog, name))
            setattr(myhdl.toVerilog, name, value)
        # It lists each signal and block for its simulator, and would hold them for ever.
        for listed in (myhdl._simulator._signals, myhdl._simulator._blocks):
            restore.callback(listed.__delitem__, slice(len(listed), None))
        # It reads each process's source text.
        lines = source.text.splitlines(keepends=True)
        linecache.cache[_FILENAME] = (len(source.text), None, lines, _FILENAME)
        restore.callback(linecache.cache.pop, _FILENAME, None)
        # Without this, each look at that text searches all loaded modules.
        inspect.modulesbyfile[_FILENAME] = __name__
        restore.callback(inspect.modulesbyfile.pop, _FILENAME, None)
        # Its reader tokenises a function three times, which is most of a large conversion.
        for reader in (myhdl._instance, myhdl.conversion._analyze):
            restore.callback(setattr, reader, "_makeAST", reader._makeAST)
            reader._makeAST = partial(_syntax_tree, lines)
        yield


def _syntax_tree(lines: list[str], function: Callable[..., object]) -> ast.Module:
    """Each function of the source is a decorator, a `def` line, and the lines indented below."""
    first = function.__code__.co_firstlineno - 1
    deeper = " " * (lines[first].index("@") + 1)
    body = takewhile(lambda line: line.startswith(deeper), lines[first + 2 :])
    tree = ast.parse(textwrap.dedent("".join([*lines[first : first + 2], *body])))
    vars(tree).update(sourcefile=_FILENAME, lineoffset=first)
    return tree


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
