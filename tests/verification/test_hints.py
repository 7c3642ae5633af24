"""The compiler's hints make a committee's proof quick, and nothing rests on them."""

import random
import shutil
from dataclasses import replace

import pytest
from msgspec import structs

import hwnet
from hwnet.bundle.hints import Addend, Counter, Hints, SumHint, read_hints
from hwnet.kinds.classifier.checks import votes
from hwnet.kinds.classifier.checks.counters import VoteSum, follow_counters
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.rtl import counters, lowering
from hwnet.rtl.classifier import binary
from hwnet.rtl.grouping import Group, grouped, planned
from hwnet.rtl.numbers import Number, weighted_sum
from hwnet.targets.unlisted_counters import unlisted_counters
from hwnet.verification.proof.graph import Graph
from tests.support.paths import FIXTURES
from tests.support.sources import random_committee

FOLLOWED = "counters and argmax in turn"
RARE_FAULT = r"(assign count_c1_2 = )(.*);", r"\1(\2) ^ (&x[11:0] && x[95:84] == 12'd5);"


def rotated_tree(terms, lut_size, *_, original=counters.compressor_tree):
    addends = original(terms, lut_size).addends
    addends = addends[5:] + addends[:5]
    return counters.CompressorTree(addends, counters.grouped([x.column for x in addends], lut_size))


def adder_tree(terms, *_):
    """Words are added two at a time, and a vote of 7 is 8 less 1."""
    addends = [
        counters.Addend(member, *digit)
        for member, vote in terms
        for digit in ([(3, False), (0, True)] if vote == 7 else [(0, False)])
    ]
    words = [((number,), 1 << addend.column) for number, addend in enumerate(addends)]
    count, adders = len(words), []
    while len(words) > 1:
        (one, most), (other, more), *words = words
        size = (most + more).bit_length()
        adders.append(Group(one + other, range(size)))
        words.append((tuple(range(count, count + size)), most + more))
        count += size
    return counters.CompressorTree(addends, adders)


def adder(circuit, taken, columns):
    total = weighted_sum(circuit, [(Number(bit), 1 << column) for bit, column in taken]).word
    return circuit.bits(circuit.widen(total, max(total.width, columns.stop)))[: columns.stop]


def test_votes_in_another_order_are_proved(build, monkeypatch):
    monkeypatch.setattr(counters, "compressor_tree", rotated_tree)
    proof = hwnet.prove(build(random_committee(2, 14)))
    assert proof and FOLLOWED in proof.method


def test_another_adder_tree_and_argmax_are_proved(build, monkeypatch):
    monkeypatch.setattr(counters, "compressor_tree", adder_tree)
    monkeypatch.setattr(counters, "_counter", adder)
    monkeypatch.setattr(lowering, "tournament", lambda c, scores, *_: binary.argmax(c, scores))
    proof = hwnet.prove(build(random_committee(3, 10, inputs=3, votes=(1, 1, 7))))
    assert proof and FOLLOWED in proof.method


def test_a_folder_without_hints_is_proved_counter_by_counter(build, tmp_path):
    old = FIXTURES / "build-eeffe64/counters"
    new = build(random_committee(2, 9), arch="pipelined")
    (new / "core.hints.json").unlink()
    for folder in (new, shutil.copytree(old, tmp_path / "old")):
        proof = hwnet.prove(folder)
        assert proof and FOLLOWED in proof.method


def test_the_c_of_a_pipelined_core_is_proved_with_and_without_its_own_hints(build, monkeypatch):
    """A folder that lists none for its C has the unlisted counters there."""
    model, followed, follow = random_committee(2, 22), [], votes.follow_counters
    assert grouped([0] * 22, 6) != grouped([0] * 22, 6, unlisted_counters)

    def watched(cuts, sums, fires):
        followed.append(sums[0].counters)
        return follow(cuts, sums, fires)

    monkeypatch.setattr(votes, "follow_counters", watched)
    for planner in planned, unlisted_counters:
        with monkeypatch.context() as patch:
            patch.setattr(counters, "grouped", lambda c, size, _, p=planner: grouped(c, size, p))
            path = build(model, arch="pipelined", emit="c", force=True) / "core.hints.json"
        if planner is unlisted_counters:
            path.write_bytes(structs.replace(read_hints(path), c_sums=None).encoded())
        assert hwnet.prove(path.parent).files["core.c"] == "proved"
        expected = grouped([0] * 22, 6, planner)
        assert [Counter(list(read), at.start, at.stop) for read, at in expected] in followed


def mutated(hint, rng):
    addends, listed = list(hint.addends), list(hint.counters)
    at, step = rng.randrange(len(listed)), rng.choice([-1, 1])
    counter, place = listed[at], rng.randrange(len(addends))
    match rng.randrange(7):
        case 0:
            field = rng.choice(["member", "column"])
            moved = {field: getattr(addends[place], field) + step}
            addends[place] = structs.replace(addends[place], **moved)
        case 1:
            addends[place] = structs.replace(addends[place], inverted=not addends[place].inverted)
        case 2:
            rng.shuffle(addends)
        case 3:
            listed[at] = Counter(counter.inputs[1:], counter.start, counter.stop)
        case 4:
            inputs = [*counter.inputs, rng.randrange(-1, 2 * len(addends))]
            listed[at] = Counter(inputs, counter.start, counter.stop)
        case 5:
            ends = rng.choice([(step, 0), (0, step)])
            listed[at:] = [Counter(counter.inputs, counter.start + ends[0], counter.stop + ends[1])]
        case 6:
            del listed[at]
    return SumHint(addends, listed or hint.counters)


class NoCore:
    def __init__(self):
        self.graph = Graph()

    def merge(self, wanted):
        return wanted


def test_whatever_the_hint_the_sum_is_that_of_the_votes():
    rng, taken = random.Random(0), 0
    for _ in range(1500):
        votes = {member: rng.choice([1, 1, 1, 2, 3, -1, -5]) for member in range(7)}
        tree = counters.compressor_tree(votes.items(), rng.choice([4, 6]))
        hint = SumHint(
            [Addend(*addend) for addend in tree.addends],
            [Counter(list(read), columns.start, columns.stop) for read, columns in tree.counters],
        )
        total = VoteSum.of(votes, mutated(hint, rng))
        taken += bool(total.counters)
        for fires in ([int(vote > 0) for vote in votes.values()], rng.choices([0, 1], k=7)):
            (word,) = follow_counters(NoCore(), [total], fires)  # 0 and 1 are constant literals
            found = sum(bit << place for place, bit in enumerate(word)) - total.deficit
            assert found == sum(votes[member] for member in votes if fires[member])
    assert 100 < taken < 1000


@pytest.mark.parametrize("hints", ["right", "missing", "empty", "random"])
def test_no_hint_proves_a_faulty_core(build, hints):
    folder = build(random_committee(2, 8), RARE_FAULT)
    path, rng = folder / "core.hints.json", random.Random(1)
    sums = {name: mutated(hint, rng) for name, hint in read_hints(path).sums.items()}
    if hints == "missing":
        path.unlink()
    elif hints != "right":
        path.write_bytes(Hints(sums=sums if hints == "random" else {}).encoded())
    assert hwnet.prove(folder).verdict == "refuted"


def test_the_hints_of_a_faulty_core_do_not_prove_it(build, tmp_path):
    """The core and its hints agree in leaving out a member that almost never fires."""
    model = random_committee(2, 8)
    rare = type(model.network.members[0]).of([{n: (n, n) for n in range(6)}], {1: 9})
    whole = replace(model, network=Committee((*model.network.members, rare), (0, 0)))
    folder = hwnet.build(whole, tmp_path / "whole", name="core", verify=False).path
    faulty = build(model)
    for name in ("core.v", "core.hints.json"):
        shutil.copyfile(faulty / name, folder / name)
    assert hwnet.prove(folder).verdict == "refuted"


def test_wrong_hints_do_not_refute_a_right_core(build):
    folder = build(random_committee(2, 4, inputs=3))
    (folder / "core.hints.json").write_bytes(Hints().encoded())
    assert hwnet.prove(folder).verdict == "proved"
    (folder / "core.hints.json").write_text("{")
    assert hwnet.verify(folder, vectors=20) and read_hints(folder / "core.hints.json") is None
