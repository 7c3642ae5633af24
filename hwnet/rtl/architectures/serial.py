"""An SLLP without minima or maxima: bisection finds the highest level that some τ reaches.

Against one level, a minimum is an AND and a maximum an OR. A synapse compares its input plus or
minus the level with a constant, so each feature needs two adders at most.
"""

from functools import cache

from hwnet.base.errors import InputError
from hwnet.netlist.layers import Argmax, Dendritic, Layer
from hwnet.netlist.netlist import Netlist
from hwnet.rtl import size
from hwnet.rtl.architectures.handshake import OneAtATime
from hwnet.rtl.cells import Cell, Update
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.classifier.terms import Model, Side, Term
from hwnet.rtl.ir import Goal, Values
from hwnet.rtl.logic import answer_words, logic_for, query_values
from hwnet.rtl.lowering import dendritic_model
from hwnet.rtl.numbers import Number, negated, number_of, priority_encoder, threshold_gate
from hwnet.rtl.schedule import Engine, Request, Schedule


class Serial:
    interface = "axi-stream"
    options = ()
    networks = ("dendritic",)

    def build(self, netlist: Netlist, schedule: Schedule, request: Request) -> Engine:
        before, scores, argmax = _parts(netlist)
        size.check_wires(netlist.wires, size.MOST_WIRES, None)
        circuit, goal, control = request.circuit, Goal(schedule.optimize), OneAtATime(request)
        given, read = query_values(circuit, netlist, request.fields), netlist.vectors[scores.input]
        (words,) = logic_for(before, given, [scores.input], goal).values()
        with circuit.section("The query is held during the search"), circuit.scope("query"):
            held = [
                number_of(
                    circuit,
                    circuit.delayed(f"query_{name}", Update(word, control.accept)),
                    kind.signed,
                )
                for name, kind, word in zip(read.names, read.types, words, strict=True)
            ]
        values = Values(circuit, netlist.vectors)
        values.write(scores.input, held)
        model, codes = dendritic_model(scores, values)

        levels = _searched_levels(model)
        width, lowest = len(levels).bit_length(), levels.start - 1
        with circuit.section("The search"):
            # `prove` takes this name and `reached` as hints.
            name = f"level_{'minus' if lowest > 0 else 'plus'}_{abs(lowest)}"
            level = Number(circuit.register(name, width), lowest)
        reached = _reached(circuit, model, codes, level)
        with circuit.section("The search"), circuit.scope("search"):
            label, last_step = _bisect(control, level.word, reached)
            accepted = threshold_gate(circuit, [(level, 1)], 0)
        values.write(argmax.output, [Number(label)])
        values.write_bits(argmax.accepted, [accepted])
        return control.finish(last_step, answer_words(netlist, [], values, goal), width + 1)


def _parts(netlist: Netlist) -> tuple[list[Layer], Dendritic, Argmax]:
    match netlist.layers:
        case [*before, Dendritic() as scores, Argmax() as argmax] if argmax.input == scores.output:
            if set(netlist.wired_outputs) <= {argmax.output, argmax.accepted}:
                return before, scores, argmax
            raise InputError(
                "--arch serial needs label and accepted to be the only outputs; "
                "leave out --scores, or use --arch pipelined"
            )
    votes = netlist.network == "committee" and isinstance(netlist.layers[-1], Argmax)
    retrain = ", or train with --method gradient" if votes else ""
    raise InputError(f"--arch serial needs a classifier of boxes; use --arch pipelined{retrain}")


def _searched_levels(model: Model) -> range:
    """Those that decide the label, and 0. Where no τ reaches the first, class 0 wins."""
    deciding = model.deciding_levels
    if not deciding:
        return range(1)
    may_accept = any(score.high >= 0 for score in model.scores)
    return range(deciding.start, max(deciding.stop, 1) if may_accept else deciding.stop)


def _reached(circuit: Circuit, model: Model, codes: list[Cell], level: Number) -> Cell:
    """A bit for each class: whether its τ reaches the level."""

    @cache
    def moved(feature: int, upwards: bool) -> Number:
        word, offset = level if upwards else negated(circuit, level)
        with circuit.section("Each input plus and minus the level"), circuit.scope("moved"):
            total = circuit.add(codes[feature], word, max(model.bits, word.width) + 1)
        name = f"x_{model.inputs[feature]}_{'plus' if upwards else 'minus'}_level"
        return Number(circuit.name(total, name), offset)

    def synapse(side: Side, bias: int, hole: bool) -> Cell:
        # A hole reaches l unless all of its synapses reach 1 - l.
        total = moved(side.feature, side.falling != hole)
        if side.falling:
            return threshold_gate(circuit, [(total, -1)], hole - bias - model.top)
        return threshold_gate(circuit, [(total, 1)], hole - bias)

    def dendrite(term: Term) -> Cell:
        # A synapse that is always above the dendrite's highest value is never its least.
        highest = -term.low if term.hole else term.high
        binding = [(side, bias) for side, bias in term.biases.items() if bias <= highest]
        synapses = [synapse(side, bias, term.hole) for side, bias in binding]
        return circuit.invert(circuit.all(synapses), term.hole)

    classes = []
    for score in model.scores:
        with circuit.section(f"Class {score.name}"), circuit.scope(f"{score.name}_dendrite"):
            combine = circuit.any if score.greatest else circuit.all
            classes.append(combine(map(dendrite, score.terms)))
    with circuit.section("The classes that reach the level"):
        return circuit.name(circuit.concat(classes), "reached")


def _bisect(control: OneAtATime, level: Cell, reached: Cell) -> tuple[Cell, Cell]:
    """Each bit of the level is tried in turn, from the top, and stays if some class reaches it.

    Gives the first such class at the last such level, and the signal of the last try.
    """
    circuit, width = control.circuit, level.width
    flags = [circuit.slice(reached, index) for index in range(reached.width)]
    found, first = priority_encoder(circuit, flags)
    circuit.name(found, "found")

    trying = circuit.register("trying", width)
    last, *later = circuit.bits(trying)
    circuit.updates[trying] = Update(
        circuit.concat([*later, control.accept]), clear=control.request.reset
    )
    kept = circuit.select(found, level, circuit.all([level, circuit.invert(trying)], width))
    following = circuit.any([kept, circuit.concat([*later, circuit.constant(0)])], width)
    circuit.updates[level] = Update(
        circuit.name(following, "next_level"), clear=control.accept, cleared=1 << width - 1
    )
    improves = circuit.name(circuit.all([found, circuit.any([last, *later])]), "improves")
    return circuit.delayed("leader", Update(first, improves, control.accept)), last
