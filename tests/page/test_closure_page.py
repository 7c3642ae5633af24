"""The page of a context or of rules. Its answers are held against the command line's."""

import json
import shlex

import numpy as np

import hwnet
from hwnet.kinds.closure.analysis.basis import canonical_basis
from tests.kinds.closure.analysis import lattice_oracle as oracle
from tests.support.sources import closure_of, every_input, random_context

ANSWERS = """
return data.map((query) => {
  tickOnly(query);
  const lists = ["ticked", "closure", "extent", "fired", "active"].map((id) => [id, names(id)]);
  return {
    ...Object.fromEntries(lists),
    conflict: one("#conflict").textContent.startsWith("yes"),
    lit: all("#network g.on").map((node) => node.dataset.value),
    marked: all("#lattice .marked title").map((title) => title.textContent.split("\\n")[1]),
  };
});
"""
NEIGHBOURS = """
const visit = (query, side, place) => {
  tickOnly(query);
  all(`#${side} button`)[place].click();
  return names("intent");
};
return data.map((query) => ["upper", "lower"].map((side) => {
  tickOnly(query);
  return all(`#${side} button`).map((_, place) => visit(query, side, place));
}));
"""


def chosen(source, flags):
    return np.array(source.attributes)[flags].tolist()


def test_ticks_give_the_closure_its_concept_and_its_reasons(browse, page_of, examples, cli):
    builds = [
        ("shapes.cxt", "negative"), ("shapes.cxt", "positive"), ("shapes.cxt", "rules"),
        ("animals.rules", "rules"), ("animals.rules", "negative"),
    ]  # fmt: skip
    x = every_input(7)
    x = x[(x.sum(axis=1) <= 2) | (np.arange(128) % 9 == 1)]
    pages = [page_of(examples / name, network=network, optimize=False) for name, network in builds]
    results = browse(*((page, ANSWERS, x) for page in pages))
    for (name, network), seen in zip(builds, results, strict=True):
        source = hwnet.read(examples / name)
        for query, y, conflict, shown in zip(x, *closure_of(source, x), seen, strict=True):
            assert shown["ticked"] == chosen(source, query)
            assert (shown["closure"], shown["conflict"]) == (chosen(source, y), conflict)
            assert shown["marked"] == [f"Intent ({y.sum()}): {', '.join(chosen(source, y))}"]
            assert {f"y {index}" for index in np.flatnonzero(y)} <= set(shown["lit"])
            if name == "shapes.cxt":
                fits = source.incidence[:, query].all(axis=1)
                assert shown["extent"] == np.array(source.objects)[fits].tolist()
            if name == "shapes.cxt" and network != "rules":
                active = fits == (network == "negative")
                assert shown["active"] == np.array(source.objects)[active].tolist()
                assert sum(value.startswith("hidden") for value in shown["lit"]) == active.sum()
    for shown in results[3]:
        lines = cli("closure", examples / "animals.rules", *shown["ticked"], "--explain").out
        reasons = [line.strip() for line in lines.splitlines() if line.startswith("  ")]
        assert shown["fired"] == reasons
    # Rules are cited by their text, also those of a basis that the page does not list.
    active = {(at, *shown["ticked"]): shown["active"] for at in (2, 3) for shown in results[at]}
    assert active[2, "equal sides"] == ["equal sides -> mirror symmetry"]
    assert "mammal, bird -> false" in active[3, "donkey", "fowl"]


def test_a_large_lattice_shows_the_neighbours_of_the_concept(browse, page_of):
    context = oracle.random_context(25, 10, 0.5)
    basis = canonical_basis(context)
    # Twelve independent exclusions have no small context, so only what lies below is known.
    pairs = hwnet.Rules([([f"a{at}", f"b{at}"], False) for at in range(12)] + [("a0", "a1")])
    x = np.vstack([context.incidence[:4] & context.incidence[4:8], [[False] * 10, [True] * 10]])
    *results, of_pairs = browse(
        (page_of(context), NEIGHBOURS, x),
        (page_of(basis), NEIGHBOURS, x),
        (page_of(pairs), NEIGHBOURS, [[False] * 24]),
    )
    intents = oracle.concepts(context)
    assert len(intents) > 100
    covers = oracle.covers(intents)
    for seen in results:
        for query, (above, below) in zip(x, seen, strict=True):
            own = oracle.closure(context, frozenset(chosen(context, query)))
            assert sorted(map(sorted, above)) == sorted(sorted(u) for w, u in covers if w == own)
            assert sorted(map(sorted, below)) == sorted(sorted(w) for w, u in covers if u == own)
    assert of_pairs == [[[], [[name] for name in pairs.attributes if name != "a0"]]]


def test_zoo_has_its_true_extent_and_advice_that_works(
    browse, page_of, data, cli, tmp_path, monkeypatch
):
    zoo = hwnet.read(data / "contexts/zoo.ctx")
    ticked = ["[feathers 0]", "[leg 4]", "[predator 1]"]
    script = """tickOnly(data);
        return [names("extent"), names("active").length, one("#command").textContent];"""
    ((extent, active, command),) = browse((page_of(zoo), script, np.isin(zoo.attributes, ticked)))
    monkeypatch.chdir(tmp_path / "out")
    answer = json.loads(cli("closure", "core.source.cxt", *ticked, "--explain", "--json").out)
    assert (extent, len(extent), active) == (answer["objects"], 30, 10)
    assert cli(*shlex.split(command)[1:]).status == 0
    assert 50 < (tmp_path / "out/lattice.svg").read_text().count('class="concept"') <= 100


def test_a_search_hides_no_tick(browse, page_of):
    context = random_context(160, 130, 0.1)
    page = page_of(context, arch="scan")
    search = """
    const shown = () => all(".ticks label").filter((x) => x.offsetParent).map((x) => x.textContent);
    tickOnly(data);
    one("#filter").value = " M129";
    one("#filter").dispatchEvent(new Event("input", { bubbles: true }));
    const found = shown();
    one("#filter").value = "m128";
    one("#query").dispatchEvent(new Event("input"));
    const top = (selector) => one(selector).getBoundingClientRect().top;
    return [found, shown(), names("ticked"), top("#conflict") - top("#filter") < 420];
    """
    x = context.incidence[:5] & context.incidence[5:10]
    both = f"return [((data) => {{ {ANSWERS} }})(data[0]), ((data) => {{ {search} }})(data[1])];"
    ((seen, searched),) = browse((page, both, [x, np.arange(130) < 4]))
    assert [shown["closure"] for shown in seen] == [
        chosen(context, y) for y in closure_of(context, x)[0]
    ]
    ticked = list(context.attributes[:4])
    assert searched[:3] == [[*ticked, "m129"], [*ticked, "m128"], ticked]
    assert searched[3]
    assert "too large to draw" in page and "The first 150 of 160 objects" in page


def test_many_objects_with_few_concepts_have_their_diagram(page_of):
    page = page_of(hwnet.Context(np.eye(2).repeat(1250, axis=0)))
    assert page.count('class="concept"') == 4
