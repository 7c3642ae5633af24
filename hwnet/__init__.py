"""hwnet: a compiler from knowledge to exact hardware.

The names in `__all__` are public, as docs/reference/python.md describes them. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hwnet.api.analysing import concept_lattice, implications
    from hwnet.api.attaching import attach
    from hwnet.api.building import build
    from hwnet.api.compiling import compile
    from hwnet.api.converting import convert
    from hwnet.api.image import image
    from hwnet.api.parsing import parse_logic, parse_table
    from hwnet.api.proving import prove
    from hwnet.api.reasoning import check, diff, run
    from hwnet.api.repairing import Repairer, repair
    from hwnet.api.synthesising import synth
    from hwnet.api.verifying import verify
    from hwnet.base.errors import HwnetError, HwnetWarning, InputError, LimitError, ToolError
    from hwnet.kinds.classifier.classifier import Classifier
    from hwnet.kinds.classifier.estimator import SLLPClassifier
    from hwnet.kinds.closure.definition.context import Context
    from hwnet.kinds.closure.definition.rules import Rules
    from hwnet.kinds.formats import read, write
    from hwnet.kinds.logic.definition.program import Logic
    from hwnet.kinds.logic.definition.table import DecisionTable
    from hwnet.netlist.netlist import load

__version__ = "0.3.0"

# Each module is imported on first use, so that the command line starts quickly.
_HOMES = {
    "api.analysing": ["concept_lattice", "implications"],
    "api.attaching": ["attach"],
    "api.building": ["build"],
    "api.compiling": ["compile"],
    "api.converting": ["convert"],
    "api.image": ["image"],
    "api.parsing": ["parse_logic", "parse_table"],
    "api.proving": ["prove"],
    "api.reasoning": ["check", "diff", "run"],
    "api.repairing": ["Repairer", "repair"],
    "api.synthesising": ["synth"],
    "api.verifying": ["verify"],
    "base.errors": ["HwnetError", "HwnetWarning", "InputError", "LimitError", "ToolError"],
    "kinds.classifier.classifier": ["Classifier"],
    "kinds.classifier.estimator": ["SLLPClassifier"],
    "kinds.closure.definition.context": ["Context"],
    "kinds.closure.definition.rules": ["Rules"],
    "kinds.formats": ["read", "write"],
    "kinds.logic.definition.program": ["Logic"],
    "kinds.logic.definition.table": ["DecisionTable"],
    "netlist.netlist": ["load"],
}

__all__ = [
    "Classifier",
    "Context",
    "DecisionTable",
    "HwnetError",
    "HwnetWarning",
    "InputError",
    "LimitError",
    "Logic",
    "Repairer",
    "Rules",
    "SLLPClassifier",
    "ToolError",
    "attach",
    "build",
    "check",
    "compile",
    "concept_lattice",
    "convert",
    "diff",
    "image",
    "implications",
    "load",
    "parse_logic",
    "parse_table",
    "prove",
    "read",
    "repair",
    "run",
    "synth",
    "verify",
    "write",
]


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"hwnet.{module}"), name)
    raise AttributeError(f"module 'hwnet' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
