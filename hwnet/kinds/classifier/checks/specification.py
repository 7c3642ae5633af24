"""A classifier's label, `accepted` and scores, or a regressor's value, by its definition."""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice

import numpy as np

from hwnet.base.signature import Field, Type, pack
from hwnet.kinds.classifier.checks import stimuli
from hwnet.kinds.classifier.checks.bisection import Try, follows_from_tries, tries_of
from hwnet.kinds.classifier.checks.claims import bounds_of, level_words, violations_of
from hwnet.kinds.classifier.checks.faults import classifier_faults
from hwnet.kinds.classifier.checks.levels import in_levels
from hwnet.kinds.classifier.checks.onnx_claims import prove_classifier
from hwnet.kinds.classifier.checks.packing import Packing
from hwnet.kinds.classifier.checks.plan import ClassifierPlan
from hwnet.kinds.classifier.checks.reference import write_classifier
from hwnet.kinds.classifier.checks.votes import prove_committee, score_spans, simulation_of
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.verification.function import words_of
from hwnet.verification.plan import Plan, Settings, Tally
from hwnet.verification.proof.claims import ANSWER_IS_RIGHT, Claim, Failure, Impossible, Transfer
from hwnet.verification.proof.prover import Prover
from hwnet.verification.proof.sweeping import CutPoints
from hwnet.verification.reference import Reference
from hwnet.verification.specification import Specification


class ClassifierSpecification(Specification):
    def __init__(self, source: Classifier, scores: bool = False) -> None:
        self.source, network = source, source.network
        self.inputs = list(map(partial(_field, "x"), source.features, source.quantiser.spans))
        self.outputs = [_field("", "label", (0, len(source.classes) - 1)), Field("accepted")]
        if isinstance(network, Committee):
            spans = score_spans(network)
        else:
            spans = [bounds_of(neuron, source.quantiser.top) for neuron in network.neurons]
            self.wants_words = True
        self.outputs += map(partial(_field, "scores"), source.classes, spans if scores else ())
        if source.readout:
            self.outputs = [Field("value", source.readout.bits)]
        else:
            self.flag = 1
        self.seconds_each = 1e-8 * source.synapses

    def answers(self, queries: Sequence[int]) -> list[int]:
        decision = self.source.decide_codes(Packing(self.source.quantiser).codes(queries))
        if readout := self.source.readout:
            return list(map(int, readout.values(decision.scores)))
        rows = np.column_stack(decision)[:, : len(self.outputs)]
        return [pack(self.outputs, row) for row in rows.tolist()]

    def examples(self, rng: random.Random) -> Iterator[int]:
        return stimuli.examples(self.source, rng)

    def plan(self, settings: Settings) -> Plan:
        return ClassifierPlan(self.source, self.outputs, settings)

    def prove(self, prover: Prover, transfer: Transfer) -> Failure | None:
        source, graph, (x, answer) = self.source, prover.graph, transfer
        if isinstance(source.network, Committee):
            fields = self.inputs, self.outputs
            return prove_committee(prover, transfer, source, source.network, fields)
        levels, hints = level_words(graph, words_of(self.inputs, x), source), prover.words
        read = [bit for word in levels for bit in word]
        if tries := tries_of(graph, prover.cycles, answer, len(source.classes)):
            hints = [word for each in tries for word in (each.level, each.reached)]
        if source.windows:
            roots = [*answer, *chain(*hints)]
            cuts = CutPoints(simulation_of(graph, x, source), roots, prover.deadline)
            read = cuts.merge(read, every_copy=True)
            levels = [read[at : at + source.bits] for at in range(0, len(read), source.bits)]
            rest = iter(cuts.roots)
            answer, *hints = (list(islice(rest, len(word))) for word in (answer, *hints))
        lemmas: list[Impossible] = []
        if tries:
            tries = list(map(Try, (each.lowest for each in tries), hints[::2], hints[1::2]))
            shown = words_of(self.outputs, answer)
            if follows_from_tries(prover, tries, read, shown, source.network, source.bits):
                return prover.decide([])
        elif hints:
            answer, lemmas = in_levels(graph, levels + hints, answer, prover.deadline)
        shown = words_of(self.outputs, answer)
        violations = violations_of(graph, read, shown, source.network, source.bits, prover.deadline)
        return prover.decide([Claim(ANSWER_IS_RIGHT, each, x) for each in violations], lemmas)

    def prove_onnx(self, prover: Prover, content: bytes) -> None:
        prove_classifier(prover, content, self.source)

    def write_reference(self, model: Reference) -> None:
        write_classifier(model, self.source)

    def fault_coverage(self, queries: Sequence[int], seed: int, optimized: bool) -> Tally | None:
        return classifier_faults(self.source, queries, seed)


def _field(port: str, name: str, span: tuple[int, int]) -> Field:
    kind = Type.holding(*span)
    return Field(name, kind.width, kind.signed, port)
