"""A source as `run` and `diff` see it, whatever its kind."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, Self

from hwnet.errors import InputError, did_you_mean
from hwnet.reasoning.results import Answer, Findings
from hwnet.verification.proof.limits import Deadline

Query = Mapping[str, Any]


class Subject(ABC):
    noun: ClassVar[str]
    """What messages call a source of this kind."""

    can_ignore: ClassVar[bool] = True
    """Whether `distinguish` can leave outputs out."""

    inputs: Sequence[str]
    outputs: Sequence[str]

    @abstractmethod
    def run(self, given: Query, explain: bool = False) -> Answer:
        """Values may be text, and an input that is left out is 0."""

    @abstractmethod
    def distinguish(
        self, new: Self, outputs: Collection[str], deadline: Deadline, notes: list[str]
    ) -> Query | None:
        """A value for each input of either, on which they differ in one of these shared outputs.

        None means that there is none. What the user should know besides is added to `notes`.
        """

    def check(self, deadline: Deadline) -> Findings:
        raise InputError(f"`check` takes a .logic program or a decision table, not {self.noun}")

    def layout(self, ignored: Collection[str]) -> dict[str, str]:
        """Where a core has each thing that its surroundings rely on, in words for a message."""
        return {f"the input {name!r}": f"field {place}" for place, name in enumerate(self.inputs)}

    def lost_properties(self, new: Self, deadline: Deadline) -> list[str]:
        """Those that this source states, and the new one does not."""
        return []

    def any_query(self, new: Self, deadline: Deadline) -> Query:
        """One that both take."""
        return dict.fromkeys([*self.inputs, *new.inputs], 0)

    def arguments(self, query: Query) -> list[str]:
        """The query as `hwnet run` takes it."""
        return [f"{name}={query[name]}" for name in self.inputs]

    def named(self, given: Query) -> dict[str, Any]:
        """The query with every name checked."""
        known = set(self.inputs)
        query = {}
        for spelling, value in given.items():
            name = spelling if spelling in known else unicodedata.normalize("NFC", str(spelling))
            if name not in known:
                raise InputError(f"there is no input {name!r}{did_you_mean(name, self.inputs)}")
            query[name] = value
        return query
