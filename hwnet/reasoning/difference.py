"""How two sources of one kind differ."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from hwnet.base.errors import InputError, did_you_mean
from hwnet.reasoning.results import Comparison
from hwnet.reasoning.subject import Subject
from hwnet.toolchain.programs import TimeLimitError
from hwnet.verification.proof.limits import Deadline, Inconclusive

_NAMES_SHOWN = 8


def compare(
    old: Subject, new: Subject, ignored: Collection[str], by_name: bool, deadline: Deadline
) -> Comparison:
    """An output that only one has is a difference. An input that only one has may not be."""
    if type(old) is not type(new):
        raise InputError(f"{old.noun} cannot be compared with {new.noun}")
    outputs = dict.fromkeys([*old.outputs, *new.outputs])
    for name in ignored:
        if not (old.can_ignore and name in outputs):
            fault = f"there is no output {name!r}{did_you_mean(name, outputs)}"
            raise InputError(fault if old.can_ignore else f"--ignore does not apply to {old.noun}")
    judged = [name for name in outputs if name not in ignored]
    if not judged:
        raise InputError(f"{'--ignore leaves' if ignored else 'there is'} no output to compare")
    both = set(old.outputs).intersection(new.outputs)
    shared = [name for name in judged if name in both]
    notes = [*_interface_notes(old, new), *(f"{name!r} is not compared" for name in ignored)]
    moved = _moved(old.layout(ignored), new.layout(ignored))
    if not moved and ignored:
        notes += _moved(old.layout(()), new.layout(()))
    faults = [*([] if by_name else moved), *old.retimed(new)]
    try:
        faults += [f"the property {lost} is lost" for lost in old.lost_properties(new, deadline)]
        counterexample = old.counterexample(new, shared, shared != judged, deadline, notes)
    except (TimeLimitError, Inconclusive) as error:
        if not faults:
            return Comparison("unknown", notes, reason=str(error))
        return Comparison("different", [*notes, str(error)], reason="; ".join(faults))
    if counterexample is None:
        if not faults:
            return Comparison("same", notes + moved)
        cure = "; --by-name lets fields and codes move" if moved and not by_name else ""
        reason = f"no input tells them apart, but {'; '.join(faults)}{cure}"
        return Comparison("different", notes, reason=reason)
    return Comparison("different", list(dict.fromkeys(notes + moved + faults)), counterexample)


def compare_all(
    old: Subject, new: Subject, ignored: Collection[str], by_name: bool, deadline: Deadline
) -> Comparison:
    """A list that may lack a change is never given, as a reviewer would sign it."""
    comparison = compare(old, new, ignored, by_name, deadline)
    if comparison.verdict == "unknown":
        return comparison
    shared = [name for name in old.outputs if name in new.outputs and name not in ignored]
    try:
        changes = old.changes(new, shared, deadline)
    except TimeLimitError as error:
        return Comparison("unknown", comparison.notes, reason=str(error))
    verdict = "different" if changes else comparison.verdict
    return replace(comparison, verdict=verdict, changes=changes)


def _moved(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    moved = [
        f"{thing} was {place} and is {after[thing]}"
        for thing, place in before.items()
        if after.get(thing, place) != place
    ]
    if len(moved) > _NAMES_SHOWN:
        moved[_NAMES_SHOWN:] = [f"{len(moved) - _NAMES_SHOWN:,} more have moved"]
    return moved


def _interface_notes(old: Subject, new: Subject) -> Iterator[str]:
    for side, one, other in (("old", old, new), ("new", new, old)):
        for role, mine, theirs in (
            ("inputs", one.inputs, set(other.inputs)),
            ("outputs", one.outputs, set(other.outputs)),
        ):
            if names := [repr(name) for name in mine if name not in theirs]:
                more = f" and {len(names) - _NAMES_SHOWN:,} more" if names[_NAMES_SHOWN:] else ""
                yield f"{role} of the {side} one only: {', '.join(names[:_NAMES_SHOWN])}{more}"
