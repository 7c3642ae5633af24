"""The passes, a file for each, in the order in which they run. None changes the function.

A pass on steps replaces a group of layers only where it matches their weights exactly.
"""

from collections.abc import Callable

from hwnet.rtl.ir import Logic, Steps
from hwnet.rtl.passes.branch_on_cuts import branch_on_cuts
from hwnet.rtl.passes.compare_levels import compare_levels
from hwnet.rtl.passes.merge_planes import merge_planes
from hwnet.rtl.passes.narrow_gates import narrow_gates
from hwnet.rtl.passes.order_rules import order_rules
from hwnet.rtl.passes.share_inputs import share_inputs
from hwnet.rtl.passes.skip_copies import skip_copies

BEFORE_LOWERING: list[Callable[[Steps], Steps]] = [
    skip_copies,
    merge_planes,
    order_rules,
    compare_levels,
    branch_on_cuts,
]
AFTER_LOWERING: list[Callable[[Logic], Logic]] = [share_inputs, narrow_gates]
