"""Seeded random programs and tables, each with an oracle that shares no code with hwnet.

A program's conditions are written twice, as `.logic` and as Python, and Python evaluates them.
"""

import random
import re
from dataclasses import dataclass
from ipaddress import IPv4Address

NARROW = ["u1", "u2", "u3", "s1", "s2", "s3"]
WIDE = [*NARROW, "u8", "s12", "u32", "s33", "u63", "u64", "s64"]


def span(kind):
    if kind is None:
        return 0, 1
    width = 32 if kind == "ipv4" else int(kind[1:])
    return (-(2 ** (width - 1)), 2 ** (width - 1) - 1) if kind[0] == "s" else (0, 2**width - 1)


def value(draw, kind):
    low, high = span(kind)
    near = draw.choice([low, high, 0, draw.randint(low, high), draw.randint(low, high)])
    return min(high, max(low, near + draw.randint(-1, 1)))


@dataclass
class Case:
    text: str
    types: dict
    oracle: object
    """From a query to its outputs and the rules that fire, by index."""
    landmarks: list
    """Queries on the edge of some comparison or row."""

    def queries(self, count, seed=0):
        draw = random.Random(seed)
        for _ in range(count):
            query = dict(draw.choice(self.landmarks))
            for name in draw.sample(list(query), draw.randint(0, min(2, len(query)))):
                low, high = span(self.types[name])
                step = min(high, max(low, query[name] + draw.choice([-1, 1])))
                query[name] = draw.choice([step, value(draw, self.types[name])])
            yield query


def random_program(seed, kinds=WIDE, bits=3, numbers=3, factors=(1, 1, -1, 2, -3, 5)):
    draw = random.Random(seed)
    types = dict.fromkeys(f"b{i}" for i in range(bits))
    types |= {f"n{i}": draw.choice(kinds) for i in range(numbers)}
    landmarks = [{name: value(draw, kind) for name, kind in types.items()} for _ in range(4)]

    def comparison():
        names = draw.sample(list(types), min(len(types), draw.choice([1, 1, 2, 3])))
        terms = [(draw.choice(factors), name) for name in names]
        point = draw.choice(landmarks)
        total = sum(factor * point[name] for factor, name in terms)
        left = " + ".join(f"{factor}*{name}" for factor, name in terms)
        ends = [sorted(factor * end for end in span(types[name])) for factor, name in terms]
        least, most = map(sum, zip(*ends, strict=True))
        # A comparison that the types decide would be refused.
        if draw.random() < 0.25:
            high = total + draw.choice([0, 1, 5, abs(total)]) if total > least else total
            return f"{left} in {total}..{high}", f"{total} <= {left} <= {high}"
        relation = draw.choice(
            [
                "==",
                "!=",
                *(["<", ">="] if total > least else []),
                *([">", "<="] if total < most else []),
            ]
        )
        if len(terms) > 1 and draw.random() < 0.5:
            left = " + ".join(f"{name}*{factor}" for factor, name in terms[1:])
            total = f"{total} - ({terms[0][0]}*{terms[0][1]})"
        return (f"{left} {relation} {total}",) * 2

    def condition(settled, rising, depth):
        """`rising` names belong to the same level, and so may not be negated."""
        shape = draw.choice(["leaf"] if not depth else ["leaf", "not", "and", "or", "vote"])
        if shape == "leaf":
            if draw.random() < 0.4:
                return comparison()
            return (draw.choice(settled + rising),) * 2
        if shape == "not":
            return tuple(f"not ({text})" for text in condition(settled, [], depth - 1))
        word = draw.choice(["atleast", "atleast", "atmost", "exactly"])
        allowed = rising if shape != "vote" or word == "atleast" else []
        parts = [condition(settled, allowed, depth - 1) for _ in range(draw.randint(2, 4))]
        texts, pythons = zip(*parts, strict=True)
        if shape != "vote":
            return tuple("(" + f" {shape} ".join(side) + ")" for side in (texts, pythons))
        count = draw.randint(0, len(parts)) if draw.random() < 0.2 else 2
        relation = {"atleast": ">=", "atmost": "<=", "exactly": "=="}[word]
        python = f"(sum(map(bool, [{', '.join(pythons)}])) {relation} {count})"
        return f"{word}({count}, {', '.join(texts)})", python

    settled, rules, levels = [name for name, kind in types.items() if not kind], [], []
    for level in range(draw.randint(1, 3)):
        levels.append([f"d{level}_{i}" for i in range(draw.randint(1, 3))])
        for name in levels[-1] + draw.choices(levels[-1], k=2):
            heads = [name, *draw.sample(levels[-1], draw.random() < 0.2)]
            text, python = condition(settled, levels[-1], draw.randint(0, 2))
            rules.append(
                (level, heads, f"{text} -> {', '.join(heads)}", compile(python, "", "eval"))
            )
        settled = settled + levels[-1]
    draw.shuffle(rules)
    concluded = [name for names in levels for name in names]
    last = " ".join(rule[2].split("->")[0] for rule in rules if rule[0] == len(levels) - 1)
    inner = [name for name in re.findall(r"d\d_\d", last) if name not in levels[-1]]
    outputs = [name for name in concluded if name not in inner or draw.random() < 0.5]

    def oracle(query):
        known = query | dict.fromkeys(concluded, False)
        for level, names in enumerate(levels):
            for _ in names:
                for rule_level, heads, _, python in rules:
                    if rule_level == level and eval(python, dict(known)):
                        known |= dict.fromkeys(heads, True)
        fired = [index for index, rule in enumerate(rules) if eval(rule[3], dict(known))]
        return {name: int(known[name]) for name in outputs}, fired

    lines = [rule[2] for rule in rules]
    lines += [f"input {name}: {kind}" if kind else f"input {name}" for name, kind in types.items()]
    lines += [f"output {', '.join(outputs)}", f"recursive {', '.join(concluded)}"]
    return Case("\n".join(lines) + "\n", types, oracle, landmarks)


def random_table(seed, kinds=(*WIDE, "ipv4", "ipv4", "u16"), rows=12, columns=3):
    draw = random.Random(seed)
    types = {f"c{i}": draw.choice(kinds) for i in range(draw.randint(1, columns))}
    points = {name: [value(draw, kind) for _ in range(4)] for name, kind in types.items()}

    def part(name):
        kind, (low, high) = types[name], sorted(draw.choices(points[name], k=2))
        spelt = IPv4Address if kind == "ipv4" else draw.choice([str, hex])
        if kind == "ipv4" and draw.random() < 0.6:
            size = 2 ** draw.randint(0, 32)
            low -= low % size
            return f"{spelt(low)}/{33 - size.bit_length()}", range(low, low + size)
        if draw.random() < 0.5:
            return str(spelt(low)), range(low, low + 1)
        return f"{spelt(low)}..{spelt(high)}", range(low, high + 1)

    # No word has the code 0, so the table need not cover every input.
    codes = {"deny": 1, "permit": 2, "log": 5}
    results = ["word:out:" + "|".join(f"{word}={code}" for word, code in codes.items()), "size:out"]
    table, lines = [], [",".join([*(f"{name}:{kind}" for name, kind in types.items()), *results])]
    sizes = draw.choice([[0], [1, 2, 200], [-5, 0, 9], [2**64 - 1, 3], [-(2**63), 7]])
    for _ in range(draw.randint(1, rows)):
        cells = {name: [part(name) for _ in range(draw.choice([0, 1, 1, 1, 2]))] for name in types}
        word, size = draw.choice(list(codes)), draw.choice(sizes)
        table.append((cells, word, size))
        texts = [
            "|".join(text for text, _ in cell) or draw.choice(["*", ""]) for cell in cells.values()
        ]
        lines.append(",".join([*texts, word, str(size)]))

    def oracle(query):
        for index, (cells, word, size) in enumerate(table):
            if all(not c or any(query[name] in held for _, held in c) for name, c in cells.items()):
                return {"matched": 1, "rule": index, "word": codes[word], "size": size}, [index]
        return {"matched": 0, "rule": 0, "word": 0, "size": 0}, []

    landmarks = [
        {
            name: draw.choice(cell)[1][draw.choice([0, -1])] if cell else draw.choice(points[name])
            for name, cell in cells.items()
        }
        for cells, _, _ in table * 2
    ]
    return Case("\n".join(lines) + "\n", types, oracle, landmarks)
