"""hwnet: a compiler from knowledge to exact hardware.

The names in `__all__` are public, as docs/reference/python.md describes them. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hwnet.api.analysing import implications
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
    from hwnet.kinds.closure.analysis.lattice import concept_lattice
    from hwnet.kinds.closure.definition.context import Context
    from hwnet.kinds.closure.definition.rules import Rules
    from hwnet.kinds.formats import read, write
    from hwnet.kinds.logic.definition.program import Logic
    from hwnet.kinds.logic.definition.table import DecisionTable
    from hwnet.netlist.netlist import load

__version__ = "0.3.0"

# Each module is imported on first use, so that the command line starts quickly.
_HOMES = {
    "Classifier": "kinds.classifier.classifier",
    "Context": "kinds.closure.definition.context",
    "DecisionTable": "kinds.logic.definition.table",
    "HwnetError": "base.errors",
    "HwnetWarning": "base.errors",
    "InputError": "base.errors",
    "LimitError": "base.errors",
    "Logic": "kinds.logic.definition.program",
    "Repairer": "api.repairing",
    "Rules": "kinds.closure.definition.rules",
    "SLLPClassifier": "kinds.classifier.estimator",
    "ToolError": "base.errors",
    "attach": "api.attaching",
    "build": "api.building",
    "check": "api.reasoning",
    "compile": "api.compiling",
    "concept_lattice": "kinds.closure.analysis.lattice",
    "convert": "api.converting",
    "diff": "api.reasoning",
    "image": "api.image",
    "implications": "api.analysing",
    "load": "netlist.netlist",
    "parse_logic": "api.parsing",
    "parse_table": "api.parsing",
    "prove": "api.proving",
    "read": "kinds.formats",
    "repair": "api.repairing",
    "run": "api.reasoning",
    "synth": "api.synthesising",
    "verify": "api.verifying",
    "write": "kinds.formats",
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


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hwnet' has no attribute {name!r}")
    return getattr(import_module(f"hwnet.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
