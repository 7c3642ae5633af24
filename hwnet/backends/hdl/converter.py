"""MyHDL's converter, and all that hwnet does to it beyond its public interface.

Nothing else touches a private name of MyHDL's or rewrites its text. The patches only save time and
memory. The rewrites change declarations and spelling, for which MyHDL has no settings, and never
the logic. tests/backends/test_converter.py fails when MyHDL outdates any of them.
"""

import ast
import inspect
import linecache
import re
import runpy
import sys
import textwrap
import threading
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice, takewhile
from types import FrameType, SimpleNamespace

import myhdl

from hwnet.backends.hdl.comments import unplaced, with_notes
from hwnet.backends.hdl.dialects import ForVerilog, ForVhdl
from hwnet.backends.hdl.myhdl_source import IMPORTS, MyHdlSource, myhdl_source
from hwnet.base.identifiers import CPP_WORDS, vhdl_name
from hwnet.netlist.layers import Note
from hwnet.rtl.circuit import Circuit
from hwnet.toolchain.scratch import scratch_folder

Rewrite = tuple[str, str | Callable[[re.Match[str]], str]]

_SETTINGS: dict[str, dict[str, object]] = {
    "toVerilog": {"timescale": "1ns/1ps", "no_testbench": True},
    "toVHDL": {
        "architecture": "rtl",
        "library": "work",
        "use_clauses": "",
        "component_declarations": None,
        "no_myhdl_package": True,
        "std_logic_ports": True,
    },
}
_FRAMES_READ = 6
_MOST_STEPS = 4096
_CONVERTER = threading.Lock()  # MyHDL keeps its state in globals


def to_verilog(circuit: Circuit, module: str, notes: Iterable[Note] = ()) -> str:
    """Those of the `notes` that belong to no wire are listed above the module."""
    source = myhdl_source(circuit, module, ForVerilog())
    text = _rewritten(converted(source, module, "toVerilog"), verilog_rewrites(source))
    text = with_notes(text, source, r"^assign (\w+) ", "//")
    if CPP_WORDS.intersection(port.name for port in circuit.ports):
        # Verilator gives such a port another name in its C++, and would warn of that.
        text = f"\n/* verilator lint_off SYMRSVDWORD */{text}/* verilator lint_on SYMRSVDWORD */\n"
    return _tidy(f"{unplaced(source, notes, '//')}{text}\n`default_nettype wire")


def to_vhdl(circuit: Circuit, entity: str, notes: Iterable[Note] = ()) -> str:
    """Plain VHDL-93, which needs only the IEEE library."""
    source = myhdl_source(circuit, entity, ForVhdl())
    text = _rewritten(converted(source, entity, "toVHDL"), vhdl_rewrites(source, entity))
    return _tidy(unplaced(source, notes, "--") + with_notes(text, source, r"^(\w+) <= ", "--"))


def converted(source: MyHdlSource, module: str, function: str) -> str:
    """MyHDL's own text. `function` is "toVerilog" or "toVHDL"."""
    converter, text = getattr(myhdl, function), f"{IMPORTS}\n{source.block('core')}"
    with _CONVERTER, scratch_folder() as folder, ExitStack() as restore, warnings.catch_warnings():
        # It warns of the `unused` wire, and Python of the converter's use of `ast`.
        warnings.simplefilter("ignore")
        settings = {"name": module, "directory": str(folder), "initial_values": True}
        settings |= {"no_myhdl_header": True, "header": "", **_SETTINGS[function]}
        for name, value in settings.items():
            restore.callback(setattr, converter, name, getattr(converter, name))
            setattr(converter, name, value)
        restore.enter_context(patched(text.splitlines(keepends=True)))
        path = folder / "core.py"
        path.write_text(text)
        restore.callback(linecache.cache.pop, str(path), None)
        # As globals, since Python is slow to compile a function with many thousand variables.
        signals = {name: _signal(*declared) for name, declared in source.signals.items()}
        for name, memory in source.memories.items():
            signals[name] = [_signal(memory.width, word) for word in memory.contents]
        core = runpy.run_path(str(path), signals)["core"]
        # The block's own `convert` would elaborate it a second time.
        converter(core(*(signals[port] for port in source.ports)))
        return next(folder.glob("*.v*")).read_text()


def _signal(width: int | None, initial: int) -> object:
    return myhdl.Signal(bool(initial) if width is None else myhdl.intbv(initial)[width:])


@contextmanager
def patched(lines: list[str]) -> Iterator[None]:
    """Afterwards MyHDL is as a user's own designs need it."""
    tree = partial(_syntax_tree, lines)
    nearby = SimpleNamespace(**vars(inspect) | {"stack": _nearest_frames})
    patches = [
        # It would compare each name in VHDL with all before it, only to warn.
        (myhdl.conversion._toVHDL, "_nameValid", str),
        # Its reader tokenises a function three times, which is most of a large conversion.
        (myhdl._instance, "_makeAST", tree),
        (myhdl.conversion._analyze, "_makeAST", tree),
        # For each process it reads the source of the whole stack, searching all loaded modules.
        (myhdl._block, "inspect", nearby),
        (myhdl._instance, "inspect", nearby),
    ]
    with ExitStack() as restore:
        for module, name, replacement in patches:
            restore.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, replacement)
        # It lists each signal and block for its simulator, and would hold them for ever.
        for listed in (myhdl._simulator._signals, myhdl._simulator._blocks):
            restore.callback(listed.__delitem__, slice(len(listed), None))
        yield


def _nearest_frames() -> list[tuple[FrameType, str, int, str]]:
    """As much of `inspect.stack()` as MyHDL reads."""
    frames = islice(traceback.walk_stack(sys._getframe(1)), _FRAMES_READ)
    return [(frame, frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in frames]


def _syntax_tree(lines: list[str], function: Callable[..., object]) -> ast.Module:
    """Each function of the source is a decorator, a `def` line, and the lines indented below."""
    first = function.__code__.co_firstlineno - 1
    deeper = " " * (lines[first].index("@") + 1)
    body = takewhile(lambda line: line.startswith(deeper) or line == "\n", lines[first + 2 :])
    tree = ast.parse(textwrap.dedent("".join([*lines[first : first + 2], *body])))
    vars(tree).update(sourcefile=function.__code__.co_filename, lineoffset=first)
    return tree


def verilog_rewrites(source: MyHdlSource) -> Iterator[Rewrite]:
    def memory_word(found: re.Match[str]) -> str:
        return f"{found[1]} = {_sized(found[3], source.memories[found[2]].width)};"

    def register(found: re.Match[str]) -> str:
        width = source.signals[found[2]][0] or 1
        return f"{found[1]};\ninitial {found[2]} = {_sized(found[3], width)};"

    def attributed(found: re.Match[str]) -> str:
        attribute = source.attributes.get(found[1])
        return f"(* {attribute} *) {found[0]}" if attribute else found[0]

    # Linters want first values of the right size, set by `=` and apart from the declaration.
    yield r"^(reg (?:\[\d+:0\] )?(\w+)) = (\d+|\d+'h\w+);$", register
    yield r"^( +(\w+)\[(?:\d+|i)\]) <= (\d+|\d+'h\w+);$", memory_word
    # Reviewers expect plain bounds and ANSI ports.
    yield r"\[(\d+)-1:(\d+)\]", lambda found: f"[{int(found[1]) - 1}:{found[2]}]"
    yield r" \[0:(\d+)-1\];$", lambda found: f" [0:{int(found[1]) - 1}];"
    yield r"^(module \w+ \(\n)[^;]*;\n+((?:(?:input|output) .*\n(?:wire .*\n)?)+)", _ansi_ports
    yield r"^`timescale .*\n", r"\g<0>`default_nettype none\n"
    # Quartus refuses a loop of more than 5,000 steps.
    yield r"^( +)for\(i=0; i<(\d+); i=i\+1\) begin\n(.*\n) +end\n", _short_loops
    # MyHDL has no attributes.
    if source.attributes:
        yield r"^(?:wire|reg) (\w+);$", attributed
    yield from _true_ports(source.aliases, "//")


def vhdl_rewrites(source: MyHdlSource, entity: str) -> Iterator[Rewrite]:
    def first_value(found: re.Match[str]) -> str:
        return found[0] if found[2] in source.registers else f"{found[1]};"

    # These would need a package of MyHDL's, or VHDL-2008, or are not synthesisable.
    yield (
        r"<= tern_op\(cond => (.*), if_true => (.*), if_false => (.*)\);$",
        r"<= \2 when \1 else \3;",
    )
    yield r'\b(\d+)X"(\w+)"', _bit_string
    yield r"^use std\.textio\.all;\n", ""
    # Only a register has a first value, and only a constant becomes a ROM.
    yield r"^(signal (\w+): (?:std_logic|unsigned\(.*?\))) := .*;$", first_value
    for name, memory in source.memories.items():
        if not memory.write:
            yield f"^signal {name}: ", f"constant {name}: "
    yield r"\b(\d+)-1\b(?= downto|\) of )", lambda found: str(int(found[1]) - 1)
    # MyHDL has no extended identifiers.
    yield (
        rf"^(entity|end entity|architecture rtl of) {entity}\b",
        lambda x: f"{x[1]} {vhdl_name(entity)}",
    )
    yield from _true_ports({alias: vhdl_name(name) for alias, name in source.aliases.items()}, "--")


def _true_ports(names: dict[str, str], comment: str) -> Iterator[Rewrite]:
    """For those that Python or MyHDL cannot spell. The first alternative steps over comments."""
    if names:
        yield rf"{comment}.*|\b(?:{'|'.join(names)})\b", lambda found: names.get(found[0], found[0])


def _rewritten(text: str, rewrites: Iterable[Rewrite]) -> str:
    for pattern, replacement in rewrites:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return text


def _tidy(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", text.rstrip()) + "\n"


def _sized(number: str, width: int) -> str:
    _, is_hex, digits = number.rpartition("'h")
    return f"{width}'h{int(digits, 16 if is_hex else 10):x}"


def _ansi_ports(found: re.Match[str]) -> str:
    ports = re.findall(r"^(input|output) (\[\d+:0\] )?(\w+);$", found[2], re.MULTILINE)
    longest = max(len(bits) for _, bits, _ in ports)
    lines = [f"    {direction:6} wire {bits:{longest}}{name}" for direction, bits, name in ports]
    return found[1] + ",\n".join(lines) + "\n);\n"


def _short_loops(found: re.Match[str]) -> str:
    indent, count, body = found[1], int(found[2]), found[3]
    return "".join(
        f"{indent}for (i = {start}; i < {min(count, start + _MOST_STEPS)}; i = i + 1) begin\n"
        f"{body}{indent}end\n"
        for start in range(0, count, _MOST_STEPS)
    )


def _bit_string(found: re.Match[str]) -> str:
    width, value = int(found[1]), int(found[2], 16)
    if not value:
        return "(others => '0')"
    return f'"{value:0{width}b}"' if width % 4 else f'X"{value:0{width // 4}x}"'
