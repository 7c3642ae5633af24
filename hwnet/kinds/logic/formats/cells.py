"""An input's cell in a decision table, as ranges of raw integers. A comma in it parts a list."""

import re
from fractions import Fraction

from hwnet.base.errors import InputError
from hwnet.base.names import excerpt
from hwnet.base.numbers import whole_number
from hwnet.base.variable import Variable, spell, split_outside_quotes, unquoted
from hwnet.kinds.logic.definition.regions import merged, without
from hwnet.kinds.logic.definition.table import Cell
from hwnet.kinds.logic.formats.intervals import RELATIONS, End, whole_bounds

ANY = ("", "*", "-", "–", "—", "any")
NEGATED = re.compile(r"(?:not|!)\s*\((.*)\)|(?:!=|<>|≠|!|not\s)(.*)", re.IGNORECASE | re.DOTALL)
_COMPARISON = re.compile(r"(<=|>=|==|<|>|=|≤|≥)(.*)", re.DOTALL)
_BRACKETED = re.compile(r"([\[(\]])(.*\.\..*)([\])\[])", re.DOTALL)
_SPELLINGS = {"=": "==", "≤": "<=", "≥": ">="}


def read_cell(variable: Variable, text: str) -> Cell:
    """
    >>> read_cell(Variable.of_type("t", "u8*0.5"), "not(<1, (2..3])")
    ((2, 4), (7, 255))
    """
    if text in variable.codes and text.lower() not in ANY:
        return ((variable.codes[text],) * 2,)
    parts = split_outside_quotes(text, ",|")
    # A word such as `not set` is no negation.
    if negated := parts[0] not in variable.codes and NEGATED.fullmatch(text):
        parts = split_outside_quotes(negated[1] or negated[2] or "", ",|")
    if negated and negated[2] and parts[1:]:
        raise _negation_in_a_list(text)
    if negated and negated[1] and text[0] == "!" and ".." in parts[0] and not parts[1:]:
        raise InputError(
            f"the ends of {excerpt(text)} are in doubt; write not([1..5]) or not((1..5))"
        )
    if text and not all(parts):
        raise InputError(f"{excerpt(text)} lacks a value; `*` stands for any")
    cell = merged(_range(variable, part) for part in parts)
    cell = without(((variable.low, variable.high),), cell) if negated else cell
    if not cell:
        raise _fits_nothing(variable, text)
    return cell


def _fits_nothing(variable: Variable, text: str) -> InputError:
    name = spell(variable.name)
    return InputError(f"{excerpt(text)} fits no value of {name}, which takes {variable.span}")


def _negation_in_a_list(text: str) -> InputError:
    return InputError(f"{excerpt(text)} negates a part of a list; negate all, as in not(22, 23)")


def _range(variable: Variable, text: str) -> tuple[int, int]:
    name = spell(variable.name)
    if text.lower() in ANY:
        if any(word.lower() == text.lower() for word in variable.codes):
            cure = f'write "{text}" in quotes for the word, or leave the cell empty for any value'
            raise InputError(f"{excerpt(text)} is also a word of {name}; {cure}")
        return variable.low, variable.high
    if text in variable.codes:
        return variable.codes[text], variable.codes[text]
    if NEGATED.fullmatch(text):
        raise _negation_in_a_list(text)
    if compared := _COMPARISON.fullmatch(text):
        relation, operand = _SPELLINGS.get(compared[1], compared[1]), compared[2].strip()
        if relation == "==":
            return _value(variable, operand)
        return _between(variable, text, *RELATIONS[relation](_amount(variable, operand)))
    if ".." not in text or text != unquoted(text):
        return _value(variable, text)

    bracketed = _BRACKETED.fullmatch(text)
    opening, inside, closing = bracketed.groups() if bracketed else ("[", text, "]")
    first, _, last = (part.strip() for part in inside.partition(".."))
    if "..." in text or not (first or last):
        raise InputError(f"{excerpt(text)} is no range; write LO..HI, LO.. or ..HI")
    low = End(_amount(variable, first), opening != "[") if first else None
    high = End(_amount(variable, last), closing != "]") if last else None
    if low and high:
        if low.number > high.number:
            raise InputError(f"the range {excerpt(text)} is empty; the low end comes first")
        if low == high and not low.is_open:
            return _value(variable, first)
        least, most = sorted(map(variable.amount, (variable.low, variable.high)))
        for end, spelling in ((low, first), (high, last)):
            if not bracketed and not least <= end.number <= most:
                raise InputError(f"{spelling} does not fit {name}, which takes {variable.span}")
    return _between(variable, text, low, high)


def _amount(variable: Variable, text: str) -> Fraction:
    if variable.words:
        name = spell(variable.name)
        raise InputError(f"the words of {name} have no order; list some of {variable.span}")
    return Fraction(variable.amount_of(text))


def _between(variable: Variable, text: str, low: End | None, high: End | None) -> tuple[int, int]:
    first, last = whole_bounds(low, high, variable.scale, variable.offset)
    first = variable.low if first is None else max(first, variable.low)
    last = variable.high if last is None else min(last, variable.high)
    if first > last:
        raise _fits_nothing(variable, text)
    return first, last


def _value(variable: Variable, text: str) -> tuple[int, int]:
    if variable.words:
        return (variable.code_of(unquoted(text)),) * 2
    text = unquoted(text)
    if variable.notation == "ipv4" and "/" in text:
        return _prefix(variable, text)
    if re.search(r"[^eE][-–:]|^[\[(\]]|[\])\[]$", text):
        raise InputError(
            f"{excerpt(text)} is no value of {spell(variable.name)}; a range is LO..HI"
        )
    return (variable.value(text),) * 2


def _prefix(variable: Variable, text: str) -> tuple[int, int]:
    address, _, digits = text.partition("/")
    length = whole_number(digits.strip())
    if length is None or not 0 <= length <= variable.width:
        raise InputError(f"the prefix {excerpt(text)} must end in a length from /0 to /32")
    low, hosts = variable.value(address), (1 << variable.width - length) - 1
    if low & hosts:
        network = f"{variable.text(low & ~hosts)}/{length}"
        raise InputError(
            f"{excerpt(text)} has bits set beyond its prefix; write {network} for the network, "
            f"or {variable.text(low)} for the host"
        )
    return low, low | hosts
