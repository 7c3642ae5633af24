"""`report.html`, in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

import hwnet
from tests.support.sources import closure_of, every_input, random_context
from tests.support.tools import missing

TICK_EVERYTHING = """
const text = (id) => document.getElementById(id).textContent;
const ticks = [...document.querySelectorAll("[type=checkbox]")];
return queries.map((query) => {
  ticks.forEach((box, i) => box.checked === query[i] || box.click());
  const lit = [...document.querySelectorAll("#network g.on")].map((node) => node.dataset.value);
  return {closure: text("closure"), conflict: text("conflict"), active: text("active"), lit};
});
"""


@pytest.fixture
def browse(tmp_path):
    names = ("chromium", "chromium-browser", "google-chrome")
    chromium = next(filter(None, map(shutil.which, names)), None)
    if not chromium:
        missing("Chromium is not installed")

    def run(folder, script, queries=()):
        """What the script returns once the page has loaded. The page is alone in its folder."""
        page = tmp_path / "alone" / "page.html"
        page.parent.mkdir(exist_ok=True)
        probe = f"""<script>addEventListener("pageshow", () => {{
            const queries = {json.dumps(np.asarray(queries).tolist())};
            const result = JSON.stringify((() => {{ {script} }})());
            document.body.appendChild(document.createElement("output")).textContent = result;
        }});</script>"""
        page.write_bytes((folder / "report.html").read_bytes() + probe.encode())
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
        flags += " disable-component-update disable-sync dump-dom"
        flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
        command = [chromium, *(f"--{flag}" for flag in flags.split())]
        command += [f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
        dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
        return json.loads(html.unescape(re.search("<output>(.*)</output>", dom)[1]))

    return run


@pytest.mark.parametrize(
    "example, network",
    [("shapes.cxt", "negative"), ("shapes.cxt", "positive"), ("animals.rules", "rules")],
)
def test_ticking_attributes_shows_the_closure(browse, tmp_path, examples, example, network):
    source = hwnet.read(examples / example)
    hwnet.build(source, tmp_path / "out", network=network, verify=False, optimize=False)
    x = every_input(len(source.attributes))
    seen = browse(tmp_path / "out", TICK_EVERYTHING, x)
    for query, y, conflict, shown in zip(x, *closure_of(source, x), seen, strict=True):
        assert shown["closure"] == (", ".join(np.array(source.attributes)[y]) or "none")
        assert shown["conflict"].startswith("yes") == conflict
        assert {f"y {index}" for index in np.flatnonzero(y)} <= set(shown["lit"])
        if network != "rules":
            active = source.incidence[:, query].all(axis=1) == (network == "negative")
            assert shown["active"] == (", ".join(np.array(source.objects)[active]) or "none")
            assert sum(value.startswith("hidden") for value in shown["lit"]) == active.sum()


def test_a_large_context_can_be_tried_but_is_not_drawn(browse, tmp_path):
    context = random_context(400, 130, 0.1)
    hwnet.build(context, tmp_path / "out", arch="scan", verify=False)
    x = context.incidence[:5] & context.incidence[5:10]
    seen = [shown["closure"] for shown in browse(tmp_path / "out", TICK_EVERYTHING, x)]
    names = np.array(context.attributes)
    assert seen == [", ".join(names[y]) or "none" for y in closure_of(context, x)[0]]
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "too large to draw" in page and "The first 150 of 400 objects" in page


NAMES = ["<script>document.title='x'</script>", '"]; a -> b', "=1+1", "a\nb", "<!--", "{{ 7*7 }}"]


@pytest.mark.parametrize(
    "source",
    [
        hwnet.Context(np.eye(6, dtype=bool), NAMES, NAMES),
        hwnet.Rules([(NAMES[0], NAMES[1:])]),
        hwnet.Classifier.from_boxes({name: [{name: (1, 2)}] for name in NAMES}, bits=2),
    ],
    ids=["context", "rules", "classifier"],
)
def test_names_stay_text(browse, tmp_path, source):
    hwnet.build(source, tmp_path / "out", verify=False)
    script = """return [document.title, document.querySelectorAll("main script, [src]").length,
        [...document.querySelectorAll("#bits td:nth-child(2)")].map((x) => x.textContent.trim())]
    """
    title, intruders, names = browse(tmp_path / "out", script)
    assert (title, intruders, names[:6]) == ("core · hwnet", 0, NAMES)


def test_verdicts_appear_once_they_are_known(tmp_path, examples):
    def verdicts():
        page = (tmp_path / "report.html").read_text(encoding="utf-8")
        return re.findall(r'<p class="verdict[^>]*>([^<]*)', page)

    hwnet.build(examples / "shapes.cxt", tmp_path, verify=False)
    assert verdicts() == ["not yet"] * 3
    hwnet.verify(tmp_path)
    assert verdicts() == ["pass", "not yet", "not yet"]
