"""What contexts and rule sets have in common: a closure operator on named attributes."""

import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from hwnet.base import bits
from hwnet.base.errors import InputError, did_you_mean

NETWORKS = ("negative", "positive", "rules")
"""Those that can compute a closure."""


class Closure(NamedTuple):
    """The attributes that follow from a query, in the source's order, and whether it conflicts."""

    attributes: tuple[str, ...]
    conflict: bool

    def as_json(self) -> dict[str, object]:
        """What `hwnet closure --json` prints."""
        return {"closure": list(self.attributes), "conflict": self.conflict}


class ClosureOperator(ABC):
    attributes: tuple[str, ...]
    aliases: Mapping[str, str] = MappingProxyType({})
    """Further names of attributes, such as an ontology's former IDs."""

    @abstractmethod
    def close(self, mask: int) -> tuple[int, bool]:
        """The closure of a mask of attributes, by definition, and the conflict flag."""

    def closure(self, attributes: Iterable[str] = ()) -> Closure:
        """Everything that follows from the named attributes."""
        closed, conflict = self.close(self.mask_of(attributes))
        return Closure(self.names_of(closed), conflict)

    def mask_of(self, names: Iterable[str]) -> int:
        return bits.mask_of(map(self.index_of, [names] if isinstance(names, str) else names))

    def names_of(self, mask: int) -> tuple[str, ...]:
        return tuple(self.attributes[index] for index in bits.members(mask))

    def index_of(self, name: str) -> int:
        name = self.aliases.get(name, name)
        if name not in self._indices:
            name = unicodedata.normalize("NFC", str(name))  # as the readers spell accents
        if name not in self._indices:  # nobody types a no-break space
            name = next((own for own in self.attributes if own.replace("\xa0", " ") == name), name)
        if name not in self._indices:
            hint = did_you_mean(name, self.attributes)
            raise InputError(f"there is no attribute {name!r}{hint}")
        return self._indices[name]

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.attributes)}


def distinct_attributes(names: Iterable[object]) -> tuple[str, ...]:
    attributes = tuple(map(str, names))
    for name, count in Counter(attributes).items():
        if count > 1:
            raise InputError(f"{count} attributes are named {name!r}")
    return attributes
