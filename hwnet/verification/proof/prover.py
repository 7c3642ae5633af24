"""What a specification proves with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from hwnet.bundle.hints import Hints
from hwnet.toolchain.executor import Executor
from hwnet.verification.proof.claims import ANSWER_IS_RIGHT, Claim, Failure, Impossible
from hwnet.verification.proof.graph import Graph, Word
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.sat import first_failure


@dataclass
class Prover:
    """`methods`, `statements`, `assumptions` and `properties` go into the report."""

    pool: Executor
    deadline: Deadline
    graph: Graph = field(default_factory=Graph)
    words: list[Word] = field(default_factory=list)
    """Numbers that the core works out on the way. They are hints, and nothing rests on them."""
    cycles: list[dict[str, Word]] = field(default_factory=list)
    """Some named wires in each unrolled cycle, which are hints as well."""
    hints: Callable[[], Hints] = Hints
    """What the compiler says about its adders, which may be wrong."""
    methods: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=lambda: [ANSWER_IS_RIGHT])
    assumptions: list[str] = field(default_factory=list)
    properties: list[dict[str, object]] = field(default_factory=list)

    def decide(self, claims: Sequence[Claim], lemmas: Sequence[Impossible] = ()) -> Failure | None:
        """By SAT. None means that every claim holds."""
        self.methods.append("SAT")
        return self.check(claims, lemmas)

    def check(self, claims: Sequence[Claim], lemmas: Sequence[Impossible] = ()) -> Failure | None:
        """The same, as a part of a method that has been named already."""
        self.statements += dict.fromkeys(claim.statement for claim in claims)
        return first_failure(self.graph, claims, self.pool, self.deadline, lemmas)
