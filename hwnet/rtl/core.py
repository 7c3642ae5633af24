"""A netlist in an architecture, behind an interface."""

from dataclasses import replace

from hwnet.base.ports import Pinout, core_id
from hwnet.netlist.netlist import Netlist
from hwnet.rtl.architectures import architecture_for
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.interfaces import INTERFACES
from hwnet.rtl.interfaces.axi_lite import register_file
from hwnet.rtl.schedule import Core, Schedule
from hwnet.rtl.stepped import stepped_core


def build_core(netlist: Netlist, schedule: Schedule, source: bytes = b"", module: str = "") -> Core:
    """A bus's ID register identifies the `source`, as a build folder stores it."""
    if netlist.stepping:
        return stepped_core(netlist, netlist.stepping, schedule, module)
    architecture = architecture_for(schedule)
    circuit = Circuit(share=schedule.optimize)
    # Behind a bus, the reset of a core without a clock is the registers' alone.
    pinout = Pinout() if schedule.bus and architecture.interface == "wires" else schedule.pinout
    interface = INTERFACES[architecture.interface](circuit, netlist, pinout)
    engine = architecture.build(netlist, schedule, interface.request)
    interface.connect(engine)
    core = Core(
        circuit,
        architecture.interface,
        interface.signature,
        engine.latency,
        engine.interval,
        engine.image,
        engine.facts,
        engine.depth,
    )
    if not schedule.bus:
        return core
    pinout = schedule.pinout._replace(
        capacity=len(core.image) or None, id=core_id(source, core.signature)
    )
    facts = {**core.facts, "id": pinout.id}
    return replace(core, registers=register_file(core, pinout), facts=facts)
