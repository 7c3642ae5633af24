"""What holds for every `report.html`: names stay text, and it reads well on any screen."""

import hashlib
import html
import re

import numpy as np

import hwnet

NAMES = ["<script>document.title='x'</script>", '"]; a -> b', "=1+1", "a\nb", "<!--", "{{ 7*7 }}"]
LONG = [
    "size >= 5, adult",
    "a long name " * 9 + "end",
    "哺乳類で肺呼吸をする動物の仲間たちの名前です",
]


def test_names_stay_text(browse, page_of):
    sources = [
        hwnet.Context(np.eye(6, dtype=bool), NAMES, NAMES),
        hwnet.Rules([(NAMES[0], NAMES[1:])]),
        hwnet.Classifier.from_boxes({name: [{name: (1, 2)}] for name in NAMES}, bits=2),
    ]
    script = """tickOnly(data);
        return [document.title, all("main script, [src]").length,
        all("#bits td:nth-child(2)").map((x) => x.textContent.trim()),
        one("#label") ? [one("#label").textContent] : names("closure")];
    """
    results = browse(*((page_of(source), script, [True] * 6) for source in sources))
    for title, intruders, names, answer in results:
        assert (title, intruders, names[:6]) == ("core · hwnet", 0, NAMES)
        assert answer in (NAMES, NAMES[:1])


def test_a_phone_in_the_dark(browse, page_of, examples):
    measures = """
    const lines = (cell) => {
      const range = document.createRange();
      range.selectNodeContents(cell);
      return range.getClientRects().length;
    };
    const pixels = (text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
    const brightness = (colour) => Math.max(...colour.match(/\\d+/g).slice(0, 3));
    const { color, backgroundColor } = getComputedStyle(one("section"));
    return {
      fits: document.documentElement.scrollWidth <= 390,
      lines: Math.max(...all("#bits td:first-child").map(lines)),
      label: all("svg text").every((text) => text.getScreenCTM().b || pixels(text) >= 9.5),
      dark: brightness(backgroundColor) < 80 && brightness(color) > 200,
    };
    """
    table = """
    const box = (selector) => one(selector).getBoundingClientRect();
    tickOnly(data);
    const frame = one(".cross").parentElement;
    frame.scrollLeft = 300;
    const network = box("#network");
    const inside = (text) => text.left >= network.left && text.right <= network.right;
    // A machine may have no font for Japanese, whose letters are 13 units wide in a room of 178.
    const isWhole = (text) => text.textContent.startsWith("哺")
      ? text.textContent.length * 13 < 178 : inside(text.getBoundingClientRect());
    return {
      ticked: names("ticked"),
      header: box(".cross thead").height < 200,
      names: [frame.scrollLeft, box(".cross tbody th").left - frame.getBoundingClientRect().left],
      turned: all(".cross thead span").some((span) => getComputedStyle(span).transform !== "none"),
      whole: all("#network text").every(isWhole),
    };
    """
    cells = np.tri(3, 40, 1) + np.eye(3, 40, 20)
    wide = page_of(hwnet.Context(cells, LONG, [*LONG, *range(37)]))
    pages = [wide, page_of(examples / "shapes.cxt"), page_of(examples / "pumps.sllp")]
    visits = [(page, measures, None) for page in pages] + [(wide, table, np.arange(40) < 3)]
    *measured, seen = browse(*visits, width=390, theme="dark")
    for page in measured:
        assert page == {"fits": True, "lines": 1, "label": True, "dark": True}
    assert seen == {
        "ticked": LONG,
        "header": True,
        "names": [300, 0],
        "turned": False,
        "whole": True,
    }


def test_verdicts_appear_once_they_are_known(tmp_path, examples):
    def verdicts():
        page = (tmp_path / "report.html").read_text(encoding="utf-8")
        return re.findall(r'<p class="verdict[^>]*>([^<]*)', page)

    hwnet.build(examples / "shapes.cxt", tmp_path, verify=False)
    assert verdicts() == ["not yet"] * 3
    hwnet.verify(tmp_path)
    assert verdicts() == ["pass", "not yet", "not yet"]


def test_a_proof_is_shown_with_its_assumptions(tmp_path):
    hwnet.build(hwnet.Context(np.eye(2)), tmp_path, arch="scan", loadable=True, verify=False)
    proof = hwnet.prove(tmp_path)
    page = html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert proof and proof.assumptions
    assert all(assumption in page for assumption in proof.assumptions)


def test_no_table_is_cut_off_on_a_narrow_screen(browse, page_of, examples):
    name = "hydraulic_pressure_at_the_second_stage_of_the_main_cylinder"
    program = f"input {name}: u12\noutput y\n{name} > 9 -> y\nalways y or {name} < 10"
    pages = [
        page_of(examples / "firewall.csv", first_match=True, bus="axi-lite"),
        page_of(examples / "pumps.sllp", arch="pipelined", scores=True),
        page_of(hwnet.parse_logic(program)),
    ]
    script = """return [document.documentElement, ...all("table").map((x) => x.parentElement)]
        .filter((frame) => frame.scrollWidth > frame.clientWidth).map((x) => x.innerText);"""
    assert browse(*((page, script, None) for page in pages), width=520) == [[]] * 3


def test_the_form_is_kept_on_the_way_back(browse, page_of, examples):
    queries = {
        "interlock.logic": "key_auto pressure=310.5 oil_level=80",
        "pumps.sllp": "vibration=7.1 temperature=46 pressure= kind=piston",
        "animals.rules": "owl",
    }
    state = """[all(".fields input, .fields select, .ticks input").map((x) => [x.value, x.checked]),
        texts(".result")]"""
    there = f"""all(".fields input").forEach((field) => type(field, "1"));
        type(one("#words"), data);
        parent.before = {state};"""
    back = f"""return [JSON.stringify(parent.before) === JSON.stringify({state}),
        one("#words").value.split(" ").sort()];"""
    visits = [(page_of(examples / name), [there, back], words) for name, words in queries.items()]
    assert browse(*visits) == [[True, sorted(words.split())] for words in queries.values()]


def test_a_core_behind_a_bus_has_the_cycles_of_its_data_sheet(page_of, examples, tmp_path):
    page = page_of(examples / "shapes.cxt", arch="scan", bus="axi-lite")
    sheet = " ".join((tmp_path / "out/core.md").read_text("utf-8").split())
    cycles = re.search(r"DONE is 1 at most (\d+) cycles", sheet)[1]
    assert f"A query takes at most {cycles} cycles" in page


def test_the_page_names_its_files_and_those_that_were_edited(tmp_path, examples):
    def shown():
        page = (tmp_path / "report.html").read_text("utf-8")
        assert "snapshot" in page and hashlib.sha256(source.read_bytes()).hexdigest() in page
        return re.findall(r"(Edited after the build|Not judged): <code>(.*?)<", page), page

    hwnet.build(examples / "interlock.logic", tmp_path, verify=False)
    (source,) = tmp_path.glob("*.logic")
    assert shown()[0] == []
    (tmp_path / "stray.vhd").write_text("entity")
    assert hwnet.verify(tmp_path)
    notes, page = shown()
    assert notes == [("Not judged", "stray.vhd")]
    assert re.search(r'interlock.v</code><small>\w+</small>\s*<td class="pass">', page)
    source.write_text(source.read_text("utf-8").replace("300", "200"), "utf-8")
    assert not hwnet.verify(tmp_path)
    assert ("Edited after the build", source.name) in shown()[0]


def test_the_proofs_card_has_each_property_and_assumption(browse, tmp_path):
    lines = ["assume not (a and b)", "never y and b", "always y or not a"]
    program = hwnet.parse_logic("\n".join(["input a, b", "output y", "a -> y", *lines]))
    hwnet.build(program, tmp_path, name="core", verify=False)
    assert hwnet.prove(tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    (listed,) = browse((page, 'return texts("#prove li");', None))
    assert sorted(listed) == [
        f"assumed {lines[0]} line 4",
        f"proved {lines[2]} line 6",
        f"proved {lines[1]} line 5",
    ]


def test_the_page_names_the_myhdl_file_with_its_verdict(tmp_path, examples):
    hwnet.build(examples / "shapes.cxt", tmp_path, emit="myhdl")
    digest = hashlib.sha256((tmp_path / "shapes_myhdl.py").read_bytes()).hexdigest()
    row = rf'shapes_myhdl.py</code><small>{digest}</small>\s*<td class="pass">'
    assert re.search(row, (tmp_path / "report.html").read_text("utf-8"))
