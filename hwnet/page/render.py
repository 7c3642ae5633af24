"""Putting the page together."""

from hwnet.base.description import Description, explained, explained_registers
from hwnet.bundle.folder import BuildFolder
from hwnet.page.part import Part, rendered
from hwnet.synthesis.figures import Synthesis
from hwnet.verification.status import status_of
from hwnet.verification.verdict import Proof, Verification


def render(folder: BuildFolder, description: Description, part: Part) -> str:
    manifest = folder.manifest
    return rendered(
        __package__,
        "report.html.j2",
        core=manifest,
        about=description,
        ports=explained(manifest.ports, manifest.signature, description),
        registers=explained_registers(manifest.register_map) if manifest.bus else [],
        part=part,
        folder=folder,
        hashes=folder.hashes(),
        status=status_of(folder),
        verify=folder.read_report("verify", Verification),
        prove=folder.read_report("prove", Proof),
        synth=folder.read_report("synth", Synthesis),
    )
