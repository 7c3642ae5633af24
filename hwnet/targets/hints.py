"""What the compiler tells the prover about a core's adders."""

from hwnet.base.errors import InputError
from hwnet.bundle.folder import BuildFolder
from hwnet.bundle.hints import Addend, Counter, Hints, SumHint, read_hints
from hwnet.kinds.kind import Options
from hwnet.kinds.registry import compile_source
from hwnet.netlist.netlist import Netlist, load
from hwnet.rtl.counters import compressor_trees
from hwnet.targets.target import Outline, Product, Target


def hints_in(folder: BuildFolder, source: object) -> Hints:
    """Those of the folder or, if it has none to read, those of a new build of its source."""
    names = folder.manifest.names_for(HINTS.role)
    stored = read_hints(folder.path / names[0]) if names else None
    return stored or _hints(compile_source(source, Options()).netlist, folder.manifest.arch)


def hints_for_c(folder: BuildFolder) -> Hints:
    """The C has the counters of `comb`, whatever the core has."""
    try:
        return _hints(load(folder.file("netlist")), "comb")
    except InputError:
        return Hints()


def _hints(netlist: Netlist, arch: str) -> Hints:
    sums = {
        name: SumHint(
            [Addend(*addend) for addend in tree.addends],
            [Counter(list(read), columns.start, columns.stop) for read, columns in tree.counters],
        )
        for name, tree in compressor_trees(netlist, arch == "pipelined").items()
    }
    return Hints(sums=sums)


def _name(outline: Outline) -> str | None:
    has_counters = compressor_trees(outline.netlist, pipelined=True)
    return f"{outline.name}.hints.json" if has_counters else None


def _write(product: Product) -> dict[str, bytes]:
    manifest = product.manifest
    return {manifest.names_for("hints")[0]: _hints(product.netlist, manifest.arch).encoded()}


HINTS = Target(role="hints", title="hints", names=_name, write=_write, is_advice=True)
