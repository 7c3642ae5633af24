"""Bits with two drivers, or with none. Synthesis would merge such wires, and simulation not."""

from collections.abc import Iterator
from itertools import combinations

from pyslang import DiagnosticEngine, analysis, ast

from hwnet.verification.reading.doubt import Doubt, found_in, start_of

_UNDRIVEN = {"undriven-net", "undriven-port", "unassigned-variable"}


def doubts(compilation: ast.Compilation) -> Iterator[Doubt]:
    options = analysis.AnalysisOptions()
    options.flags = analysis.AnalysisFlags.CheckUnused
    manager = analysis.AnalysisManager(options)
    compilation.freeze()
    manager.analyze(compilation)
    compilation.unfreeze()
    root, signals = compilation.getRoot(), [ast.SymbolKind.Net, ast.SymbolKind.Variable]
    functions = found_in(root, [ast.SymbolKind.Subroutine])
    local = {symbol for function in functions for symbol in found_in(function, signals)}
    for symbol in found_in(root, signals):
        found = [] if symbol in local else manager.getDrivers(symbol)
        if len(found) > 1 and (second := _second_driver(symbol, found)):
            yield Doubt(start_of(second), f"{symbol.name} has a second driver")
    engine = DiagnosticEngine(compilation.sourceManager)
    for warning in manager.getDiagnostics():
        if engine.getOptionName(warning.code) in _UNDRIVEN:
            yield Doubt(warning.location, engine.formatMessage(warning))


def _second_driver(
    symbol: ast.ValueSymbol, drivers: list[analysis.ValueDriver]
) -> analysis.ValueDriver | None:
    """One block may write a bit as often as it likes, and a first value drives nothing."""
    lasting = [driver for driver in drivers if not _is_first_value(symbol, driver)]
    for one, other in combinations(sorted(lasting, key=lambda x: start_of(x).offset), 2):
        overlap = max(one.bounds[0], other.bounds[0]) <= min(one.bounds[1], other.bounds[1])
        in_one_block = one.containingSymbol == other.containingSymbol and all(
            driver.kind == analysis.DriverKind.Procedural for driver in (one, other)
        )
        if overlap and not in_one_block:
            return other
    return None


def _is_first_value(symbol: ast.ValueSymbol, driver: analysis.ValueDriver) -> bool:
    declared = (
        symbol.kind == ast.SymbolKind.Variable and driver.flags & analysis.DriverFlags.Initializer
    )
    return bool(declared) or driver.source == analysis.DriverSource.Initial
