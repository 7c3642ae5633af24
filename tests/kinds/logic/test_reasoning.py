"""`run`, `check` and `diff`, against trying every input."""

import dataclasses
import itertools
import json
import random
import re
import shlex

import numpy as np
import pytest

import hwnet
from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier import subject
from tests.support.logic import NARROW, random_program, random_table, span

pytestmark = pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")

NEEDLE = "input n: u32\noutput y\n3*n == 0x29C093CCD -> y\nrare: never y\n"


def every_query(case):
    ranges = [range(low, high + 1) for low, high in map(span, case.types.values())]
    return [dict(zip(case.types, values, strict=True)) for values in itertools.product(*ranges)]


def table_of(source, queries):
    return np.array(list(source.evaluate(source.columns(queries)).values()))


def pasted(cli, text):
    return [cli(*shlex.split(line)) for line in re.findall(r"^  hwnet (.*)", text, re.MULTILINE)]


def test_properties_idle_rules_and_differences_of_random_programs():
    seen = set()
    for seed in range(25):
        case = random_program(seed, NARROW, bits=2, numbers=2)
        program, queries = hwnet.parse_logic(case.text), every_query(case)
        answers = [case.oracle(query) for query in queries]
        output = program.outputs[0].name
        findings = hwnet.check(hwnet.parse_logic(f"{case.text}never {output} and b0"))
        broken = [
            q
            for q, (outputs, _) in zip(queries, answers, strict=True)
            if outputs[output] and q["b0"]
        ]
        assert findings.verdict == ("refuted" if broken else "proved")
        assert not broken or findings.counterexample["input"] in broken

        expected, lines = {}, case.text.splitlines()
        for index in range(len(program.rules)):
            muted = re.sub("(.*) ->", r"false and (\1) ->", lines[index])
            without = hwnet.parse_logic("\n".join([*lines[:index], muted, *lines[index + 1 :]]))
            same = np.array_equal(table_of(program, queries), table_of(without, queries))
            assert hwnet.diff(program, without).verdict == ("same" if same else "different")
            if same:
                fires = any(index in fired for _, fired in answers)
                expected[index + 1] = "never matters" if fires else "never fires"
        assert {
            each["line"]: each["kind"] for each in findings.warnings if "rule" in each
        } == expected
        seen |= {findings.verdict, *expected.values()}
    assert seen == {"proved", "refuted", "never fires", "never matters"}


def test_shadows_gaps_and_differences_of_random_tables():
    seen = set()
    for seed in range(40):
        case = random_table(seed, NARROW)
        table, queries = hwnet.parse_table(case.text), every_query(case)
        winners = [case.oracle(query)[1] for query in queries]
        warnings = hwnet.check(table).warnings
        shadowed = [each["line"] - 2 for each in warnings if each["kind"] == "shadowed"]
        assert shadowed == [row for row in range(len(table.rows)) if [row] not in winners]
        gaps = [case.oracle(each["input"])[1] for each in warnings if each["kind"] == "uncovered"]
        assert gaps == [[]] * ([] in winners)

        header, *rows = case.text.splitlines()
        other = hwnet.parse_table("\n".join([header, *rows[:-2], *rows[:-3:-1]]))
        same = np.array_equal(table_of(table, queries), table_of(other, queries)) and all(
            hwnet.run(table, query).words == hwnet.run(other, query).words for query in queries
        )
        assert bool(hwnet.diff(table, other)) == same
        seen |= {same, *(each["kind"] for each in warnings)}
    assert seen == {True, False, "shadowed", "uncovered", "unread"}


def test_one_input_in_four_billion_is_found_and_can_be_pasted(cli, tmp_path):
    path = tmp_path / "my needle.logic"
    path.write_text(NEEDLE)
    outcome = cli("check", path, "--json")
    found = json.loads(outcome.out)["counterexample"]
    assert (outcome.status, found) == (1, {"property": "rare", "input": {"n": 0xDEADBEEF}})
    (again,) = pasted(cli, cli("check", path).out)
    assert again.out.startswith("y = 1\nFired: line 3\n")
    assert hwnet.check(hwnet.parse_logic(NEEDLE + "assume n < 1000")).verdict == "proved"


def test_contradictory_assumptions_are_an_error(cli, tmp_path):
    path = tmp_path / "a.logic"
    path.write_text(NEEDLE + "assume n < 5\nassume n > 5\nassume n != 9\n")
    outcome = cli("check", path)
    assert outcome.status == 2 and "a.logic:6:1: no input meets `assume n > 5` and" in outcome.err
    assert cli("diff", path, path).status == 2


def test_a_time_limit_is_never_a_proof(cli, examples):
    path = examples / "interlock.logic"
    for arguments in (["check", path], ["diff", path, path]):
        outcome = cli(*arguments, "--time-limit", "1e-9", "--json")
        assert (outcome.status, json.loads(outcome.out)["verdict"]) == (3, "unknown")


def test_the_examples_are_clean(examples):
    findings = hwnet.check(examples / "interlock.logic")
    assert (findings.verdict, len(findings.properties), findings.warnings) == ("proved", 6, [])
    assert hwnet.check(examples / "firewall.csv", first_match=True).warnings == []


def test_run_explains_what_fired_and_what_did_not():
    program = hwnet.parse_logic(
        "input a, b, n: s8\noutput y, z\nlow: n < 0 or b -> p\np and not a -> y\nz1: a and p -> z"
    )
    answer = hwnet.run(program, {"n": "-0x3"}, explain=True)
    assert (answer.outputs, answer.fired) == ({"y": 1, "z": 0}, ["low", "line 4"])
    assert [line.strip() for line in answer.explanation] == [
        *("y is 1, as this fires:", "line 4: p and not a -> y", "with p=1, a=0"),
        *("z is 0, as no rule for it fires:", "z1 (line 5): a and p -> z", "with a=0"),
        *("p is 1, as this fires:", "low (line 3): n < 0 or b -> p", "with n=-3"),
    ]


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("presure=1", "did you mean 'pressure'?"),
        ("pressure=409.6", "0 to 409.5"),
        ("pressure=1.55", "1.5 and 1.6"),
        ("speed=1.5", "whole number"),
        ("pressure", "pressure=VALUE"),
    ],
)
def test_run_refuses_a_bad_input(cli, examples, argument, words):
    outcome = cli("run", examples / "interlock.logic", argument)
    assert outcome.status == 2 and words in outcome.err


def test_programs_are_matched_by_name():
    def verdict(text):
        return hwnet.diff(old, hwnet.parse_logic(text), by_name=True).verdict

    old = hwnet.parse_logic("input a, n: u4\noutput y\na and n > 3 -> y")
    assert verdict("input spare, n: s8, a\noutput y\nnot (n <= 3 or not a) -> y") == "same"
    assert verdict("input a, n: u4, b\noutput y\na and n > 3 and not b -> y") == "different"
    assert verdict("input a, n: u4\noutput y, z\na and n > 3 -> y, z") == "different"
    assert verdict("input a, n: u4\noutput y\nn > 3 -> y\nassume a") == "different"


def test_a_changed_decision_comes_before_a_changed_number(cli, tmp_path):
    def diff(rows, *flags):
        (tmp_path / "old.csv").write_text("ip:ipv4,act:out\n10.0.0.0/8,deny\n*,permit")
        (tmp_path / "new.csv").write_text(f"ip:ipv4,act:out\n{rows}")
        return cli("diff", tmp_path / "old.csv", tmp_path / "new.csv", "--first-match", *flags)

    outcome = diff("10.1.2.3,permit\n10.0.0.0/8,deny\n*,permit")
    assert outcome.status == 1 and "act: was 0 (deny), is 0 (permit)" in outcome.out
    assert [("(deny)" in run.out) for run in pasted(cli, outcome.out)] == [True, False]
    split = "10.0.0.0/9,deny\n10.128.0.0/9,deny\n*,permit"
    assert "decide alike" in diff(split).out
    assert diff(split, "--ignore", "rule").status == 0


def test_closures_differ_exactly_if_some_query_shows_it(tmp_path):
    draw, names, verdicts = random.Random(0), list("abc"), []
    queries = [list(held) for size in range(4) for held in itertools.combinations(names, size)]

    def closure():
        order = draw.sample(names, 3)
        if draw.random() < 0.5:
            rows = [[draw.random() < 0.6 for _ in order] for _ in range(draw.randint(1, 4))]
            return hwnet.Context(rows, attributes=order)
        heads = [*names, False]
        return hwnet.Rules([(draw.choice(queries), draw.choice(heads)) for _ in range(2)], order)

    def answers(source):
        return [(set(closed), conflict) for closed, conflict in map(source.closure, queries)]

    sources = [closure() for _ in range(40)]
    sources += [hwnet.convert(source, tmp_path / "other.cxt") for source in sources[:10]]
    for old, new in itertools.combinations(sources, 2):
        comparison = hwnet.diff(old, new, by_name=True)
        assert bool(comparison) == (answers(old) == answers(new))
        assert comparison or comparison.counterexample["old"] != comparison.counterexample["new"]
        verdicts.append((comparison.verdict, type(old) is type(new)))
    assert len(set(verdicts)) == 4


def test_a_changed_rule_set_gives_commands_to_paste(cli, tmp_path):
    (tmp_path / "old.rules").write_text('"-x=1" -> b\nb -> c\n')
    (tmp_path / "new.rules").write_text('b -> c\n"-x=1" -> c\n')
    outcome = cli("diff", tmp_path / "old.rules", tmp_path / "new.rules")
    assert outcome.status == 1 and "b: was 1, is 0" in outcome.out
    assert [("b = 1" in run.out) for run in pasted(cli, outcome.out)] == [True, False]


def test_classifiers_differ_exactly_if_some_sample_shows_it(monkeypatch):
    monkeypatch.setattr(subject, "_RANDOM_TRIES", 1)
    draw, verdicts = random.Random(0), []
    grid = np.array(list(itertools.product(np.arange(-2, 10, 0.25), repeat=2)))

    def decisions(model):
        decision = model.decide(grid[:, ["pq".index(name) for name in model.features]])
        return [np.array(model.classes)[decision.label].tolist(), decision.accepted.tolist()]

    def box():
        return {name: sorted(draw.choices(range(8), k=2)) for name in draw.sample("pq", 1)}

    for _ in range(30):
        boxes = {"low": [box(), box()], "high": [box()]}
        holes = {"high": [box()]}
        old = hwnet.Classifier.from_boxes(boxes, holes=holes, bits=3, features="pq")
        boxes["low"].append(box())
        new = hwnet.Classifier.from_boxes(boxes, holes=holes, bits=3, features="qp")
        moved = dataclasses.replace(old, quantiser=Quantiser(3, (0.0, 0.25), (1.0, 1.0)))
        for other in (new, moved):
            verdicts.append(bool(hwnet.diff(old, other, by_name=True)))
            assert verdicts[-1] == (decisions(old) == decisions(other))
    assert 5 < sum(verdicts) < 55


def test_only_sources_of_one_kind_are_compared(cli, examples):
    assert cli("diff", examples / "pumps.sllp", examples / "pumps.sllp").status == 0
    outcome = cli("diff", examples / "pumps.sllp", examples / "interlock.logic")
    assert outcome.status == 2 and "a classifier cannot be compared with a program" in outcome.err


@pytest.mark.parametrize("tries", [1, 1000])
def test_classifiers_that_differ_only_on_a_missing_value(monkeypatch, tries):
    monkeypatch.setattr(subject, "_RANDOM_TRIES", tries)
    plain = hwnet.Classifier.from_boxes({"low": [{"p": (0, 3)}], "high": [{"p": (4, 7)}]}, bits=3)
    low, also_low, high = (
        dataclasses.replace(plain, quantiser=dataclasses.replace(plain.quantiser, missing=(code,)))
        for code in (1, 2, 6)
    )
    assert hwnet.diff(low, also_low)
    assert hwnet.diff(low, high).counterexample["input"] == {"p": "NA"}
    assert "missing value" in hwnet.diff(plain, high).notes[0]
