"""An SLLP without minima or maxima: bisection finds the highest level that some τ reaches.

Against one level, a minimum is an AND and a maximum an OR. A synapse compares its input plus or
minus the level with a constant. A try takes three cycles, so that one adder for each feature gives
both in turn: it subtracts, then it adds while the differences are compared, then the sums are.
"""

from functools import cache

from hwnet.base.errors import InputError
from hwnet.netlist.layers import Argmax, Dendritic, Layer
from hwnet.netlist.netlist import Netlist
from hwnet.rtl import size
from hwnet.rtl.architectures.handshake import OneAtATime
from hwnet.rtl.cells import Cell, Op, Update
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.classifier.terms import Model, Side, Term
from hwnet.rtl.ir import Goal, Values
from hwnet.rtl.logic import answer_words, logic_for, query_values
from hwnet.rtl.lowering import dendritic_model
from hwnet.rtl.numbers import Number, negated, number_of, priority_encoder, threshold_gate
from hwnet.rtl.schedule import Engine, Request, Schedule

_CYCLES_OF_A_TRY = 3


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
            # `prove` takes this name, `reached` and `deciding` as hints.
            name = f"level_{'minus' if lowest > 0 else 'plus'}_{abs(lowest)}"
            level = Number(circuit.register(name, width), lowest)
            steps = circuit.register("steps", _CYCLES_OF_A_TRY * width)
            later = circuit.bits(steps)[1:]
            circuit.updates[steps] = Update(
                circuit.concat([*later, control.accept]), clear=request.reset
            )
            trying = circuit.bits(steps)[::_CYCLES_OF_A_TRY]
            deciding = circuit.name(circuit.any(trying), "deciding")
            subtracting = circuit.delayed(
                "subtracting", Update(circuit.any([control.accept, deciding]))
            )
        reached = _reached(circuit, model, codes, level, subtracting)
        with circuit.section("The search"), circuit.scope("search"):
            label = _bisect(control, level.word, trying, reached)
            accepted = threshold_gate(circuit, [(level, 1)], 0)
        values.write(argmax.output, [Number(label)])
        values.write_bits(argmax.accepted, [accepted])
        return control.finish(trying[0], answer_words(netlist, [], values, goal), steps.width + 1)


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


def _reached(
    circuit: Circuit, model: Model, codes: list[Cell], level: Number, subtracting: Cell
) -> Cell:
    """In a try's last cycle, a bit for each class: whether its τ reaches the level."""
    lowered, title = negated(circuit, level), "Each input minus the level, and then plus it"
    with circuit.section(title):
        move = circuit.name(circuit.select(subtracting, lowered.word, level.word), "move")

    @cache
    def moved(feature: int) -> Cell:
        with circuit.section(title), circuit.scope("moved"):
            total = circuit.add(codes[feature], move, max(model.bits, move.width) + 1)
            return circuit.delayed(f"moved_{model.inputs[feature]}", Update(total))

    def synapse(side: Side, bias: int, hole: bool) -> Cell:
        # A hole reaches l unless all of its synapses reach 1 - l.
        total = Number(moved(side.feature), (lowered if side.falling == hole else level).offset)
        if side.falling:
            return threshold_gate(circuit, [(total, -1)], hole - bias - model.top)
        return threshold_gate(circuit, [(total, 1)], hole - bias)

    def dendrite(term: Term, name: str) -> Cell:
        # A synapse that is always above the dendrite's highest value is never its least.
        highest = -term.low if term.hole else term.high
        binding = [(side, bias) for side, bias in term.biases.items() if bias <= highest]
        early, late = (
            circuit.all(synapse(s, bias, term.hole) for s, bias in binding if s.falling == falling)
            for falling in (term.hole, not term.hole)
        )
        if early.op is not Op.CONSTANT:
            early = circuit.delayed(f"{name}_so_far", Update(early))
        return circuit.invert(circuit.all([early, late]), term.hole)

    classes = []
    for score in model.scores:
        with circuit.section(f"Class {score.name}"), circuit.scope(f"{score.name}_dendrite"):
            combine = circuit.any if score.greatest else circuit.all
            classes.append(combine(dendrite(term, score.name) for term in score.terms))
    with circuit.section("The classes that reach the level"):
        return circuit.name(circuit.concat(classes), "reached")


def _bisect(control: OneAtATime, level: Cell, trying: list[Cell], reached: Cell) -> Cell:
    """Each bit of the level is tried in turn, from the top, and stays if some class reaches it.

    `trying` marks that bit in its try's last cycle. Gives the first class at the last such level.
    """
    circuit, width = control.circuit, level.width
    flags = [circuit.slice(reached, index) for index in range(reached.width)]
    found, first = priority_encoder(circuit, flags)
    circuit.name(found, "found")

    tried = circuit.name(circuit.concat(trying), "trying")
    kept = circuit.select(found, level, circuit.all([level, circuit.invert(tried)], width))
    following = circuit.any([kept, circuit.concat([*trying[1:], circuit.constant(0)])], width)
    circuit.updates[level] = Update(
        circuit.name(following, "next_level"), clear=control.accept, cleared=1 << width - 1
    )
    improves = circuit.name(circuit.all([found, circuit.any(trying)]), "improves")
    return circuit.delayed("leader", Update(first, improves, control.accept))
