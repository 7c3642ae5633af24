"""`run` in a user's words, and on a table of queries."""

import csv
import io
import json
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

import hwnet
from hwnet.base import progress
from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.definition.committee import Committee, Member
from tests.support.logic import random_program, random_table
from tests.support.sources import closure_of, every_input

PUMP = ["vibration=7.1", "temperature=46", "pressure=2.3"]


def test_attributes_and_bits_need_only_their_names(cli, examples):
    for words in (["donkey", "fowl"], ["donkey,fowl"], ["donkey=1", "fowl=yes", "owl=0"]):
        assert "conflict = 1" in cli("run", examples / "animals.rules", *words).out
    assert hwnet.run(examples / "interlock.logic", "hot1 hot3 pressure=9").outputs["trip"] == 1
    assert hwnet.run(examples / "shapes.cxt", "equal sides").outputs["mirror symmetry"] == 1


def test_a_name_may_hold_an_equals_sign():
    rules = hwnet.Rules([("legs=4", "walks"), ("legs", "moves")])
    for words, expected in [("legs=4", "10"), ("legs=4=1", "10"), ("legs=1", "01")]:
        outputs = hwnet.run(rules, [words]).outputs
        assert f"{outputs['walks']}{outputs['moves']}" == expected


def test_a_category_is_given_by_its_name_or_as_a_bit(cli, examples):
    model = hwnet.read(examples / "pumps.sllp")
    bits = [int(name == "kind=piston") for name in model.features[3:]]
    (expected,) = model.explain([[7.1, 46, 2.3, *bits]])
    for word in ("kind=piston", "kind=Piston", "kind=piston=1"):
        outcome = cli("run", examples / "pumps.sllp", *PUMP, word, "--explain")
        assert outcome.out.endswith(f"(cavitation)\naccepted = 1\n\n{expected}\n")
    with pytest.warns(hwnet.HwnetWarning, match="did you mean 'piston'"):
        assert hwnet.run(model, [*PUMP, "kind=pistn"]).outputs["accepted"] == 0
    given = {"vibration": 7.1, "temperature": 46, "pressure": 2.3, "kind": "piston"}
    assert hwnet.run(model, given).outputs["accepted"] == 1
    assert hwnet.run(model, given | {"temperature": None}).outputs["accepted"] == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("kinds=piston", "did you mean 'kind'?"),
        ("kind", "write kind=VALUE"),
        ("kind=piston kind=centrifugal=1", "given twice"),
        ("pressure=1 pressure=2", "given twice"),
        ("pressure=high", "not a number"),
        ("pressure=1,000", "may be"),
        ("pressure=1 --table rows.csv", "not both"),
    ],
)
def test_a_doubtful_query_is_refused(cli, examples, words, cause):
    outcome = cli("run", examples / "pumps.sllp", *words.split())
    assert outcome.status == 2 and cause in outcome.err


@pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")
def test_a_table_of_queries_to_a_program_or_a_decision_table(tmp_path):
    cases = random_program(7), random_table(4, rows=30)
    sources = hwnet.parse_logic(cases[0].text), hwnet.parse_table(cases[1].text)
    for case, source in zip(cases, sources, strict=True):
        queries = case.queries(80)
        rows = [{v.name: v.text(query[v.name]) for v in source.inputs[::-1]} for query in queries]
        pd.DataFrame(rows).assign(remark="any").to_csv(tmp_path / "rows.csv", index=False)
        answers = hwnet.run(source, table=tmp_path / "rows.csv")
        for row, query in enumerate(queries):
            outputs, fired = case.oracle(query)
            assert {name: column[row] for name, column in answers.trace.items()} == outputs
            assert answers.fired[row] == [source.rule_names[index] for index in fired]


@pytest.mark.parametrize("name", ["shapes.cxt", "animals.rules"])
def test_a_cross_table_of_queries(cli, examples, tmp_path, name):
    source, x = hwnet.read(examples / name), every_input(7)
    pd.DataFrame(np.where(x, "X", ""), columns=source.attributes).to_csv(tmp_path / "rows.csv")
    outcome = cli("run", examples / name, "--table", tmp_path / "rows.csv", "--json")
    assert [*json.loads(outcome.out)["trace"].values()] == np.c_[*closure_of(source, x)].T.tolist()


def test_a_table_of_samples_gets_the_labels_of_predict(cli, examples):
    model, table = examples / "pumps.sllp", examples / "pumps.csv"
    expected = json.loads(cli("predict", model, table, "--json").out)
    printed = pd.read_csv(io.StringIO(cli("run", model, "--table", table).out))
    assert printed.to_dict("list") == {
        "label": expected["labels"],
        "accepted": expected["accepted"],
    }


def test_words_stay_text_in_the_printed_table(cli, tmp_path):
    (tmp_path / "rules.csv").write_text("n:u8,action:out:@go=1\n7,@go\n")
    (tmp_path / "rows.csv").write_text("n\n7\n8\n")
    outcome = cli("run", tmp_path / "rules.csv", "--first-match", "--table", tmp_path / "rows.csv")
    assert list(csv.reader(outcome.out.splitlines())) == [
        ["matched", "rule", "action", "fired"],
        ["1", "0", "'@go", "line 2"],
        ["0", "0", "0", ""],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("estop,presure\n1,7\n", "did you mean 'pressure'?"),
        ("trip\n1\n", "is no input"),
        ("estop,pressure\n1,7\n0,4096\n", "rows.csv:3: 4096 does not fit"),
        ("estop,pressure\n1,7\n0,\n", "rows.csv:3: pressure takes a number"),
    ],
)
def test_a_faulty_table_is_refused_with_its_place(cli, examples, tmp_path, text, cause):
    (tmp_path / "rows.csv").write_text(text)
    outcome = cli("run", examples / "interlock.logic", "--table", tmp_path / "rows.csv")
    assert (outcome.status, outcome.out) == (2, "") and cause in outcome.err


def test_a_long_table_reports_its_progress():
    shown = []

    @contextmanager
    def display(description, total):
        yield lambda done: shown.append(done / total)

    program = hwnet.parse_logic("input n: u16\noutput y\nn >= 4500 -> y")
    with progress.shown_on(display):
        answers = hwnet.run(program, table=pd.DataFrame({"n": range(5000)}))
    assert answers.trace == {"y": [0] * 4500 + [1] * 500}
    assert 0 < shown[0] < shown[-1] == 1


def test_diff_tells_edges_apart_that_float32_would_merge():
    def model(edge):
        quantiser = Quantiser(1, (0,), (1,), types=("u1",), edges=((edge,),), double=True)
        committee = Committee([Member.of([{0: (1, 1)}], {1: 2})], (1, 0))
        return hwnet.Classifier(committee, quantiser, ["time"], "ab")

    found = hwnet.diff(model(1700000001), model(1700000003)).counterexample
    assert 1700000001 <= found["input"]["time"] < 1700000003
