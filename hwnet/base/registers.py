"""The register map of a core behind AXI4-Lite."""

from typing import NamedTuple

WORD_BITS, WORD_BYTES = 32, 4
STATUS, CONTROL, LOAD, ID, QUERY = 0x00, 0x04, 0x08, 0x0C, 0x10
BUSY, DONE = 1, 2
"""Bits of STATUS."""
START = 1
"""A bit of CONTROL."""
IN_USE = 1 << 31
"""A bit of LOAD, above the place."""
OKAY, SLVERR = 0, 2


class RegisterMap(NamedTuple):
    """Addresses are in bytes. A query's and a result's bit n is in their word n // 32."""

    query_bits: int
    result_bits: int
    loadable: bool
    id: int | None
    """What ID reads as. The first release has none, and refuses some writes without strobes."""

    @property
    def query_addresses(self) -> range:
        return _addresses(QUERY, self.query_bits)

    @property
    def result_addresses(self) -> range:
        return _addresses(self.query_addresses.stop, self.result_bits)

    @property
    def address_width(self) -> int:
        return self.result_addresses[-1].bit_length()

    @property
    def offsets(self) -> dict[str, int]:
        load = {"load": LOAD} if self.loadable else {}
        identity = {"id": ID} if self.id else {}
        windows = {"query": QUERY, "result": self.result_addresses.start}
        return {"status": STATUS, "control": CONTROL, **load, **identity, **windows}


def _addresses(start: int, bits: int) -> range:
    return range(start, start + -(-bits // WORD_BITS) * WORD_BYTES, WORD_BYTES)
