"""The page's own interpreter."""

import pytest

import hwnet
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
        typed = [[v.text(query[v.name]) for v in source.inputs] for query in case.queries(60)]
        too_large = [*typed[0][:-1], str(source.inputs[-1].high + 1)]
        visits.append((page_of(source), TRY_EACH, [*typed, too_large]))
    for case, source, (*seen, refused) in zip(cases, sources, browse(*visits), strict=True):
        for query, (outputs, lit, listed) in zip(case.queries(60), seen, strict=True):
            expected, fired = case.oracle(query)
            assert ([*map(int, outputs)], lit) == ([*expected.values()], fired)
            assert (MARKUP[1:-1] in listed) == (case is cases[0] and 0 in fired)
        assert refused == [["?"] * len(source.outputs), [], ""]
