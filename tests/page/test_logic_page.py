"""The page's own interpreter."""

from fractions import Fraction

import pytest

import hwnet
from tests.support import typed
from tests.support.logic import random_program, random_table

TRY_EACH = """
return data.map((query) => {
  for (const field of document.querySelectorAll("[data-input]")) {
    field.value = query[field.dataset.input];
    field.checked = field.type === "checkbox" && field.value === "1";
  }
  document.getElementById("query").dispatchEvent(new Event("input"));
  const lit = [...document.querySelectorAll("#rules .on")].map((row) => row.rowIndex);
  return [texts("#outputs b").map((text) => text.split(" ")[0]), lit, texts("#firing li").join()];
});
"""
MARKUP = '"</script><img src=x>"'


@pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")
def test_setting_inputs_shows_the_outputs_and_the_rules(browse, page_of):
    cases = random_program(7), random_table(4, rows=30)
    sources = hwnet.parse_logic(f"{MARKUP}: {cases[0].text}"), hwnet.parse_table(cases[1].text)
    visits = []
    for case, source in zip(cases, sources, strict=True):
        texts = [[v.text(query[v.name]) for v in source.inputs] for query in case.queries(60)]
        too_large = [*texts[0][:-1], str(source.inputs[-1].high + 1)]
        visits.append((page_of(source), TRY_EACH, [*texts, too_large]))
    for case, source, (*seen, refused) in zip(cases, sources, browse(*visits), strict=True):
        for query, (outputs, lit, listed) in zip(case.queries(60), seen, strict=True):
            expected, fired = case.oracle(query)
            assert ([*map(int, outputs)], lit) == ([*expected.values()], fired)
            assert (MARKUP[1:-1] in listed) == (case is cases[0] and 0 in fired)
        assert refused == [["?"] * len(source.outputs), [], ""]


TYPE_WORDS = """
return data.map((line) => {
  const words = Object.assign(document.getElementById("words"), { value: line });
  words.dispatchEvent(new Event("input", { bubbles: true }));
  return [texts("#outputs b"), texts("#problem")[0]];
});
"""


@pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")
def test_the_page_takes_and_shows_words_and_units(browse, page_of, examples):
    cases = typed.random_program(0, rules=12), typed.random_table(0)
    sources = hwnet.parse_logic(cases[0][0]), hwnet.parse_table(cases[1][0])
    queries = list(typed.queries(40))
    lines = [" ".join(f"'{n}={text}'" for n, text in query[2].items()) for query in queries]
    healthy = "key_auto oil_level=80 pressure=90,5 pressure_b="
    press = [f"{healthy}105.5 oil_temp=62", f"{healthy}105.6 oil_temp=62.5", "oil_temp=62.25"]
    *seen, (fine, hot, refused) = browse(
        *((page_of(source), TYPE_WORDS, lines) for source in sources),
        (page_of(hwnet.read(examples / "interlock.logic")), TYPE_WORDS, press),
    )
    for (_, oracle), answers in zip(cases, seen, strict=True):
        shown = [[*map(Fraction, outputs)] for outputs, _ in answers]
        assert shown == [oracle(*query[:2])[0] for query in queries]
    # The last outputs are fan, trip and warning.
    assert (fine[0][-3:], hot[0][-3:]) == (["0"] * 3, ["1"] * 3)
    assert refused[1] == "oil_temp takes a number from -20 to 107.5 in steps of 0.5."
