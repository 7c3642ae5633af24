"""The changes of decision between two tables, as a text for a reviewer."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from hwnet.base.names import counted
from hwnet.cli.queries import printable

if TYPE_CHECKING:
    from hwnet.reasoning.results import Change

_MOST_EXCEPTIONS = 10


def lines(changes: Sequence["Change"]) -> Iterator[str]:
    for number, change in enumerate(changes, 1):
        outputs = (
            f"{name} was {was or 'no word'}, is {change['new'][name] or 'no word'}"
            for name, was in change["old"].items()
        )
        yield f"Change {number}: {'; '.join(outputs)}"
        yield f"  old     {printable(change['old_row'] or 'no row fits')}"
        yield f"  new     {printable(change['new_row'] or 'no row fits')}"
        yield f"  for     {_region(change['region']) or 'any input'}"
        if len(change["exceptions"]) <= _MOST_EXCEPTIONS:
            yield from (f"  except  {_region(cells)}" for cells in change["exceptions"])
        else:
            regions = counted(len(change["exceptions"]), "region")
            yield f"  except  what the rows above these take: {regions}, which --json lists"
        yield ""
    yield f"{counted(len(changes), 'change')} of decision"


def _region(cells: Mapping[str, str]) -> str:
    return ", ".join(f"{name}={cell}" for name, cell in cells.items())
