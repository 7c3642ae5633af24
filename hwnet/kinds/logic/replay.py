"""A program's answers to a trace, such as a plant's log or a counterexample."""

from collections.abc import Iterator

import numpy as np

from hwnet.base import progress
from hwnet.base.files import PathLike, write_file
from hwnet.base.variable import Column, Values, Variable
from hwnet.kinds.logic.definition.conditions import Name, holds, leaves
from hwnet.kinds.logic.definition.explanation import Moment
from hwnet.kinds.logic.definition.function import Columns
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.stretches import Stretch, state_of, stretches
from hwnet.kinds.logic.formats.vcd import Wave, dump
from hwnet.reasoning.results import Answers, Breach


def replay(program: Logic, trace: Columns, explain: bool, vcd: PathLike | None) -> Answers:
    length = len(trace[program.inputs[0].name])
    names, claims = list(program.rules_for), (*program.assumptions, *program.properties)
    # Few steps differ, so each has the number of its kind: the truths of names, claims and rules.
    kinds: dict[bytes, int] = {}
    kind_at = np.zeros(length, np.int32)
    explanation: list[list[str]] = [[]] * (length if explain else 0)
    step, last, before = 0, None, None
    with progress.task("replaying the trace", length) as update:
        for stretch in stretches(program, _held(program, trace)):
            if stretch.truths is not last:
                last = values, fired, properties, assumptions = stretch.truths
                row = [*(values[name] for name in names), assumptions[0], properties[0], fired[0]]
                kind = kinds.setdefault(np.concatenate(row).tobytes(), len(kinds))
                if explain:
                    moment = _moment(program, trace, stretch, step)
                    explanation[step], before = moment.changes(before), moment
                update(step)
            kind_at[step : step + stretch.steps] = kind
            step += stretch.steps

    width = len(names) + len(claims)
    truths = np.frombuffer(b"".join(kinds), np.uint8).reshape(
        len(kinds), width + len(program.rules)
    )
    levels: dict[str, Column] = dict(zip(names, truths.T, strict=False))
    kept = [column[kind_at] for column in truths.T[len(names) : width]]
    if vcd is not None:
        outputs = {output.name for output in program.outputs}
        waves = [Wave("inputs", variable, trace[variable.name]) for variable in program.inputs]
        for name, level in levels.items():
            scope = "outputs" if name in outputs else "inner"
            waves.append(Wave(scope, Variable(name), level[kind_at]))
        waves += (Wave("holds", Variable(c.name), w) for c, w in zip(claims, kept, strict=True))
        write_file(vcd, dump(waves, program.tick))

    rule_names = np.array(program.rule_names, object)
    firing = [rule_names[rules > 0].tolist() for rules in truths[:, width:]]
    broken = [
        Breach(
            kind="assumption" if place < len(program.assumptions) else "property",
            name=claim.name,
            line=claim.line,
            text=claim.text,
            step=int(column.argmin()),
            steps=length - int(np.count_nonzero(column)),
        )
        for place, (claim, column) in enumerate(zip(claims, kept, strict=True))
        if not column.all()
    ]
    return Answers(
        {output.name: levels[output.name][kind_at].tolist() for output in program.outputs},
        [firing[kind] for kind in kind_at.tolist()],
        {},
        explanation if explain else None,
        broken,
    )


def _moment(program: Logic, trace: Columns, stretch: Stretch, step: int) -> Moment:
    inputs = {name: column[step : step + 1] for name, column in trace.items()}
    return Moment(program, stretch.truths.values | inputs, state_of(program, stretch.counts), step)


def _held(program: Logic, trace: Columns) -> Iterator[tuple[Values, int]]:
    """Rows that no condition tells apart count as the first of them, so noise costs nothing."""
    length = len(trace[program.inputs[0].name])
    found = {leaf for statement in program.statements for leaf in leaves(statement.condition)}
    tests = [leaf for leaf in found if not isinstance(leaf, Name) or leaf.name in trace]
    packed = np.zeros((length, len(tests) // 8 + 1), np.uint8)
    for place, test in enumerate(tests):
        packed[:, place // 8] |= holds(test, trace, length, {}).astype(np.uint8) << place % 8
    starts = [0, *(np.flatnonzero((packed[1:] != packed[:-1]).any(axis=1)) + 1).tolist()]
    queries: dict[bytes, Values] = {}
    for start, end in zip(starts, [*starts[1:], length], strict=True):
        if (key := packed[start].tobytes()) not in queries:
            queries[key] = {name: int(column[start]) for name, column in trace.items()}
        yield queries[key], end - start
