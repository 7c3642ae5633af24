"""A kind of source's own part of the page, and the templates that it is made with."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup

MOST_LINES = 300


class Part(NamedTuple):
    sections: Markup = Markup()
    """They stand between the verdicts and the ports."""
    scripts: Markup = Markup()
    """They end the page, and may use what `page.js` defines."""


def rendered(package: str, template: str, **facts: object) -> Markup:
    """A template of the package, which may include those of the page. Every fact is escaped."""
    return Markup(_environment(package).get_template(template).render(facts))


@cache
def _environment(package: str) -> Environment:
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("hwnet.page")])
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["grouped"] = lambda n: f"{n:,}" if isinstance(n, int) else n
    environment.filters["with_code"] = _with_code
    environment.filters["holds"] = _holds
    return environment


def _with_code(text: str) -> Markup:
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>%s</code>") % part if n % 2 else part for n, part in parts)


def _holds(trace: Mapping[str, Sequence[object]]) -> list[tuple[list[str], int]]:
    """The texts of each row, and how often it is repeated. A trace may have millions."""
    rows = groupby(zip(*trace.values(), strict=True))
    return [([*map(str, row)], sum(1 for _ in repeats)) for row, repeats in rows]
