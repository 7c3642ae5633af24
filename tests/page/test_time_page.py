"""Stepping a program on the page, and its timing diagrams."""

import shutil
from itertools import groupby

import pandas as pd
import pytest

import hwnet
from tests.support.clocked import random_clocked

WAVES = """
const waves = (table) => Object.fromEntries([...table.rows].map(({ cells: [name, ...cells] }) =>
  [name.textContent, cells.map((cell) => cell.ariaLabel ?? cell.textContent)]));
"""
PLAY = """
for (const [values, time] of data) {
  all("[data-input]").forEach((field) => {
    field.value = values[field.dataset.input];
    field.checked = field.type === "checkbox" && field.value === "1";
  });
  one("#duration").value = time;
  one(time === 1 ? "#step" : time === "undo" ? "#undo" : "#hold").click();
}
return [waves(one("#waves")), one("#moment").textContent, texts("#outputs b")];
"""


def at_each_step(waves, name, length):
    starts = [int(start.replace(",", "")) for start in waves["from step"]]
    spans = zip(waves[name], starts, [*starts[1:], length], strict=True)
    return [level for level, start, end in spans for _ in range(start, end)]


@pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")
def test_the_page_steps_as_run_does(browse, page_of):
    cases = [random_clocked(seed, bits=2, names=5, properties=0) for seed in range(5)]
    # Each row lasts a few steps, so that counters are passed over.
    traces = [pd.DataFrame(case.trace(40)) for case in cases]
    traces = [trace.loc[trace.index.repeat(1 + trace.index % 3 * 3)] for trace in traces]
    programs = [hwnet.parse_logic(case.text) for case in cases]
    visits = [
        (
            page_of(program),
            WAVES + PLAY,
            [(row, len([*g])) for row, g in groupby(t.values.tolist())],
        )
        for program, t in zip(programs, traces, strict=True)
    ]
    for program, trace, (waves, _, _) in zip(programs, traces, browse(*visits), strict=True):
        for name, levels in (hwnet.run(program, table=trace).trace | trace.to_dict("list")).items():
            assert at_each_step(waves, name, len(trace)) == [*map(str, levels)], program.text


def test_an_hour_takes_one_click(browse, page_of):
    name = "</table><b>"
    text = (
        f'tick 2ms\ninput "{name}"\noutput y\n"{name}" for 1h -> y\nsure: never y and not "{name}"'
    )
    page = page_of(hwnet.parse_logic(text))
    holds = [([0], "0.5 s"), ([0], 7), ([0], "undo"), ([1], "1h")]
    visits = [(page, WAVES + PLAY, [*holds, *more]) for more in ([], [([1], 1)], [([1], "3ms")])]
    (early, moment, outputs), (waves, _, _), (same, refusal, _) = browse(*visits)
    assert (early["y"], outputs) == (["0", "0"], ["1"])
    assert moment.startswith("The next is step 1,800,250, at 3600.5 s.")
    assert waves == {
        "from step": ["0", "250", "1,800,250"],
        "time": ["0 s", "500 ms", "3600.5 s"],
        name: ["0", "1", "1"],
        "y": ["0", "0", "1"],
        "sure": ["holds"] * 3,
    }
    assert (same, refusal) == (early, "Hold for a whole number of steps, each of 2 ms.")


def test_the_counterexample_of_a_proof_is_drawn(browse, tmp_path):
    program = hwnet.parse_logic("input a, level: u4*0.5\noutput y\n(a and level > 6.5) for 5 -> y")
    built = hwnet.build(program, tmp_path / "out", name="core", verify=False)
    sooner = hwnet.parse_logic(program.text.replace("for 5", "for 4"))
    other = hwnet.build(sooner, tmp_path / "other", name="core", verify=False)
    shutil.copy(other.path / "core.v", built.path)
    trace = hwnet.prove(built.path).counterexample["trace"]
    page = (built.path / "report.html").read_text("utf-8")
    (waves,) = browse((page, WAVES + 'return waves(one("#prove .waves"));', None))
    expected = trace | hwnet.run(program, table=pd.DataFrame(trace)).trace
    assert len(trace["a"]) >= 5
    for name, levels in expected.items():
        assert [*map(float, at_each_step(waves, name, len(levels)))] == levels
