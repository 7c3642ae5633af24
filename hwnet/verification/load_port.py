"""Simulating writes to a loadable core, against a list of the words that it should then hold."""

from collections.abc import Iterable
from functools import reduce
from operator import and_

from hwnet.base.bits import full_mask
from hwnet.base.errors import InputError
from hwnet.base.files import read_text
from hwnet.bundle.folder import BuildFolder
from hwnet.verification.benches.job import Bench, Job, unwatched
from hwnet.verification.campaign import violation_of
from hwnet.verification.plan import Findings, Plan
from hwnet.verification.script import ALWAYS_STALLS, NEVER_STALLS, Script
from hwnet.verification.subject import Subject
from hwnet.verification.verdict import Check

LOADED = "answers for the words that are loaded into it"

_QUERIES_FOR_A_PLACE = 8


def first_image(folder: BuildFolder) -> list[int]:
    path, capacity = folder.file("image"), folder.manifest.capacity
    try:
        words = [int(word, 16) for word in read_text(path).split()]
    except InputError:
        raise
    except ValueError:
        words = []
    if len(words) != capacity or any(word >> folder.manifest.input_width + 1 for word in words):
        raise InputError(f"not a memory image of {capacity:,} words", path)
    return words


def loaded_answer(words: Iterable[int], width: int, query: int) -> int:
    needed = query | 1 << width
    rows = [word for word in words if word & needed == needed]
    return reduce(and_, rows, full_mask(width)) | (not rows) << width


def check_load_port(
    subject: Subject,
    plan: Plan,
    bench: Bench,
    queries: int,
    seed: int,
    suspect: int | None = None,
) -> Findings:
    """Spend about so many queries. A `suspect` is a write, as `load_data` above `load_address`."""
    loader = _Loader(subject, seed)
    loader.exercise(max(1, queries // _QUERIES_FOR_A_PLACE), suspect)
    outcome = bench(Job(subject.manifest, subject.sources, loader.script.steps, seed), unwatched)
    answered = [step for step in loader.expected if step in outcome.answers]
    wrong = [step for step in answered if outcome.answers[step] != loader.expected[step]]
    counterexample = violation_of(subject.language, outcome, plan)
    if wrong:
        got, width = outcome.answers[wrong[0]], subject.manifest.input_width
        right = loader.expected[wrong[0]]
        counterexample = {
            "target": subject.language,
            "check": LOADED,
            "last_write": loader.last_writes[wrong[0]],
            "input": plan.describe(loader.script.steps[wrong[0]].query or 0),
            "expected": plan.describe(right),
            "got": None if got is None else plan.describe(got),
            "expected_conflict": bool(right >> width),
            "got_conflict": None if got is None else bool(got >> width),
        }
    mismatches = len(wrong) or int(bool(counterexample))
    return Findings([Check(subject.language, LOADED, len(answered), mismatches)], counterexample)


class _Loader:
    def __init__(self, subject: Subject, seed: int) -> None:
        self.script, self.manifest = Script(subject.manifest, seed), subject.manifest
        self.width, self.rng = self.manifest.input_width, self.script.rng
        self.words = dict(enumerate(first_image(subject.folder)))
        self.expected: dict[int, int] = {}
        self.last_writes: dict[int, str] = {}
        self._last_write = "none"

    def exercise(self, most_places: int, suspect: int | None) -> None:
        """Free places one by one, show single words in the empty core, and then fill it."""
        capacity, used = len(self.words), 1 << self.width
        places = self.rng.sample(range(capacity), min(capacity, most_places))
        for place in places:
            row = self.words[place] & ~used
            self._write(place, 0)
            self._ask(row)
        for place in [place for place, word in self.words.items() if word]:
            self._write(place, 0)
        self.words.clear()
        self._ask(0)

        trials = [(place, self._row() | used) for place in places]
        if suspect is not None:
            bits = next(port.width for port in self.manifest.ports if port.name == "load_address")
            trials = [((suspect & full_mask(bits)) % capacity, suspect >> bits)] * 5 + trials
        for manner, (place, word) in enumerate(trials):
            self._write(place, word, manner % 5)
            self._ask(0)
            self.script.cycle(load_address=place)  # with noise as data, but not enabled
            self._ask(0)
            self._write(place, word & ~used)
            self._ask(0)

        for place in places:
            self._write(place, self._row() | used)
        for place in places:
            self._ask(self.words[place] & self._row() & ~used)
            self._ask(self.words[place] & ~used | 1 << self.rng.randrange(self.width))

    def _row(self) -> int:
        return self.rng.getrandbits(self.width)

    def _write(self, place: int, word: int, manner: int = 0) -> None:
        """A write must count whatever the streams do. A query that it meets is not judged."""
        script, ports = self.script, {"load_enable": 1, "load_address": place, "load_data": word}
        if manner == 1:
            script.offer(0, NEVER_STALLS, **ports)
        elif manner == 2:
            script.cycle(None, ALWAYS_STALLS, rst=1, **ports)
        elif manner in (3, 4):
            script.offer(0, ALWAYS_STALLS)
            script.wait(self.manifest.latency * (manner - 3), ALWAYS_STALLS)
            script.cycle(None, ALWAYS_STALLS, **ports)
        else:
            script.cycle(None, self.rng.choice([NEVER_STALLS, ALWAYS_STALLS]), **ports)
        script.wait(self.manifest.latency + 2 if manner in (1, 3, 4) else 0)
        self.words[place] = word
        self._last_write = f"{word:#x} to address {place}"

    def _ask(self, query: int) -> None:
        (step,) = self.script.ask([query])
        self.expected[step] = loaded_answer(self.words.values(), self.width, query)
        self.last_writes[step] = self._last_write
