"""`attach --repair` beside RC2, a MaxSAT solver, on one thread.

Run as `python -m benchmarks.repair`. The scores are synthetic: valid label sets under noise.
"""

import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
import onnx.parser
import onnxruntime
from pysat.examples.rc2 import RC2, RC2Stratified
from pysat.formula import CNF, WCNF
from sklearn.metrics import f1_score

import hwnet
from benchmarks.inputs import DATA, NO_DATA

BATCH = 1000
ROUNDS = 3
SOLVED_ROWS_OF_LARGE = 20
COST_COLUMNS = "Labels | Clauses | Nodes | Attach, s | kB | ONNX, ms | NumPy, ms | RC2, ms | Ratio"
QUALITY_COLUMNS = "Broken before | Broken after | F1 before | F1 after | RC2's F1 | Optimal rows"


def clauses_of(path: Path) -> list[list[int]]:
    if path.suffix in (".cnf", ".dimacs"):
        return CNF(from_file=str(path)).clauses
    rules = hwnet.read(path).rules
    return [[*(-a - 1 for a in left), *(b + 1 for b in right)] for left, right, _ in rules]


def sources(folder: Path) -> Iterator[tuple[str, Path] | tuple[str, Path, str]]:
    rules = DATA / "rules"
    yield "ROAD-R", rules / "road.cnf"
    yield "Berkeley DB", rules / "berkeleydb.dimacs"
    random = np.random.default_rng(0)
    signs = random.choice([-1, 1], (100, 3))
    clauses = [((random.choice(40, 3, replace=False) + 1) * own).tolist() for own in signs]
    CNF(from_clauses=clauses).to_file(str(folder / "random.cnf"))
    yield "Random 3-SAT", folder / "random.cnf"
    yield "GO slim", rules / "goslim.obo"
    yield "FunCat", rules / "funcat.rules"
    yield "Gene Ontology", rules / "gene-ontology.rules"
    yield "Gene Ontology, greedily", rules / "gene-ontology.rules", "greedy"


def synthetic(repairer: hwnet.Repairer) -> tuple[np.ndarray, np.ndarray]:
    """Valid rows, grown from about three labels each, and calibrated scores of them."""
    random = np.random.default_rng(0)
    shape = (BATCH, len(repairer.labels))
    wishes = np.where(
        random.random(shape) < 3 / shape[1], 0.999999, random.uniform(0.3, 0.49, shape)
    )
    truth = repairer(wishes).repaired
    # The two classes are Gaussians 3.5 deviations apart.
    evidence = random.normal(np.where(truth, 1.75, -1.75))
    prior = np.log(truth.mean() / (1 - truth.mean()))
    return truth, (1 / (1 + np.exp(-3.5 * evidence - prior))).clip(1e-9, 1 - 1e-7).astype(
        np.float32
    )


def solved(solver: type, clauses: list[list[int]], gains: np.ndarray) -> tuple[np.ndarray, float]:
    """Each row's optimum, and the CPU seconds for a row. The hard clauses are shared."""
    formula = WCNF()
    formula.extend(clauses)
    formula.nv = gains.shape[1]
    rows, start = [], time.process_time()
    for row in gains.tolist():
        formula.soft = [[number if gain > 0 else -number] for number, gain in enumerate(row, 1)]
        formula.wght = [1 + round(abs(gain) * 1e6) for gain in row]
        with solver(formula) as rc2:
            rows.append(rc2.compute())
    return np.array(rows) > 0, (time.process_time() - start) / len(gains)


def breaking(clauses: list[list[int]], rows: np.ndarray) -> float:
    met = [np.any([rows[:, abs(x) - 1] == (x > 0) for x in clause], axis=0) for clause in clauses]
    return 1 - float(np.all(met, axis=0).mean())


def milliseconds(call) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        call()
        times.append(1000 * (time.process_time() - start))
    return median(times)


def measured(name: str, path: Path, method: str = "optimal") -> tuple[list[object], list[object]]:
    repairer = hwnet.Repairer(path, repair_method=method)
    width = len(repairer.labels)
    host = onnx.parser.parse_model(
        '<ir_version: 7, opset_import: ["": 13]>'
        f"host (float[N, {width}] x) => (float[N, {width}] p) {{ p = Identity(x) }}"
    )
    start = time.process_time()
    model = hwnet.attach(host, path, repairer.labels, repair=True, repair_method=method)
    attaching = time.process_time() - start

    truth, scores = synthetic(hwnet.Repairer(path))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    (repaired,) = session.run(["repaired"], {"x": scores})
    assert np.array_equal(repaired, repairer(scores).repaired)
    ours = milliseconds(lambda: session.run(None, {"x": scores}))
    arrays = milliseconds(lambda: repairer(scores))

    clauses, rows = clauses_of(path), BATCH if width < 1000 else SOLVED_ROWS_OF_LARGE
    gains = np.log(scores[:rows].astype(float) / (1 - scores[:rows].astype(float)))
    faster = min((RC2, RC2Stratified), key=lambda solver: solved(solver, clauses, gains[:10])[1])
    best, seconds = solved(faster, clauses, gains)
    optimal = np.sum(((best.astype(int) - repaired[:rows]) * gains).sum(axis=1) < 1e-4)
    theirs = 1000 * BATCH * seconds

    present = scores >= 0.5
    cost = [name, f"{width:,}", f"{len(clauses):,}", f"{repairer.nodes:,}"]
    cost += [f"{attaching:.1f}", f"{(model.ByteSize() - host.ByteSize()) // 1000:,}"]
    cost += [f"{ours:,.1f}", f"{arrays:,.0f}", f"{theirs:,.0f}", f"{theirs / ours:.0f}"]
    quality = [name, *(f"{breaking(clauses, own):.0%}" for own in (present, repaired))]
    quality += [f"{f1_score(truth, own, average='micro'):.3f}" for own in (present, repaired)]
    quality += [f"{f1_score(truth[:rows], best, average='micro'):.3f}", f"{optimal:,} of {rows:,}"]
    return cost, quality


def main() -> None:
    if not DATA.is_dir():
        sys.exit(NO_DATA)
    warnings.simplefilter("ignore", hwnet.HwnetWarning)
    with tempfile.TemporaryDirectory() as folder:
        costs, qualities = zip(
            *(measured(*source) for source in sources(Path(folder))), strict=True
        )
    for header, rows in ((COST_COLUMNS, costs), (QUALITY_COLUMNS, qualities)):
        print(f"| Constraints | {header} |\n|---{'|--:' * (header.count('|') + 1)}|")
        print(*("| " + " | ".join(row) + " |" for row in rows), sep="\n", end="\n\n")


if __name__ == "__main__":
    main()
