"""`diff --all`, against trying every input."""

import itertools
import json
import random
from fractions import Fraction

import pytest

import hwnet

pytestmark = pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")

# Each type with its values. A column keeps to one family, so that some values are shared.
FAMILIES = [
    {"u2": range(4), "s3": range(-4, 4), "u3": range(8)},
    {
        "u3*0.5": [Fraction(n, 2) for n in range(8)],
        "u3*0.75-1.5": [Fraction(3 * n - 6, 4) for n in range(8)],
        "s3*-0.5": [Fraction(-n, 2) for n in range(-4, 4)],
    },
    {"a|b|c": "abc", "c=1|a=2|b=5": "abc", "b|d|a": "bda"},
]


def spelt(value):
    return value if isinstance(value, str) else f"{float(value):g}"


def random_rows(draw, columns, count):
    def cell(values):
        return set(draw.sample(list(values), draw.choice([1, 2, len(values) - 1, len(values)])))

    return [
        ({name: cell(values) for name, values in columns.items()}, draw.choice("pq"))
        for _ in range(count)
    ]


def table(kinds, rows, codes):
    lines = [[*(f"{name}:{kind}" for name, kind in kinds.items()), f"y:out:{codes}"]]
    lines += [
        [*("|".join(map(spelt, sorted(cells[name]))) for name in kinds), y] for cells, y in rows
    ]
    return hwnet.parse_table("\n".join(map(",".join, lines)))


def winner(rows, query):
    fitting = (all(query[name] in cells[name] for name in cells) for cells, _ in rows)
    return next((place for place, fits in enumerate(fitting) if fits), None)


def holds(cells, query):
    """Reads the cells of a region, without the compiler."""

    def fits(text, value):
        if text.startswith("not("):
            return not fits(text[4:-1], value)
        if isinstance(value, str):
            return value in text.split("|")
        ranges = (part.split("..") for part in text.split("|"))
        return any(Fraction(ends[0]) <= value <= Fraction(ends[-1]) for ends in ranges)

    return all(fits(text, query[name]) for name, text in cells.items())


def test_the_changes_and_their_regions_are_those_of_every_input():
    seen = set()
    for seed in range(80):
        draw = random.Random(seed)
        families = {name: draw.choice(FAMILIES) for name in "uvw"}
        kinds = {name: draw.choice(list(family)) for name, family in families.items()}
        values = {name: families[name][kind] for name, kind in kinds.items()}
        old = random_rows(draw, values, 6)
        new_kinds, new_values = kinds, values
        new = draw.sample(old + random_rows(draw, values, 2), 6)
        if seed % 2:
            new_kinds = {
                n: draw.choice(list(families[n])) for n in draw.sample("uvw", 2 + seed % 4 // 2)
            }
            new_values = {name: families[name][kind] for name, kind in new_kinds.items()}
            new = random_rows(draw, new_values, 6)
        shared = [[v for v in values[n] if v in new_values.get(n, values[n])] for n in "uvw"]
        queries = [dict(zip("uvw", each, strict=True)) for each in itertools.product(*shared)]
        expected = {}
        for query in queries:
            pair = winner(old, query), winner(new, query)
            if (None in pair and pair != (None, None)) or (
                None not in pair and old[pair[0]][1] != new[pair[1]][1]
            ):
                expected.setdefault(pair, []).append(query)

        tables = table(kinds, old, "p=1|q=2"), table(new_kinds, new, "q=1|p=2")
        changes = hwnet.diff(*tables, all=True).changes
        assert len(changes) == len(expected)
        for change in changes:
            inputs = expected[change["old_rule"], change["new_rule"]]
            assert inputs == [
                query
                for query in queries
                if holds(change["region"], query)
                and not any(holds(cells, query) for cells in change["exceptions"])
            ]
            assert {n: spelt(v) for n, v in change["input"].items()} in [
                {n: spelt(v) for n, v in query.items()} for query in inputs
            ]
            seen |= {key for key, value in change.items() if value is None or value == []}
            seen |= {"holes"} if change["exceptions"] else set()
    assert seen == {"old_rule", "new_rule", "old_row", "new_row", "exceptions", "holes"}


OLD = """src:ipv4,temp:u8*0.5,zone:DE|EU|US,action:out:deny=1|permit=2
10.1.0.0/16,<20,*,deny
10.0.0.0/8,<=80,DE|EU,permit
"""


def test_the_report_is_in_words_and_units(cli, saved):
    old, new = saved("old.csv", OLD), saved("new.csv", OLD.replace("DE|EU,permit", "DE,permit"))
    outcome = cli("diff", old, new, "--first-match", "--all")
    assert outcome.status == 1
    assert outcome.out.endswith("""
Change 1: matched was 1, is 0; action was permit, is no word
  old     line 3: 10.0.0.0/8, <=80, DE|EU, permit
  new     no row fits
  for     src=10.0.0.0/8, temp=0..80, zone=EU
  except  src=10.1.0.0/16, temp=0..19.5

1 change of decision
Verdict: different
""")
    (change,) = json.loads(cli("diff", old, new, "--first-match", "--all", "--json").out)["changes"]
    assert (change["old_rule"], change["new_rule"]) == (1, None)
    assert hwnet.run(old, change["input"], first_match=True).words == {"action": "permit"}


def test_a_new_word_is_compared_and_a_new_row_number_is_no_decision():
    old = hwnet.parse_table("zone:DE|EU|US,y:out\nDE,1\n*,2")
    new = hwnet.parse_table("zone:DE|EU|US|CN,y:out\nCN,3\nDE,1\n*,2")
    (change,) = hwnet.diff(old, new, all=True).changes
    assert (change["region"], change["old"], change["new"]) == (
        {"zone": "CN"},
        {"y": "2"},
        {"y": "3"},
    )
    assert hwnet.diff(old, new, all=True, ignore="y").changes == []
    assert hwnet.diff(old, old, all=True).as_json()["changes"] == []


def test_only_tables_have_a_list_of_changes():
    program = hwnet.parse_logic("input a\noutput y\na -> y")
    with pytest.raises(hwnet.InputError, match="between decision tables"):
        hwnet.diff(program, program, all=True)
