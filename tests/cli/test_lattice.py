import json
import signal
import subprocess
import sys

import pytest

from hwnet.kinds import formats
from tests.kinds.closure.analysis.lattice_oracle import all_but_diagonal, random_context


@pytest.fixture
def saved(tmp_path):
    def save(context, name="context.cxt"):
        formats.write(context, tmp_path / name)
        return tmp_path / name

    return save


@pytest.mark.parametrize("method", ["auto", "fast", "paper"])
def test_counts(cli, saved, method):
    outcome = cli("lattice", saved(all_but_diagonal(4)), "--method", method)
    assert (outcome.status, outcome.err) == (0, "")
    assert outcome.out == "objects:    4\nattributes: 4\nconcepts:   16\nedges:      32\n"


@pytest.mark.parametrize("support", ["3", "75%", "0.75", "62.5 %"])
def test_json_of_an_iceberg(cli, saved, support):
    outcome = cli("lattice", saved(all_but_diagonal(4)), "--min-support", support, "--json")
    expected = {"objects": 4, "attributes": 4, "concepts": 5, "edges": 4, "min_support": 3}
    assert json.loads(outcome.out) == expected


def test_rules_give_the_lattice_of_their_closed_sets(cli, tmp_path):
    rules = tmp_path / "animals.rules"
    exclusions = ["monkey, donkey", "owl, fowl", "mammal, bird", "mammal, frog", "bird, frog"]
    rules.write_text(
        "monkey -> mammal\ndonkey -> mammal\nowl -> bird\nfowl -> bird\n"
        + "".join(f"{pair} -> false\n" for pair in exclusions)
    )
    counts = json.loads(cli("lattice", rules, "--json").out)
    assert (counts["objects"], counts["concepts"]) == (5, 9)
    outcome = cli("lattice", rules, "--budget", 2)
    assert outcome.status == 2
    assert "--budget" in outcome.err


@pytest.mark.parametrize(("suffix", "start"), [("svg", "<svg"), ("dot", "digraph"), ("json", "{")])
def test_output_files(cli, saved, tmp_path, suffix, start):
    target = tmp_path / f"cube.{suffix}"
    assert cli("lattice", saved(all_but_diagonal(3)), "-o", target).status == 0
    assert target.read_text().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "more than 5,000,000 concepts; keep only the frequent ones with --min-support"),
        (["--max-concepts", "99"], "more than 99 concepts"),
        (["--min-support", "many"], "--min-support takes"),
        (["--min-support", "25"], "exceeds the 24 objects"),
        (["--min-support", "120%"], "a share from"),
        (["-o", "earlier.svg"], "too large to draw"),
        (["-o", "cube.png"], ".dot or .json"),
        (["--stability"], "add -o FILE.csv"),
        (["--stability", "-o", "earlier.svg"], "write .csv or .tsv"),
        (["-o", "cube.tex"], "too large to draw"),
    ],
)
def test_refusals_are_one_line(cli, saved, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "earlier.svg").write_text("earlier")
    outcome = cli("lattice", saved(all_but_diagonal(24)), *arguments)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err
    assert (tmp_path / "earlier.svg").read_text() == "earlier"


def test_the_source_is_never_overwritten(cli, saved):
    source = saved(all_but_diagonal(3), "context.json")
    assert cli("lattice", source, "-o", source).status == 2
    assert formats.read(source) == all_but_diagonal(3)


def test_ctrl_c_ends_a_long_run_quietly(saved):
    program = """
import signal, sys
from hwnet.cli import app, display

signal.signal(signal.SIGINT, signal.default_int_handler)
display.SECONDS_TO_FIRST_LINE = 0
app.main(sys.argv[1:])
"""
    source = saved(random_context(2000, 100, 0.3))
    command = [sys.executable, "-c", program, "lattice", source, "--max-concepts", "50000000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "finding concepts" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
