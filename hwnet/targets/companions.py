"""The stored source, and the texts that go with a core."""

from collections.abc import Iterator
from functools import partial

from hwnet.backends.constants import verilog_include, vhdl_package
from hwnet.base.description import Description
from hwnet.bundle import vectors
from hwnet.bundle.companions import companion
from hwnet.bundle.manifest import Manifest
from hwnet.targets.target import Outline, Product, Target
from hwnet.verification import side_files
from hwnet.verification.inspection import Inspection, Test
from hwnet.verification.manifest_check import check_manifest
from hwnet.verification.plan import Findings


def _constants_names(outline: Outline) -> list[str] | None:
    suffixes = (".vh", ".vhd") if "vhdl" in outline.emit else (".vh",)
    names = [f"{outline.name}_constants{suffix}" for suffix in suffixes]
    return names if outline.emit or outline.core.registers else None


def _constants(manifest: Manifest, description: Description) -> dict[str, str]:
    registers = manifest.register_map if manifest.bus else None
    return {
        name: write(manifest.top, manifest.signature, description, registers)
        for name, write in zip(
            manifest.names_for("constants"), (verilog_include, vhdl_package), strict=False
        )
    }


def _compare_constants(inspection: Inspection) -> Iterator[Findings]:
    for name, fresh in _constants(inspection.folder.manifest, inspection.description).items():
        yield side_files.compare_text("constants", name, fresh, inspection)


def _vectors(product: Product) -> dict[str, str]:
    queries, manifest = product.bench_queries, product.manifest
    answers = product.specification.answers(queries)
    text = vectors.vectors_text(queries, answers, vectors.layout_of(manifest.inner))
    return {manifest.names_for("vectors")[0]: text}


def _from_template(role: str, title: str, ending: str, test: Test | None = None) -> Target:
    def write(product: Product) -> dict[str, str]:
        manifest, count = product.manifest, len(product.bench_queries)
        return {manifest.top + ending: companion(role, manifest, product.description, count)}

    def compare(inspection: Inspection) -> Iterator[Findings]:
        manifest, count = inspection.folder.manifest, len(side_files.vector_lines(inspection))
        fresh = companion(role, manifest, inspection.description, count)
        yield side_files.compare_text(role, manifest.names_for(role)[0], fresh, inspection)

    return Target(
        role=role,
        title=title,
        names=lambda outline: outline.name + ending,
        write=write,
        compare=compare,
        test=test,
        only_if_thorough=True,
    )


SOURCE = Target(
    role="source",
    title="source",
    names=lambda outline: f"{outline.name}.source{outline.source_suffix}",
    write=lambda product: {product.manifest.names_for("source")[0]: product.stored_source},
    compare=check_manifest,
)
CONSTANTS = Target(
    role="constants",
    title="constants",
    names=_constants_names,
    write=lambda product: _constants(product.manifest, product.description),
    compare=_compare_constants,
)
VECTORS = Target(
    role="vectors",
    title="vectors",
    names=lambda outline: f"{outline.name}_tb.hex",
    write=_vectors,
    compare=partial(side_files.is_as_written, "vectors"),
    test=side_files.check_vectors,
    only_if_thorough=True,
)
TESTBENCH = _from_template("testbench", "test bench", "_tb.v", side_files.check_testbench)
CONSTRAINTS = _from_template("constraints", "constraints", ".sdc")
FUSESOC = _from_template("fusesoc", "FuseSoC file", ".core")
DATASHEET = _from_template("datasheet", "data sheet", ".md")
