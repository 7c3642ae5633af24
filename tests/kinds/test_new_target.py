"""A target that is added through the table alone is written, judged and shown."""

import re

import pytest

import hwnet
from hwnet.targets import TARGETS
from hwnet.targets.target import Target

RULES = hwnet.Rules([("owl", "bird"), ("bird", "animal")])


def write_table(product):
    """The netlist's answer to each query, in a line of its own."""
    width = product.manifest.input_width
    found = product.netlist.run([[x >> i & 1 for i in range(width)] for x in range(1 << width)])
    rows = ([*y, conflict] for y, conflict in zip(found["y"], found["conflict"], strict=True))
    lines = (f"{sum(int(bit) << i for i, bit in enumerate(row))}\n" for row in rows)
    return {f"{product.manifest.top}.lookup": "".join(lines)}


def run_table(inspection):
    table, plan = inspection.folder.file("lookup").read_text().split(), inspection.plan
    yield plan.judge("lookup", plan.queries, [int(table[query]) for query in plan.queries])


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    target = Target(
        role="lookup",
        title="lookup table",
        on_request=True,
        names=lambda outline: f"{outline.name}.lookup",
        write=write_table,
        test=run_table,
    )
    monkeypatch.setitem(TARGETS, "lookup", target)


def test_it_is_written_only_on_request(tmp_path):
    assert "lookup" not in hwnet.build(RULES, tmp_path, verify=False).manifest["files"]
    assert not list(tmp_path.glob("*.lookup"))
    with pytest.raises(hwnet.InputError, match=r"--emit takes .*lookup"):
        hwnet.build(RULES, tmp_path, emit="other")


def test_it_is_judged_and_shown(cli, saved, tmp_path):
    out, source = tmp_path / "out", saved("birds.rules", "owl -> bird\nbird -> animal\n")
    built = cli("build", source, "-o", out, "--emit", "lookup")
    table = out / "birds.lookup"
    assert built.status == 0 and table.read_text().split() == list("07674767")
    assert "lookup: `birds.lookup`" in (out / "birds.md").read_text()

    def verdict_on_the_page():
        page = (out / "report.html").read_text()
        return re.search(r'<code>birds.lookup</code>.*\s*<td class="(\w*)"', page)[1]

    verification = hwnet.verify(out)
    assert verification and any(x.target == "lookup" and x.exhaustive for x in verification.checks)
    assert verdict_on_the_page() == "pass"

    table.write_text("\n".join("07654767"))
    assert cli("verify", out).status == 1 and verdict_on_the_page() == "fail"
    assert hwnet.verify(out).counterexample["target"] == "lookup"
    assert not hwnet.prove(out)
