import json
import re

import pandas as pd
import pytest

from hwnet.formats.sllp import read_sllp


@pytest.fixture
def train(cli, tmp_path):
    """Trains by merging on the given text, into tmp_path / "m.sllp"."""

    def run(text, *options):
        (tmp_path / "t.csv").write_text(text)
        common = ["--target", "y", "--method", "merge", "-o", tmp_path / "m.sllp"]
        return cli("train", tmp_path / "t.csv", *common, *options)

    return run


@pytest.fixture
def predict(cli, tmp_path):
    def run(text, *options):
        (tmp_path / "p.csv").write_text(text)
        return cli("predict", tmp_path / "m.sllp", tmp_path / "p.csv", *options)

    return run


def test_train_then_predict(cli, examples, tmp_path):
    table, model = examples / "pumps.csv", tmp_path / "pumps.sllp"
    trained = cli("train", table, "--target", "state", "--max-synapses", 24, "-o", model, "--json")
    result = json.loads(trained.out)
    assert result["held_out_rows"] == 48
    assert result["held_out_accuracy"] > 0.9
    assert result["synapses"] == read_sllp(model).synapses <= 24
    frame = pd.read_csv(table)
    labels = cli("predict", model, table).out.splitlines()
    assert (frame["state"] == labels).mean() == result["training_accuracy"]
    assert read_sllp(model).predict(frame) == labels


def test_held_out_rows_are_not_trained_on(train):
    alternating = "x,y\n" + "".join(f"{x},{'ab'[x % 2]}\n" for x in range(60))
    out = train(alternating).out
    assert "training accuracy: 100.0% on all 60 rows" in out
    assert float(re.search(r"held-out accuracy: (.*)% on 12 rows", out)[1]) < 50


def test_a_tiny_table(train, predict):
    assert "not measured, too few rows" in train("x,y\n0.0,A\n0.1,A\n0.2,B\n").out
    assert predict("x\n0.1\n0.2\n").out == "A\nB\n"


def test_columns_are_matched_by_name(train, predict):
    train("a,colour,y\n1.5,red,10\n2.5,red,9\n1.5,,2\n")
    assert predict("note;colour;a\nx;red;2,5\nx;;1,5\nx;red;1,5\n").out == "9\n2\n10\n"
    assert json.loads(predict("a,colour\n1.5,red\n", "--json").out)["classes"] == ["2", "9", "10"]
    assert "p.csv:2: column 'colour' holds 'blue'" in predict("a,colour\n1,blue\n").err
    missing = predict("a,color\n1,red\n")
    assert (missing.status, missing.out) == (2, "")
    assert "no column 'colour'; did you mean 'color'?" in missing.err
    assert "p.csv:3: column 'a' has no value" in predict("a,colour\n1,red\nNA,red\n").err


def test_choosing_columns(train, tmp_path):
    rows = "".join(f"{n},n{n}x,{n % 3},{n % 2},{n},,{'ab'[n % 2]}\n" for n in range(30))
    outcome = train("id,name,zone,v,w,gap,y\n" + rows, "--categorical", "zone", "--ignore", "w")
    assert read_sllp(tmp_path / "m.sllp").features == ("zone=0", "zone=1", "zone=2", "v")
    assert re.findall("warning: column '(.*?)'", outcome.err) == ["id", "name", "gap"]


def test_two_spellings_of_a_value_are_pointed_out(train):
    err = train("kind,y\npiston,1\nPISTON,1.0\nvane,2\n").err
    assert "t.csv:3: column 'kind' holds both 'piston' and 'PISTON'" in err
    assert "t.csv:3: column 'y' holds both '1' and '1.0'" in err


def test_incomplete_rows_can_be_dropped(train):
    outcome = train("x,y\n1,a\n,b\n3,\n4,b\n", "--drop-incomplete")
    assert "2 of 4 rows are incomplete" in outcome.err
    assert "on all 2 rows" in outcome.out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,a\n?,b\n", "t.csv:3: column 'x' has no value"),
        ("x,y\n1,a\n2,\n3,b\n", "t.csv:3: column 'y' has no value"),
        ("x,y\n1,a\n2,b\n3o,b\n", "t.csv:4: column 'x' holds '3o'"),
        ("x,y\n1,a\n2,a\n", "t.csv: there is only one class"),
        ("x,Y\n1,a\n2,b\n", "did you mean 'Y'"),
        ("y\na\nb\n", "no column besides 'y'"),
        ("x,y\n" + "".join(f"{n},{n}.5\n" for n in range(50)), "must hold classes"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_table_leaves_the_earlier_model(train, tmp_path, text, message):
    (tmp_path / "m.sllp").write_text("earlier")
    outcome = train(text)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert message in outcome.err
    assert (tmp_path / "m.sllp").read_text() == "earlier"


def test_show_prints_rules_in_the_table_s_units(cli, train, tmp_path):
    train("x,kind,y\n10,p,a\n20,p,a\n40,p,b\n10,q,b\n", "--bits", 2)
    plot = ["--plot", tmp_path / "m.svg", "--table", tmp_path / "t.csv"]
    out = cli("show", tmp_path / "m.sllp", *plot).out
    assert "a fires when any of these holds:\n  x <= 25 and kind is p and kind is not q\n" in out
    assert "<svg" in (tmp_path / "m.svg").read_text()


def test_the_example_model_fits_the_example_table(cli, examples):
    labels = cli("predict", examples / "pumps.sllp", examples / "pumps.csv").out.splitlines()
    assert (pd.read_csv(examples / "pumps.csv")["state"] == labels).mean() > 0.95
