"""What a folder's C model must define, and the proof of it."""

from collections.abc import Mapping, Sequence

from pycparser import c_ast
from pycparser.c_generator import CGenerator

from hwnet.bundle.folder import BuildFolder
from hwnet.verification.c.execution import Execution, Variable, bytes_of
from hwnet.verification.c.integers import BYTE
from hwnet.verification.c.source import parsed
from hwnet.verification.inspection import OnlyTested
from hwnet.verification.proof.claims import ANSWER_IS_RIGHT, Claim, Failure, Transfer
from hwnet.verification.proof.graph import TRUE
from hwnet.verification.proof.limits import Inconclusive
from hwnet.verification.proof.prover import Prover
from hwnet.verification.specification import Specification


def prove_c(folder: BuildFolder, specification: Specification, prover: Prover) -> Failure | None:
    manifest, graph = folder.manifest, prover.graph
    if manifest.stepped:
        raise OnlyTested(f"{manifest.top}.c is right beyond the traces that it passed")
    signature = f"void {manifest.top}_run(const uint8_t *in, uint8_t *out)"
    padded = graph.variables(8 * -(-manifest.input_width // 8))
    arrays = {
        "in": bytes_of(padded, is_const=True),
        "out": [Variable.unset(BYTE) for _ in range(0, manifest.output_width, 8)],
    }
    execution = Execution(graph, prover.deadline, arrays)
    try:
        unit = parsed(folder.contents("c"), folder.file("c").name, prover.deadline)
        execution.run(_bodies(unit, [signature])[signature])
    except RecursionError:
        raise Inconclusive("it is nested too deeply") from None
    prover.words = execution.words
    prover.assumptions.append("C's int has 32 bits")

    # The spare bits of a query count as inverted, since a run sets them unless told otherwise.
    x, spare = padded[: manifest.input_width], padded[manifest.input_width :]
    out, query = execution.final("out"), x + [bit ^ 1 for bit in spare]
    answer = out[: manifest.output_width]
    if spare:
        answer = graph.substituted(answer, {bit >> 1: TRUE for bit in spare})
    untidy = [graph.unequal(answer, out[: len(answer)]), graph.any(out[len(answer) :])]
    failure = specification.prove(prover, Transfer(x, answer))
    failure = failure or prover.check([Claim(ANSWER_IS_RIGHT, (each,), query) for each in untidy])
    hazards = [Claim(what, (happens,), query) for happens, what in execution.hazards.items()]
    return failure or prover.check(hazards)


def _bodies(unit: Sequence[c_ast.Node], signatures: Sequence[str]) -> Mapping[str, c_ast.Node]:
    """Of just these functions. Beside them, there may only be prototypes."""
    names, bodies = {each.split("(")[0].split()[-1] for each in signatures}, {}
    for node in unit:
        declared = node.decl if isinstance(node, c_ast.FuncDef) else node
        text = " ".join(CGenerator().visit(declared).split())
        is_prototype = isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl)
        if isinstance(node, c_ast.FuncDef) and text in signatures and text not in bodies:
            bodies[text] = node.body
        elif not is_prototype or (node.name in names and text not in signatures):
            place = f"{node.coord.file}:{node.coord.line}"
            raise Inconclusive(f"{place}: {text[:60]!r} is not supported")
    if missing := [each for each in signatures if each not in bodies]:
        raise Inconclusive(f"it does not define {missing[0]}")
    return bodies
