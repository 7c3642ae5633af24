"""What the compiler tells the prover about a core's adders."""

from hwnet.base.errors import InputError
from hwnet.bundle.folder import BuildFolder
from hwnet.bundle.hints import Addend, Counter, Hints, SumHint, read_hints
from hwnet.kinds.kind import Options
from hwnet.kinds.registry import compile_source
from hwnet.netlist.netlist import Netlist, load
from hwnet.rtl.counters import compressor_trees
from hwnet.rtl.grouping import Planner, planned
from hwnet.targets.target import Outline, Product, Target
from hwnet.targets.unlisted_counters import unlisted_counters


def hints_in(folder: BuildFolder, source: object) -> Hints:
    """Those of the folder or, if it has none to read, those that a build of its source implies."""
    if stored := _stored(folder):
        return stored
    planner = planned if folder.manifest.names_for(HINTS.role) else unlisted_counters
    netlist = compile_source(source, Options()).netlist
    return Hints(sums=_sums(netlist, folder.manifest.arch, planner))


def hints_for_c(folder: BuildFolder) -> Hints:
    """For the C beside a pipelined core."""
    stored = _stored(folder)
    if stored and stored.c_sums is not None:
        return Hints(sums=stored.c_sums)
    is_lost = not stored and folder.manifest.names_for(HINTS.role)
    try:
        netlist = load(folder.file("netlist"))
    except InputError:
        return Hints()
    return Hints(sums=_sums(netlist, "comb", planned if is_lost else unlisted_counters))


def _stored(folder: BuildFolder) -> Hints | None:
    names = folder.manifest.names_for(HINTS.role)
    return read_hints(folder.path / names[0]) if names else None


def _sums(netlist: Netlist, arch: str, planner: Planner = planned) -> dict[str, SumHint]:
    return {
        name: SumHint(
            [Addend(*addend) for addend in tree.addends],
            [Counter(list(read), columns.start, columns.stop) for read, columns in tree.counters],
        )
        for name, tree in compressor_trees(netlist, arch == "pipelined", planner).items()
    }


def _name(outline: Outline) -> str | None:
    has_counters = compressor_trees(outline.netlist, pipelined=True)
    return f"{outline.name}.hints.json" if has_counters else None


def _write(product: Product) -> dict[str, bytes]:
    netlist, manifest = product.netlist, product.manifest
    c_differs = manifest.arch == "pipelined" and "c" in manifest.files
    c_sums = _sums(netlist, "comb") if c_differs else None
    hints = Hints(sums=_sums(netlist, manifest.arch), c_sums=c_sums)
    return {manifest.names_for("hints")[0]: hints.encoded()}


HINTS = Target(role="hints", title="hints", names=_name, write=_write, is_advice=True)
