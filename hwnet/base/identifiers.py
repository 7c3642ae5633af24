"""Users' names as identifiers and as text in comments."""

import json
import keyword
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable

from hwnet.base.errors import InputError

_LONGEST = 48

_VERILOG_WORDS = """
accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before
begin bind bins binsof bit bool break buf bufif0 bufif1 byte case casex casez cell chandle checker
class clocking cmos config const constraint context continue cover covergroup coverpoint cross
deassign default defparam design disable dist do edge else end endcase endchecker endclass
endclocking endconfig endfunction endgenerate endgroup endinterface endmodule endpackage
endprimitive endprogram endproperty endsequence endspecify endtable endtask enum event eventually
expect export extends extern final first_match for force foreach forever fork forkjoin function
generate genvar global highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies
import incdir include initial inout input inside instance int integer interconnect interface
intersect join join_any join_none large let liblist library local localparam logic longint
macromodule mailbox matches medium modport module nand negedge nettype new nexttime nmos nor
noshowcancelled not notif0 notif1 null or output package packed parameter pmos posedge primitive
priority process program property protected pull0 pull1 pulldown pullup pulsestyle_ondetect
pulsestyle_onevent pure rand randc randcase randsequence rcmos real realtime ref reg reject_on
release repeat restrict return rnmos rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime
s_until s_until_with scalared semaphore sequence shortint shortreal showcancelled signed small soft
solve specify specparam static std string strong strong0 strong1 struct super supply0 supply1
sync_accept_on sync_reject_on table tagged task this throughout time timeprecision timeunit tran
tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union unique unique0 unsigned until
until_with untyped use uwire var vectored virtual void wait wait_order wand weak weak0 weak1 while
wildcard wire with within wone wor wreal xnor xor
"""
# With the names from libraries that a core uses, which a signal of the same name would hide.
_VHDL_WORDS = """
abs access after alias all and architecture array assert assume assume_guarantee attribute begin
block body buffer bus case component configuration constant context cover default disconnect downto
else elsif end entity exit fairness file for force function generate generic group guarded if impure
in inertial inherit inout is label library linkage literal loop map mod nand new next nor not null
of on open or others out package parameter port postponed private procedure process property
protected pure range record register reject release rem report restrict restrict_guarantee return
rol ror select sequence severity shared signal sla sll sra srl strong subtype then to transport
type unaffected units until use variable view vmode vpkg vprop vunit wait when while with xnor xor
falling_edge false ieee natural resize rising_edge rtl std std_logic std_logic_vector to_integer
to_unsigned true unsigned work
"""
# Verilator warns of a port with one of these names, which it must change in its C++.
_CPP_WORDS = """
abort alignas alignof and_eq asm atomic_cancel atomic_commit atomic_noexcept auto bit_vector bitand
bitor catch cdecl char char8_t char16_t char32_t co_await co_return co_yield compl complex concept
const_cast const_iterator const_reference consteval constexpr constinit decltype delete deque double
dynamic_cast explicit false far float friend goto huge inline interrupt iterator list long map
mutable namespace near noexcept not_eq nullptr operator or_eq override pascal private public queue
reference register reinterpret_cast requires sc_clock sc_in sc_inout sc_out sc_signal sensitive
sensitive_neg sensitive_pos set short sizeof stack static_assert static_cast switch synchronized
template thread_local throw transaction_safe transaction_safe_dynamic true try type_info typeid
typename uint8_t uint16_t uint32_t using vector volatile wchar_t xor_eq
"""
_PORTS = """
x y conflict label accepted clk rst s_axis_tdata s_axis_tvalid s_axis_tready m_axis_tdata
m_axis_tuser m_axis_tvalid m_axis_tready load_enable load_address load_data
"""
CPP_WORDS = frozenset(_CPP_WORDS.split())
_KEYWORDS = frozenset(_VERILOG_WORDS.split())
_VHDL_KEYWORDS = frozenset(_VHDL_WORDS.split())
_RESERVED = _KEYWORDS | frozenset(_PORTS.split())
MYHDL_NAMES = ("Signal", "always", "always_comb", "block", "concat", "intbv")
_MYHDL_WORDS = (*MYHDL_NAMES, "bool", "core", "i")


def module_name(wanted: str) -> str:
    """The nearest legal name, for a name that the user did not choose as one.

    >>> module_name("3 rules"), module_name("größe"), module_name("table")
    ('core_3_rules', 'grosse', 'table_core')
    """
    name = _plain(wanted) or "core"
    name = f"core_{name}" if name[0].isdigit() else name
    return f"{name}_core" if name in _RESERVED else name


def check_module_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z]\w{0,99}", name, re.ASCII) or name in _RESERVED:
        raise InputError(f"--name {name!r} cannot name a Verilog module; try {module_name(name)!r}")
    return name


def port_names(wanted: Iterable[str]) -> list[str]:
    """Each name itself if Verilog allows it, and else the nearest. No two differ in case alone.

    >>> port_names(["x", "wire", "Hot", "hot", "2nd stage", "wire_2"])
    ['x', 'wire_3', 'Hot', 'hot_2', 'n_2nd_stage', 'wire_2']
    """
    names = list(wanted)
    taken = set(_KEYWORDS)
    changed = []
    for place, name in enumerate(names):
        if re.fullmatch(r"[A-Za-z_]\w{0,99}", name, re.ASCII) and name.lower() not in taken:
            taken.add(name.lower())
        else:
            changed.append(place)
    repeats: Counter[str] = Counter()
    for place in changed:
        stem = name = re.sub(r"^(?=\d)", "n_", _plain(names[place])) or "port"
        while name.lower() in taken:
            repeats[stem] += 1
            name = f"{stem}_{repeats[stem] + 1}"
        taken.add(name.lower())
        names[place] = name
    return names


def python_names(wanted: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """Verilog identifiers in a MyHDL block: as they are, or with an underscore behind.

    >>> python_names(["hot", "pass", "block", "block_"])
    {'hot': 'hot', 'pass': 'pass_', 'block': 'block__', 'block_': 'block_'}
    """
    names = {name: name for name in wanted}
    reserved = {*keyword.kwlist, "__debug__", *MYHDL_NAMES, *taken}
    for name in sorted(reserved & names.keys()):
        while names[name] in reserved or (names[name] != name and names[name] in names):
            names[name] += "_"
    return names


def suits_myhdl(name: str) -> bool:
    """Whether a Verilog identifier can also stand in MyHDL source, and comes out unchanged."""
    is_word = name in _MYHDL_WORDS or keyword.iskeyword(name)
    return not is_word and "self" not in name and not name.startswith("_")


def is_basic_vhdl(name: str) -> bool:
    is_legal = re.fullmatch(r"[A-Za-z](?:_?[A-Za-z0-9])*", name)
    return bool(is_legal) and name.lower() not in _VHDL_KEYWORDS


def vhdl_name(name: str) -> str:
    r"""A Verilog identifier in VHDL: as it is, or else as an extended identifier.

    >>> print(vhdl_name("valve"), vhdl_name("label"), vhdl_name("a__b"))
    valve \label\ \a__b\
    """
    return name if is_basic_vhdl(name) else f"\\{name}\\"


class Namespace:
    """Hands out identifiers that are legal in Python, in Verilog and perhaps in VHDL, each once."""

    def __init__(self, taken: Iterable[str], vhdl: bool = False) -> None:
        self._key: Callable[[str], str] = str.lower if vhdl else str
        words = [*_RESERVED, *_MYHDL_WORDS, *keyword.kwlist, *(_VHDL_KEYWORDS if vhdl else ())]
        self._taken = set(map(self._key, [*words, *taken]))
        self._repeats: Counter[str] = Counter()

    def reserve(self, name: str) -> bool:
        """Whether it was still free."""
        was_free = self._key(name) not in self._taken
        self._taken.add(self._key(name))
        return was_free

    def claim(self, wanted: str) -> str:
        # MyHDL deletes every "self_" from a signal's name.
        stem = name = re.sub(r"^(?=\d|$)", "n", _plain(wanted).replace("self", "Self"))
        while not self.reserve(name):
            self._repeats[stem] += 1
            name = f"{stem}_{self._repeats[stem] + 1}"
        return name


def comment_text(name: str) -> str:
    r"""The name as an ASCII JSON string in which no tool can find a comment's end or a directive.

    Most directives count only as a comment's first word, so a word of our own must come before it.

    >>> print(comment_text('x*/y\n`z'))
    "x\u002a/y\n\u0060z"
    """
    hazards = r"[*`]|(?<=/)/|(?<=translate)_"
    return re.sub(hazards, lambda found: f"\\u{ord(found[0]):04x}", json.dumps(name))


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.replace("ß", "ss")).encode("ascii", "ignore")
    return re.sub(r"[^A-Za-z0-9]+", "_", letters.decode())[:_LONGEST].strip("_")
