"""Proving the load port: a write changes its place alone, and the core is right for any contents.

Simulation guesses which flip-flops and words of memory hold each place. SAT then checks the guess.
"""

from collections.abc import Sequence
from functools import cache

from hwnet.base import bits
from hwnet.bundle.manifest import Manifest
from hwnet.verification.proof.claims import Claim, Failure, Transfer
from hwnet.verification.proof.graph import FALSE, TRUE, Graph, Word
from hwnet.verification.proof.machine import Machine, Memory
from hwnet.verification.proof.prover import Prover
from hwnet.verification.proof.simulation import Simulation

WRITES_ONE_PLACE = "a write sets that place to that word, and changes nothing else"
STARTS_AS_IMAGE = "the places start as the memory image"
ANY_CONTENTS = "the answer is right for any contents"

MOST_FLIP_FLOPS = 200_000
_MOST_FREE_BITS = 300_000
# SAT's work on a chain of places grows with the square of its length.
_MOST_WORK = 3 * 10**8


class LoadPort:
    def __init__(self, machine: Machine, manifest: Manifest, image: Sequence[int]) -> None:
        self.machine, self.graph, self.image = machine, machine.graph, image
        self.width = manifest.input_width + 1
        self._values = machine.any_cycle()
        (self.enable,), self.address, self.data = (
            self._of(machine.core.inputs[f"load_{pin}"]) for pin in ("enable", "address", "data")
        )
        self.claims: list[Claim] = []
        self.registers: dict[int, tuple[int, int]] = {}
        """For each flip-flop that the port writes, its place and its bit."""
        self.rows: list[tuple[Memory, dict[int, int], list[int]]] = []
        """For each memory, the place of each row, and the bit of each column."""
        self._contents: list[Word] = []

    def prove_writes(self, prover: Prover) -> Failure | None:
        self._leaves_the_rest_alone()
        self._find_registers()
        fits = all(self._find_rows(x) for x in self.machine.memories if x.write_enables)
        if failure := prover.check(self.claims):
            return failure
        held = [0] * len(self.image)
        for place, bit in self.registers.values():
            held[place] |= 1 << bit
        for _, places, columns in self.rows:
            mask = bits.mask_of(columns)
            for place in places.values():
                held[place] |= mask
        if not fits or set(held) != {bits.full_mask(self.width)}:
            return Failure(WRITES_ONE_PLACE, 0)
        prover.statements += [WRITES_ONE_PLACE, STARTS_AS_IMAGE]
        return None if self._starts_as_image() else Failure(STARTS_AS_IMAGE, 0)

    @property
    def can_free_contents(self) -> bool:
        cells = len(self.image) * self.width
        return cells <= _MOST_FREE_BITS and cells * len(self.image) <= _MOST_WORK

    def free_contents(self) -> None:
        """From now on, the machine holds a variable in each bit of each place."""
        self._contents = [self.graph.variables(self.width) for _ in self.image]
        for present, (place, bit) in self.registers.items():
            self.machine.stored[present] = self._contents[place][bit]
        for memory, places, columns in self.rows:
            for row, place in places.items():
                memory.words[row] = [self._contents[place][bit] for bit in columns]

    def with_first_contents(self, transfer: Transfer) -> Transfer:
        first = {
            variable >> 1: word >> bit & 1
            for variables, word in zip(self._contents, self.image, strict=True)
            for bit, variable in enumerate(variables)
        }
        return Transfer(transfer.x, self.graph.substituted(transfer.answer, first))

    def prove_any_contents(self, prover: Prover, transfer: Transfer) -> Failure | None:
        """An attribute is in the answer unless a place in use has all of x and lacks it."""
        graph, x = self.graph, transfer.x
        conditions = [
            [*(graph.and_(bit, has ^ 1) ^ 1 for bit, has in zip(x, row, strict=True)), in_use]
            for *row, in_use in self._contents
        ]

        def failure(answer: Word, hits: Word) -> Failure | None:
            claims = []
            for bit, output in enumerate(answer):
                has = [word[bit] if bit < len(x) else FALSE for word in self._contents]
                lacked = graph.any(graph.and_(hit, h ^ 1) for hit, h in zip(hits, has, strict=True))
                claims += [Claim(ANY_CONTENTS, (output ^ f, lacked ^ f), x) for f in (0, 1)]
            return prover.check(claims)

        # What holds whichever places are hit needs no reasoning about x, and is far quicker.
        hits = graph.variables(len(conditions))
        found = _conjunctions(graph, transfer.answer, conditions)
        cut = graph.substituted(transfer.answer, {node: hits[at] for node, at in found.items()})
        return failure(cut, hits) and failure(transfer.answer, [*map(graph.all, conditions)])

    def _leaves_the_rest_alone(self) -> None:
        machine = self.machine
        others = [after for now, after in machine.following.items() if now not in machine.stored]
        others += [bit for word in machine.outputs.values() for bit in word]
        others += [bit for memory in machine.memories for bit in memory.address]
        busy = self._of(others)
        self._never(
            self.graph.unequal(busy, self.graph.substituted(busy, {self.enable >> 1: FALSE}))
        )

    def _find_registers(self) -> None:
        graph, stored = self.graph, list(self.machine.stored)
        following = self._of([self.machine.following[present] for present in stored])
        chosen = cache(lambda place: graph.and_(self.enable, graph.equals(self.address, place)))
        places, indices = self._at_each_address(following, -1), self._bits_taken(following)
        for number, (present, after) in enumerate(zip(stored, following, strict=True)):
            expected = self._values[present]
            if places[number]:
                place = next(bits.members(places[number]))
                bit = min(self.width - 1, _at(indices, number, place))
                self.registers[present] = place, bit
                expected = graph.select(chosen(place), self.data[bit], expected)
            self._never(graph.xor(after, expected))

    def _find_rows(self, memory: Memory) -> bool:
        """Whether each row belongs to one place at most."""
        graph = self.graph
        enables, address, data = map(self._of, memory[3:6])
        rest = {
            node: FALSE for node in graph.cone([*enables, *address]) if graph.is_variable(2 * node)
        }
        alone = rest | {bit >> 1: bit for bit in self.address} | {self.enable >> 1: TRUE}
        # These read the address alone, so that trying each address tells all about them.
        selected, *row = graph.substituted([enables[0], *address], alone)
        writes = graph.and_(self.enable, selected)
        self._never(graph.unequal(enables, [writes] * len(enables)))
        self._never(writes, graph.unequal(address, row))

        owned, *row_bits = self._at_each_address([selected, *row], 0)
        digits = [f"{column:0{len(self.image)}b}"[::-1] for column in (owned, *row_bits)]
        pairs = [
            (int("".join(reversed(number)) or "0", 2), place)
            for place, (is_owned, *number) in enumerate(zip(*digits, strict=True))
            if is_owned == "1"
        ]
        indices, first = self._bits_taken(data), pairs[0][1] if pairs else 0
        columns = [min(self.width - 1, _at(indices, at, first)) for at in range(len(data))]
        self._never(writes, graph.unequal(data, [self.data[bit] for bit in columns]))
        self.rows.append((memory, dict(pairs), columns))
        return len(dict(pairs)) == len(pairs) and all(at in memory.first_words for at, _ in pairs)

    def _starts_as_image(self) -> bool:
        in_registers = all(
            self.machine.stored[present] == self.image[place] >> bit & 1
            for present, (place, bit) in self.registers.items()
        )
        for memory, places, columns in self.rows:
            for row, place in places.items():
                digits = f"{self.image[place]:0{self.width}b}"[::-1]
                if memory.first_words[row] != "".join(map(digits.__getitem__, columns)):
                    return False
        return in_registers

    def _bits_taken(self, literals: Word) -> list[list[int]]:
        """Simulations from which `_at` reads the bit of the data that each literal takes."""
        return [
            self._at_each_address(
                literals, bits.mask_of(n for n in range(self.width) if n >> k & 1)
            )
            for k in range(self.width.bit_length())
        ]

    def _at_each_address(self, literals: Word, data: int) -> list[int]:
        """For each literal, the mask of the places at whose write it is 1. All else is 0."""
        everywhere = bits.full_mask(len(self.image))
        given = {self.enable >> 1: everywhere}
        given |= {bit >> 1: everywhere * (data >> n & 1) for n, bit in enumerate(self.data)}
        for n, bit in enumerate(self.address):
            period = "1" * 2**n + "0" * 2**n
            given[bit >> 1] = int(period * (len(self.image) // len(period) + 1), 2) & everywhere
        return Simulation(self.graph, len(self.image), given).signatures(literals)

    def _of(self, literals: Word) -> Word:
        return [self._values[literal] for literal in literals]

    def _never(self, *violation: int) -> None:
        exists = self.graph.at_least(self.address, len(self.image)) ^ 1
        idle_or_exists = self.graph.or_(self.enable ^ 1, exists)
        self.claims.append(
            Claim(WRITES_ONE_PLACE, (idle_or_exists, *violation), self.address + self.data)
        )


def _at(simulations: list[list[int]], literal: int, place: int) -> int:
    return sum((masks[literal] >> place & 1) << k for k, masks in enumerate(simulations))


def _conjunctions(graph: Graph, roots: Word, lists: Sequence[Word]) -> dict[int, int]:
    """The nodes below the roots that are the AND of one whole list, each with the list's number."""
    parts = {
        literal: (at, 1 << n) for at, listed in enumerate(lists) for n, literal in enumerate(listed)
    }
    found = {}
    for node in graph.cone(roots):
        gate = graph.gates[node]
        if gate and gate[0] in parts and gate[1] in parts and 2 * node not in parts:
            (at, one), (other_at, other) = parts[gate[0]], parts[gate[1]]
            if at == other_at:
                parts[2 * node] = at, one | other
                if one | other == bits.full_mask(len(lists[at])):
                    found[node] = at
    return found
