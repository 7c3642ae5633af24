"""The form of a classifier. Its answers are held against the command line's."""

import json
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import hwnet
from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier import page
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee, Member
from hwnet.kinds.classifier.definition.model import Indicator, Window
from hwnet.kinds.classifier.definition.sllp import SLLP, Neuron
from tests.kinds.classifier.strategies import classifiers, committees, every_code
from tests.support.paths import FIXTURES

ANSWER = """[one("#label").textContent, one("#accepted").textContent === "yes",
    one("#reasons").textContent]"""
TYPE = f"""
return data.map((row) => {{
  all(".fields input, .fields select").forEach((input, place) => {{
    input.value = input.valueFor?.(row[place]) ?? row[place];
  }});
  one("#sample").dispatchEvent(new Event("input"));
  return {ANSWER};
}});
"""
PASTE = f"""
return data.map((text) => {{
  paste(one(".fields input"), text);
  return {ANSWER};
}});
"""


def predicted(cli, model, table):
    result = json.loads(cli("predict", model, table, "--explain", "--json").out)
    keys = ("labels", "accepted", "explanations")
    return [list(row) for row in zip(*map(result.get, keys), strict=True)]


def test_typed_and_pasted_samples_get_the_answers_of_predict(
    browse, page_of, examples, cli, tmp_path
):
    table = pd.read_csv(examples / "pumps.csv", dtype=str).drop(columns="state").head(60)
    table.loc[0, "kind"], table.loc[1, "pressure"], table.loc[2, "vibration"] = "screw", "", "1e9"
    table.to_csv(tmp_path / "a.csv", index=False)
    expected = predicted(cli, examples / "pumps.sllp", tmp_path / "a.csv")
    assert {accepted for _, accepted, _ in expected} == {True, False}
    text = page_of(examples / "pumps.sllp")
    rows = table.to_numpy().tolist()
    lines = [separator.join(row) + "\n" for row, separator in zip(rows, ",\t;,\t", strict=False)]
    typed, pasted = browse((text, TYPE, rows), (text, PASTE, lines))
    assert typed == expected
    assert pasted == expected[:5]
    assert "The highest wins, also where several classes fire or none does" in text
    assert "(value - offset) * scale" in text


def awkward_quantisers():
    """Halves, float32's rounding, edges, codes for gaps and windows, each with rows that tell."""
    boxes = SLLP((Neuron.union([{0: (2, 5), 1: (None, 9)}]), Neuron.union([{0: (4, None)}])))
    plain = Quantiser(4, (0.1, 16777216), (10, 0.5), missing=(None, 3))
    rows = [[at / 20, 16777216 + at] for at in range(-2, 34)] + [[np.nan, 0], [0.4, np.nan]]
    yield Classifier(boxes, plain, "xy", "ab"), rows
    raw = Quantiser(4, (0, 0), (1, 1), types=("s12", None))
    rows = [[x, 3] for x in (-2048, -65, -64, -17, -1, 0, 1, 15, 16, 70, 2047)]
    yield Classifier(boxes, raw, "xy", "ab", windows=(Window(0, 4, -5),)), rows
    members = [Member.of([{0: (code, code)}], {code % 2: code + 1}) for code in range(4)]
    edged = Quantiser(6, (0,), (1,), types=("u2",), missing=(3,), edges=((0.1, 0.7),))
    rows = [[x] for x in (0, 0.1, 0.1 - 1e-10, 0.0999999, 0.7, 0.69999, 1e300, np.nan)]
    yield Classifier(Committee(members, (-2, 0)), edged, "x", "ab"), rows
    edges = ((0.1, 1700000000.5),)
    double = Quantiser(6, (0,), (1,), types=("u2",), edges=edges, double=True, double_input=True)
    rows = [[x] for x in (0.1, 0.1 - 1e-12, 1700000000, 1700000001)]
    yield Classifier(Committee(members, (-2, 0)), double, "x", "ab"), rows


@pytest.mark.filterwarnings("ignore::hwnet.base.errors.HwnetWarning")
def test_the_form_explains_every_kind_of_classifier(browse, examples, monkeypatch):
    cases = list(awkward_quantisers())

    @settings(max_examples=16)
    @given(classifiers() | committees())
    def gather(model):
        cases.append((model, every_code(model)[::7][:60]))

    gather()
    # The form rests on the source alone, so no core is built and no figure drawn.
    netlist = hwnet.compile(examples / "pumps.sllp")
    monkeypatch.setattr(page, "_boxes", lambda classifier: None)
    templates = files("hwnet.page") / "templates"
    helpers = "".join((templates / name).read_text("utf-8") for name in ("page.js", "words.js"))
    visits, expected = [], []
    for model, rows in cases:
        part, values = page.classifier_part(model, netlist), np.array(rows, float)
        texts = [
            ["" if np.isnan(value) else repr(value) for value in row] for row in values.tolist()
        ]
        text = f'<meta charset="utf-8">{part.sections}<script>{helpers}</script>{part.scripts}'
        visits.append((text, TYPE, texts))
        label, accepted, _ = model.decide_despite_gaps(values)
        reasons = model.explain(model.without_gaps(values)[0])
        answers = zip(np.array(model.classes)[label], accepted, reasons, strict=True)
        expected.append(list(map(list, answers)))
    assert browse(*visits) == expected


HEADER = "vibration,temperature,pressure,kind"
ROWS_TO_READ = [
    '"7.1","46","2.3","piston"',
    '1.5,"1,000",4.9,centrifugal',
    "+7.1,+411,2.3,piston",
    "7,1;46;2,3;piston",
    "1,5;1.000;4,9;centrifugal",
    "1.5\t1 000\t\u22124.9\tPiston",
    "1.5, 52, 4.9, piston",
    "1.5,NA,4.9,piston",
    "1.5,52,4.9,screw",
    "1.5,52,4.9,",
    "15e-1,52.,.49e1,centrifugal",
]
ROWS_TO_REFUSE = [
    '1,"1,000",4,piston',
    "1.5,1,000,4.9,piston",
    "1.5,hot,4.9,piston",
    "1.5,0x34,4.9,piston",
    "1.5,1e999,4.9,piston",
    "1.5,52,piston",
    '"1.5,52,4.9,piston',
]


def test_a_pasted_row_is_read_as_predict_reads_it_or_refused(
    browse, page_of, examples, cli, tmp_path
):
    model, table = examples / "pumps.sllp", tmp_path / "row.csv"
    expected = []
    for row in ROWS_TO_READ:
        separator = next(sign for sign in "\t;," if sign in row)
        table.write_text(f"{HEADER.replace(',', separator)}\n{row}\n", "utf-8")
        expected += predicted(cli, model, table)
    with_header = "state,Kind,pressure,temperature,vibration\r\nworn,piston,2.3,46,7.1\r\n"
    # Each bad row follows a good one, whose answer must not stay.
    rows = [*ROWS_TO_READ, with_header, *(x for bad in ROWS_TO_REFUSE for x in (with_header, bad))]
    (seen,) = browse((page_of(model), PASTE, rows))
    assert seen[: len(expected) + 1] == [*expected, expected[0]]
    assert seen[len(expected) + 2 :: 2] == [["?", False, "?"]] * len(ROWS_TO_REFUSE)


@pytest.mark.filterwarnings("ignore::hwnet.base.errors.HwnetWarning")
@pytest.mark.parametrize("units", [(), ("°C", *[""] * 5)], ids=["imported", "trained"])
def test_units_codes_and_raw_types_are_read_as_predict_and_run_read_them(
    browse, page_of, cli, tmp_path, units
):
    bounds = [(3, 15), (9, 15), (1, 1), (1, 1), (1, 1), (1, 1)]
    members = [Member.of([{at: ends}], {1: 2**at}) for at, ends in enumerate(bounds)]
    quantiser = Quantiser(4, (0,) * 6, (1,) * 6, types=(None, "u4", "u1", "u1", "u1", "u1"))
    indicators = [
        Indicator(2 + at, "size", size) for at, size in enumerate(["2", "Big", "NA", "(0, 5]"])
    ]
    features = ["heat", "count", "size=2", "size=Big", "size=NA", "size=(0, 5]"]
    model = Classifier(
        Committee(members, (5, 0)), quantiser, features, "ab", indicators, units=units
    )
    hwnet.write(model, tmp_path / "m.sllp")
    rows = [[heat, "9", "2"] for heat in ["5 °C", "5℃", "5°F", "$5", "true", "", "-", "5 °", "５"]]
    rows += [["1", count, "2"] for count in ["9.0", "9.5", "16", "-1", "NA", "9 pcs"]]
    rows += [
        ["1", "1", size] for size in ["2.0", "02", "2e0", "BIG.", "n/a", "", "-", "(0.0, 5.0]"]
    ]
    lines, expected = ["\t".join(row) for row in rows], []
    for line, row in zip(lines, rows, strict=True):
        (tmp_path / "a.tsv").write_text(f"heat\tcount\tsize\n{line}\n", "utf-8")
        given = dict(zip(["heat", "count", "size"], row, strict=True))
        if cli("predict", tmp_path / "m.sllp", tmp_path / "a.tsv", "--json").status:
            expected.append(["?", False, "?"])
            with pytest.raises(hwnet.InputError):
                hwnet.run(model, given)
            continue
        expected += predicted(cli, tmp_path / "m.sllp", tmp_path / "a.tsv")
        answer = hwnet.run(model, given, explain=True)
        assert [answer.outputs["accepted"], "\n".join(answer.explanation)] == expected[-1][1:]
    text = page_of(model)
    assert browse((text, TYPE, rows), (text, PASTE, lines)) == [expected] * 2


def test_a_regressor_shows_the_values_of_predict(browse, page_of):
    model = hwnet.read(FIXTURES / "version-3-regressor.sllp")
    rows = np.random.default_rng(0).integers(-1500, 1500, (40, 3))
    (typed,) = browse((page_of(model), TYPE, rows.astype(str).tolist()))
    expected = zip(model.predict(rows), model.explain(rows), strict=True)
    assert [[float(value), *rest] for value, *rest in typed] == [
        [v, True, why] for v, why in expected
    ]
