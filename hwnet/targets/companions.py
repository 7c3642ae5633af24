"""The stored source, and the texts that go with a core."""

from collections.abc import Iterable, Iterator
from functools import partial

from hwnet.backends.templates import templates
from hwnet.base.description import Description, explained, explained_registers
from hwnet.bundle import vectors
from hwnet.bundle.manifest import Manifest
from hwnet.targets.target import Outline, Product, Target, compare_texts, constants_of
from hwnet.verification import side_files
from hwnet.verification.inspection import Inspection, Test
from hwnet.verification.manifest_check import check_manifest
from hwnet.verification.plan import Findings


def _constants_names(outline: Outline) -> list[str] | None:
    suffixes = (".vh", ".vhd") if "vhdl" in outline.emit else (".vh",)
    names = [f"{outline.name}_constants{suffix}" for suffix in suffixes]
    return names if outline.emit or outline.core.registers else None


def _constants(manifest: Manifest, description: Description) -> dict[str, str]:
    constants = constants_of(manifest, description)
    texts = constants.verilog_include(), constants.vhdl_package()
    return dict(zip(manifest.names_for("constants"), texts, strict=False))


def _vectors(product: Product) -> dict[str, str]:
    queries, manifest = product.bench_queries, product.manifest
    answers = product.specification.answers(queries)
    text = vectors.vectors_text(queries, answers, vectors.layout_of(manifest.inner))
    return {manifest.names_for("vectors")[0]: text}


def _from_template(
    role: str, title: str, ending: str, test: Test | None = None, **facts: object
) -> Target:
    def companion(manifest: Manifest, description: Description, vector_count: int) -> str:
        template = templates("hwnet.bundle", "templates").get_template(f"{role}.j2")
        return template.render(
            facts,
            core=manifest,
            about=description,
            ports=explained(manifest.ports, manifest.signature, description),
            registers=explained_registers(manifest.register_map) if manifest.bus else [],
            layout=vectors.layout_of(manifest.inner),
            count=vector_count,
        )

    def write(product: Product) -> dict[str, str]:
        manifest, count = product.manifest, len(product.bench_queries)
        return {manifest.top + ending: companion(manifest, product.description, count)}

    def compare(inspection: Inspection) -> Iterator[Findings]:
        manifest, count = inspection.folder.manifest, len(side_files.vector_lines(inspection))
        fresh = companion(manifest, inspection.description, count)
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
    compare=partial(compare_texts, "constants", _constants),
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


def datasheet(others: Iterable[Target]) -> Target:
    """It says which of the other targets a proof covers."""
    provable = {target.role: target.title for target in others if target.prove}
    return _from_template("datasheet", "data sheet", ".md", provable=provable)
