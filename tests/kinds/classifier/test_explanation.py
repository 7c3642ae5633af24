"""A reader who has only the printed text must arrive at the model's label."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from hypothesis import given

from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.definition.model import Window
from hwnet.kinds.classifier.estimator import SLLPClassifier
from tests.kinds.classifier.strategies import classifiers, committees, every_code


def holds(rule, row):
    code = rule.replace(" = ", " == ").replace("always", "True").replace("never", "False")
    return eval(
        re.sub(r"is (not )?(\w+)", lambda m: f"{'!=' if m[1] else '=='} {m[2]!r}", code), row
    )


def rows_of(model, most=60):
    codes = every_code(model)
    return [dict(zip(model.features, x, strict=True)) for x in codes[:: len(codes) // most + 1]]


@given(committees())
def test_a_committee_s_scores_follow_from_its_account_and_from_each_explanation(model):
    account = re.sub(r"\n +or ", " or ", model.describe())
    for row in rows_of(model):
        values = [list(row.values())]
        scores = []
        for line in account.splitlines():
            if start := re.fullmatch(r"c\d starts at (.*)", line):
                scores.append(int(start[1]))
            elif vote := re.fullmatch(r"  (\S+) when (.*)", line):
                scores[-1] += int(vote[1]) * holds(vote[2], dict(row))
        assert [scores] == model.decide(values).scores.tolist()
        verdict, *blocks = re.split(r"\n  (?=c)", model.explain(values)[0])
        assert verdict.startswith(model.predict(values)[0])
        for block in blocks:
            assert sum(map(int, re.findall(r"\n    (\S+)", block))) == scores[int(block[1])]
            assert all(holds(rule, dict(row)) for rule in re.findall(r" as (.*)", block))


@given(classifiers())
def test_a_perceptron_s_scores_follow_from_its_account(model):
    count = len(model.features)
    quantiser = Quantiser(model.bits, (0,) * count, (1,) * count, ("s5", None, None)[:count])
    model = replace(model, quantiser=quantiser, windows=(Window(0, 1, -3),))
    account = model.describe()
    for row in rows_of(model, 20):
        scores = model.decide([list(row.values())]).scores[0]
        for label, (quantifier, rules) in enumerate(
            re.findall(r"when (a..).*((?:\n  .*)+)", account)
        ):
            truths = [holds(rule.strip(), dict(row)) for rule in rules.splitlines()[1:]]
            assert (any if quantifier == "any" else all)(truths) == (scores[label] >= 0)
        levels = {
            name: int(
                np.clip(eval(formula, {"value": row[name], "floor": np.floor}), 0, quantiser.top)
            )
            for name, formula in re.findall(r"\[(\w+)\] = (.*)", account)
        }
        formulas = re.findall(r"scores (-?m..) of:((?:\n  .*)+)", account)
        assert len(formulas) == len(scores) * (len(scores) > 1)
        for (outer, terms), score in zip(formulas, scores, strict=False):
            terms = re.sub(r"[][]", "", terms).replace("(", "([").replace(")", "]),")
            assert eval(f"{outer}([{terms}])", dict(levels)) == score


def test_categories_give_a_decision_list(brief):
    X = pd.DataFrame(product("xob", repeat=5), columns=list("pqrst"))
    y = (X[list("pqr")] == "x").all(axis=1) | ((X == "o").sum(axis=1) > 2)
    model = SLLPClassifier(max_synapses=40).fit(X, y).model_
    lines = model.describe().replace("otherwise", "if always").splitlines()[1:]
    rules = [line.strip().split(" if ") for line in lines]
    assert not any(
        re.search(r"(\w) is \w\b.* \1 is|(\w) is.* \2 is \w\b", rule) for _, rule in rules
    )
    for row, label in zip(X.to_dict("records"), model.predict(X), strict=True):
        assert next(name for name, rule in rules if holds(rule, dict(row))) == label
