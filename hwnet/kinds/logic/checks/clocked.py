"""A clocked program as `verify` and `prove` see it."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain, repeat
from pathlib import Path

from hwnet.base import bits
from hwnet.base.errors import InputError
from hwnet.base.signature import pack
from hwnet.base.stepping import NEXT_STATE, STATE
from hwnet.base.variable import Values, unpacked
from hwnet.kinds.logic.checks import stimuli
from hwnet.kinds.logic.checks.exploration import Exploration, timer_names
from hwnet.kinds.logic.checks.reference import write_program
from hwnet.kinds.logic.checks.specification import ProgramSpecification
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.stretches import stretches
from hwnet.kinds.logic.reasoning.machine import Found
from hwnet.kinds.logic.reasoning.meaning import program_meaning
from hwnet.kinds.logic.reasoning.search import LogicSearch
from hwnet.kinds.logic.reasoning.transition import rule_registers, step_of
from hwnet.toolchain.programs import TimeLimitError
from hwnet.verification.function import words_of
from hwnet.verification.onnx.fields import Slot
from hwnet.verification.plan import Settings
from hwnet.verification.proof.graph import TRUE, Graph, Word
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.prover import Prover
from hwnet.verification.reference import SteppedReference
from hwnet.verification.steps.plan import TracePlan
from hwnet.verification.steps.specification import Run, StepSpecification
from hwnet.verification.stimuli import first_distinct
from hwnet.verification.verdict import Counterexample

_QUERIES = 512
_SECONDS_OF_SOLVING = 10
_MOST_SOLVED = 200


class ClockedSpecification(StepSpecification):
    tools = ("oxidd",)

    def __init__(self, program: Logic, fired: bool) -> None:
        self._whole = ProgramSpecification(program, fired)
        self._core, self._fired = program.core(fired), fired
        self.inputs, self.outputs, self.tick = self._whole.inputs, self._whole.outputs, program.tick
        self.limits = [register.limit for register in rule_registers(self._core)]
        self.asynchronous = pack(self.inputs, (x.name in program.asynchronous for x in self.inputs))
        self._state_width = max(1, sum(self.widths))
        self.timers = list(timer_names(self._core).values())

    def answers(self, queries: Sequence[int]) -> list[int]:
        trace, answers = ((unpacked(self._core.inputs, query), 1) for query in queries), []
        for truths, _, _ in stretches(self._core, trace):
            shown = [truths.values[output.name][0] for output in self._core.outputs]
            shown += list(truths.fired[0]) if self._fired else []
            answers.append(bits.mask_of(place for place, bit in enumerate(shown) if bit))
        return answers

    def examples(self, rng: random.Random) -> Iterator[int]:
        """Mostly an input is held for a step or two, and sometimes for long enough to debounce."""
        while True:
            yield from repeat(rng.choice(self._queries), rng.choice((1, 1, 1, 2, 2, 4, 24)))

    def plan(self, settings: Settings) -> TracePlan:
        if settings.table:
            raise InputError("--table is for classifiers; `hwnet run --table` replays a trace")
        return TracePlan(self, settings.seed, settings.suspects)

    def runs(self, count: int, rng: random.Random, suspects: Sequence[int] = ()) -> list[Run]:
        queries = list(dict.fromkeys([*suspects, *self._queries]))
        exploration = Exploration(self._core, self._fired, queries, rng.getrandbits(32))
        return exploration.runs(count, len(set(suspects)))

    def step(self, graph: Graph, query: Word, state: Sequence[Word]) -> tuple[Word, list[Word]]:
        words = dict(zip((x.name for x in self.inputs), words_of(self.inputs, query), strict=True))
        meaning, following = step_of(graph, self._core, words, state)
        answer = chain(*meaning.outputs.values(), meaning.fired if self._fired else ())
        return list(answer), following

    def tensors(self) -> tuple[list[Slot], list[Slot]]:
        (inputs, outputs), shape = self._whole.tensors(), (self._state_width,)
        return [*inputs, Slot(STATE, None, shape)], [*outputs, Slot(NEXT_STATE, None, shape)]

    def onnx_answers(self, path: Path, queries: Sequence[int]) -> list[int]:
        return self._whole.onnx_answers(path, queries, self._state_width)

    def reference(self) -> SteppedReference:
        model = SteppedReference(self.inputs, self.outputs)
        write_program(model, self._whole.source, self._fired)
        return model

    def shown_trace(self, trace: Sequence[tuple[int, int]]) -> Counterexample:
        held = [(unpacked(self._core.inputs, query), steps) for query, steps in trace]
        return self._whole.shown_trace(Found(held, False)) if held else {"steps": 0}

    def shown_answer(self, answer: int) -> Mapping[str, object]:
        return self._whole.shown_answer(answer)

    def breach_in_time(self, prover: Prover) -> Counterexample | None:
        return self._whole.breach_in_time(prover)

    @cached_property
    def _queries(self) -> list[int]:
        """Those on which a rule can fire or an operand holds, in some state, and others nearby."""
        program, rng = self._core, random.Random(0)
        width, found = sum(field.width for field in self.inputs), dict[int, Values]()
        if 1 << width <= _QUERIES // 4:
            return list(range(1 << width))
        search = LogicSearch(program.inputs, Deadline.after(_SECONDS_OF_SOLVING))
        anything = cache(lambda *_: search.graph.variables(1)[0])
        enabled = [TRUE] * len(program.rules)
        meaning = program_meaning(search.graph, program, search.words, enabled, anything)
        assert meaning.holds
        operands = (x for register in rule_registers(program) for x in register.operands)
        goals = [*meaning.fired, *map(meaning.holds, operands)]
        with suppress(TimeLimitError):
            for place in range(0, len(goals), 1 + len(goals) // _MOST_SOLVED):
                if query := search.example(goals[place]):
                    found[place] = query
        targeted = chain(found.values(), stimuli.program_queries(program, found, rng))
        varied = stimuli.then_varied(targeted, program.inputs, rng)
        packed = (pack(self.inputs, (query[x.name] for x in self.inputs)) for query in varied)
        return first_distinct(packed, _QUERIES, width, rng)
