"""A classifier's LUTs as a budget counts them: by Yosys, or else by an estimate with a margin."""

import math
import re
from collections.abc import Callable, Hashable
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from hwnet.backends.hdl.files import LANGUAGES, hdl_files
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.description import description
from hwnet.kinds.classifier.frontend import classifier_network
from hwnet.rtl.core import build_core
from hwnet.rtl.schedule import Schedule
from hwnet.toolchain.programs import TimeLimitError
from hwnet.toolchain.scratch import scratch_folder
from hwnet.toolchain.yosys import YOSYS, run_yosys

_FLOW = "read_verilog core.v\nsynth -flatten -noabc\nabc -lut {size}{script}\nopt_clean\nstat"
_HURRIED = (
    " -script +strash;&get,-n;&fraig,-x,-C,2000;&put;scorr;dc2;dretime;strash;"
    "dch,-f;if;mfs2;lutpack,-S,1"
)
"""ABC's usual script, which can spend minutes on whether a long sum's top bits are ever set. This
one gives such a question up."""
_HURRIED_MARGIN = 1.1
_SECONDS, _PATIENCE, _PATIENCE_FOR_A_LUT = 3600, 20, 0.15
_FAR_WITHIN = 1.3
_MARGIN = {6: 1.55, 4: 1.25}

_Candidate = TypeVar("_Candidate", bound=Hashable)


def luts_of(verilog: bytes, lut_size: int, seconds: float = _SECONDS, hurried: bool = False) -> int:
    with scratch_folder() as folder:
        (folder / "core.v").write_bytes(verilog)
        flow = _FLOW.format(size=lut_size, script=_HURRIED if hurried else "")
        log = run_yosys(flow, folder, seconds)
    return sum(map(int, re.findall(r"(\d+) +\$lut$", log, re.MULTILINE)[-1:]))


def verilog_of(model: Classifier) -> bytes:
    """Of the `comb` core, as `build` writes it."""
    core = build_core(classifier_network(model), Schedule("comb"))
    files = hdl_files(LANGUAGES["verilog"], "core", "comb", core, description(model, False))
    return files["core.v"]


def with_margin(estimate: float, lut_size: int) -> int:
    """More LUTs than Yosys has been seen to need for a trained committee of that estimate."""
    return math.ceil(_MARGIN[lut_size] * estimate + math.sqrt(estimate))


class Size(NamedTuple):
    luts: int
    is_measured: bool
    """Whether `luts` is the count of the documented flow."""
    most: int
    """What a budget must hold."""


class Meter(Generic[_Candidate]):
    """Sizes of the candidates for one budget. With a budget of 0 it only estimates."""

    def __init__(
        self,
        assembled: Callable[[_Candidate], Classifier],
        estimated: Callable[[_Candidate], float],
        lut_size: int,
        budget: int,
    ) -> None:
        self._assembled, self._estimated = assembled, estimated
        self._lut_size, self._budget, self._is_hurried = lut_size, budget, False
        self.size = cache(self._size)

    def most(self, candidate: _Candidate) -> int:
        return self.size(candidate).most

    def _size(self, candidate: _Candidate) -> Size:
        estimate = self._estimated(candidate)
        most = with_margin(estimate, self._lut_size)
        if not self._budget or _FAR_WITHIN * most <= self._budget or not YOSYS.find():
            return Size(round(estimate), False, most)
        verilog = verilog_of(self._assembled(candidate))
        if not self._is_hurried:
            try:
                luts = luts_of(verilog, self._lut_size, _PATIENCE + _PATIENCE_FOR_A_LUT * estimate)
            except TimeLimitError:
                self._is_hurried = True  # the next candidate will be much like this one
            else:
                return Size(luts, True, luts)
        luts = luts_of(verilog, self._lut_size, hurried=True)
        return Size(luts, False, math.ceil(_HURRIED_MARGIN * luts))
