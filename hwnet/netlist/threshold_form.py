"""Each coarse layer as neurons with integer weights and thresholds."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from hwnet.netlist.layers import (
    Advance,
    Argmax,
    Coarse,
    Compare,
    Dendritic,
    FirstMatch,
    Join,
    Layer,
    Lut,
    Notes,
    Range,
    Sum,
    Threshold,
    outputs_of,
)

_Namer = Callable[[str], str]


def threshold_form(layer: Coarse) -> list[Layer]:
    """Layers that read only the layer's input, and write its outputs among vectors of their own."""
    taken = {layer.input, *outputs_of(layer)}

    def fresh(name: str) -> str:
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    if isinstance(layer, Range):
        return _range(layer, fresh)
    if isinstance(layer, Advance):
        return _advance(layer, fresh)
    return _lut(layer, fresh) if isinstance(layer, Lut) else list(_first_match(layer, fresh))


def wires_of(layer: Layer) -> int:
    """Its weights that are not 0, or those of its threshold form, without those of a body."""
    if isinstance(layer, Coarse):
        return sum(map(wires_of, threshold_form(layer)))
    if isinstance(layer, Compare | Sum):
        return sum(map(len, layer.terms))
    if isinstance(layer, Dendritic):
        return len(layer.synapse_weights)
    return layer.wires if isinstance(layer, Threshold) else 0


def winner_decoder(table: FirstMatch, winner: str, output: str) -> tuple[Join, Range]:
    """A bit for each row, which is 1 where that row is the first to match."""
    count, read = len(table.rows), (table.output, table.matched)
    # `matched` counts as one more bit of the index, so that each row's win is a single value.
    matched = 1 << max(1, (count - 1).bit_length())
    wins, terms = tuple(range(matched, matched + count)), ((0, 1), (1, matched))
    decoder = Range(winner, output, (terms,) * count, wins, wins, _numbered("row_", count))
    return Join(read, winner, (0, 1), read), decoder


def _range(layer: Range, fresh: _Namer) -> list[Layer]:
    """The sum reaches the low end, and does not reach one more than the high end."""
    bounds: dict[tuple[tuple[tuple[int, int], ...], int], int] = {}
    tests = []
    for terms, low, high in zip(layer.terms, layer.lows, layer.highs, strict=True):
        ends = (low, 1), (None if high is None else high + 1, -1)
        read = (((terms, end), sign) for end, sign in ends if end is not None)
        tests.append(tuple((bounds.setdefault(key, len(bounds)), sign) for key, sign in read))
    sums, values = zip(*bounds, strict=True)
    reached = Compare(layer.input, fresh("bound"), sums, values, _numbered("", len(bounds)))
    return [reached, _ands(reached.output, layer.output, tests, layer.neurons)]


def _lut(layer: Lut, fresh: _Namer) -> list[Layer]:
    cubes = list(dict.fromkeys(cube for cover in layer.covers for cube in cover)) or [()]
    places = {cube: place for place, cube in enumerate(cubes)}
    literals = [tuple((element, 1 if value else -1) for element, value in cube) for cube in cubes]
    holds = _ands(layer.input, fresh("cube"), literals, _numbered("", len(cubes)))
    covers = ((places[cube] for cube in cover) for cover in layer.covers)
    return [holds, _ors(holds.output, layer.output, covers, layer.neurons)]


def _advance(layer: Advance, fresh: _Namer) -> list[Layer]:
    """A bit flips if all below it pass a carry on. Its value is then linear in two such flips."""
    width, sign = len(layer.neurons), 1 if layer.upwards else -1
    below = [((1, 1), *((2 + i, sign) for i in range(place))) for place in range(width + 1)]
    flips = _ands(layer.input, fresh("flips"), below, _numbered("", width + 1))
    count, first = 2 * width + 3, width + 2
    read = (layer.input, flips.output)
    both = Join(read, fresh("known"), tuple(range(count)), _numbered("", count))
    loaded = (1 if layer.start >> place & 1 else -1 for place in range(width))
    terms = tuple(
        ((0, weight), (2 + place, 1), (first + place, sign), (first + place + 1, -2 * sign))
        for place, weight in enumerate(loaded)
    )
    return [flips, both, Compare(both.output, layer.output, terms, (1,) * width, layer.neurons)]


def _first_match(layer: FirstMatch, fresh: _Namer) -> Iterator[Layer]:
    """Ranges, cells as their ORs, rows as ANDs of cells, the first row, and its word."""
    cells = {cell: n for n, cell in enumerate(dict.fromkeys(c for row in layer.rows for c in row))}
    read = layer.input
    if cells:
        found: dict[tuple[int, int, int], int] = {}
        unions = [[found.setdefault((at, *r), len(found)) for r in ranges] for at, ranges in cells]
        elements, lows, highs = zip(*found, strict=True)
        terms = tuple(((element, 1),) for element in elements)
        tests = Range(read, fresh("range"), terms, lows, highs, _numbered("", len(found)))
        yield from _range(tests, fresh)
        read = fresh("cell")
        yield _ors(tests.output, read, unions, _numbered("", len(cells)))
    rows = [tuple((cells[cell], 1) for cell in row) for row in layer.rows]
    fits = _ands(read, fresh("fits"), rows, _numbered("row_", len(rows)), layer.notes)
    yield from (fits, Argmax(fits.output, layer.output, layer.matched))
    if layer.neurons:
        winner, decoder = winner_decoder(layer, fresh("winner"), fresh("wins"))
        yield from (winner, *_range(decoder, fresh))
        planes = (
            [row for row, word in enumerate(layer.words) if word >> place & 1]
            for place in range(len(layer.neurons))
        )
        yield _ors(decoder.output, layer.result, planes, layer.neurons)


def _ands(
    input: str,
    output: str,
    literals: Sequence[tuple[tuple[int, int], ...]],
    neurons: tuple[str, ...],
    notes: Notes = (),
) -> Compare:
    """A weight of 1 asks for a 1, and one of -1 for a 0."""
    bounds = tuple(sum(weight > 0 for _, weight in terms) for terms in literals)
    return Compare(input, output, tuple(literals), bounds, neurons, notes)


def _ors(
    input: str, output: str, reads: Iterable[Iterable[int]], neurons: tuple[str, ...]
) -> Compare:
    terms = tuple(tuple((element, 1) for element in read) for read in reads)
    return Compare(input, output, terms, (1,) * len(terms), neurons)


def _numbered(stem: str, count: int) -> tuple[str, ...]:
    return tuple(f"{stem}{number}" for number in range(count))
