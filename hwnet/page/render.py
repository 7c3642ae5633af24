"""Putting the page together."""

from typing import get_args

from jinja2 import Environment, PackageLoader

from hwnet.bundle.folder import BuildFolder, Report
from hwnet.bundle.ports import ports_of
from hwnet.netlist.file import load
from hwnet.page import knowledge, network
from hwnet.page.explorer import explorer_data


def render(folder: BuildFolder) -> str:
    environment = Environment(
        loader=PackageLoader("hwnet.page"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["grouped"] = lambda n: f"{n:,}" if isinstance(n, int) else n
    netlist = load(folder.file("netlist"))
    return environment.get_template("report.html.j2").render(
        core=folder.manifest,
        ports=ports_of(folder.manifest),
        netlist=netlist,
        drawing=network.draw(netlist),
        explorer=explorer_data(netlist),
        source=knowledge.describe_source(folder.source),
        most_concepts=knowledge.MOST_CONCEPTS,
        **{report: folder.read_report(report) for report in get_args(Report)},
    )
