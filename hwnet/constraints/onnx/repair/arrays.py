"""The repair on NumPy arrays: the nodes of the ONNX layer, and a solver for what they lack."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import onnxruntime

from hwnet.backends.onnx.graph import OLDEST_OPSET, Graph, tensor
from hwnet.base.bits import Booleans
from hwnet.constraints.costs import Scale, ScoreMatrix
from hwnet.constraints.onnx.attach import as_model
from hwnet.constraints.onnx.repair import emit_values
from hwnet.constraints.plan import Plan
from hwnet.constraints.solvers import best_values

_CELLS_AT_ONCE = 2**23


class ArrayRepair:
    """`columns` holds the variable that each score column stands for, if any."""

    def __init__(self, plan: Plan, columns: Sequence[int | None], scale: Scale) -> None:
        self._plan, self._scale = plan, scale
        self._count = len(plan.constraints.variables)
        self._known = [column for column, variable in enumerate(columns) if variable is not None]
        self._scored = [variable for variable in columns if variable is not None]
        self._solved = [(part.variables, part.constraints()) for part in plan.too_wide]
        graph = Graph(OLDEST_OPSET)
        parts, self._decided = emit_values(graph, plan, columns, "costs")
        values = tensor(graph.op("Concat", *parts, axis=0), np.int32, [None, None])
        self._model = as_model(graph, tensor("costs", np.float64, [None, None]), [values])

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = 1
        model = self._model.SerializeToString()
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_session"}

    def __call__(self, scores: ScoreMatrix) -> tuple[Booleans, Booleans]:
        """`repaired` and `violated`."""
        rows = max(1, _CELLS_AT_ONCE // (self._plan.nodes + 4 * self._count))
        parts = [self._part(scores[at : at + rows]) for at in range(0, len(scores) or 1, rows)]
        repaired, violated = map(np.concatenate, zip(*parts, strict=True))
        return repaired, violated

    def _part(self, scores: ScoreMatrix) -> tuple[Booleans, Booleans]:
        labels, changing = self._scale.costs(scores)
        present = labels[:, self._known].T
        costs = np.zeros((self._count + 1, 2, len(scores)))
        costs[self._scored, 0] = changing[:, self._known].T * present
        costs[self._scored, 1] = changing[:, self._known].T * ~present

        values = np.zeros((self._count, len(scores)), np.bool_)
        if self._decided and len(scores):
            feed = {"costs": costs.reshape(-1, len(scores))}
            values[self._decided] = self._session.run(None, feed)[0]
        for variables, constraints in self._solved:
            for row, gains in enumerate((costs[variables, 0] - costs[variables, 1]).T):
                values[variables, row] = best_values(constraints, gains)
        labels[:, self._known] = values[self._scored].T
        values[self._scored] = present
        return labels, self._plan.constraints.violated(values.T)
