"""The keywords that say how a source's file is read. Whatever reads one takes them all."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import ParamSpec, TypedDict, TypeVar

from hwnet.base.files import PathLike

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

ScaleOption = PathLike | Iterable[PathLike] | Mapping[str, object]
"""`SCALE` for all columns, `COLUMN=SCALE` for one, a `.toml` file, several, or scales by column."""


class Reading(TypedDict, total=False):
    """`hwnet.read` says what each means."""

    encoding: str
    scale: ScaleOption | None
    drop_non_horn: bool
    sheet: str | int | None
    pairs: bool
    part_of: bool
    first_match: bool


DEFAULTS: Reading = {"encoding": "utf-8", "scale": None, "sheet": None, "pairs": False}
DEFAULTS |= {"drop_non_horn": False, "part_of": False, "first_match": False}


def takes_reading(
    function: Callable[_Arguments, _Result], types: Mapping[str, object] = Reading.__annotations__
) -> Callable[_Arguments, _Result]:
    """Spells out `**reading` in the signature, and gives the function every one of its keywords."""
    signature, keyword = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
    *own, _ = signature.parameters.values()
    own += (
        inspect.Parameter(name, keyword, default=default, annotation=types[name])
        for name, default in DEFAULTS.items()
    )
    signature = signature.replace(parameters=own)

    @functools.wraps(function)
    def wrapped(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        signature.bind(*arguments, **keywords)  # refuses a misspelt keyword
        for name, default in DEFAULTS.items():
            keywords.setdefault(name, default)
        return function(*arguments, **keywords)

    vars(wrapped)["__signature__"] = signature
    return wrapped
