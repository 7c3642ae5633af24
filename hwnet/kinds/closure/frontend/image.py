"""The memory image that makes a loadable core answer for another context or rule set."""

from collections.abc import Sequence

from hwnet.base import bits
from hwnet.base.errors import InputError, did_you_mean, warn
from hwnet.bundle.manifest import Manifest
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rule, Rules
from hwnet.kinds.closure.frontend import as_context, compile_source
from hwnet.rtl.architectures.matrix import memory_image, tied_matrix


def image_for(manifest: Manifest, source: Context | Rules, budget: int | None) -> tuple[int, ...]:
    """Attributes are matched by name."""
    context = as_context(_on_attributes(source, manifest.inputs), budget)
    netlist, _ = compile_source(context, "negative", manifest.optimized)
    return memory_image(netlist, tied_matrix(netlist, manifest.arch), manifest.capacity)


def _on_attributes(source: Context | Rules, attributes: Sequence[str]) -> Context | Rules:
    indices = {name: index for index, name in enumerate(attributes)}
    for name in source.attributes:
        if name not in indices:
            raise InputError(f"the core has no attribute {name!r}{did_you_mean(name, attributes)}")
    places = [indices[name] for name in source.attributes]

    def moved(members: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(places[member] for member in members)

    if isinstance(source, Rules):
        rules = [Rule(moved(r.premise), moved(r.conclusion), r.contradiction) for r in source.rules]
        return Rules.from_indices(rules, attributes)
    by_name = dict(zip(source.attributes, source.column_masks, strict=True))
    if absent := [name for name in attributes if name not in by_name]:
        more = f" and {len(absent) - 1:,} more" if absent[1:] else ""
        warn(f"the context lacks the core's {absent[0]!r}{more}, which no object has now")
    count = len(source.objects)
    columns = bits.from_masks([by_name.get(name, 0) for name in attributes], count)
    return Context.from_rows(bits.transpose(columns, count), source.objects, attributes)
