"""The time of `hwnet prove`, beside that of the build. Run as `python -m benchmarks.proof`."""

import json
import tempfile
import time
from pathlib import Path

from sklearn import datasets

import hwnet
from benchmarks.inputs import DATA, NO_DATA, random_context
from hwnet.toolchain.yosys import YOSYS


def trained(name: str) -> hwnet.Classifier:
    samples, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
    return hwnet.SLLPClassifier(random_state=0, holdout=0).fit(samples, labels).model_


def cases():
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


def main() -> None:
    if not DATA.is_dir():
        raise SystemExit(NO_DATA)
    print(YOSYS.version())
    rows = []
    for name, source, options in cases():
        with tempfile.TemporaryDirectory() as scratch:
            start = time.perf_counter()
            hwnet.build(source, Path(scratch, "core"), verify=False, **options)
            built = time.perf_counter()
            proof = hwnet.prove(Path(scratch, "core"), time_limit=180)
        seconds = {"build": round(built - start, 1), "prove": round(time.perf_counter() - built, 1)}
        rows.append({"source": name, **options, "verdict": proof.verdict, **seconds})
        print(*rows[-1].values(), proof.reason or "", flush=True)
    Path("out").mkdir(exist_ok=True)
    Path("out/proof.json").write_text(json.dumps(rows, indent=2))


if __name__ == "__main__":
    main()
