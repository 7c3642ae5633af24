"""The core in each hardware language, and the memory image of a loadable one."""

from collections.abc import Sequence
from functools import partial

from hwnet.backends.hdl.files import LANGUAGES, hdl_files, module_names, myhdl_file
from hwnet.targets.target import Outline, Product, Target
from hwnet.verification.prove import prove_core
from hwnet.verification.side_files import check_image, is_as_written
from hwnet.verification.simulation import simulate_core

PROOF_TOOLS = ("yosys", "python-sat")


def _modules(suffix: str, outline: Outline) -> list[str]:
    return [module + suffix for module in module_names(outline.name, outline.core)]


def _vhdl(product: Product) -> dict[str, bytes]:
    top, arch = product.manifest.top, product.manifest.arch
    return hdl_files(LANGUAGES["vhdl"], top, arch, product.core, product.description)


def _myhdl(product: Product) -> dict[str, str]:
    manifest = product.manifest
    text = myhdl_file(manifest.top, manifest.arch, product.core, product.description)
    return {manifest.names_for("myhdl")[0]: text}


def image_text(image: Sequence[int], attributes: int) -> str:
    """As `$readmemh` reads it."""
    return "".join(f"{word:0{attributes // 4 + 1}x}\n" for word in image)


def _image(product: Product) -> dict[str, str]:
    manifest = product.manifest
    return {f"{manifest.top}.hex": image_text(product.core.image, len(manifest.inputs))}


VERILOG = Target(
    role="verilog",
    title="Verilog",
    names=partial(_modules, ".v"),
    write=lambda product: product.verilog,
    test=partial(simulate_core, "verilog"),
    prove=partial(prove_core, "verilog"),
    tested_with=("pyslang",),
    proved_with=(*PROOF_TOOLS, "pyslang", "iverilog"),
)
VHDL = Target(
    role="vhdl",
    title="VHDL",
    on_request=True,
    names=partial(_modules, ".vhd"),
    write=_vhdl,
    test=partial(simulate_core, "vhdl"),
    prove=partial(prove_core, "vhdl"),
    tested_with=("ghdl",),
    proved_with=(*PROOF_TOOLS, "ghdl"),
)
MYHDL = Target(
    role="myhdl",
    title="MyHDL",
    on_request=True,
    # With this ending, a core called `signal` hides no module of Python's.
    names=lambda outline: f"{outline.name}_myhdl.py",
    write=_myhdl,
    test=partial(simulate_core, "myhdl"),
    prove=partial(prove_core, "myhdl"),
    tested_with=("myhdl",),
    proved_with=(*PROOF_TOOLS, "myhdl"),
)
IMAGE = Target(
    role="image",
    title="memory image",
    names=lambda outline: f"{outline.name}.hex" if outline.core.image else None,
    write=_image,
    compare=partial(is_as_written, "image"),
    test=check_image,
    only_if_thorough=True,
)
