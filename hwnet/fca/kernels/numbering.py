"""From fingerprints to concept numbers, exactly.

The table is open-addressed. A fingerprint's low half picks the first slot; a slot holds the high
half, and the concept's number plus one. A lookup stops at the first slot with its high half. Every
fingerprint looked up was entered before, and entering fails if it passes such a slot, so a lookup
cannot stop at the wrong one. After a failure the caller starts again with other keys.
"""

from typing import Any

from hwnet.fca.kernels.primitives import flat, helper, kernel, offset, prefetch

_LOW_HALF = 2**32 - 1
_LOOK_AHEAD = 24


@helper
def _first_slot(fingerprint: int, slot_count: int) -> int:
    return (fingerprint & _LOW_HALF) * slot_count >> 32


@kernel
def enter(table: Any, fingerprint_array: Any, first_number: int) -> bool:
    """Enters consecutive concepts. False if two fingerprints cannot be told apart."""
    slots, fingerprints, count = flat(table), flat(fingerprint_array), len(fingerprint_array)
    for index in range(count):
        ahead = fingerprints[min(index + _LOOK_AHEAD, count - 1)]
        prefetch(offset(slots, _first_slot(ahead, len(table))))
        fingerprint = fingerprints[index]
        slot = _first_slot(fingerprint, len(table))
        while slots[slot]:
            if (slots[slot] ^ fingerprint) >> 32 == 0:
                return False
            slot = slot + 1 if slot + 1 < len(table) else 0
        slots[slot] = (fingerprint & ~_LOW_HALF) + first_number + index + 1
    return True


@kernel
def link(table: Any, cover_array: Any, degrees: Any, first_number: int, edge_array: Any) -> None:
    """Writes the edges of consecutive concepts, given the fingerprints of their covers."""
    slots, covers, edges = flat(table), flat(cover_array), flat(edge_array)
    count = len(cover_array)
    for edge in range(count):
        ahead = covers[min(edge + _LOOK_AHEAD, count - 1)]
        prefetch(offset(slots, _first_slot(ahead, len(table))))
        fingerprint = covers[edge]
        slot = _first_slot(fingerprint, len(table))
        while (slots[slot] ^ fingerprint) >> 32:
            slot = slot + 1 if slot + 1 < len(table) else 0
        edges[2 * edge] = (slots[slot] & _LOW_HALF) - 1
    edge = 0
    for index in range(len(degrees)):
        for _ in range(degrees[index]):
            edges[2 * edge + 1] = first_number + index
            edge += 1
