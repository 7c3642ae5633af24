"""What `run`, `check` and `diff` found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from hwnet.base.variable import Shown


class _Result:
    def as_json(self: Any) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return {key: value for key, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Answer(_Result):
    """A source's answer to one query.

    Attributes
    ----------
    outputs : dict
        A number for each output, by name. A scaled one is in its units.
    fired : list of str
        Every rule that fired, by its label or else as `line N`.
    words : dict
        The word that an output's number stands for: a table's action, a classifier's class.
    explanation : list of str or None
        Lines that say why, if they were asked for.
    """

    outputs: Mapping[str, Shown]
    fired: list[str] = field(default_factory=list)
    words: dict[str, str] = field(default_factory=dict)
    explanation: list[str] | None = None


class Breach(TypedDict):
    kind: Literal["assumption", "property"]
    name: str
    line: int
    text: str
    step: int
    steps: int


@dataclass(frozen=True)
class Answers(_Result):
    """A source's answers to a table of queries or a trace, with an entry for each row.

    Attributes
    ----------
    trace : dict
        The numbers of each output, by name.
    fired : list of list of str
    words : dict
        The words of each output that has some, with None where no row of a decision table fits.
    explanation : list of list of str, or None
        For a trace, why the outputs changed.
    broken : list of dict, or None
        For a trace, each assumption and property that it breaks: `kind`, `name`, `line`, `text`,
        the first such `step`, and how many `steps` in all.
    """

    trace: dict[str, list[Shown]]
    fired: list[list[str]]
    words: dict[str, list[str | None]]
    explanation: list[list[str]] | None = None
    broken: list[Breach] | None = None


@dataclass(frozen=True)
class Findings(_Result):
    """The result of `check`. It is true only if the verdict is "proved".

    Attributes
    ----------
    verdict : {"proved", "refuted", "unknown", "nothing to check"}
        Of all properties together; the last is for a program without any. For a table, "proved"
        says only that its warnings were worked out.
    properties : list of dict
        For each its `name`, `line`, `text` and `verdict`, and if it is refuted what
        `counterexample` would have, but for `trace`.
    assumptions : list of str
        What the verdicts rest on.
    warnings : list of dict
        Each has `kind`, `message` and, if it is about a rule, `rule` and `line`. The kinds are
        `never fires`, `never matters`, `shadowed`, `uncovered` (with `input`), `unread` (with
        `name`), `vacuous` (with `property`), `dead end` and `undecided`.
    counterexample : dict or None
        `property` and `input` of the first refuted property. For a program with time, `trace` has
        each input's value at each of the `steps`, and the last breaks the property. `shortest` says
        whether no shorter one does. `held` lists the same as an `input` for so many `steps`.
    reason : str or None
        Why the verdict is "unknown".
    """

    verdict: Literal["proved", "refuted", "unknown", "nothing to check"]
    properties: list[dict[str, Any]]
    assumptions: list[str]
    warnings: list[dict[str, Any]]
    counterexample: dict[str, Any] | None = None
    reason: str | None = None

    def __bool__(self) -> bool:
        return self.verdict == "proved"


class Change(TypedDict):
    old_rule: int | None
    new_rule: int | None
    old_row: str | None
    new_row: str | None
    old: dict[str, str]
    new: dict[str, str]
    region: dict[str, str]
    exceptions: list[dict[str, str]]
    input: Mapping[str, object]


@dataclass(frozen=True)
class Comparison(_Result):
    """The result of `diff`. It is true only if the verdict is "same".

    Attributes
    ----------
    verdict : {"same", "different", "unknown"}
    notes : list of str
        How the two interfaces differ, and what the verdict leaves out or assumes.
    counterexample : dict or None
        `input`, and the outputs on it as `old` and `new`, with `old_words` and `new_words`.
        Programs with time have a trace as in `Findings`, and the outputs at its last step.
    reason : str or None
        Why the verdict is "unknown", or "different" although no input shows it.
    changes : list of dict, or None
        With `all`, each pair of rows that win a common input and decide otherwise: `old_rule` and
        `new_rule`, from 0 or None for no match; their texts, `old_row` and `new_row`; the outputs
        that change, `old` and `new`; the inputs, `region` less `exceptions`; and one, `input`.
    """

    verdict: Literal["same", "different", "unknown"]
    notes: list[str]
    counterexample: dict[str, Any] | None = None
    reason: str | None = None
    changes: list[Change] | None = None

    def __bool__(self) -> bool:
        return self.verdict == "same"
