"""A reference model of the source, and a SymbiYosys job that compares the core with it."""

from collections.abc import Iterator
from functools import partial

from msgspec import structs

from hwnet.backends.templates import templates
from hwnet.base.errors import InputError
from hwnet.base.ports import wire_ports
from hwnet.base.signature import runs
from hwnet.bundle.manifest import MANIFEST
from hwnet.targets.target import Outline, Product, Target
from hwnet.verification.benches import icarus
from hwnet.verification.campaign import Campaign, judge_results, run_campaign
from hwnet.verification.inspection import Inspection
from hwnet.verification.plan import Findings
from hwnet.verification.side_files import is_as_written, mismatch

_SECONDS_FOR_A_QUERY, _SECONDS_FOR_A_CHARACTER = 5e-5, 3e-8


def _reference_name(outline: Outline) -> str | None:
    return f"{outline.name}_reference.v" if "sby" in outline.emit else None


def _reference(product: Product) -> dict[str, str]:
    module = f"{product.manifest.top}_reference"
    return {f"{module}.v": product.specification.reference().text(module)}


def _simulate(inspection: Inspection) -> Iterator[Findings]:
    folder, model = inspection.folder, inspection.specification.reference()
    # To a bench it is a `comb` core.
    shape = {"top": f"{folder.manifest.top}_reference", "interface": "wires", "latency": 0}
    manifest = structs.replace(folder.manifest, signature=model.signature, **shape)
    seconds_each = _SECONDS_FOR_A_QUERY + _SECONDS_FOR_A_CHARACTER * model.work
    queries = inspection.queries_at(seconds_each)
    campaign = Campaign(manifest, folder.contents("reference"), queries)
    results = run_campaign(campaign, icarus.plain, seconds_each, inspection.pool)
    yield judge_results("reference", manifest, inspection.plan, queries, results)


def _job(product: Product) -> dict[str, str]:
    manifest, model = product.manifest, product.specification.reference().signature
    if manifest.bus or manifest.arch not in ("comb", "pipelined"):
        option = "--bus" if manifest.bus else f"--arch {manifest.arch}"
        raise InputError(f"--emit sby covers comb and pipelined cores, and not {option}")
    template = templates("hwnet.bundle", "templates").get_template("sby.j2")
    text = template.render(core=manifest, model=model, model_ports=wire_ports(model), runs=runs)
    return {f"{manifest.top}.sby": text}


def _is_unedited(role: str, inspection: Inspection) -> Iterator[Findings]:
    """No test would notice that an assertion is gone."""
    if not inspection.folder.manifest.written:
        yield mismatch(role, MANIFEST, "has the hash of each file", "'written'", "none")
    yield from is_as_written(role, inspection)


REFERENCE = Target(
    role="reference",
    title="reference",
    names=_reference_name,
    write=_reference,
    compare=partial(_is_unedited, "reference"),
    test=_simulate,
    tested_with=("iverilog",),
)
SBY = Target(
    role="sby",
    title="SymbiYosys job",
    on_request=True,
    names=lambda outline: f"{outline.name}.sby",
    write=_job,
    compare=partial(_is_unedited, "sby"),
)
