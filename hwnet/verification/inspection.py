"""One run of `verify` or `prove` on a folder, and the judges of its files."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from hwnet.base.description import Description
from hwnet.bundle.folder import BuildFolder
from hwnet.bundle.hints import Hints
from hwnet.toolchain.executor import Executor, InProcess
from hwnet.verification import effort as efforts
from hwnet.verification.campaign import PLAIN_ICARUS, Simulator
from hwnet.verification.effort import QUICK, Effort
from hwnet.verification.plan import Findings, Plan, Settings
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.specification import Specification
from hwnet.verification.verdict import Proof


@dataclass(frozen=True)
class Inspection:
    """`specification`, `facts` and `describe` come from the folder's source alone."""

    folder: BuildFolder
    specification: Specification
    facts: Mapping[str, object]
    describe: Callable[[], Description]
    hints: Callable[[], Hints] = Hints
    effort: Effort = QUICK
    simulator: Simulator = PLAIN_ICARUS
    settings: Settings = field(default_factory=Settings)
    vectors: int | None = None
    waves: bool = False
    pool: Executor = field(default_factory=InProcess)
    time_limit: float = 600

    @cached_property
    def description(self) -> Description:
        return self.describe()

    @cached_property
    def deadline(self) -> Deadline:
        """It runs from its first use."""
        return Deadline.after(self.time_limit)

    @cached_property
    def plan(self) -> Plan:
        """With as many queries as the fastest file can take."""
        settings = self.settings._replace(most_concepts=self.effort.most_concepts)
        plan = self.specification.plan(settings)
        plan.draw(self._count(plan, min(self._oracle_seconds, self.verilog_seconds)))
        return plan

    @cached_property
    def verilog_seconds(self) -> float:
        """For one query, by an estimate. A fast simulator waits for the oracle."""
        speed = self.simulator.speed
        waiting = self._oracle_seconds if speed > 1 else 0
        return efforts.icarus_seconds(self.folder) / speed + waiting

    def queries_at(self, seconds_each: float) -> list[int]:
        return self.plan.queries[: self._count(self.plan, seconds_each)]

    @property
    def _oracle_seconds(self) -> float:
        return efforts.oracle_seconds(self.folder, self.specification.seconds_each)

    def _count(self, plan: Plan, seconds_each: float) -> int:
        if self.folder.manifest.stepped:
            return self.vectors or self.effort.stretches
        width = self.folder.manifest.input_width
        affordable = efforts.vector_count(self.effort, seconds_each, plan.complete, width)
        return max(plan.required, self.vectors or affordable)


Test = Callable[[Inspection], Iterable[Findings]]
"""It raises a `ToolError` if it cannot say."""


class OnlyTested(Exception):
    """An unedited model is too large to prove, so it is run. The text is what that assumes."""


@dataclass(frozen=True, kw_only=True)
class Judge:
    """How the files of one role in the manifest are judged."""

    role: str
    title: str
    """In a sentence, such as "Verilog" or "data sheet"."""
    compare: Test | None = None
    """A quick comparison with what the source gives. Both `verify` and `prove` make it."""
    test: Test | None = None
    """A run on queries, for `verify`. `prove` makes it on an edited file that has no proof."""
    prove: Callable[[Inspection], Proof] | None = None
    is_model: bool = False
    """Whether it is software, of which the claims about a core say nothing."""
    tested_with: tuple[str, ...] = ()
    proved_with: tuple[str, ...] = ()
    """The programs and Python packages whose versions `verify` and `prove` record."""
    only_if_thorough: bool = False
    """Whether a build's quick verification leaves `test` out."""
    is_advice: bool = False
    """Whether it is checked where it is used, so that it may be wrong or absent without harm."""

    def __post_init__(self) -> None:
        assert self.compare or self.test or self.is_advice, "a file that nothing judges cannot ship"
