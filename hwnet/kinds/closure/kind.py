"""Contexts and rule sets as kinds of source."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from hwnet.base.description import Description
from hwnet.base.files import PathLike
from hwnet.base.names import located
from hwnet.base.ports import FLAG_PORT, QUERY_PORT, RESULT_PORT
from hwnet.kinds.closure.analysis.basis import basis_with_conflicts
from hwnet.kinds.closure.analysis.reduce import reduce as reduced
from hwnet.kinds.closure.analysis.smallest_context import context_with_conflicts, smallest_context
from hwnet.kinds.closure.definition.closure import NETWORKS
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.closure.formats import conexp_json, contexts, cross_table, cxt, fimi, latex_tables
from hwnet.kinds.closure.formats.rules import rules_bytes
from hwnet.kinds.kind import Compilation, Kind, Options, Writer
from hwnet.kinds.reading import Reading

if TYPE_CHECKING:
    from hwnet.bundle.manifest import Manifest
    from hwnet.netlist.netlist import Netlist
    from hwnet.page.part import Part
    from hwnet.reasoning.subject import Subject
    from hwnet.verification.specification import Specification

_Source = TypeVar("_Source", bound=Context | Rules)

_X, _Y, _CONFLICT = "the given attributes", "all that follow", "1 if they cannot occur together"
_MEANINGS = {"x": _X, "y": _Y, "conflict": _CONFLICT}
_MEANINGS |= {QUERY_PORT: f"x, {_X}", RESULT_PORT: f"y, {_Y}", FLAG_PORT: f"conflict, {_CONFLICT}"}


class _ClosureKind(Kind[_Source]):
    networks = NETWORKS

    def read(self, path: PathLike, reading: Reading) -> Context | Rules:
        with located(path):
            return contexts.read_closure(path, reading)

    def compile(self, source: _Source, options: Options) -> Compilation:
        from hwnet.kinds.closure.frontend import as_context, compile_source

        # A loadable core holds one plain cross table, not independent components.
        held = as_context(source, options.budget) if options.loadable else source
        netlist, weighed = compile_source(held, options.network, options.optimize, options.budget)
        return Compilation(netlist, {"hidden": netlist.hidden}, weighed)

    def subject(self, source: _Source) -> Subject:
        from hwnet.kinds.closure.subject import ClosureSubject

        return ClosureSubject(source)


class ContextKind(_ClosureKind[Context]):
    name, noun, source_type, suffixes = "context", "a context", Context, contexts.SUFFIXES
    writers: Mapping[str, Writer[Context]] = {
        ".cxt": cxt.cxt_bytes,
        ".ctx": cxt.cxt_bytes,
        ".csv": partial(cross_table.cross_table_bytes, separator=","),
        ".tsv": partial(cross_table.cross_table_bytes, separator="\t"),
        ".dat": fimi.fimi_bytes,
        ".tex": latex_tables.cross_table_bytes,
        ".json": conexp_json.json_bytes,
    }
    pair_writers: Mapping[str, Writer[Context]] = {".json": conexp_json.pairs_bytes}

    def stored(self, source: Context) -> tuple[str, bytes]:
        suffix = ".cxt" if cxt.cxt_can_hold(source) else ".json"
        return suffix, self.writers[suffix](source)

    def converted(self, source: Context, suffix: str, reduce: bool, budget: int | None) -> object:
        context = reduced(source) if reduce else source
        return basis_with_conflicts(context) if suffix == ".rules" else context

    def counts(self, source: Context) -> Mapping[str, int]:
        return {"objects": len(source.objects), "attributes": len(source.attributes)}

    def specification(self, source: Context, extras: Sequence[str]) -> Specification:
        from hwnet.kinds.closure.checks.specification import ContextSpecification

        return ContextSpecification(source)

    def describe(self, source: Context, manifest: Manifest) -> Description:
        return _describe(manifest, ())

    def page(self, source: Context, netlist: Netlist, manifest: Manifest) -> Part:
        from hwnet.kinds.closure.page import context_part

        return context_part(source, netlist, manifest)

    def quick_networks(self, source: Context) -> tuple[str, ...]:
        # The canonical basis can take very long to find.
        return ("negative", "positive")


class RulesKind(_ClosureKind[Rules]):
    name, noun, source_type, suffixes = "rules", "rules", Rules, contexts.RULE_SUFFIXES
    writers: Mapping[str, Writer[Rules]] = {".rules": rules_bytes, ".json": conexp_json.json_bytes}

    def converted(self, source: Rules, suffix: str, reduce: bool, budget: int | None) -> object:
        if suffix in self.writers and reduce:
            return basis_with_conflicts(context_with_conflicts(source, budget))
        if suffix in self.writers or suffix not in ContextKind.writers:
            return source
        context = smallest_context(source, budget)
        return reduced(context) if reduce else context

    def counts(self, source: Rules) -> Mapping[str, int]:
        return {"rules": len(source.rules), "attributes": len(source.attributes)}

    def specification(self, source: Rules, extras: Sequence[str]) -> Specification:
        from hwnet.kinds.closure.checks.specification import RulesSpecification

        return RulesSpecification(source)

    def describe(self, source: Rules, manifest: Manifest) -> Description:
        from hwnet.kinds.closure.frontend.rule_network import rule_notes

        return _describe(manifest, rule_notes(source))

    def page(self, source: Rules, netlist: Netlist, manifest: Manifest) -> Part:
        from hwnet.kinds.closure.page import rules_part

        return rules_part(source, netlist, manifest)


def _describe(manifest: Manifest, listing: Sequence[tuple[str, str]]) -> Description:
    return Description(
        summary=f"A closure core on {len(manifest.inputs):,} attributes: it adds everything that "
        f"follows from the given ones. Its `{manifest.network}` network has "
        f"{manifest.hidden or 0:,} hidden neurons.",
        size=f"{manifest.network} network, {manifest.hidden or 0:,} hidden neurons",
        meanings=_MEANINGS,
        notes=["With `conflict`, every attribute follows."],
        listing=listing,
    )
