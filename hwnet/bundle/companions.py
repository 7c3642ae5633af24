"""The files that go with a core: test bench, vectors, constraint, FuseSoC file and data sheet."""

import json
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from hwnet.bundle.manifest import Manifest
from hwnet.bundle.ports import ports_of
from hwnet.bundle.vectors import vector_count, vectors_of, vectors_text
from hwnet.formats import Source

_ENDINGS = {
    "testbench": "_tb.v",
    "vectors": "_tb.hex",
    "constraints": ".sdc",
    "fusesoc": ".core",
    "datasheet": ".md",
}


def companion_names(top: str) -> dict[str, str]:
    """By their roles in the manifest."""
    return {role: top + ending for role, ending in _ENDINGS.items()}


def companions(manifest: Manifest, source: Source, verilog_bytes: int) -> dict[str, bytes]:
    vectors = vectors_of(source, manifest.input_width, vector_count(manifest, verilog_bytes))
    facts = {"core": manifest, "ports": ports_of(manifest), "count": len(vectors)}
    texts = {
        role: vectors_text(vectors, manifest)
        if role == "vectors"
        else _templates().get_template(f"{role}.j2").render(facts)
        for role in _ENDINGS
    }
    return {manifest.files[role]: text.encode() for role, text in texts.items()}


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("hwnet.bundle"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["quoted"] = _quoted
    return environment


def _quoted(name: str) -> str:
    """On one line, so that it cannot leave the code block that it stands in."""
    return json.dumps(name, ensure_ascii=not name.isprintable())
