"""`hwnet.parse_logic` and `hwnet.parse_table`."""

import unicodedata

from hwnet.base.errors import InputError
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.table import DecisionTable
from hwnet.kinds.logic.formats.decision_table import parse_decision_table
from hwnet.kinds.logic.formats.program import parse_program

_PLACE = "<text>"


def parse_logic(text: str) -> Logic:
    """The program that a `.logic` file with this text holds.

    Parameters
    ----------
    text : str
        Declarations, rules and properties, each on its own line.

    Returns
    -------
    Logic
        A source for `run`, `check`, `diff` and `build`.

    Examples
    --------
    >>> import hwnet
    >>> program = hwnet.parse_logic("input level: u8 \\n output full \\n level > 200 -> full")
    >>> hwnet.run(program, {"level": 201}).outputs
    {'full': 1}
    """
    return parse_program(_as_read(text), _PLACE)


def parse_table(text: str) -> DecisionTable:
    """The decision table that a CSV file with this text holds.

    Parameters
    ----------
    text : str
        A header of `name:TYPE`, `name:ipv4` and `name:out`, and the rows below it.

    Returns
    -------
    DecisionTable
        A source for `run`, `check`, `diff` and `build`.

    Examples
    --------
    >>> import hwnet
    >>> table = hwnet.parse_table("port:u16,queue:out \\n 0..1023,7 \\n *,1")
    >>> hwnet.run(table, {"port": 80}).outputs
    {'matched': 1, 'rule': 0, 'queue': 7}
    """
    return parse_decision_table(_as_read(text), _PLACE)


def _as_read(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"expected text, not this {type(text).__name__}; `read` takes a path")
    if "\0" in text or text != text.encode(errors="replace").decode():
        raise InputError("the text holds a NUL or a lone surrogate", _PLACE)
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", plain)
