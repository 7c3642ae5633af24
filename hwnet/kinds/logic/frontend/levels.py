"""Gates and loops of gates, sorted by their depth into layers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple, Self

from hwnet.kinds.logic.definition import limits
from hwnet.netlist.layers import Compare, Fixpoint, Join, Layer, Note
from hwnet.netlist.netlist import INPUT

_NO_NOTE = ("", "")


class Element(NamedTuple):
    """A bit of a vector that is there after `level` levels of gates, or is a loop's state."""

    vector: str
    place: int
    name: str
    level: int = 0
    loop: "Loop | None" = None
    """The loop inside which alone it exists."""
    after: "Loop | None" = None
    """The loop whose result it is."""


class Literal(NamedTuple):
    signal: "Signal"
    negated: bool = False


class Gate:
    """A threshold neuron. One that depends on a loop's state lies in that loop's body."""

    def __init__(
        self, terms: Iterable[tuple["Signal", int]], bound: int, name: str, note: Note = _NO_NOTE
    ) -> None:
        self.terms, self.bound, self.name, self.note = list(terms), bound, name, note
        self.loop: Loop | None = next((s.loop for s, _ in self.terms if s.loop), None)
        self.level: int = 1 + max((signal.level for signal, _ in self.terms), default=0)

    @classmethod
    def counting(
        cls, votes: Iterable[Literal], needed: int, name: str, note: Note = _NO_NOTE
    ) -> Self:
        weights: dict[Signal, int] = defaultdict(int)
        for signal, negated in votes:
            weights[signal] += -1 if negated else 1
            needed -= negated
        return cls(
            ((signal, weight) for signal, weight in weights.items() if weight), needed, name, note
        )


Signal = Element | Gate


class Loop:
    """Names that start false, and take their following values until nothing changes."""

    def __init__(self, vector: str, names: Sequence[str]) -> None:
        self.vector, self.names = vector, names
        self.state = [
            Element(f"{vector}_state", i, name, loop=self) for i, name in enumerate(names)
        ]
        self.following: Sequence[Gate] = ()
        self.level = 0

    def closed(self, following: Sequence[Gate]) -> list[Element]:
        self.following, self.level = following, 1 + max(gate.level for gate in following)
        return [
            Element(self.vector, i, n, self.level, after=self) for i, n in enumerate(self.names)
        ]


def in_levels(
    wanted: Mapping[str, Sequence[tuple[str, Signal]]], widths: Mapping[str, int]
) -> list[Layer]:
    """Layers that end in the wanted vectors. `widths` are those of the vectors before them."""
    parts = _needed(signal for named in wanted.values() for _, signal in named)
    limits.DEPTH.check(max(part.level for part in parts))
    writer = _Writer(parts, widths)
    layers = list(writer.layers(None))
    return layers + [writer.joined(vector, named) for vector, named in wanted.items()]


def _needed(roots: Iterable[Signal]) -> list[Gate | Loop]:
    found: dict[Gate | Loop, None] = {}
    waiting = list(roots)
    for signal in waiting:  # a queue
        part = signal if isinstance(signal, Gate) else signal.after
        if part and part not in found:
            found[part] = None
            waiting += part.following if isinstance(part, Loop) else (s for s, _ in part.terms)
    return list(found)


class _Writer:
    def __init__(self, parts: Iterable[Gate | Loop], widths: Mapping[str, int]) -> None:
        self.widths = dict(widths)
        self.places: dict[Gate, tuple[str, int]] = {}
        self.parts: dict[Loop | None, dict[int, list[Gate | Loop]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for part in parts:
            self.parts[part.loop if isinstance(part, Gate) else None][part.level].append(part)

    def layers(self, inside: Loop | None) -> Iterator[Layer]:
        for level, parts in sorted(self.parts[inside].items()):
            if gates := [part for part in parts if isinstance(part, Gate)]:
                yield from self._gates(
                    f"{inside.vector}_level{level}" if inside else f"level{level}", gates
                )
            for loop in (part for part in parts if isinstance(part, Loop)):
                yield from self._loop(loop)

    def _gates(self, vector: str, gates: list[Gate]) -> Iterator[Layer]:
        read = {
            s: place
            for place, s in enumerate(dict.fromkeys(s for gate in gates for s, _ in gate.terms))
        }
        if read:
            yield self.joined(f"{vector}_reads", [(signal.name, signal) for signal in read])
        notes = tuple(gate.note for gate in gates)
        yield Compare(
            f"{vector}_reads" if read else INPUT,
            vector,
            tuple(tuple((read[signal], weight) for signal, weight in gate.terms) for gate in gates),
            tuple(gate.bound for gate in gates),
            tuple(gate.name for gate in gates),
            notes,
        )
        self.widths[vector] = len(gates)
        self.places |= {gate: (vector, place) for place, gate in enumerate(gates)}

    def _loop(self, loop: Loop) -> Iterator[Layer]:
        start, state, count = f"{loop.vector}_start", loop.state[0].vector, len(loop.names)
        yield Compare(INPUT, start, ((),) * count, (1,) * count, tuple(loop.names))
        self.widths[state] = self.widths[loop.vector] = count
        body = list(self.layers(loop))
        body.append(
            self.joined(f"{loop.vector}_next", list(zip(loop.names, loop.following, strict=True)))
        )
        yield Fixpoint(start, loop.vector, state, tuple(body), count)

    def joined(self, vector: str, named: Sequence[tuple[str, Signal]]) -> Join:
        places = [self.places[s] if isinstance(s, Gate) else (s.vector, s.place) for _, s in named]
        inputs = tuple(dict.fromkeys(source for source, _ in places))
        starts = dict(
            zip(inputs, accumulate((self.widths[v] for v in inputs), initial=0), strict=False)
        )
        picks = tuple(starts[source] + index for source, index in places)
        return Join(inputs, vector, picks, tuple(name for name, _ in named))
