"""The same function as an ONNX model, a netlist and C, and the driver of a bus."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hwnet.backends.c.driver import c_driver, driver_declarations
from hwnet.backends.c.model import c_model, model_declarations
from hwnet.backends.onnx.model import onnx_model
from hwnet.base.description import Description
from hwnet.base.errors import InputError
from hwnet.base.files import read_bytes
from hwnet.base.signature import Field, pack, unpack
from hwnet.base.stepping import NEXT_STATE, STATE
from hwnet.bundle.folder import BuildFolder
from hwnet.bundle.manifest import Manifest
from hwnet.netlist.file import netlist_bytes
from hwnet.netlist.netlist import Netlist, load
from hwnet.targets.hints import hints_for_c
from hwnet.targets.target import Outline, Product, Target, compare_texts, constants_of
from hwnet.verification import side_files
from hwnet.verification.bus.driver import check_driver
from hwnet.verification.c_model import c_answers
from hwnet.verification.inspection import Inspection
from hwnet.verification.models import Model
from hwnet.verification.plan import Findings, Plan
from hwnet.verification.proof.claims import Failure
from hwnet.verification.proof.prover import Prover

_NETLIST_QUERIES = 64


def _onnx(product: Product) -> dict[str, bytes]:
    top = product.manifest.top
    return {f"{top}.onnx": onnx_model(product.netlist, top).SerializeToString(deterministic=True)}


def _run_onnx(folder: BuildFolder, plan: Plan) -> Findings:
    return plan.check_onnx(folder.file("onnx"))


def _prove_onnx(inspection: Inspection, prover: Prover) -> Failure | None:
    return inspection.specification.prove_onnx(prover, read_bytes(inspection.folder.file("onnx")))


def _run_netlist(inspection: Inspection) -> Iterator[Findings]:
    path, queries = inspection.folder.file("netlist"), inspection.plan.queries[:_NETLIST_QUERIES]
    try:
        answers = _answers(load(path), inspection.specification.inputs, queries)
    except InputError as error:
        yield side_files.mismatch("netlist", path.name, "runs", "answers", error.cause)
    else:
        yield side_files.quietly(inspection.plan.judge("netlist", queries, answers))


def _answers(netlist: Netlist, inputs: Sequence[Field], queries: Sequence[int]) -> list[int]:
    if netlist.quantiser:  # a query holds codes
        netlist = replace(netlist, quantiser=None, types=netlist.input_types)
    shown, state = netlist.wired_outputs, None
    if netlist.stepping:  # its state follows the inputs in a query, and the outputs in an answer
        shown, bits = (*shown, NEXT_STATE), [Field("")] * netlist.vectors[STATE].width
        state = [unpack(bits, query >> netlist.signature.input_width) for query in queries]
    tensors = netlist.run([unpack(inputs, query) for query in queries], state)
    columns = [tensors[tensor].astype(object) for name in shown for tensor in netlist.tensors(name)]
    elements = [Field("", kind.width) for name in shown for kind in netlist.vectors[name].types]
    return [pack(elements, row) for row in np.column_stack(columns)]


def _header(manifest: Manifest, description: Description) -> dict[str, str]:
    top, declarations = manifest.top, []
    if "c" in manifest.files:
        declarations.append(model_declarations(top, manifest.state))
    if manifest.bus:
        declarations.append(driver_declarations(top, manifest.capacity))
    return {f"{top}.h": constants_of(manifest, description).c_header("\n".join(declarations))}


def _c(product: Product) -> dict[str, str]:
    top = product.manifest.top
    return {f"{top}.c": c_model(product.netlist, top)} | _header(
        product.manifest, product.description
    )


def _run_c(folder: BuildFolder, plan: Plan) -> Findings:
    return plan.judge("c", plan.queries, c_answers(folder, plan.queries))


def _prove_c(inspection: Inspection, prover: Prover) -> Failure | None:
    from hwnet.verification.c.model import prove_c  # few builds need a C parser

    if inspection.folder.manifest.arch == "pipelined":
        prover.hints = partial(hints_for_c, inspection.folder)
    return prove_c(inspection.folder, inspection.specification, prover)


def _driver_names(outline: Outline) -> list[str] | None:
    return [f"{outline.name}_driver.c", f"{outline.name}.h"] if outline.core.registers else None


def _driver(manifest: Manifest, description: Description) -> dict[str, str]:
    return {f"{manifest.top}_driver.c": c_driver(manifest.top, manifest.capacity)}


def _driver_and_header(product: Product) -> dict[str, str]:
    facts = product.manifest, product.description
    return _driver(*facts) | _header(*facts)


def _run_driver(inspection: Inspection) -> Iterator[Findings]:
    yield from compare_texts("driver", _header, inspection)
    yield check_driver(inspection.folder, inspection.settings.seed)
    # A run could miss an edit that acts on one rare word.
    yield from compare_texts("driver", _driver, inspection)


_ONNX_MODEL = Model("onnx", "onnxruntime", _run_onnx, _prove_onnx, is_always_run=True)
_C_MODEL = Model("c", "the compiled C", _run_c, _prove_c, is_always_run=False)

ONNX = Target(
    role="onnx",
    title="ONNX",
    names=lambda outline: f"{outline.name}.onnx",
    write=_onnx,
    test=_ONNX_MODEL.test,
    prove=_ONNX_MODEL.prove,
    is_model=True,
    tested_with=("onnxruntime",),
    proved_with=("onnx", "onnxruntime", "python-sat"),
)
NETLIST = Target(
    role="netlist",
    title="netlist",
    names=lambda outline: f"{outline.name}.hwnet",
    write=lambda product: {f"{product.manifest.top}.hwnet": netlist_bytes(product.netlist)},
    compare=partial(side_files.is_as_written, "netlist"),
    test=_run_netlist,
    only_if_thorough=True,
)
C = Target(
    role="c",
    title="C",
    on_request=True,
    names=lambda outline: [f"{outline.name}.c", f"{outline.name}.h"],
    write=_c,
    compare=partial(compare_texts, "c", _header),
    test=_C_MODEL.test,
    prove=_C_MODEL.prove,
    is_model=True,
    tested_with=("cc",),
    proved_with=("pycparser", "cc", "python-sat"),
)
DRIVER = Target(
    role="driver",
    title="driver",
    names=_driver_names,
    write=_driver_and_header,
    compare=_run_driver,
    tested_with=("cc",),
    proved_with=("cc",),
)
