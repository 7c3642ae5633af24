"""Universal Binary JSON, as XGBoost writes it.

An installed XGBoost could read it, but drops without a word what a later release has added.
"""

from io import BytesIO

import numpy as np

_NUMBERS = {b"i": "i1", b"U": "u1", b"I": ">i2", b"l": ">i4", b"L": ">i8", b"d": ">f4", b"D": ">f8"}
_CONSTANTS = {b"T": True, b"F": False, b"Z": None}


def loads(content: bytes) -> object:
    r"""
    >>> loads(b"{i\x01a[$U#i\x02\x07\x09i\x01b[TSi\x02no]}")
    {'a': [7, 9], 'b': [True, 'no']}
    """
    stream = BytesIO(content)

    def take(count: int = 1) -> bytes:
        if not 0 <= count <= len(content) or len(part := stream.read(count)) < count:
            raise ValueError("it is cut short")
        return part

    def skips(mark: bytes) -> bool:
        return content.startswith(mark, stream.tell()) and bool(take())

    def numbers(mark: bytes, count: int) -> list[float]:
        if mark not in _NUMBERS:
            raise ValueError(f"it is damaged at byte {stream.tell():,}")
        dtype = np.dtype(_NUMBERS[mark])
        return list(np.frombuffer(take(count * dtype.itemsize), dtype).tolist())

    def length() -> int:
        return int(numbers(take(), 1)[0])

    def value() -> object:
        mark = take()
        if mark == b"{":
            entries = {}
            while not skips(b"}"):
                key = take(length()).decode()
                entries[key] = value()
            return entries
        if mark == b"[":
            if skips(b"$"):
                return numbers(take(2)[:1], length())
            if skips(b"#"):
                return [value() for _ in range(length())]
            items = []
            while not skips(b"]"):
                items.append(value())
            return items
        if mark == b"S":
            return take(length()).decode()
        return _CONSTANTS[mark] if mark in _CONSTANTS else numbers(mark, 1)[0]

    return value()
