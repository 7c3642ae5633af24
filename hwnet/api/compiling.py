"""`hwnet.compile`."""

from typing import Any

from hwnet.api.sources import as_source
from hwnet.frontends import compile_source
from hwnet.netlist.netlist import Netlist


def compile(
    source: Any, network: str = "auto", *, optimize: bool = True, budget: int | None = None
) -> Netlist:
    """The integer-weight netlist of a context, a rule set or a classifier.

    `optimize` drops reducible rows. `budget` bounds the rows of a context that is made from rules.
    """
    return compile_source(as_source(source), network, optimize, budget)[0]
