"""The page and `run` take the same words, and give the same answer or both refuse."""

import shlex

import pytest

import hwnet

TYPE = """
const [lines, answer] = data;
return lines.map((line) => {
  type(one("#words"), line);
  if (one("#problem").textContent) return null;
  const shown = eval(answer);
  one("form").dispatchEvent(new Event("input"));
  return [shown, one("#words").value];
});
"""
PUMP = "vibration=7.1 pressure=2.3"
TEMPERATURES = ["+41", "1,000", "1.000", "46,5", "'1 000'", "NA", "", "-", "hot", "46°C", "0x1"]
KINDS = ["piston", "PISTON", "piston=1", "piston=0", "screw", "", "piston kind=centrifugal"]


def compare(browse, page, source, lines, script, shown):
    """What the page writes back must be the same query, too."""

    def by_run(line):
        try:
            return shown(
                hwnet.run(source, [w for w in shlex.split(line) if w != "--"], explain=True)
            )
        except hwnet.InputError:
            return None

    (seen,) = browse((page, TYPE, [lines, script]))
    expected = {line: by_run(line) for line in lines}
    assert None in expected.values() and any(expected.values())
    assert {line: each and each[0] for line, each in zip(lines, seen, strict=True)} == expected
    assert all(by_run(written) == answer for answer, written in filter(None, seen))


@pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")
def test_a_classifier(browse, page_of, examples):
    model = hwnet.read(examples / "pumps.sllp")
    lines = [f"{PUMP} kind=piston temperature={text}" for text in TEMPERATURES]
    lines += [f"{PUMP} temperature=46 kind={text}" for text in KINDS]
    lines += ["", PUMP, "kind", "pressure", "speed=3", "vibration=1,5 temperature=1.000"]
    script = """[one("#accepted").textContent === "yes", one("#reasons").textContent]"""

    def shown(answer):
        return [answer.outputs["accepted"], "\n".join(answer.explanation)]

    compare(browse, page_of(model), model, lines, script, shown)


def test_a_program(browse, page_of):
    text = "input a, b, n: s8\noutput y, z\na and n < -2 -> y\nb or n == 22 -> z"
    program = hwnet.parse_logic(text)
    lines = ["a n=-3", "a=on n=-0x3", "a,b n=−3", "b=0 n=22.0", "n=+22", "b=TRUE", "b b", ""]
    lines += ["n", "n=", "n=128", "n=22.000", "n=1.5", "n=true", "a=2", "a a=0", "c", "a=", "a,n"]
    script = """texts("#outputs b").map(Number)"""
    compare(browse, page_of(program), program, lines, script, lambda x: [*x.outputs.values()])


def test_attributes_with_awkward_names(browse, page_of):
    names = ["legs", "legs=4", "legs=1", "it's", "a, b", "-x", "caf\u00e9"]
    rules = hwnet.Rules([(name, f"y{place}") for place, name in enumerate(names)])
    lines = [*map(shlex.quote, names), "legs=1=1", "legs=4=0", "legs,-x", "cafe\u0301", "legs=2"]

    def shown(answer):
        return [name for name, value in answer.outputs.items() if value]

    compare(browse, page_of(rules), rules, lines, 'names("closure")', shown)
