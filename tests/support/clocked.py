"""Seeded random programs with time, and a monitor that shares no code with hwnet.

The monitor follows the manual's table word for word: it looks at whole histories, and keeps no
counters. A condition is a tuple such as ("for", ("name", "b0"), 3).
"""

import operator
import random
from dataclasses import dataclass
from functools import cache

RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
LOOKS_BACK = ["was", "rise", "fall", "for", "within", "since", "count"]


@dataclass
class Clocked:
    text: str
    inputs: dict
    """How many values each takes, from 0."""
    asynchronous: list
    outputs: list
    rules: list
    """Each is a condition, and the name that it concludes."""
    properties: list
    assumptions: list

    def trace(self, steps, seed=0):
        """Some inputs are restless, and others hold still long enough for a timer to end."""
        draw, trace = random.Random(seed), {}
        for name, size in self.inputs.items():
            trace[name], calm = [], draw.choice([1, 2, 4, 9])
            while len(trace[name]) < steps:
                trace[name] += [draw.randrange(size)] * draw.randint(1, calm)
        return {name: values[:steps] for name, values in trace.items()}

    def monitor(self, trace):
        """Each output's value at each step. An `async` input is taken as already synchronised."""
        truths = self.history(trace, [("name", name) for name in self.outputs])
        return dict(zip(self.outputs, truths, strict=True))

    def history(self, trace, conditions):
        """For each condition, such as `self.properties`, 0 or 1 at each step."""

        @cache
        def at(condition, now):
            match condition:
                case ("true",):
                    return True
                case ("name", name) if name in trace:
                    return bool(trace[name][now])
                case ("name", name):
                    return any(at(body, now) for body, head in self.rules if head == name)
                case ("compare", name, relation, number):
                    return RELATIONS[relation](trace[name][now], number)
                case ("not", a):
                    return not at(a, now)
                case ("and", a, b):
                    return at(a, now) and at(b, now)
                case ("or", a, b):
                    return at(a, now) or at(b, now)
                case ("implies", a, b):
                    return not at(a, now) or at(b, now)
                case ("was", a):
                    return now > 0 and at(a, now - 1)
                case ("rise", a):
                    return now > 0 and at(a, now) and not at(a, now - 1)
                case ("fall", a):
                    return now > 0 and not at(a, now) and at(a, now - 1)
                case ("for", a, steps):
                    return now >= steps and all(at(a, t) for t in range(now - steps, now + 1))
                case ("within", a, steps):
                    return any(at(a, t) for t in range(max(0, now - steps), now + 1))
                case ("since", a, b):
                    return any(
                        at(b, then) and all(at(a, t) for t in range(then + 1, now + 1))
                        for then in range(now + 1)
                    )
                case ("count", a, b, relation, number):
                    last = max((t for t in range(now + 1) if at(b, t)), default=-1)
                    counted = sum(at(a, t) for t in range(last + 1, now + 1))
                    return RELATIONS[relation](counted, number)
            raise AssertionError(condition)

        # Step by step, so that the recursion into the past stays shallow.
        watched = [*(("name", head) for _, head in self.rules), *conditions]
        steps = range(len(next(iter(trace.values()))))
        rows = [[int(at(condition, now)) for condition in watched] for now in steps]
        return [list(column) for column in zip(*rows, strict=True)][len(self.rules) :]


def random_clocked(
    seed,
    bits=3,
    numbers=1,
    names=3,
    depth=3,
    longest=5,
    properties=0,
    assumptions=0,
    asynchronous=0,
):
    """A clocked program. The properties are random too, so many are false."""
    draw = random.Random(seed)
    inputs = {f"b{i}": 2 for i in range(bits)} | {f"n{i}": 8 for i in range(numbers)}
    heads = [f"y{i}" for i in range(names)]
    ticked = draw.random() < 0.5
    made = []

    def condition(known, depth, kind=None):
        """Only `was` reads names that are not known yet."""
        if depth == 0 or (kind is None and draw.random() < 0.15):
            name = draw.choice([*inputs, *inputs, *known])
            if inputs.get(name, 2) > 2:
                return "compare", name, draw.choice(list(RELATIONS)), draw.randint(1, 6)
            return ("name", name) if draw.random() < 0.97 else ("true",)
        kind = kind or draw.choice([*LOOKS_BACK, "was", "not", "and", "and", "or", "or", "implies"])
        if kind == "was":
            return kind, condition([*heads, *heads], draw.randrange(depth))
        # Timers on one condition share their counter.
        is_shared = made and kind in ("for", "within") and draw.random() < 0.4
        usable = [each for needs, each in made if needs <= set(known)]
        a = draw.choice(usable) if is_shared and usable else condition(known, depth - 1)
        if kind in ("for", "within"):
            made.append((set(known), a))
            return kind, a, draw.choice([0, *draw.choices(range(1, longest + 1), k=19)])
        if kind in ("not", "rise", "fall"):
            return kind, a
        b = condition(known, depth - 1)
        if kind == "count":
            return kind, a, b, draw.choice(list(RELATIONS)), draw.randint(1, longest)
        return kind, a, b

    def spelt(condition, place=0):
        """With no more brackets than its place needs, from 0 for any operator to 4 for `not`."""
        match condition:
            case ("true",):
                return "true"
            case ("name", name):
                return name
            case ("compare", *words):
                return " ".join(map(str, words))
            case ("count", a, b, relation, number):
                return f"count({spelt(a)}, {spelt(b)}) {relation} {number}"
            case (word, a):
                return f"{word} {spelt(a, 4)}"
            case ("for" | "within" as word, a, steps):
                time = f"{steps * 250}ms" if ticked and draw.random() < 0.7 else steps
                level, text = 1, f"{spelt(a, 4)} {word} {time}"
            case (word, a, b):
                levels = {"implies": (0, 1), "since": (1, 4), "or": (2, 2), "and": (3, 3)}
                level, inner = levels[word]
                text = f"{spelt(a, inner)} {word} {spelt(b, inner)}"
        return text if level >= place else f"({text})"

    rules = []
    for place, head in enumerate(heads):
        for _ in range(draw.choice([1, 1, 2])):
            kind = None if rules else draw.choice(LOOKS_BACK)
            rules.append((condition(heads[:place], depth, kind), head))
    draw.shuffle(rules)
    claims = [condition([*heads, *heads], depth) for _ in range(properties)]
    assumed = [("or", condition([], 1), condition([], 1)) for _ in range(assumptions)]
    late = [f"b{i}" for i in range(asynchronous)]
    types = {name: ": u3" if size > 2 else "" for name, size in inputs.items()}
    types |= dict.fromkeys(late, ": async")
    lines = [
        "tick 0.25s" if ticked else "",
        "input " + ", ".join(name + kind for name, kind in types.items()),
        "output " + ", ".join(heads),
        *(f"{spelt(body)} -> {head}" for body, head in rules),
        *(f"always {spelt(claim)}" for claim in claims),
        *(f"assume {spelt(claim)}" for claim in assumed),
    ]
    return Clocked("\n".join(lines) + "\n", inputs, late, heads, rules, claims, assumed)
