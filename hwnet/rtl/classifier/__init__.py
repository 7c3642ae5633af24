"""A dendritic classifier as logic, in whichever of two number codes makes it smaller."""

from hwnet.errors import LimitError
from hwnet.netlist.netlist import Netlist
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.classifier.binary import lower_binary
from hwnet.rtl.classifier.terms import Model
from hwnet.rtl.classifier.thermometer import Thermometer, literal_count

MOST_LITERALS = 400_000
MOST_BINARY_SYNAPSES = 30_000


def lower_classifier(
    circuit: Circuit, netlist: Netlist, x: Cell, optimize: bool
) -> tuple[Cell, Cell]:
    """`label` and `accepted` from the packed codes."""
    model = Model.of(netlist)
    if uses_thermometer(model, optimize):
        return Thermometer(circuit, model, x).answer()
    if model.synapses > MOST_BINARY_SYNAPSES:
        raise LimitError(
            f"{model.synapses:,} synapses of {model.bits} bits are too many to write out as logic; "
            f"train with --max-synapses {MOST_BINARY_SYNAPSES} or less, or with fewer --bits"
        )
    return lower_binary(circuit, model, x)


def uses_thermometer(model: Model, optimize: bool) -> bool:
    literals = literal_count(model)
    if literals > MOST_LITERALS:
        return False
    # The factors are six-input LUTs, fitted to synthesis results.
    thresholds = min(literals, len(model.features) * model.top)
    smaller = literals / 3 + 0.7 * thresholds < 1.5 * model.bits * model.synapses
    return (optimize and smaller) or model.synapses > MOST_BINARY_SYNAPSES
