"""A reference model of the source, and a SymbiYosys job that compares the core with it."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from msgspec import structs

from hwnet.backends.templates import templates
from hwnet.base.errors import InputError
from hwnet.base.ports import Port
from hwnet.base.signature import runs
from hwnet.bundle.manifest import MANIFEST, Manifest
from hwnet.targets.target import Outline, Product, Target
from hwnet.verification.benches import icarus
from hwnet.verification.campaign import Campaign, judge_results, run_campaign
from hwnet.verification.inspection import Inspection
from hwnet.verification.plan import Findings
from hwnet.verification.reference import SteppedReference
from hwnet.verification.side_files import is_as_written, mismatch
from hwnet.verification.steps.reference import check_steps

_SECONDS_FOR_A_QUERY, _SECONDS_FOR_A_CHARACTER = 5e-5, 3e-8


def _reference_name(outline: Outline) -> str | None:
    return f"{outline.name}_reference.v" if "sby" in outline.emit else None


def _reference(product: Product) -> dict[str, str]:
    module = f"{product.manifest.top}_reference"
    return {f"{module}.v": product.specification.reference().text(module)}


def _simulate(inspection: Inspection) -> Iterator[Findings]:
    folder, model = inspection.folder, inspection.specification.reference()
    if isinstance(model, SteppedReference):
        yield check_steps(inspection, model)
        return
    # To a bench it is a `comb` core.
    shape = {"top": f"{folder.manifest.top}_reference", "interface": "wires", "latency": 0}
    manifest = structs.replace(folder.manifest, signature=model.signature, **shape)
    seconds_each = _SECONDS_FOR_A_QUERY + _SECONDS_FOR_A_CHARACTER * model.work
    queries = inspection.queries_at(seconds_each)
    campaign = Campaign(manifest, folder.contents("reference"), queries)
    results = run_campaign(campaign, icarus.plain, seconds_each, inspection.pool)
    yield judge_results("reference", manifest, inspection.plan, queries, results)


class _Links(NamedTuple):
    """The registers that the job looks into, as further ports, and what it asserts of them."""

    core: list[Port]
    model: list[Port]
    claims: list[str]


def _links(manifest: Manifest, model: SteppedReference, verilog: str) -> _Links:
    links, state = _Links([], [], []), manifest.state or []
    # A register that nothing reads is not in the Verilog.
    present = set(re.findall(r"(?m)^reg (?:\[.*\] )?(\w+)", verilog))
    for place, register in enumerate(state):
        if register.name in present:
            links.core.append(Port(register.name, "output", register.width))
            links.claims.append(f"core_{register.name} <= 64'd{model.limits[place]}")
    for name, width, place, value in model.hints:
        if state[place].name in present:
            links.model.append(Port(name, "output", width))
            claimed = value.format(f"core_{state[place].name}")
            links.claims.append(f"model_rst || model_{name} == ({claimed})")
    for name, stages in (manifest.synchronisers or {}).items():
        for own, other in zip(stages, model.synchronisers[name], strict=True):
            links.core.append(Port(own, "output", 1))
            links.model.append(Port(other, "output", 1))
            links.claims.append(f"core_{own} == model_{other}")
    if (divider := manifest.divider) and divider.name in present:
        links.core.append(Port(divider.name, "output", divider.width))
        links.claims.append(f"model_rst || core_{divider.name} == cycle")
        links.claims.append(f"cycle < 64'd{manifest.cycles_per_step}")
    return links


def _job(product: Product) -> dict[str, str]:
    manifest, model = product.manifest, product.specification.reference()
    if manifest.bus or manifest.arch not in ("comb", "pipelined"):
        option = "--bus" if manifest.bus else f"--arch {manifest.arch}"
        raise InputError(f"--emit sby covers comb and pipelined cores, and not {option}")
    links = _Links([], [], [])
    if isinstance(model, SteppedReference):
        links = _links(manifest, model, b"".join(product.verilog.values()).decode())
    template = templates("hwnet.bundle", "templates").get_template("sby.j2")
    text = template.render(
        core=manifest,
        model=model,
        has_properties=bool(product.description.properties),
        links=links,
        runs=runs,
    )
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
