"""Writes the generated files of hdl/ and exports/: `python -m scripts.regenerate_examples`."""

import tempfile
from pathlib import Path
from typing import Any

import hwnet

ROOT = Path(__file__).parent.parent

# The module's name, its source in examples/, and the options of `hwnet.build`.
CORES: list[tuple[str, str, dict[str, Any]]] = [
    ("animals", "animals.rules", {}),
    ("animals_pipelined", "animals.rules", {"arch": "pipelined"}),
    ("shapes", "shapes.cxt", {"arch": "scan", "loadable": True, "capacity": 16}),
    ("pumps", "pumps.sllp", {"arch": "pipelined"}),
]


def generated_files() -> dict[Path, bytes]:
    files = {}
    for name, source, options in CORES:
        with tempfile.TemporaryDirectory() as out:
            hwnet.build(ROOT / "examples" / source, out, name=name, verify=False, **options)
            wanted = [f"hdl/{name}.v"]
            # These do not depend on the architecture, so each source has them once.
            if name == Path(source).stem:
                wanted += [f"exports/{name}.hwnet", f"exports/{name}.onnx"]
            files |= {ROOT / path: Path(out, Path(path).name).read_bytes() for path in wanted}
    return files


if __name__ == "__main__":
    for path, content in generated_files().items():
        path.write_bytes(content)
        print(path.relative_to(ROOT))
