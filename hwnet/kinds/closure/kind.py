"""Contexts and rule sets as kinds of source."""

from collections.abc import Sequence

from hwnet.base.description import Description
from hwnet.base.files import PathLike, as_path
from hwnet.base.names import located
from hwnet.base.ports import FLAG_PORT, QUERY_PORT, RESULT_PORT
from hwnet.base.text import read_normalised
from hwnet.bundle.manifest import Manifest
from hwnet.kinds.closure import frontend, page
from hwnet.kinds.closure.checks.specification import ContextSpecification, RulesSpecification
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.closure.formats.conexp_json import json_bytes, parse_json
from hwnet.kinds.closure.formats.cxt import cxt_bytes, cxt_can_hold, parse_cxt
from hwnet.kinds.closure.formats.rules import parse_rules, rules_bytes
from hwnet.kinds.closure.frontend.rule_network import rule_notes
from hwnet.kinds.closure.subject import ClosureSubject
from hwnet.kinds.kind import Compilation, Kind, Options
from hwnet.netlist.netlist import Netlist
from hwnet.page.part import Part
from hwnet.reasoning.subject import Subject
from hwnet.verification.specification import Specification

_X, _Y, _CONFLICT = "the given attributes", "all that follow", "1 if they cannot occur together"
_MEANINGS = {"x": _X, "y": _Y, "conflict": _CONFLICT}
_MEANINGS |= {QUERY_PORT: f"x, {_X}", RESULT_PORT: f"y, {_Y}", FLAG_PORT: f"conflict, {_CONFLICT}"}


class ContextKind(Kind):
    name, noun, source_type = "context", "a context", Context
    networks = frontend.NETWORKS

    def compile(self, source: Context, options: Options) -> Compilation:
        return _compile(source, options)

    def specification(self, source: Context, extras: Sequence[str]) -> Specification:
        return ContextSpecification(source)

    def stored(self, source: Context) -> tuple[str, bytes]:
        return (
            (".cxt", cxt_bytes(source)) if cxt_can_hold(source) else (".json", json_bytes(source))
        )

    def read(self, path: PathLike, encoding: str = "utf-8") -> object:
        parse = parse_cxt if as_path(path).suffix == ".cxt" else parse_json
        with located(path):
            return parse(read_normalised(path, encoding), path)

    def subject(self, source: Context) -> Subject:
        return ClosureSubject(source)

    def describe(self, source: Context, manifest: Manifest) -> Description:
        return _describe(manifest, ())

    def page(self, source: Context, netlist: Netlist, manifest: Manifest) -> Part:
        return page.context_part(source, netlist, manifest)

    def quick_networks(self, source: Context) -> tuple[str, ...]:
        # The canonical basis can take very long to find.
        return ("negative", "positive")


class RulesKind(Kind):
    name, noun, source_type = "rules", "rules", Rules
    networks = frontend.NETWORKS

    def compile(self, source: Rules, options: Options) -> Compilation:
        # A loadable core holds one plain cross table, not independent components.
        return _compile(
            frontend.as_context(source, options.budget) if options.loadable else source, options
        )

    def specification(self, source: Rules, extras: Sequence[str]) -> Specification:
        return RulesSpecification(source)

    def stored(self, source: Rules) -> tuple[str, bytes]:
        return ".rules", rules_bytes(source)

    def read(self, path: PathLike, encoding: str = "utf-8") -> Rules:
        with located(path):
            return parse_rules(read_normalised(path, encoding), path)

    def subject(self, source: Rules) -> Subject:
        return ClosureSubject(source)

    def describe(self, source: Rules, manifest: Manifest) -> Description:
        return _describe(manifest, rule_notes(source))

    def page(self, source: Rules, netlist: Netlist, manifest: Manifest) -> Part:
        return page.rules_part(source, netlist, manifest)


def _compile(source: Context | Rules, options: Options) -> Compilation:
    netlist, candidates = frontend.compile_source(
        source, options.network, options.optimize, options.budget
    )
    return Compilation(netlist, {"hidden": netlist.hidden}, candidates)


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
