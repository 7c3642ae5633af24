"""Filling in the templates of source code and other plain text."""

import json
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from hwnet.base.identifiers import python_names, vhdl_name


@cache
def templates(package: str, folder: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package, folder),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"quoted": _quoted, "vhdl": vhdl_name}
    environment.globals["python_names"] = python_names
    return environment


def _quoted(name: str) -> str:
    """On one line, so that it cannot leave the code block that it stands in."""
    return json.dumps(name, ensure_ascii=not name.isprintable())
