"""Names, codes and ports come from the source. The manifest only repeats them."""

import json
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from hwnet.base.files import read_bytes
from hwnet.base.identifiers import port_names
from hwnet.base.ports import FLAG_PORT, QUERY_PORT, RESULT_PORT, core_id, names_beside_steps
from hwnet.base.signature import Field
from hwnet.bundle.manifest import MANIFEST, Manifest
from hwnet.verification.inspection import Inspection
from hwnet.verification.plan import Findings
from hwnet.verification.side_files import AGREED, mismatch
from hwnet.verification.specification import Specification


def has_the_same_fields(specification: Specification, manifest: Manifest) -> bool:
    """In any order. Where it has not, the source is another core's, and nothing can be judged."""
    return all(
        sorted(_typed(given)) == sorted(_typed(listed))
        for given, listed in (
            (specification.inputs, manifest.signature.inputs),
            (specification.outputs, manifest.signature.outputs),
        )
    )


def check_manifest(inspection: Inspection) -> Iterator[Findings]:
    manifest, specification = inspection.folder.manifest, inspection.specification
    given = [*specification.inputs, *specification.outputs]
    listed = [*manifest.inner.signature.inputs, *manifest.inner.signature.outputs]
    for field, entry, ports in zip(given, listed, _ports(specification, manifest), strict=True):
        if _typed([field]) != _typed([entry]) or entry.port not in ports:
            expected, got = f"{field.name} in {ports[0]}", f"{entry.name} in {entry.port}"
            yield mismatch("source", MANIFEST, "has the ports of the source", expected, got)
            return
    facts = {"inputs": [field.name for field in specification.inputs], **inspection.facts}
    if manifest.bus and (manifest.written or manifest.id):  # the first release wrote neither
        facts["id"] = core_id(read_bytes(inspection.folder.file("source")), manifest.signature)
    for key, value in facts.items():
        stated = getattr(manifest, key)
        if (value or None) != (stated or None):
            check = f"has the {key!r} of the source"
            yield mismatch("source", MANIFEST, check, *_first_difference(value, stated))
            return
    if MANIFEST in inspection.folder.edited:  # such as its clock, which no source gives
        yield mismatch("source", MANIFEST, "is as the build wrote it", "no edit", "an edit")
    yield AGREED


def _typed(fields: Sequence[Field]) -> list[tuple[str, int, bool]]:
    return [(field.name, field.width, field.signed) for field in fields]


def _ports(specification: Specification, manifest: Manifest) -> Sequence[tuple[str, ...]]:
    """For each field, the names that its port may have."""
    inputs, outputs = specification.inputs, specification.outputs
    if manifest.inner.clocked and not manifest.stepped:
        results = [
            (FLAG_PORT if index == specification.flag else RESULT_PORT,)
            for index in range(len(outputs))
        ]
        return [(QUERY_PORT,) for _ in inputs] + results
    wanted = [field.port or field.name for field in (*inputs, *outputs)]
    distinct = list(dict.fromkeys(wanted))
    if manifest.stepped:
        return [(name,) for name in names_beside_steps(wanted)]
    # A name that is changed today may have been legal in the release that wrote the folder.
    legal = dict(zip(distinct, port_names(distinct), strict=True))
    return [(legal[name], name) for name in wanted]


def _first_difference(expected: object, got: object) -> tuple[str, str]:
    if isinstance(expected, list) and isinstance(got, list):
        pairs = enumerate(zip_longest(expected, got))
        place, (one, other) = next(entry for entry in pairs if entry[1][0] != entry[1][1])
        return f"{json.dumps(one)} at index {place}", json.dumps(other)
    return json.dumps(expected), json.dumps(got)
