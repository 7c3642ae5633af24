"""hwnet: a compiler from knowledge to exact hardware.

The names in `__all__` are public, as docs/reference/python.md describes them. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hwnet.api.analysing import concept_lattice as concept_lattice
    from hwnet.api.analysing import implications as implications
    from hwnet.api.attaching import attach as attach
    from hwnet.api.building import build as build
    from hwnet.api.compiling import compile as compile
    from hwnet.api.converting import convert as convert
    from hwnet.api.image import image as image
    from hwnet.api.parsing import parse_logic as parse_logic
    from hwnet.api.parsing import parse_table as parse_table
    from hwnet.api.proving import prove as prove
    from hwnet.api.reasoning import check as check
    from hwnet.api.reasoning import diff as diff
    from hwnet.api.reasoning import run as run
    from hwnet.api.repairing import Repairer as Repairer
    from hwnet.api.repairing import repair as repair
    from hwnet.api.status import status as status
    from hwnet.api.synthesising import synth as synth
    from hwnet.api.verifying import verify as verify
    from hwnet.base.errors import HwnetError as HwnetError
    from hwnet.base.errors import HwnetWarning as HwnetWarning
    from hwnet.base.errors import InputError as InputError
    from hwnet.base.errors import LimitError as LimitError
    from hwnet.base.errors import ToolError as ToolError
    from hwnet.kinds.classifier.classifier import Classifier as Classifier
    from hwnet.kinds.classifier.detector import SLLPDetector as SLLPDetector
    from hwnet.kinds.classifier.estimator import SLLPClassifier as SLLPClassifier
    from hwnet.kinds.classifier.regressor import SLLPRegressor as SLLPRegressor
    from hwnet.kinds.closure.definition.context import Context as Context
    from hwnet.kinds.closure.definition.rules import Rules as Rules
    from hwnet.kinds.formats import read as read
    from hwnet.kinds.formats import write as write
    from hwnet.kinds.logic.definition.program import Logic as Logic
    from hwnet.kinds.logic.definition.table import DecisionTable as DecisionTable
    from hwnet.netlist.netlist import load as load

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
    "api.status": ["status"],
    "api.synthesising": ["synth"],
    "api.verifying": ["verify"],
    "base.errors": ["HwnetError", "HwnetWarning", "InputError", "LimitError", "ToolError"],
    "kinds.classifier.classifier": ["Classifier"],
    "kinds.classifier.detector": ["SLLPDetector"],
    "kinds.classifier.estimator": ["SLLPClassifier"],
    "kinds.classifier.regressor": ["SLLPRegressor"],
    "kinds.closure.definition.context": ["Context"],
    "kinds.closure.definition.rules": ["Rules"],
    "kinds.formats": ["read", "write"],
    "kinds.logic.definition.program": ["Logic"],
    "kinds.logic.definition.table": ["DecisionTable"],
    "netlist.netlist": ["load"],
}

__all__ = sorted(name for names in _HOMES.values() for name in names)


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"hwnet.{module}"), name)
    raise AttributeError(f"module 'hwnet' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
