"""The CPU time of the proofs of the Verilog, the ONNX file and the C.

Run as `python -m benchmarks.proof`, or with the files of sources to prove just those.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from sklearn import datasets

import hwnet
from benchmarks.inputs import DATA, NO_DATA, random_context, shared_filter
from hwnet.api.folders import OpenBuild
from hwnet.targets import TARGETS
from hwnet.toolchain.yosys import YOSYS


def trained(name: str) -> hwnet.Classifier:
    samples, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
    return hwnet.SLLPClassifier("gradient", random_state=0, holdout=0).fit(samples, labels).model_


def cases(scratch: Path):
    (scratch / "acl1.csv").write_text(shared_filter("acl1"), "utf-8")
    yield "acl1", scratch / "acl1.csv", {"first_match": True}
    for path in sorted((DATA / "contexts").iterdir()):
        yield path.name, hwnet.read(path), {}
    yield "1000 × 100", random_context(1000, 100), {}
    yield "animals.rules", Path("examples/animals.rules"), {}
    funcat, mushroom = DATA / "rules/funcat.rules", DATA / "contexts/mushroom.cxt"
    for options in ({}, {"network": "negative"}, {"network": "rules", "arch": "recurrent"}):
        yield "funcat.rules", funcat, options
    yield "gene-ontology.rules", DATA / "rules/gene-ontology.rules", {}
    for name in ("iris", "wine"):
        yield name, trained(name), {}
    yield "iris", trained("iris"), {"arch": "pipelined"}
    yield "1000 × 100", random_context(1000, 100), {"optimize": False}
    for arch in ("tied", "pipelined", "scan"):
        yield "mushroom.cxt", mushroom, {"arch": arch}


def timed_proofs(source, folder: Path, options) -> dict[str, object]:
    """The ONNX file and the C do not depend on the architecture."""
    roles = ["verilog"] if "arch" in options else ["verilog", "onnx", "c"]
    hwnet.build(source, folder, verify=False, emit=roles[2:], **options)
    results = {}
    for role in roles:
        inspection, start = OpenBuild(folder).inspection(), sum(os.times()[:4])
        proof = TARGETS[role].prove(inspection)
        results[role] = proof.reason or proof.verdict, round(sum(os.times()[:4]) - start, 1)
    return results


def main() -> None:
    if not DATA.is_dir():
        raise SystemExit(NO_DATA)
    print(YOSYS.version())
    rows, given = [], [(name, Path(name), {}) for name in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as scratch:
        for number, (name, source, options) in enumerate(given or cases(Path(scratch))):
            proofs = timed_proofs(source, Path(scratch, str(number)), options)
            rows.append({"source": name, **options, **proofs})
            print(rows[-1], flush=True)
    Path("out").mkdir(exist_ok=True)
    Path("out/proof.json").write_text(json.dumps(rows, indent=2))


if __name__ == "__main__":
    main()
