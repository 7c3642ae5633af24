"""A circuit as a block for users of MyHDL to import and simulate."""

import textwrap
from collections.abc import Iterable, Iterator

from hwnet.backends.hdl.comments import unplaced, with_notes
from hwnet.backends.hdl.dialects import ForSimulation
from hwnet.backends.hdl.myhdl_source import MyHdlSource, myhdl_source
from hwnet.base.identifiers import python_names
from hwnet.netlist.layers import Note
from hwnet.rtl.circuit import Circuit


def to_myhdl(circuit: Circuit, module: str, notes: Iterable[Note] = ()) -> str:
    source = myhdl_source(circuit, module, ForSimulation())
    text = source.block(python_names([module])[module], _declarations(source))
    return unplaced(source, notes, "#") + with_notes(text, source, r"^ +(\w+)\.next ", "        #")


def signal(width: int | None, initial: int = 0) -> str:
    is_bit = width in (None, 1)
    return f"Signal({bool(initial)})" if is_bit else f"Signal(intbv({initial:#x})[{width}:])"


def _declarations(source: MyHdlSource) -> Iterator[str]:
    for name, declared in source.signals.items():
        if name not in source.ports:
            yield f"{name} = {signal(*declared)}"
    for name, memory in source.memories.items():
        each = f"[Signal(intbv(word)[{memory.width}:]) for word in " if memory.write else ""
        yield f"{name} = {each}("
        words = " ".join(f"{word:#x}," for word in memory.contents)
        yield from (f"    {line}" for line in textwrap.wrap(words, 92, break_long_words=False))
        yield ")]" if memory.write else ")"
