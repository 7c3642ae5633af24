"""Random tables and programs in words and units, with an oracle that only knows fractions."""

import operator
import random
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Input(NamedTuple):
    type: str
    width: int
    values: dict
    """What each raw integer means: a fraction, a word, or None for a code that is no word."""


def _scaled(kind, scale, offset=""):
    width = int(kind[1:])
    low = -(2 ** (width - 1)) if kind[0] == "s" else 0
    values = {i: i * Fraction(scale) + Fraction(offset or 0) for i in range(low, low + 2**width)}
    return Input(f"{kind}*{scale}{offset}", width, values)


NUMBERS = {
    "bar": _scaled("u6", "0.1"),
    "oil": _scaled("s5", "0.5", "-4"),
    "ntc": _scaled("u4", "-0.25", "+3.1"),
    "rpm": _scaled("u3", "5", "-10"),
    "flags": Input("s4", 4, {i: Fraction(i) for i in range(-8, 8)}),
}
WORDS = {
    "mode": Input("idle|run|stop", 2, {0: "idle", 1: "run", 2: "stop", 3: None}),
    "zone": Input('DE=1|EU=2|"far, away"=5', 3, dict.fromkeys(range(8))),
}
WORDS["zone"].values.update({1: "DE", 2: "EU", 5: "far, away"})
INPUTS = NUMBERS | WORDS | {"key": Input("bool", 1, {0: Fraction(0), 1: Fraction(1)})}


def decimal(number):
    return format(Decimal(number.numerator) / number.denominator, "f")


def queries(count):
    """Each as raw integers, as what those mean, and as a user types them."""
    draw = random.Random(0)
    for _ in range(count):
        raw = {name: draw.choice([*each.values]) for name, each in INPUTS.items()}
        meant = {name: INPUTS[name].values[value] for name, value in raw.items()}
        typed = {n: (v or str(raw[n])) if n in WORDS else decimal(v) for n, v in meant.items()}
        yield raw, meant, typed


def _word(draw, name):
    word = draw.choice([word for word in WORDS[name].values.values() if word])
    return word, f'"{word}"' if " " in word or draw.random() < 0.3 else word


def _inner(draw, name, off_grid=True):
    """A number well inside the input's range."""
    values = sorted(NUMBERS[name].values.values())[1:-1]
    return draw.choice(values) + (draw.choice([0, 0, Fraction(3, 100)]) if off_grid else 0)


def _test(draw, name):
    """A member of a cell's list, and its meaning."""
    if name in WORDS:
        word, text = _word(draw, name)
        return draw.choice(["", "="]) + text, lambda x: x == word
    exact, one, other = _inner(draw, name, False), _inner(draw, name), _inner(draw, name)
    low, high = min(one, exact), max(other, exact)
    a, b, relation = decimal(low), decimal(high), draw.choice([*RELATIONS])
    forms = [
        (draw.choice(["", "="]) + decimal(exact), lambda x: x == exact),
        (f"{relation}{draw.choice(['', ' '])}{a}", lambda x: RELATIONS[relation](x, low)),
        (f"{a}..", lambda x: x >= low),
        (f"..{b}", lambda x: x <= high),
        (draw.choice(["{}..{}", "[{}..{}]"]).format(a, b), lambda x: low <= x <= high),
    ]
    if low < exact < high:
        forms += [
            (f"({a}..{b}]", lambda x: low < x <= high),
            (f"[{a}..{b})", lambda x: low <= x < high),
            (f"]{a}..{b}[", lambda x: low < x < high),
        ]
    return draw.choice(forms)


def _cell(draw, name):
    if draw.random() < 0.55:
        return draw.choice(["", "*", "-", "any"]), lambda _: True
    if name == "key":
        text = draw.choice(["TRUE", "yes", "1", "false", "Off", "0"])
        return text, lambda x: x == (text in ("TRUE", "yes", "1"))
    texts, tests = zip(*(_test(draw, name) for _ in range(draw.randint(1, 2))), strict=True)
    listed, values = draw.choice([", ", "|"]).join(texts), INPUTS[name].values.values()
    if draw.random() < 0.7 or all(any(test(x) for test in tests) for x in values):
        return listed, lambda x: any(test(x) for test in tests)
    forms = ["not({})"] if texts[1:] else ["not({})", "!{}", "!={}"]
    return draw.choice(forms).format(listed), lambda x: not any(test(x) for test in tests)


def random_table(seed, rows=25):
    """Its text, and for a query's meaning the outputs in units and as raw integers."""
    draw, boxes = random.Random(seed), []
    headings = [f"{name}:{each.type}" for name, each in INPUTS.items()]
    lines = [[*headings, "fee:out:s8*0.25+1", "why:note"]]
    for _ in range(rows):
        texts, tests = zip(*(_cell(draw, name) for name in INPUTS), strict=True)
        boxes.append((tests, fee := draw.randint(-128, 127)))
        lines.append([*texts, decimal(Fraction(fee, 4) + 1), "a remark, 1,5"])

    def oracle(raw, meant):
        fits = [all(t(x) for t, x in zip(tests, meant.values(), strict=True)) for tests, _ in boxes]
        row, fee = (fits.index(True), boxes[fits.index(True)][1]) if any(fits) else (0, 0)
        return [any(fits), row, Fraction(fee, 4) + 1], [int(any(fits)), row, fee % 256]

    quoted = (['"' + cell.replace('"', '""') + '"' for cell in line] for line in lines)
    return "\n".join(map(",".join, quoted)), oracle


def _sum(draw, depth=0):
    """Its text, and its value for a query's raw integers and their meaning."""
    name, factor = draw.choice([*NUMBERS]), Fraction(draw.choice(["1", "1", "-2", "0.3", "1.5"]))
    choice = draw.random() if depth < 2 else draw.random() * 0.4
    if choice < 0.08 and depth:
        place = draw.randrange(NUMBERS[name].width)
        return f"{decimal(factor)}*{name}[{place}]", lambda r, m: factor * (r[name] >> place & 1)
    if choice < 0.4:
        text = name if factor == 1 else f"{decimal(factor)}*{name}"
        return text, lambda r, m: factor * m[name]
    (a, first), (b, second) = _sum(draw, depth + 1), _sum(draw, depth + 1)
    if choice < 0.55:
        return f"abs({a} + HALF)", lambda r, m: abs(first(r, m) + Fraction(1, 2))
    if choice < 0.7:
        return f"{decimal(factor)}*abs({a})", lambda r, m: factor * abs(first(r, m))
    return f"({a} - {b})", lambda r, m: first(r, m) - second(r, m)


def _condition(draw, depth=0):
    choice = draw.randrange(9 if depth < 2 else 6)
    if choice == 0:
        name = draw.choice([*WORDS])
        words, texts = zip(_word(draw, name), _word(draw, name), strict=True)
        return draw.choice(
            [
                (f"{name} == {texts[0]}", lambda r, m: m[name] == words[0]),
                (f"{texts[0]} != {name}", lambda r, m: m[name] != words[0]),
                (f"{name} in ({', '.join(texts)})", lambda r, m: m[name] in words),
                (f"{name} not in ({', '.join(texts)})", lambda r, m: m[name] not in words),
            ]
        )
    if choice == 1:
        name = draw.choice([*NUMBERS])
        a, b = _inner(draw, name, False), _inner(draw, name, False)
        return draw.choice(
            [
                (f"{name} == {decimal(a)}", lambda r, m: m[name] == a),
                (f"{name} in ({decimal(a)}, {decimal(b)})", lambda r, m: m[name] in (a, b)),
                ("key == false", lambda r, m: not m["key"]),
                ("flags[3]", lambda r, m: r["flags"] < 0),
                ("bar[0] == false", lambda r, m: r["bar"] % 2 == 0),
                ("oil[1] + ntc[0] != 1", lambda r, m: r["oil"] // 2 % 2 == r["ntc"] % 2),
                ("key", lambda r, m: bool(m["key"])),
            ]
        )
    if choice < 6:
        while True:
            text, value = _sum(draw)
            seen = sorted({value(*query[:2]) for query in _SAMPLE})
            if len(seen) > 3 and text.count("abs") + text.count("[") <= 5:
                break
        low, high = sorted(draw.sample(seen[1:-1], 2))
        high += draw.choice([0, Fraction(1, 10**5)])
        if choice == 2:
            ends = f"{decimal(low)}..{decimal(high)}"
            return f"{text} in {ends}", lambda r, m: low <= value(r, m) <= high
        if choice == 3 and draw.random() < 0.5:
            return f"{text} != {decimal(low)}", lambda r, m: value(r, m) != low
        sign = draw.choice([*RELATIONS])
        return f"{text} {sign} {decimal(high)}", lambda r, m: RELATIONS[sign](value(r, m), high)
    (a, p), (b, q), (c, s) = (_condition(draw, depth + 1) for _ in range(3))
    return {
        6: (f"({a} xor {b} xor {c})", lambda *x: p(*x) ^ q(*x) ^ s(*x)),
        7: (f"({a} or {b} xor {c})", lambda *x: p(*x) or q(*x) ^ s(*x)),
        8: (f"(not {a} xor {b} and {c})", lambda *x: (not p(*x)) ^ (q(*x) and s(*x))),
    }[choice]


_SAMPLE = list(queries(16))


def random_program(seed, rules=20):
    """As `random_table`."""
    draw = random.Random(seed)
    texts, tests = zip(*(_condition(draw) for _ in range(rules)), strict=True)
    lines = ["const HALF = 0.5", *(f"input {name}: {each.type}" for name, each in INPUTS.items())]
    lines += [f"output y{i}\n{text} -> y{i}" for i, text in enumerate(texts)]

    def oracle(raw, meant):
        outputs = [int(test(raw, meant)) for test in tests]
        return outputs, outputs

    return "\n".join(lines), oracle
