"""Running and comparing classifiers, on raw features."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hwnet.base.bits import Booleans, Integers
from hwnet.base.errors import InputError, did_you_mean, warn
from hwnet.base.quantiser import least_reaching, to_floats
from hwnet.base.variable import Variable
from hwnet.kinds.classifier.checks.votes import Scores
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.kinds.classifier.definition.model import through
from hwnet.kinds.classifier.definition.sllp import Dendrite, Neuron, Synapse
from hwnet.reasoning.results import Answer
from hwnet.reasoning.search import Search
from hwnet.reasoning.subject import Query, Subject
from hwnet.verification.proof.graph import FALSE, TRUE, Graph, Word, constant
from hwnet.verification.proof.limits import Deadline, Inconclusive

if TYPE_CHECKING:
    from pandas import DataFrame

Floats = NDArray[np.floating]

_RANDOM_TRIES = 20_000
_MISSING = "NA"


class ClassifierSubject(Subject):
    noun = "a classifier"

    def __init__(self, source: Classifier) -> None:
        self.source, self.inputs = source, source.features
        self.outputs = "value" if source.readout else "label", "accepted"
        categories: dict[str, dict[str, str]] = {}
        for feature, column, value in source.indicators:
            categories.setdefault(column, {})[value] = source.features[feature]
        self.categories = self._indicators = categories
        self.bits = frozenset(source.features[one.feature] for one in source.indicators)

    def checked(self, given: Query) -> Query:
        """A query is a table of one row, so that it is read as `predict` reads it."""
        from pandas import DataFrame  # slow to import

        named = self.named(given)
        row = dict.fromkeys(self.inputs, 0) | named
        for column in self._indicators.keys() & named.keys():
            for feature in self._indicators[column].values():
                if feature in named:
                    raise InputError(f"{column!r} is given twice, also as {feature!r}")
                del row[feature]
        for name, value in named.items():
            if value is not None and not np.isscalar(value):
                raise InputError(f"{name} takes one value, not {value!r:.40}")
        try:
            query = next(self.queries_in(DataFrame([row], dtype=object)))
        except InputError as error:
            raise InputError(error.cause.removeprefix("row 0: ")) from None
        for column, features in self._indicators.items():
            if column in named and not any(query[feature] == 1 for feature in features.values()):
                text = str(named[column])
                warn(f"the model knows no {column} {text[:40]!r}{did_you_mean(text, features)}")
        return query

    def queries_in(self, table: "DataFrame") -> Iterator[Query]:
        from hwnet.kinds.classifier.features.preparation import (  # they import pandas
            check_raw_types,
            values_of,
        )

        values = values_of(table, self.source)
        check_raw_types(table, self.source, values)
        return (dict(zip(self.inputs, row.tolist(), strict=True)) for row in values)

    def run(self, given: Query, explain: bool = False) -> Answer:
        return next(self.run_all([given], explain))

    def run_all(self, queries: Sequence[Query], explain: bool = False) -> Iterator[Answer]:
        source = self.source
        rows = ([query.get(name, 0) for name in self.inputs] for query in queries)
        values = np.array([[np.nan if x == _MISSING else x for x in row] for row in rows], float)
        labels, accepted, scores = source.decide_despite_gaps(values)
        reasons = source.explain(source.without_gaps(values)[0]) if explain else None
        for row, label in enumerate(labels.tolist()):
            explanation = reasons[row].splitlines() if reasons else None
            if source.readout:
                value = float(source.readout.predictions(scores[[row]])[0])
                yield Answer({"value": value, "accepted": int(accepted[row])}, [], {}, explanation)
            else:
                outputs = {"label": label, "accepted": int(accepted[row])}
                yield Answer(outputs, [], {"label": source.classes[label]}, explanation)

    def layout(self, ignored: Collection[str]) -> dict[str, str]:
        if readout := self.source.readout:
            field = (
                {} if "value" in ignored else {"the output": f"u{readout.bits} {readout.formula}"}
            )
            return super().layout(ignored) | field
        classes = () if "label" in ignored else self.source.classes
        labels = {f"the class {name!r}": f"label {code}" for code, name in enumerate(classes)}
        return super().layout(ignored) | labels

    def distinguish(
        self, new: Self, outputs: Collection[str], deadline: Deadline, notes: list[str]
    ) -> Query | None:
        """Classes are matched by name. The two may quantise a feature differently."""
        models = self.source, new.source
        readouts = [model.readout for model in models if model.readout]
        if len(readouts) == 1:
            raise InputError("a classifier cannot be compared with a regressor")
        if not readouts and models[0].classes != models[1].classes:
            notes.append("the classes or their numbers differ; labels are compared by name")
        samples = {name: _one_of_each_step(name, models) for name in {*self.inputs, *new.inputs}}
        names = list(dict.fromkeys([*self.inputs, *new.inputs]))
        for name in names:
            if _has_a_stand_in(name, models):
                samples[name] = np.append(samples[name], np.float32(np.nan))
        shared = set(self.inputs).intersection(new.inputs)
        if any(sum(_has_a_stand_in(name, [x]) for x in models) == 1 for name in shared):
            notes.append("a missing value is compared only where both classifiers take one")

        def first_difference(choices: Mapping[str, Integers | list[int]]) -> Query | None:
            raw = {name: samples[name].take(choices[name], mode="clip") for name in names}
            results = []
            for model in models:
                label, accepted, scores = model.decide(
                    np.column_stack([raw[f] for f in model.features])
                )
                results.append({"label": np.array(model.classes)[label], "accepted": accepted})
                if model.readout:
                    results[-1]["value"] = model.readout.predictions(scores)
            rows = np.flatnonzero(np.any([results[0][o] != results[1][o] for o in outputs], axis=0))
            return {name: _written(raw[name][rows[0]]) for name in names} if len(rows) else None

        random = np.random.default_rng(0)
        tries = max(1, min(_RANDOM_TRIES, 100 * _RANDOM_TRIES // len(names)))
        if query := first_difference(
            {n: random.integers(len(samples[n]), size=tries) for n in names}
        ):
            return query
        if readouts and "value" not in outputs:
            return None
        if len({(readout.scale, readout.offset) for readout in readouts}) > 1:
            raise Inconclusive("the values have different scales, so only some inputs were tried")

        widths = {name: (len(samples[name]) - 1).bit_length() for name in names}
        search = Search((Variable(name, widths[name]) for name in names), deadline)
        graph, decided = search.graph, []
        for model in models:
            codes = []
            for index, name in enumerate(model.features):
                deadline.check()
                raw = samples[name].take(range(1 << widths[name]), mode="clip")
                table, width = _as_read(model, index, _codes(model, index, raw))
                codes.append(
                    [
                        _lookup_table(graph, search.words[name], table >> bit & 1, {})
                        for bit in range(width)
                    ]
                )
            decided.append(_decision(graph, model, codes))
        (before, was_accepted), (after, is_accepted) = decided
        cases = [graph.xor(was_accepted, is_accepted)] if "accepted" in outputs else []
        if readouts:
            cases = [graph.xor(before.get(k, FALSE), after.get(k, FALSE)) for k in before | after]
        elif "label" in outputs:
            cases += [graph.and_(won, after.get(name, FALSE) ^ 1) for name, won in before.items()]
        if (found := search.example(cases=cases)) is None:
            return None
        query = first_difference({name: [choice] for name, choice in found.items()})
        assert query, "the solver and the classifiers disagree"
        return query


def _written(value: np.floating) -> float | str:
    return _MISSING if np.isnan(value) else float(str(value))


def _has_a_stand_in(name: str, models: Sequence[Classifier]) -> bool:
    """Whether each that reads the feature has a code for a missing value."""
    readers = (model for model in models if name in model.features)
    return all(x.quantiser.missing_code(x.features.index(name)) is not None for x in readers)


def _codes(model: Classifier, feature: int, raw: Floats) -> Integers:
    return model.quantiser.of_feature(feature).codes(raw[:, None])[:, 0]


def _as_read(model: Classifier, feature: int, codes: Integers) -> tuple[Integers, int]:
    """What the network reads of a feature's codes, and its width."""
    if isinstance(model.network, Committee):
        return codes, model.quantiser.widths[feature]
    own = [window._replace(feature=0) for window in model.windows if window.feature == feature]
    return through(own, codes[:, None], model.quantiser.top)[:, 0], model.bits


def _steps(model: Classifier, feature: int) -> Integers:
    """The lowest code, and each at which the network reads something new."""
    low, high = model.quantiser.spans[feature]
    if isinstance(model.network, Committee):
        starts = np.array([c.least for c in model.network.comparisons if c.feature == feature])
    else:
        _, shift, start = next((w for w in model.windows if w.feature == feature), (0, 0, 0))
        starts = np.arange(1, model.quantiser.top + 1) + start << shift
    return np.array([low, *starts[(starts > low) & (starts <= high)]], np.int64)


def _one_of_each_step(name: str, models: Sequence[Classifier]) -> Floats:
    """A raw value for each pair of steps that the feature can have, from mid-step if possible."""
    places = [(model, model.features.index(name)) for model in models if name in model.features]
    is_double = any(model.quantiser.double for model, _ in places)
    dtype: type[np.floating] = np.float64 if is_double else np.float32
    middles, edges = [], []
    for model, feature in places:
        codes = _steps(model, feature)
        middles.append(
            to_floats([model.quantiser.value(feature, code) for code in codes.tolist()], dtype)
        )
        edges.append(least_reaching(partial(_reaches, model, feature, codes), len(codes), dtype))
    raw = np.concatenate([*middles, *edges])
    raw = raw[np.isfinite(raw)]
    # Both rise with the raw value, so their sum tells the pairs apart.
    pairs = sum(np.searchsorted(_steps(*place), _codes(*place, raw), "right") for place in places)
    samples: Floats = raw[np.unique(pairs, return_index=True)[1]]
    return samples


def _reaches(model: Classifier, feature: int, codes: Integers, raw: Floats) -> Booleans:
    return _codes(model, feature, raw) >= codes


def _lookup_table(graph: Graph, index: Word, table: Integers, known: dict[bytes, int]) -> int:
    if table.min() == table.max():
        return int(table[0])
    if (key := table.tobytes()) not in known:
        lower, upper = (
            _lookup_table(graph, index[:-1], half, known) for half in np.split(table, 2)
        )
        known[key] = graph.select(index[-1], upper, lower)
    return known[key]


class _Scores(NamedTuple):
    """Arithmetic on τ + 2^(width - 1), which is unsigned."""

    graph: Graph
    codes: list[Word]
    width: int

    def of(self, part: Neuron | Dendrite | Synapse) -> Word:
        if isinstance(part, Synapse):
            word = self._plus(self.codes[part.feature], part.weight + (1 << self.width - 1))
        else:
            inner = part.dendrites if isinstance(part, Neuron) else part.synapses
            word = self.extreme(
                map(self.of, inner), isinstance(part, Neuron) and part.combine == "max"
            )
        return word if part.excitatory else self._plus([bit ^ 1 for bit in word], 1)

    def extreme(self, words: Iterable[Word], greatest: bool) -> Word:
        def pick(a: Word, b: Word) -> Word:
            first = self.graph.greater(a, b, or_equal=True) ^ (not greatest)
            return self.graph.select_word(first, a, b)

        # Sorted and without repeats, so that the same parts in another order give the same gates.
        return reduce(pick, map(list, sorted(set(map(tuple, words)))))

    def _plus(self, word: Word, number: int) -> Word:
        return self.graph.add(word, constant(number, self.width))[: self.width]


def _decision(graph: Graph, model: Classifier, codes: list[Word]) -> tuple[dict[str, int], int]:
    """Whether each class wins, and whether the winner fires. A regressor has its value's bits."""
    if isinstance(model.network, Committee):
        counted = Scores.by_definition(graph, model.network, codes, model.quantiser.spans)
        if model.readout:
            return {str(k): bit for k, bit in enumerate(counted.value(model.readout))}, TRUE
        return dict(zip(model.classes, counted.wins(), strict=True)), counted.accepted
    size = model.quantiser.top + max(abs(synapse.weight) for synapse in model.network.synapses)
    arithmetic = _Scores(graph, codes, size.bit_length() + 1)
    scores = [arithmetic.of(neuron) for neuron in model.network.neurons]
    best, wins, taken = arithmetic.extreme(scores, True), {}, FALSE
    for name, score in zip(model.classes, scores, strict=True):
        wins[name] = graph.and_(taken ^ 1, graph.greater(score, best, or_equal=True))
        taken = graph.or_(taken, wins[name])
    return wins, best[-1]
