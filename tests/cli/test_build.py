import json
import shlex

import pytest

import hwnet
from hwnet.rtl import size
from tests.support.hardware import lint, simulate_comb
from tests.support.sources import random_context

NINE = ["wire", "Hot", "hot", "2nd", "a-b", "a_b", "clk", "größe", "x*/y"]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_rules(path, lines):
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path.name


def test_awkward_names_are_nine_distinct_bits(cli, tmp_path):
    chain = [f'"{NINE[bit]}" -> "{NINE[bit + 1]}"' for bit in range(8)]
    outcome = cli("build", write_rules(tmp_path / "3 rules.rules", chain), "-o", "my cores/")
    assert outcome.status == 0 and "pass" in outcome.out
    manifest = json.loads((tmp_path / "my cores/manifest.json").read_text())
    assert (manifest["inputs"], manifest["top"]) == (NINE, "core_3_rules")
    core = tmp_path / "my cores/core_3_rules.v"
    lint(core)
    answers = simulate_comb(core, 9, [1 << bit for bit in range(9)])
    assert answers == [(0x1FF >> bit << bit, False) for bit in range(9)]


def test_without_icarus_the_files_are_written_with_a_warning(cli, examples, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    built = cli("build", examples / "animals.rules", "-o", "out")
    assert built.status == 0 and "not verified: animals.v" in built.err
    assert "verification: unknown" in built.out and (tmp_path / "out/animals.v").exists()
    verified = cli("verify", "out")
    assert verified.status == 3 and "apt install iverilog" in verified.err


def test_too_large_a_design_is_refused_with_a_command_that_works(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(size, "MOST_WIRES", 100)
    hwnet.write(random_context(20, 10, 0.5), "my table.cxt")
    refused = cli("build", "my table.cxt", "-o", "my cores", "--name", "big", "--no-verify")
    assert refused.status == 2 and not (tmp_path / "my cores").exists()
    _, *command = shlex.split(refused.err.split("`")[1])
    assert cli(*command).status == 0
    manifest = json.loads((tmp_path / "my cores/manifest.json").read_text())
    assert (manifest["arch"], manifest["top"]) == ("scan", "big")


def test_the_real_size_limit_comes_before_the_work():
    with pytest.raises(hwnet.LimitError, match="--arch scan"):
        hwnet.build(random_context(6000, 256, 0.1), "out", optimize=False)


def test_rules_whose_context_is_exponential(cli, tmp_path):
    name = write_rules(tmp_path / "z.rules", [f"a{i}, b{i} -> z" for i in range(30)])
    chosen = cli("build", name, "-o", "out", "--json", "--no-verify")
    assert json.loads(chosen.out)["network"] == "rules"
    refused = cli("build", name, "-o", "out", "--network", "negative")
    assert refused.status == 2 and "--budget" in refused.err and refused.err.count("\n") == 1
    assert json.loads((tmp_path / "out/manifest.json").read_text())["network"] == "rules"


def test_independent_conflicts_stay_small(cli, tmp_path):
    name = write_rules(tmp_path / "pairs.rules", [f"a{i}, b{i} -> false" for i in range(20)])
    result = json.loads(cli("build", name, "-o", "out", "--network", "negative", "--json").out)
    assert result["hidden"] <= 40 and result["verification"]["verdict"] == "pass"


@pytest.mark.parametrize(
    "options, cause", [(["--name", "wire"], "wire_core"), (["--arch", "fast"], "one of comb")]
)
def test_a_bad_option_is_one_line(cli, examples, options, cause):
    outcome = cli("build", examples / "animals.rules", "-o", "out", *options)
    assert outcome.status == 2 and cause in outcome.err and outcome.err.count("\n") == 1
