"""The test bench, the constraints, the FuseSoC file and the data sheet, from their templates."""

import json
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from hwnet.base.description import Description, explained, explained_registers
from hwnet.base.identifiers import python_names, vhdl_name
from hwnet.bundle.manifest import Manifest
from hwnet.bundle.vectors import layout_of


def companion(role: str, manifest: Manifest, description: Description, vectors: int) -> str:
    """`vectors` is the number of the test bench's vectors."""
    return (
        _templates()
        .get_template(f"{role}.j2")
        .render(
            core=manifest,
            about=description,
            ports=explained(manifest.ports, manifest.signature, description),
            registers=explained_registers(manifest.register_map) if manifest.bus else [],
            layout=layout_of(manifest.inner),
            count=vectors,
        )
    )


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("hwnet.bundle"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"quoted": _quoted, "vhdl": vhdl_name}
    environment.globals["python_names"] = python_names
    return environment


def _quoted(name: str) -> str:
    """On one line, so that it cannot leave the code block that it stands in."""
    return json.dumps(name, ensure_ascii=not name.isprintable())
