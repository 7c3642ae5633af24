"""A classifier's LUTs as a budget counts them: by Yosys, or else by an estimate with a margin."""

import math
import re

from hwnet.backends.hdl.files import LANGUAGES, hdl_files
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.description import description
from hwnet.kinds.classifier.frontend import classifier_network
from hwnet.rtl.core import build_core
from hwnet.rtl.schedule import Schedule
from hwnet.toolchain.scratch import scratch_folder
from hwnet.toolchain.yosys import YOSYS, run_yosys

_FLOW = "read_verilog core.v\nsynth -flatten -noabc\nabc -lut {size}\nopt_clean\nstat"
_SECONDS = 3600
_FAR_WITHIN = 1.5
_MARGIN, _SLACK = 1.35, 1.0


def luts_of(verilog: bytes, lut_size: int) -> int:
    with scratch_folder() as folder:
        (folder / "core.v").write_bytes(verilog)
        log = run_yosys(_FLOW.format(size=lut_size), folder, _SECONDS)
    return sum(map(int, re.findall(r"(\d+) +\$lut$", log, re.MULTILINE)[-1:]))


def verilog_of(model: Classifier) -> bytes:
    """Of the `comb` core, as `build` writes it."""
    core = build_core(classifier_network(model), Schedule("comb"))
    files = hdl_files(LANGUAGES["verilog"], "core", "comb", core, description(model, False))
    return files["core.v"]


def with_margin(estimate: float) -> int:
    """More LUTs than Yosys has been seen to need for a trained committee of that estimate."""
    return math.ceil(_MARGIN * estimate + _SLACK * math.sqrt(estimate))


def measured_luts(model: Classifier, estimate: float, lut_size: int, budget: int) -> int | None:
    """None without Yosys, and for a core so far within the budget that there is no need."""
    if _FAR_WITHIN * with_margin(estimate) <= budget or not YOSYS.find():
        return None
    return luts_of(verilog_of(model), lut_size)
