"""From an ONNX or C file to a verdict. Only what a real run confirms is a refutation."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from hwnet.base import progress
from hwnet.base.bits import full_mask
from hwnet.base.errors import ToolError
from hwnet.bundle.folder import BuildFolder
from hwnet.toolchain.programs import TimeLimitError
from hwnet.verification.inspection import Inspection, OnlyTested
from hwnet.verification.plan import Findings, Plan, Settings
from hwnet.verification.proof.claims import ANSWER_IS_RIGHT, Failure
from hwnet.verification.proof.limits import Inconclusive, Suspicious, TooLarge
from hwnet.verification.proof.prover import Prover
from hwnet.verification.verdict import Proof

_SHARE_OF_THE_TIME = 1 / 4


class Model(NamedTuple):
    """The source's function as software."""

    role: str
    runner: str
    run: Callable[[BuildFolder, Plan], Findings]
    """On the plan's queries."""
    first_failure: Callable[[Inspection, Prover], Failure | None]
    is_always_run: bool
    """Whether only a run shows that the file loads."""

    def test(self, inspection: Inspection) -> list[Findings]:
        return [self.run(inspection.folder, inspection.plan)]

    def prove(self, inspection: Inspection) -> Proof:
        folder, deadline = inspection.folder, inspection.deadline
        names = folder.manifest.names_for(self.role)
        if absent := [name for name in names if not (folder.path / name).is_file()]:
            return Proof("unknown", "none", reason=f"{absent[0]} is missing")
        is_edited = not set(names).isdisjoint(folder.edited)
        if not is_edited:
            own = time.time() + _SHARE_OF_THE_TIME * deadline.seconds
            deadline = replace(deadline, moment=min(deadline.moment, own))
        prover, doubt = Prover(inspection.pool, deadline, hints=inspection.hints), None
        queries, settings = [0, full_mask(folder.manifest.input_width)], Settings()
        try:
            with progress.task(f"proving {names[0]}"):
                deadline.check()
                failure = self.first_failure(inspection, prover)
            if failure:
                doubt, queries = _doubt(failure), [failure.query]
                settings = Settings(
                    suspects=[failure.query & full_mask(folder.manifest.input_width)]
                )
        except (TimeLimitError, TooLarge) as error:
            if not is_edited:
                why = error if isinstance(error, TooLarge) else "raise --time-limit to prove it"
                raise OnlyTested(
                    f"{names[0]} is right beyond the vectors that it passed; {why}"
                ) from None
            doubt = str(error)
        except Suspicious as error:
            doubt, settings = str(error), Settings(suspect_row=error.row)
        except Inconclusive as error:
            doubt = str(error)
        except RecursionError:
            doubt = "it is nested too deeply"

        if doubt and not doubt.startswith(tuple(names)):
            doubt = f"{names[0]}: {doubt}"
        method = ", then ".join(dict.fromkeys(prover.methods)) or "a reading of the file"
        try:
            found = None
            if doubt or is_edited or self.is_always_run:
                plan = inspection.specification.plan(settings)
                plan.queries = queries
                found = self.run(folder, plan).counterexample
            if doubt and not found:
                found = self.run(folder, replace(inspection, settings=settings).plan).counterexample
        except ToolError as error:
            return Proof("unknown", method, reason=f"{doubt}; {error}" if doubt else str(error))
        if found:
            method += f", then a replay on {self.runner}"
            return Proof("refuted", method, counterexample=dict(found))
        if doubt:
            return Proof("unknown", method, reason=f"{doubt}; {self.runner} showed no fault")
        return Proof("proved", method, assumptions=prover.assumptions)


def _doubt(failure: Failure) -> str:
    is_wrong = failure.statement == ANSWER_IS_RIGHT
    return f"could not show that {failure.statement}" if is_wrong else failure.statement
