"""`check` and `diff` for all time, against an explicit search and the independent monitor."""

import itertools
import json
import os
import random
import re

import numpy as np
import pytest

import hwnet
from hwnet.kinds.logic.definition.conditions import horizon
from hwnet.kinds.logic.reasoning import machine
from hwnet.verification.reachability import abstraction, search, simulation, traversal
from tests.support.clocked import random_clocked

PROGRAMS = int(os.environ.get("HWNET_RANDOM_PROGRAMS", "36"))


def explicit(programs, judge):
    """Breadth first through all states. The fewest steps to each thing that `judge` names.

    It gets each program's truths and whether its assumptions have held so far, and says too
    whether the trace goes on.
    """
    inputs = programs[0].inputs
    queries = np.array([*itertools.product(*(range(v.high + 1) for v in inputs))])
    operators = [list(program.operators) for program in programs]
    start = (0,) * (sum(map(len, operators)) + len(programs))
    seen, frontier, fewest = {start}, [start], {}
    steps = 0
    while frontier:
        steps += 1
        columns = iter(np.repeat(np.array(frontier), len(queries), axis=0).T)
        given = {v.name: np.tile(queries[:, i], len(frontier)) for i, v in enumerate(inputs)}
        sides, following = [], []
        for program, own in zip(programs, operators, strict=True):
            truths, state = program.step(given, {each: next(columns) for each in own})
            assumed = truths.assumptions.all(axis=1) & (next(columns) == 0)
            following += [*(np.minimum(state[each], horizon(each) + 1) for each in own), ~assumed]
            sides.append((truths, assumed))
        goes_on, things = judge(*sides)
        fewest = {name: steps for name, hit in things.items() if (hit & goes_on).any()} | fewest
        frontier = list(set(map(tuple, np.array(following).T[goes_on].tolist())) - seen)
        seen.update(frontier)
    return fewest


@pytest.fixture
def vary(monkeypatch):
    """Small programs then take the ways that long timers take."""

    def vary(seed):
        monkeypatch.setattr(search, "_LONGEST_STEPPED", [[1], [1], [15]][seed % 3])
        monkeypatch.setattr(search, "_BITS_KEPT_AT_ONCE", [0, 8][seed % 2])
        monkeypatch.setattr(simulation, "_WALKS", [0, 0, 0, 0, 2][seed % 5])
        monkeypatch.setattr(traversal, "_MOVES_BEFORE_A_LOOP", [2, 3, 4, 24][seed // 2 % 4])

    return vary


def small(seed, **more):
    case = random_clocked(seed, 2, seed % 4 == 0, names=2, depth=2, longest=9, **more)
    return case, case.text


def trace_of(found):
    rows = [each["input"] for each in found["held"] for _ in range(each["steps"])]
    return {name: [row[name] for row in rows] for name in rows[0]}


def test_check_agrees_with_an_explicit_search(vary):
    verdicts = set()
    for seed in range(PROGRAMS):
        vary(seed)
        case, text = small(seed, properties=1, assumptions=seed % 3 == 0)
        # Random properties mostly fail at once. These take a while.
        y0, y1 = ("name", "y0"), ("name", "y1")
        text += "never (y0 and not y1) for 6\nnever count(rise y1, y0) >= 7\n"
        case.properties += [
            ("not", ("for", ("and", y0, ("not", y1)), 6)),
            ("not", ("count", ("rise", y1), y0, ">=", 7)),
        ]
        program = hwnet.parse_logic(text)

        def judge(side):
            truths, assumed = side
            things = dict(enumerate(~truths.properties.T))
            return assumed, things | {("rule", i): x for i, x in enumerate(truths.fired.T)}

        fewest = explicit([program], judge)
        try:
            findings = hwnet.check(program)
        except hwnet.InputError as error:
            assert "no input meets" in str(error) and case.assumptions
            continue
        for index, entry in enumerate(findings.properties):
            assert entry["verdict"] == ("refuted" if index in fewest else "proved"), text
            verdicts.add(entry["verdict"])
            if index in fewest:
                assert (entry["steps"], entry["shortest"]) == (fewest[index], True), text
                claim, *assumed = case.history(
                    trace_of(entry), [case.properties[index], *case.assumptions]
                )
                assert claim == [1] * (fewest[index] - 1) + [0] and all(map(all, assumed))
        idle = [each["line"] for each in findings.warnings if each["kind"] == "never fires"]
        assert idle == [r.line for i, r in enumerate(program.rules) if ("rule", i) not in fewest]
    assert verdicts == {"proved", "refuted"}


def test_diff_agrees_with_an_explicit_search(vary):
    verdicts = set()
    for seed in range(PROGRAMS):
        vary(seed)
        _, text = small(1000 + seed, assumptions=seed % 3 == 0)
        draw = random.Random(seed)
        swaps = {"for": "within", "and": "or", "rise": "fall", "was": "was was", "b0": "b1"}
        swaps |= {"or": "and"} | {f" {n}": f" {n + 1}" for n in range(1, 9)}
        places = re.finditer("|".join(rf"\b{word}\b" for word in swaps), text)
        place = draw.choice([each for each in places if each.start() > text.index("y1")])
        changed = text[: place.start()] + swaps[place[0]] + text[place.end() :]

        def judge(old, new):
            differs = [old[0].values[name] != new[0].values[name] for name in ("y0", "y1")]
            return old[1] | new[1], {"apart": np.any(differs, axis=0)}

        try:
            programs = [hwnet.parse_logic(text), hwnet.parse_logic(changed)]
            comparison = hwnet.diff(*programs)
        except hwnet.InputError:
            continue
        steps = explicit(programs, judge).get("apart")
        verdicts.add(comparison.verdict)
        assert comparison.verdict == ("different" if steps else "same"), (text, changed)
        if steps:
            assert comparison.counterexample["steps"] == steps, (text, changed)
    assert verdicts == {"same", "different"}


def program(*lines, inputs="a, b"):
    return hwnet.parse_logic("\n".join(["tick 1ms", f"input {inputs}", "output y", *lines]))


def verdicts(findings):
    return [entry.get("steps", entry["verdict"]) for entry in findings.properties]


@pytest.fixture
def without_long_lists(monkeypatch):
    monkeypatch.setattr(machine, "_MOST_VALUES_LISTED", 10_000)


@pytest.mark.parametrize("name", ["starter", "two_hand", "burner"])
def test_the_examples_are_proved(examples, name):
    findings = hwnet.check(examples / f"{name}.logic")
    assert findings and not findings.warnings


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["(a for 1h) for 1h -> y", "always y implies a for 2h"], "proved"),
        (["(a for 1h) for 1h -> y", "always y implies a for 2h + 1ms"], 7_200_001),
        (["(a and b) for 1h -> y", "never y and (not a within 1h)"], "proved"),
        (["count(a, b) >= 3600000 -> y", "always y implies not b for 3599999"], "proved"),
        (["count(rise a, b) >= 100000 -> y", "always y implies not b for 199998"], "proved"),
        (["count(rise a, b) >= 300 -> y", "never y"], 600),
        # A watchdog that restarts itself bites at steps 1h and 2h + 2.
        (["(not a and not was y) for 1h -> y", "never count(y, a) >= 2"], 7_200_003),
        (["not was y for 9 -> y", "never count(y, false) >= 200"], 199 * 11 + 10),
    ],
)
def test_long_timers_are_decided(lines, expected, without_long_lists):
    findings = hwnet.check(program(*lines))
    assert verdicts(findings) == [expected]
    assert findings or findings.counterexample["shortest"]
    assert not [each for each in findings.warnings if each["kind"] != "unread"]


def test_wide_numbers_have_plain_values_in_a_trace():
    rule = "t > s + 1000 or was y and t + 1000 > s -> y"
    claims = "always y implies t + 5000 > s", "never y and t < s"
    findings = hwnet.check(program(rule, *claims, inputs="t: u32, s: u32"))
    assert verdicts(findings) == ["proved", 2]
    assert findings.counterexample["trace"] == {"t": [1001, 0], "s": [0, 1]}


def test_an_idle_rule_and_a_premise_that_is_never_reached_are_named():
    lines = (
        "a for 1h -> y",
        "(a for 2h) and not was y -> y",
        "always rise y and not was a implies b",
    )
    findings = hwnet.check(program(*lines))
    assert findings
    assert [(w["kind"], w["line"]) for w in findings.warnings] == [
        ("never fires", 5),
        ("vacuous", 6),
    ]
    timeless = hwnet.check(program("a and b -> y", "always y and not a implies b"))
    assert [warning["kind"] for warning in timeless.warnings] == ["vacuous"]


@pytest.mark.parametrize(
    "assumption", ["was a", "a and not was a", "not (true for 1h)", "a and not y"]
)
def test_assumptions_that_end_every_trace_are_refused(assumption):
    ending = program("a for 5s -> y", f"assume {assumption}", "never y and b")
    for judge in (hwnet.check, lambda source: hwnet.diff(source, source)):
        with pytest.raises(hwnet.InputError, match=r"no input meets .* nothing can be judged"):
            judge(ending)


def test_a_dead_end_is_named_and_excuses_no_earlier_step():
    findings = hwnet.check(program("a and b -> y", "assume not was y", "never y", "never y for 1"))
    assert verdicts(findings) == [1, "proved"]
    assert [warning["kind"] for warning in findings.warnings] == ["dead end"]
    assert not hwnet.check(program("a -> y", "assume b implies was y", "never y and b")).warnings


def test_a_fault_in_the_diagrams_gives_no_proof(monkeypatch):
    broken = program("a for 100 -> y", "never y")
    monkeypatch.setattr(simulation, "_WALKS", 0)
    monkeypatch.setattr(abstraction.Abstraction, "image", lambda _, states: states)
    findings = hwnet.check(broken)
    assert findings.verdict == "unknown" and "SAT contradicts" in findings.reason


def test_what_is_not_settled_is_never_claimed(monkeypatch):
    monkeypatch.setattr(search, "_ROUNDS_FOR_THE_SHORTEST", 0)
    assert hwnet.check(program("a for 100 -> y", "never y")).counterexample["shortest"] is False
    true = program("(a for 9) for 9 -> y", "always y implies a for 18")
    assert hwnet.check(true, time_limit=1e-9).verdict == "unknown"
    assert hwnet.diff(true, program("a for 18 -> y"), time_limit=1e-9).verdict != "same"


def test_diff_of_programs_with_time(examples, without_long_lists):
    assert hwnet.diff(program("(a for 1h) for 1h -> y"), program("a for 2h -> y"))
    assert hwnet.diff(program("a and b -> y"), program("a and b or ((a and b) for 5) -> y"))
    text = (examples / "burner.logic").read_text()
    burner, later = (hwnet.parse_logic(t) for t in (text, text.replace("for 1s", "for 1001ms")))
    assert hwnet.diff(burner, burner)
    # Idle, 10 s of purge and 3 s of trial, each a step late, and then 1 s without a flame.
    assert hwnet.diff(burner, later).counterexample["steps"] == 14_005

    old = program("a for 5 -> y", "never y and not (a for 4)")
    for before, after, reason in [
        ("1ms", "2ms", "the tick was 1ms and is 2ms"),
        ("input a", "input a: async", "a is async in the new one only"),
        ("for 4", "for 3", "is lost"),
    ]:
        comparison = hwnet.diff(old, hwnet.parse_logic(old.text.replace(before, after)))
        assert comparison.verdict == "different" and reason in comparison.reason
    assert hwnet.diff(old, hwnet.parse_logic(old.text.replace("for 4", "for 5")))
    wider = hwnet.parse_logic(old.text.replace("output y", "output y, z") + "\nb -> z")
    assert hwnet.diff(old, wider).counterexample["new"] == {"y": 0, "z": 0}


def test_a_saved_trace_replays_in_run(cli, saved, tmp_path):
    text = "input m: off|on|auto, t: u8*0.5\noutput y\n(m == auto and t > 3) for 40 -> y\nnever y\n"
    source, file = saved("a.logic", text), tmp_path / "trace.csv"
    checked = cli("check", source, "--trace", file)
    assert checked.status == 1 and "0 to 40  m=auto t=3.5" in checked.out
    replayed = json.loads(cli("run", source, "--table", file, "--json").out)
    assert replayed["trace"]["y"] == [0] * 40 + [1]

    other = saved("b.logic", text.replace("for 40", "for 30"))
    compared = cli("diff", source, other, "--trace", file, "--json")
    assert json.loads(compared.out)["counterexample"]["trace"]["m"] == ["auto"] * 31
    assert len(file.read_text().splitlines()) == 32
    assert cli("check", source, "--trace", source).status == 2 and source.read_text() == text
