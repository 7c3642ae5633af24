"""What a folder's C model must define, and the proof of it."""

from collections.abc import Sequence

from pycparser import c_ast
from pycparser.c_generator import CGenerator

from hwnet.bundle.folder import BuildFolder
from hwnet.bundle.manifest import Manifest
from hwnet.verification.c.execution import Execution, Variable, bytes_of
from hwnet.verification.c.integers import BYTE
from hwnet.verification.c.source import parsed
from hwnet.verification.proof.claims import ANSWER_IS_RIGHT, Claim, Failure, Transfer
from hwnet.verification.proof.graph import FALSE, TRUE, constant
from hwnet.verification.proof.limits import Inconclusive
from hwnet.verification.proof.prover import Prover
from hwnet.verification.specification import Specification

_STATE = "state->bits"
_RUN = "void {top}_run(const uint8_t *in, uint8_t *out)"
_STEP = "void {top}_step({top}_state *state, const uint8_t *in, uint8_t *out)"
_STATE_TYPE = "typedef struct {{ uint8_t bits[{size}]; }} {top}_state"
_RESET = "void {top}_reset({top}_state *state)"


def prove_c(folder: BuildFolder, specification: Specification, prover: Prover) -> Failure | None:
    """A clocked program's state follows the query and the answer, and its spare bits stay 0."""
    manifest, graph = folder.manifest, prover.graph
    inputs = graph.variables(manifest.input_width)
    spare, state = graph.variables(-len(inputs) % 8), graph.variables(manifest.state_width)
    arrays = {
        "in": bytes_of(inputs + spare, is_const=True),
        "out": [Variable.unset(BYTE) for _ in range(0, manifest.output_width, 8)],
    }
    if state:
        arrays[_STATE] = bytes_of(state + constant(0, -len(state) % 8), is_const=False)
    execution = Execution(graph, prover.deadline, arrays)
    unit = parsed(folder.contents("c"), folder.file("c").name, prover.deadline)
    answering, *resetting = _bodies(unit, manifest)
    execution.run(answering)
    for body in resetting:
        reset = Execution(
            graph, prover.deadline, {_STATE: [Variable.unset(BYTE) for _ in arrays[_STATE]]}
        )
        reset.run(body)
        if graph.any([*reset.final(_STATE), *reset.hazards]) != FALSE:
            raise Inconclusive(f"{manifest.top}_reset does not plainly clear the state")
    prover.words = execution.words
    prover.assumptions.append("C's int has 32 bits")

    out, following = execution.final("out"), execution.final(_STATE) if state else []
    given = out[: manifest.output_width] + following[: len(state)]
    answer = graph.substituted(given, {bit >> 1: TRUE for bit in spare})
    untidy = [graph.unequal(answer, given), *out[manifest.output_width :], *following[len(state) :]]
    # A run inverts the spare bits of a query, and has none where there is a state.
    query = inputs + (state or [bit ^ 1 for bit in spare])
    claims = [Claim(ANSWER_IS_RIGHT, (each,), query) for each in untidy]
    claims += (Claim(what, (happens,), query) for happens, what in execution.hazards.items())
    return specification.prove(prover, Transfer(inputs + state, answer)) or prover.check(claims)


def _bodies(unit: Sequence[c_ast.Node], manifest: Manifest) -> list[c_ast.Node]:
    """Of the function that answers, and of any reset. Only prototypes may stand beside them."""
    names = {"top": manifest.top, "size": -(-manifest.state_width // 8)}
    forms = (_STEP, _RESET, _STATE_TYPE) if manifest.stepped else (_RUN,)
    wanted = [form.format(**names) for form in forms]
    own = {
        f"{manifest.top}_{name}" for name in (("step", "reset") if manifest.stepped else ("run",))
    }
    found: dict[str, c_ast.Node] = {}
    for node in unit:
        heading = node.decl if isinstance(node, c_ast.FuncDef) else node
        text = " ".join(CGenerator().visit(heading).split())
        if isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl):
            if text in wanted or node.name not in own:
                continue
        elif text in wanted and text not in found:
            found[text] = node
            continue
        raise Inconclusive(f"{node.coord}: {text[:60]!r} is not supported")
    if missing := [each for each in wanted if each not in found]:
        raise Inconclusive(f"it does not define {missing[0]!r}")
    return [node.body for node in map(found.get, wanted) if isinstance(node, c_ast.FuncDef)]
