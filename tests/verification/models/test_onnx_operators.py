"""The prover's meaning of each ONNX operator, against onnxruntime's."""

import random
from math import prod

import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper, shape_inference

from hwnet.verification.onnx.reading import outputs_of, row_of
from hwnet.verification.proof.graph import Graph
from hwnet.verification.proof.limits import Deadline, Inconclusive
from hwnet.verification.proof.numbers import Arithmetic
from hwnet.verification.proof.simulation import Simulation

ROWS, SHAPE, END = 96, (2, 3), 2**63 - 1


class Case:
    """A graph on the inputs `a` and `b`, each N × 2 × 3, whose values have `width` bits."""

    def __init__(self, dtype, width=None):
        self.dtype, self.nodes, self.constants = np.dtype(dtype), [], []
        self.width = width or (1 if dtype is bool else 8 * self.dtype.itemsize)
        self.signed = self.dtype.kind == "i"

    def __call__(self, operator, *inputs, **attributes):
        """A list is a constant of int64, and a plain number one of the inputs' type."""
        names = []
        for given in inputs:
            if not isinstance(given, str):
                value = np.asarray(given, self.dtype if type(given) is int else None)
                given = f"c{len(self.constants)}"
                self.constants.append(numpy_helper.from_array(value, given))
            names.append(given)
        self.nodes.append(helper.make_node(operator, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def model(self):
        code = helper.np_dtype_to_tensor_dtype(self.dtype)
        inputs = [helper.make_tensor_value_info(name, code, ["N", *SHAPE]) for name in "ab"]
        graph = helper.make_graph(self.nodes, "case", inputs, [], self.constants)
        model = helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", 13)])
        last = shape_inference.infer_shapes(model).graph.value_info[-1]
        model.graph.output.append(last)
        return model.SerializeToString(), last.name

    def read(self, shape):
        arithmetic = Arithmetic(Graph(), Deadline.after(600))
        words = {x: [arithmetic.graph.variables(self.width) for _ in range(6)] for x in "ab"}
        feeds = {
            x: row_of([arithmetic.of_word(w, self.signed) for w in words[x]], self.dtype, SHAPE)
            for x in "ab"
        }
        content, name = self.model()
        return arithmetic, words, outputs_of(content, arithmetic, feeds, {name: shape})[name]

    def check(self):
        rng, low = random.Random(0), -(1 << self.width - 1) if self.signed else 0
        high = low + (1 << self.width) - 1
        usual = [low, high, low + 1, high - 1, 0, 1, max(low, -1)]
        values = {
            x: [rng.choice([rng.choice(usual), rng.randint(low, high)]) for _ in range(6 * ROWS)]
            for x in "ab"
        }
        feeds = {x: np.array(values[x], self.dtype).reshape(ROWS, *SHAPE) for x in "ab"}
        (right,) = onnxruntime.InferenceSession(self.model()[0]).run(None, feeds)

        arithmetic, words, numbers = self.read(right.shape[1:])
        given = {
            bit >> 1: sum((value >> place & 1) << row for row, value in enumerate(values[x][at::6]))
            for x in "ab"
            for at, word in enumerate(words[x])
            for place, bit in enumerate(word)
        }
        simulation = Simulation(arithmetic.graph, ROWS, given)
        columns = right.reshape(ROWS, prod(right.shape[1:])).T.tolist()
        for number, column in zip(numbers, columns, strict=True):
            assert number.low <= min(column) <= max(column) <= number.high
            planes = simulation.signatures(arithmetic.word(number, 66))
            got = [sum((x >> row & 1) << at for at, x in enumerate(planes)) for row in range(ROWS)]
            assert got == [int(value) % 2**66 for value in column]
            for bound in map(int, column[:3]):
                reached = sum((value >= bound) << row for row, value in enumerate(column))
                assert simulation[arithmetic.reaches(number, bound)] == reached


def convolution(op):
    rng, one, zero = np.random.default_rng(0), np.float32(1), np.uint8(0)
    image = op("Transpose", op("Reshape", "a", [1, -1, 1, 6]), perm=[0, 3, 1, 2])
    kernel = (
        rng.integers(-128, 128, (8, 6, 1, 1), np.int8) // np.int8([1, 64] * 4)[:, None, None, None]
    )
    bias = np.int32([200, 0, -9, 1, 100, -1, 0, 2])
    sums = op("QLinearConv", image, one, zero, kernel, one, np.int8(0), one, zero, bias)
    op("Reshape", op("Transpose", sums, perm=[0, 2, 3, 1]), [-1, 8])


def long_sum(op):
    low = op("Add", op("Mul", op("Mod", "a", 16), 7), op("Mod", "b", 16))
    carry = op("Div", op("Sub", low, op("Mod", low, 16)), 16)
    op("Div", op("Add", op("Sub", op("Div", "a", 16), op("Div", "b", 4)), carry), 8)


def loop(op, trips=9, stop=None):
    """It smears the bits of `a` to the right, one place at a time."""
    inner = Case(bool)
    inner.constants = op.constants
    inner.nodes = [None] * 100  # so that its names are its own
    moved = inner("Gather", "state", [0, 0, 1], axis=2)
    following = inner("Or", "state", moved)
    changes = inner("Cast", inner("Xor", "state", stop or following), to=TensorProto.INT32)
    goes_on = inner("Cast", inner("ReduceMax", changes, keepdims=0), to=TensorProto.BOOL)
    flag, bits, info = (
        (TensorProto.BOOL, []),
        (TensorProto.BOOL, [None, *SHAPE]),
        helper.make_tensor_value_info,
    )
    given = [info("step", TensorProto.INT64, []), info("proceed", *flag), info("state", *bits)]
    results = [info(goes_on, *flag), info(following, *bits)]
    body = helper.make_graph(inner.nodes[100:], "body", given, results)
    op("Reshape", op("Loop", np.int64(trips), np.True_, "a", body=body), [-1, 6])


def as_float(op, name):
    return op("Cast", name, to=TensorProto.FLOAT)


ON_INTEGERS = {
    **{
        name: lambda op, name=name: op(name, "a", "b")
        for name in [
            "Add",
            "Sub",
            "Max",
            "Min",
            "Equal",
            "Greater",
            "GreaterOrEqual",
            "Less",
            "LessOrEqual",
        ]
    },
    "Neg": lambda op: op("Neg", "a"),
    "Mul by a constant": lambda op: op("Mul", "a", -77),
    "Div": lambda op: op("Div", "a", 4),
    "Mod": lambda op: op("Mod", "a", 8),
    "Clip": lambda op: op("Clip", "a", -2, 5),
    "Where": lambda op: op("Where", op("Less", "a", 1), "a", "b"),
    "ArgMax": lambda op: op("ArgMax", "a", axis=-1),
    "ReduceMax": lambda op: op("ReduceMax", "a", axes=[2, 1], keepdims=0),
    "ReduceMin": lambda op: op("ReduceMin", "a", axes=[1]),
    "a long sum": long_sum,
    **{
        f"Cast to {name}": lambda op, name=name: op("Cast", "a", to=getattr(TensorProto, name))
        for name in ["BOOL", "INT8", "UINT8", "INT16", "UINT32", "INT32", "UINT64"]
    },
}
OTHERS = {
    **{x: (bool, 1, lambda op, x=x: op(x, "a", "b")) for x in ("And", "Or", "Xor", "Equal")},
    "Not": (bool, 1, lambda op: op("Not", "a")),
    "Loop": (bool, 1, loop),
    "a Loop that is cut short": (bool, 1, lambda op: loop(op, trips=1)),
    "QLinearConv": (np.uint8, 1, convolution),
    "ArgMax of bits": (np.uint8, 1, lambda op: op("ArgMax", "a", axis=2, keepdims=0)),
    "Mul": (np.int32, 5, lambda op: op("Mul", "a", "b")),
    "Mul that wraps": (np.int32, 18, lambda op: op("Mul", "a", "b")),
    "ReduceSum": (np.int32, 29, lambda op: op("ReduceSum", "a", [2], keepdims=0)),
    "floats": (
        np.int32,
        20,
        lambda op: op(
            "Round", op("Sub", op("Mul", as_float(op, "a"), np.float32(7)), as_float(op, "b"))
        ),
    ),
    "IsNaN": (np.int32, 3, lambda op: op("IsNaN", as_float(op, "a"))),
}
MOVES = {
    "Transpose": lambda op: op("Transpose", op("Transpose", "a"), perm=[2, 0, 1]),
    "Reshape": lambda op: op("Reshape", "a", [-1, 3, 1, 2]),
    "Squeeze": lambda op: op("Squeeze", op("Unsqueeze", "a", [0, -1]), [0]),
    "Concat": lambda op: op("Concat", "a", op("Identity", "b"), "a", axis=-2),
    "Gather": lambda op: op(
        "Transpose", op("Gather", op("Transpose", "a"), [[2, -3], [1, 1]]), perm=[3, 0, 1, 2]
    ),
    "Slice": lambda op: op("Slice", "a", [-2, 1], [99, END], [2, 1]),
    "Pad": lambda op: op("Slice", op("Pad", "a", [2, 1, 0, 0, 0, 2]), [2], [END]),
    "Expand": lambda op: op("Expand", np.int32([4, 5, 6]), op("Shape", "a")),
    "broadcasting": lambda op: op("Add", op("Slice", "a", [1], [2], [2]), np.int32([[1, 2]])),
    "Constant": lambda op: op(
        "Add", "a", op("Constant", value=numpy_helper.from_array(np.int32(3)))
    ),
}


@pytest.mark.parametrize(("dtype", "width"), [(np.int32, 3), (np.int32, 32), (np.int64, 64)])
def test_integer_operators_agree_with_onnxruntime_overflow_included(dtype, width):
    for name, write in ON_INTEGERS.items():
        print(name)
        write(case := Case(dtype, width))
        case.check()


@pytest.mark.parametrize("name", [*OTHERS, *MOVES])
def test_other_operators_agree_with_onnxruntime(name):
    dtype, width, write = OTHERS.get(name) or (np.int32, 4, MOVES[name])
    write(case := Case(dtype, width))
    case.check()


def padded(op, name):
    return op("Pad", name, [1, 0, 0, 0, 0, 0])


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda op: op("Add", "a", op("ReduceSum", "b", [0])), "batch"),
        (lambda op: op("Add", "a", op("ReduceMax", "b")), "batch"),
        (lambda op: op("Add", "a", op("ReduceMin", "b")), "batch"),
        (lambda op: op("Add", "a", op("Gather", "b", [0])), "batch"),
        (lambda op: op("Add", "a", op("Slice", "b", [0], [1])), "batch"),
        (lambda op: op("Slice", "a", [0], [100_000]), "batch"),
        (lambda op: op("Slice", padded(op, "a"), [0], [-1]), "batch"),
        (lambda op: op("Add", padded(op, "a"), "b"), "batch"),
        (lambda op: op("Concat", "a", "b", axis=0), "batch"),
        (lambda op: op("Reshape", op("Transpose", "a"), [-1, 2, 3]), "batch"),
        (lambda op: op("Add", "a", op("Unsqueeze", "b", [1])), "batch"),
        (lambda op: op("Add", "a", op("Cast", op("Shape", "b"), to=TensorProto.INT32)), "batch"),
        (lambda op: padded(op, "a"), "wrong shape"),
        (lambda op: op("ReduceSum", "a", [2]), "ReduceSum 'n0': a value may reach"),
        (lambda op: as_float(op, "a"), "Cast 'n0': a value may reach"),
        (lambda op: op("Div", "a", "b"), "divisor"),
        (lambda op: op("Div", "a", 0), "divisor"),
        (lambda op: op("Mod", "a", 4, fmod=1), "attribute 'fmod'"),
        (lambda op: op("ArgMax", "a", axis=1, select_last_index=1), "'select_last_index'"),
        (lambda op: op("Pad", "a", [0] * 6, mode="edge"), "attribute 'mode'"),
        (lambda op: op("Pad", "a", [0] * 6, 5), "Pad 'n0': this choice of inputs"),
        (lambda op: op("Sign", "a"), "operator 'Sign'"),
    ],
)
def test_what_one_row_cannot_stand_for_or_is_not_modelled_is_named(write, cause):
    write(case := Case(np.int32))
    with pytest.raises(Inconclusive, match=cause):
        case.read(SHAPE)


def test_a_loop_may_stop_only_at_a_fixed_point():
    loop(case := Case(bool), stop="b")
    with pytest.raises(Inconclusive, match="batch"):
        case.read((6,))
