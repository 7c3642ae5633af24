"""The language of state and time, and `run` on a trace."""

import csv
import io
import json
import random
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from vcdvcd import VCDVCD

import hwnet
from tests.support.clocked import random_clocked

MANUAL = (Path(__file__).parents[3] / "docs/reference/time.md").read_text("utf-8")


def replayed(text, explain=False, **trace):
    return hwnet.run(hwnet.parse_logic(text), table=pd.DataFrame(trace), explain=explain)


def held(*holds):
    """A trace from pairs of the bits that are 1, and for how many steps."""
    names = {name for bits, _ in holds for name in bits.split()}
    steps = [steps for _, steps in holds]
    return pd.DataFrame(
        {n: np.repeat([n in bits.split() for bits, _ in holds], steps) for n in names}
    )


def edges(answers):
    return {k: np.flatnonzero(np.diff(v, prepend=0)).tolist() for k, v in answers.trace.items()}


def test_run_agrees_with_a_monitor_of_whole_histories():
    for seed in range(300):
        case = random_clocked(seed, depth=2 + seed % 2, properties=1, asynchronous=seed % 2)
        trace = case.trace(24, seed)
        answers = replayed(case.text, explain=seed % 10 == 0, **trace)
        assert answers.trace == case.monitor(trace), case.text
        (kept,) = case.history(trace, case.properties)
        expected = [(kept.index(0), kept.count(0))] if 0 in kept else []
        assert [(breach["step"], breach["steps"]) for breach in answers.broken] == expected
        if answers.explanation:
            changed = sorted({step for steps in edges(answers).values() for step in steps})
            assert [step for step, lines in enumerate(answers.explanation) if lines] == changed


def test_a_batch_of_traces_steps_as_each_does():
    for seed in range(15):
        case = random_clocked(seed)
        traces = [case.trace(20, each) for each in range(4)]
        batch = {name: np.array([trace[name] for trace in traces]).T for name in case.inputs}
        values = hwnet.parse_logic(case.text).replay(batch).values
        for place, trace in enumerate(traces):
            assert {y: values[y][:, place].tolist() for y in case.outputs} == case.monitor(trace)


def standard_blocks(a, s, r, preset):
    """Each block's output at each scan, in the manner of the standard's structured text."""
    sr = rs = memory = inverse = pulse = counted = 0
    edge = None
    for now, (on, set_, reset) in enumerate(zip(a, s, r, strict=True)):
        rising, falling = on and not memory, not on and not inverse
        edge = now if on != memory else edge
        memory, inverse = on, not on
        sr, rs = set_ or (not reset and sr), not reset and (set_ or rs)
        if rising and not pulse:
            pulse, began = True, now
        elif pulse and now - began >= preset:
            pulse = False
        counted = 0 if reset else counted + rising
        yield {
            "SR": sr,
            "RS": rs,
            "R_TRIG": rising,
            "F_TRIG": falling,
            "TON": on and now - edge >= preset,
            "TOF": on or (edge is not None and now - edge < preset),
            "TP": pulse,
            "CTU": counted >= preset,
        }


@pytest.mark.parametrize("preset", [1, 2, 4])
def test_the_manuals_lines_act_as_the_blocks_of_the_standard(preset):
    lines = dict(re.findall(r"^\| ([A-Z_]+) \| `(.*)` \|$", MANUAL, re.MULTILINE))
    rules = "\n".join(re.sub(r"\bq\b", block, line) for block, line in lines.items())
    text = f"tick 5ms\nconst PT = {5 * preset}ms, PV = {preset}\ninput a, s, r\n{rules}\n"
    draw = random.Random(preset)
    for first in (0, 1):
        a = [bit for k in range(60) for bit in [(first + k) % 2] * draw.choice([1, 1, 2, 4, 5, 6])]
        s, r = ([int(draw.random() < odds) for _ in a] for odds in (0.3, 0.08))
        expected = pd.DataFrame(standard_blocks(a, s, r, preset)).astype(int).to_dict("list")
        assert replayed(text + "output " + ", ".join(lines), a=a, s=s, r=r).trace == expected


@pytest.mark.parametrize(
    ("written", "bracketed"),
    [
        ("was a and b", "(was a) and b"),
        ("not was rise a", "not (was (rise a))"),
        ("was n > 3", "was (n > 3)"),
        ("not a since fall b", "(not a) since (fall b)"),
        ("n > 3 for 2 ms", "(n > 3) for 4"),
        ("a within 1.5s implies b or a", "not (a within 3000) or (b or a)"),
        ("a for 2*T - 500us", "a for 239_999"),
        ("a\n implies b for 1h", "not a or (b for 7200000)"),
        ("a since\n b", "a since b"),
        ("(was\n a)", "was a"),
        ("2 < count(a, b)", "count(a, b) >= 3"),
        ("(count(a implies b, false)) in 0..N", "count(not a or b, false) < 4"),
    ],
)
def test_spellings_and_precedence(written, bracketed):
    head = "tick 500us\nconst T = 1min, N = 3\ninput a, b, n: u4\noutput y\n"
    one, other = hwnet.parse_logic(f"{head}{written} -> y\n{bracketed} -> y").rules
    assert one.condition == other.condition


WORDS = [
    "was",
    "rise",
    "fall",
    "for",
    "within",
    "since",
    "count",
    "implies",
    "const",
    "tick",
    "async",
]


@pytest.mark.parametrize("word", WORDS)
def test_the_words_of_time_remain_names(word):
    timeless = (
        "input a, W\noutput y\nW -> y\nW: W and not W or (W) -> y\nW - a > 0 -> y\nalways W\n"
    )
    timed = "input W: async\noutput y\nW for 1 -> y\nwas (W) since W implies count(W, W) > 1 -> y"
    concluded = "input a\noutput W\na -> W\nW: was a ->\n W\nnever W"
    for text in (timeless, timed, concluded):
        bare, quoted = (hwnet.parse_logic(text.replace("W", w)) for w in (word, f'"{word}"'))
        assert [s.condition for s in bare.statements] == [s.condition for s in quoted.statements]
        assert bare.clocked == (text is not timeless)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a for 5ms -> y", "as in `tick 1ms`"),
        ("a for 5ms -> y\ntick 2ms", "no whole number of ticks"),
        ("a for 5sec -> y", "us, ms, s, min or h"),
        ("a for 1.5 -> y", "whole number"),
        ("a for -1 -> y", "negative"),
        ("a for n -> y", "fixed time"),
        ("a for -> y", "`for 500ms`"),
        ("n > 5ms -> y\ntick 1ms", "is a duration"),
        ("a for T#5s -> y", "written as `5s`"),
        ("tick = 5ms", "without `=`"),
        ("tick 5", "`tick 1ms`"),
        ("tick 0ms", "above 0"),
        ("a and b for 3 -> y", "brackets beside `and`"),
        ("a for 3 or b -> y", "brackets beside `or`"),
        ("a since b within 3 -> y", "brackets beside `within`"),
        ("input m: async u4", "only a bit can be `async`"),
        ("input m: u4 async", "only a bit can be `async`"),
        ("input async m", "`m: async`"),
        ("count(a) > 1 -> y", "what resets it"),
        ("count(a, b) -> y", "compare it"),
        ("count(a, b) > n -> y", "with a constant"),
        ("count(a, b) + 1 > 2 -> y", "stands alone"),
        ("count(a, b) < 0 -> y", "never below 0"),
        ("const a = 1", "declared already"),
        ("const K = L, L = 1", "before this one"),
        ("a -> K\nconst K = 1", "is a constant"),
        (
            "(a or y) and not b -> y",
            "write `(a or was y) and not b -> y`; or declare `recursive y`",
        ),
        ("not y and was (a or y) -> y", "write `not was y and was (a or y) -> y`"),
        ("y for 3 -> y\nrecursive y", "only `was` breaks a loop"),
        ("rise y -> y", "write `rise was y -> y`"),
        ("a or was p -> p", "no output or property depends on it"),
        ("was n > 20 -> y", "n takes 0 to 15"),
        ("always n > 20 implies y", "n takes 0 to 15"),
        ("a for 0x1_0000_0000_0000 -> y", "exceed the limit of 48"),
        (" or ".join(f"(a for {2**40 + k})" for k in range(101)) + " -> y", "bits of state"),
    ],
    ids=lambda text: text[:30],
)
def test_a_slip_is_refused_with_its_line(line, words):
    with pytest.raises(hwnet.InputError, match=re.escape(words)) as caught:
        hwnet.parse_logic(f"input a, b, n: u4\noutput y\na -> y\n{line}")
    assert caught.value.line == 4


def test_what_judges_single_rows_refuses_time():
    clocked = hwnet.parse_logic("input a\noutput y\nwas a -> y")
    with pytest.raises(hwnet.InputError, match="--table"):
        hwnet.run(clocked, ["a"])
    watched = hwnet.parse_logic("input a\noutput y\na -> y\nnever y for 2")
    assert not watched.clocked
    assert hwnet.run(watched, ["a"]).outputs == {"y": 1}
    with pytest.raises(hwnet.InputError, match="each row by itself"):
        hwnet.Repairer(watched)


def test_the_examples_do_their_jobs(examples):
    def run(name, *holds):
        answers = hwnet.run(examples / f"{name}.logic", table=held(*holds))
        assert answers.broken == []
        return edges(answers)

    stuck, stalled = [("start", 99), ("", 21)], [("start", 700), ("reset", 10_000)]
    assert run("starter", *stuck, *stalled, ("start feedback", 900), ("stop", 5)) == {
        "run": [120, 621, 10_820, 11_720],
        "fault": [621, 820],
        "ready": [0, 121, 10_622, 10_821],
    }
    in_time = [("", 51), ("left", 500), ("left right", 49)]
    again, late = [("left", 10), ("left right", 90)], [("", 100), ("right", 501), ("left right", 9)]
    assert run("two_hand", *in_time, *again, *late) == {
        "stroke": [551, 600],
        "let_go": [600, 700, 1301],
    }
    assert run(
        "burner", ("demand air", 11_000), ("demand air flame", 4000), ("demand air", 1500)
    ) == {
        "fan": [1, 16_000],
        "spark": [10_002, 13_003],
        "gas": [10_002, 16_000],
        "alarm": [16_000],
    }


@pytest.fixture
def log(tmp_path):
    program, table = tmp_path / "oven.logic", tmp_path / "log.csv"
    program.write_text(
        'tick 250ms\ninput "door $end", temp: s8\noutput alarm\n'
        'temp > 80 for 500ms -> hot\nhot and not was "door $end" -> alarm\n'
        "brief: never alarm for 1\nassume temp >= 0"
    )
    rows = zip([0, 0, 0, 0, 0, 1, 0], [-3, 81, 85, 90, 91, 92, 93], strict=True)
    lines = (
        f"12:00:0{n // 4};{temp};{'TRUE' if door else 'FALSE'}\n"
        for n, (door, temp) in enumerate(rows)
    )
    table.write_text("Time;TEMP;door $end\n" + "".join(lines))
    return program, table


def test_a_log_is_replayed_explained_and_judged(cli, log):
    program, table = log
    ran = cli("run", program, "--table", table, "--explain")
    rows = list(csv.DictReader(io.StringIO(ran.out)))
    assert [row["alarm"] for row in rows] == list("0001110")
    assert [step for step, row in enumerate(rows) if row["explanation"]] == [3, 6]
    assert "hot becomes 1 at step 3" in rows[3]["explanation"]
    assert "`temp > 80 for 500ms`=1 (running from step 1), temp=90" in rows[3]["explanation"]
    assert rows[6]["explanation"].endswith('with `was "door $end"`=1')
    assert "`never alarm for 1` of line 6 at step 4" in ran.err
    broken = json.loads(cli("run", program, "--table", table, "--json").out)["broken"]
    assert [(b["kind"], b["step"], b["steps"]) for b in broken] == [
        ("assumption", 0, 1),
        ("property", 4, 2),
    ]

    table.write_text(table.read_text().replace(";91;", ";;"))
    assert "log.csv:6: temp takes a whole number" in cli("run", program, "--table", table).err


def test_a_trace_speaks_in_words_and_units(tmp_path):
    program = hwnet.parse_logic(
        "input mode: idle|run|test, oil: u8*0.5-40\noutput y\n"
        "(mode == run and oil > 0.5) for 1 -> y"
    )
    log = pd.DataFrame({"mode": ["idle", "run", "run", "RUN"], "oil": [1, 1, 1.5, 0.5]})
    answers = hwnet.run(program, table=log, explain=True, vcd=tmp_path / "log.vcd")
    assert answers.trace == {"y": [0, 0, 1, 0]}
    assert answers.explanation[2][-1].endswith("mode=run, oil=1.5")
    assert VCDVCD(str(tmp_path / "log.vcd"))["inputs.oil"].tv == [(0, "1"), (2, "1.5"), (3, "0.5")]


def test_another_reader_finds_the_trace_in_the_vcd(cli, log, tmp_path, examples):
    program, table = log
    hwnet.run(program, table=table, vcd=tmp_path / "log.vcd")
    waves = VCDVCD(str(tmp_path / "log.vcd"))
    assert (waves.timescale["magnitude"], waves.timescale["unit"], waves.endtime) == (10, "ms", 175)
    assert waves["outputs.alarm"].tv == [(0, "0"), (75, "1"), (150, "0")]
    assert waves["inputs.door__end"].tv == [(0, "0"), (125, "1"), (150, "0")]
    assert waves["holds.brief"].tv == [(0, "1"), (100, "0"), (150, "1")]
    assert [int(waves["inputs.temp"][time], 2) for time in (0, 25)] == [256 - 3, 81]
    assert "replace an input" in cli("run", program, "--table", table, "--vcd", table).err
    assert "needs --table" in cli("run", program, "--vcd", tmp_path / "x.vcd").err
    rules = examples / "animals.rules"
    assert ".logic" in cli("run", rules, "--table", table, "--vcd", tmp_path / "x.vcd").err


DELAY = "tick 10ms\ninput a\noutput y\na for 30ms -> y"


@pytest.mark.parametrize(
    ("heading", "stamps"),
    [
        ("time", range(6)),
        ("Time (s)", ["5,00", "5,01", "5,02", "5,03", "5,04", "5,05"]),
        ("t_ms", [100, 112, 119, 131, 140, 148]),
        ("timestamp", [f"2026-03-01 12:00:00.0{n}0" for n in range(6)]),
        ("time", ["12:00:00"] * 4 + ["12:00:01"] * 2),
        ("time", ["early", "late"] * 3),
        ("pause", [0, 7, 300, 301, 900, 901]),
    ],
)
def test_time_stamps_that_fit_the_tick_change_nothing(heading, stamps):
    assert replayed(DELAY, a=[1] * 6, **{heading: stamps}).trace["y"] == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("heading", "stamps", "row"),
    [
        ("t_ms", range(6), 2),
        ("time", [0, 10, 20, 500, 510, 520], 3),
        ("Time [s]", [0, 0.015, 0.03, 0.045, 0.06, 0.075], 3),
        ("time", [f"12:00:0{n}" for n in range(6)], 1),
        ("Datetime", [f"2026-03-01T12:00:00.{n}Z" for n in range(6)], 1),
    ],
)
def test_a_log_at_another_rate_or_with_a_gap_is_refused(heading, stamps, row):
    with pytest.raises(hwnet.InputError, match=f"row {row}: .* not a tick of 10ms apart"):
        replayed(DELAY, a=[1] * 6, **{heading: stamps})
