"""A source as `run` and `diff` see it, whatever its kind."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.files import PathLike
from hwnet.reasoning.results import Answer, Answers, Change, Findings
from hwnet.verification.proof.limits import Deadline

if TYPE_CHECKING:
    from pandas import DataFrame

Query = Mapping[str, Any]


class Subject(ABC):
    noun: ClassVar[str]
    """What messages call a source of this kind."""

    can_ignore: ClassVar[bool] = True
    """Whether `distinguish` can leave outputs out."""

    reads_percent: ClassVar[bool] = False
    """Whether `typed_as` takes a workbook's cell as the percentage that it shows."""

    inputs: Sequence[str]
    outputs: Sequence[str]

    bits: frozenset[str] = frozenset()
    """The inputs whose name alone sets them to 1."""

    categories: Mapping[str, Collection[str]] = {}
    """Further names that a query may set, with their known values."""

    has_time: bool = False
    """Whether the rows of a table are steps in time."""

    @abstractmethod
    def run(self, given: Query, explain: bool = False) -> Answer:
        """The answer to a query from `checked`. An input left out is 0."""

    def replayed(self, query: Query) -> Answer:
        """The answer to a query from `distinguish`."""
        return self.run({name: query[name] for name in self.inputs})

    def run_all(self, queries: Sequence[Query], explain: bool = False) -> Iterator[Answer]:
        return (self.run(query, explain) for query in queries)

    def replay(self, table: "DataFrame", explain: bool, vcd: PathLike | None) -> Answers:
        """Each row is a step."""
        raise InputError(f"--vcd saves the trace of a .logic program, not of {self.noun}")

    def checked(self, given: Query) -> Query:
        """A user's query, whose values may be text, as `run` takes it."""
        return self.named(given)

    def queries_in(self, table: "DataFrame") -> Iterator[Query] | None:
        """None if each row is read as if it were typed."""
        return None

    def typed_as(self, name: str, column: Sequence[str]) -> Callable[[str], str]:
        """What one would type for each cell of an input's column in a table."""
        return str

    @abstractmethod
    def distinguish(
        self, new: Self, outputs: Collection[str], deadline: Deadline, notes: list[str]
    ) -> Query | None:
        """A value for each input of either, on which they differ in one of these shared outputs.

        None means that there is none. What the user should know besides is added to `notes`.
        """

    def counterexample(
        self,
        new: Self,
        outputs: Collection[str],
        or_any: bool,
        deadline: Deadline,
        notes: list[str],
    ) -> dict[str, object] | None:
        """What `distinguish` finds, with both answers. With `or_any`, any query will do."""
        query = self.distinguish(new, outputs, deadline, notes)
        if query is None and or_any:
            query = self.any_query(new, deadline)
        if query is None:
            return None
        before, after = self.replayed(query), new.replayed(query)
        assert (before.outputs, before.words) != (after.outputs, after.words)
        found: dict[str, object] = {"input": query, "old": before.outputs, "new": after.outputs}
        if before.words or after.words:
            found |= {"old_words": before.words, "new_words": after.words}
        return found

    def retimed(self, new: Self) -> list[str]:
        """What makes the new one's core differ in time."""
        return []

    def check(self, deadline: Deadline) -> Findings:
        raise InputError(f"`check` takes a .logic program or a decision table, not {self.noun}")

    def changes(self, new: Self, outputs: Collection[str], deadline: Deadline) -> list[Change]:
        raise InputError(f"--all lists the changes between decision tables, not in {self.noun}")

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

    @cached_property
    def names(self) -> Collection[str]:
        """All that a query may set."""
        return dict.fromkeys([*self.inputs, *self.categories])

    def name_for(self, spelling: str) -> str | None:
        spellings = spelling, unicodedata.normalize("NFC", str(spelling))
        return next((name for name in spellings if name in self.names), None)

    def named(self, given: Query) -> dict[str, Any]:
        """The query with every name checked."""
        query = {}
        for spelling, value in given.items():
            if (name := self.name_for(spelling)) is None:
                hint = did_you_mean(str(spelling), self.names)
                raise InputError(f"there is no input {spelling!r}{hint}")
            query[name] = value
        return query
