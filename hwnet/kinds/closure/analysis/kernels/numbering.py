"""From fingerprints to concept numbers, exactly.

The table is open-addressed, in buckets of one vector. A fingerprint's low half picks the first
bucket; a slot holds the high half, and the concept's number plus one. A lookup stops at the first
slot with its high half. Every fingerprint looked up was entered before, and entering fails if it
passes such a slot, so a lookup cannot stop at the wrong one. After a failure the caller starts
again with other keys.
"""

from hwnet.base.bits import Integers
from hwnet.kinds.closure.analysis.kernels.primitives import (
    LANES,
    Pointer,
    equal,
    flat,
    helper,
    intersection,
    kernel,
    load,
    lowest_bit,
    offset,
    prefetch,
    spread,
)

CONCEPTS_PER_BUCKET = 4

_LOW_HALF = 2**32 - 1
_LOOK_AHEAD = 32


@helper
def _first_bucket(fingerprint: int, slot_count: int) -> int:
    return (fingerprint & _LOW_HALF) * (slot_count >> 3) >> 32 << 3


@helper
def _next_bucket(bucket: int, slot_count: int) -> int:
    return bucket + LANES if bucket + LANES < slot_count else 0


@helper
def _matches(slots: Pointer, bucket: int, fingerprint: int) -> int:
    high_halves = intersection(load(slots, bucket), spread(~_LOW_HALF))
    matches: int = equal(high_halves, spread(fingerprint & ~_LOW_HALF))
    return matches


@kernel
def enter(table: Integers, fingerprint_array: Integers, first_number: int) -> bool:
    """Enters consecutive concepts. False if two fingerprints cannot be told apart."""
    slots, fingerprints, count = flat(table), flat(fingerprint_array), len(fingerprint_array)
    for index in range(count):
        ahead = fingerprints[min(index + _LOOK_AHEAD, count - 1)]
        prefetch(offset(slots, _first_bucket(ahead, len(table))))
        fingerprint = fingerprints[index]
        bucket = _first_bucket(fingerprint, len(table))
        while True:
            free = equal(load(slots, bucket), spread(0))
            if _matches(slots, bucket, fingerprint) & ~free:
                return False
            if free:
                break
            bucket = _next_bucket(bucket, len(table))
        slots[bucket + lowest_bit(free)] = (fingerprint & ~_LOW_HALF) + first_number + index + 1
    return True


@kernel
def link(
    table: Integers,
    cover_array: Integers,
    degrees: Integers,
    first_number: int,
    edge_array: Integers,
) -> None:
    """Writes the edges of consecutive concepts, given the fingerprints of their covers."""
    slots, covers, edges = flat(table), flat(cover_array), flat(edge_array)
    count = len(cover_array)
    # Each concept marks where its edges start, which spares a loop of changing length.
    for edge in range(2 * count):
        edges[edge] = 0
    edge = 0
    for index in range(len(degrees)):
        if edge < count:
            edges[2 * edge + 1] = first_number + index
        edge += flat(degrees)[index]
    upper = 0
    for edge in range(count):
        ahead = covers[min(edge + _LOOK_AHEAD, count - 1)]
        prefetch(offset(slots, _first_bucket(ahead, len(table))))
        fingerprint = covers[edge]
        bucket = _first_bucket(fingerprint, len(table))
        matches = _matches(slots, bucket, fingerprint)
        while matches == 0:
            bucket = _next_bucket(bucket, len(table))
            matches = _matches(slots, bucket, fingerprint)
        edges[2 * edge] = (slots[bucket + lowest_bit(matches)] & _LOW_HALF) - 1
        edges[2 * edge + 1] = upper = max(upper, edges[2 * edge + 1])
