import json
import re

import pandas as pd
import pytest

from hwnet.kinds.classifier.formats.sllp import read_sllp
from hwnet.kinds.classifier.training import measuring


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


def test_no_options_give_a_committee_and_what_other_sizes_would(cli, examples, tmp_path, brief):
    command = "train", examples / "pumps.csv", "--target", "state", "-o", tmp_path / "m.sllp"
    out = cli(*command).out
    assert len(re.findall(r"^ +\d+ +\d+ +\d+\.\d%", out, re.MULTILINE)) > 1
    assert out.count("chosen") == 1
    assert "members" in out
    assert "--image-shape is like 28x28" in cli(*command, "--image-shape", "28").err
    assert "the table has categories" in cli(*command, "--image-shape", "5x1").err


def test_held_out_rows_are_not_trained_on(train):
    alternating = "x,y\n" + "".join(f"{x},{'ab'[x % 2]}\n" for x in range(60))
    out = train(alternating).out
    assert "training accuracy: 100.0% on all 60 rows" in out
    assert float(re.search(r"held-out accuracy: (.*)% on 12 rows", out)[1]) < 50


def test_a_tiny_table(train, predict):
    assert "not measured, too few distinct rows" in train("x,y\n0.0,A\n0.1,A\n0.2,B\n").out
    assert predict("x\n0.1\n0.2\n").out == "A\nB\n"


def test_columns_are_matched_by_name(train, predict):
    train("a,colour,Y\n1.5,red,10\n2.5,red,9\n1.5,,2\n")
    assert predict("note;colour;a\nx;red;2,5\nx;;1,5\nx;red;1,5\n").out == "9\n2\n10\n"
    assert json.loads(predict("a,colour\n1.5,red\n", "--json").out)["classes"] == ["2", "9", "10"]
    assert "p.csv:2: column 'colour' holds 'blue'" in predict("a,colour\n1,blue\n").err
    missing = predict("a,color\n1,red\n")
    assert (missing.status, missing.out) == (2, "")
    assert "no column 'colour'; did you mean 'color'?" in missing.err
    assert predict("COLOUR,A\nred,2.5\n").out == "9\n"


@pytest.mark.parametrize("method", ["merge", "vote"])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",9,p", "'a' has no value"),
        ("1,9,", "'kind' has no value"),
        ("1,9,r", "'kind' holds 'r'"),
    ],
)
def test_what_training_never_saw_is_refused_or_not_accepted(train, predict, method, row, cause):
    train("a,b,kind,y\n1,1,p,low\n2,9,p,high\n1,9,p,high\n1,,q,low\n", "--method", method)
    text = f"a,b,kind\n1,9,p\n{row}\n1,,q\n"
    refused, flagged = predict(text), predict(text, "--json")
    assert (refused.status, refused.out) == (2, "")
    assert f"p.csv:3: column {cause}, which training never saw" in refused.err
    assert json.loads(flagged.out)["accepted"] == [True, False, True]


@pytest.mark.parametrize("separator", "\t;|,")
def test_thousands_follow_the_decimal_mark_of_other_columns(train, predict, separator):
    train('rpm load y\n900 "0,5" slow\n2.500 "0,5" fast\n'.replace(" ", separator))
    assert predict('rpm load\n2400 "0,5"\n'.replace(" ", separator)).out == "fast\n"


@pytest.mark.parametrize("spelling", ["{}%", "${}", "{} °C", "{},5 €", "{} km/h"])
def test_numbers_with_a_unit_are_numbers(train, predict, spelling):
    rows = [(10, "calm"), (20, "calm"), (80, "high"), (90, "high")] * 2
    trained = train("load;y\n" + "".join(f"{spelling.format(n)};{y}\n" for n, y in rows))
    assert not trained.err
    assert predict(f"load;n\n{spelling.format(85)};1\n").out == "high\n"


@pytest.mark.parametrize(
    "values", [["900 g", "2 kg", "3 kg"], ["12 mm", "1.4 cm"] * 2, ["12mm", "3cm", "14mm"]]
)
def test_mixed_units_are_refused(train, values):
    text = "v,w,y\n" + "".join(f"{value},1,{n % 2}\n" for n, value in enumerate(values))
    refused = train(text)
    assert refused.status == 2
    assert re.search(r"t.csv:\d: column 'v' holds", refused.err)
    assert not train(text, "--categorical", "v").err


@pytest.mark.parametrize(("learned", "named"), [(" °C", "in °C"), ("", "as bare numbers")])
def test_another_unit_than_in_training_is_refused(train, predict, learned, named):
    train(f"heat,y\n20{learned},cool\n90{learned},hot\n")
    refused = predict("heat\n85 °F\n", "--json")
    assert (refused.status, refused.out) == (2, "")
    assert f"p.csv:2: column 'heat' is in °F, but the model learned it {named}" in refused.err
    assert predict("heat\n85\n").out == "hot\n"


def test_a_unit_may_be_spelt_another_way(train, predict):
    train("heat,y\n20 °C,cool\n90 °C,hot\n")
    assert predict("heat\n85℃\n").out == "hot\n"


def test_a_category_is_found_however_it_is_spelt(train, predict):
    train("gear,kind,y\n1,Vane,a\n2,Vane,b\n3,Vane,a\n", "--categorical", "gear")
    outcome = predict("gear,kind\n2.0,VANE\n3.00,vane\n")
    assert (outcome.out, outcome.err) == ("b\na\n", "")


def test_a_committee_with_a_branch_for_other_categories_names_them(cli, examples, tmp_path):
    (tmp_path / "p.csv").write_text("tilt,load,heat,kind\n5,2.5,1,z\n")
    model = examples.parent / "tests/fixtures/version-2-committee.sllp"
    outcome = cli("predict", model, tmp_path / "p.csv", "--json")
    assert json.loads(outcome.out)["scores"] == [[0, 0]]
    assert "p.csv:2: column 'kind' holds 'z'" in outcome.err


def test_nominal_numbers_of_arff_are_categories(cli, tmp_path):
    table, model = tmp_path / "t.arff", tmp_path / "m.sllp"
    head = "@relation r\n@attribute gear {1,2,3}\n@attribute y {NA,EU}\n@data\n"
    table.write_text(head + "1,NA\n2,EU\n3,NA\n")
    cli("train", table, "--target", "y", "--method", "merge", "-o", model)
    assert read_sllp(model).features == ("gear=1", "gear=2", "gear=3")
    assert read_sllp(model).classes == ("EU", "NA")


@pytest.mark.parametrize("label", ["NA", "n/a", "NULL", "#N/A"])
def test_a_mark_for_a_gap_is_no_class(train, tmp_path, label):
    text = f"v,y\n1,a\n2,a\n3,a\n5,{label}\n7,b\n8,b\n"
    refused = train(text)
    assert refused.status == 2
    assert f"t.csv:5: column 'y' holds '{label}', which marks a missing label" in refused.err
    train(text, "--drop-incomplete")
    assert read_sllp(tmp_path / "m.sllp").classes == ("a", "b")
    train(text, "--keep", "y")
    assert set(read_sllp(tmp_path / "m.sllp").classes) == {label, "a", "b"}


def test_a_row_of_totals_is_no_class(train, tmp_path):
    train("y,v\na,1\na,2\nb,7\nb,8\nTotal,18\n")
    assert read_sllp(tmp_path / "m.sllp").classes == ("a", "b")


@pytest.mark.parametrize("first", [1_700_000_000, 4_000_000_000_000_000])
def test_digits_that_float32_loses_are_refused(train, predict, first):
    text = "code,y\n" + f"{first},a\n{first + 1},b\n" * 20
    refused = train(text)
    assert refused.status == 2
    assert "float32 rounds away" in refused.err
    train(text, "--categorical", "code")
    assert predict(f"code\n{first + 1}\n{first}\n").out == "b\na\n"


def test_a_method_that_takes_no_budget_of_luts_refuses_one(train, tmp_path):
    refused = train("x,y\n1,a\n2,b\n", "--method", "gradient", "--max-luts", 200)
    assert (refused.status, (tmp_path / "m.sllp").exists()) == (2, False)
    assert "only the vote method takes a budget of LUTs" in refused.err


def test_predictions_for_a_spreadsheet_hold_no_formula(train, predict, tmp_path):
    train("x,y\n1,=1+1\n2,b\n")
    assert predict("x\n1\n").out == "=1+1\n"
    predict("x\n1\n2\n", "-o", tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv")
    assert list(written) == ["label", "accepted", "score of =1+1", "score of b"]
    assert written["label"].tolist() == ["'=1+1", "b"]
    assert "would replace the table" in predict("x\n1\n", "-o", tmp_path / "p.csv").err


def test_choosing_columns(train, tmp_path):
    rows = "".join(f"{n},n{n}x,{n % 3},{n % 2},{n},,{'ab'[n % 2]}\n" for n in range(30))
    outcome = train("id,name,zone,v,w,gap,y\n" + rows, "--categorical", "zone", "--ignore", "w")
    assert read_sllp(tmp_path / "m.sllp").features == ("zone=0", "zone=1", "zone=2", "v")
    assert re.findall("warning: column '(.*?)'", outcome.err) == ["id", "name", "gap"]


def test_two_spellings_of_a_value_are_one_value(train, tmp_path):
    text = "kind,y\npiston,1\npiston,1\nPISTON,1.0\nmW,2\nMW,2\n"
    assert "'PISTON' is read as 'piston'" in train(text).err
    model = read_sllp(tmp_path / "m.sllp")
    assert (model.features, model.classes) == (("kind=MW", "kind=mW", "kind=piston"), ("1", "2"))
    train(text, "--keep", "kind")
    assert "kind=PISTON" in read_sllp(tmp_path / "m.sllp").features


def test_missing_numbers_get_a_stored_code(train, predict):
    rows = "".join(f"{n if n < 20 else '-'},{'b' if n > 16 else 'a'}\n" for n in range(50))
    assert "t.csv:22: column 'x' has no value; the model stores" in train("x,y\n" + rows).err
    outcome = predict("x,n\n3,1\n,1\n", "--json")
    assert (json.loads(outcome.out)["labels"], outcome.err) == (["a", "b"], "")


def test_raw_inputs_are_checked_by_line(train, predict):
    refused = train("x,y\n-5,a\n\n2048,b\n", "--input", "s12")
    assert "t.csv:4: column 'x' holds 2048, but s12 has only whole numbers" in refused.err
    assert "holds categories" in train("x,y\np,a\nq,b\n", "--input", "x=u4").err
    assert not train("x,y\n-5,a\n2047,b\n", "--input", "x=s12").status
    refused = predict("x\n5000\n")
    assert refused.status == 2
    assert "p.csv:2: column 'x' holds 5000, but s12 has only" in refused.err


def test_a_budget_of_luts_with_a_sweep(cli, examples, tmp_path, brief, monkeypatch):
    monkeypatch.setattr(type(measuring.YOSYS), "find", lambda _: None)
    table, model = examples / "pumps.csv", tmp_path / "m.sllp"
    options = ["--max-luts", 40, "--lut-size", 4, "--class-weight", "balanced", "--sweep"]
    result = json.loads(
        cli("train", table, "--target", "state", "-o", model, *options, "--json").out
    )
    assert [point["max_luts"] for point in result["sweep"]] == [5, 10, 20, 40, 80]
    assert all(point["estimated_luts"] <= point["max_luts"] for point in result["sweep"])
    assert "Held-out accuracy" in (tmp_path / "m.sweep.svg").read_text()
    frame = pd.read_csv(table)
    explained = json.loads(cli("predict", model, table, "--explain", "--json").out)
    right = frame["state"] == explained["labels"]
    assert result["training_recall"] == right.groupby(frame["state"]).mean().to_dict()
    assert all(map(str.startswith, explained["explanations"], explained["labels"]))
    assert "healthy starts at" in cli("show", model, "--plot", tmp_path / "m.svg").out


def test_incomplete_rows_can_be_dropped(train, tmp_path):
    outcome = train("k,x,y\nq,1,a\np,,b\nr,3,\nq,4,b\n", "--drop-incomplete")
    assert read_sllp(tmp_path / "m.sllp").features == ("k=q", "x")
    assert "2 of 4 rows are incomplete" in outcome.err
    assert "on all 2 rows" in outcome.out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,a\n2,\n3,b\n", "t.csv:3: column 'y' has no value"),
        ("x,y\n1,a\n2,b\n3o,b\n", "t.csv:4: column 'x' holds '3o'"),
        ("x,y\n1,a\n2,a\n", "t.csv: there is only one class"),
        ("x,y1\n1,a\n2,b\n", "did you mean 'y1'"),
        ("y\na\nb\n", "no column besides 'y'"),
        ("x,y\n" + "".join(f"{n},{n}.5\n" for n in range(50)), "--task regression"),
        ("x,y\n" + "".join(f"{n % 7},p{n}\n" for n in range(50)), "must hold classes"),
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
    assert "a fires when any of these holds:\n  x <= 25 and kind is p\n" in out
    assert "<svg" in (tmp_path / "m.svg").read_text()


def test_the_example_model_fits_the_example_table(cli, examples):
    labels = cli("predict", examples / "pumps.sllp", examples / "pumps.csv").out.splitlines()
    assert (pd.read_csv(examples / "pumps.csv")["state"] == labels).mean() > 0.95
