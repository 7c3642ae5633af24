"""A typed heading for each column that has none, from its cells, for the user to check."""

import re
from collections.abc import Sequence

from hwnet.base.numbers import decimal_text, exact_number
from hwnet.base.variable import BOOLEANS, QUOTED, Exact, split_outside_quotes, unquoted
from hwnet.kinds.logic.formats.cells import ANY, NEGATED

_NOTE = re.compile(
    r"(?:note|remark|comment|description|annotation|reason)s?|why|#"
    r"|no\.|nr\.?|rule(?: ?(?:no\.?|id|name))?",
    re.IGNORECASE,
)
_OUT = re.compile(r":\s*out\s*(?::|$)", re.IGNORECASE)
_DECISION = re.compile(r"action|result|out(?:put)?|decision", re.IGNORECASE)
_ADDRESS = re.compile(r"\d+\.\d+\.\d+\.\d+")
_AROUND_VALUES = re.compile(r"\.\.|[<>=≤≥()\[\]%]")
_ONE_DECIMAL_COMMA = re.compile(r"(?<![\d,])(\d+),(\d+)(?![\d,])")


def proposed_header(
    header: Sequence[str], rows: Sequence[Sequence[str]], commas: bool
) -> list[str]:
    """Without an `out` column, the last of single values is one. `commas` may mark decimals."""
    columns = [
        list(dict.fromkeys(row[at].strip() if row[at:] else "" for row in rows))
        for at in range(len(header))
    ]
    names = [heading.strip() for heading in header]
    untyped = [
        at for at, name in enumerate(names) if ":" not in name and (name or any(columns[at]))
    ]
    notes = [at for at in untyped if _is_note(names[at], columns[at], at == len(names) - 1)]
    others = [at for at, name in enumerate(names) if name and at not in notes]
    others = [at for at in others if not names[at].lower().endswith(":note")]
    outs = [at for at in others if _OUT.search(names[at])]
    outs = outs or [at for at in others[1:] if _DECISION.fullmatch(names[at])] or others[1:][-1:]
    for at in untyped:
        name = names[at] or f"column {at + 1}"
        cells = [_ONE_DECIMAL_COMMA.sub(r"\1.\2", c) if commas else c for c in columns[at]]
        if at in notes:
            names[at] = f"{name}:note"
        elif outs and at >= outs[0] and all(map(_is_one_value, cells)):
            names[at] = f"{name}:out:{_type(cells, True)}"
        else:
            names[at] = f"{name}:{_type(cells, False)}"
    return names


def _is_note(name: str, cells: Sequence[str], is_last: bool) -> bool:
    lengths = [len(cell.split()) for cell in cells if re.fullmatch(r"[^\W\d_][^|]*", cell)]
    is_prose = bool(lengths) and (
        min(lengths) > 3 or (is_last and "" in cells and max(lengths) > 1)
    )
    return not name or bool(_NOTE.fullmatch(name)) or is_prose


def _is_one_value(cell: str) -> bool:
    return cell.lower() not in ANY and not re.search(r"\.\.|[<>=≤≥|,!]", re.sub(QUOTED, "", cell))


def _type(cells: Sequence[str], is_out: bool) -> str:
    members = [member for cell in cells for member in _members(cell, is_out)]
    spellings = {member.lower() for member in members} - {"0", "1"}
    if spellings and spellings <= BOOLEANS.keys():
        return "bool"
    if any(map(_ADDRESS.search, members)):
        return "ipv4"
    values = [part.strip() for member in members for part in _AROUND_VALUES.split(member)]
    numbers = [number for number in map(exact_number, values) if number is not None]
    # Among numbers, 1-5 or 5-Jan is a slip and no word.
    letter = re.compile(r'"?[^\W\d_]' if numbers else r".*[^\W\d_]")
    if not any(map(letter.match, members)):
        return _number_type(numbers, any(re.fullmatch(r"<\s*0", member) for member in members))
    words = list({word.casefold(): word for word in map(unquoted, members)}.values())
    spelt = [word if re.fullmatch(r"\w[\w -]*", word) else f'"{word}"' for word in words]
    if is_out or len(words) == 1:
        # No word has the code 0, which stands for no match or any other word.
        return "|".join(f"{word}={code}" for code, word in enumerate(spelt, 1))
    return "|".join(spelt)


def _members(cell: str, is_out: bool) -> list[str]:
    if not is_out and (negated := NEGATED.fullmatch(cell)):
        cell = negated[1] or negated[2] or ""
    members = (member.lstrip("= ") for member in split_outside_quotes(cell, ",|"))
    return [member for member in members if member.lower() not in ANY]


def _number_type(numbers: Sequence[Exact], is_signed: bool) -> str:
    """With room beyond the greatest number, for a cell such as >255."""
    decimals = max((len(decimal_text(number).partition(".")[2]) for number in numbers), default=0)
    is_signed |= any(number < 0 for number in numbers)
    most = max((abs(int(number * 10**decimals)) for number in numbers), default=0)
    width = next((w for w in (8, 16, 32) if (most + 1).bit_length() + is_signed <= w), 64)
    scale = f"*0.{'1':0>{decimals}}" if decimals else ""
    return f"{'s' if is_signed else 'u'}{width}{scale}"
